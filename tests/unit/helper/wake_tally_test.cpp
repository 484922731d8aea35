#include "helper/wake_tally.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace turboscope {
namespace {

using testing::ElementsAre;
using Type = WakeEventType;

/// Two CPUs with POLL, C1 and a C6 that needs 600 µs. CPU 0 runs "sender", and events are 1 µs apart.
class WakeRule : public testing::Test {
protected:
    WakeRule() { on(0, Type::Switch, 10, "sender"); }

    void on(int cpu, Type type, std::uint64_t number = 0, std::string_view name = {}, bool inInterrupt = false) {
        tally.add({type, cpu, nowNs += 1000, number, name, cpu == 0 ? 10 : 0, inInterrupt});
    }
    void sleepFor(std::uint64_t us, std::uint64_t state = 1) {
        on(1, Type::Idle, state);
        nowNs += 1000 * (us - 1);
    }
    void leaveIdle() { on(1, Type::Idle, WakeEvent::noNumber); }
    void timerInterrupt(std::initializer_list<std::string_view> functions) {
        on(1, Type::LocalTimer, WakeEvent::noNumber, "", true);
        for (const std::string_view function : functions) {
            on(1, Type::TimerExpiry, 0, function, true);
        }
    }
    /// CPU 1's causes, once it sleeps again.
    std::vector<std::string> causes() {
        on(1, Type::Idle, 1);
        totals = tally.take().at(1);
        std::vector<std::string> lines;
        lines.reserve(totals.causes.size());
        for (const auto& [cause, count] : totals.causes) {
            lines.push_back(
                fmt::format("{} {}:{}:{}{}", count, wakeKindNames.of(cause.kind), cause.name, cause.pid,
                            cause.senderPid == 0 ? "" : fmt::format(" from {}:{}", cause.sender, cause.senderPid)));
        }
        return lines;
    }

    const CpuWakeTally blank{true, {{0}, {2000}, {600000}}};
    WakeTally tally{{{0, blank}, {1, blank}}};
    CpuWakeTally totals;
    std::uint64_t nowNs = 1000000000;
};

TEST_F(WakeRule, ATimerBelongsToTheTaskThatItWakesUnderMwaitAndUnderHlt) {
    for (const bool halted : {false, true}) {
        sleepFor(halted ? 700 : 100, halted ? 2 : 1);
        if (!halted) {
            leaveIdle();
        }
        timerInterrupt({"tick_sched_timer", "hrtimer_wakeup"});
        on(1, Type::Waking, 20, "loop", true);
        if (halted) {
            leaveIdle();
        }
        on(1, Type::Switch, 20, "loop");
        on(1, Type::Switch, 0, "swapper/1");
    }
    EXPECT_THAT(causes(), ElementsAre("2 timer:loop:20"));
    EXPECT_EQ(totals.states[1].asleepNs, 100000U);
    EXPECT_EQ(totals.states[2].asleepNs, 700000U);
    EXPECT_EQ(totals.states[1].longEnough, 2U);
    EXPECT_EQ(totals.states[2].longEnough, 1U);
}

TEST_F(WakeRule, TheTickIsBlamedOnlyWhenItIsAloneAndOwnsNoTask) {
    sleepFor(100);
    leaveIdle();
    timerInterrupt({"tick_nohz_handler"});
    on(1, Type::Waking, 15, "rcu_preempt", true);
    on(1, Type::Switch, 15, "rcu_preempt");
    sleepFor(100);
    leaveIdle();
    timerInterrupt({"tick_nohz_handler", "tcp_keepalive_timer"});
    on(1, Type::SoftIrq, 9, "", true);
    on(1, Type::Waking, 15, "rcu_preempt", true);
    EXPECT_THAT(causes(), ElementsAre("1 timer:tcp_keepalive_timer:0", "1 tick::0"));
}

TEST_F(WakeRule, TheFirstInterruptDecidesAndASharedLineNamesAllItsHandlers) {
    sleepFor(100);
    leaveIdle();
    on(1, Type::Device, 16, "ehci", true);
    on(1, Type::Device, 16, "i801", true);
    timerInterrupt({"hrtimer_wakeup"});
    on(1, Type::Waking, 20, "loop", true);
    on(1, Type::Switch, 20, "loop");
    EXPECT_THAT(causes(), ElementsAre("1 interrupt:ehci, i801:0"));
}

TEST_F(WakeRule, ABroadcastDeviceOnlyBringsTheTimer) {
    sleepFor(100);
    leaveIdle();
    on(1, Type::Device, 24, "hpet2", true);
    on(1, Type::TimerExpiry, 0, "hrtimer_wakeup", true);
    on(1, Type::Waking, 20, "loop", true);
    EXPECT_THAT(causes(), ElementsAre("1 timer:loop:20"));
}

TEST_F(WakeRule, ASenderIsNamedWithOrWithoutAnIpiButNotABystander) {
    for (const int way : {0, 1, 2}) {
        sleepFor(100);
        on(0, Type::Waking, 30, "pong", way == 2);
        leaveIdle();
        if (way == 1) {
            on(1, Type::Ipi, WakeEvent::noNumber, "reschedule", true);
        }
        on(1, Type::Switch, 30, "pong");
    }
    EXPECT_THAT(causes(), ElementsAre("1 task:pong:30", "2 task:pong:30 from sender:10"));
}

TEST_F(WakeRule, AnIpiThatIsANumberedInterruptGivesWayToTheTaskAsOnX86) {
    for (const std::string_view handler : {"IPI", "resched1", "callfuncsingle12"}) {
        sleepFor(100);
        on(0, Type::Waking, 30, "pong");
        leaveIdle();
        on(1, Type::Device, 1, handler, true);
        on(1, Type::Switch, 30, "pong");
    }
    sleepFor(100);
    on(1, Type::Device, 1, "IPI", true);
    EXPECT_THAT(causes(), ElementsAre("3 task:pong:30 from sender:10", "1 ipi::0"));
}

TEST_F(WakeRule, ACpusOwnTimerIsNoDeviceThoughItIsANumberedInterrupt) {
    for (const std::string_view handler : {"arch_timer", "Hyper-V stimer0", "timer3", "timer", "kvm guest vtimer"}) {
        sleepFor(100);
        on(1, Type::Device, 11, handler, true);
    }
    EXPECT_THAT(causes(), ElementsAre("3 timer::0", "1 interrupt:kvm guest vtimer:0", "1 interrupt:timer:0"));
}

TEST_F(WakeRule, AnOldCallNamesNoSender) {
    on(0, Type::Waking, 30, "pong");
    nowNs += 5000000;
    sleepFor(100);
    leaveIdle();
    on(1, Type::Switch, 30, "pong");
    EXPECT_THAT(causes(), ElementsAre("1 task:pong:30"));
}

TEST_F(WakeRule, ARequestWithoutATaskNamesItsKindAndItsSender) {
    sleepFor(100);
    on(0, Type::Kick, 1);
    leaveIdle();
    on(1, Type::Ipi, WakeEvent::noNumber, "function call", true);
    sleepFor(100);
    leaveIdle();
    on(1, Type::SoftIrq, 7, "", true);
    EXPECT_THAT(causes(), ElementsAre("1 ipi:idle balancing:0", "1 ipi:function call:0 from sender:10"));
}

TEST_F(WakeRule, AWorkerIsNamedByItsWork) {
    sleepFor(100);
    leaveIdle();
    timerInterrupt({"delayed_work_timer_fn"});
    on(1, Type::Waking, 40, "kworker/1:0", true);
    on(1, Type::Switch, 40, "kworker/1:0");
    on(1, Type::Work, 0, "vmstat_update");
    on(1, Type::Work, 0, "later_work");
    EXPECT_THAT(causes(), ElementsAre("1 work:vmstat_update:0"));
}

TEST_F(WakeRule, APollThatTimesOutIsNoWakeUpButASleepWithoutACauseIs) {
    for (const std::uint64_t state : {0, 0, 0, 1}) {
        sleepFor(20, state);
        leaveIdle();
    }
    EXPECT_THAT(causes(), ElementsAre("1 unknown::0"));
}

TEST_F(WakeRule, ALossIsCountedAndEndsTheOpenSleep) {
    sleepFor(100);
    on(1, Type::Lost, 42);
    leaveIdle();
    on(1, Type::Device, 16, "eth0", true);
    EXPECT_THAT(causes(), testing::IsEmpty());
    EXPECT_EQ(totals.lostEvents, 42U);
}

TEST_F(WakeRule, EndlessNewTasksTakeBoundedMemoryAndAreStillCounted) {
    for (std::uint64_t pid = 100; pid < 100 + WakeTally::mostCauses + 50; ++pid) {
        sleepFor(10);
        leaveIdle();
        on(1, Type::Switch, pid, "brief");
    }
    const auto lines = causes();
    EXPECT_EQ(lines.size(), WakeTally::mostCauses + 1);
    EXPECT_EQ(lines.back(), "50 other::0");
}

TEST_F(WakeRule, WhateverComesBetweenThemEachSleepGetsOneCause) {
    EXPECT_TRUE(rc::check([this](const std::vector<std::vector<std::uint8_t>>& sleeps) {
        for (const auto& events : sleeps) {
            sleepFor(50);
            leaveIdle();
            for (const std::uint8_t bits : events) {
                on(bits & 1, static_cast<Type>(1 + (bits >> 1) % 9), bits % 8, (bits & 4) != 0 ? "kworker/1" : "",
                   (bits & 8) != 0);
            }
        }
        causes();
        on(1, Type::Lost);
        std::uint64_t counted = 0;
        for (const auto& entry : totals.causes) {
            counted += entry.second;
        }
        RC_ASSERT(counted == sleeps.size());
        RC_ASSERT(totals.states[1].sleeps == sleeps.size());
    }));
}

} // namespace
} // namespace turboscope
