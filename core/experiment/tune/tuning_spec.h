#pragma once

#include "base/enum_names.h"
#include "base/missing.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace turboscope {

enum class Goal { Time, Energy, EnergyDelay };
inline constexpr EnumNames<Goal, 3> goalNames{{"time", "energy", "edp"}};

/// Rounds from this one on confirm the candidate, and have no part in choosing it. Stored searches depend on both
/// numbers.
inline constexpr int firstConfirmingRound = 90;
inline constexpr int confirmingRounds = 10;

/// What makes a result a search for the best configuration, in place of a full grid. The first configuration is the
/// present settings.
struct TuningSpec {
    Goal goal = Goal::Time;
    double withinPct = missing; ///< How much more time the least energy may take.
    double budgetS = 300;
    std::set<std::size_t> excludedConfigurations; ///< Those whose settings cannot hold together.
    /// Its caps and power limits are yet to be picked, from the first run. Only then is the search stored.
    bool awaitsFirstRun = false;
    std::vector<std::string> typedFactors; ///< As in TuneRequest. They matter only until the first run.
};

/// What a finished search chose.
struct SearchChoice {
    std::size_t candidate = 0; ///< 0 where nothing looked better than the present settings.
    /// The configurations that were run, the best first. Empty where the file lacks it.
    std::vector<std::size_t> ranking;
    /// By factor, the configuration in which its change was tested, if that had more changes than the candidate.
    std::map<std::size_t, std::size_t> testedIn;
};

} // namespace turboscope
