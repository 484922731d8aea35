#include "experiment/tune/search.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <random>

namespace turboscope {
namespace {

const std::vector<std::size_t> levelCounts{2, 2, 3, 3, 4};

/// The logarithm of each configuration's cost is a normal draw for each level, and a sixth of that for each pair of
/// levels.
std::vector<double> drawCosts(std::mt19937_64& random, double effect, std::size_t idleKnobs) {
    const ConfigurationGrid grid(levelCounts);
    std::normal_distribution<double> normal;
    std::map<std::array<std::size_t, 4>, double> draws;
    std::vector<double> costs;
    for (std::size_t configuration = 0; configuration < grid.configurations(); ++configuration) {
        double sum = 0;
        for (std::size_t a = idleKnobs; a < grid.factors(); ++a) {
            for (std::size_t b = a; b < grid.factors(); ++b) {
                const auto [draw, isNew] =
                    draws.try_emplace({a, grid.levelOf(configuration, a), b, grid.levelOf(configuration, b)});
                draw->second = isNew ? normal(random) * effect / (a == b ? 1 : 6) : draw->second;
                sum += draw->second;
            }
        }
        costs.push_back(std::exp(sum));
    }
    return costs;
}

struct Shares {
    double nearBestPct = 0;
    double claimedPct = 0;
    double idleKeptPct = 0; ///< Of the knobs without effect.
    double mostRuns = 0;
};

/// Searches with 2% noise and a fifth of the full grid's 1440 runs. An unconfirmed candidate counts as no change.
Shares searchMany(int searches, double effect, std::size_t idleKnobs = 0) {
    const ConfigurationGrid grid(levelCounts);
    std::mt19937_64 random(2012);
    std::normal_distribution<double> noise(1, 0.02);
    Shares shares;
    for (int seed = 0; seed < searches; ++seed) {
        const std::vector<double> costs = drawCosts(random, effect, idleKnobs);
        std::array<std::vector<double>, 2> confirming;
        const SearchState state = search(grid, {.budgetS = 288}, seed, [&](ScheduledRun turn, const SearchState&) {
            const RunCost cost{costs[turn.configuration] * noise(random), missing, 1};
            if (turn.round >= firstConfirmingRound) {
                confirming.at(turn.configuration == 0 ? 0 : 1).push_back(cost.time);
            }
            return cost;
        });
        const Difference gain = welchDifference(confirming[0], confirming[1]);
        const std::size_t answer = gain.significant && gain.difference < 0 ? state.candidate : 0;
        shares.nearBestPct +=
            costs[answer] <= 1.01 * *std::min_element(costs.begin(), costs.end()) ? 100.0 / searches : 0;
        shares.claimedPct += answer != 0 ? 100.0 / searches : 0;
        for (std::size_t knob = 0; knob < idleKnobs; ++knob) {
            shares.idleKeptPct +=
                grid.levelOf(answer, knob) != 0 ? 100.0 / searches / static_cast<double>(idleKnobs) : 0;
        }
        shares.mostRuns = std::max(shares.mostRuns, state.spentS);
    }
    std::printf("near the best %.1f%%, a gain claimed %.1f%%, idle changes kept %.1f%%, at most %.0f runs\n",
                shares.nearBestPct, shares.claimedPct, shares.idleKeptPct, shares.mostRuns);
    return shares;
}

/// The usual number gives the figures of docs/tuning.md.
int searchCount() {
    const char* given = std::getenv("TURBOSCOPE_SEARCHES");
    return given != nullptr ? std::stoi(given) : 300;
}

TEST(Search, FindsNearlyTheBestInAFifthOfTheRuns) {
    const Shares shares = searchMany(searchCount(), 0.03);
    EXPECT_GE(shares.nearBestPct, 70);
    EXPECT_LE(shares.mostRuns, 288);
}

TEST(Search, SeldomClaimsAGainWhereAllAreEqual) {
    EXPECT_LE(searchMany(searchCount(), 0).claimedPct, 5);
}

TEST(Search, TakesOutChangesThatMakeNoDifference) {
    EXPECT_LE(searchMany(searchCount() / 2, 0.03, 2).idleKeptPct, 5);
}

TEST(Search, KeepsOneOfTwoChangesThatStandInForEachOther) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        const SearchState state =
            search(ConfigurationGrid({2, 2}), {}, seed, [](ScheduledRun turn, const SearchState&) {
                constexpr std::array times{1.0, 0.9, 0.9, 0.899};
                return RunCost{times.at(turn.configuration), missing, 1};
            });
        EXPECT_TRUE(state.candidate == 1 || state.candidate == 2) << state.candidate;
    }
}

TEST(Search, StaysInItsBudgetWhenConfigurationsAreSlowAndTheGridIsLarge) {
    const ConfigurationGrid grid({4, 4, 4, 4, 4});
    for (const double budgetS : {30, 100, 600}) {
        const SearchState state = search(grid, {.budgetS = budgetS}, 1, [&](ScheduledRun turn, const SearchState&) {
            const double seconds = 1 + 0.5 * static_cast<double>(grid.levelOf(turn.configuration, 0)) -
                                   0.1 * static_cast<double>(grid.levelOf(turn.configuration, 3));
            return RunCost{seconds, missing, seconds};
        });
        EXPECT_LE(state.spentS, budgetS);
        EXPECT_EQ(state.stage, SearchStage::Done);
        EXPECT_TRUE(budgetS < 100 || state.candidate == 3 * 4) << state.candidate;
    }
}

} // namespace
} // namespace turboscope
