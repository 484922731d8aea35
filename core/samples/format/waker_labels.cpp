#include "samples/format/waker_formats.h"

#include "base/quantities.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

WakerLabel labelWithoutSender(const WakeCause& cause, WakerMethod method) {
    const std::string name = printable(cause.name);
    const bool traced = method == WakerMethod::Trace;
    switch (cause.kind) {
    case WakeKind::Task: return {describeTask(cause.name, cause.pid), "task"};
    case WakeKind::Timer:
        if (cause.pid != 0) {
            return {describeTask(cause.name, cause.pid), "its timer"};
        }
        return name.empty() ? WakerLabel{"timers", traced ? "no owner seen" : "the tick included"}
                            : WakerLabel{name, "kernel timer"};
    case WakeKind::Interrupt:
        return {name, cause.irq < 0 ? "interrupt" : fmt::format("device interrupt, IRQ {}", cause.irq)};
    case WakeKind::Tick: return {"the tick", "the scheduler's timer"};
    case WakeKind::Work: return {name, "kernel work"};
    case WakeKind::Ipi: return {name.empty() ? "another CPU" : name, name.empty() ? "request" : "request between CPUs"};
    case WakeKind::Other: return {"others", "rarer causes together"};
    case WakeKind::Unknown: break;
    }
    return {"not attributed", traced ? "no cause was seen" : "the counts do not say"};
}

std::string wakerCaveat(const Wakers& wakers, const CpuScope& cpus) {
    if (wakers.method == WakerMethod::Counts) {
        return " A thread counts on the CPU where it last ran.";
    }
    CpuSet lossy;
    double lost = 0;
    for (const CpuWakers& cpu : wakers.cpus) {
        if (cpu.lostEvents > 0 && cpus.contains(cpu.cpu)) {
            lossy.insert(cpu.cpu);
            lost += cpu.lostEvents;
        }
    }
    return lossy.empty() ? ""
                         : fmt::format(" The trace lost at least {} on {}, so the rates there are too low.",
                                       countOf(static_cast<std::size_t>(lost), "event"), describeCpus(lossy));
}

} // namespace

std::string describeTask(const std::string& name, int pid) {
    if (pid <= 0) {
        return printable(name);
    }
    return name.empty() ? fmt::format("task {}", pid) : fmt::format("{} ({})", printable(name), pid);
}

WakerLabel labelOf(const WakeCause& cause, WakerMethod method) {
    WakerLabel label = labelWithoutSender(cause, method);
    if (cause.senderPid != 0) {
        label.detail += fmt::format(", {} by {}", cause.kind == WakeKind::Task ? "woken" : "sent",
                                    describeTask(cause.sender, cause.senderPid));
    }
    return label;
}

std::string describeWhere(const Wakers& wakers, const CpuScope& among, const WakeCause& cause) {
    constexpr std::size_t longestList = 11;
    const auto same = [&](const Waker& waker) { return waker.cause.key() == cause.key(); };
    CpuSet cpus;
    for (const CpuWakers& cpu : wakers.cpus) {
        if (among.contains(cpu.cpu) && std::any_of(cpu.causes.begin(), cpu.causes.end(), same)) {
            cpus.insert(cpu.cpu);
        }
    }
    if (cpus.empty() || cause.kind == WakeKind::Other) {
        return "";
    }
    return formatCpuList(cpus).size() > longestList ? countOf(cpus.size(), "CPU") : describeCpus(cpus);
}

std::string formatWakeRate(double perS) {
    return perS > 0 && perS < 0.05 ? "<0.1" : formatFixed(perS, perS > 0 && perS < 9.95 ? 1 : 0);
}

std::string describeWakeRate(const CpuWakers& cpu, WakerMethod method) {
    if (!known(cpu.wakeUpsPerS)) {
        return "exits from idle are not counted here";
    }
    return fmt::format("{}{} wake-ups a second", method == WakerMethod::Trace && cpu.lostEvents > 0 ? "at least " : "",
                       formatWakeRate(cpu.wakeUpsPerS));
}

std::string describeWakerMethod(const Machine& machine, const Wakers& wakers, const CpuScope& cpus) {
    const std::string span =
        wakers.durationS < 10 ? formatFixed(wakers.durationS, 1) + " s" : formatDuration(wakers.durationS);
    return fmt::format("{} {}{}.{}", wakers.method == WakerMethod::Trace ? "Traced for" : "Estimated from counts over",
                       span, machine.simulated() ? " (simulated)" : "", wakerCaveat(wakers, cpus));
}

} // namespace turboscope
