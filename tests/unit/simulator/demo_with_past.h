#pragma once

#include "explain/explain.h"
#include "samples/sample_mean.h"
#include "session/monitor_with_past.h"
#include "simulator/simulator.h"

#include <gmock/gmock.h>

namespace turboscope {

/// A demo as the window opens it.
struct DemoWithPast {
    explicit DemoWithPast(const std::string& model, DemoDay day = DemoDay::Usual, double intervalS = 1,
                          SimulatorClock clock = SimulatorClock::Fake)
        : session({.demo = model, .demoClock = clock, .demoDay = day}),
          monitor(openMonitorWithPast(session, intervalS, [this](const Update& update) { timeline.apply(update); })) {}

    [[nodiscard]] Simulator& os() const { return dynamic_cast<Simulator&>(session.os()); }
    void run(int samples) const {
        for (; samples > 0; --samples) {
            os().sleep(monitor->secondsUntilDue());
            monitor->tick();
        }
    }
    [[nodiscard]] std::span<const SamplePtr> samples() const { return timeline.history.within({}); }
    /// By the samples' numbers, which at the usual interval are seconds of the day.
    [[nodiscard]] Sample mean(std::size_t from, std::size_t to) const {
        const auto some = samples().subspan(from, to - from);
        return mergeSamples(std::vector(some.begin(), some.end()));
    }
    /// Each as "cause from-to", in seconds of the day.
    [[nodiscard]] Strings episodes() const {
        const double startS = timeline.history.extent().fromS;
        return mapped(explainSpan(timeline, {}).episodes, [&](const Episode& episode) {
            return fmt::format("{} {}-{}", episode.cause, std::lround(episode.span.fromS - startS),
                               std::lround(episode.span.toS - startS));
        });
    }

    Session session;
    Timeline timeline;
    std::unique_ptr<Monitor> monitor;
};

inline CpuSet busyCpusIn(const Sample& sample) {
    return cpusWhere(sample.cpus, &CpuSample::cpu, [](const CpuSample& cpu) { return cpu.busyPct >= busyFromPct; });
}

} // namespace turboscope
