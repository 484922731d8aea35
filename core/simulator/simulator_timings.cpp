#include "simulator/noise.h"
#include "simulator/simulator.h"

// What happens faster than the chip's steps: the rise of a clock, and the passing of a cache line.
namespace turboscope {
namespace {

double rampStretchUnder(const std::string& epp) {
    static const std::map<std::string, double> stretches{{"performance", 0.3}, {"balance_power", 3}, {"power", 6}};
    return stretches.contains(epp) ? stretches.at(epp) : 1;
}

double usualHandOverNs(const SimulatedModel& model, const Silicon::Thread& first, const Silicon::Thread& second) {
    const SimulatedModel::Timings& timings = model.timings;
    if (first.core == second.core) {
        return timings.withinCoreNs;
    }
    if (first.package != second.package) {
        return timings.betweenPackagesNs;
    }
    if (first.kind != second.kind) {
        return timings.betweenKindsNs;
    }
    const int firstOfKind = first.kind == 0 ? 0 : model.kinds.front().coresPerPackage;
    const auto clusterOf = [&](int core) { return (core - firstOfKind) / model.kinds[first.kind].coresPerL2; };
    return clusterOf(first.core) == clusterOf(second.core) ? timings.withinClusterNs
                                                           : timings.withinKindNs.at(first.kind);
}

} // namespace

double SimulatedRamp::mhzAt(double ms) const {
    // An S on a log axis of time, which has 16 of its 17 parts behind it at `riseMs`.
    const double share = ms > 0 ? 1 / (1 + std::pow(riseMs / ms, 5) / 16) : 0;
    return std::lerp(fromMhz, toMhz, share);
}

SimulatedRamp Simulator::rampToPresentClock(int cpu) {
    const auto guard = catchUp();
    const Silicon::Thread& thread = chip_.threads.at(cpu);
    const bool governed = platform() == Platform::Linux && thread.governor != "performance";
    const double floorMhz = std::min(std::max(chip_.model.minMhz, thread.minMhz), thread.mhz);
    return {governed ? floorMhz : thread.mhz, thread.mhz,
            chip_.model.timings.rampMs.at(thread.kind) * rampStretchUnder(thread.epp)};
}

double Simulator::handOverNs(int first, int second) {
    constexpr Noise placeNoise(6);
    const auto guard = lock();
    // Each core's place on the ring or mesh counts, and so does the pair's.
    const double scatter = placeNoise.of(first).between(-0.02, 0.02) + placeNoise.of(second).between(-0.02, 0.02) +
                           placeNoise.of(first + second).of(first * second).between(-0.02, 0.02);
    return (1 + scatter) * usualHandOverNs(chip_.model, chip_.threads.at(first), chip_.threads.at(second));
}

} // namespace turboscope
