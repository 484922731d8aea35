#include "experiment/tune/search.h"

#include "base/quantities.h"
#include "experiment/tune/search_statistics.h"

#include <random>

namespace turboscope {
namespace {

using Configurations = std::vector<std::size_t>;

class Search {
public:
    Search(const ConfigurationGrid& grid, const TuningSpec& spec, std::uint64_t seed, const CostOfTurn& costOf)
        : grid_(grid), spec_(spec), costOf_(costOf), random_(seed), statistics_(grid, spec, state_) {}

    SearchState run() {
        warmUp();
        Configurations configurations = explore();
        state_.stage = SearchStage::Narrowing;
        narrow(configurations);
        state_.stage = SearchStage::Pruning;
        prune();
        state_.stage = SearchStage::Confirming;
        confirm();
        state_.stage = SearchStage::Done;
        rank();
        return state_;
    }

private:
    void runOnce(std::size_t configuration, int round) {
        if (state_.failed.contains(configuration)) {
            return;
        }
        const RunCost cost = costOf_({configuration, round}, state_);
        state_.spentS += cost.elapsedS;
        if (cost.failed) {
            state_.failed.insert(configuration);
            state_.costs.erase(configuration);
            return;
        }
        elapsedS_[configuration].add(cost.elapsedS);
        anyElapsedS_.add(cost.elapsedS);
        if (round >= 0) {
            state_.costs[configuration][round] = cost;
        }
    }

    /// Not std::shuffle, whose order differs between libraries: a search must resume anywhere.
    void shuffle(Configurations& configurations) {
        for (std::size_t i = 1; i < configurations.size(); ++i) {
            std::swap(configurations[i], configurations[random_() % (i + 1)]);
        }
    }

    void runRounds(Configurations configurations, int rounds) {
        for (int i = 0; i < rounds && (state_.stage == SearchStage::Confirming || round_ < firstConfirmingRound);
             ++i, ++round_) {
            shuffle(configurations);
            for (const std::size_t configuration : configurations) {
                runOnce(configuration, round_);
            }
        }
    }

    [[nodiscard]] double secondsFor(const Configurations& configurations) const {
        double seconds = 0;
        for (const std::size_t configuration : configurations) {
            seconds += elapsedS_.contains(configuration) ? elapsedS_.at(configuration).value() : anyElapsedS_.value();
        }
        return seconds;
    }

    [[nodiscard]] int roundsIn(double seconds, const Configurations& configurations, int most) const {
        return static_cast<int>(
            std::clamp(knownOr(seconds / secondsFor(configurations), most) + 1e-9, 0.0, static_cast<double>(most)));
    }

    /// What is left once the confirming runs are set aside.
    [[nodiscard]] double spareS(std::size_t likelyWinner) const {
        const double confirmingS = secondsFor({0, likelyWinner});
        return spec_.budgetS - state_.spentS -
               std::clamp(0.25 * spec_.budgetS, 3 * confirmingS, confirmingRounds * confirmingS);
    }

    /// What is left once two pairs of runs for each factor are set aside too, for pruning.
    [[nodiscard]] double searchingS(std::size_t likelyWinner) const {
        const double pairs = grid_.factors() > 1 ? 2.0 * static_cast<double>(grid_.factors()) : 0;
        return spareS(likelyWinner) - std::min(0.3 * spec_.budgetS, 2 * pairs * secondsFor({likelyWinner}));
    }

    /// Under a limit on time, the present settings run in every round, as its yardstick.
    [[nodiscard]] Configurations withBaseline(Configurations configurations) const {
        if (known(spec_.withinPct) && !contains(configurations, 0U)) {
            configurations.push_back(0);
        }
        return configurations;
    }

    void warmUp() {
        runOnce(0, -1);
        if (fewestSearchRuns * state_.spentS > spec_.budgetS) {
            throw Error("a run takes {}, so a search needs a --budget of at least {:.0f} seconds",
                        formatDuration(state_.spentS), std::ceil(fewestSearchRuns * state_.spentS));
        }
    }

    /// Takes from the end of `waiting` the configuration, among the last few, whose levels have been run least.
    std::size_t takeLeastTried(Configurations& waiting,
                               std::map<std::pair<std::size_t, std::size_t>, int>& tried) const {
        constexpr std::ptrdiff_t lookedAt = 8;
        const auto triesOf = [&](std::size_t configuration) {
            int tries = 0;
            for (std::size_t factor = 0; factor < grid_.factors(); ++factor) {
                tries += tried[{factor, grid_.levelOf(configuration, factor)}];
            }
            return tries;
        };
        const auto chosen = std::min_element(waiting.end() - std::min(lookedAt, std::ssize(waiting)), waiting.end(),
                                             [&](std::size_t a, std::size_t b) { return triesOf(a) < triesOf(b); });
        const std::size_t configuration = *chosen;
        waiting.erase(chosen);
        for (std::size_t factor = 0; factor < grid_.factors(); ++factor) {
            ++tried[{factor, grid_.levelOf(configuration, factor)}];
        }
        return configuration;
    }

    /// Runs each configuration once, or as many as half the budget allows, and then the most promising of the others.
    Configurations explore() {
        Configurations waiting;
        for (std::size_t configuration = 1; configuration < grid_.configurations(); ++configuration) {
            if (!spec_.excludedConfigurations.contains(configuration)) {
                waiting.push_back(configuration);
            }
        }
        shuffle(waiting);
        std::map<std::pair<std::size_t, std::size_t>, int> tried;
        Configurations configurations{0};
        runOnce(0, 0);
        const auto fits = [&](double share) {
            return state_.spentS + anyElapsedS_.value() <= share * spec_.budgetS &&
                   searchingS(0) >= anyElapsedS_.value();
        };
        while (!waiting.empty() && (state_.costs.size() + state_.failed.size() < 2 ||
                                    fits(waiting.size() > configurations.size() / 4 ? 0.45 : 0.55))) {
            runOnce(configurations.emplace_back(takeLeastTried(waiting, tried)), 0);
        }
        for (const std::size_t configuration : statistics_.mostPromising(waiting, configurations.size() / 4 + 1)) {
            if (fits(0.55)) {
                runOnce(configurations.emplace_back(configuration), 0);
            }
        }
        round_ = 1;
        return configurations;
    }

    void sortByScore(Configurations& configurations) const {
        std::map<std::size_t, double> scores;
        for (const std::size_t configuration : configurations) {
            scores[configuration] = statistics_.score(configuration);
        }
        std::ranges::stable_sort(configurations,
                                 [&](std::size_t a, std::size_t b) { return scores.at(a) < scores.at(b); });
    }

    /// Drops the worse half or more at each stage, and gives the rest more runs.
    void narrow(Configurations& configurations) {
        constexpr std::array<std::pair<int, double>, 4> roundsAndShares{{{1, 0.33}, {2, 0.44}, {3, 0.55}, {4, 0.9}}};
        constexpr std::size_t fewestKept = 4;
        for (const auto& [rounds, share] : roundsAndShares) {
            std::erase_if(configurations,
                          [&](std::size_t configuration) { return state_.failed.contains(configuration); });
            configurations = configurations.empty() ? Configurations{0} : configurations;
            sortByScore(configurations);
            const double seconds = share * searchingS(configurations.front());
            Configurations kept(configurations.begin(),
                                configurations.begin() +
                                    static_cast<std::ptrdiff_t>(std::min(
                                        configurations.size(), std::max((configurations.size() + 1) / 2, fewestKept))));
            while (kept.size() > 2 && roundsIn(seconds, withBaseline(kept), rounds) < rounds) {
                kept.pop_back();
            }
            if (const int possible = roundsIn(seconds, withBaseline(kept), rounds); possible > 0) {
                configurations = kept;
                runRounds(withBaseline(configurations), possible);
            }
        }
        configurations = withBaseline(configurations);
        std::erase_if(configurations, [&](std::size_t configuration) {
            return state_.failed.contains(configuration) || !statistics_.fastEnough(configuration);
        });
        sortByScore(configurations);
        state_.candidate = configurations.empty() ? 0 : configurations.front();
    }

    [[nodiscard]] std::vector<std::size_t> removableFactors() const {
        std::vector<std::size_t> factors;
        for (std::size_t factor = 0; factor < grid_.factors(); ++factor) {
            if (grid_.levelOf(state_.candidate, factor) != 0 &&
                !spec_.excludedConfigurations.contains(grid_.putBack(state_.candidate, factor))) {
                factors.push_back(factor);
            }
        }
        return factors;
    }

    /// Runs the candidate against itself without this change, in at most `share` of the time that is spare.
    void runWithout(std::size_t factor, double share) {
        constexpr int mostRounds = 6;
        const Configurations pair = withBaseline({state_.candidate, grid_.putBack(state_.candidate, factor)});
        const double seconds = spareS(state_.candidate);
        runRounds(pair, std::max(roundsIn(share * seconds, pair, mostRounds), roundsIn(seconds, pair, 1)));
    }

    /// Tests one change at a time, the least promising first, since a change may gain nothing only while another is in
    /// force.
    void prune() {
        constexpr double negligibleGain = 0.003;
        std::multimap<double, std::size_t> byGain;
        for (const std::size_t factor : removableFactors()) {
            byGain.emplace(knownOr(statistics_.gainFrom(state_.candidate, factor).value, 0), factor);
        }
        auto left = static_cast<double>(byGain.size());
        std::map<std::size_t, std::size_t> testedIn;
        for (const auto& [expected, factor] : byGain) {
            const std::size_t without = grid_.putBack(state_.candidate, factor);
            // The last change is left to the confirming runs, which decide on just that.
            if (without == 0 || spec_.excludedConfigurations.contains(without)) {
                continue;
            }
            runWithout(factor, 1 / left--);
            testedIn[factor] = state_.candidate;
            const Estimate gain = statistics_.gainFrom(state_.candidate, factor);
            // A gain that is merely not significant stays: taking those out would throw real ones away.
            if (gain.value < std::max(negligibleGain, std::sqrt(gain.variance) / 2) &&
                !state_.failed.contains(without) && statistics_.fastEnough(without)) {
                state_.candidate = without;
            }
        }
        // What a kept change contributes is measured beside the changes that are left.
        const std::vector<std::size_t> kept = removableFactors();
        for (const std::size_t factor : kept) {
            if (kept.size() > 1 && testedIn[factor] != state_.candidate) {
                runWithout(factor, 1 / static_cast<double>(kept.size()));
            }
        }
    }

    void confirm() {
        constexpr int fewestRounds = 3;
        state_.candidate = state_.failed.contains(state_.candidate) ? 0 : state_.candidate;
        if (state_.candidate != 0) {
            const Configurations pair{0, state_.candidate};
            round_ = firstConfirmingRound;
            runRounds(pair, std::max(roundsIn(spec_.budgetS - state_.spentS, pair, confirmingRounds), fewestRounds));
        }
    }

    void rank() {
        for (const auto& [configuration, rounds] : state_.costs) {
            state_.ranking.push_back(configuration);
        }
        sortByScore(state_.ranking);
    }

    const ConfigurationGrid& grid_;
    const TuningSpec& spec_;
    const CostOfTurn& costOf_;
    std::mt19937_64 random_;
    SearchState state_;
    SearchStatistics statistics_;
    std::map<std::size_t, Mean> elapsedS_;
    Mean anyElapsedS_;
    int round_ = 0;
};

} // namespace

ConfigurationGrid::ConfigurationGrid(std::vector<std::size_t> levelCounts)
    : counts_(std::move(levelCounts)), strides_(counts_.size(), 1) {
    for (std::size_t factor = counts_.size(); factor-- > 1;) {
        strides_[factor - 1] = strides_[factor] * counts_[factor];
    }
}

SearchState search(const ConfigurationGrid& grid, const TuningSpec& spec, std::uint64_t seed,
                   const CostOfTurn& costOf) {
    return Search(grid, spec, seed, costOf).run();
}

} // namespace turboscope
