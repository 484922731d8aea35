#pragma once

#include "base/enum_names.h"

#include <string>
#include <tuple>

namespace turboscope {

enum class WakeKind {
    Task,      ///< A task was made to run here. The name is the task's.
    Timer,     ///< With a pid, the name is its owner's; without, that of the kernel function that it called.
    Interrupt, ///< The name is the device's.
    Tick,
    Work,  ///< The name is that of the function which a kernel worker ran.
    Ipi,   ///< Another CPU asked for something, and no task ran. The name says what.
    Other, ///< Causes that are known, but too many to list.
    Unknown,
};
inline constexpr EnumNames<WakeKind, 8> wakeKindNames{
    {"task", "timer", "interrupt", "tick", "work", "ipi", "other", "unknown"}};

/// What ended a CPU's sleep. Any program can choose its own name, so the names are untrusted text.
struct WakeCause {
    WakeKind kind = WakeKind::Unknown;
    std::string name;
    int pid = 0; ///< On Linux, the thread's id. 0 where no task is known.
    std::string sender;
    int senderPid = 0; ///< The task that asked for it from another CPU, or 0.
    int irq = -1;

    [[nodiscard]] auto key() const { return std::tie(kind, pid, senderPid, irq, name, sender); }
    bool operator<(const WakeCause& other) const { return key() < other.key(); }
};

} // namespace turboscope
