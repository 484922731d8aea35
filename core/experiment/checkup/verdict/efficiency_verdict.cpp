#include "base/quantities.h"
#include "experiment/checkup/verdict/part_verdicts.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

double workPerJoule(const CapReading& cap) {
    return cap.reading.workPerS / cap.reading.watts;
}

} // namespace

EfficiencyMarks marksOf(const EfficiencyPart& efficiency) {
    const std::vector<CapReading>& caps = efficiency.caps;
    if (caps.empty()) {
        return {};
    }
    const double mostWork = maxOf(caps, [](const CapReading& cap) { return cap.reading.workPerS; });
    const auto thriftiest =
        std::ranges::max_element(caps, {}, [](const CapReading& cap) { return knownOr(workPerJoule(cap), 0); });
    const auto nearlyAll = std::find_if(caps.begin(), caps.end() - 1,
                                        [&](const CapReading& cap) { return cap.reading.workPerS >= 0.95 * mostWork; });
    return {static_cast<std::size_t>(thriftiest - caps.begin()), static_cast<std::size_t>(nearlyAll - caps.begin())};
}

PartVerdict judgeEfficiency(const Checkup& checkup) {
    const EfficiencyPart part = checkup.efficiency.value_or(EfficiencyPart());
    const EfficiencyMarks marks = marksOf(part);
    const auto at = [&](std::size_t index) {
        return index < part.caps.size() ? part.caps[index] : CapReading{missing};
    };
    const CapReading best = at(marks.thriftiest);
    const CapReading enough = at(marks.nearlyAll);
    const CapReading uncapped = at(part.caps.size() - 1);
    PartVerdict verdict{
        .figures = {
            {"best_mhz", "Cap with the most work per joule", best.capMhz, "MHz"},
            {"best_work_per_joule", "Most work per joule", workPerJoule(best), "ops/J", Improves::Higher},
            {"work_per_joule", "Work per joule without a cap", workPerJoule(uncapped), "ops/J", Improves::Higher},
            {"keeps_95_mhz", "Lowest cap that keeps 95% of the work", enough.capMhz, "MHz"},
            {"keeps_95_watts", "Power under that cap", enough.reading.watts, "W"}}};
    if (!known(workPerJoule(best) / workPerJoule(uncapped))) {
        return verdict;
    }
    const auto shareOfUncapped = [&](const CapReading& cap) {
        return fmt::format("{:.0f}% of the work on {:.0f}% of the power",
                           100 * cap.reading.workPerS / uncapped.reading.workPerS,
                           100 * cap.reading.watts / uncapped.reading.watts);
    };
    const std::size_t last = part.caps.size() - 1;
    const double savedPct = 100 - 100 * enough.reading.watts / uncapped.reading.watts;
    if (savedPct >= 1) {
        verdict.figure = fmt::format("{:.0f}% less power", savedPct);
        verdict.detail =
            fmt::format("for {:.0f}% of the work, with a cap of {}",
                        100 * enough.reading.workPerS / uncapped.reading.workPerS, formatClock(enough.capMhz));
    } else {
        verdict.figure = marks.thriftiest == last ? "no cap" : formatClock(best.capMhz) + " cap";
        verdict.detail = "gives the most work per joule";
    }
    verdict.summary =
        sentences({marks.thriftiest == last ? "No cap gives more work per joule than the machine does as it is."
                                            : fmt::format("A cap of {} gives the most work per joule: {}.",
                                                          formatClock(best.capMhz), shareOfUncapped(best)),
                   marks.nearlyAll == last
                       ? "Every cap that was tried costs over 5% of the work."
                       : fmt::format("One of {} still does {}.", formatClock(enough.capMhz), shareOfUncapped(enough))});
    const auto spoilt = std::ranges::find_if(
        part.caps, [](const CapReading& cap) { return !cap.reading.interference.spoiltBy.empty(); });
    settleGrade(verdict, Grade::Measured, {},
                spoilt == part.caps.end() ? Interference() : spoilt->reading.interference);
    return verdict;
}

} // namespace turboscope
