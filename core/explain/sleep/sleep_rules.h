#pragma once

#include "explain/rules/rules.h"
#include "explain/sleep/sleep_situation.h"

// The rules for why an idle machine does not sleep more deeply. What rules/rules.h says of evidence holds here too.
// A finding's `limit` is the deepest package state that its cause allows, where that is known.
namespace turboscope {

// limited_cores.cpp
Ruling limitedIdleStates(const SleepSituation& now);

// woken_cores.cpp
Ruling wokenCores(const SleepSituation& now);

// sleeping_package.cpp
Ruling limitedPackage(const SleepSituation& now);
Ruling awakeGpu(const SleepSituation& now);
Ruling deviceInTheWay(const SleepSituation& now);
/// The suspect that is likelier than the others, or null.
const DeviceGate* chiefSuspect(const std::vector<DeviceGate>& suspects);
/// For a package that sleeps as deeply as is wanted of it.
RuledOut packageSleepsDeeply(const SleepSituation& now);

// sleep_steps.cpp: the step that would show more. None of them asks for a load.
Prose stepToPackageCounters(const SleepSituation& now);
Prose stepToPackageLimit(const SleepSituation& now);
Prose stepToIdleStates(const SleepSituation& now);
Prose stepToWakers(const SleepSituation& now);
Prose stepToDevices(const SleepSituation& now);

// sleep_words.cpp
/// What is said where no finding accounts for the state.
Finding concludeOnSleep(const SleepSituation& now, SleepState state);
/// Fills in the sentences of `depth`, whose state is set. `first` is the leading finding.
void putSleepInWords(const SleepSituation& now, const Finding& first, SleepDepth& depth);

struct SleepRule {
    Cause cause;
    const char* subject;
    Ruling (&judge)(const SleepSituation&);
};

/// The package goes no deeper than the first of these allows.
inline constexpr std::array sleepRules{
    SleepRule{"idle-limit", "an idle limit", limitedIdleStates},
    SleepRule{"package-limit", "the firmware's package limit", limitedPackage},
    SleepRule{"wake-ups", "idle cores kept awake", wokenCores},
    SleepRule{"gpu", "the GPU", awakeGpu},
    SleepRule{"device", "a device", deviceInTheWay},
};

/// A name that no row has does not compile.
consteval Cause sleepCauseNamed(std::string_view name) {
    return std::ranges::find_if(sleepRules, [&](const SleepRule& rule) { return rule.cause == name; })->cause;
}

} // namespace turboscope
