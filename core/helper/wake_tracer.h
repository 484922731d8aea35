#pragma once

#include "helper/message.h"
#include "helper/wake_tally.h"
#include "os/kernel.h"
#include "os/tracepoints.h"

namespace turboscope {

/// All that takes root: the rings of a fixed list of events, and the kernel's descriptions of them, still unparsed.
struct OpenTrace {
    /// Throws an Error that says why if this machine cannot be traced.
    explicit OpenTrace(Kernel& kernel);

    std::unique_ptr<Tracepoints> tracepoints;
    std::map<std::string_view, std::string> formats; ///< By the event's path.
    std::vector<std::pair<int, std::unique_ptr<TraceRing>>> rings;
};

/// Traces a fixed list of events on every online CPU for as long as it lives. Only totals leave it.
class WakeTracer {
public:
    /// Over shorter spans, totals would give away the timing of single events.
    static constexpr double shortestSpanS = 0.1;

    WakeTracer(KernelReader& kernel, OpenTrace trace);

    /// When one of these becomes readable, drain() is due.
    [[nodiscard]] std::vector<int> descriptors() const;
    void drain();
    /// The totals since the last call; none if that was a moment ago. A "span" record comes first, and each "cpu"
    /// record is followed by that CPU's "state" and "cause" records.
    Message take();
    [[nodiscard]] double secondsUnread() const { return kernel_.steadyS() - takenAtS_; }

private:
    struct Field {
        std::size_t offset = 0;
        std::size_t size = 0;
        bool indirect = false; ///< It holds the place and length of a text.

        Field(std::string_view format, std::string_view name);
        [[nodiscard]] std::uint64_t numberIn(std::string_view record) const;
        [[nodiscard]] std::string_view textIn(std::string_view record) const;
    };
    struct Layout {
        WakeEventType type;
        std::string_view fixedName;
        Field flags;
        Field runningPid;
        Field number;
        Field name;
    };

    void deliver(int cpu, const TraceRecord& record);

    KernelReader& kernel_;
    std::unique_ptr<Tracepoints> tracepoints_;
    std::map<std::uint64_t, Layout> layouts_; ///< By the event's id.
    std::set<std::uint64_t> ignoredIds_;      ///< Of optional events that lack a field.
    std::vector<std::pair<int, std::unique_ptr<TraceRing>>> rings_;
    CpuSet overflowed_;
    WakeTally tally_;
    double takenAtS_ = 0;
};

} // namespace turboscope
