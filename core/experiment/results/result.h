#pragma once

#include "experiment/plan/configurations.h"
#include "experiment/results/disturbance.h"
#include "experiment/results/environment.h"
#include "experiment/tune/tuning_spec.h"
#include "samples/recording/recording.h"

namespace turboscope {

struct Run {
    std::size_t configuration = 0;
    int round = 0; ///< -1 for a warm-up, which is saved but not counted.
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
    Disturbances disturbances;
    /// The word that followed the metric in the command's output. `value` may have been converted from it.
    std::optional<std::string> printedUnit;
    double elapsedS = missing; ///< With its changes of settings, its prepare step and its rest.
    /// The clock of each kind of core, where several did the work.
    std::vector<std::pair<std::string, double>> mhzByKind;

    /// Only a search has such runs. They have no figures.
    [[nodiscard]] bool failed() const {
        return !disturbances.empty() && disturbances.front().kind == DisturbanceKind::Failed;
    }
};

Json runToJson(const Run& run);

/// An experiment with the runs that it has had so far.
struct Result {
    Plan plan; ///< Resolved.
    MachinePtr machine;
    SettingsPtr settings;
    std::vector<Run> runs;
    std::string folder; ///< The working directory of its command. Empty if there is none, or if it was not recorded.
    Strings warnings;   ///< What was damaged or repeated in its file.
    double startedS = missing; ///< Unix time.
    std::string demo;          ///< The simulated model, where that was recorded.
    std::string label;         ///< The user's name for it.
    std::string note;
    std::optional<TuningSpec> tuning;
    std::optional<SearchChoice> tuningDone;

    [[nodiscard]] std::size_t runsDone() const;
    [[nodiscard]] std::size_t runsPlanned() const { return plan.configurationCount() * plan.runs; }
    [[nodiscard]] bool complete() const { return tuning ? tuningDone.has_value() : runsDone() >= runsPlanned(); }
    [[nodiscard]] bool needsEnergy() const {
        return plan.measure == Measure::Energy || (tuning && tuning->goal != Goal::Time);
    }
    [[nodiscard]] std::optional<std::string> firstPrintedUnit() const;
    /// The configuration that a search has run against the present settings to confirm it, or 0.
    [[nodiscard]] std::size_t configurationInConfirmingRuns() const;
};

// How far a result has come. An experiment has a number of runs to do, and a search a budget of time to spend.
/// From 0 to 1.
double shareDone(const Result& result);
/// Before any further run. `missing` where a command's time is not known yet.
double estimateSecondsLeft(const Result& result);
/// "10 of 30 runs", or for a search "10 runs".
std::string describeRunsDone(const Result& result);

/// A result is a recording with an "experiment" record and a "run" record for each run, written as it ends.
class ResultWriter {
public:
    /// With IfExists::Append, the file holds `result` already.
    ResultWriter(const std::string& path, IfExists ifExists, const Result& result);
    void add(const Run& run);
    void markTuningDone(const SearchChoice& choice);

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
    std::size_t configurationCount_ = 0;
    std::set<std::pair<std::size_t, int>> turnsRead_; ///< The configuration and round of each run.
};

/// Throws an Error if the file holds no experiment.
Result readResult(LineReader& lines);

/// Adds a record to the result's file, which replaces its label and its note. Throws an Error for a file in use.
void relabelResult(const std::string& path, const std::string& label, const std::string& note);

/// The working directory that the plan's command would run in now. Empty if it has no command.
std::string commandFolder(const Plan& plan);

} // namespace turboscope
