#include "base/quantities.h"
#include "explain/rules/rules.h"
#include "machine/core_names.h"
#include "samples/active_cores.h"
#include "samples/format/waker_formats.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// One source on any number of CPUs. Threads of one name count as one source.
struct Culprit {
    WakeCause cause; ///< Its busiest part.
    double perS = 0;
    double sharePct = 0; ///< Of the wake-ups on the CPUs in question.
    CpuSet cpus;
    std::set<int> pids;
};

bool isSameSource(const WakeCause& a, const WakeCause& b) {
    const bool tasks = a.pid != 0 && b.pid != 0;
    return a.name == b.name &&
           (tasks ? !a.name.empty() || a.pid == b.pid : a.kind == b.kind && a.pid == b.pid && a.irq == b.irq);
}

/// Busiest first. Empty if the wakers are not known, or are from a quieter moment than the one that is judged.
std::vector<Culprit> culpritsOn(const Situation& now, const CpuSet& cpus) {
    if (cpus.empty() || !now.recent->wakers) {
        return {};
    }
    std::vector<std::pair<int, Waker>> parts;
    double totalPerS = 0;
    double tickPerS = 0;
    for (const CpuWakers& cpu : now.recent->wakers->cpus) {
        for (const Waker& waker : cpu.causes) {
            if (cpus.contains(cpu.cpu)) {
                totalPerS += waker.perS;
                tickPerS += waker.cause.kind == WakeKind::Tick ? waker.perS : 0;
                parts.emplace_back(cpu.cpu, waker);
            }
        }
    }
    std::ranges::stable_sort(parts, std::greater(), [](const auto& part) { return part.second.perS; });
    constexpr double leastPerS = manyWakeUpsPerS / 10;
    std::vector<Culprit> culprits;
    for (const auto& [cpu, waker] : parts) {
        const WakeCause& cause = waker.cause;
        if (totalPerS < manyWakeUpsPerS / 2 || waker.perS < leastPerS || cause.kind == WakeKind::Unknown ||
            cause.kind == WakeKind::Other) {
            continue;
        }
        const auto found =
            std::ranges::find_if(culprits, [&](const Culprit& each) { return isSameSource(each.cause, cause); });
        Culprit& culprit = found != culprits.end() ? *found : culprits.emplace_back(Culprit{cause});
        culprit.perS += waker.perS;
        // An idle CPU keeps its tick only while its sleeps are short, so the tick does not lessen another's share.
        culprit.sharePct = 100 * culprit.perS / (totalPerS - (cause.kind == WakeKind::Tick ? 0 : tickPerS));
        culprit.cpus.insert(cpu);
        if (cause.pid > 0) {
            culprit.pids.insert(cause.pid);
        }
    }
    std::ranges::stable_sort(culprits, std::greater(), &Culprit::perS);
    return culprits;
}

std::string describeCulprit(const Situation& now, const Culprit& culprit) {
    const WakeCause& cause = culprit.cause;
    const std::string name = printable(cause.name);
    const std::string sender = cause.senderPid == 0 ? "" : describeTask(cause.sender, cause.senderPid);
    if (cause.pid != 0) {
        return (culprit.pids.size() > 1 ? fmt::format("{} ({} threads)", name, culprit.pids.size())
                                        : describeTask(cause.name, cause.pid)) +
               ofProgram(*now.recent->wakers, cause) + (sender.empty() ? "" : " on behalf of " + sender);
    }
    switch (cause.kind) {
    case WakeKind::Timer: return name.empty() ? "timers" : "the kernel timer " + name;
    case WakeKind::Interrupt:
        return "the interrupt " + name + (cause.irq < 0 ? "" : fmt::format(" (IRQ {})", cause.irq));
    case WakeKind::Work: return "the kernel work " + name;
    case WakeKind::Tick: return "the tick";
    default:
        return "requests from " + (sender.empty() ? "other CPUs" : sender) + (name.empty() ? "" : " (" + name + ')');
    }
}

bool isEstimate(const Situation& now) {
    return now.recent->wakers->method == WakerMethod::Counts;
}

/// "woken 900 times a second by NAME".
std::string wokenBy(const Situation& now, const Culprit& culprit) {
    return fmt::format("woken {}{:.0f} times a second{}{} by {}", isEstimate(now) ? "an estimated " : "", culprit.perS,
                       culprit.cpus.size() > 1 ? " in all" : "", isEstimate(now) ? ", likely" : "",
                       describeCulprit(now, culprit));
}

std::string describeCost(const Situation& now, double costMhz) {
    if (!known(costMhz) || now.ceilingIsLoose()) {
        return "can cost the busy core a turbo step";
    }
    const double steps = std::round(costMhz / now.machine.busMhz);
    const std::string inSteps = steps == 1 ? "one step, " : fmt::format("{:.0f} steps, ", steps);
    return fmt::format("costs {}{}", steps >= 1 ? inSteps : "", formatClockGap(costMhz));
}

/// The busy cores are awake anyway. Their idle threads are the best place, as the work is not interrupted there.
CpuSet placeForWakers(const Situation& now) {
    CpuSet siblings;
    for (const CpuSet& threads : now.machine.cores()) {
        if (!intersection(threads, now.busy).empty()) {
            siblings.merge(without(threads, now.busy));
        }
    }
    return siblings.empty() ? now.busy : siblings;
}

/// Made of numbers only, so that no task's name can reach a shell.
std::string commandToMove(const Situation& now, const Culprit& culprit) {
    constexpr std::size_t mostTasks = 8;
    if (now.machine.simulated() || culprit.pids.size() > mostTasks) {
        return "";
    }
    const std::string cpus = formatCpuList(placeForWakers(now));
    if (culprit.cause.irq >= 0) {
        return fmt::format("echo {} | sudo tee /proc/irq/{}/smp_affinity_list", cpus, culprit.cause.irq);
    }
    Strings commands;
    for (const int pid : culprit.pids) {
        commands.push_back(now.machine.platform == Platform::Linux ? fmt::format("taskset -pc {} {}", cpus, pid)
                                                                   : fmt::format("cpuset -l {} -p {}", cpus, pid));
    }
    return join(commands, "; ");
}

void adviseOn(const Situation& now, const Culprit& culprit, std::string_view subject, Finding& finding) {
    finding.command = commandToMove(now, culprit);
    finding.remedy =
        finding.command.empty()
            ? fmt::format("Quiet {}, or keep it on the busy core.", subject)
            : Prose(fmt::format("Quiet {}, or test it by moving it to the busy core: ", subject), finding.command);
}

bool isLightButRestless(const CpuSample& cpu) {
    return cpu.busyPct >= workingFromPct && cpu.busyPct < busyFromPct && cpu.wakeRatePerS() >= manyWakeUpsPerS;
}

std::string listCulprits(const Situation& now, const std::vector<Culprit>& culprits) {
    constexpr std::size_t mostNamed = 3;
    Strings named;
    for (const Culprit& culprit : std::span(culprits).first(std::min(culprits.size(), mostNamed))) {
        named.push_back(fmt::format("{}, {:.0f} a second", describeCulprit(now, culprit), culprit.perS));
    }
    return join(named, "; ");
}

constexpr double dominantFromPct = 60;

} // namespace

void nameWakersOfIdleCpus(const Situation& now, const CpuSet& awake, const std::string& deepState, Finding& finding) {
    const std::vector<Culprit> culprits = culpritsOn(now, awake);
    if (culprits.empty()) {
        return;
    }
    const Culprit& first = culprits.front();
    // The whole cost is put on one source only if it does most of the waking, and on every one of the cores.
    if (first.sharePct >= dominantFromPct && now.coresOf(first.cpus) == now.coresOf(awake)) {
        const bool one = isOneCore(now.machine, first.cpus);
        finding.evidence =
            fmt::format("{} {}; that keeps {} out of {} and {}.", capitalized(now.nameWithIs(first.cpus)),
                        wokenBy(now, first), one ? "it" : "them", deepState, describeCost(now, finding.costMhz));
        adviseOn(now, first, "it", finding);
        return;
    }
    finding.evidence =
        fmt::format("Wake-ups keep {} out of {}, which {}. No one source accounts for that; the busiest{}: {}.",
                    now.nameOf(awake), deepState, describeCost(now, finding.costMhz),
                    isEstimate(now) ? ", by an estimate" : "", listCulprits(now, culprits));
    adviseOn(now, first, "the first", finding);
}

std::string describeBusiestWakers(const Situation& now, const CpuSet& cpus) {
    const std::vector<Culprit> culprits = culpritsOn(now, cpus);
    if (culprits.empty()) {
        return "";
    }
    return fmt::format("The busiest {}{}: {}.", culprits.size() == 1 ? "source" : "sources",
                       isEstimate(now) ? ", by an estimate" : "", listCulprits(now, culprits));
}

void nameWakersOfLightWork(const Situation& now, Finding& finding) {
    if (!now.loaded() || !now.recent->wakers) {
        return;
    }
    CpuSet light;
    for (const CpuSet& threads : now.coresOnLadder()) {
        for (const int id : intersection(threads, now.busy).empty() ? threads : CpuSet()) {
            if (const CpuSample* cpu = now.recent->find(id); cpu != nullptr && isLightButRestless(*cpu)) {
                light.insert(id);
            }
        }
    }
    // Other work may be what keeps such a core active, so no cost is put on the waker.
    if (const auto culprits = culpritsOn(now, light);
        !culprits.empty() && culprits.front().sharePct >= dominantFromPct) {
        const Culprit& first = culprits.front();
        finding.evidence += fmt::format(" {0} {1} only partly busy, and {1} {2}.", capitalized(now.nameOf(first.cpus)),
                                        isOneCore(now.machine, first.cpus) ? "is" : "are", wokenBy(now, first));
        adviseOn(now, first, "it", finding);
    }
}

bool wakersWouldTellMore(const Explanation& explanation) {
    const std::vector<CpuSample>& cpus = explanation.judged.cpus;
    return std::ranges::any_of(explanation.findings, [&](const Finding& finding) {
        return finding.cause == causeNamed("wake-ups") ||
               (finding.cause == causeNamed("active-cores") && std::ranges::any_of(cpus, isLightButRestless));
    });
}

} // namespace turboscope
