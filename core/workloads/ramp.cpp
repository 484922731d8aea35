#include "workloads/ramp.h"

#include "base/error.h"
#include "os/native.h"
#include "sampling/probe.h"
#include "simulator/noise.h"
#include "workloads/loads.h"
#include "workloads/ramp_analysis.h"

#include <future>
#include <thread>

namespace turboscope {
namespace {

/// About 4 µs at 3 GHz, and short enough at 800 MHz to see the first 20 µs.
constexpr std::uint64_t lapsPerSlice = 100;
constexpr double cyclesPerRampSlice = lapsPerSlice * cyclesPerLap;
constexpr double rampLengthNs = 1e6 * rampLengthMs;

/// Uneven, so that the wake-ups do not keep step with the kernel's tick or a governor's.
double restBeforeTrialS(int trial) {
    return Noise(7).of(trial).between(0.2, 0.25);
}

RampTrial runRampTrial(int cpu, double restS) {
    constexpr double highestGhz = 10;
    becomeWorkerOn({cpu});
    counterNs();
    // Filled now, so that no page is first touched during the trial.
    std::vector<double> slicesNs(static_cast<std::size_t>(rampLengthNs * highestGhz / cyclesPerRampSlice), 1);
    std::this_thread::sleep_for(std::chrono::duration<double>(restS));
    slicesNs.resize(timeChainsBackToBack(slicesNs, lapsPerSlice, rampLengthNs));
    if (slicesNs.empty()) {
        throw Error("the clock can be probed only on x86-64 and arm64");
    }
    const auto usualNs = [](std::uint64_t laps) {
        std::array<double, 31> timingsNs{};
        return medianByReordering(std::span(timingsNs).first(timeChainsBackToBack(timingsNs, laps, rampLengthNs)));
    };
    const double oneLapNs = usualNs(1);
    const double lapNs = (usualNs(lapsPerSlice) - oneLapNs) / (lapsPerSlice - 1);
    if (mayRunOutside(0, {cpu})) {
        throw Error("the measurement was moved off CPU {}", cpu);
    }
    return {std::move(slicesNs), std::max(oneLapNs - lapNs, 0.0)};
}

RampTrial simulateRampTrial(Simulator& simulator, int cpu, int trial) {
    simulator.sleep(restBeforeTrialS(trial));
    simulator.setLoad(cpu, 1);
    simulator.sleep(rampLengthMs / 1000);
    SimulatedRamp ramp = simulator.rampToPresentClock(cpu);
    simulator.setLoad(cpu, 0);
    ramp.riseMs *= Noise(8).of(cpu).of(trial).between(0.95, 1.05);
    RampTrial timed;
    double atNs = 0;
    while (atNs < rampLengthNs) {
        atNs += timed.slicesNs.emplace_back(1000 * cyclesPerRampSlice / ramp.mhzAt(atNs / 1e6));
    }
    return timed;
}

} // namespace

std::optional<Ramp> measureRamp(Os& os, int cpu, const std::function<bool()>& cancelled) {
    if (os.origin() == Origin::Capture) {
        throw Error("a capture cannot be measured");
    }
    auto* simulator = dynamic_cast<Simulator*>(&os);
    std::vector<RampTrial> trials;
    for (int trial = 0; trial < rampTrials; ++trial) {
        if (cancelled()) {
            return std::nullopt;
        }
        trials.push_back(simulator != nullptr
                             ? simulateRampTrial(*simulator, cpu, trial)
                             : std::async(std::launch::async, runRampTrial, cpu, restBeforeTrialS(trial)).get());
    }
    return analyseRamp(trials, cyclesPerRampSlice);
}

} // namespace turboscope
