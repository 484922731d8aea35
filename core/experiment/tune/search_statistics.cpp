#include "experiment/tune/search_statistics.h"

namespace turboscope {
namespace {

/// The weight of each share of time too many, against one of energy.
constexpr double latenessPenalty = 100;
constexpr double negligibleGain = 0.003;

double meanLogCost(const std::map<int, RunCost>& rounds, Goal goal) {
    Mean mean;
    for (const auto& [round, cost] : rounds) {
        mean.add(round < firstConfirmingRound ? std::log(cost.of(goal)) : missing);
    }
    return mean.value();
}

} // namespace

Difference differenceInSharedRounds(const SearchState& state, std::size_t other, std::size_t configuration, Goal goal,
                                    double confidencePct) {
    std::vector<double> others;
    std::vector<double> own;
    if (state.costs.contains(other) && state.costs.contains(configuration)) {
        for (const auto& [round, cost] : state.costs.at(configuration)) {
            if (round < firstConfirmingRound && state.costs.at(other).contains(round)) {
                others.push_back(state.costs.at(other).at(round).of(goal));
                own.push_back(cost.of(goal));
            }
        }
    }
    return welchDifference(others, own, confidencePct);
}

std::pair<double, double> SearchStatistics::pairedDifference(std::size_t first, std::size_t second, Goal goal) const {
    Mean difference;
    if (state_.costs.contains(first) && state_.costs.contains(second)) {
        const auto& others = state_.costs.at(second);
        for (const auto& [round, cost] : state_.costs.at(first)) {
            if (const auto other = others.find(round); other != others.end() && round < firstConfirmingRound) {
                difference.add(std::log(cost.of(goal) / other->second.of(goal)));
            }
        }
    }
    return {difference.value(), difference.weight()};
}

double SearchStatistics::noiseVariance(Goal goal) const {
    double squares = 0;
    double freedom = 0;
    for (const auto& [configuration, rounds] : state_.costs) {
        const double mean = meanLogCost(rounds, goal);
        for (const auto& [round, cost] : rounds) {
            squares += std::pow(std::log(cost.of(goal)) - mean, 2);
        }
        freedom += static_cast<double>(rounds.size()) - 1;
    }
    return std::max(knownOr(squares / freedom, 0), 1e-12);
}

double SearchStatistics::excessTime(double againstPresent) const {
    return std::fmax(againstPresent - std::log1p(spec_.withinPct / 100), 0);
}

bool SearchStatistics::fastEnough(std::size_t configuration) const {
    constexpr double standardErrors = 1.5;
    const auto [slower, rounds] = pairedDifference(configuration, 0, Goal::Time);
    return configuration == 0 ||
           excessTime(slower + standardErrors * std::sqrt(2 * noiseVariance(Goal::Time) / rounds)) == 0;
}

double SearchStatistics::score(std::size_t configuration) const {
    const double excess = excessTime(pairedDifference(configuration, 0, Goal::Time).first);
    return knownOr(meanLogCost(state_.costs.at(configuration), spec_.goal), 1e9) +
           (excess > 0 ? latenessPenalty * (1 + excess) : 0);
}

std::vector<std::size_t> SearchStatistics::mostPromising(const std::vector<std::size_t>& configurations,
                                                         std::size_t count) const {
    std::map<std::tuple<std::size_t, std::size_t, Goal>, Mean> byLevel;
    for (const auto& [configuration, rounds] : state_.costs) {
        for (std::size_t factor = 0; factor < grid_.factors(); ++factor) {
            for (const Goal goal : std::set{spec_.goal, Goal::Time}) {
                byLevel[{factor, grid_.levelOf(configuration, factor), goal}].add(meanLogCost(rounds, goal));
            }
        }
    }
    const auto predicted = [&](std::size_t configuration, Goal goal) {
        double sum = 0;
        for (std::size_t factor = 0; factor < grid_.factors(); ++factor) {
            sum += knownOr(byLevel[{factor, grid_.levelOf(configuration, factor), goal}].value() -
                               byLevel[{factor, 0, goal}].value(),
                           0);
        }
        return sum;
    };
    std::multimap<double, std::size_t> byScore;
    for (const std::size_t configuration : configurations) {
        byScore.emplace(predicted(configuration, spec_.goal) +
                            latenessPenalty * excessTime(predicted(configuration, Goal::Time)),
                        configuration);
    }
    std::vector<std::size_t> best;
    for (auto each = byScore.begin(); each != byScore.end() && best.size() < count; ++each) {
        best.push_back(each->second);
    }
    return best;
}

Estimate SearchStatistics::gainFrom(std::size_t configuration, std::size_t factor) const {
    const double noise = noiseVariance(spec_.goal);
    const auto [own, rounds] = pairedDifference(grid_.putBack(configuration, factor), configuration, spec_.goal);
    const Estimate here{own, 2 * noise / rounds};
    // The same change among other settings says more, as far as its effect does not depend on them.
    std::vector<double> gains;
    for (const auto& [other, costs] : state_.costs) {
        if (other != configuration && grid_.levelOf(other, factor) == grid_.levelOf(configuration, factor)) {
            const auto without = state_.costs.find(grid_.putBack(other, factor));
            if (without != state_.costs.end() && without->second.contains(0) && costs.contains(0)) {
                gains.push_back(std::log(without->second.at(0).of(spec_.goal) / costs.at(0).of(spec_.goal)));
            }
        }
    }
    constexpr std::size_t fewestPairs = 4;
    if (gains.size() < fewestPairs) {
        return here;
    }
    const Summary summary = summarize(gains);
    const double spread = std::max(summary.stddev * summary.stddev, 2 * noise);
    const Estimate elsewhere{summary.mean, spread / static_cast<double>(summary.count) + spread - 2 * noise};
    if (!known(here.value)) {
        return elsewhere;
    }
    const double variance = 1 / (1 / here.variance + 1 / elsewhere.variance);
    return {variance * (here.value / here.variance + elsewhere.value / elsewhere.variance), variance};
}

bool SearchStatistics::isShownToHelp(std::size_t configuration, std::size_t factor, double confidencePct) const {
    const Difference change = differenceInSharedRounds(state_, grid_.putBack(configuration, factor), configuration,
                                                       spec_.goal, confidencePct);
    return change.significant && change.percent <= -100 * negligibleGain;
}

bool SearchStatistics::isSettled(std::size_t configuration, std::size_t factor) const {
    constexpr double fewestRounds = 3;
    // It is asked after every round, so chance gets many tries.
    constexpr double earlyConfidencePct = 99.5;
    return pairedDifference(grid_.putBack(configuration, factor), configuration, spec_.goal).second >= fewestRounds &&
           (gainFrom(configuration, factor).value < negligibleGain ||
            isShownToHelp(configuration, factor, earlyConfidencePct));
}

bool SearchStatistics::isHopeless(std::size_t configuration) const {
    constexpr double mostMadeUp = 0.1;
    return state_.failed.contains(configuration) || pairedDifference(configuration, 0, spec_.goal).first > mostMadeUp ||
           excessTime(pairedDifference(configuration, 0, Goal::Time).first) > mostMadeUp;
}

} // namespace turboscope
