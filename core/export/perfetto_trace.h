#pragma once

#include "export/trace_events.h"
#include "samples/format/cpu_selection.h"
#include "samples/recording/clock_offsets.h"
#include "samples/timeline.h"

namespace turboscope {

/// Turns a recording or a log into a trace for Perfetto, a piece at a time.
class PerfettoTrace {
public:
    /// Without a `clock`, it is CLOCK_BOOTTIME if the recording has its offset, else the file's own time.
    explicit PerfettoTrace(std::optional<SystemClock> clock = {}, CpuSelection selection = {})
        : clock_(clock), selection_(std::move(selection)) {}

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
