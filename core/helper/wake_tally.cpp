#include "helper/wake_tally.h"

#include "base/parsing.h"

#include <array>

namespace turboscope {
namespace {

constexpr std::uint64_t schedulerSoftIrq = 7;
constexpr std::string_view balancing = "idle balancing";

bool isTick(std::string_view function) {
    return function == "tick_sched_timer" || function.starts_with("tick_nohz_");
}

bool isFromAnotherCpu(const WakeCause& cause) {
    return cause.kind == WakeKind::Unknown || cause.kind == WakeKind::Ipi;
}

/// The handler of a timer or an IPI has a name that tells nothing more.
WakeEvent asWhatRaisedIt(WakeEvent interrupt) {
    interrupt.type = typeOfInterrupt(interrupt.name);
    interrupt.name = interrupt.type == WakeEventType::Device ? interrupt.name : std::string_view();
    return interrupt;
}

/// Most texts here are empty, and clearing takes no call into the library.
void setText(std::string& target, std::string_view text) {
    if (text.empty()) {
        target.clear();
    } else {
        target = text;
    }
}

/// Overwrites in place: this runs several times for each wake-up, and new strings would take most of the time.
void blame(WakeCause& cause, WakeKind kind, std::string_view name = {}, int pid = 0) {
    cause.kind = kind;
    setText(cause.name, name);
    cause.pid = pid;
    cause.sender.clear();
    cause.senderPid = 0;
    cause.irq = -1;
}

} // namespace

WakeEventType typeOfInterrupt(std::string_view handler) {
    handler.remove_prefix(handler.rfind(' ') + 1);
    // Xen's names end in the CPU's number. A bare "timer" is a device for the whole machine.
    const std::string_view stem = handler.substr(0, handler.find_last_not_of("0123456789") + 1);
    constexpr std::array<std::string_view, 4> timers{"arch_timer", "riscv-timer", "stimer", "twd"};
    constexpr std::array<std::string_view, 5> calls{"IPI", "resched", "callfunc", "callfuncsingle", "irqwork"};
    if (contains(timers, stem) || (stem == "timer" && stem != handler)) {
        return WakeEventType::LocalTimer;
    }
    return contains(calls, stem) ? WakeEventType::Ipi : WakeEventType::Device;
}

WakeTally::WakeTally(const std::map<int, CpuWakeTally>& blank)
    : blank_(blank), cpus_(blank.empty() ? 0 : blank.rbegin()->first + 1) {
    take();
}

void WakeTally::add(const WakeEvent& event) {
    OneCpu& cpu = cpus_.at(event.cpu);
    Sleep& sleep = cpu.sleep;
    const int senderPid = event.inInterrupt ? 0 : event.runningPid;
    const std::string_view sender = senderPid != 0 && senderPid == cpu.taskPid ? cpu.taskName : std::string_view();
    switch (event.type) {
    case WakeEventType::Idle:
        if (event.number != WakeEvent::noNumber) {
            finish(cpu);
            sleep = {.open = true, .state = event.number, .startNs = event.timeNs};
            blame(cpu.cause, WakeKind::Unknown);
        } else if (sleep.endNs == 0) {
            sleep.endNs = event.timeNs;
        }
        break;
    case WakeEventType::Device: noteInterrupt(cpu, asWhatRaisedIt(event)); break;
    case WakeEventType::LocalTimer:
    case WakeEventType::Ipi: noteInterrupt(cpu, event); break;
    case WakeEventType::TimerExpiry: noteTimer(cpu, event); break;
    case WakeEventType::SoftIrq:
        sleep.inTimer = false;
        if (event.number == schedulerSoftIrq && isFromAnotherCpu(cpu.cause)) {
            blame(cpu.cause, WakeKind::Ipi, balancing);
        }
        break;
    case WakeEventType::Waking: {
        Waking& waking = wakings_[event.number % wakings_.size()];
        waking.pid = static_cast<int>(event.number);
        waking.timeNs = event.timeNs;
        waking.cpu = event.cpu;
        waking.senderPid = senderPid;
        setText(waking.sender, sender);
        if (sleep.inTimer && event.inInterrupt && cpu.cause.pid == 0) {
            blame(cpu.cause, WakeKind::Timer, event.name, waking.pid);
        }
        break;
    }
    case WakeEventType::Kick:
        if (OneCpu* other = event.number < cpus_.size() ? &cpus_[event.number] : nullptr;
            other != nullptr && other->sleep.endNs == 0 && other->cause.kind == WakeKind::Unknown) {
            other->cause = {.kind = WakeKind::Ipi, .sender = std::string(sender), .senderPid = senderPid};
        }
        break;
    case WakeEventType::Switch: noteSwitch(cpu, event); break;
    case WakeEventType::Work:
        if (sleep.awaitsWork && !event.name.empty()) {
            cpu.cause = {WakeKind::Work, std::string(event.name), 0, cpu.cause.sender, cpu.cause.senderPid};
        }
        finish(cpu);
        break;
    case WakeEventType::Lost:
        cpu.tally.lostEvents += event.number;
        sleep = {};
        blame(cpu.cause, WakeKind::Unknown);
        cpu.taskPid = 0;
        break;
    }
}

void WakeTally::noteInterrupt(OneCpu& cpu, const WakeEvent& event) {
    Sleep& sleep = cpu.sleep;
    WakeCause& cause = cpu.cause;
    sleep.inTimer = false;
    if (!sleep.open || sleep.awaitsWork) {
        return;
    }
    const int irq = event.type == WakeEventType::Device && event.number != WakeEvent::noNumber
                        ? static_cast<int>(event.number)
                        : -1;
    if (sleep.interrupts == 1 && irq >= 0 && irq == cause.irq) {
        // Every handler of a shared line is called, and the trace does not say whose device it was.
        if (!contains(cause.name, event.name) && cause.name.size() < 64) {
            cause.name.append(", ").append(event.name);
        }
    } else if (++sleep.interrupts == 1 && isFromAnotherCpu(cause)) {
        sleep.endNs = sleep.endNs == 0 ? event.timeNs : sleep.endNs; // Under HLT it comes before the exit's record.
        if (event.type == WakeEventType::Ipi) {
            cause.kind = WakeKind::Ipi;
            cause.name = event.name;
        } else {
            blame(cause, event.type == WakeEventType::Device ? WakeKind::Interrupt : WakeKind::Timer, event.name);
            cause.irq = irq;
        }
    }
}

/// Any first interrupt will do: where the local timer stops in deep states, a device or an IPI brings the timers.
void WakeTally::noteTimer(OneCpu& cpu, const WakeEvent& event) {
    Sleep& sleep = cpu.sleep;
    if (!sleep.open || sleep.awaitsWork || sleep.interrupts > 1) {
        return;
    }
    sleep.inTimer = !isTick(event.name);
    if (cpu.cause.kind != WakeKind::Timer || cpu.cause.name.empty()) {
        blame(cpu.cause, sleep.inTimer ? WakeKind::Timer : WakeKind::Tick, sleep.inTimer ? event.name : "");
    }
}

void WakeTally::noteSwitch(OneCpu& cpu, const WakeEvent& event) {
    Sleep& sleep = cpu.sleep;
    const int pid = static_cast<int>(event.number);
    cpu.taskPid = pid;
    setText(cpu.taskName, pid != 0 ? event.name : "");
    Waking& waking = wakings_[event.number % wakings_.size()];
    // A call may be on its way while the CPU goes idle. An older one was for an earlier run.
    constexpr std::uint64_t onItsWayNs = 1000000;
    const bool called = waking.pid == pid && waking.timeNs + onItsWayNs >= sleep.startNs;
    waking.pid = waking.pid == pid ? 0 : waking.pid;
    if (sleep.open && !sleep.awaitsWork && pid != 0) {
        if (isFromAnotherCpu(cpu.cause) && (called || cpu.cause.name != balancing)) {
            const bool sent = called && waking.cpu != event.cpu;
            cpu.cause = {WakeKind::Task, cpu.taskName, pid, sent ? waking.sender : "", sent ? waking.senderPid : 0};
        }
        sleep.inTimer = false;
        sleep.awaitsWork = cpu.cause.pid == pid && event.name.starts_with("kworker/");
        if (sleep.awaitsWork) {
            return;
        }
    }
    finish(cpu);
}

void WakeTally::finish(OneCpu& cpu) {
    Sleep& sleep = cpu.sleep;
    CpuWakeTally& tally = cpu.tally;
    // The poll loop gives up after a time limit, and is entered again. Nothing has woken the CPU then.
    const bool pollEnded = tally.pollsInFirstState && sleep.state == 0 && cpu.cause.kind == WakeKind::Unknown;
    if (!std::exchange(sleep.open, false) || sleep.endNs < sleep.startNs || pollEnded) {
        return;
    }
    const std::uint64_t asleepNs = sleep.endNs - sleep.startNs;
    SleepTally& entered = tally.states[std::min<std::uint64_t>(sleep.state, tally.states.size() - 1)];
    ++entered.sleeps;
    entered.asleepNs += asleepNs;
    for (SleepTally& state : tally.states) {
        state.longEnough += asleepNs >= state.targetNs ? 1 : 0;
    }
    if (causeCount_ >= mostCauses && !tally.causes.contains(cpu.cause)) {
        cpu.cause = {WakeKind::Other};
    }
    causeCount_ += ++tally.causes[cpu.cause] == 1 ? 1 : 0;
}

std::map<int, CpuWakeTally> WakeTally::take() {
    std::map<int, CpuWakeTally> totals = blank_;
    for (auto& [cpu, tally] : totals) {
        std::swap(tally, cpus_[cpu].tally);
    }
    causeCount_ = 0;
    return totals;
}

} // namespace turboscope
