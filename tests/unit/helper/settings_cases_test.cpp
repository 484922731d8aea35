// What users report of other tuners.
#include "experiment/run/begin.h"
#include "experiment/run/runner.h"
#include "machine/settings_differences.h"
#include "sampling/monitor.h"
#include "support/test_machines.h"

namespace turboscope {
namespace {

/// Watches for ten seconds, with `meanwhile` after the first. Returns the marks of settings.
Strings settingMarks(Os& os, const std::function<void()>& meanwhile) {
    Strings marks;
    Monitor monitor(os, {}, 1, true, [&](const Update& update) {
        if (const auto* event = std::get_if<Event>(&update); event != nullptr && event->kind == EventKind::Setting) {
            marks.push_back(event->text);
        }
    });
    for (int second = 0; second < 10; ++second) {
        os.sleep(monitor.secondsUntilDue());
        monitor.tick();
        if (second == 0) {
            meanwhile();
        }
    }
    return marks;
}

TEST(SettingsCase, OnlyWatchingWritesToNoSetting) {
    for (const char* model : {"i5-650", "hybrid"}) {
        Rig<Demo> rig(model);
        EXPECT_THAT(rig.changer.recover(), IsEmpty());
        EXPECT_THAT(settingMarks(rig.os, [&] { knobsOf(rig.os); }), IsEmpty());
        EXPECT_THAT(rig.inForce(), IsEmpty());
        EXPECT_THAT(rig.os.takeWrites(), IsEmpty());
    }
}

TEST(SettingsCase, ADaemonThatOverwritesUsIsNamedAndItsValueStays) {
    Rig<Demo> rig("i5-650");
    rig.os.defineProcess("powerd");
    rig.set("max-mhz=2400");
    EXPECT_EQ(rig.changer.changes().at(0).overwritten, "");
    rig.os.write("dev.cpu.0.freq", "1600");
    EXPECT_THAT(rig.changer.changes().at(0).overwritten, testing::AllOf(HasSubstr("1600"), HasSubstr("powerd")));
    EXPECT_THAT(rig.revert(), IsEmpty());
}

TEST(SettingsCase, ACapThatReadsLowerMayBeHeldDownAndNotOverwritten) {
    Rig<Demo> rig("server:2");
    rig.set("max-mhz=2400");
    rig.os.write(policyNode(0, "scaling_max_freq"), "1600000");
    EXPECT_THAT(rig.changer.changes().at(0).overwritten, HasSubstr("max-mhz was overwritten or held at 1600 MHz"));
}

TEST(SettingsCase, ADaemonThatOverwritesUsDisturbsTheRun) {
    const Session session({.demo = "server:2", .demoClock = Simulator::Clock::Fake});
    Rig<Demo> rig("server:2");
    rig.os.defineProcess("tuned");
    Result result = beginExperiment(session, {.runs = 2, .warmUpRuns = 0, .factors = {{"turbo", {"on", "off"}}}});
    const auto switchTurboOn = [&] { return rig.os.write(noTurboNode, "0") != 0; };
    runExperiment({rig.os, {}, &rig.changer, switchTurboOn, [](const auto&, double) {}}, result);
    ASSERT_EQ(result.runs.size(), 4);
    for (const auto& run : result.runs) {
        EXPECT_EQ(contains(join(run.disturbances.texts(), "; "), "tuned"), run.configuration == 1)
            << join(run.disturbances.texts(), "; ");
    }
}

TEST(SettingsCase, TurboAbsentDisabledNotSwitchableOrNotPermittedAreFourMessages) {
    const auto reason = [](Os& os, TurboSupport support) {
        Machine machine = detectMachine(os, std::nullopt);
        machine.turbo = support;
        const auto knobs = listKnobs(os, machine, readSettings(os, machine));
        return findKnob(knobs, "turbo")->reason;
    };
    HwpBox box;
    EXPECT_THAT(reason(box, TurboSupport::Absent), HasSubstr("reports no turbo"));
    EXPECT_THAT(reason(box, TurboSupport::DisabledByFirmware), HasSubstr("the firmware has disabled turbo"));
    EXPECT_THAT(reason(box, TurboSupport::Present), HasSubstr("has no turbo switch"));
    Rig<Demo> rig("server:1");
    rig.os.intercept = [](const auto&, const auto&) { return EACCES; };
    EXPECT_THAT(errorOf([&] { rig.set("turbo=off"); }), HasSubstr("not permitted"));
}

TEST(SettingsCase, AWriteThatSucceedsAndDoesNothingIsCaughtByReadingBack) {
    Rig<Demo> rig("server:1");
    rig.os.intercept = [](const auto&, const std::string& value) {
        return value == "hpet" ? std::optional(0) : std::nullopt;
    };
    EXPECT_THAT(errorOf([&] { rig.set("clocksource=hpet"); }), HasSubstr("but it reads"));
    // The kernel keeps the name, and would switch to it later.
    EXPECT_THAT(rig.os.takeWrites(), ElementsAre(clocksourceFolder + "current_clocksource="));
    EXPECT_THAT(rig.inForce(), IsEmpty());
}

TEST(SettingsCase, ACancelledPasswordDialogLeavesMonitoringRunning) {
    Demo os("hybrid");
    Sampler sampler(os, {});
    const std::atomic<bool> cancelled = false;
    const Strings dismissedPkexec{"/bin/sh", "-c", "exit 126"};
    EXPECT_EQ(errorOf([&] { const HelperClient helper({.commands = {dismissedPkexec}}, cancelled); }),
              "not permitted: the password dialog was cancelled");
    os.sleep(1);
    EXPECT_FALSE(sampler.take().gap);
    EXPECT_THAT(os.takeWrites(), IsEmpty());
}

TEST(SettingsCase, OnTheCpusThatStayOnlineSmtIsTheOnlyDifference) {
    Rig<Demo> rig("hybrid");
    const Settings before = readSettings(rig.os, detectMachine(rig.os));
    rig.set("smt=off");
    const Settings after = readSettings(rig.os, detectMachine(rig.os));
    EXPECT_THAT(describeDifferences(listSettings(onCpusSharedWith(before, after)),
                                    listSettings(onCpusSharedWith(after, before))),
                ElementsAre("smt: on -> off"));
}

TEST(SettingsCase, TheKernelChangingTheClocksourceIsMarkedOnTheTimeAxis) {
    Demo os("server:2");
    EXPECT_THAT(settingMarks(os, [&] { os.write(clocksourceFolder + "current_clocksource", "hpet"); }),
                ElementsAre("Clocksource: tsc → hpet"));
}

} // namespace
} // namespace turboscope
