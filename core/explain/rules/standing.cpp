#include "base/quantities.h"
#include "explain/rules/cap_evidence.h"
#include "explain/rules/clock_readings.h"
#include "explain/rules/reported_limits.h"
#include "explain/rules/rules.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

/// The busy cores that are not judged, since they are of a slower kind or in another package.
std::string describeOtherBusyCores(const Situation& now) {
    const CpuSet others = now.fullySampled ? without(now.judged(), now.busy) : CpuSet();
    if (others.empty()) {
        return "";
    }
    const std::size_t kind = now.machine.find(*others.begin())->kind;
    const bool oneKind = std::ranges::all_of(others, [&](int id) { return now.machine.find(id)->kind == kind; });
    const int count = now.coresOf(others);
    return fmt::format(
        "{}{} {} {} too, at {}.",
        countOf(count, oneKind && kind != now.kind ? now.machine.kinds[kind].name + " core" : "other core"),
        oneKind && kind == now.kind ? " on another package" : "", count == 1 ? "is" : "are",
        now.partlyBusy ? "working" : "busy", formatClock(meanOver(*now.recent, others).busyMhz));
}

std::string summaryWithoutSamples(const Situation& now) {
    const std::string tools = reportingTools(now);
    if (tools.empty() && !now.settings.clockReadings.empty()) {
        return fmt::format("There are no samples under load, only {}.", describeReadings(now.settings));
    }
    return tools.empty() ? "Judged from the settings alone." : fmt::format("Judged from {}, without samples.", tools);
}

std::string whatRuns(const Situation& now) {
    if (now.summary) {
        return now.partlyBusy ? "The machine is partly busy, and on average its cores run"
                              : "Every core is busy, and on average they run";
    }
    if (now.partlyBusy) {
        const char* noun = now.machine.find(*now.busy.begin())->firstSibling < 0 ? "CPU" : "core";
        return now.busyCores == 1 ? fmt::format("One {} is partly busy, and runs", noun)
                                  : fmt::format("{} are partly busy, and run", countOf(now.busyCores, noun));
    }
    if (now.machine.origin == Origin::AutoCpufreq && now.machine.coreCount() == 0) { // Its rows are threads.
        return now.busy.size() == 1 ? "The busy CPU runs" : fmt::format("{} busy CPUs run", now.busy.size());
    }
    const std::string kind = now.machine.kinds.size() > 1 ? now.coreKind().name + ' ' : "";
    if (now.machine.logged() && !now.machine.allCpusListed) {
        return now.busyCores == 1 ? fmt::format("The one busy {}core that is listed runs", kind)
                                  : fmt::format("The {} busy {}cores that are listed run", now.busyCores, kind);
    }
    return now.busyCores == 1 ? fmt::format("The busy {}core runs", kind)
                              : fmt::format("{} busy {}cores run", now.busyCores, kind);
}

/// The rest of a sentence that has given the clock.
std::string againstYardstick(const Situation& now, const Explanation& explanation) {
    const double gapMhz = gapToOwnTop(now);
    if (!(gapMhz > 0)) {
        return ".";
    }
    const bool lowerStep = now.ceilingMhz < now.top.mhz && now.workingCores > 1;
    // The sentence has counted only the busy cores, or threads, but the step is that of all the cores that work.
    const std::string soMany = !now.summary && (now.partlyBusy || now.workingCores > now.busyCores)
                                   ? countOf(now.workingCores, "working core")
                                   : "so many";
    if (explanation.deciding == causeNamed("active-cores")) {
        return explanation.health == Health::Healthy
                   ? fmt::format(", which is healthy: it is all that {} may reach.", soMany)
                   : fmt::format(", which is usual for {}; the {} is {}.", soMany, now.top.name,
                                 formatClock(now.top.mhz));
    }
    if (const Finding* deciding = findBy(explanation.findings, &Finding::cause, explanation.deciding);
        deciding != nullptr && deciding->byDesign) {
        return fmt::format(", which is usual under such a load; the {} is {}.", now.top.name, formatClock(now.top.mhz));
    }
    if (lowerStep && !now.reaches(now.ceilingMhz)) {
        return fmt::format(", {} below the {} that {} may reach.", formatClockGap(now.ceilingMhz - now.clockMhz),
                           formatClock(now.ceilingMhz), soMany);
    }
    return fmt::format(", {} below the {} of {}.", formatClockGap(gapMhz), now.top.name, formatClock(now.top.mhz));
}

} // namespace

double gapToOwnTop(const Situation& now) {
    if (now.top.estimate) {
        return missing;
    }
    return now.reaches(now.top.mhz) ? 0 : roundedClockGap(now.top.mhz - now.clockMhz);
}

std::string remarksOn(const Situation& now) {
    return now.loaded() ? std::string(trim(describeOtherBusyCores(now) + ' ' + describeUnenforcedCap(now))) : "";
}

std::string summaryOf(const Situation& now, const Explanation& explanation) {
    switch (explanation.activity) {
    case Activity::NotSampled: return summaryWithoutSamples(now);
    case Activity::Awaited: return "There is no sample yet.";
    case Activity::LoadUnknown: return "It is not known whether any core is busy, so only the settings are judged.";
    case Activity::Unmeasured: return "The clocks of single cores are not known, so only the settings are judged.";
    case Activity::Idle: return noCoreIsBusy;
    case Activity::PartlyBusy:
    case Activity::Busy: break;
    }
    return fmt::format("{} at {}{}{}{}", whatRuns(now), formatClock(now.clockMhz), againstYardstick(now, explanation),
                       explanation.remarks.empty() ? "" : " ", explanation.remarks);
}

std::string headroomOf(const Situation& now) {
    if (!now.loaded() || now.partlyBusy || !known(now.top.mhz) || now.reaches(now.top.mhz)) {
        return "";
    }
    const std::string top = formatClock(now.top.mhz) + (now.top.origin.empty() ? "" : " (from " + now.top.origin + ')');
    if (now.top.estimate) {
        return fmt::format("The max turbo of {} is only the kernel's estimate, which is often above the rated clock.",
                           top);
    }
    double nextMhz = now.top.mhz;
    for (const TurboStep& step : now.ladder) {
        nextMhz = now.reaches(step.mhz) ? nextMhz : std::min(nextMhz, step.mhz);
    }
    const auto gainPct = [&](double mhz) { return 100 * (mhz / now.clockMhz - 1); };
    const std::string topGain =
        fmt::format("{} of {} could give at most {:.1f}% more speed.", now.top.name, top, gainPct(now.top.mhz));
    return nextMhz == now.top.mhz || now.turboIsOff()
               ? "The " + topGain
               : fmt::format("The nearest turbo limit, {}, could give at most {:.1f}% more speed; the {}",
                             formatClock(nextMhz), gainPct(nextMhz), topGain);
}

} // namespace turboscope
