#pragma once

#include "experiment/tune/search.h"

// What the runs so far say about the configurations. All figures are logarithms of costs, so 0.01 is 1%.
namespace turboscope {

struct Estimate {
    double value = missing;
    double variance = missing;
};

/// `configuration` against `other`, in the rounds before the confirming ones that both were in. A change is kept by
/// this figure, and reported with it.
Difference differenceInSharedRounds(const SearchState& state, std::size_t other, std::size_t configuration, Goal goal,
                                    double confidencePct = 95);

class SearchStatistics {
public:
    SearchStatistics(const ConfigurationGrid& grid, const TuningSpec& spec, const SearchState& state)
        : grid_(grid), spec_(spec), state_(state) {}

    /// Lower is better. A configuration that is slower than `withinPct` allows comes after all that are not.
    [[nodiscard]] double score(std::size_t configuration) const;
    /// With some room to spare, so that it is likely to stay within the limit in fresh runs too.
    [[nodiscard]] bool fastEnough(std::size_t configuration) const;
    /// Those of the configurations that look best if each factor's effect is taken to add to the others'.
    [[nodiscard]] std::vector<std::size_t> mostPromising(const std::vector<std::size_t>& configurations,
                                                         std::size_t count) const;
    /// How much the configuration's cost would rise with this factor put back.
    [[nodiscard]] Estimate gainFrom(std::size_t configuration, std::size_t factor) const;
    /// Whether its runs show that putting this factor back would cost something that is worth having.
    [[nodiscard]] bool isShownToHelp(std::size_t configuration, std::size_t factor, double confidencePct = 95) const;
    /// Whether more runs are unlikely to change that answer.
    [[nodiscard]] bool isSettled(std::size_t configuration, std::size_t factor) const;
    /// Whether it failed, or was so much worse than the present settings that no other change will make up for it.
    [[nodiscard]] bool isHopeless(std::size_t configuration) const;

private:
    /// The mean of `first` minus `second` over the rounds that both were in, so that drift cancels; and their number.
    [[nodiscard]] std::pair<double, double> pairedDifference(std::size_t first, std::size_t second, Goal goal) const;
    [[nodiscard]] double noiseVariance(Goal goal) const;
    [[nodiscard]] double excessTime(double againstPresent) const;

    const ConfigurationGrid& grid_;
    const TuningSpec& spec_;
    const SearchState& state_;
};

} // namespace turboscope
