#pragma once

#include "knobs/registry.h"

// What the knobs of the frequency driver have in common.
namespace turboscope {

inline const std::string noFrequencyDriver = "there is no frequency driver";
inline const std::string freeBsdLevelNode = "dev.cpu.0.freq";

/// A Linux cpufreq policy, with its present settings.
struct Policy : FrequencyPolicy {
    PolicySettings now;
};
/// The policies that have any of the CPUs that a change is for.
std::vector<Policy> policiesOf(const KnobContext& context, const Change& change = {});

/// Makes it a knob of each policy, with that policy's value.
void describePerPolicy(const KnobContext& context, Knob& knob,
                       const std::function<std::string(const PolicySettings&)>& valueOf);
/// Fills in the range and the levels of a clock limit.
void describeClockRange(const Machine& machine, Knob& knob);
void warnOfPowerd(const Settings& settings, Knob& knob);

/// The highest level that is not above the value; without a table of levels, the value.
double levelMhz(const FrequencyPolicy& policy, const std::string& value);
/// Sets `scaling_max_freq` or `scaling_min_freq` to the change's value. Null where it holds that already.
Write* setClockLimit(WritePlan& plan, const Policy& policy, const char* file);
/// Has the helper find out whether a user had set a `scaling_max_freq`. If not, it is restored by clearing the limit.
void markAsCap(Write* write, const PolicySettings& now);
void saveClockLimits(WritePlan& plan, const Policy& policy);
/// Saves what a change of governor resets.
void saveGovernorsSettings(WritePlan& plan, const Policy& policy);

/// scaling_max_freq reads as the lowest of all limits, and scaling_min_freq never reads above it. So a user's own
/// limit can be hidden, and a write would then replace a value that nobody knows.
std::string hiddenCapObstacle(const KnobContext& context);
std::string hiddenFloorObstacle(const KnobContext& context);

/// The policies of a change to a clock limit whose own limits would show only with turbo on.
std::vector<Policy> policiesHiddenByTurbo(const KnobContext& context, const Change& change);

} // namespace turboscope
