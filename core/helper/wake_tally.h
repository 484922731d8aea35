#pragma once

#include "helper/wake_cause.h"

#include <cstdint>
#include <map>
#include <vector>

namespace turboscope {

enum class WakeEventType { Idle, Device, LocalTimer, Ipi, SoftIrq, TimerExpiry, Waking, Kick, Switch, Work, Lost };

/// By the name of its handler, whether a numbered interrupt is a Device's, a LocalTimer or an Ipi. Only plain x86 keeps
/// the last two apart from the devices.
WakeEventType typeOfInterrupt(std::string_view handler);

/// A trace record, with the fields that the rule needs.
struct WakeEvent {
    static constexpr std::uint64_t noNumber = 0xFFFFFFFF; ///< As an idle state, it marks the exit.

    WakeEventType type = WakeEventType::Lost;
    int cpu = 0;
    std::uint64_t timeNs = 0;
    std::uint64_t number = 0; ///< By type: the idle state, IRQ, softirq, task or CPU; or how many records were lost.
    std::string_view name;    ///< Of that device, task or function.
    int runningPid = 0;
    bool inInterrupt = false; ///< The running task is then only a bystander.
};

struct SleepTally {
    std::uint64_t targetNs = 0; ///< The state's target residency.
    std::uint64_t sleeps = 0;
    std::uint64_t asleepNs = 0;
    std::uint64_t longEnough = 0; ///< The CPU's sleeps, in any state, that lasted for this state's target.
};

struct CpuWakeTally {
    bool pollsInFirstState = false;
    std::vector<SleepTally> states; ///< Never empty.
    std::map<WakeCause, std::uint64_t> causes;
    std::uint64_t lostEvents = 0;
};

/// Gives each exit from idle one cause, and counts them in bounded memory. docs/wakers.md states the rule.
class WakeTally {
public:
    static constexpr std::size_t mostCauses = 16384;

    explicit WakeTally(const std::map<int, CpuWakeTally>& blank);
    /// The events of all CPUs must come in order of time.
    void add(const WakeEvent& event);
    /// The totals since the last call.
    std::map<int, CpuWakeTally> take();

private:
    /// From an idle entry to the next one, or to the first switch to a task.
    struct Sleep {
        bool open = false;
        std::uint64_t state = 0;
        std::uint64_t startNs = 0;
        std::uint64_t endNs = 0;
        int interrupts = 0;
        bool inTimer = false; ///< The callback of a timer other than the tick is running.
        bool awaitsWork = false;
    };
    struct OneCpu {
        Sleep sleep;
        WakeCause cause; ///< What ended that sleep, as far as is known yet.
        int taskPid = 0;
        std::string taskName;
        CpuWakeTally tally;
    };
    /// The latest call for a task to run.
    struct Waking {
        int pid = 0;
        std::uint64_t timeNs = 0;
        int cpu = 0;
        int senderPid = 0;
        std::string sender;
    };

    static void noteInterrupt(OneCpu& cpu, const WakeEvent& event);
    static void noteTimer(OneCpu& cpu, const WakeEvent& event);
    void noteSwitch(OneCpu& cpu, const WakeEvent& event);
    void finish(OneCpu& cpu);

    std::map<int, CpuWakeTally> blank_;
    std::vector<OneCpu> cpus_;
    std::vector<Waking> wakings_ = std::vector<Waking>(4096); ///< By pid. A clash loses only a sender.
    std::size_t causeCount_ = 0;
};

} // namespace turboscope
