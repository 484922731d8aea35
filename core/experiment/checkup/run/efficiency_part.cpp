#include "experiment/checkup/run/checkup_parts.h"

#include <random>

namespace turboscope {
namespace {

constexpr const char* capKnob = "max-mhz";
constexpr int capCount = 6; ///< The machine as it was found is one of them.
constexpr double capSettleS = 1;
constexpr double capMeasureS = efficiencyTakesS / capCount - capSettleS;

Knob findCapKnob(Os& os, const Checkup& checkup) {
    const std::vector<Knob> knobs = listKnobs(os, *checkup.machine, *checkup.settings, capKnob);
    return knobs.empty() ? Knob{.reason = "this system has no such setting"} : knobs.front();
}

/// Evenly from a low clock up to just below what all cores get without one. Rising.
std::vector<double> capsBelow(const Knob& knob, double uncappedMhz) {
    const double lowestMhz = std::max(knob.lowest, 0.3 * uncappedMhz);
    std::set<double> caps;
    for (int i = 0; i < capCount - 1; ++i) {
        const double wantedMhz = std::lerp(lowestMhz, 0.92 * uncappedMhz, i / (capCount - 2.0));
        double mhz = knob.choices.empty() ? std::max(100 * std::round(wantedMhz / 100), knob.lowest) : knob.lowest;
        for (const std::string& level : knob.choices) {
            mhz = std::abs(parseNumber(level) - wantedMhz) < std::abs(mhz - wantedMhz) ? parseNumber(level) : mhz;
        }
        if (mhz < 0.98 * uncappedMhz && formatFixed(mhz, 0) != knob.valueForNoLimit) {
            caps.insert(std::ceil(mhz));
        }
    }
    return {caps.begin(), caps.end()};
}

} // namespace

std::string obstacleToEfficiency(Os& os, const Checkup& checkup, const Control* control) {
    const Machine& machine = *checkup.machine;
    if (machine.policies.empty()) {
        return "there is no frequency driver to cap the clock with";
    }
    if (control == nullptr) {
        return "it needs privilege to cap the clock and to read the watts";
    }
    if (const SourceStatus* energy = findBy(machine.sources, &SourceStatus::name, "energy");
        energy != nullptr && !energy->usable) {
        return "the watts cannot be read, since " + energy->reason;
    }
    const Knob knob = findCapKnob(os, checkup);
    return knob.available() ? "" : "the clock cannot be capped: " + knob.reason;
}

EfficiencyPart measureEfficiency(CheckupBench& bench, const Checkup& checkup, Control& control) {
    const CpuSet cpus = allCheckedCpus(checkup);
    const auto measure = [&] {
        bench.load({.workload = "integer", .cpus = cpus}, capSettleS);
        return bench.readingOf(cpus, bench.measure(1, capMeasureS));
    };
    const LoadReading asFound = measure();
    if (!known(asFound.mhz + asFound.watts)) {
        throw Error("the clock or the watts could not be read");
    }
    std::vector<double> caps = capsBelow(findCapKnob(bench.os(), checkup), asFound.mhz);
    if (caps.empty()) {
        throw Error("the cores already run at their lowest clock");
    }
    // In a shuffled order, rising heat does not pass for the effect of the caps.
    std::shuffle(caps.begin(), caps.end(), std::mt19937(checkup.machine->simulated() ? 1 : std::random_device()()));
    EfficiencyPart part;
    for (const double capMhz : caps) {
        control.set({capKnob, formatFixed(capMhz, 0)});
        bench.rereadSettings();
        part.caps.push_back({capMhz, measure()});
        part.caps.back().reading.diagnosis = {}; // It would name our own cap.
    }
    std::ranges::sort(part.caps, {}, &CapReading::capMhz);
    part.caps.push_back({std::round(asFound.mhz), asFound});
    return part;
}

} // namespace turboscope
