#include "tuning/tuning.h"

#include "knobs/registry.h"
#include "text/quantities.h"
#include "tuning/stored_search.h"

namespace turboscope {
namespace {

ArmGrid armGridOf(const Plan& plan) {
    std::vector<std::size_t> counts;
    counts.reserve(plan.factors.size());
    for (const Factor& factor : plan.factors) {
        counts.push_back(factor.values.size());
    }
    return ArmGrid(counts);
}

/// Answers from the result's runs, and with `missingRun` where it has none.
SearchState playSearch(const Result& result, const CostOfTurn& missingRun) {
    std::map<std::pair<std::size_t, int>, RunCost> stored;
    for (const Run& run : result.runs) {
        stored.try_emplace({run.arm, run.round}, costOfRun(result.plan, run));
    }
    return search(armGridOf(result.plan), *result.tuning, static_cast<std::uint64_t>(result.plan.seed.value_or(0)),
                  [&](Turn turn, const SearchState& state) {
                      const auto found = stored.find({turn.arm, turn.round});
                      return found != stored.end() ? found->second : missingRun(turn, state);
                  });
}

std::vector<double> costsIn(const SearchState& state, std::size_t arm, Goal goal,
                            const std::function<bool(int round)>& wanted) {
    std::vector<double> costs;
    if (state.costs.contains(arm)) {
        for (const auto& [round, cost] : state.costs.at(arm)) {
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

TunedArm tunedArmOf(const Result& result, const SearchState& state, std::size_t arm) {
    const auto changePct = [&](Goal goal) {
        return 100 * (summarize(costsIn(state, arm, goal, isSearching)).mean /
                          summarize(costsIn(state, 0, goal, isSearching)).mean -
                      1);
    };
    TunedArm tuned{arm,
                   {},
                   costsIn(state, arm, Goal::Time, isSearching).size(),
                   changePct(result.tuning->goal),
                   changePct(Goal::Time),
                   changePct(Goal::Energy)};
    const ArmGrid grid = armGridOf(result.plan);
    for (std::size_t factor = 0; factor < grid.factors(); ++factor) {
        if (const std::size_t level = grid.levelOf(arm, factor); level != 0) {
            tuned.settings.emplace_back(result.plan.factors[factor].name, result.plan.factors[factor].values[level]);
        }
    }
    return tuned;
}

void markBestTradeOffs(std::vector<TunedArm>& arms) {
    std::multimap<double, TunedArm*> byTime;
    for (TunedArm& arm : arms) {
        if (known(arm.timePct + arm.energyPct)) {
            byTime.emplace(arm.timePct, &arm);
        }
    }
    double leastEnergyPct = missing;
    for (const auto& [timePct, arm] : byTime) {
        arm->bestTradeOff = !(arm->energyPct >= leastEnergyPct);
        leastEnergyPct = std::fmin(leastEnergyPct, arm->energyPct);
    }
}

std::vector<Contribution> contributionsOf(const Result& result, const SearchState& state) {
    const ArmGrid grid = armGridOf(result.plan);
    std::vector<Contribution> contributions;
    for (std::size_t factor = 0; factor < grid.factors(); ++factor) {
        if (const std::size_t level = grid.levelOf(state.candidate, factor); level != 0) {
            const std::size_t without = grid.putBack(state.candidate, factor);
            const auto shared = [&](int round) {
                return state.costs.contains(without) && state.costs.at(without).contains(round) &&
                       state.costs.contains(state.candidate) && state.costs.at(state.candidate).contains(round) &&
                       isSearching(round) == (without != 0);
            };
            const Goal goal = result.tuning->goal;
            contributions.push_back({result.plan.factors[factor].name, result.plan.factors[factor].values[level],
                                     welchDifference(costsIn(state, without, goal, shared),
                                                     costsIn(state, state.candidate, goal, shared))});
        }
    }
    return contributions;
}

} // namespace

void runToEnd(const Bench& bench, Result& result) {
    if (!result.tuning) {
        runExperiment(bench, result);
        return;
    }
    if (result.tuningDone) {
        return;
    }
    if (result.tuning->algorithm != searchAlgorithm) {
        throw Error("this search was begun by a release that searches in another way, so it cannot be resumed: start a "
                    "new one");
    }
    const std::size_t confirming = result.armInConfirmingRuns();
    runChosenTurns(bench, result, [&](const RunTurn& runTurn) {
        const SearchState end = playSearch(Result(result), [&](Turn turn, const SearchState& state) {
            // Runs that were to confirm one candidate must have no part in confirming another.
            if (confirming != 0 && (state.stage != SearchStage::Confirming || state.candidate != confirming)) {
                throw Error(
                    "the stored runs do not follow from this search's plan, so it cannot be resumed: start a new one");
            }
            const auto secondsLeft = [&] {
                return std::max(result.tuning->budgetS - state.spentS - result.runs.back().elapsedS, 0.0);
            };
            return costOfRun(result.plan, runTurn(turn, secondsLeft));
        });
        result.tuningDone = SearchChoice{end.candidate, end.ranking};
    });
}

std::vector<Change> TuningOutcome::winningChanges() const {
    return hasWinner() ? changesOf({.levels = candidate->settings}) : std::vector<Change>();
}

TuningOutcome outcomeOf(const Result& result) {
    const SearchState state = storedStateOf(result);
    TuningOutcome outcome{result, state.stage, state.spentS,
                          armGridOf(result.plan).arms() - result.tuning->excludedArms.size()};
    for (const std::size_t arm : state.ranking) {
        outcome.ranking.push_back(tunedArmOf(result, state, arm));
    }
    outcome.untriedArms =
        outcome.possibleArms - std::min(outcome.possibleArms, state.ranking.size() + state.failed.size());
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
    const auto confirmed = [&](Goal goal) {
        return welchDifference(costsIn(state, 0, goal, std::not_fn(isSearching)),
                               costsIn(state, state.candidate, goal, std::not_fn(isSearching)));
    };
    outcome.candidate = tunedArmOf(result, state, state.candidate);
    outcome.confirmingRuns = costsIn(state, 0, Goal::Time, std::not_fn(isSearching)).size();
    outcome.cost = confirmed(result.tuning->goal);
    outcome.time = confirmed(Goal::Time);
    outcome.energy = confirmed(Goal::Energy);
    outcome.contributions = contributionsOf(result, state);
    return outcome;
}

} // namespace turboscope
