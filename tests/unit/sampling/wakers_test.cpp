#include "samples/format/waker_formats.h"
#include "samples/format/waker_tables.h"
#include "samples/recording/sample_record.h"
#include "samples/task_names.h"
#include "sampling/wakers/traced_programs.h"
#include "sampling/wakers/waker_counts.h"
#include "support/made_up_machine.h"
#include "support/rig.h"

namespace turboscope {
namespace {

Strings listedCauses(const CpuWakers& cpu) {
    Strings lines;
    for (const auto& [cause, perS] : cpu.causes) {
        lines.push_back(fmt::format("{:.0f} {} {}", perS, wakeKindNames.of(cause.kind), cause.name));
    }
    return lines;
}

/// One idle CPU with a thread that has a hostile name, and a device.
class WakerEstimate : public testing::Test {
protected:
    void count(int idleEntries, int sleeps, int timerInterrupts, int deviceInterrupts) {
        const std::string name = "a) 1 (\nvoluntary_ctxt_switches: 9";
        os.set(fmt::format(
            "~/present:0\n/proc/stat:cpu0 0 0 0 {} 0 0 0 0\n"
            "~/cpu0/cpuidle/state0/name:POLL\n~/cpu0/cpuidle/state0/usage:{}\n~/cpu0/cpuidle/state0/time:0\n"
            "~/cpu0/cpuidle/state1/name:C6\n~/cpu0/cpuidle/state1/usage:{}\n~/cpu0/cpuidle/state1/time:{}\n"
            "~/cpu0/cpuidle/state1/residency:600",
            idleEntries, 9 * idleEntries, idleEntries, 400 * idleEntries));
        os.define("/proc/interrupts",
                  fmt::format(" CPU0\n 24: {} PCI-MSI 1-edge      AMD-Vi, PCIe PME\nLOC: {} Local timer interrupts\n",
                              deviceInterrupts, timerInterrupts));
        os.define("/proc/7/task/8/stat", fmt::format("8 ({}) S {} 0 5", name, join(Strings(35, "3"), " ")));
        os.define("/proc/7/task/8/status",
                  fmt::format("Name:\t{}\nvoluntary_ctxt_switches:\t{}\nnonvoluntary_ctxt_switches:\t1",
                              replaceAll(name, "\n", "\\n"), sleeps)); // Only here does the kernel escape a name.
    }
    CpuWakers estimate(int idleEntries, int sleeps, int timerInterrupts, int deviceInterrupts) {
        count(0, 0, 0, 0);
        Sampler sampler(os, {});
        const auto source = openWakerCounts(os, sampler.machine());
        count(idleEntries, sleeps, timerInterrupts, deviceInterrupts);
        sample = sampleAfter(1, os, sampler);
        wakers = source->take(10);
        return wakers->cpus.at(0);
    }

    MadeUpMachine os{"~/present:0"};
    Sample sample;
    WakersPtr wakers;
};

TEST_F(WakerEstimate, AThreadsTimerIsNotCountedTwiceAndTheRestIsNotAttributed) {
    const CpuWakers cpu = estimate(1000, 500, 750, 100);
    EXPECT_THAT(listedCauses(cpu), ElementsAre(StartsWith("500 task a) 1 ("), "250 timer ", "150 unknown ",
                                               "100 interrupt AMD-Vi, PCIe PME"));
    EXPECT_EQ(cpu.causes[0].cause.pid, 8);
    EXPECT_EQ(cpu.causes[3].cause.irq, 24);
    ASSERT_EQ(cpu.sleeps.size(), 1U);
    EXPECT_NEAR(cpu.sleeps[0].meanUs, 400, 0.01);
    EXPECT_EQ(cpu.sleeps[0].targetUs, 600);
}

TEST_F(WakerEstimate, ItNeverExceedsTheExitsFromIdle) {
    EXPECT_THAT(listedCauses(estimate(100, 300, 900, 100)),
                ElementsAre(StartsWith("75 task"), StartsWith("25 interrupt")));
}

TEST_F(WakerEstimate, PollsAreInNeitherRateOfWakeUps) {
    EXPECT_EQ(estimate(1000, 0, 0, 0).wakeUpsPerS, 1000);
    EXPECT_EQ(sample.cpus.at(0).wakeUpsPerS, 1000);
}

TEST_F(WakerEstimate, AThreadIsKnownWithItsProgram) {
    os.define("/proc/7/task/7/stat", fmt::format("7 (browser) S {} 0 5", join(Strings(35, "3"), " ")));
    os.define("/proc/7/task/7/status", "Name:\tbrowser\nvoluntary_ctxt_switches:\t1");
    const WakeCause thread = estimate(1000, 500, 0, 0).causes.at(0).cause;
    EXPECT_EQ(ofProgram(*wakers, thread), " of browser");

    Wakers traced{.cpus = wakers->cpus};
    os.define("/proc/8/status", "Name:\tTgid: 3\nTgid:\t7\nPid:\t8");
    os.define("/proc/7/comm", "browser");
    lookUpPrograms(os, traced);
    EXPECT_EQ(ofProgram(traced, thread), " of browser");
}

/// Each of a program's three threads wakes less than a device, and together they wake more.
Wakers browserAndDevice() {
    return {WakerMethod::Trace,
            1,
            {{0,
              1000,
              {{{.kind = WakeKind::Interrupt, .name = "eth0", .irq = 40}, 300},
               {{WakeKind::Task, "Renderer", 11}, 250},
               {{WakeKind::Timer, "Socket", 12}, 200},
               {{WakeKind::Unknown}, 130},
               {{WakeKind::Task, "browser", 10}, 100},
               {{WakeKind::Task, "loop", 21}, 20}}}},
            {{11, {"browser", 10}}, {12, {"browser", 10}}, {21, {"mixer", 20}}}};
}

Strings narrowLines(const Wakers& wakers, std::size_t mostRows) {
    return mapped(narrowWakersTable(wakerRows(wakers, CpuScope::all(), mostRows)).rows,
                  [](const Strings& row) { return join(row, "="); });
}

TEST(WakerTables, RankAProgramsThreadsTogether) {
    const Wakers wakers = browserAndDevice();
    EXPECT_THAT(narrowLines(wakers, 10),
                ElementsAre("browser=550", "    Renderer=250", "    Socket=200", "    browser=100", "eth0=300",
                            "mixer: loop=20", "not attributed=130"));
    EXPECT_THAT(narrowLines(wakers, 5),
                ElementsAre("browser=550", "    Renderer=250", "eth0=300", "not attributed=130", "others=20"));

    const Table wide = wakersTable(*Rig("hybrid").machine(), wakers, CpuScope::all(), 2);
    EXPECT_THAT(mapped(wide.rows, [](const Strings& row) { return row[0] + '=' + row[3]; }),
                ElementsAre("browser=550", "- Renderer (11) of browser=250", "- Socket (12) of browser=200",
                            "- browser (10)=100", "eth0=300", "not attributed=130", "others=20"));
    EXPECT_EQ(wide.rows[0][2], "core P 0");
    EXPECT_EQ(wakersTitle(*Rig("hybrid").machine(), wakers, CpuSet{0, 1}), "Core P 0: 1000 wake-ups a second");
}

TEST(WakerTables, AProgramOfManyThreadsLeavesRoomForOtherCauses) {
    Wakers wakers = browserAndDevice();
    for (int pid = 30; pid < 50; ++pid) {
        wakers.cpus[0].causes.push_back({{WakeKind::Task, "Worker", pid}, 5});
        wakers.programs[pid] = {"browser", 30};
    }
    const Table table = wakersTable(*Rig("hybrid").machine(), wakers, CpuSet{0}, 8);
    ASSERT_EQ(table.rows.size(), 8);
    EXPECT_EQ(table.rows[0][2], "650");
    EXPECT_THAT(table.rows[4], ElementsAre("- 20 more", "its rarer causes", "100", "10%"));
    EXPECT_EQ(table.rows[5][0], "eth0");
    EXPECT_THAT(wakersByProgram(wakers).at(0).pids, ElementsAre(10, 30));
}

TEST(WakerTables, ProgramsOutliveARecordingAndAreHiddenWithTheTasks) {
    const WakersPtr read = wakersFromJson(wakersToJson(browserAndDevice()));
    EXPECT_EQ(narrowLines(*mergeWakers(std::array{read, read}, 10), 10), narrowLines(browserAndDevice(), 10));

    Timeline timeline;
    timeline.history.add(std::make_shared<const Sample>(Sample{.timeS = 1, .durationS = 1, .wakers = read}));
    const WakersPtr hidden = withoutTaskNames(timeline).history.latest()->wakers;
    EXPECT_EQ(narrowLines(*hidden, 10).at(0), "task 10=550");
    for (const char* name : {"browser", "Renderer", "Socket", "mixer", "loop"}) {
        EXPECT_THAT(toLine(wakersToJson(*hidden)), Not(HasSubstr(name)));
    }
}

TEST(WakerMerging, WeighsByTimeAndKeepsEstimatesOutOfATrace) {
    const auto part = [](WakerMethod method, double seconds, const char* name, double perS) {
        return std::make_shared<const Wakers>(
            Wakers{method, seconds, {{0, perS, {{{WakeKind::Task, name, 1}, perS}}}}});
    };
    const std::array<WakersPtr, 4> parts{part(WakerMethod::Counts, 9, "guess", 999),
                                         part(WakerMethod::Trace, 1, "a", 400), part(WakerMethod::Trace, 2, "b", 100),
                                         part(WakerMethod::Trace, 1, "c", 40)};
    const WakersPtr merged = mergeWakers(parts, 1);
    EXPECT_EQ(merged->durationS, 4);
    EXPECT_EQ(merged->cpus.at(0).wakeUpsPerS, 160);
    EXPECT_THAT(listedCauses(merged->cpus.at(0)), ElementsAre("100 task a", "60 other "));
}

TEST(WakerRecords, ReadBackAsTheyWereWrittenAndHoldNoNegativePid) {
    const Wakers wakers{WakerMethod::Trace,
                        2,
                        {{3,
                          910.5,
                          {{{WakeKind::Task, "pong", 7, "ping", 6}, 900},
                           {{.kind = WakeKind::Interrupt, .name = "timer", .irq = 0}, 10.5}},
                          {{"C6", 600, 910.5, 80, 1.5}},
                          4}}};
    Json json = wakersToJson(wakers);
    EXPECT_EQ(wakersToJson(*wakersFromJson(json)), json);
    json["cpus"][0]["causes"][0]["pid"] = -1;
    EXPECT_EQ(wakersFromJson(json)->cpus[0].causes[0].cause.pid, 0);
    json["method"] = "newer";
    EXPECT_EQ(wakersFromJson(json), nullptr);
}

TEST(WakerFollowing, AFailedSourceIsReplacedAndAHotplugStartsAfresh) {
    struct Failing : WakerSource {
        [[nodiscard]] WakerMethod method() const override { return WakerMethod::Trace; }
        WakersPtr take(std::size_t /*mostCauses*/) override { throw Error("the helper has gone"); }
    };
    Rig rig("hybrid");
    Timeline timeline;
    Monitor monitor(rig.os, {}, 1, false, [&](const Update& update) { timeline.apply(update); });
    int opened = 0;
    monitor.followWakers([&](const MachinePtr& machine, const NoteSink& /*note*/) {
        return ++opened == 1 ? std::make_unique<Failing>() : openWakerCounts(rig.os, machine);
    });
    const auto cpusInNextSample = [&] {
        rig.os.sleep(1);
        monitor.tick();
        const WakersPtr wakers = timeline.history.latest()->wakers;
        return wakers ? wakers->cpus.size() : 0;
    };
    EXPECT_EQ(cpusInNextSample(), 0U);
    EXPECT_THAT(timeline.events.at(0).text, HasSubstr("the helper has gone"));
    EXPECT_EQ(cpusInNextSample(), 16U);
    rig.os.write(cpuFolder + "/cpu5/online", "0");
    EXPECT_EQ(cpusInNextSample(), 0U);
    EXPECT_EQ(cpusInNextSample(), 15U);
}

} // namespace
} // namespace turboscope
