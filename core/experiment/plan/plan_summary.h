#pragma once

#include "experiment/plan/configurations.h"

// What a plan comes to on one machine, in words for a user who has not read its file.
namespace turboscope {

/// Warnings about a plan that can still run. They are shown before the start, and again with the result.
Strings warningsOf(const Plan& plan);
/// What the user should be told, before the start, of the knobs that the plan varies or holds.
Strings knobWarningsOf(const Plan& plan, const std::vector<Knob>& knobs);

/// All that the plan would have run, for the user to read first: its prepare step, its command, and the values that
/// are filled in. Nothing is cut or redacted, and a control character is spelled out. Empty if it runs nothing.
Strings linesToShow(const Plan& plan);

struct PlanSummary {
    std::size_t configurations = 0;
    double seconds = missing; ///< `missing` for a command, whose time is not known yet.
    Strings changedKnobs;     ///< Their titles.
    Strings warnings;
    std::string obstacle; ///< Why it cannot run here. Empty if it can.
};

PlanSummary summarizePlan(const Plan& plan, const Machine& machine, const std::vector<Knob>& knobs);

/// One value that a factor can take on this machine.
struct FactorChoice {
    std::string value;
    std::string label;
    bool chosen = false;

    bool operator==(const FactorChoice&) const = default;
};

/// The factor's own values first, with those like @all spelt out, and then the other usual ones. A sweep with too many
/// values to list, or that this machine cannot do, stays one choice. `cpus` is the plan's.
std::vector<FactorChoice> factorChoices(const Factor& factor, const std::string& cpus, const Machine& machine,
                                        const std::vector<Knob>& knobs);

/// "1 P core (P 2, CPU 4)" for a list, or for a name such as one-core. Text that is neither stays as it is.
std::string describeCpuChoice(const std::string& cpus, const Machine& machine);

/// An estimate of time without false precision: "40 s", "4 min", "1 h 20 min".
std::string roughDuration(double seconds);

} // namespace turboscope
