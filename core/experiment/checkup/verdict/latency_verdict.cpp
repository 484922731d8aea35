#include "experiment/checkup/verdict/part_verdicts.h"
#include "statistics/quantile.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Between its dies, a Ryzen 9 of the 9000 series took about 180 ns before AGESA 1.2.0.2, and takes about 75 since.
bool hasSlowFirmware(const Machine& machine, const LatencyClass& farthest) {
    constexpr double slowFromNs = 140;
    return machine.identity.family == 0x1A && contains(machine.identity.brand, "Ryzen 9 99") &&
           !machine.virtualMachine && farthest.crossesL3 && farthest.medianNs > slowFromNs;
}

} // namespace

PartVerdict judgeLatency(const Checkup& checkup) {
    const LatencyPart part = checkup.latency.value_or(LatencyPart());
    const double medianNs = quantileOf(mapped(part.pairs, &CorePair::ns), 0.5);
    std::vector<LatencyClass> classes = latencyClasses(*checkup.machine, part.pairs);
    std::erase_if(classes, [](const LatencyClass& each) { return !known(each.medianNs); });
    std::ranges::stable_sort(classes, {}, &LatencyClass::medianNs);
    const LatencyClass nearest = classes.empty() ? LatencyClass() : classes.front();
    const LatencyClass farthest = classes.empty() ? LatencyClass() : classes.back();
    PartVerdict verdict{
        .figure = fmt::format("{:.0f} ns", medianNs),
        .figures = {{"median_ns", "Core-to-core latency", medianNs, "ns", Improves::Lower},
                    {"nearest_ns", "Latency between the nearest cores", nearest.medianNs, "ns", Improves::Lower},
                    {"farthest_ns", "Latency between the farthest cores", farthest.medianNs, "ns", Improves::Lower}}};
    if (!known(medianNs)) {
        return verdict;
    }
    const bool onePair = part.pairs.size() == 1;
    const std::string range = fmt::format("from {:.0f} to {:.0f} ns", nearest.medianNs, farthest.medianNs);
    verdict.detail =
        onePair ? "one way, between its two CPUs" : fmt::format("the median of {} pairs", part.pairs.size());
    verdict.detail += classes.size() > 1 ? ", " + range : "";
    const Strings eachClass = mapped(
        classes, [](const LatencyClass& each) { return fmt::format("{}: {:.0f} ns.", each.name, each.medianNs); });
    verdict.summary = sentences({fmt::format("A cache line takes {} from one core to another{}.", verdict.figure,
                                             onePair ? "" : ", in the median pair"),
                                 classes.size() > 1 ? join(eachClass, " ") : "",
                                 checkup.machine->virtualMachine
                                     ? "In a virtual machine, that shows where the host had placed its CPUs."
                                     : ""});
    const bool slow = hasSlowFirmware(*checkup.machine, farthest);
    if (slow) {
        verdict.detail = fmt::format("{:.0f} ns between dies, likely from old firmware", farthest.medianNs);
        verdict.summary += " About 75 ns between the dies is usual, so the firmware is likely old.";
        verdict.gist = "Its dies are slow to reach each other, likely from old firmware.";
    }
    // Medians of short samples are not moved by other programs' time slices.
    settleGrade(verdict, slow ? Grade::CouldBeBetter : Grade::Measured,
                {.remedy = "Update the board's firmware to one with AGESA 1.2.0.2 or later."},
                slow ? part.interference : Interference());
    return verdict;
}

} // namespace turboscope
