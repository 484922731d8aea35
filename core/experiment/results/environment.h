#pragma once

#include "machine/summary.h"

namespace turboscope {

struct Result;

/// All that may decide a figure: the machine, its boot arguments, its settings and the work.
struct Environment {
    std::vector<Fact> facts;
    Strings unrecorded;   ///< The facts that its file cannot give, so that nothing is concluded from the absence.
    bool partial = false; ///< Another tool's output may leave out any fact.
};

Environment environmentOf(const Machine& machine, const Settings& settings);
/// Without the settings that the experiment varied, and with those that it fixed.
Environment environmentOf(const Result& result);
/// The settings part of that.
NamedValues settingsDuring(const Result& result);

/// One thing in which environments differ, with its value in each.
struct EnvironmentDifference {
    std::string name;
    Strings values;
    FactKey key = FactKey::Other;
    Strings briefs; ///< Each value as a part of a file's name, such as "turbo off". Empty where it would say nothing.
};

inline const std::string notRecorded = "not recorded";
inline const std::string noValue = "none";

/// Of the boot arguments, those that all environments share are left out.
std::vector<EnvironmentDifference> differencesAmong(const std::vector<Environment>& environments);

/// Throws an Error that names the differences, if runs on this machine with these settings, from the present working
/// directory, would not belong with those that the result has.
void checkSameEnvironment(const Result& result, const MachinePtr& machine, const SettingsPtr& settings);

} // namespace turboscope
