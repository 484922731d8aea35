#include "experiment/tune/search.h"

#include "base/quantities.h"
#include "experiment/tune/search_statistics.h"

#include <random>

namespace turboscope {
namespace {

using Configurations = std::vector<std::size_t>;

constexpr int fewestConfirmingRounds = 3;

class Search {
public:
    Search(const ConfigurationGrid& grid, const TuningSpec& spec, std::uint64_t seed, const CostOfTurn& costOf)
        : grid_(grid), spec_(spec), costOf_(costOf), random_(seed), statistics_(grid, spec, state_) {}

    /// Counts runs that it did not ask for. The confirming ones are set aside until the choice is made.
    void takeOver(const std::vector<StoredRun>& stored) {
        tookOver_ = true;
        state_.costs.try_emplace(0); // A damaged file may have lost its runs.
        for (const StoredRun& run : stored) {
            round_ = std::max(round_, run.turn.round);
            state_.spentS += run.cost.elapsedS;
            if (run.turn.round < firstConfirmingRound) {
                record(run.turn, run.cost);
            } else {
                storedConfirming_.push_back(run);
            }
        }
    }

    SearchState run() {
        if (state_.costs.empty()) {
            warmUp();
        }
        Configurations configurations = round_ == 0 ? explore() : mostRun();
        ++round_;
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
    [[nodiscard]] bool hasRun(std::size_t configuration, int round) const {
        return state_.costs.contains(configuration) && state_.costs.at(configuration).contains(round);
    }

    void record(ScheduledRun turn, const RunCost& cost) {
        if (cost.failed || state_.failed.contains(turn.configuration)) {
            state_.failed.insert(turn.configuration);
            state_.costs.erase(turn.configuration);
            return;
        }
        elapsedS_[turn.configuration].add(cost.elapsedS);
        anyElapsedS_.add(cost.elapsedS);
        if (turn.round >= 0) {
            state_.costs[turn.configuration][turn.round] = cost;
        }
    }

    void runOnce(std::size_t configuration, int round) {
        if (!state_.failed.contains(configuration) && !hasRun(configuration, round)) {
            const RunCost cost = costOf_({configuration, round}, state_);
            state_.spentS += cost.elapsedS;
            record({configuration, round}, cost);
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
               std::clamp(0.25 * spec_.budgetS, fewestConfirmingRounds * confirmingS, confirmingRounds * confirmingS);
    }

    /// What is left once the runs that test each change are set aside too.
    [[nodiscard]] double searchingS(std::size_t likelyWinner) const {
        constexpr double runsForEachFactor = 16;
        const double runs = grid_.factors() > 1 ? runsForEachFactor * static_cast<double>(grid_.factors()) : 0;
        return spareS(likelyWinner) - std::min(0.3 * spec_.budgetS, runs * secondsFor({likelyWinner}));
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

    /// Takes out of `waiting` those that hold a change which was hopeless alone.
    Configurations takeHopeless(Configurations& waiting, const Configurations& explored) const {
        auto end = waiting.end();
        for (const std::size_t alone : explored) {
            if (grid_.changedFactors(alone).size() == 1 && statistics_.isHopeless(alone)) {
                const std::size_t factor = grid_.changedFactors(alone).front();
                end = std::stable_partition(waiting.begin(), end, [&](std::size_t configuration) {
                    return grid_.levelOf(configuration, factor) != grid_.levelOf(alone, factor);
                });
            }
        }
        Configurations hopeless(end, waiting.end());
        waiting.erase(end, waiting.end());
        return hopeless;
    }

    /// Runs each change alone, then each combination or as many as a third of the budget allows, and then the most
    /// promising of the others.
    Configurations explore() {
        constexpr double sampleShare = 0.33;
        constexpr double wholeShare = 0.42;
        Configurations configurations{0};
        Configurations alone;
        Configurations waiting;
        for (std::size_t configuration = 1; configuration < grid_.configurations(); ++configuration) {
            if (hasRun(configuration, 0) || state_.failed.contains(configuration)) {
                configurations.push_back(configuration);
            } else if (!spec_.excludedConfigurations.contains(configuration)) {
                (grid_.changedFactors(configuration).size() == 1 ? alone : waiting).push_back(configuration);
            }
        }
        shuffle(alone);
        shuffle(waiting);
        std::map<std::pair<std::size_t, std::size_t>, int> tried;
        runOnce(0, 0);
        const auto staysWithin = [&](double share) {
            return state_.spentS + anyElapsedS_.value() <= share * spec_.budgetS;
        };
        const auto fits = [&](double share) {
            return configurations.size() < 2 || (staysWithin(share) && searchingS(0) >= anyElapsedS_.value());
        };
        // A single change needs no time for pruning.
        while (!alone.empty() && (configurations.size() < 2 || staysWithin(wholeShare))) {
            runOnce(configurations.emplace_back(takeLeastTried(alone, tried)), 0);
        }
        Configurations hopeless = takeHopeless(waiting, configurations);
        while (!waiting.empty() && fits(waiting.size() > configurations.size() / 4 ? sampleShare : wholeShare)) {
            runOnce(configurations.emplace_back(takeLeastTried(waiting, tried)), 0);
        }
        for (const std::size_t configuration : statistics_.mostPromising(waiting, configurations.size() / 4 + 1)) {
            if (fits(wholeShare)) {
                runOnce(configurations.emplace_back(configuration), 0);
            }
        }
        while (!hopeless.empty() && fits(sampleShare)) {
            runOnce(configurations.emplace_back(takeLeastTried(hopeless, tried)), 0);
        }
        return configurations;
    }

    /// Those that the runs taken over had kept in the race. One that was dropped early may owe its mean to luck.
    [[nodiscard]] Configurations mostRun() const {
        std::size_t mostRuns = 0;
        for (const auto& [configuration, rounds] : state_.costs) {
            mostRuns = std::max(mostRuns, configuration == 0 ? 0 : rounds.size());
        }
        Configurations configurations = keysOf(state_.costs);
        std::erase_if(configurations,
                      [&](std::size_t configuration) { return 2 * state_.costs.at(configuration).size() < mostRuns; });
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
        int lastRoundOfStage = 0;
        for (const auto& [rounds, share] : roundsAndShares) {
            lastRoundOfStage += rounds;
            if (round_ > lastRoundOfStage) { // The runs taken over are past it.
                continue;
            }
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
        state_.candidate = bestOf(withBaseline(configurations));
    }

    /// Of those that are fast enough; else the present settings.
    [[nodiscard]] std::size_t bestOf(Configurations configurations) const {
        std::erase_if(configurations, [&](std::size_t configuration) {
            return state_.failed.contains(configuration) || !statistics_.fastEnough(configuration);
        });
        sortByScore(configurations);
        return configurations.empty() ? 0 : configurations.front();
    }

    /// The candidate's changes that can be taken out and are yet to be tested, the least promising first. A last change
    /// is left to the confirming runs, which decide on just that.
    [[nodiscard]] std::vector<std::size_t> untestedFactors() const {
        std::multimap<double, std::size_t> byGain;
        for (const std::size_t factor : grid_.changedFactors(state_.candidate)) {
            const std::size_t without = grid_.putBack(state_.candidate, factor);
            if (without != 0 && !state_.testedIn.contains(factor) && !state_.failed.contains(without) &&
                !spec_.excludedConfigurations.contains(without)) {
                const double gainAlone = knownOr(statistics_.gainFrom(state_.candidate - without, factor).value, 0);
                byGain.emplace(knownOr(statistics_.gainFrom(state_.candidate, factor).value, gainAlone), factor);
            }
        }
        return mapped(byGain, [](const auto& each) { return each.second; });
    }

    /// Runs the candidate against itself without this change. The `later` changes promise more, so it gets no runs
    /// unless there is time for theirs too.
    void runWithout(std::size_t factor, double later) {
        constexpr double fewestRounds = 2;
        constexpr double mostRounds = 14;
        const Configurations pair{state_.candidate, grid_.putBack(state_.candidate, factor)};
        // The present settings only show whether what is left is fast enough, so every other round will do.
        const double roundS = (secondsFor(pair) + secondsFor(withBaseline(pair))) / 2;
        // Runs taken over may have left no time for this. Fewer confirming runs are better than losing a real gain.
        const double leftS = spec_.budgetS - state_.spentS - fewestConfirmingRounds * secondsFor({0, state_.candidate});
        const double leastS = tookOver_ ? std::min(leftS, 4 * (later + 1) * roundS) : 0;
        const double spareRounds = knownOr(std::max(spareS(state_.candidate), leastS) / roundS, 0);
        const double rounds =
            std::min(spareRounds - later * std::clamp(spareRounds / (later + 1), 3.0, 4.0), mostRounds);
        for (int done = 0;
             std::max(done + 1.0, fewestRounds) <= rounds && !statistics_.isSettled(state_.candidate, factor); ++done) {
            runRounds(done % 2 == 0 ? withBaseline(pair) : pair, 1);
        }
    }

    /// Runs taken over may end as the confirming begins, before they name a candidate. No change can be tested then.
    [[nodiscard]] bool isTooLateToTest(std::size_t without) const {
        return storedConfirming_.size() == 1 && storedConfirming_.front().turn.configuration == 0 &&
               !known(differenceInSharedRounds(state_, without, state_.candidate, spec_.goal).margin);
    }

    /// One at a time, since a change may gain nothing only while another is in force.
    void dropUnprovenChanges() {
        state_.testedIn.clear();
        for (auto factors = untestedFactors(); !factors.empty(); factors = untestedFactors()) {
            const std::size_t factor = factors.front();
            const std::size_t without = grid_.putBack(state_.candidate, factor);
            runWithout(factor, static_cast<double>(factors.size() - 1));
            if (statistics_.isShownToHelp(state_.candidate, factor) || isTooLateToTest(without)) {
                state_.testedIn[factor] = state_.candidate;
            } else if (!state_.failed.contains(without)) {
                state_.candidate = without;
            }
        }
        std::erase_if(state_.testedIn, [&](const auto& test) { return test.second == state_.candidate; });
    }

    /// Where what is left of a candidate is too slow, the next best takes its place.
    void prune() {
        Configurations others = keysOf(state_.costs);
        while (true) {
            std::erase(others, state_.candidate);
            dropUnprovenChanges();
            if (statistics_.fastEnough(state_.candidate)) {
                return;
            }
            state_.candidate = bestOf(others);
        }
    }

    /// A candidate that has had a confirming run stays, or those runs would take part in choosing another.
    void takeOverConfirming() {
        for (const StoredRun& run : storedConfirming_) {
            record(run.turn, run.cost);
            if (run.turn.configuration != 0 && run.turn.configuration != state_.candidate) {
                state_.candidate = run.turn.configuration;
                state_.testedIn.clear();
            }
        }
    }

    void confirm() {
        takeOverConfirming();
        state_.candidate = state_.failed.contains(state_.candidate) ? 0 : state_.candidate;
        if (state_.candidate == 0) {
            return;
        }
        const Configurations pair{0, state_.candidate};
        round_ = firstConfirmingRound;
        if (!storedConfirming_.empty()) {
            round_ = storedConfirming_.back().turn.round;
            runRounds(pair, 1); // It may lack its second run.
        }
        const int done = round_ - firstConfirmingRound;
        const int fitting = roundsIn(spec_.budgetS - state_.spentS, pair, std::max(confirmingRounds - done, 0));
        runRounds(pair, std::max(fitting, fewestConfirmingRounds - done));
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
    std::vector<StoredRun> storedConfirming_;
    bool tookOver_ = false;
    int round_ = 0;
};

/// Thrown to leave a search that asks for another run than the one that was stored next.
struct LeftStoredRuns {};

/// The same search as if it had never stopped. Nothing, and no new run, unless it asks for just the stored runs first.
std::optional<SearchState> replaySearch(const ConfigurationGrid& grid, const TuningSpec& spec, std::uint64_t seed,
                                        const CostOfTurn& costOf, const std::vector<StoredRun>& stored) {
    auto next = stored.begin();
    const CostOfTurn storedFirst = [&](ScheduledRun turn, const SearchState& state) {
        if (next == stored.end()) {
            return costOf(turn, state);
        }
        if (next->turn.configuration != turn.configuration || next->turn.round != turn.round) {
            throw LeftStoredRuns();
        }
        return (next++)->cost;
    };
    try {
        const SearchState end = Search(grid, spec, seed, storedFirst).run();
        return next == stored.end() ? std::optional(end) : std::nullopt;
    } catch (const LeftStoredRuns&) {
        return std::nullopt;
    }
}

} // namespace

ConfigurationGrid::ConfigurationGrid(std::vector<std::size_t> levelCounts)
    : counts_(std::move(levelCounts)), strides_(counts_.size(), 1) {
    for (std::size_t factor = counts_.size(); factor-- > 1;) {
        strides_[factor - 1] = strides_[factor] * counts_[factor];
    }
}

std::vector<std::size_t> ConfigurationGrid::changedFactors(std::size_t configuration) const {
    std::vector<std::size_t> changed;
    for (std::size_t factor = 0; factor < factors(); ++factor) {
        if (levelOf(configuration, factor) != 0) {
            changed.push_back(factor);
        }
    }
    return changed;
}

SearchState search(const ConfigurationGrid& grid, const TuningSpec& spec, std::uint64_t seed, const CostOfTurn& costOf,
                   const std::vector<StoredRun>& stored) {
    if (const auto end = replaySearch(grid, spec, seed, costOf, stored)) {
        return *end;
    }
    Search successor(grid, spec, seed, costOf);
    successor.takeOver(stored);
    return successor.run();
}

} // namespace turboscope
