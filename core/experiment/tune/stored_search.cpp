#include "experiment/tune/stored_search.h"

namespace turboscope {
namespace {

/// The order of configurations that have no stored ranking: by the mean logarithm of their cost, and those that are too
/// slow last. The answers of stored searches depend on it, so it must not follow the algorithm's own score.
double placeOfConfiguration(const TuningSpec& spec, const SearchState& state, std::size_t configuration) {
    const auto present = state.costs.find(0);
    Mean logCost;
    Mean slower;
    for (const auto& [round, cost] : state.costs.at(configuration)) {
        if (round < firstConfirmingRound) {
            logCost.add(std::log(cost.of(spec.goal)));
            if (present != state.costs.end() && present->second.contains(round)) {
                slower.add(std::log(cost.time / present->second.at(round).time));
            }
        }
    }
    const double excess = slower.value() - std::log1p(spec.withinPct / 100);
    return knownOr(logCost.value(), 1e9) + (excess > 0 ? 100 * (1 + excess) : 0);
}

std::vector<std::size_t> storedRankingOf(const Result& result, const SearchState& state) {
    std::vector<std::size_t> ranking;
    std::set<std::size_t> ranked;
    if (result.tuningDone) {
        std::copy_if(result.tuningDone->ranking.begin(), result.tuningDone->ranking.end(), std::back_inserter(ranking),
                     [&](std::size_t configuration) {
                         return state.costs.contains(configuration) && ranked.insert(configuration).second;
                     });
    }
    std::multimap<double, std::size_t> others;
    for (const auto& [configuration, rounds] : state.costs) {
        if (!ranked.contains(configuration)) {
            others.emplace(placeOfConfiguration(*result.tuning, state, configuration), configuration);
        }
    }
    for (const auto& [place, configuration] : others) {
        ranking.push_back(configuration);
    }
    return ranking;
}

/// How far a search without a record of its end has come.
SearchStage stageShownBy(const SearchState& state) {
    const auto ranIn = [&](std::size_t configuration, int round) {
        return state.costs.contains(configuration) && state.costs.at(configuration).contains(round);
    };
    if (state.candidate != 0) {
        constexpr int lastRound = firstConfirmingRound + confirmingRounds - 1;
        return ranIn(0, lastRound) && ranIn(state.candidate, lastRound) ? SearchStage::Done : SearchStage::Confirming;
    }
    if (ranIn(0, firstConfirmingRound)) {
        return SearchStage::Confirming;
    }
    SearchStage stage = SearchStage::Exploring;
    for (const auto& [configuration, rounds] : state.costs) {
        for (const auto& [round, cost] : rounds) {
            if (round > 0) {
                // Narrowing only drops configurations, so one that comes back is there to test a change.
                const bool cameBack = configuration != 0 && !rounds.contains(round - 1);
                stage = std::max(stage, cameBack ? SearchStage::Pruning : SearchStage::Narrowing);
            }
        }
    }
    return stage;
}

} // namespace

/// A built-in workload runs for a fixed time, so its costs are those of one unit of its work.
RunCost costOfRun(const Plan& plan, const Run& run) {
    const double work = plan.hasCommand() ? 1 : run.value * run.wallS;
    return {run.wallS / work, run.joules / work, knownOr(run.elapsedS, run.wallS), run.failed()};
}

SearchState storedStateOf(const Result& result) {
    SearchState state;
    for (const Run& run : result.runs) {
        const RunCost cost = costOfRun(result.plan, run);
        state.spentS += cost.elapsedS;
        if (cost.failed) {
            state.failed.insert(run.configuration);
            state.costs.erase(run.configuration);
        } else if (run.round >= 0 && !state.failed.contains(run.configuration)) {
            state.costs[run.configuration].try_emplace(run.round, cost);
        }
    }
    state.ranking = storedRankingOf(result, state);
    state.candidate = result.tuningDone ? result.tuningDone->candidate : result.configurationInConfirmingRuns();
    state.stage = result.tuningDone ? SearchStage::Done : stageShownBy(state);
    return state;
}

} // namespace turboscope
