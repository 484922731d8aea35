#include "checkup_rig.h"
#include "knobs/reading/settings_reader.h"

namespace turboscope {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Checkup, AHealthyDesktopReachesItsRatingAndItsTable) {
    CheckupRig rig("desktop");
    const Checkup checkup = rig.run();
    const CheckupVerdict verdict = judgeCheckup(checkup);
    EXPECT_TRUE(checkup.finished);
    EXPECT_THAT(mapped(verdict.parts, &PartVerdict::state), Each(Not(PartState::NotRun)));
    EXPECT_THAT(verdict.headline,
                testing::StartsWith("It reaches its rated clock. Under long loads, the 125 W limit costs"));
    for (const Part part : {Part::Ramp, Part::OneCore, Part::Ladder}) {
        EXPECT_EQ(verdictOn(checkup, part).grade, Grade::AsExpected) << verdictOn(checkup, part).summary;
    }
    EXPECT_NEAR(figureIn(verdictOn(checkup, Part::OneCore), "mhz"), 5400, 30);
    EXPECT_THAT(verdictOn(checkup, Part::OneCore).detail, testing::ContainsRegex("core P [23]$"));
    const auto steps = checkup.ladder.value_or(LadderPart()).steps;
    EXPECT_THAT(mapped(steps, [](const LadderStep& step) { return std::lround(step.reading.mhz / 100); }),
                ElementsAre(54, 54, 53, 53, 52, 52, 51, 51));
    EXPECT_EQ(verdictOn(checkup, Part::Idle).detail, "the package stops at PC2");
    EXPECT_EQ(verdictOn(checkup, Part::Idle).state(), PartState::Attention);
}

TEST(Checkup, AnX3dIsJudgedOnTheDieWithoutVCache) {
    CheckupRig rig("x3d");
    const Checkup checkup = rig.run({.parts = {Part::OneCore, Part::Ladder, Part::AllCores}});
    ASSERT_EQ(checkup.groups.size(), 2U);
    EXPECT_EQ(*checkup.groups.front().cpus.begin(), 16);
    EXPECT_EQ(figureIn(verdictOn(checkup, Part::OneCore), "rated_mhz"), 5700);
    EXPECT_EQ(verdictOn(checkup, Part::OneCore).grade, Grade::AsExpected);
    // AMD publishes no steps, so there is nothing to hold these against.
    EXPECT_EQ(verdictOn(checkup, Part::Ladder).grade, Grade::Measured);
    EXPECT_EQ(verdictOn(checkup, Part::AllCores).grade, Grade::Measured);
}

TEST(Checkup, ATypedRatingWins) {
    CheckupRig rig("x3d");
    const PartVerdict high = verdictOn(rig.run({.parts = {Part::OneCore}, .ratedMhz = 6000}), Part::OneCore);
    EXPECT_EQ(high.state(), PartState::Attention);
    EXPECT_THAT(high.detail, HasSubstr("of 6.00 GHz rated"));
    const PartVerdict low = verdictOn(rig.run({.parts = {Part::OneCore}, .ratedMhz = 4200}), Part::OneCore);
    EXPECT_EQ(low.grade, Grade::Measured);
    EXPECT_THAT(low.summary, HasSubstr("looks too low"));
}

TEST(Checkup, EachPlantedFaultIsNamed) {
    const std::vector<std::pair<Change, std::string>> faults{{{"max-mhz", "3000"}, "a cap of 3.00 GHz"},
                                                             {{"turbo", "off"}, "turbo being off"}};
    for (const auto& [change, culprit] : faults) {
        CheckupRig rig("desktop");
        rig.changer.set(change);
        const Checkup checkup =
            rig.run({.parts = {Part::OneCore, Part::Ladder, Part::AllCores, Part::Sustained}, .sustainS = 5});
        for (const PartVerdict& part : judgeCheckup(checkup).parts) {
            EXPECT_EQ(part.state(), PartState::Attention) << part.summary;
            EXPECT_THAT(part.detail, HasSubstr(culprit));
        }
        EXPECT_THAT(judgeCheckup(checkup).headline, HasSubstr(culprit));
    }
}

TEST(Checkup, AForeignLoadIsNotBlamedOnTheMachine) {
    CheckupRig rig("desktop");
    for (const int cpu : {1, 9, 11, 13, 15}) { // The second threads of their cores, which these parts leave alone.
        rig.os.setLoad(cpu, 1);
    }
    const Checkup checkup = rig.run({.parts = {Part::Idle, Part::Ramp, Part::OneCore, Part::Ladder}});
    const CheckupVerdict verdict = judgeCheckup(checkup);
    EXPECT_THAT(mapped(verdict.parts, &PartVerdict::state), Each(Not(PartState::Attention)));
    for (const Part part : {Part::Idle, Part::OneCore, Part::Ladder}) {
        EXPECT_EQ(verdictOn(checkup, part).grade, Grade::NotJudged);
        EXPECT_THAT(verdictOn(checkup, part).summary, HasSubstr("because other programs took"));
    }
    EXPECT_THAT(verdict.headline, HasSubstr("not judged"));
}

TEST(Checkup, ACapIsFoundEvenBesideAForeignLoad) {
    CheckupRig rig("desktop");
    rig.changer.set({"max-mhz", "3000"});
    rig.os.addBurst(0, 1000);
    const Checkup checkup = rig.run(Part::OneCore);
    const Diagnosis found = checkup.oneCore.value_or(OneCorePart()).best.diagnosis;
    EXPECT_EQ(verdictOn(checkup, Part::OneCore).state(), PartState::Attention) << found.cause << ": " << found.evidence;
}

TEST(Checkup, CoresThatWereLeftOutExcuseAShortfall) {
    CheckupRig rig("desktop");
    rig.sampling.untouched = CpuSet{4, 5, 6, 7}; // The two favoured cores.
    const Checkup checkup = rig.run(Part::OneCore);
    EXPECT_EQ(verdictOn(checkup, Part::OneCore).grade, Grade::NotJudged);
    EXPECT_FALSE(checkup.groups.front().cpus.contains(4));
}

TEST(Checkup, TheStepDownIsWhereTheLimitsPutIt) {
    CheckupRig rig("desktop");
    rig.os.setPowerLimits(15, 44, 28, 2);
    const Checkup checkup = rig.run(Part::Sustained, 30);
    const auto steps = stepsDownOf(checkup);
    ASSERT_EQ(steps.size(), 1U);
    EXPECT_NEAR(steps[0].atS, 10.4, 0.5);
    EXPECT_NEAR(figureIn(verdictOn(checkup, Part::Sustained), "predicted_step_s"), 10.4, 0.5);
    EXPECT_EQ(steps[0].diagnosis.cause, "power-limit");
    EXPECT_THAT(labelOf(steps[0]), testing::StartsWith("44 W falls to 15 W at 1"));
}

TEST(Checkup, AStepNearTheEndCostsAllOfItsHeight) {
    for (const double seconds : {11.5, 12.5, 20.0}) {
        CheckupRig rig("desktop");
        const Checkup checkup = rig.run(Part::Sustained, seconds);
        EXPECT_NEAR(figureIn(verdictOn(checkup, Part::Sustained), "mhz"), 3490, 30) << seconds;
        EXPECT_THAT(judgeCheckup(checkup).headline, testing::EndsWith("of full load, the 125 W limit costs 27%."));
    }
}

TEST(Checkup, ASettingOnOneCoreDoesNotHideHeat) {
    CheckupRig rig("i5-650");
    EXPECT_THAT(judgeCheckup(rig.run({.parts = {Part::OneCore, Part::Sustained}})).headline,
                testing::ContainsRegex("an idle limit.*heat costs"));
}

TEST(Checkup, ALoadUnderTheLongTermLimitNeverStepsDown) {
    CheckupRig rig("desktop");
    rig.os.setPowerLimits(44, 44, 28, 2);
    const Checkup checkup = rig.run(Part::Sustained);
    EXPECT_THAT(stepsDownOf(checkup), IsEmpty());
    EXPECT_FALSE(known(figureIn(verdictOn(checkup, Part::Sustained), "predicted_step_s")));
    // The limit binds from the first moment, which is no all-clear.
    EXPECT_THAT(verdictOn(checkup, Part::Sustained).detail, HasSubstr("held by the 44 W limit"));
}

/// How long the package's watts stay above a limit, seen by a sampler of its own.
class LimitWatch {
public:
    LimitWatch(CheckupRig& rig, double limitW) : sampler_(rig.os, {}), limitW_(limitW) {}

    void look() {
        const Sample sample = sampler_.take();
        const double startS = sample.timeS - sample.durationS;
        loadedAtS_ = !known(loadedAtS_) && sample.watts() > 1.2 * limitW_ ? startS : loadedAtS_;
        heldAtS_ = known(loadedAtS_) && !known(heldAtS_) && sample.watts() < 1.02 * limitW_ ? startS : heldAtS_;
    }
    [[nodiscard]] double boostS() const { return heldAtS_ - loadedAtS_; }

private:
    Sampler sampler_;
    double limitW_;
    double loadedAtS_ = missing;
    double heldAtS_ = missing;
};

TEST(Checkup, TheLaptopStepsDownForPowerAndThenForHeat) {
    CheckupRig rig("laptop");
    LimitWatch watch(rig, 28);
    bool resting = false;
    rig.events.onProgress = [&](const CheckupProgress& progress) { resting = resting || progress.heatInS < 5; };
    rig.events.cancelled = [&] {
        if (resting) {
            watch.look();
        }
        return false;
    };
    const Checkup checkup = rig.run();
    const auto steps = stepsDownOf(checkup);
    ASSERT_EQ(steps.size(), 2U);
    EXPECT_NEAR(steps[0].atS, watch.boostS(), 0.5);
    EXPECT_NEAR(steps[0].atS, figureIn(verdictOn(checkup, Part::Sustained), "predicted_step_s"), 1);
    EXPECT_EQ(steps[0].diagnosis.cause, "power-limit");
    EXPECT_EQ(steps[0].diagnosis.limit, 28);
    EXPECT_EQ(steps[1].diagnosis.cause, "thermal");
    EXPECT_THAT(judgeCheckup(checkup).headline, HasSubstr("the 28 W limit and heat cost"));
    EXPECT_THAT(verdictOn(checkup, Part::Sustained).detail, HasSubstr("at 13 s, held by the 28 W limit, then heat"));
}

TEST(Checkup, WithoutPrivilegeThePowerLimitIsOnlyLikely) {
    CheckupRig rig("desktop");
    rig.os.asRoot = false;
    const Checkup checkup = rig.run({.sustainS = 30});
    const CheckupVerdict verdict = judgeCheckup(checkup);
    EXPECT_FALSE(coversInterval(checkup.source));
    EXPECT_THAT(
        verdict.headline,
        testing::StartsWith("It reaches its rated clock. Within 30 s of full load, the 125 W limit likely costs"));
    EXPECT_THAT(verdictOn(checkup, Part::Sustained).summary, HasSubstr("The watts were not read."));
    EXPECT_FALSE(known(figureIn(verdictOn(checkup, Part::Sustained), "watts")));
    for (const Part part : {Part::Ladder, Part::AllCores}) {
        EXPECT_EQ(verdictOn(checkup, part).grade, Grade::Measured) << verdictOn(checkup, part).summary;
    }
    EXPECT_EQ(verdictOn(checkup, Part::Idle).state(), PartState::Ok) << verdictOn(checkup, Part::Idle).summary;
}

TEST(Checkup, UnpluggingSpoilsTheSustainedLoad) {
    CheckupRig rig("laptop");
    const double startS = rig.os.steadyS();
    rig.events.onProgress = [&](const CheckupProgress&) { rig.os.setOnBattery(rig.os.steadyS() > startS + 20); };
    const PartVerdict verdict = verdictOn(rig.run(Part::Sustained, 40), Part::Sustained);
    EXPECT_EQ(verdict.state(), PartState::NotRun);
    EXPECT_THAT(verdict.summary, HasSubstr("charger"));
}

TEST(Checkup, StoppingKeepsTheFinishedPartsAndPutsTheCapBack) {
    for (const Part stopIn : allParts) {
        CheckupRig rig("hybrid");
        rig.changer.set({"max-mhz", "4000"});
        const NamedValues before = listSettings(readSettings(rig.os, *Sampler(rig.os, {}).machine()));
        std::optional<double> stopAtS;
        std::vector<Part> told;
        rig.events = {.cancelled = [&] { return stopAtS && rig.os.steadyS() >= *stopAtS; },
                      .onProgress =
                          [&](const CheckupProgress& progress) {
                              if (progress.part == stopIn && !stopAtS) {
                                  stopAtS = rig.os.steadyS() + (stopIn == Part::Efficiency ? 10 : 0);
                              }
                          },
                      .onPart = [&](Part part) { told.push_back(part); }};
        const Checkup checkup = rig.run();
        EXPECT_FALSE(checkup.finished);
        EXPECT_EQ(told.size(), static_cast<std::size_t>(stopIn));
        for (const Part part : allParts) {
            EXPECT_EQ(checkup.has(part), part < stopIn) << partNames.of(stopIn) << ' ' << partNames.of(part);
        }
        EXPECT_THAT(verdictOn(checkup, stopIn).summary, HasSubstr("stopped"));
        EXPECT_EQ(listSettings(readSettings(rig.os, *checkup.machine)), before) << partNames.of(stopIn);
    }
}

TEST(Checkup, AStoppedSustainedLoadKeepsItsStep) {
    CheckupRig rig("laptop");
    const double stopAtS = rig.os.steadyS() + 33;
    rig.events.cancelled = [&] { return rig.os.steadyS() > stopAtS; };
    const Checkup checkup = rig.run(Part::Sustained);
    EXPECT_EQ(stepsDownOf(checkup).size(), 1U);
    EXPECT_THAT(verdictOn(checkup, Part::Sustained).summary, HasSubstr("stopped after 30 s"));
}

TEST(Checkup, ProgressCountsDownWarnsOfTheHeatAndKeepsQuiet) {
    CheckupRig rig("desktop");
    rig.os.asRoot = false;
    std::vector<std::pair<double, CheckupProgress>> told;
    rig.events.onProgress = [&](const CheckupProgress& progress) { told.emplace_back(rig.os.steadyS(), progress); };
    const Checkup checkup = rig.run();
    const double endS = rig.os.steadyS();
    EXPECT_NEAR(expectedSeconds(checkup), 180, 15);
    for (const auto& [atS, progress] : told) {
        EXPECT_NEAR(progress.secondsLeft, endS - atS, 5) << partNames.of(progress.part);
    }
    EXPECT_EQ(std::ranges::count_if(told, [](const auto& each) { return each.second.quiet; }), 3);
    EXPECT_EQ(maxOf(told, [](const auto& each) { return each.second.heatInS; }), 20);
    const PartVerdict efficiency = verdictOn(checkup, Part::Efficiency);
    EXPECT_EQ(efficiency.state(), PartState::NotRun);
    EXPECT_THAT(efficiency.summary, HasSubstr("needs privilege"));
}

TEST(Checkup, TheEfficiencyCurveRisesInWorkAndInWatts) {
    CheckupRig rig("desktop");
    const EfficiencyPart part = rig.run(Part::Efficiency).efficiency.value_or(EfficiencyPart());
    ASSERT_EQ(part.caps.size(), 6U);
    EXPECT_TRUE(std::ranges::is_sorted(part.caps, {}, [](const CapReading& cap) { return cap.reading.workPerS; }));
    EXPECT_TRUE(std::ranges::is_sorted(part.caps, {}, [](const CapReading& cap) { return cap.reading.watts; }));
    EXPECT_NEAR(part.caps[1].reading.mhz, part.caps[1].capMhz, 20);
    EXPECT_LT(marksOf(part).thriftiest, marksOf(part).nearlyAll);
    EXPECT_THAT(rig.changer.changes(), IsEmpty());
}

TEST(Checkup, EveryDemoRunsWithoutAnUnknownFigureInItsWords) {
    for (const std::string model : {"i5-650", "hybrid", "server:1", "server:2", "server:130"}) {
        CheckupRig rig(model);
        const CheckupVerdict verdict = judgeCheckup(rig.run({.sustainS = 3}));
        for (const PartVerdict& part : verdict.parts) {
            const std::string words = part.figure + ' ' + part.detail + ' ' + part.summary + ' ' + verdict.headline;
            EXPECT_THAT(words, Not(testing::ContainsRegex("nan|inf| - "))) << model;
            EXPECT_TRUE(part.summary.ends_with('.')) << model << ": " << part.summary;
            EXPECT_TRUE(part.grade != Grade::NotJudged || part.part == Part::Idle) << model << ": " << part.summary;
        }
        // That model boots with its cores kept in C1, which costs a turbo step.
        EXPECT_THAT(verdict.find(Part::OneCore)->detail,
                    HasSubstr(model == "i5-650" ? "held by an idle limit" : "rated, on"));
        EXPECT_EQ(verdict.find(Part::Latency)->state() == PartState::NotRun, model == "server:1");
    }
}

} // namespace
} // namespace turboscope
