#include "experiment/plan/plan_summary.h"
#include "machine/detect/detect.h"
#include "unit/freebsd/replayed_kernel.h"

namespace turboscope {
namespace {

using FreeBsdSettings = FreeBsdOutput;

/// Why the changes are refused.
std::string refusalOf(Os& os, const Strings& changes) {
    const Machine machine = detectMachine(os);
    return errorOf([&] {
        checkChanges(listKnobs(os, machine, readSettings(os, machine)), machine, mapped(changes, parseChange));
    });
}

const std::string accepted = "(no error)";

TEST_F(FreeBsdSettings, EppIsEachCpusOwnWithoutPackageControl) {
    const auto capture = openCaptures({freeBsdOutputFolder + "hwp-intel-epp-differs-capture-root.txt"});
    EXPECT_EQ(refusalOf(*capture, {"epp=1@1"}), accepted);
    EXPECT_EQ(refusalOf(*capture, {"epp=0"}), accepted);

    const Timeline recorded = timelineOf("hwp-intel-root-load.tscope"); // The load is on CPU 2.
    const Settings settings = readSettings(*capture, detectMachine(*capture));
    EXPECT_EQ(stateOf(explain(*recorded.machine, settings, recorded.history.latest().get()), "epp"),
              CheckState::RuledOut);

    capture->defineCpuid(0, 6, 0, {0x4D7 | 1U << 11U, 0, 9, 0});
    EXPECT_THAT(refusalOf(*capture, {"epp=0"}), HasSubstr("share one EPP"));
}

TEST_F(FreeBsdSettings, ATimerThatStopsInC3BarsItHoweverTheMachineIsRead) {
    ReplayedKernel kernel("hwpstate-amd");
    EXPECT_EQ(refusalOf(kernel, {"idle-limit=C3"}), accepted);
    kernel.write("kern.eventtimer.timer", "LAPIC");
    EXPECT_THAT(refusalOf(kernel, {"idle-limit=C3"}), HasSubstr("the event timer stops"));
    EXPECT_THAT(refusalOf(*openCaptureText(writeCapture(kernel, detectMachine(kernel))), {"idle-limit=C3"}),
                HasSubstr("the event timer stops"));
    // This capture has the timers' qualities, but not their flags.
    for (const std::string file :
         {"hwpstate-amd-lapic-c3stop-capture-root.txt", "hwpstate-amd-lapic-c3stop-sysctl.txt"}) {
        EXPECT_THAT(refusalOf(*openCaptures({freeBsdOutputFolder + file}), {"idle-limit=C3"}),
                    HasSubstr("the event timer stops"));
        EXPECT_THAT(textOf(explainSpan(timelineOf(file), {})), HasSubstr("kern.eventtimer.timer=LAPIC")) << file;
    }
}

TEST_F(FreeBsdSettings, AModeThatTheTimerLacksIsRefusedBeforeAnyRun) {
    ReplayedKernel kernel("hwp-intel");
    const Plan plan{.factors = {{"event-timer", {"LAPIC", "i8254"}}, {"timer-periodic", {"on", "off"}}}};
    EXPECT_THAT(errorOf([&] { resolvePlan(plan, detectMachine(kernel), kernel.knobs()); }),
                AllOf(HasSubstr("event-timer=i8254 and timer-periodic=off"), HasSubstr("always periodic")));
    EXPECT_EQ(refusalOf(kernel, {"event-timer=i8254", "timer-periodic=on"}), accepted);
    kernel.write("kern.eventtimer.timer", "RTC");
    EXPECT_THAT(refusalOf(kernel, {"timer-periodic=off"}), HasSubstr("RTC is always periodic"));
    EXPECT_EQ(refusalOf(kernel, {"timer-periodic=off", "event-timer=HPET"}), accepted);
}

TEST_F(FreeBsdSettings, ThePowerLimitsComeFromTheirRegister) {
    ReplayedKernel kernel("est-intel");
    EXPECT_THAT(kernel.settings().powerLimits, IsEmpty()); // The capture lacks their unit.
    kernel.defineMsr(0, msr::raplUnits, 0xA0E03);
    const auto capture = openCaptureText(writeCapture(kernel, detectMachine(kernel)));
    const Settings settings = readSettings(*capture, detectMachine(*capture));
    ASSERT_EQ(settings.powerLimits.size(), 1U);
    EXPECT_EQ(settings.powerLimits[0].longTermW, 65);
    EXPECT_EQ(settings.powerLimits[0].shortTermW, 90);

    const Timeline recorded = timelineOf("est-intel-root-load.tscope");
    Sample sample = *recorded.history.latest();
    EXPECT_EQ(stateOf(explain(*recorded.machine, settings, &sample), "power-limit"), CheckState::RuledOut);
    sample.cpus.at(2).busyMhz = 3000;
    sample.packages.at(0).watts = 65;
    EXPECT_THAT(textOf(explain(*recorded.machine, settings, &sample)),
                AllOf(HasSubstr("its limit is 65 W"), Not(HasSubstr("thermald"))));
}

TEST_F(FreeBsdSettings, APlanThatSetsTheLevelWarnsOfPowerd) {
    ReplayedKernel kernel("est-intel");
    const Plan plan = presetWith("turbo-or-latency", 10);
    EXPECT_THAT(knobWarningsOf(plan, kernel.knobs()), IsEmpty());
    kernel.processes = {"powerd"};
    EXPECT_THAT(summarizePlan(plan, detectMachine(kernel), kernel.knobs()).warnings, ElementsAre(HasSubstr("powerd")));
    EXPECT_THAT(knobWarningsOf({.held = {"turbo=off"}}, kernel.knobs()), ElementsAre(HasSubstr("powerd")));
    EXPECT_THAT(knobWarningsOf(presetWith("idle-depth", 10), kernel.knobs()), IsEmpty());
    EXPECT_EQ(timelineOf("est-intel-powerd-capture-root.txt").settings->powerd, Powerd::Running);
}

TEST_F(FreeBsdSettings, ATimecounterOfNegativeQualityIsOfferedOnlyIfItWasFoundInUse) {
    ReplayedKernel kernel("vm-2socket");
    EXPECT_THAT(refusalOf(kernel, {"clocksource=TSC-low"}), HasSubstr("not a value"));
    kernel.write("kern.timecounter.hardware", "TSC-low");
    EXPECT_THAT(resolvePlan(presetWith("clocksource", 3), detectMachine(kernel), kernel.knobs()).factors.at(0).values,
                ElementsAre("TSC-low", "i8254", "ACPI-fast", "HPET"));
    Journal journal;
    SettingsChanger changer(kernel, journal);
    for (const char* timecounter : {"HPET", "TSC-low", "i8254"}) {
        changer.set({"clocksource", timecounter});
        EXPECT_EQ(kernel.text("kern.timecounter.hardware"), timecounter);
    }
    changer.revert("");
    EXPECT_EQ(kernel.text("kern.timecounter.hardware"), "TSC-low");
}

} // namespace
} // namespace turboscope
