#include "experiment/compare/answer.h"
#include "experiment/results/environment.h"
#include "experiment/run/run_figures.h"
#include "os/native.h"
#include "support/all_turns.h"
#include "support/rig.h"

#include <random>

namespace turboscope {
namespace {

Result readResultAt(const std::string& path) {
    LineReader lines = LineReader::open(path);
    return readResult(lines);
}

/// The disturbances of three runs on CPU 0, where `disturb` is called again and again during the second.
std::vector<Strings> disturbancesWhen(
    Rig& rig, Plan plan, const std::function<void()>& disturb, const std::function<void()>& calm = [] {}) {
    plan.cpus = "0";
    plan.runs = 3;
    plan.warmUpRuns = 0;
    std::vector<Strings> disturbances;
    rig.cancelled = [&] {
        if (disturbances.size() == 1) {
            disturb();
        }
        return false;
    };
    rig.onRun = [&](const Run& run) {
        disturbances.push_back(run.disturbances.texts());
        calm();
    };
    rig.run(plan);
    return disturbances;
}

auto onlySecondDisturbedBy(const std::string& cause) {
    return ElementsAre(IsEmpty(), ElementsAre(HasSubstr(cause)), IsEmpty());
}

TEST(Disturbance, ForeignLoad) {
    Rig rig("hybrid");
    EXPECT_THAT(disturbancesWhen(
                    rig, {}, [&] { rig.load({9}, 0.5); }, [&] { rig.load({9}, 0); }),
                onlySecondDisturbedBy("foreign load"));
}

TEST(Disturbance, Throttling) {
    Rig rig("hybrid");
    EXPECT_THAT(disturbancesWhen(
                    rig, {}, [&] { rig.os.setFaults({.overheated = true}); }, [&] { rig.os.setFaults({}); }),
                onlySecondDisturbedBy("throttling"));
}

TEST(Disturbance, Suspend) {
    Rig rig("hybrid");
    EXPECT_THAT(disturbancesWhen(rig, {}, [&] { rig.os.resetCounters(600); }), onlySecondDisturbedBy("suspend"));
}

TEST(Disturbance, EveryRunOnAnotherPowerSource) {
    Rig rig("hybrid");
    rig.os.setOnBattery(false);
    const auto unplugged = ElementsAre("power source: mains -> battery");
    EXPECT_THAT(disturbancesWhen(rig, {}, [&] { rig.os.setOnBattery(true); }),
                ElementsAre(IsEmpty(), unplugged, unplugged));
}

TEST(Disturbance, AChargerThatIsOutForAPartOfARun) {
    Rig rig("hybrid");
    rig.os.setOnBattery(false);
    int looks = 0;
    const auto unplugForAWhile = [&] {
        ++looks;
        rig.os.setOnBattery(looks > 10 && looks < 20);
    };
    EXPECT_THAT(disturbancesWhen(rig, {.seconds = 20}, unplugForAWhile), onlySecondDisturbedBy("power source"));
}

TEST(PowerSourceOfAResult, IsAmongItsConditionsWhereItWasRecorded) {
    Rig rig("hybrid");
    const Result unrecorded = rig.begin({});
    rig.os.setOnBattery(false);
    const Result pluggedIn = rig.begin({});
    rig.os.setOnBattery(true);
    const Result onBattery = rig.begin({});
    const auto differences = differencesAmong({environmentOf(pluggedIn), environmentOf(onBattery)});
    ASSERT_EQ(differences.size(), 1U);
    EXPECT_THAT(differences.front().values, ElementsAre("plugged in", "on battery"));
    const auto refusal = [&](const Result& result) {
        return errorOf([&] { checkSameEnvironment(result, onBattery.machine, onBattery.settings); });
    };
    EXPECT_THAT(refusal(pluggedIn), HasSubstr("Power source: plugged in -> on battery"));
    EXPECT_NO_THROW(checkSameEnvironment(unrecorded, onBattery.machine, onBattery.settings));
}

TEST(Disturbance, ASettingThatChangesUnderTheRun) {
    Rig rig("hybrid");
    EXPECT_THAT(
        disturbancesWhen(rig, {}, [&] { rig.os.write(cpuFolder + "/intel_pstate/no_turbo", "1"); }),
        ElementsAre(IsEmpty(), ElementsAre(HasSubstr("turbo: on -> off")), ElementsAre(HasSubstr("turbo: on -> off"))));
}

TEST(Disturbance, OurOwnValueOverwrittenByADaemon) {
    Rig rig("hybrid");
    const auto overwrite = [&] { rig.os.write(cpuFolder + "/cpufreq/policy0/scaling_max_freq", "2000000"); };
    EXPECT_THAT(disturbancesWhen(rig, {.factors = {{"max-mhz", {"3000"}}}}, overwrite),
                onlySecondDisturbedBy("overwritten setting"));
}

TEST(Disturbance, EveryRunAfterASettingWasChangedBetweenRuns) {
    for (const Plan& plan :
         {Plan{.runs = 4, .warmUpRuns = 0}, Plan{.runs = 2, .warmUpRuns = 0, .factors = {{"smt", {"on", "off"}}}}}) {
        Rig rig("hybrid");
        rig.onRun = [&](const turboscope::Run&) { rig.os.write(clocksourceFolder + "current_clocksource", "hpet"); };
        const Result result = rig.run(plan);
        EXPECT_THAT(result.runs[0].disturbances, IsEmpty());
        for (std::size_t later = 1; later < 4; ++later) {
            EXPECT_THAT(result.runs[later].disturbances.texts(),
                        ElementsAre("overwritten setting: clocksource: tsc -> hpet"));
        }
    }
}

TEST(Disturbance, NoKnobDisturbsItsOwnRunsThroughWhatMovesWithIt) {
    for (const char* model : {"i5-650", "hybrid"}) {
        Rig rig(model);
        for (const Knob& knob : listKnobs(rig.os, *rig.machine(), readSettings(rig.os, *rig.machine()))) {
            if (!knob.available() || knob.name.starts_with("sched.")) {
                continue;
            }
            for (const turboscope::Run& run :
                 rig.run({.runs = 2, .seconds = 0.1, .factors = {{knob.name, {"@all"}}}}).runs) {
                EXPECT_THAT(run.disturbances.texts(), IsEmpty()) << model << ' ' << knob.name;
            }
        }
    }
}

TEST(Disturbance, StealTimeAndEscapedAffinity) {
    const MachinePtr machine = Rig("server:1").machine();
    const auto disturbancesOf = [&](float stolenPct, bool left) {
        turboscope::Run run;
        const Sample sample{.durationS = 2, .cpus = {{.busyPct = 100 - stolenPct, .stolenPct = stolenPct}}};
        describeRun(*machine, {.sample = sample, .cpus = {0}, .ownCpuS = 2, .leftItsCpus = left}, run);
        return run.disturbances.texts();
    };
    EXPECT_THAT(disturbancesOf(1, false), IsEmpty());
    EXPECT_THAT(disturbancesOf(10, false), ElementsAre("steal time: 10%"));
    EXPECT_THAT(disturbancesOf(0, true), ElementsAre("escaped affinity"));
}

TEST(Disturbance, DisturbedRunsStayInTheResultAndAreReported) {
    Rig rig("hybrid");
    rig.load({9});
    const Comparison comparison = compareConfigurations(rig.run({.cpus = "0"}));
    EXPECT_EQ(comparison.sets[0].summary.count, 10);
    EXPECT_THAT(comparison.notes, ElementsAre("10 of 10 runs were disturbed by other programs, and still counted."));
}

TEST(Runner, ALongRunKeepsItsEnergyAcrossWrapsOfTheCounter) {
    const Result result = Rig("hybrid").run({.runs = 2, .warmUpRuns = 0, .seconds = 7000});
    EXPECT_NEAR(result.runs[0].joules, 45 * 7000, 100);
}

TEST(Runner, ACancelledExperimentReopensAsProvisionalAndResumesInOrder) {
    const ScratchFolder folder;
    const std::string path = folder.path("result.tscope");
    Rig rig("i5-650");
    const NamedValues before = rig.settings();
    Result result = rig.begin(presetWith("idle-depth", 4));
    std::optional<ResultWriter> writer(std::in_place, path, IfExists::Refuse, result);
    rig.onRun = [&](const turboscope::Run& run) { writer->add(run); };
    rig.cancelled = [&] { return result.runsDone() == 5; };
    rig.resume(result);
    EXPECT_EQ(rig.settings(), before);

    std::ofstream(path, std::ios::app) << R"({"type":"run","arm":1,"rou)"; // As kill -9 may leave it.
    Result reopened = readResultAt(path);
    EXPECT_EQ(reopened.plan, result.plan);
    EXPECT_TRUE(compareConfigurations(reopened).provisional);
    EXPECT_THAT(compareConfigurations(reopened).notes[0], HasSubstr("5 of 12 runs"));

    writer.emplace(path, IfExists::Append, reopened);
    rig.cancelled = [] { return false; };
    rig.resume(reopened);
    Result whole = readResultAt(path);
    EXPECT_FALSE(compareConfigurations(whole).provisional);
    std::erase_if(whole.runs, [](const turboscope::Run& run) { return run.round < 0; });
    const auto turns = scheduleOf(3, 4, 1);
    EXPECT_TRUE(std::equal(turns.begin(), turns.end(), whole.runs.begin(), whole.runs.end(),
                           [](const ScheduledRun& turn, const turboscope::Run& run) {
                               return turn.configuration == run.configuration && turn.round == run.round;
                           }));
}

TEST(Runner, KnobsGoBackToTheUsersWhatIfWhereverItIsCancelledOrFails) {
    for (const bool fails : {false, true}) {
        for (int stopAt = 0; stopAt < 24; stopAt += 3) {
            Rig rig("hybrid");
            rig.changer.set(parseChange("idle-limit=C6"));
            const NamedValues before = rig.settings();
            int looks = 0;
            rig.cancelled = [&] { return looks++ == stopAt && (fails ? throw Error("the disk is full") : true); };
            EXPECT_EQ(errorOf([&] { rig.run(presetWith("turbo-or-latency", 2)); }),
                      fails ? "the disk is full" : "(no error)");
            EXPECT_EQ(rig.settings(), before);
            EXPECT_EQ(rig.changer.changes().size(), 1);
        }
    }
}

TEST(Schedule, EachRoundHasEveryConfigurationOnceInAnOrderThatTheSeedFixes) {
    const auto orderOf = [](std::int64_t seed) {
        std::string order;
        for (const ScheduledRun& turn : scheduleOf(4, 6, seed)) {
            order += static_cast<char>('a' + turn.configuration);
        }
        return order;
    };
    const std::string order = orderOf(7);
    EXPECT_EQ(order, orderOf(7));
    EXPECT_NE(order, orderOf(8));
    for (std::size_t start = 0; start < order.size(); start += 4) {
        EXPECT_THAT(order.substr(start, 4), testing::UnorderedElementsAre('a', 'b', 'c', 'd'));
    }
}

/// How often identical configurations are told apart, on a machine that warms up, wanders and jitters.
double falseAlarmPct(const Strings& configurations, double drift, bool interleaved) {
    constexpr int trials = 600;
    std::mt19937_64 random(2009);
    std::normal_distribution<double> noise;
    Result result{{.shellCommand = "make it", .factors = {{"copy", configurations}}},
                  std::make_shared<Machine>(),
                  std::make_shared<Settings>(),
                  {}};
    int alarms = 0;
    for (int trial = 0; trial < trials; ++trial) {
        auto turns = scheduleOf(configurations.size(), result.plan.runs, trial);
        if (!interleaved) {
            std::stable_sort(turns.begin(), turns.end(),
                             [](ScheduledRun a, ScheduledRun b) { return a.configuration < b.configuration; });
        }
        result.runs.clear();
        double level = 100;
        for (const ScheduledRun& turn : turns) {
            level += drift * (0.2 + noise(random));
            result.runs.push_back({turn.configuration, turn.round, level + noise(random)});
            result.runs.back().joules = level + noise(random);
        }
        // Any claim counts: a star in the table, or a saving of energy.
        const Comparison comparison = compareConfigurations(result);
        const auto starred = [](const ComparedSet& set) { return set.change.difference.significant; };
        const bool claimed = std::any_of(comparison.sets.begin(), comparison.sets.end(), starred);
        const std::string answer = join(answerOf(comparison), " ");
        EXPECT_EQ(contains(answer, "no difference found"), !claimed) << answer;
        alarms += claimed || contains(answer, "On energy") ? 1 : 0;
    }
    return 100.0 * alarms / trials;
}

TEST(Schedule, IdenticalConfigurationsUnderDriftRaiseFewFalseAlarms) {
    for (const double drift : {0.1, 0.5}) {
        EXPECT_LE(falseAlarmPct({"A", "B"}, drift, true), 7) << drift;
    }
    EXPECT_LE(falseAlarmPct({"A", "B", "C", "D"}, 0.1, true), 7);
    EXPECT_GT(falseAlarmPct({"A", "B"}, 0.5, false), 30) << "the drift is too weak to test anything";
}

/// Two runs of a shell line on this machine.
Result runShell(const std::string& line, Plan plan = {}) {
    const auto os = nativeOs();
    plan.shellCommand = line;
    plan.runs = 2;
    plan.settleS = 0;
    Result result{{}, Sampler(*os, {}).machine(), std::make_shared<Settings>(), {}};
    result.plan = resolvePlan(plan, *result.machine, {});
    runExperiment({*os, {}, nullptr, [] { return false; }, [](const Run& /*run*/, double /*secondsLeft*/) {}}, result);
    return result;
}

TEST(Command, APrintedRateIsTheMetric) {
    const Comparison comparison = compareConfigurations(
        runShell("echo {threads}00 queries/s",
                 {.metric = R"((\d+) queries)", .unit = "queries/s", .factors = {{"threads", {"1", "2"}}}}));
    EXPECT_THAT(comparison.sets[1].numbers.values, ElementsAre(200, 200));
    EXPECT_THAT(verdictAgainstBaseline(comparison, comparison.sets[1]),
                AllOf(StartsWith("2 threads are 100%"), HasSubstr("faster")));
}

TEST(Command, PrepareRunsBeforeEveryRunWithTheConfigurationsValues) {
    const ScratchFolder folder;
    const std::string log = shellQuote(folder.path("log"));
    runShell("echo run >>" + log, {.prepare = "echo {word} >>" + log, .factors = {{"word", {"a; b"}}}});
    EXPECT_EQ(fileText(folder.path("log")), "a; b\nrun\na; b\nrun\na; b\nrun\n");
}

TEST(Command, AFailureStopsTheExperimentAndShowsItsOutput) {
    EXPECT_THAT(errorOf([] { runShell("echo no$((1 + 1))rule >&2; exit 3"); }),
                AllOf(HasSubstr("status 3"), HasSubstr("no2rule")));
    EXPECT_THAT(errorOf([] { runShell("true", {.prepare = "exit 4"}); }), HasSubstr("status 4"));
    EXPECT_THAT(errorOf([] { runShell("sleep 600", {.timeoutS = 0.05}); }), HasSubstr("timeout"));
    EXPECT_THAT(errorOf([] { runShell("echo done", {.metric = R"(\d+)"}); }), HasSubstr("no number"));
}

TEST(Command, LaterRunsThatDoNothingGetAWarningThatSuggestsPrepare) {
    Result result{{.shellCommand = "make", .runs = 8},
                  std::make_shared<Machine>(),
                  std::make_shared<Settings>(),
                  {{0, -1, 40, 40}}};
    for (int round = 0; round < 8; ++round) {
        result.runs.push_back({0, round, 0.1, 0.1});
    }
    EXPECT_THAT(compareConfigurations(result).notes, ElementsAre(HasSubstr("--prepare")));
    result.runs[0].wallS = 0.15;
    EXPECT_THAT(compareConfigurations(result).notes, IsEmpty());
}

} // namespace
} // namespace turboscope
