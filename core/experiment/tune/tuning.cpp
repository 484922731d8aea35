#include "experiment/tune/tuning.h"

#include "base/quantities.h"
#include "experiment/tune/search_statistics.h"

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
        std::ranges::copy_if(result.tuningDone->ranking, std::back_inserter(ranking), [&](std::size_t configuration) {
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

/// A built-in workload runs for a fixed time, so its costs are those of one unit of its work.
RunCost costOfRun(const Plan& plan, const Run& run) {
    const double work = plan.hasCommand() ? 1 : run.value * run.wallS;
    return {run.wallS / work, run.joules / work, knownOr(run.elapsedS, run.wallS), run.failed()};
}

/// What the records say of the search. It does not ask the algorithm, so a change to that changes no answer.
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
    if (result.tuningDone) {
        state.testedIn = result.tuningDone->testedIn;
    }
    state.stage = result.tuningDone ? SearchStage::Done : stageShownBy(state);
    return state;
}

ConfigurationGrid configurationGridOf(const Plan& plan) {
    const std::vector<std::size_t> counts =
        mapped(plan.factors, [&](const Factor& factor) { return factor.values.size(); });
    return ConfigurationGrid(counts);
}

SearchState continueSearch(const Result& result, const CostOfTurn& newRun) {
    return search(configurationGridOf(result.plan), *result.tuning,
                  static_cast<std::uint64_t>(result.plan.seed.value_or(0)), newRun,
                  mapped(result.runs, [&](const Run& run) {
                      return StoredRun{{run.configuration, run.round}, costOfRun(result.plan, run)};
                  }));
}

std::vector<double> costsIn(const SearchState& state, std::size_t configuration, Goal goal,
                            const std::function<bool(int round)>& wanted) {
    std::vector<double> costs;
    if (state.costs.contains(configuration)) {
        for (const auto& [round, cost] : state.costs.at(configuration)) {
            if (wanted(round)) {
                costs.push_back(cost.of(goal));
            }
        }
    }
    return costs;
}

bool isSearching(int round) {
    return round < firstConfirmingRound;
}

TunedConfiguration tunedConfigurationOf(const Result& result, const SearchState& state, std::size_t configuration) {
    const auto changePct = [&](Goal goal) {
        return 100 * (summarize(costsIn(state, configuration, goal, isSearching)).mean /
                          summarize(costsIn(state, 0, goal, isSearching)).mean -
                      1);
    };
    TunedConfiguration tuned{configuration,
                             {},
                             costsIn(state, configuration, Goal::Time, isSearching).size(),
                             changePct(result.tuning->goal),
                             changePct(Goal::Time),
                             changePct(Goal::Energy)};
    const ConfigurationGrid grid = configurationGridOf(result.plan);
    for (std::size_t factor = 0; factor < grid.factors(); ++factor) {
        if (const std::size_t level = grid.levelOf(configuration, factor); level != 0) {
            tuned.settings.emplace_back(result.plan.factors[factor].name, result.plan.factors[factor].values[level]);
        }
    }
    return tuned;
}

void markBestTradeOffs(std::vector<TunedConfiguration>& configurations) {
    std::multimap<double, TunedConfiguration*> byTime;
    for (TunedConfiguration& configuration : configurations) {
        if (known(configuration.timePct + configuration.energyPct)) {
            byTime.emplace(configuration.timePct, &configuration);
        }
    }
    double leastEnergyPct = missing;
    for (const auto& [timePct, configuration] : byTime) {
        configuration->bestTradeOff = !(configuration->energyPct >= leastEnergyPct);
        leastEnergyPct = std::fmin(leastEnergyPct, configuration->energyPct);
    }
}

Difference confirmedDifference(const SearchState& state, Goal goal) {
    return welchDifference(costsIn(state, 0, goal, std::not_fn(isSearching)),
                           costsIn(state, state.candidate, goal, std::not_fn(isSearching)));
}

std::vector<Contribution> contributionsOf(const Result& result, const SearchState& state) {
    const ConfigurationGrid grid = configurationGridOf(result.plan);
    const TuningSpec& spec = *result.tuning;
    return mapped(grid.changedFactors(state.candidate), [&](std::size_t factor) {
        const std::size_t without = grid.putBack(state.candidate, factor);
        const std::size_t tested = state.testedIn.contains(factor) ? state.testedIn.at(factor) : state.candidate;
        const Factor& varied = result.plan.factors[factor];
        return Contribution{varied.name, varied.values[grid.levelOf(state.candidate, factor)],
                            without == 0
                                ? confirmedDifference(state, spec.goal)
                                : differenceInSharedRounds(state, grid.putBack(tested, factor), tested, spec.goal),
                            spec.excludedConfigurations.contains(without) || state.failed.contains(without)};
    });
}

/// The warm-up runs with the present settings, so it holds for any plan. It is told of once the plan is final.
void runFirstAndFit(const RunContext& context, Result& result) {
    RunContext untold = context;
    untold.onRun = [](const Run& /*run*/, double /*secondsLeft*/) {};
    runChosenTurns(untold, result, [](const RunTurn& runTurn) { runTurn({0, -1}, [] { return 0.0; }); });
    if (result.runs.empty()) {
        return;
    }
    std::vector<Knob> knobs = listKnobs(context.os, *result.machine, *result.settings);
    allowRangesFound(knobs, context.control->changes());
    fitSearchToFirstRun(result, knobs);
    context.onRun(result.runs.back(), estimateSecondsLeft(result));
}

} // namespace

void runToEnd(const RunContext& context, Result& result) {
    if (!result.tuning) {
        runExperiment(context, result);
        return;
    }
    if (result.tuningDone) {
        return;
    }
    if (result.tuning->awaitsFirstRun) {
        runFirstAndFit(context, result);
        if (result.runs.empty()) {
            return;
        }
    }
    runChosenTurns(context, result, [&](const RunTurn& runTurn) {
        const SearchState end = continueSearch(result, [&](ScheduledRun turn, const SearchState& state) {
            const auto secondsLeft = [&] {
                return std::max(result.tuning->budgetS - state.spentS - result.runs.back().elapsedS, 0.0);
            };
            return costOfRun(result.plan, runTurn(turn, secondsLeft));
        });
        result.tuningDone = SearchChoice{end.candidate, end.ranking, end.testedIn};
    });
}

std::vector<Change> TuningOutcome::winningChanges() const {
    return hasWinner() ? changesOf({.levels = candidate->settings}) : std::vector<Change>();
}

TuningOutcome outcomeOf(const Result& result) {
    const SearchState state = storedStateOf(result);
    TuningOutcome outcome{result, state.stage, state.spentS,
                          configurationGridOf(result.plan).configurations() -
                              result.tuning->excludedConfigurations.size()};
    for (const std::size_t configuration : state.ranking) {
        outcome.ranking.push_back(tunedConfigurationOf(result, state, configuration));
    }
    outcome.untriedConfigurations =
        outcome.possibleConfigurations -
        std::min(outcome.possibleConfigurations, state.ranking.size() + state.failed.size());
    markBestTradeOffs(outcome.ranking);
    if (const double neededS = fewestSearchRuns * state.spentS;
        result.runsDone() == 0 && neededS > result.tuning->budgetS) {
        outcome.result.warnings.push_back(
            fmt::format("A run takes {}, so a search needs a budget of at least {:.0f} seconds.",
                        formatDuration(state.spentS), std::ceil(neededS)));
    }
    if (state.candidate == 0 || state.failed.contains(state.candidate)) {
        return outcome;
    }
    outcome.candidate = tunedConfigurationOf(result, state, state.candidate);
    outcome.confirmingRuns = costsIn(state, 0, Goal::Time, std::not_fn(isSearching)).size();
    outcome.cost = confirmedDifference(state, result.tuning->goal);
    outcome.time = confirmedDifference(state, Goal::Time);
    outcome.energy = confirmedDifference(state, Goal::Energy);
    outcome.contributions = contributionsOf(result, state);
    return outcome;
}

} // namespace turboscope
