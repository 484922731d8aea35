#pragma once

#include "experiment/plan/plan.h"
#include "knobs/knobs.h"
#include "workloads/workloads.h"

namespace turboscope {

/// One combination of the factors' values.
struct Configuration {
    NamedValues levels;
    std::string name;  ///< All its levels.
    std::string label; ///< The level of the last factor that has several.
    std::string row;   ///< The levels of the other factors.
    std::string unit;
    Better better = Better::Unknown;

    [[nodiscard]] std::string level(std::string_view factor) const;
};

/// "C2", "CPUs 0-1", "4 threads" or "size=10".
std::string levelName(const std::string& factor, const std::string& value);

/// "op", "flop", "B" or "call". Throws a UsageError for a workload that counts no work.
std::string unitOfWork(const Workload& workload);

/// Replaces all that depends on the machine with plain values, picks a seed, and checks that this machine can run it.
Plan resolvePlan(Plan plan, const Machine& machine, const std::vector<Knob>& knobs);

/// The same without checking each configuration, and that check, which throws what would stop the experiment at the
/// configuration's turn.
Plan expandPlan(Plan plan, const Machine& machine, const std::vector<Knob>& knobs);
void checkConfiguration(const Plan& plan, const Configuration& configuration, const Machine& machine,
                        const std::vector<Knob>& knobs);

/// These take a resolved plan.
std::vector<Configuration> configurationsOf(const Plan& plan);
std::vector<Change> changesOf(const Configuration& configuration);
LoadSpec loadOf(const Plan& plan, const Configuration& configuration, const Machine& machine);
/// With its placeholders filled in; empty if there is no such step, and on a simulated machine.
Strings prepareCommandOf(const Plan& plan, const Configuration& configuration, const Machine& machine);
bool changesKnobs(const Plan& plan);
/// The knobs that it varies, and the settings that move with those.
Strings knobsMovedBy(const Plan& plan);

struct ScheduledRun {
    std::size_t configuration = 0;
    int round = 0;
};

/// `missing` where a command's time is not known yet.
double estimateRunSeconds(const Plan& plan);
double estimateSeconds(const Plan& plan);

} // namespace turboscope
