#pragma once

#include "experiment/plan/configurations.h"
#include "experiment/tune/tuning_spec.h"

#include <functional>

// The search for the best configuration of a grid. It knows no machine: it asks for runs, and the same answers always
// lead to the same questions.
namespace turboscope {

/// What one run cost. Time and energy are for the same amount of work in every run.
struct RunCost {
    double time = missing;
    double energy = missing;
    double elapsedS = 0; ///< What it took from the budget.
    bool failed = false;

    [[nodiscard]] double of(Goal goal) const {
        if (goal == Goal::EnergyDelay) {
            return time * energy;
        }
        return goal == Goal::Time ? time : energy;
    }
};

/// Configurations are numbered with the last factor changing fastest. Level 0 of each factor is its present value.
class ConfigurationGrid {
public:
    explicit ConfigurationGrid(std::vector<std::size_t> levelCounts);

    [[nodiscard]] std::size_t configurations() const {
        return strides_.empty() ? 1 : strides_.front() * counts_.front();
    }
    [[nodiscard]] std::size_t factors() const { return counts_.size(); }
    [[nodiscard]] std::size_t levelOf(std::size_t configuration, std::size_t factor) const {
        return configuration / strides_[factor] % counts_[factor];
    }
    /// The configuration with that factor at its present value.
    [[nodiscard]] std::size_t putBack(std::size_t configuration, std::size_t factor) const {
        return configuration - levelOf(configuration, factor) * strides_[factor];
    }
    /// The factors that are not at their present value.
    [[nodiscard]] std::vector<std::size_t> changedFactors(std::size_t configuration) const;

private:
    std::vector<std::size_t> counts_;
    std::vector<std::size_t> strides_;
};

enum class SearchStage { Exploring, Narrowing, Pruning, Confirming, Done };

struct SearchState {
    SearchStage stage = SearchStage::Exploring;
    double spentS = 0;
    std::map<std::size_t, std::map<int, RunCost>> costs; ///< By configuration and round.
    std::set<std::size_t> failed;                        ///< These configurations have no costs, and are not run again.
    std::vector<std::size_t> ranking;                    ///< The configurations that were run, the best first.
    std::size_t candidate = 0;                           ///< 0 where nothing looks better than the present settings.
    std::map<std::size_t, std::size_t> testedIn;         ///< As in SearchChoice.
};

struct StoredRun {
    ScheduledRun turn;
    RunCost cost;
};

using CostOfTurn = std::function<RunCost(ScheduledRun turn, const SearchState& state)>;

/// Goes on from the `stored` runs, in the order in which they were made, whichever algorithm asked for them. Of their
/// rounds it adds only to the last, so the runs of a round stay next to each other. Throws an Error if the warm-up run
/// shows that the budget has no room for a search.
SearchState search(const ConfigurationGrid& grid, const TuningSpec& spec, std::uint64_t seed, const CostOfTurn& costOf,
                   const std::vector<StoredRun>& stored = {});

/// The fewest runs with which a search can compare anything.
inline constexpr int fewestSearchRuns = 12;

} // namespace turboscope
