#include "experiment/run/change_effect.h"

#include "base/quantities.h"
#include "explain/span_figures.h"
#include "machine/devices/devices.h"
#include "samples/package_sleep.h"
#include "samples/sample_mean.h"
#include "workloads/workloads.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// The CPUs that are busy enough for their clock to matter.
CpuSet cpusAtWork(const Sample& sample) {
    return cpusWhere(sample.cpus, &CpuSample::cpu, [](const CpuSample& cpu) { return cpu.busyPct >= workingFromPct; });
}

/// The state in which these CPUs spend most of their sleep.
ResidencyShare mainSleepState(const Machine& machine, const Sample& sample, const CpuSet& cpus, ResidencyView view) {
    ResidencyShare most{"", 0};
    for (const ResidencyShare& share : residencyOf(machine, meanOver(sample, cpus), view)) {
        const bool isState = share.name.starts_with('C') || contains(machine.idleStates, share.name);
        most = isState && share.pct > most.pct ? share : most;
    }
    return most;
}

std::optional<BeforeAndAfter> sleepOfOtherCores(const Machine& machine, const Sample& before, const Sample& after,
                                                const CpuSet& atWork) {
    CpuSet others;
    for (const CpuSet& core : machine.cores()) {
        if (intersection(core, atWork).empty()) {
            others.insert(core.begin(), core.end());
        }
    }
    // What the hardware reached says most, but not every CPU counts its shallow states.
    for (const ResidencyView view : {ResidencyView::Reached, ResidencyView::Time, ResidencyView::Entries}) {
        const ResidencyShare was = mainSleepState(machine, before, others, view);
        const ResidencyShare is = mainSleepState(machine, after, others, view);
        const bool meaningful = view != ResidencyView::Entries || machine.idleBasis == IdleBasis::Entries;
        if (!others.empty() && meaningful && std::min(was.pct, is.pct) >= 25) {
            return BeforeAndAfter{atWork.empty() ? "Cores sleep in" : "Other cores", was.name, is.name, ""};
        }
    }
    return std::nullopt;
}

std::string describeChangePct(double percent) {
    if (!known(percent)) {
        return "";
    }
    const int decimals = std::abs(percent) < 100 ? 1 : 0;
    return std::abs(percent) < 0.05 ? "0.0%" : fmt::format("{:+.{}f}%", percent, decimals);
}

void addEffectRow(std::vector<BeforeAndAfter>& rows, const std::string& name, double was, double is,
                  const std::function<std::string(double)>& format) {
    if (known(was) || known(is)) {
        rows.push_back({name, known(was) ? format(was) : "-", known(is) ? format(is) : "-",
                        describeChangePct(100 * (is / was - 1))});
    }
}

/// Gaining privilege for a change can replace spot readings by means. Those agree only on CPUs that never idle.
bool clocksCompare(const CpuSample& before, const CpuSample& after) {
    return coversInterval(before.source) == coversInterval(after.source) ||
           (before.busyPct >= fullyBusyFromPct && after.busyPct >= fullyBusyFromPct);
}

/// One for each kind of core that is at work, or one for all CPUs if none is.
void addClockRows(std::vector<BeforeAndAfter>& rows, const Machine& machine, const Sample& before, const Sample& after,
                  const CpuSet& atWork) {
    std::map<std::size_t, CpuSet> byKind;
    for (const int id : atWork) {
        const Cpu* cpu = machine.find(id);
        byKind[cpu != nullptr ? cpu->kind : 0].insert(id);
    }
    if (byKind.empty()) {
        for (const CpuSample& cpu : after.cpus) {
            byKind[0].insert(cpu.cpu);
        }
    }
    for (const auto& [kind, cpus] : byKind) {
        const CpuSample was = meanOver(before, cpus);
        const CpuSample is = meanOver(after, cpus);
        addEffectRow(rows, byKind.size() == 1 ? "Clock, GHz" : machine.kinds[kind].name + " cores, GHz",
                     clocksCompare(was, is) ? was.busyMhz : missing, is.busyMhz,
                     [](double mhz) { return formatFixed(mhz / 1000, 2); });
    }
}

/// Returns the rate of work before and after, if there is only one workload: power cannot be divided among several.
std::pair<double, double> addWorkRows(std::vector<BeforeAndAfter>& rows, const std::map<std::string, double>& earlier,
                                      const std::map<std::string, double>& later) {
    std::pair<double, double> soleRate{missing, missing};
    for (const auto& [name, was] : earlier) {
        const Workload& workload = findWorkload(name);
        const double is = later.contains(name) ? later.at(name) : missing;
        const bool sole = earlier.size() == 1 && !workload.isCost;
        const std::string title(sole ? "Work" : workload.title);
        addEffectRow(rows, workload.isCost ? title : fmt::format("{}, {}", title, workload.unit), was, is,
                     [&](double value) {
                         return std::string(trim(formatQuantity(value, workload.isCost ? workload.unit : "")));
                     });
        soleRate = sole ? std::pair(was, is) : soleRate;
    }
    return soleRate;
}

/// Whether the power saving of some device differs between the two times.
bool deviceChanged(const Timeline& timeline, double beforeS, double afterS) {
    const DevicesPtr& before = timeline.settingsAt(beforeS).devices;
    const DevicesPtr& after = timeline.settingsAt(afterS).devices;
    return before && after && std::ranges::any_of(after->gates, [&](const DeviceGate& gate) {
               const DeviceGate* was =
                   gate.knob.empty() ? nullptr : findBy(before->gates, &DeviceGate::knob, gate.knob);
               return was != nullptr && was->saving != gate.saving;
           });
}

/// The depth of the package's sleep, and its time at the deeper of the two depths.
void addPackageRows(std::vector<BeforeAndAfter>& rows, const Sample& before, const Sample& after, bool idle) {
    const PackageSleep was = packageSleepOf(before);
    const PackageSleep is = packageSleepOf(after);
    const int depth = std::max(was.deepest, is.deepest);
    if (depth == 0 && !(idle && (was.counted() || is.counted()))) {
        return;
    }
    const auto stateOf = [](const PackageSleep& sleep) -> std::string {
        if (!sleep.counted()) {
            return "-";
        }
        return sleep.deepest > 0 ? fmt::format("PC{}", sleep.deepest) : "awake";
    };
    const auto shareOf = [depth](const Sample& sample) {
        double leastPct = missing;
        for (const PackageSample& package : sample.packages) {
            leastPct = std::fmin(leastPct, sharePctFrom(package, depth));
        }
        return formatFixed(leastPct, 0);
    };
    rows.push_back({"Package reaches", stateOf(was), stateOf(is), ""});
    if (depth > 0) {
        rows.push_back({fmt::format("PC{} or deeper, %", depth), shareOf(before), shareOf(after), ""});
    }
}

} // namespace

std::optional<std::pair<TimeSpan, TimeSpan>> spansAroundLastChange(const Timeline& timeline) {
    const auto& events = timeline.events;
    const auto change = std::find_if(events.rbegin(), events.rend(),
                                     [](const Event& event) { return event.kind == EventKind::Setting; });
    const SamplePtr latest = timeline.history.latest();
    if (change == events.rend() || !latest) {
        return std::nullopt;
    }
    // One change can leave several events, as when SMT takes CPUs offline. Those within an interval count as one.
    const auto partOfChange = [&](const Event& event) {
        return std::abs(event.timeS - change->timeS) <= 1.1 * latest->durationS;
    };
    const auto first = std::ranges::find_if(events, partOfChange);
    const auto next = std::find_if_not(first, events.end(), partOfChange);
    if (std::any_of(first, next, [](const Event& event) { return event.kind == EventKind::Load; })) {
        return std::nullopt; // The load's effect would pass for the setting's.
    }
    const double halfS = 0.55 * latest->durationS;
    const double changedS = (next - 1)->timeS + halfS;
    // A device takes seconds to fall asleep, and an idle machine's watts are unsteady.
    const bool ofDevice = deviceChanged(timeline, first->timeS - 2 * halfS, changedS + halfS);
    const double settleS = ofDevice ? 5 : 0;
    const double mostS = std::max(ofDevice ? 10.0 : 6.0, 4 * latest->durationS);
    const double leastS = std::max(1.5, 2 * latest->durationS);
    const double previousS = first == events.begin() ? timeline.history.extent().fromS : (first - 1)->timeS + halfS;
    // A remark, or a hotplug that is noticed late, does not end what the change brought about.
    const auto nextLoad =
        std::find_if(next, events.end(), [](const Event& event) { return event.kind == EventKind::Load; });
    const double nextS = nextLoad == events.end() ? timeline.history.extent().toS : nextLoad->timeS - halfS;
    const TimeSpan before{std::max(previousS, first->timeS - halfS - mostS), first->timeS - halfS};
    // A longer span would take in heat, power limits and other programs, which the one before had no time to meet.
    const double afterS = std::min(changedS + settleS, std::max(changedS, nextS));
    return std::pair(before, TimeSpan{afterS, std::min(nextS, afterS + std::max(before.lengthS(), leastS))});
}

std::vector<BeforeAndAfter>
effectBetween(const Timeline& timeline, const std::pair<TimeSpan, TimeSpan>& spans,
              const std::function<std::map<std::string, double>(TimeSpan)>& workloadFigures) {
    std::vector<BeforeAndAfter> rows;
    const Sample before = mergeSamples(timeline.history.within(spans.first));
    const Sample after = mergeSamples(timeline.history.within(spans.second));
    CpuSet atWork = cpusAtWork(before);
    atWork.merge(cpusAtWork(after));
    // A device has no bearing on the clock, whose noise would pass for an effect.
    if (!deviceChanged(timeline, (spans.first.fromS + spans.first.toS) / 2, spans.second.toS)) {
        addClockRows(rows, *timeline.machine, before, after, atWork);
    }
    addPackageRows(rows, before, after, atWork.empty());
    const auto [rateBefore, rateAfter] = addWorkRows(rows, workloadFigures(spans.first), workloadFigures(spans.second));
    addEffectRow(rows, "Power, W", before.watts(), after.watts(), [](double watts) { return formatFixed(watts, 1); });
    addEffectRow(rows, "Work/joule", rateBefore / before.watts(), rateAfter / after.watts(),
                 [](double value) { return std::string(trim(formatQuantity(value, ""))); });
    if (const auto sleep = sleepOfOtherCores(*timeline.machine, before, after, atWork)) {
        rows.push_back(*sleep);
    }
    return rows;
}

} // namespace turboscope
