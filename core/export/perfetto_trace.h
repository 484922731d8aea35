#pragma once

#include "samples/format/cpu_selection.h"
#include "samples/recording/recording.h"
#include "samples/timeline.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace turboscope {

/// Chrome's JSON trace format, as Perfetto reads it, for one made-up process. Times are in seconds.
class TraceEvents {
public:
    using Values = std::vector<std::pair<std::string, double>>;

    /// Each key becomes a track named "NAME KEY", on which the value holds until the next. Unknown ones are left out.
    void counters(std::string_view name, double timeS, const Values& values);
    void slice(const std::string& track, std::string_view name, double fromS, double toS);
    void instant(const std::string& track, std::string_view name, double timeS);
    /// Ends the trace.
    void close(std::string_view processName);

    /// The text since the last call.
    std::string take() { return std::exchange(text_, {}); }

private:
    void open(std::string_view phase, std::string_view name, int thread, double timeS);
    void setName(std::string_view what, int thread, std::string_view name);
    int threadOf(const std::string& track);

    std::string text_ = R"({"traceEvents":[)";
    bool empty_ = true;
    std::map<std::string, int> threads_;
};

/// Turns a recording or a log into a trace for Perfetto, a piece at a time.
class PerfettoTrace {
public:
    /// Without a `clock`, it is CLOCK_BOOTTIME if the recording has its offset, else the file's own time.
    explicit PerfettoTrace(std::optional<SystemClock> clock = {}) : clock_(clock) {}

    /// Before the first sample.
    void select(CpuSelection selection) { selection_ = std::move(selection); }

    /// Takes note of a record of clock offsets, and passes over any other.
    void read(const Json& record);
    /// The next piece of the trace. Throws an Error if the recording lacks the clock that was asked for.
    std::string print(const Update& update);
    /// The last piece.
    std::string finish();
    /// What the user should be told, once it is finished.
    [[nodiscard]] Strings notes() const;

private:
    double traceTime(double timeS);
    void addSample(const Sample& sample);
    void addCounters(const std::string& owner, double timeS, const TraceEvents::Values& values);
    void markStaleCounters(double fromS, double toS);

    std::optional<SystemClock> clock_;
    CpuSelection selection_;
    ClockOffsets offsets_ = allMissing<double, std::tuple_size_v<ClockOffsets>>();
    double offsetS_ = missing; ///< Of the trace's clock; unknown until something has been stamped.
    MachinePtr machine_ = std::make_shared<const Machine>();
    TraceEvents events_;
    /// For each CPU and package, the counters that it has shown, and whether this sample has a value for them.
    std::map<std::string, std::map<std::string, bool>> fresh_;
    double startS_ = missing; ///< This and the next are of the samples so far, on the trace's clock.
    double endS_ = missing;
};

} // namespace turboscope
