#pragma once

#include "experiment/run/runner.h"
#include "experiment/tune/search.h"

namespace turboscope {

/// What the user asks of a search.
struct TuneRequest {
    Plan plan{.name = "tune"}; ///< The work, and the factors if the user names any.
    std::optional<Goal> goal;  ///< Time, or energy where `withinPct` is given.
    double withinPct = missing;
    double budgetS = TuningSpec().budgetS;
    /// The factors are some of offeredTuningFactors(), so a value that cannot run is no mistake.
    bool usualFactors = false;
    Strings typedFactors; ///< Those of the usual factors whose values the user has replaced.
};

/// Throws a UsageError for what is out of range or at odds.
TuningSpec specOf(const TuneRequest& request);
/// The knobs that are worth a search, with values to try.
std::vector<Factor> offeredTuningFactors(const TuningSpec& spec, const Machine& machine,
                                         const std::vector<Knob>& knobs);
/// Whether all that the knob's changes do can be put back.
bool isUsuallyTuned(const Factor& factor);
/// Whether its usual values are picked around what the first run measures.
bool followsFirstRun(const Factor& factor);
/// Those that are searched unless the user names others.
std::vector<Factor> usualTuningFactors(const TuningSpec& spec, const Machine& machine, const std::vector<Knob>& knobs);
/// Resolves the plan of a result that has its spec: each knob gets its present value first, and configurations that
/// cannot run are left out. Throws if there is nothing to search.
void planSearch(Result& result, const std::vector<Knob>& knobs, bool usualFactors = false);
/// Picks the caps and the power limits of a search that awaited its first run, and now has it.
void fitSearchToFirstRun(Result& result, const std::vector<Knob>& knobs);

/// Does the runs that an experiment or a search still lacks, as runExperiment() does. A search that ends has
/// `tuningDone` set.
void runToEnd(const RunContext& context, Result& result);

/// One configuration, against the present settings. Changes are in percent, and negative where the cost is lower.
struct TunedConfiguration {
    std::size_t configuration = 0;
    NamedValues settings; ///< Those that differ from the present ones.
    std::size_t runs = 0;
    double costPct = missing;
    double timePct = missing;
    double energyPct = missing;
    bool bestTradeOff = false; ///< No other configuration takes both less time and less energy.
};

struct Contribution {
    std::string knob;
    std::string value;
    Difference difference; ///< Of the winner against the winner without this change, from the search's runs.
    bool needed = false;   ///< The other changes cannot be made without it, or the command then fails.
};

/// All that a search has found, or has found so far.
struct TuningOutcome {
    Result result;
    SearchStage stage = SearchStage::Exploring;
    double spentS = 0;
    std::size_t possibleConfigurations = 0;
    std::size_t untriedConfigurations = 0;
    std::vector<TunedConfiguration> ranking;
    std::optional<TunedConfiguration> candidate;
    /// These are of the candidate against the present settings, in the confirming runs alone.
    std::size_t confirmingRuns = 0;
    Difference cost;
    Difference time;
    Difference energy;
    std::vector<Contribution> contributions;

    [[nodiscard]] const TuningSpec& spec() const { return *result.tuning; }
    [[nodiscard]] bool savesCost() const {
        return stage == SearchStage::Done && cost.significant && cost.difference < 0;
    }
    [[nodiscard]] bool hasWinner() const { return savesCost() && !(time.percent > spec().withinPct); }
    /// The winner's changes of knobs. Empty if there is none.
    [[nodiscard]] std::vector<Change> winningChanges() const;
};

/// From the stored runs and choice alone, so it holds whatever the algorithm is now.
TuningOutcome outcomeOf(const Result& result);

} // namespace turboscope
