#include "explain/rules/rules.h"
#include "support/rig.h"

namespace turboscope {
namespace {

/// The hybrid demo with CPU 0 busy at the top. Each test spoils one thing, and asks one rule.
class ExplainerRule : public testing::Test {
protected:
    ExplainerRule() {
        Rig rig("hybrid");
        rig.load({0});
        const Timeline timeline = rig.watch(1);
        machine = *timeline.machine;
        settings = *timeline.settings;
        sample = *timeline.history.latest();
    }

    void runAt(float mhz, const CpuSet& cpus = {0}) {
        for (CpuSample& cpu : sample.cpus) {
            cpu.busyPct = cpus.contains(cpu.cpu) ? 100 : 0;
            cpu.busyMhz = mhz;
        }
    }
    Ruling judge(Ruling (*rule)(const Situation&)) const {
        return rule(Situation(machine, settings, &sample, ratedMhz));
    }
    Finding ask(Ruling (*rule)(const Situation&)) const {
        const Ruling ruling = judge(rule);
        return isFound(ruling) ? std::get<Finding>(ruling) : Finding();
    }
    /// The cause that is found, or "ruled out" or "not checked".
    std::string answer(Ruling (*rule)(const Situation&)) const {
        const Ruling ruling = judge(rule);
        if (isFound(ruling)) {
            return std::string(
                std::find_if(rules.begin(), rules.end(), [&](const Rule& row) { return row.judge == rule; })->cause);
        }
        return std::holds_alternative<RuledOut>(ruling) ? "ruled out" : "not checked";
    }
    [[nodiscard]] Explanation explained() const { return explain(machine, settings, &sample, ratedMhz); }
    void forgetLadder() { machine.kinds[0].ladder.clear(); }

    double ratedMhz = missing;
    Machine machine;
    Settings settings;
    Sample sample;
};

TEST_F(ExplainerRule, AHealthyMachineWithAllItsEvidenceHasEveryCauseRuledOut) {
    for (const Rule& rule : rules) {
        EXPECT_EQ(answer(rule.judge), "ruled out") << rule.cause;
    }
}

TEST_F(ExplainerRule, TurboOffSaysByWhom) {
    settings.turbo = TurboState::Off;
    settings.turboEvidence = "no_turbo is 1";
    settings.daemons = {"tlp"};
    EXPECT_THAT(ask(turboOff).evidence, AllOf(HasSubstr("no_turbo is 1"), HasSubstr("tlp")));
    EXPECT_EQ(ask(turboOff).costMhz, 4800 - 2500);
    EXPECT_EQ(ask(turboOff).knob, "turbo");
    settings.turbo = TurboState::FirmwareOff;
    EXPECT_THAT(ask(turboOff).evidence, HasSubstr("firmware"));
    EXPECT_EQ(ask(turboOff).knob, "");
}

TEST_F(ExplainerRule, ACapOnTheBusyCpuComesBeforeALowerOneElsewhere) {
    settings.policies[0].maxMhz = 3000;
    settings.policies[5].maxMhz = 400;
    runAt(3000);
    EXPECT_EQ(ask(frequencyCap).evidence,
              "Core P 0 (CPU 0) is capped at 3000 MHz in policy0; core P 2 (CPU 5) is capped too.");
    EXPECT_EQ(ask(frequencyCap).costMhz, 1800);
    EXPECT_EQ(ask(frequencyCap).value, "4800");
}

TEST_F(ExplainerRule, MaxPerfPctIsACap) {
    settings.maxPerfPct = 50;
    runAt(2400);
    EXPECT_THAT(ask(frequencyCap).evidence, HasSubstr("max_perf_pct caps every CPU at 50%"));
}

TEST_F(ExplainerRule, ACapThatTheClockExceedsIsNotInForce) {
    settings.maxPerfPct = 50;
    EXPECT_EQ(answer(frequencyCap), "ruled out");
    settings.policies[0].maxMhz = 1600;
    EXPECT_THAT(causesIn(explained()), ElementsAre("at-top"));
    EXPECT_THAT(explained().summary,
                HasSubstr("The limit of 1600 MHz is set but not in force, since core P 0 (CPU 0) runs at"));
}

TEST_F(ExplainerRule, PowersaveIsSlowOnlyUnderDriversWhereItPinsTheClock) {
    runAt(400);
    EXPECT_FALSE(isFound(judge(slowGovernor)));
    machine.frequencyDriver = "acpi-cpufreq";
    EXPECT_EQ(answer(slowGovernor), "governor");
}

TEST_F(ExplainerRule, AThriftyPreferenceIsBlamedOnlyForAGap) {
    settings.policies[0].epp = "power";
    EXPECT_FALSE(isFound(judge(powerSavingEpp)));
    runAt(3000);
    EXPECT_EQ(answer(powerSavingEpp), "epp");
}

TEST_F(ExplainerRule, AnIdleLimitIsPricedByTheCoresItKeepsActive) {
    settings.idleLimit[2] = settings.idleLimit[4] = "C1E";
    EXPECT_FALSE(isFound(judge(idleLimit)));
    runAt(4500);
    EXPECT_THAT(ask(idleLimit).evidence, StartsWith("Cores P 1-2 (CPUs 2,4) are limited to C1E"));
    EXPECT_EQ(ask(idleLimit).costMhz, 300);
    EXPECT_EQ(ask(idleLimit).value, "C10");
}

TEST_F(ExplainerRule, ALatencyRequestMattersOnlyBelowTheDeepStatesLatency) {
    runAt(4400);
    settings.latencyLimitUs = 170;
    EXPECT_FALSE(isFound(judge(idleLimit)));
    settings.resumeLatencyUs[2] = 10;
    EXPECT_THAT(ask(idleLimit).evidence, StartsWith("pm_qos_resume_latency_us asks for a wake-up latency of 10 µs"));
}

TEST_F(ExplainerRule, RestlessCoresAreBlamedOnInterruptsOnlyIfThereAreMany) {
    runAt(4700);
    sample.cpus[2].reachedPct.fill(1);
    sample.busiestInterrupt = "eth0";
    EXPECT_EQ(answer(idleLimit), "idle-limit");
    sample.cpus[2].wakeUpsPerS = 9000;
    EXPECT_EQ(answer(wakeUps), "wake-ups");
    EXPECT_THAT(ask(wakeUps).evidence, AllOf(HasSubstr("9000"), HasSubstr("CPU 2"), HasSubstr("eth0")));
}

TEST_F(ExplainerRule, CoresThatWorkInTurnsMayLeaveMoreThanTheLadderAllowsAllOfThem) {
    runAt(4700);
    for (const int cpu : {2, 4, 6}) {
        sample.cpus[cpu].busyPct = 30;
    }
    EXPECT_THAT(ask(tooManyActiveCores).evidence,
                HasSubstr("while all of them work at once, and more while some rest"));
}

TEST_F(ExplainerRule, ActiveCoresCountCoresAndNotThreads) {
    runAt(4700, {0, 1, 2, 3});
    EXPECT_EQ(ask(tooManyActiveCores).evidence, "With 2 P cores busy, the turbo ratio limits allow 4.70 GHz.");
    EXPECT_EQ(ask(tooManyActiveCores).costMhz, 100);
}

TEST_F(ExplainerRule, PartlyBusyCoresAreActiveToo) {
    runAt(4700);
    sample.cpus[2].busyPct = 45;
    EXPECT_THAT(ask(tooManyActiveCores).evidence, StartsWith("With 1 P core busy and 1 partly busy"));
}

TEST_F(ExplainerRule, ThePowerLimitShowsInTheWattsOrInTheCpusOwnReasons) {
    runAt(4000);
    EXPECT_FALSE(isFound(judge(powerLimit)));
    sample.packages[0].limits = limitBit(Limit::Current);
    EXPECT_THAT(ask(currentLimit).evidence, HasSubstr("current limit"));
    EXPECT_FALSE(isFound(judge(powerLimit)));
    sample.packages[0].watts = 44.8F;
    EXPECT_EQ(ask(powerLimit).evidence, "The package draws 45 W, and its limit is 45 W.");
    EXPECT_EQ(ask(powerLimit).costMhz, 800);
    EXPECT_EQ(answer(currentLimit), "not checked");
}

TEST_F(ExplainerRule, ATemperatureMakesHeatLikelyAndTheCpusWordMakesItSure) {
    sample.packages[0].temperatureC = 97;
    EXPECT_EQ(answer(heat), "not checked");
    runAt(4000);
    EXPECT_TRUE(ask(heat).likely);
    sample.cpus[0].throttled = true;
    EXPECT_FALSE(ask(heat).likely);
    EXPECT_EQ(ask(heat).evidence, "The CPU reports thermal throttling, at 97 °C.");
}

TEST_F(ExplainerRule, ThePlatformIsNotBlamedForTheOssOwnCap) {
    runAt(400);
    EXPECT_EQ(answer(platformClamp), "platform");
    settings.policies[0].maxMhz = 4000;
    EXPECT_EQ(answer(platformClamp), "platform");
    settings.policies[0].maxMhz = 400;
    EXPECT_FALSE(isFound(judge(platformClamp)));
}

TEST_F(ExplainerRule, WorkOnAnECoreIsNamedOnlyWhileThePCoresIdle) {
    runAt(3600, {8});
    EXPECT_EQ(answer(slowerKind), "e-core");
    EXPECT_EQ(ask(slowerKind).costMhz, 1200);
    runAt(3600, {0, 8});
    EXPECT_FALSE(isFound(judge(slowerKind)));
}

TEST_F(ExplainerRule, ACoreAtItsOwnLowerTopIsNotAFavouredOne) {
    machine.cpus[0].maxMhz = 4600;
    runAt(4600);
    EXPECT_EQ(answer(unfavouredCore), "slower-core");
    runAt(3000);
    EXPECT_FALSE(isFound(judge(unfavouredCore)));
}

TEST_F(ExplainerRule, SiblingsAreNamedOnlyWhileACoreIsFree) {
    runAt(4800, {0, 1});
    EXPECT_EQ(answer(busySibling), "smt-sibling");
    runAt(4400, {0, 1, 2, 4, 6});
    EXPECT_FALSE(isFound(judge(busySibling)));
}

TEST_F(ExplainerRule, AHypervisorIsNamedWithTheTimeItTakes) {
    machine.virtualMachine = true;
    runAt(3000);
    sample.cpus[0].stolenPct = 12;
    EXPECT_THAT(ask(hypervisor).evidence, HasSubstr("take 12% of the time"));
}

TEST_F(ExplainerRule, ACapDoesNotExplainAClockFarBelowIt) {
    settings.policies[0].maxMhz = 4000;
    runAt(4000);
    EXPECT_THAT(causesIn(explained()), ElementsAre("frequency-cap"));
    runAt(2000);
    EXPECT_THAT(causesIn(explained()), ElementsAre("frequency-cap", "unknown"));
}

TEST_F(ExplainerRule, AMeasuredLadderDoesNotExcuseACpuThatFailsToBoost) {
    CoreKind& kind = machine.kinds[0];
    kind.ladder = {{1, 3200}, {4, 3000}};
    kind.ladderMeasured = true;
    for (const auto& [mhz, cpus] : {std::pair(3200.0F, CpuSet{0}), {3000.0F, CpuSet{0, 2, 4, 6}}}) {
        runAt(mhz, cpus);
        kind.turboMhz = missing;
        ratedMhz = missing;
        EXPECT_EQ(explained().health, Health::Unclear);
        EXPECT_THAT(textOf(explained()), HasSubstr("only the rated clock can show"));
        ratedMhz = 4500;
        EXPECT_EQ(explained().health, Health::HeldBack);
        EXPECT_EQ(explained().gapMhz, 4500 - mhz);
    }
}

TEST_F(ExplainerRule, AMeasuredLadderThatReachedTheTopIsTheYardstickForSeveralCores) {
    machine.kinds[0].ladder = {{1, 4750}, {4, 4300}};
    machine.kinds[0].ladderMeasured = true;
    runAt(4300, {0, 2, 4, 6});
    EXPECT_EQ(explained().health, Health::Healthy);
    EXPECT_EQ(explained().top.mhz, 4800);
}

TEST_F(ExplainerRule, WithoutATopAMeasuredLadderStillShowsAShortfall) {
    machine.kinds[0].turboMhz = missing;
    machine.kinds[0].ladderMeasured = true;
    runAt(3500);
    EXPECT_EQ(explained().health, Health::HeldBack);
    EXPECT_THAT(textOf(explained()), HasSubstr("It was measured at 4.80 GHz with 1 core busy"));
}

TEST_F(ExplainerRule, ABusyCoreWithoutAClockIsNotCalledIdle) {
    runAt(missing);
    EXPECT_THAT(explained().summary, HasSubstr("not known"));
}

TEST_F(ExplainerRule, HeatIsJudgedAgainstTheCpusOwnLimit) {
    runAt(4000);
    sample.packages[0].temperatureC = 86;
    machine.criticalC = 90;
    EXPECT_EQ(answer(heat), "thermal");
    machine.criticalC = 110;
    EXPECT_EQ(answer(heat), "ruled out");
    sample.packages[0].limits.reset(); // The throttle point may have been lowered.
    EXPECT_EQ(answer(heat), "not checked");
}

TEST_F(ExplainerRule, RyzensWithALowerLimitAreHotSooner) {
    machine.identity.vendor = Vendor::Amd;
    machine.identity.family = 0x19;
    sample.packages[0].limits.reset();
    sample.packages[0].temperatureC = 89;
    runAt(4000);
    for (const auto& [brand, expected] : {std::pair("AMD Ryzen 7 7800X3D", "thermal"),
                                          {"AMD Ryzen 9 5950X", "thermal"},
                                          {"AMD Ryzen 7 7700X", "not checked"}}) {
        machine.identity.brand = brand;
        EXPECT_EQ(answer(heat), expected) << brand;
    }
}

TEST_F(ExplainerRule, EachOfTheBusyPackagesLimitsCanBind) {
    runAt(4000);
    sample.packages[0].watts = 60;
    settings.powerLimits = {{.package = 0, .longTermW = 200, .shortTermW = 60}};
    EXPECT_EQ(ask(powerLimit).evidence, "The package draws 60 W, and its short-term limit is 60 W.");
    settings.powerLimits = {{.package = 0, .longTermW = 200, .unsureLongTermW = 60}};
    EXPECT_EQ(answer(powerLimit), "power-limit");
    settings.powerLimits = {{.package = 1, .longTermW = 60}, {.package = 0, .longTermW = 200}};
    EXPECT_EQ(answer(powerLimit), "ruled out");
    settings.powerLimits.clear();
    settings.powerLimitW = 200;
    EXPECT_EQ(answer(powerLimit), "not checked");
}

TEST_F(ExplainerRule, ALimitFarBelowTheRatingIsLikelyWithoutWatts) {
    runAt(4000);
    sample.packages.clear();
    settings.powerLimits = {{.longTermW = 12, .ratedW = 65}};
    EXPECT_TRUE(ask(powerLimit).likely);
    settings.powerLimits[0].longTermW = 65;
    EXPECT_EQ(answer(powerLimit), "not checked");
}

TEST_F(ExplainerRule, WithoutALadderSeveralBusyCoresAreLikelyButOnlyAboveBase) {
    forgetLadder();
    runAt(4400, {0, 2, 4});
    EXPECT_TRUE(ask(tooManyActiveCores).likely);
    EXPECT_THAT(causesIn(explained()), ElementsAre("active-cores"));
    runAt(2000, {0, 2, 4});
    EXPECT_EQ(answer(tooManyActiveCores), "not checked");
}

TEST_F(ExplainerRule, SettingsAreNamedWhereNeitherLadderNorTopIsKnown) {
    forgetLadder();
    machine.kinds[0].turboMhz = missing;
    settings.maxPerfPct = 50;
    settings.idleLimit[2] = "C1E";
    runAt(2600);
    EXPECT_THAT(causesIn(explained()), ElementsAre("frequency-cap", "idle-limit"));
}

TEST_F(ExplainerRule, NothingIsPricedAgainstAnEstimatedTop) {
    forgetLadder();
    machine.kinds[0].maxIsEstimate = true;
    settings.policies[0].maxMhz = 3000;
    runAt(3000);
    EXPECT_THAT(causesIn(explained()), ElementsAre("frequency-cap"));
    EXPECT_FALSE(known(explained().findings[0].costMhz));
    EXPECT_THAT(explained().summary, Not(HasSubstr("below")));
    ratedMhz = 4600;
    EXPECT_EQ(explained().findings[0].costMhz, 1600);
}

TEST_F(ExplainerRule, ARatedClockReplacesTheTop) {
    ratedMhz = 4500;
    runAt(4500);
    EXPECT_THAT(causesIn(explained()), ElementsAre("at-top"));
    ratedMhz = 5000;
    runAt(4800);
    EXPECT_THAT(causesIn(explained()), ElementsAre("unknown"));
    EXPECT_THAT(explained().headline(), AllOf(HasSubstr("200 MHz below"), HasSubstr("turbo limits end at 4.80 GHz")));
    EXPECT_EQ(explained().top.origin, "the rated clock that you gave");
}

TEST_F(ExplainerRule, MissingDeepStatesAreBlamedOnTheFirmwareOnlyForAGap) {
    settings.idleBarrier = {IdleBarrierKind::NotOffered, ""};
    EXPECT_FALSE(isFound(judge(idleLimit)));
    runAt(4400);
    EXPECT_THAT(ask(idleLimit).evidence, HasSubstr("the firmware has disabled them"));
    EXPECT_TRUE(ask(idleLimit).likely);
    EXPECT_EQ(ask(idleLimit).knob, "");
}

TEST_F(ExplainerRule, AmdsRankingNamesABetterCore) {
    forgetLadder();
    for (Cpu& cpu : machine.cpus) {
        cpu.preference = cpu.id / 2 == 2 ? 236 : 216;
    }
    runAt(4650);
    EXPECT_THAT(ask(unfavouredCore).evidence, HasSubstr("core P 2 above core P 0 (CPU 0)"));
    runAt(4650, {4});
    EXPECT_FALSE(isFound(judge(unfavouredCore)));
}

TEST_F(ExplainerRule, BoostOffForOnePolicyCostsOnlyItsCpus) {
    settings.turbo = TurboState::Off;
    settings.policies[2].boostOff = true;
    EXPECT_THAT(causesIn(explained()), ElementsAre("at-top", "turbo-off"));
    runAt(2500, {2});
    EXPECT_THAT(causesIn(explained()), ElementsAre("turbo-off"));
    EXPECT_THAT(explained().headline(), HasSubstr("for core P 1 (CPU 2)"));
}

TEST_F(ExplainerRule, TheSlowerPackageIsJudgedByItsOwnTemperature) {
    for (Cpu& cpu : machine.cpus) {
        cpu.package = cpu.id < 4 ? 0 : 1;
    }
    runAt(4800, {0, 4});
    for (CpuSample& cpu : sample.cpus) {
        cpu.temperatureC = missing;
        cpu.busyMhz = cpu.cpu == 4 ? 1200 : 4800;
    }
    sample.packages = {{.package = 0, .temperatureC = 55}, {.package = 1, .temperatureC = 99}};
    EXPECT_EQ(explained().clockMhz, 1200);
    EXPECT_EQ(answer(heat), "thermal");
    std::swap(sample.packages[0].temperatureC, sample.packages[1].temperatureC);
    EXPECT_EQ(answer(heat), "not checked");
}

TEST_F(ExplainerRule, ASecondCoreIsNotBlamedForALargeGap) {
    forgetLadder();
    runAt(4600, {0, 2});
    EXPECT_EQ(answer(tooManyActiveCores), "active-cores");
    runAt(2900, {0, 2});
    EXPECT_EQ(answer(tooManyActiveCores), "not checked");
}

TEST_F(ExplainerRule, FasterCoresAreCalledIdleOnlyIfTheyWereSeenIdle) {
    runAt(3000, {machine.cpus.back().id});
    EXPECT_THAT(ask(slowerKind).evidence, HasSubstr("cores idle"));
    for (const float busyPct : {55.0F, static_cast<float>(missing)}) {
        sample.cpus[0].busyPct = busyPct;
        EXPECT_THAT(ask(slowerKind).evidence, HasSubstr("the P cores are faster"));
    }
}

TEST_F(ExplainerRule, ALoweredThrottlePointIsNotBlamedOnTheCooler) {
    machine.criticalC = 100;
    machine.throttleOffsetC = 20;
    runAt(3000);
    sample.packages[0].temperatureC = 80;
    EXPECT_THAT(ask(heat).remedy.text(), HasSubstr("throttle point was likely lowered"));
}

TEST_F(ExplainerRule, HeatIsNotRuledOutForAnAmdCpuWhoseLimitIsUnknown) {
    machine.identity.vendor = Vendor::Amd;
    machine.identity.family = 0x17;
    runAt(3000);
    sample.packages[0].temperatureC = 68;
    EXPECT_EQ(answer(heat), "ruled out");
    machine.identity.brand = "AMD Ryzen Threadripper 2950X 16-Core Processor";
    EXPECT_EQ(answer(heat), "not checked");
}

TEST_F(ExplainerRule, BriefThrottlingForPowerAccountsForOnlyItsShareOfAGap) {
    runAt(1500);
    sample.packages[0].limits.reset();
    sample.packages[0].powerLimitedPct = 10;
    EXPECT_EQ(ask(powerLimit).costMhz, 480);
    EXPECT_THAT(causesIn(explained()), ElementsAre("power-limit", "unknown"));
}

TEST_F(ExplainerRule, ACapOnAnIdleCpuDoesNotLeadTheAnswer) {
    settings.policies[5].maxMhz = 400;
    runAt(3000);
    EXPECT_THAT(causesIn(explained()), ElementsAre("unknown", "frequency-cap"));
    EXPECT_THAT(ask(frequencyCap).evidence, HasSubstr("does not run there"));
}

TEST_F(ExplainerRule, ARatedClockThatTheEvidenceContradictsIsDoubted) {
    ratedMhz = 4000;
    EXPECT_THAT(explained().headline(), HasSubstr("looks too low"));
    forgetLadder();
    ratedMhz = 5400;
    EXPECT_THAT(explained().headline(), HasSubstr("lists 4.80 GHz as its highest clock"));
}

TEST_F(ExplainerRule, AQuietPlatformProfileIsNamedForAGap) {
    settings.tunables["platform-profile"] = "quiet";
    EXPECT_EQ(answer(platformClamp), "ruled out");
    runAt(3000);
    EXPECT_EQ(ask(platformClamp).knob, "platform-profile");
}

} // namespace
} // namespace turboscope
