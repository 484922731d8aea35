#include "experiment/compare/answer.h"
#include "support/rig.h"

namespace turboscope {
namespace {

Strings answerOfResult(const Result& result) {
    return answerOf(pooledByClass(compareConfigurations(result)));
}

TEST(Headline, SaysThatSeparateResultsWereNotInterleavedAndNamesNoWinner) {
    const auto timed = [](double seconds) {
        return Result{{.shellCommand = "make it", .runs = 3},
                      std::make_shared<Machine>(),
                      std::make_shared<Settings>(),
                      {{0, 0, seconds}, {0, 1, seconds + 0.11}, {0, 2, seconds - 0.13}}};
    };
    for (const double seconds : {10.0, 11.0, 12.0}) {
        EXPECT_THAT(answerOf(compare({comparedFileOf(timed(11), "a"), comparedFileOf(timed(seconds), "b")})).front(),
                    AllOf(HasSubstr("not interleaved"), Not(HasSubstr("wins"))));
    }
    for (const char* name : {"affinity", "best-core", "idle-depth", "scaling", "turbo-ladder"}) {
        const Result result = Rig("i5-650").run(presetWith(name, 3));
        EXPECT_THAT(answerOf(pooledByClass(compare({{"a", result, "old"}, {"b", result, "new"}}))).front(),
                    HasSubstr("not interleaved"))
            << name;
        EXPECT_THAT(answerOfResult(result), Each(Not(HasSubstr("interleaved")))) << name;
    }
}

TEST(Headline, OfTheLadderGoesOnToAllCpusAndNamesEachKind) {
    EXPECT_THAT(answerOfResult(Rig("hybrid").run(presetWith("turbo-ladder", 2))).front(),
                AllOf(HasSubstr("4.80 GHz with 1 P core busy, and 4.17 GHz with 4 P cores"),
                      HasSubstr("With all 16 CPUs busy, the P cores run at 3.21 GHz and the E cores run at 2.")));
    const Plan plan = Rig("server:192").begin(presetWith("turbo-ladder", 2)).plan;
    EXPECT_EQ(plan.factors[1].values.back(), "0-191");
}

TEST(Headline, OfTheRankingHasTheBestCoreOfEachKind) {
    Result result = Rig("hybrid").run(presetWith("best-core", 4));
    for (turboscope::Run& run : result.runs) {
        run.value += run.ranOn == CpuSet{2} || run.ranOn == CpuSet{11} ? 100 : 0;
    }
    EXPECT_THAT(answerOfResult(result),
                ElementsAre(StartsWith("CPU 2 did best of the P cores"), StartsWith("CPU 11 did best of the E cores")));
    for (const ComparedSet& set : compareConfigurations(result).sets) {
        EXPECT_LT(std::abs(knownOr(set.change.difference.percent, 0)), 3) << set.numbers.name;
    }
}

TEST(Headline, OfAffinityClaimsNoCostThatItsRunsDoNotShow) {
    EXPECT_THAT(answerOfResult(Rig("hybrid").run(presetWith("affinity", 4))).front(),
                HasSubstr("Sharing a core costs a thread 38%"));
    Result result = Rig("hybrid").run(presetWith("affinity", 2));
    for (turboscope::Run& run : result.runs) {
        run.value *= run.round == 0 ? 1.04 : 0.96;
    }
    EXPECT_THAT(answerOfResult(result), ElementsAre(HasSubstr("no difference found")));
}

TEST(Headline, NamesNoWinnerThatAnotherCannotBeToldFrom) {
    const Strings answer = answerOfResult(Rig("i5-650").run(presetWith("scaling", 3)));
    EXPECT_THAT(answer.front(), AllOf(HasSubstr("and lead at"), HasSubstr("could not be told apart from them")));
}

} // namespace
} // namespace turboscope
