#include "base/quantities.h"
#include "explain/sleep/sleep_rules.h"

namespace turboscope {
namespace {

/// The CPUs that wake so often that they seldom get to their deepest state, or that the package gets little sleep.
CpuSet oftenWokenCpus(const SleepSituation& now) {
    return cpusWhere(now.recent->cpus, &CpuSample::cpu, [&](const CpuSample& cpu) {
        return cpu.cpu >= 0 && cpu.wakeRatePerS() >= manyWakeUpsPerS &&
               (!(now.deepestRequestedPct(cpu) >= restfulFromPct) || now.depth.package.totalPct < restfulFromPct);
    });
}

Finding namingWakers(const SleepSituation& now, const CpuSet& cpus, const std::string& evidence) {
    const std::string named = describeBusiestWakers(now, cpus);
    return {.evidence = evidence + (named.empty() ? "" : " " + named),
            .remedy = named.empty() ? stepToWakers(now) : "Close the busiest, or change its settings, and look again.",
            .likely = now.depth.package.totalPct < usedFromPct}; // Wake-ups seldom take all of its sleep.
}

std::string nameOfReported(const ReportedWaker& waker) {
    const std::string name = printable(waker.name);
    if (waker.category == "process") {
        return name.empty() ? "a program" : name;
    }
    return fmt::format("the {} {}", waker.category == "interrupt" ? "interrupt" : "kernel's", name);
}

/// powertop counts the whole machine's wake-ups. Some hundreds from many sources are usual on a desktop.
Ruling judgeWakeReport(const SleepSituation& now) {
    constexpr double muchFromOnePerS = manyWakeUpsPerS / 2;
    const WakeReport& report = *now.wakeReport;
    // An idle CPU keeps its tick only while something else keeps its sleeps short.
    const auto chief = std::ranges::find_if(report.wakers, [](const ReportedWaker& waker) {
        return !waker.name.starts_with("tick_") && !contains(waker.name, "sched(softirq)");
    });
    const bool named = chief != report.wakers.end();
    if (!(report.perS >= 2 * manyWakeUpsPerS) && !(named && chief->perS >= muchFromOnePerS)) {
        if (report.perS < 2 * manyWakeUpsPerS && named) {
            return RuledOut("The machine is woken {:.0f} times a second, and by no source more than {:.0f} times.",
                            report.perS, chief->perS);
        }
        return NotChecked("Paste all of powertop's Overview, with its summary line and its rows.");
    }
    std::string evidence =
        known(report.perS) ? fmt::format("The machine is woken {:.0f} times a second", report.perS) : "";
    if (!named) {
        return Finding{.evidence = evidence + '.', .remedy = stepToWakers(now)};
    }
    evidence += evidence.empty() ? fmt::format("The machine is woken {:.0f} times a second by {}.", chief->perS,
                                               nameOfReported(*chief))
                                 : fmt::format(", {:.0f} of them by {}.", chief->perS, nameOfReported(*chief));
    if (!(chief->perS >= muchFromOnePerS)) {
        return Finding{.evidence = evidence + " No one source stands out.",
                       .remedy = "Close the programs at the top of the list one by one, and look again.",
                       .likely = true};
    }
    return Finding{.evidence = evidence,
                   .remedy = chief->category == "process" ? "Close that program or change its settings, and look again."
                                                          : "Look at the device or the driver behind it."};
}

} // namespace

Ruling wokenCores(const SleepSituation& now) {
    if (now.packageReaches(now.usualDepth) && !now.depth.packageSharesAreRatios) {
        return packageSleepsDeeply(now);
    }
    if (now.wakeReport != nullptr) {
        return judgeWakeReport(now);
    }
    if (now.machine.virtualMachine) {
        return needsHost();
    }
    if (now.recent == nullptr) {
        return NotChecked(stepToWakers(now));
    }
    const Ruling limit = limitedIdleStates(now);
    if (const auto* found = std::get_if<Finding>(&limit); found != nullptr && now.isStoppedAt(found->limit)) {
        return NotChecked("Lift the idle limit first: it hides what wake-ups would cost.");
    }
    const auto& cpus = now.recent->cpus;
    if (const CpuSet woken = oftenWokenCpus(now); !woken.empty()) {
        const double mostPerS =
            maxOf(cpus, [&](const CpuSample& cpu) { return woken.contains(cpu.cpu) ? cpu.wakeRatePerS() : missing; });
        return namingWakers(now, woken,
                            fmt::format("{} woken {}{:.0f} times a second, too often to sleep deeply.",
                                        capitalized(now.nameWithIs(woken)), woken.size() > 1 ? "up to " : "",
                                        mostPerS));
    }
    constexpr double seldomTogetherBelowPct = 60;
    if (now.packageIsCounted() && !now.packageRests() && now.depth.coresPct >= restfulFromPct &&
        now.coresTogetherPct() < seldomTogetherBelowPct &&
        now.depth.package.totalPct >= now.coresTogetherPct() / 4 - usedFromPct) {
        const double perS = now.depth.wakeUpsPerS;
        return namingWakers(
            now, now.machine.online(),
            fmt::format("The cores are seldom all asleep at once{}.",
                        known(perS) ? fmt::format(", being woken {:.0f} times a second in all", perS) : ""));
    }
    if (now.packageRests() && !now.depth.packageSharesAreRatios) {
        return RuledOut("All cores sleep at once for at least {:.0f}% of the time.",
                        std::floor(now.depth.package.totalPct));
    }
    if (!cpus.empty() && now.machine.allCpusListed && now.depth.coresPct >= sleepsWellFromPct &&
        (now.coresTogetherPct() >= seldomTogetherBelowPct || now.machine.identity.vendor == Vendor::Amd) &&
        std::ranges::all_of(cpus, [](const CpuSample& cpu) { return cpu.wakeRatePerS() < manyWakeUpsPerS; })) {
        return RuledOut("The cores sleep well, and no CPU is woken {:.0f} times a second.", manyWakeUpsPerS);
    }
    return NotChecked(stepToWakers(now));
}

} // namespace turboscope
