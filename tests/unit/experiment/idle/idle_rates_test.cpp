#include "idle_rig.h"

#include "experiment/idle/idle_answer.h"

#include <random>

// How often the search is right on a noisy machine. --gtest_repeat with --gtest_shuffle gives each repeat other seeds.
namespace turboscope {
namespace {

constexpr std::size_t candidatesInStudy = 16;

/// Whether a search proves exactly the blockers, which have these ceilings and are drawn from the candidates.
bool findsExactly(const std::string& model, const std::vector<int>& ceilings, unsigned number) {
    const int shuffled = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
    const unsigned seed = 1000 * shuffled + number;
    std::mt19937 random(seed);
    std::map<std::size_t, int> blockers;
    while (blockers.size() < ceilings.size()) {
        const int ceiling = ceilings[blockers.size()];
        blockers.emplace(random() % candidatesInStudy, ceiling);
    }
    IdleRig rig(model, candidatesInStudy, blockers);
    rig.os.setNoise({.seed = seed, .watts = 0.25, .sleepPct = 5});
    rig.os.sleep(static_cast<double>(random() % 600)); // The model's own noise follows the time.
    const IdleOutcome outcome = rig.run(rig.plan({.seed = seed}));
    std::set<std::string> expected;
    for (const auto& [index, ceiling] : blockers) {
        expected.insert(rig.knobs[index]);
    }
    const bool exact = outcome.complete() && provenKnobsOf(outcome) == expected;
    if (!exact) {
        fmt::print("Seed {} has {} blockers, but: {}\n  {}\n", seed, expected.size(), idleAnswerOf(outcome).front(),
                   join(mapped(outcome.search.windows, describeWindow), "\n  "));
    }
    return exact;
}

TEST(IdleSearchRates, FindsTheExactSetOfOneToThreeBlockers) {
    const std::vector<std::vector<int>> kinds{{2}, {2, 2}, {2, 6}, {3, 3, 3}, {2, 6, 8}};
    constexpr unsigned searches = 20;
    unsigned exact = 0;
    for (unsigned i = 0; i < searches; ++i) {
        exact += findsExactly("hybrid", kinds[i % kinds.size()], i) ? 1 : 0;
    }
    fmt::print("exact in {} of {}\n", exact, searches);
    EXPECT_GE(exact, 0.95 * searches);
}

TEST(IdleSearchRates, FindsTheExactSetByWattsAlone) {
    constexpr unsigned searches = 6;
    unsigned exact = 0;
    for (unsigned i = 0; i < searches; ++i) {
        exact += findsExactly("x3d", std::vector<int>(1 + i % 3, 2), 200 + i) ? 1 : 0;
    }
    fmt::print("exact by watts in {} of {}\n", exact, searches);
    EXPECT_GE(exact, searches - 1);
}

TEST(IdleSearchRates, SeldomClaimsASavingWithoutABlocker) {
    constexpr unsigned searches = 40;
    unsigned wrong = 0;
    for (unsigned i = 0; i < searches; ++i) {
        wrong += findsExactly("hybrid", {}, 100 + i) ? 0 : 1;
    }
    fmt::print("claimed in {} of {}\n", wrong, searches);
    EXPECT_LE(wrong, 0.05 * searches);
}

} // namespace
} // namespace turboscope
