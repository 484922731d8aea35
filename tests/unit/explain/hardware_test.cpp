#include "explained_files.h"
#include "samples/recording/machine_json.h"
#include "support/made_up_chips.h"

namespace turboscope {
namespace {

/// Samples of a made-up machine, in which the listed CPUs are busy and all others idle.
class ChipRun {
public:
    explicit ChipRun(const std::string& text) {
        const chips::Detected chip(text);
        timeline_.apply(std::make_shared<const Machine>(chip.machine));
        timeline_.apply(std::make_shared<const Settings>(chip.settings));
    }

    ChipRun& busy(const char* cpus, float mhz, float celsius = 50) {
        const CpuSet loaded = parseCpuList(cpus);
        for (int second = 0; second < 4; ++second) {
            Sample sample{.timeS = ++timeS_, .durationS = 1, .packages = {{.temperatureC = celsius}}};
            for (const int id : timeline_.machine->online()) {
                CpuSample& cpu = sample.cpus.emplace_back();
                cpu.cpu = id;
                cpu.source = ClockSource::Probe;
                cpu.busyMhz = loaded.contains(id) ? mhz : 1000;
                cpu.busyPct = loaded.contains(id) ? 100 : 1;
            }
            timeline_.apply(std::make_shared<const Sample>(std::move(sample)));
        }
        return *this;
    }

    [[nodiscard]] Explanation explained(double ratedMhz = missing) const {
        return explainSpan(timeline_, {}, ratedMhz);
    }

private:
    Timeline timeline_;
    double timeS_ = 0;
};

std::vector<Cause> causesFound(const Explanation& explanation) {
    return mapped(explanation.findings, &Finding::cause);
}

TEST(ArmExplanations, ACpuWithoutBoostIsAtItsTop) {
    for (const double ratedMhz : {double{missing}, 3000.0}) {
        EXPECT_THAT(causesFound(ChipRun(chips::ampere()).busy("0", 3000).explained(ratedMhz)), ElementsAre(atMaxTurbo));
    }
    EXPECT_THAT(causesFound(ChipRun(chips::gb10()).busy("1", 3900).explained()), ElementsAre(atMaxTurbo));
}

TEST(ArmExplanations, AHotBoardBelowItsTopIsThrottled) {
    for (const std::string& more : {std::string(), chips::wholeCapture + "/proc/cpuinfo:Model : Raspberry Pi 5"}) {
        const Explanation explanation = ChipRun(chips::pi5() + more).busy("0-3", 1500, 85).explained();
        EXPECT_THAT(causesFound(explanation), ElementsAre("thermal"));
        EXPECT_EQ(explanation.gapMhz, 900);
    }
}

TEST(ArmExplanations, ACapBelowTheBoostLevelIsFound) {
    EXPECT_THAT(causesFound(ChipRun(chips::snapdragon(true, 2956800)).busy("2", 2957).explained()),
                ElementsAre("frequency-cap"));
    EXPECT_THAT(causesFound(ChipRun(chips::snapdragon(false, 2956800)).busy("2", 2957).explained()),
                ElementsAre("turbo-off"));
    EXPECT_THAT(causesFound(ChipRun(chips::snapdragon(true, 3187200)).busy("2", 3187).explained()),
                ElementsAre(atMaxTurbo));
}

TEST(ListedTops, AWrongOneIsNeitherTheTopNorAFavouredCores) {
    EXPECT_THAT(causesFound(ChipRun(chips::arrowLakeHx(false)).busy("0", 3900, 100).explained()),
                ElementsAre("thermal"));
    const Explanation privileged = ChipRun(chips::arrowLakeHx(true)).busy("0", 4900).explained();
    EXPECT_THAT(causesFound(privileged), ElementsAre(unknownCause));
    EXPECT_EQ(checkOf(privileged, "slower-core").state, CheckState::NotChecked);
}

TEST(ListedTops, AHigherMeasuredClockDiscreditsOneForTheWholeSpan) {
    const Explanation explanation =
        ChipRun(chips::arrowLakeHx(false, 4700)).busy("0", 4700, 100).busy("0", 5400).explained();
    EXPECT_FALSE(known(explanation.top.mhz));
    EXPECT_THAT(causesFound(explanation),
                testing::AllOf(testing::Contains("thermal"), testing::Not(testing::Contains(atMaxTurbo))));
    EXPECT_THAT(ChipRun(chips::arrowLakeHx(false, 4700)).busy("0", 5400).explained().headline(),
                HasSubstr("4.70 GHz is wrong"));
}

TEST(ListedTops, TheTccOffsetLowersTheThrottlePoint) {
    const std::string laptop = chips::arrowLakeHx(true) + "msr 0 0x1a2 0x0d690000";
    EXPECT_THAT(ChipRun(laptop).busy("0", 4000, 92).explained().headline(), HasSubstr("its limit is 92 °C"));
}

TEST(UnknownModel, IsNamedWhereItKeepsACauseFromBeingChecked) {
    const std::string future = chips::intel(18, 0x40, "0-1") + chips::intelCores("0-1", 2000, 5000);
    EXPECT_THAT(checkOf(ChipRun(future).busy("0", 3000).explained(), "power-limit").evidence.text(),
                HasSubstr("family 18 model 64 is unknown"));
}

TEST(X3d, TheCacheDieIsTheSlowerOneHoweverTheDiesAreRanked) {
    for (const bool cachesRead : {true, false}) {
        const std::string ryzen =
            chips::ryzen7950x3d() + (cachesRead ? chips::l3("0-7", 96) + chips::l3("8-15", 32) : "");
        const Explanation onCacheDie = ChipRun(ryzen).busy("0", 5225).explained(5700);
        EXPECT_THAT(causesFound(onCacheDie), ElementsAre("e-core"));
        EXPECT_EQ(onCacheDie.findings.front().likely, !cachesRead);
        EXPECT_EQ(onCacheDie.findings.front().costMhz, 475);
        EXPECT_EQ(checkOf(ChipRun(ryzen).busy("8", 5450).explained(), "slower-core").state, CheckState::NotChecked);
        EXPECT_THAT(causesFound(ChipRun(ryzen).busy("0", 4400).explained(5700)), testing::Contains(unknownCause));
    }
}

ChipRun desktopRyzen() {
    return ChipRun(chips::ryzen("Ryzen 9 7950X 16-Core Processor", 4500, 5883));
}

TEST(RatedRyzen, IsJudgedAgainstItsRatingUnlessAClockIsTyped) {
    const Explanation rated = desktopRyzen().busy("0", 5700).explained();
    EXPECT_EQ(std::tuple(rated.top.mhz, rated.top.origin, rated.top.estimate),
              std::tuple(5700, "AMD's rating for this model", false));
    EXPECT_EQ(rated.headline(), "The busy core runs at 5.70 GHz. That is the max turbo.");
    const Explanation typed = desktopRyzen().busy("0", 5700).explained(6100);
    EXPECT_EQ(typed.top.mhz, 6100);
    EXPECT_THAT(typed.headline(), HasSubstr("AMD rates this model for 5.70 GHz, below the rated clock that you gave"));
}

TEST(RatedRyzen, BoostingPastTheRatingIsHealthy) {
    for (const double typedMhz : {5700.0, static_cast<double>(missing)}) {
        const Explanation explanation = desktopRyzen().busy("0", 6030).explained(typedMhz);
        EXPECT_EQ(explanation.top.mhz, 5700);
        EXPECT_EQ(explanation.health, Health::Healthy);
        EXPECT_THAT(explanation.headline(), HasSubstr("above the rated 5.70 GHz"));
    }
}

TEST(RatedRyzen, OneCoreIsAFaultOnlyWellBelowTheRating) {
    for (const char* cpu : {"0", "9"}) {
        EXPECT_EQ(desktopRyzen().busy(cpu, 5480).explained().health, Health::Healthy) << cpu;
        EXPECT_EQ(desktopRyzen().busy(cpu, 5300).explained().health, Health::Unclear) << cpu;
        EXPECT_EQ(desktopRyzen().busy(cpu, 5180).explained().health, Health::Unclear) << cpu;
        const Explanation slow = desktopRyzen().busy(cpu, 4800).explained();
        EXPECT_EQ(slow.health, Health::HeldBack) << cpu;
        EXPECT_EQ(slow.findings.front().costMhz, 900) << cpu;
    }
}

TEST(RatedRyzen, ManyCoresAreAFaultOnlyBelowTheBaseClock) {
    const std::string laptop = chips::ryzen("Ryzen 9 7945HX with Radeon Graphics", 2500, 5461);
    for (const Explanation& usual :
         {desktopRyzen().busy("0-15", 5050).explained(), ChipRun(laptop).busy("0-15", 3100).explained()}) {
        EXPECT_THAT(causesFound(usual), ElementsAre("active-cores"));
        EXPECT_NE(usual.health, Health::HeldBack);
    }
    EXPECT_EQ(ChipRun(laptop).busy("0-15", 1500).explained().health, Health::HeldBack);
    EXPECT_EQ(ChipRun(laptop).busy("0-1", 3100).explained().health, Health::HeldBack);
}

TEST(RatedRyzen, ACapIsPricedForOneCoreAndLiftedOnTheOsScale) {
    const std::string capped =
        replaceAll(chips::ryzen("Ryzen 9 7950X", 4500, 5883), "scaling_max_freq:5883000", "scaling_max_freq:3000000");
    const Finding one = ChipRun(capped).busy("0", 3000).explained().findings.front();
    EXPECT_EQ(std::tuple(one.cause, one.costMhz, one.value), std::tuple("frequency-cap", 2700, "5883"));
    const Finding all = ChipRun(capped).busy("0-15", 3000).explained().findings.front();
    EXPECT_EQ(all.cause, "frequency-cap");
    EXPECT_FALSE(known(all.costMhz)) << "sixteen cores would not reach the rating without the cap";
}

/// As a recording of the release that had no `groups`.
Machine recordedWithoutGroups(const Machine& machine) {
    Json json = machineToJson(machine, {});
    json.erase("groups");
    return machineFromJson(json);
}

TEST(OlderRecordings, LoseATopThatTheirOwnHeaderContradicts) {
    Machine laptop{.identity = {Vendor::Intel, 6, 0xC6},
                   .frequencyDriver = "intel_pstate",
                   .cpus = {{.id = 0, .kind = 0, .maxMhz = 3900}, {.id = 1, .kind = 1, .maxMhz = 4600}},
                   .kinds = {{"P", 2000, 3900, 3900, "sysfs base_frequency"}, {"E", 2100, 4600, 4600}}};
    EXPECT_FALSE(known(recordedWithoutGroups(laptop).kinds[0].turboMhz));
    laptop.kinds[0].ladder = {{1, 5400}};
    EXPECT_EQ(recordedWithoutGroups(laptop).cpus[0].maxMhz, 5400);
    EXPECT_FALSE(known(recordedWithoutGroups(laptop).turboSteps(0, 5400)));
}

TEST(OlderRecordings, OfArmLoseTheirTiersAndTheirUnprovenTurbo) {
    Machine server{.turbo = TurboSupport::Present, .frequencyDriver = "cppc_cpufreq", .kinds = {}};
    for (const double mhz : {3900, 3900, 3900, 2808, 2808}) {
        server.cpus.push_back(
            {.id = static_cast<int>(server.cpus.size()), .kind = server.kinds.size(), .baseMhz = mhz, .maxMhz = mhz});
        server.kinds.push_back({fmt::format("tier-{}", server.cpus.size()), mhz, mhz});
    }
    const Machine revised = recordedWithoutGroups(server);
    EXPECT_THAT(mapped(revised.cpus, &Cpu::kind), ElementsAre(0, 0, 0, 1, 1));
    EXPECT_EQ(revised.turbo, TurboSupport::Unknown);
    EXPECT_TRUE(recordedWithoutGroups({.kernel = "Linux 6.12.0-aws"}).virtualMachine);
}

} // namespace
} // namespace turboscope
