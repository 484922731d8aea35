#include "experiment/plan/plan_summary.h"
#include "support/rig.h"

namespace turboscope {
namespace {

TEST(PlanFile, SurvivesARoundTrip) {
    std::vector<Plan> plans{{.name = "a \"quoted\" näme\n",
                             .description = "\\ \t ''' \x1b",
                             .command = {"make", "-j{threads}", ""},
                             .prepare = "rm -f *.o",
                             .cpus = "0-3",
                             .metric = R"((\d+) ms)",
                             .unit = "ms",
                             .better = Better::Lower,
                             .view = View::Curve,
                             .runs = 15,
                             .warmUpRuns = 0,
                             .seconds = 0.1,
                             .settleS = 1e-5,
                             .timeoutS = 7200,
                             .seed = -(std::int64_t{1} << 62U) + 1,
                             .factors = {{"threads", {"1", "2"}}, {"turbo", {"on"}}}},
                            {.shellCommand = "a | b"}};
    for (const std::string& name : presetNames()) {
        plans.push_back(presetWith(name, 3));
    }
    for (const Plan& plan : plans) {
        EXPECT_EQ(planFrom(toToml(plan)), plan) << toToml(plan);
    }
}

TEST(PlanFile, TakesNumbersWithoutQuotesAndWindowsLineEnds) {
    const Plan plan = planFrom("\xEF\xBB\xBF"
                               "cpus = 0\r\n[[factor]]\r\nname = 'n'\r\nvalues = [1, 0.5, 9007199254740993]\r\n");
    EXPECT_EQ(plan.cpus, "0");
    EXPECT_THAT(plan.factors.at(0).values, ElementsAre("1", "0.5", "9007199254740993"));
}

TEST(PlanFile, TakesQuotedNumbersAndChoicesInAnyCase) {
    EXPECT_EQ(planFrom("runs = '12'\nseconds = '0.5'\nview = 'Curve'"),
              (Plan{.view = View::Curve, .runs = 12, .seconds = 0.5}));
}

TEST(PlanFile, AMistakeIsNamedWithItsLine) {
    for (const auto& [line, message] :
         NamedValues{{"rnus = 3", "'rnus' is not a key"},
                     {"runs = 'many'", "must be a number"},
                     {"runs = 2.5", "must be a whole number"},
                     {"better = 'more'", "one of lower, higher"},
                     {"[factor]", "[[factor]]"},
                     {"[[factor]]\nname = 'n'\nvalues = [1]\nruns = 3", "above the first"},
                     {"seconds = 0,5", "decimal point"},
                     {"runs\u00A0= 3", "no-break space"},
                     {"```", "backticks"},
                     {"runs = true", "must be a number"},
                     {"workload = integer", "text goes in quotes"},
                     {"workload = “aes”", "straight quotes"},
                     {R"(metric = "\d+")", "single quotes"}}) {
        const std::string toml = "name = 'x'\n" + line;
        EXPECT_THAT(errorOf([&] { planFrom(toml); }), AllOf(StartsWith("plan.toml:2: "), HasSubstr(message)));
    }
    EXPECT_THAT(errorOf([] { planFrom("# nothing\n"); }), HasSubstr("empty"));
}

TEST(PlanFile, AStoredPlanMayHaveALaterReleasesKeys) {
    EXPECT_EQ(planFrom("later = 1\n[[factor]]\nname = 'n'\nvalues = [1]\nlater = 2", UnknownKeys::Skip).factors.size(),
              1);
}

TEST(PlanFile, VersionOneAlwaysOpens) {
    const Plan plan = planFrom(fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/experiment-v1.toml"));
    EXPECT_EQ(plan.shellCommand, "echo {size}{threads} ms");
    EXPECT_EQ(plan.better, Better::Lower);
    EXPECT_EQ(configurationsOf(plan).size(), 4);
    EXPECT_NO_THROW(checkPlan(plan));
}

TEST(Plan, WhatCannotRunIsRefusedBeforeTheStart) {
    const Strings many{"1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13"};
    for (const auto& [plan, message] : std::vector<std::pair<Plan, std::string>>{
             {{.runs = 1}, "runs must be"},
             {{.seconds = missing}, "a run must last"},
             {{.metric = "x"}, "there is no command"},
             {{.workload = "nonesuch"}, "not a workload"},
             {{.shellCommand = "true"}, "simulated machine"},
             {{.cpus = "0,99"}, "CPU 99"},
             {{.cpus = "@classes"}, "belongs in a factor"},
             {{.factors = {{"cpus", {"@all"}}}}, "@each-core"},
             {{.factors = {{"trubo", {"on"}}}}, "not a knob"},
             {{.factors = {{"turbo", {"on", "on"}}}}, "values that differ"},
             {{.factors = {{"turbo", {"on"}}, {"turbo", {"off"}}}}, "twice"},
             {{.factors = {{"idle-limit", {"C7"}}}}, "C6, C10"},
             {{.factors = {{"threads", {"0"}}}}, "not a number of threads"},
             {{.factors = {{"cpus", many}, {"threads", many}, {"copy", many}}}, "2048 configurations"}}) {
        const Plan& refused = plan;
        EXPECT_THAT(errorOf([&] { Rig("hybrid").begin(refused); }), HasSubstr(message));
    }
}

TEST(Plan, DoubtfulChoicesGetAWarning) {
    EXPECT_THAT(warningsOf({.runs = 8}), IsEmpty());
    EXPECT_THAT(warningsOf({.runs = 7}), ElementsAre(HasSubstr("fewer than 8")));
    EXPECT_THAT(warningsOf({.command = {"make"}, .factors = {{"threads", {"1", "2"}}}}),
                ElementsAre(HasSubstr("{threads}")));
}

TEST(Plan, PlaceholdersAreFilledInOnceAndQuotedForTheShell) {
    const MachinePtr machine = Rig("hybrid").machine();
    Plan plan{.command = {"x", "{threads}", "{cpus}", "{word}", "{other}"},
              .cpus = "0,2-3",
              .factors = {{"word", {"{cpus} $x"}}}};
    EXPECT_THAT(loadOf(plan, configurationsOf(plan)[0], *machine).command,
                ElementsAre("x", "3", "0,2-3", "{cpus} $x", "{other}"));
    plan.useCommand({}, "make -j${threads} {word} ${HOME}");
    EXPECT_EQ(loadOf(plan, configurationsOf(plan)[0], *machine).command.at(2), "make -j3 '{cpus} $x' ${HOME}");
}

TEST(Plan, ANoiseCheckRunsTheFirstConfigurationAgainstItself) {
    Plan plan{.factors = {{"turbo", {"on", "off"}}}};
    plan.makeNoiseCheck();
    const auto configurations = configurationsOf(plan);
    ASSERT_EQ(configurations.size(), 2);
    EXPECT_EQ(changesOf(configurations[0]), changesOf(configurations[1]));
    EXPECT_EQ(configurations[0].row, configurations[1].row);
}

} // namespace
} // namespace turboscope
