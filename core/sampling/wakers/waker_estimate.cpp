#include "sampling/arithmetic.h"
#include "sampling/wakers/waker_counts.h"

namespace turboscope {
namespace {

constexpr double interruptCountRange = 4294967296.0;

double interruptsBetween(double before, double after) {
    return knownOr(wrappedGrowth(before, after, interruptCountRange), 0);
}

/// Each CPU's threads and devices, at their full rates. A thread that was not there at both ends is left out.
std::map<int, std::vector<Waker>> namedSources(const WakerCounts& before, const WakerCounts& after, double seconds) {
    std::map<int, std::vector<Waker>> sources;
    for (const auto& [id, thread] : after.threads) {
        if (const auto old = before.threads.find(id);
            old != before.threads.end() && thread.sleeps > old->second.sleeps) {
            sources[thread.lastCpu].push_back(
                {{WakeKind::Task, thread.name, thread.pid}, (thread.sleeps - old->second.sleeps) / seconds});
        }
    }
    for (const auto& [irq, device] : after.devices) {
        const auto old = before.devices.find(irq);
        for (const auto& [cpu, count] : device.byCpu) {
            if (old != before.devices.end()) {
                const double earlier = old->second.byCpu.contains(cpu) ? old->second.byCpu.at(cpu) : 0;
                sources[cpu].push_back({{.kind = WakeKind::Interrupt, .name = device.name, .irq = irq},
                                        interruptsBetween(earlier, count) / seconds});
            }
        }
    }
    return sources;
}

void addCountedSleeps(const Machine& machine, const CpuCounters& before, const CpuCounters& after, double seconds,
                      CpuWakers& cpu) {
    Mean wakeUps;
    for (const IdleState& state : machine.find(cpu.cpu)->idleStates) {
        const Strings& names = machine.idleStates;
        const auto slot = static_cast<std::size_t>(std::find(names.begin(), names.end(), state.name) - names.begin());
        if (slot >= maxIdleStates || state.name == "POLL") {
            continue; // Most of POLL's entries are its own restarts.
        }
        const double entries = growth(before.stateEntries[slot], after.stateEntries[slot]);
        if (!known(entries)) {
            cpu.sleeps.clear(); // They were reset, or cannot be read.
            return;
        }
        wakeUps.add(entries / seconds);
        const double meanUs = 1e6 * growth(before.stateS[slot], after.stateS[slot]) / entries;
        cpu.sleeps.push_back({.state = state.name, .perS = entries / seconds, .meanUs = knownOr(meanUs, missing)});
    }
    cpu.wakeUpsPerS = wakeUps.sum();
}

/// Fits the counts, which overlap and include what happened while the CPU was busy, into its exits from idle.
void shareWakeUps(const CpuCounters& before, const CpuCounters& after, double seconds, CpuWakers& cpu) {
    const double idleShare = 1 - knownOr(busyPercent(before, after), 0) / 100;
    // A thread's own work keeps the CPU busy, so only a CPU that hardly idles makes its sleeps count for less.
    const double threadShare = std::min(1.0, 10 * idleShare);
    double tasksPerS = 0;
    double namedPerS = 0;
    for (Waker& waker : cpu.causes) {
        const bool task = waker.cause.kind == WakeKind::Task;
        waker.perS *= task ? threadShare : idleShare;
        tasksPerS += task ? waker.perS : 0;
        namedPerS += waker.perS;
    }
    const double scale = namedPerS > cpu.wakeUpsPerS ? cpu.wakeUpsPerS / namedPerS : 1;
    for (Waker& waker : cpu.causes) {
        waker.perS *= scale;
    }
    double leftPerS = cpu.wakeUpsPerS - scale * namedPerS;
    for (const auto& [kind, counter] :
         {std::pair(WakeKind::Timer, &CpuCounters::timerInterrupts), {WakeKind::Ipi, &CpuCounters::ipis}}) {
        // Any of these may have been for a thread that is counted already, so only the excess is certain.
        const double excessPerS = idleShare * interruptsBetween(before.*counter, after.*counter) / seconds - tasksPerS;
        const double perS = std::max(std::fmin(excessPerS, leftPerS), 0.0);
        cpu.causes.push_back({{kind}, perS});
        leftPerS -= perS;
    }
    cpu.causes.push_back({{WakeKind::Unknown}, knownOr(leftPerS, 0)});
    std::erase_if(cpu.causes, [&](const Waker& waker) { return waker.perS * seconds < 0.5; });
}

} // namespace

Wakers estimateWakers(const Machine& machine, const WakerCounts& before, const WakerCounts& after,
                      std::size_t mostCauses) {
    const double seconds = after.counters.time.steadyS - before.counters.time.steadyS;
    auto sources = namedSources(before, after, seconds);
    Wakers wakers{.method = WakerMethod::Counts, .durationS = seconds};
    for (const int id : machine.online()) {
        const CpuCounters& earlier = before.counters.cpus.at(id);
        const CpuCounters& later = after.counters.cpus.at(id);
        CpuWakers& cpu = wakers.cpus.emplace_back(CpuWakers{.cpu = id, .causes = std::move(sources[id])});
        addCountedSleeps(machine, earlier, later, seconds, cpu);
        shareWakeUps(earlier, later, seconds, cpu);
        rankCauses(cpu.causes, mostCauses);
    }
    return wakers;
}

} // namespace turboscope
