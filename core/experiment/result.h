#pragma once

#include "experiment/arms.h"
#include "recording/recording.h"

namespace turboscope {

struct Run {
    std::size_t arm = 0;
    int round = 0; ///< -1 for a warm-up, which is kept but not counted.
    double value = missing;
    double wallS = missing;
    /// These are of the CPUs that did the work.
    double busyMhz = missing;
    double turboSteps = missing;
    ClockSource source = ClockSource::None;
    CpuSet ranOn;
    /// These are of the whole machine.
    std::vector<std::pair<std::string, double>> residencyPct;
    double wakeUpsPerS = missing;
    double joules = missing;
    Strings taints;
};

Json runToJson(const Run& run);

/// An experiment as far as it has come.
struct Result {
    Plan plan; ///< Resolved.
    MachinePtr machine;
    SettingsPtr settings;
    std::vector<Run> runs;

    [[nodiscard]] std::size_t runsDone() const;
    [[nodiscard]] std::size_t runsPlanned() const;
    [[nodiscard]] bool complete() const { return runsDone() >= runsPlanned(); }
};

/// A result is a recording with an "experiment" record and a "run" record for each run, written as it ends.
class ResultWriter {
public:
    /// With IfExists::Append, the file holds `result` already.
    ResultWriter(const std::string& path, IfExists ifExists, const Result& result);
    void add(const Run& run);

private:
    RecordingWriter writer_;
};

/// Gathers a result from a recording as it is read.
class ResultReader {
public:
    void read(const Update& update);
    void read(const Json& record);
    /// Nothing for a recording without an experiment.
    [[nodiscard]] std::optional<Result> result() const { return planned_ ? std::optional(result_) : std::nullopt; }

private:
    Result result_{{}, std::make_shared<Machine>(), std::make_shared<Settings>(), {}};
    bool planned_ = false;
    std::size_t armCount_ = 0;
};

/// Throws an Error if the file holds no experiment.
Result readResult(LineReader& lines);

/// Results are kept in the user's data folder, under the time and the experiment's name.
std::string newResultPath(const Plan& plan);
/// Newest first.
Strings keptResultPaths();

/// What differs between the set-ups of two results, such as "Kernel: Linux 6.1 -> Linux 6.12".
Strings setUpDifferences(const Result& first, const Result& second);

} // namespace turboscope
