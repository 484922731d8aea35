#pragma once

#include "knobs/write_plan.h"

namespace turboscope {

/// Whether `tune` searches a knob.
enum class Tuned { Never, IfChosen, Usually };

/// Where a knob's value is, if `Settings` has no field for it. It is then read into `Settings::tunables`, and so shown
/// and recorded. Its nodes are captured, and recognised in pasted listings.
struct Tunable {
    Platform platform = Platform::Linux;
    Strings nodes;         ///< The first that exists holds the value.
    Strings alsoCaptured;  ///< Other nodes that `describe` reads.
    bool isSwitch = false; ///< The node holds 0 or 1 for "off" or "on".
    bool listedIfAbsent = true;
    /// Otherwise, the machines on which it is listed even so, with the reason why it is absent.
    bool (*expectedOn)(const Machine& machine) = nullptr;
};

/// All that Turboscope knows about one knob. The two functions are references, so neither can be left out.
struct KnobDefinition {
    std::string name;
    std::string title;
    /// Fills in the knob's choices or range, its scope, or the reason why this machine cannot use it.
    void (&describe)(const KnobContext& context, Knob& knob);
    /// Lists the writes of a change that has been checked against that description.
    void (&planWrites)(WritePlan& plan);
    /// On Linux: what is in the way of putting a change back, with the step to take; empty if nothing is.
    std::string (*obstacle)(const KnobContext& context) = nullptr;
    /// The other settings, as listSettings() names them, that a change can move. An experiment expects those to differ
    /// between its configurations, and a change of a later knob among them is undone and made again around this one.
    Strings moves;
    std::optional<Tunable> tunable;
    std::string unit;
    std::string configurationLabel; ///< An experiment's name for a value, which fills in {}. Empty for KNOB=VALUE.
    std::string action; ///< A button's words for a value, which fills in {}. Empty for "Set TITLE to VALUE now".
    Strings usualValues{"@all"};   ///< What an experiment varies it over, unless the user says otherwise.
    bool readingWakesCpus = false; ///< The kernel reads it from a register, on the CPU itself.
    Tuned tuned = Tuned::Never;
    std::string tlpKey;      ///< Without _ON_AC and its like. Empty if TLP cannot set it.
    std::string contestedBy; ///< The daemons that write it too, as runningDaemons() names them, separated by blanks.
    /// For the devices' knobs, which exist as the survey of devices finds them: the gate that they open.
    std::optional<Gate> gate;
    bool perDevice = false; ///< It stands for a family of knobs, each named NAME:IDENTITY.
};

/// In the order of application.
const std::vector<KnobDefinition>& knobDefinitions();
/// Null if no platform has such a knob. For FAMILY:IDENTITY it is the family's, whether or not that device exists.
const KnobDefinition* findDefinition(std::string_view name);

/// The `describe` of a tunable that takes whatever the helper's table of nodes allows.
void describeTunable(const KnobContext& context, Knob& knob);
/// The `planWrites` of a knob that only has to write its value to its tunable's node.
void writeTunable(WritePlan& plan);

inline const Strings onOrOff{"on", "off"};

} // namespace turboscope
