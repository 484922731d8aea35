#pragma once

#include "experiment/plan.h"
#include "knobs/knobs.h"
#include "workloads/workloads.h"

namespace turboscope {

/// One combination of the factors' values.
struct Arm {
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

/// The same without checking each arm, and that check, which throws what would stop the experiment at the arm's turn.
Plan expandPlan(Plan plan, const Machine& machine, const std::vector<Knob>& knobs);
void checkArm(const Plan& plan, const Arm& arm, const Machine& machine, const std::vector<Knob>& knobs);

/// These take a resolved plan.
std::vector<Arm> armsOf(const Plan& plan);
std::vector<Change> changesOf(const Arm& arm);
LoadSpec loadOf(const Plan& plan, const Arm& arm, const Machine& machine);
/// With its placeholders filled in; empty if there is no such step, and on a simulated machine.
Strings prepareCommandOf(const Plan& plan, const Arm& arm, const Machine& machine);
bool changesKnobs(const Plan& plan);

struct Turn {
    std::size_t arm = 0;
    int round = 0;
};

/// `missing` where a command's time is not known yet.
double estimateSeconds(const Plan& plan);

} // namespace turboscope
