#include "explain/episode_log.h"
#include "explain/explanation_document.h"
#include "support/rig.h"

#include <random>

namespace turboscope {
namespace {

/// A fault that holds from one time to another, counted from the start.
struct Dip {
    std::string cause;
    double fromS;
    double toS;
};

/// A simulated machine that is watched as the window watches it, with faults switched on and off behind its back.
struct WatchedRig : Rig {
    explicit WatchedRig(const std::string& model, double intervalS = 1)
        : Rig(model), monitor(os, {}, intervalS, true, [&](const Update& update) {
              timeline.apply(update);
              log.follow(timeline, missing);
          }) {}

    double elapsedS() { return os.now().steadyS - startS; }

    void runUntil(double seconds) {
        while (elapsedS() + monitor.secondsUntilDue() <= seconds + 1e-6) {
            os.sleep(monitor.secondsUntilDue());
            monitor.tick();
        }
        os.sleep(std::max(seconds - elapsedS(), 0.0));
    }

    void plant(const Dip& dip) {
        static const std::map<std::string, std::pair<std::string, std::string>> writes{
            {"frequency-cap", {cpuFolder + "/cpufreq/policy#/scaling_max_freq", "1200000"}},
            {"turbo-off", {cpuFolder + "/intel_pstate/no_turbo", "1"}},
            {"power-limit", {"/sys/class/powercap/intel-rapl:0/constraint_0_power_limit_uw", "6000000"}},
            {"epp", {cpuFolder + "/cpufreq/policy#/energy_performance_preference", "power"}},
            {"idle-limit", {cpuFolder + "/cpu#/cpuidle/state2/disable", "1"}}};
        runUntil(dip.fromS);
        std::map<std::string, std::string> before;
        for (const int cpu : writes.contains(dip.cause) ? timeline.machine->online() : CpuSet()) {
            const auto& [pattern, value] = writes.at(dip.cause);
            const std::string node = replaceAll(pattern, "#", std::to_string(cpu));
            for (const std::string& each : {node, replaceAll(node, "state2", "state3")}) {
                if (const auto text = os.read(each); text && before.emplace(each, *text).second) {
                    EXPECT_EQ(os.write(each, value), 0) << each;
                }
            }
        }
        os.setFaults({.platformClampMhz = dip.cause == "platform" ? 400 : missing,
                      .overheated = dip.cause == "thermal",
                      .interruptsPerS = dip.cause == "wake-ups" ? 20000.0 : 0});
        runUntil(dip.toS);
        for (const auto& [node, text] : before) {
            os.write(node, text);
        }
        os.setFaults({});
    }

    [[nodiscard]] Explanation explained(TimeSpan span = {}) const {
        const double originS = timeline.history.extent().fromS;
        return explainSpan(timeline, {originS + span.fromS, originS + span.toS}, missing, &log);
    }

    Timeline timeline;
    EpisodeLog log;
    double startS = os.now().steadyS;
    Monitor monitor;
};

std::vector<Episode> faultsIn(const Explanation& explanation) {
    std::vector<Episode> faults = explanation.episodes;
    std::erase_if(faults, [](const Episode& episode) { return episode.health != Health::HeldBack; });
    return faults;
}

CheckState stateOf(const Explanation& explanation, std::string_view cause) {
    return findBy(explanation.checks, &Check::cause, cause)->state;
}

void expectEpisodes(const Explanation& explanation, const std::vector<Dip>& dips, double intervalS = 1) {
    const std::vector<Episode> faults = faultsIn(explanation);
    ASSERT_EQ(mapped(faults, [](const Episode& each) { return std::string(each.cause); }), mapped(dips, &Dip::cause))
        << toText(explanationDocument({}, explanation), 120);
    for (std::size_t i = 0; i < dips.size(); ++i) {
        EXPECT_NEAR(faults[i].span.fromS - explanation.originS, dips[i].fromS, intervalS) << dips[i].cause;
        EXPECT_NEAR(faults[i].span.toS - explanation.originS, dips[i].toS, intervalS) << dips[i].cause;
    }
}

const std::vector<Dip> capAndHeat{{"frequency-cap", 50.4, 54.4}, {"thermal", 70.7, 77.7}};

struct TwoDips : testing::Test {
    TwoDips() {
        rig.load({0});
        for (const Dip& dip : capAndHeat) {
            rig.plant(dip);
        }
        rig.runUntil(120);
    }

    WatchedRig rig{"hybrid"};
};

TEST_F(TwoDips, EachIsAnEpisodeAndNeitherIsRuledOut) {
    const Explanation explanation = rig.explained();
    expectEpisodes(explanation, capAndHeat);
    EXPECT_THAT(mapped(explanation.episodes, &Episode::cause),
                ElementsAre("at-top", "frequency-cap", "at-top", "thermal", "at-top"));
    EXPECT_NEAR(explanation.episodes[1].busyMhz, 1200, 1);
    EXPECT_EQ(stateOf(explanation, "frequency-cap"), CheckState::Found);
    EXPECT_EQ(stateOf(explanation, "thermal"), CheckState::Found);
    EXPECT_EQ(stateOf(explanation, "turbo-off"), CheckState::RuledOut);
    EXPECT_EQ(explanation.health, Health::HeldBack);
    EXPECT_THAT(textOf(explanation), Not(HasSubstr("no more clock")));
}

TEST_F(TwoDips, TheShortDeepOneOutranksTheLongShallowOne) {
    EXPECT_THAT(causesIn(rig.explained()), ElementsAre("frequency-cap", "thermal"));
    rig.plant({"thermal", 130, 150});
    EXPECT_THAT(causesIn(rig.explained()), ElementsAre("thermal", "frequency-cap"));
}

TEST_F(TwoDips, AMarkedSpanIsJudgedByItself) {
    EXPECT_EQ(rig.explained({50, 55}).findings.front().cause, "frequency-cap");
    EXPECT_NEAR(rig.explained({51, 54}).clockMhz, 1200, 1);
    const Explanation before = rig.explained({0, 45});
    EXPECT_THAT(causesIn(before), ElementsAre("at-top"));
    EXPECT_EQ(stateOf(before, "frequency-cap"), CheckState::RuledOut);
    EXPECT_EQ(stateOf(before, "thermal"), CheckState::RuledOut);
}

TEST_F(TwoDips, ASettingThatWasPutBackIsNotAdvisedAgainst) {
    const Finding cap = rig.explained().findings.front();
    EXPECT_EQ(cap.knob, "");
    EXPECT_EQ(cap.remedy.text(), "That setting was changed later.");
    rig.changer.set(parseChange("max-mhz=1200"));
    rig.runUntil(130);
    EXPECT_EQ(rig.explained().findings.front().knob, "max-mhz");
}

TEST_F(TwoDips, ThePresentRulesOutNothingThatIsStillInView) {
    Explanation present = SteadyExplanation().update(rig.timeline);
    ASSERT_EQ(stateOf(present, "frequency-cap"), CheckState::RuledOut);
    present.takeHistoryFrom(rig.explained());
    EXPECT_THAT(causesIn(present), ElementsAre("at-top"));
    EXPECT_EQ(stateOf(present, "frequency-cap"), CheckState::Found);
    expectEpisodes(present, capAndHeat);
}

TEST_F(TwoDips, JsonAndTextListThem) {
    const Explanation explanation = rig.explained();
    const Json cap = explanationJson(*rig.timeline.machine, explanation, {}, {})["episodes"][1];
    EXPECT_EQ(cap["cause"], "frequency-cap");
    EXPECT_NEAR(cap["start"].get<double>(), rig.timeline.history.all()[49]->timeS, 0.001);
    EXPECT_NEAR(cap["end"].get<double>(), rig.timeline.history.all()[54]->timeS, 0.001);
    EXPECT_NEAR(cap["busy_mhz"].get<double>(), 1200, 1);
    EXPECT_THAT(cap["evidence"].get<std::string>(), HasSubstr("capped at 1200 MHz"));
    EXPECT_THAT(toText(explanationDocument(*rig.timeline.machine, explanation), 200),
                testing::ContainsRegex("0:50 +0:55 +1.20 GHz +a frequency cap"));
}

TEST(Episodes, SettingsThatWereReadLateStillExplainTheDipFromItsStart) {
    WatchedRig rig("hybrid", 0.25);
    rig.load({0});
    rig.plant({"frequency-cap", 10.1, 14.1});
    rig.runUntil(20);
    Timeline late = rig.timeline;
    late.pastSettings[1].first += 2;
    expectEpisodes(explainSpan(late, {}), {{"frequency-cap", 10.1, 14.1}}, 0.25);
}

TEST(Episodes, ASettingThatCameAndWentWithinOneSampleIsNotRuledOut) {
    WatchedRig rig("hybrid", 10);
    rig.load({0});
    rig.runUntil(32);
    rig.changer.set(parseChange("turbo=off"));
    rig.monitor.refreshSettings("turbo off");
    rig.runUntil(32.05);
    rig.changer.revert("");
    rig.monitor.refreshSettings("turbo on");
    rig.runUntil(60);
    EXPECT_EQ(stateOf(rig.explained(), "turbo-off"), CheckState::NotChecked);
}

TEST(Episodes, TheLogKeepsADipThatTheHistoryHasThinnedAway) {
    WatchedRig rig("hybrid");
    rig.timeline.history = History(128);
    rig.load({0});
    rig.plant({"frequency-cap", 20, 23});
    rig.runUntil(600);
    ASSERT_GT(rig.timeline.history.all().front()->durationS, 4);
    expectEpisodes(rig.explained(), {{"frequency-cap", 20, 23}});
    EXPECT_NE(stateOf(explainSpan(rig.timeline, {}), "frequency-cap"), CheckState::RuledOut);
}

TEST(Episodes, ADipShowsThroughALastingFaultThatCostsMore) {
    WatchedRig rig("hybrid");
    rig.load({0});
    rig.changer.set(parseChange("turbo=off"));
    rig.runUntil(10);
    rig.os.setFaults({.overheated = true});
    rig.runUntil(15);
    rig.os.setFaults({});
    rig.runUntil(30);
    expectEpisodes(rig.explained(), {{"turbo-off", 0, 10}, {"thermal", 10, 15}, {"turbo-off", 15, 30}});
    EXPECT_THAT(causesIn(rig.explained()), ElementsAre("turbo-off", "thermal"));
}

TEST(Episodes, IdleTimeIsNoEpisodeAndUndoesNoRulingOut) {
    WatchedRig rig("hybrid");
    rig.runUntil(5.5);
    rig.load({0});
    rig.runUntil(15.5);
    rig.load({0}, 0);
    rig.runUntil(25);
    const Explanation explanation = rig.explained();
    ASSERT_THAT(mapped(explanation.episodes, &Episode::cause), ElementsAre("at-top"));
    EXPECT_NEAR(explanation.episodes[0].span.lengthS(), 10, 1.01);
    EXPECT_EQ(stateOf(explanation, "thermal"), CheckState::RuledOut);
}

TEST(Episodes, ASteadyHealthyLoadHasNoFault) {
    for (const auto& [model, cpus] : {std::pair("hybrid", "0"), {"hybrid", "0,2,4"}, {"server:64", "0-63"}}) {
        WatchedRig rig(model);
        rig.load(parseCpuList(cpus));
        rig.runUntil(40);
        const Explanation explanation = rig.explained();
        EXPECT_EQ(explanation.episodes.size(), 1) << cpus;
        EXPECT_EQ(explanation.health, Health::Healthy) << cpus;
        EXPECT_NEAR(explanation.reachableMhz, explanation.clockMhz, 20) << cpus;
        EXPECT_THAT(explanation.summary, Not(HasSubstr("below")));
    }
}

TEST(Episodes, WorkThatHopsBetweenCoresIsNotTakenForManyPartlyBusyOnes) {
    WatchedRig rig("server:16");
    for (int second = 0; second < 12; ++second) {
        rig.load(rig.timeline.machine->online(), 0);
        rig.load({0, 2 + second % 3 * 2, 8 + second % 3 * 2});
        rig.runUntil(second + 1);
    }
    const Explanation explanation = rig.explained();
    EXPECT_EQ(explanation.busyCores, 3);
    EXPECT_THAT(textOf(explanation), AllOf(HasSubstr("With 3 cores busy,"), Not(HasSubstr("partly"))));
}

TEST(Episodes, RandomDipsAreFoundWithTheirCausesAndNeverRuledOut) {
    const Strings causes{"frequency-cap", "turbo-off", "power-limit", "epp",
                         "idle-limit",    "platform",  "thermal",     "wake-ups"};
    for (unsigned seed = 1; seed <= 24; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        std::mt19937 random(seed);
        const auto between = [&](double low, double high) { return std::lerp(low, high, random() % 1000 / 1000.0); };
        const double intervalS = std::array{0.25, 1.0, 2.0}[seed % 3];
        WatchedRig rig(seed % 2 == 0 ? "hybrid" : "server:8", intervalS);
        rig.load(seed % 4 < 2 ? CpuSet{0} : CpuSet{0, 2});
        std::vector<Dip> dips;
        for (double timeS = 0; dips.size() < 5; timeS = dips.back().toS) {
            // The chip takes some seconds to cool, and until then a clamp cannot be told from heat.
            timeS += between(3, 9) * intervalS + (!dips.empty() && dips.back().cause == "thermal" ? 3 : 0);
            dips.push_back({causes[random() % causes.size()], timeS, timeS + between(0.5, 9) * intervalS});
            rig.plant(dips.back());
        }
        rig.runUntil(dips.back().toS + 4 * intervalS);
        for (const Explanation& explanation : {rig.explained(), explainSpan(rig.timeline, {})}) {
            for (const Dip& dip : dips) {
                const auto matches = [&](const Episode& episode) {
                    return episode.cause == dip.cause &&
                           std::abs(episode.span.fromS - explanation.originS - dip.fromS) <= intervalS &&
                           std::abs(episode.span.toS - explanation.originS - dip.toS) <= intervalS;
                };
                EXPECT_TRUE(dip.toS - dip.fromS < 3 * intervalS || std::ranges::any_of(explanation.episodes, matches))
                    << fmt::format("{} from {} to {}\n", dip.cause, dip.fromS, dip.toS)
                    << toText(explanationDocument({}, explanation), 160);
                EXPECT_NE(stateOf(explanation, dip.cause), CheckState::RuledOut)
                    << fmt::format("{} from {} to {}", dip.cause, dip.fromS, dip.toS);
            }
        }
    }
}

TEST(Yardstick, APowerLimitComesBeforeTheTurboStepThatCostsMore) {
    Rig rig("server:192");
    for (const int cpu : rig.machine()->online()) {
        rig.os.setLoad(cpu, 1, 1.6);
    }
    const Explanation explanation = rig.explainNow();
    ASSERT_THAT(causesIn(explanation), ElementsAre("power-limit", "active-cores"));
    EXPECT_LT(explanation.findings[0].costMhz, explanation.findings[1].costMhz);
    EXPECT_THAT(explanation.summary, HasSubstr("below the 3.00 GHz that so many may reach"));
}

TEST(Yardstick, ACapAboveWhatSoManyCoresMayReachCostsNothing) {
    Rig rig("hybrid");
    rig.load({0, 2, 4});
    rig.changer.set(parseChange("max-mhz=4600"));
    const Explanation explanation = rig.explainNow();
    EXPECT_THAT(causesIn(explanation), ElementsAre("active-cores", "frequency-cap"));
    EXPECT_EQ(explanation.health, Health::Healthy);
}

TEST(Yardstick, SlowerCoresThatAreHeldDownAloneAreJudgedBesideHealthyFastOnes) {
    Rig rig("hybrid");
    rig.load({0, 8, 9});
    EXPECT_EQ(rig.explainNow().health, Health::Healthy);
    rig.changer.set(parseChange("max-mhz=800@8-15"));
    const Explanation explanation = rig.explainNow();
    EXPECT_THAT(explanation.summary, StartsWith("2 busy E cores run at 800 MHz"));
    EXPECT_THAT(causesIn(explanation), ElementsAre("frequency-cap"));
    EXPECT_EQ(explanation.health, Health::HeldBack);
}

TEST(Yardstick, PartlyBusyWorkGetsItsClockAndACause) {
    Rig rig("hybrid");
    rig.load({0}, 0.52);
    EXPECT_EQ(rig.explainNow().headline(), "One core is partly busy, and runs at 4.80 GHz. That is the max turbo.");
    rig.changer.set(parseChange("max-mhz=2000"));
    EXPECT_THAT(causesIn(rig.explainNow()), ElementsAre("frequency-cap"));
    EXPECT_EQ(rig.explainNow().health, Health::HeldBack);
}

TEST(Yardstick, ALowClockUnderALightLoadIsNoFaultAndClearsNoGovernor) {
    Rig rig("hybrid");
    rig.load({0}, 0.22);
    const Explanation explanation = rig.explainNow();
    ASSERT_LT(explanation.clockMhz, 4500);
    EXPECT_EQ(explanation.health, Health::Unclear);
    EXPECT_THAT(explanation.headline(), HasSubstr("22% busy, which may be too light a load"));
    EXPECT_EQ(stateOf(explanation, "governor"), CheckState::NotChecked);
    EXPECT_EQ(stateOf(explanation, "epp"), CheckState::NotChecked);
}

} // namespace
} // namespace turboscope
