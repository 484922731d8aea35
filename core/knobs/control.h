#pragma once

#include "knobs/knobs.h"

namespace turboscope {

struct ChangeInForce {
    Change change;
    bool wrote = false;             ///< False if every node held its value already.
    std::string overwritten;        ///< Says so, and names the likely daemon, if someone has written over it.
    std::vector<ValueOnCpus> found; ///< The knob's values as they were found, where no other change hid them.
    double highestFound = missing;  ///< The top of the knob's range then.
    CpuSet foundUncapped;           ///< Its Knob::uncapped then.
};

/// Some ranges follow the present value, as the power limit's and the timecounter's do. A change of ours must not
/// narrow them, so this widens each to what it was before the change.
inline void allowRangesFound(std::vector<Knob>& knobs, const std::vector<ChangeInForce>& changes) {
    for (Knob& knob : knobs) {
        for (const ChangeInForce& each : changes) {
            if (each.change.knob == knob.name && knob.numeric()) {
                knob.highest = std::fmax(knob.highest, each.highestFound);
            } else if (each.change.knob == knob.name && knob.name == "clocksource" && !each.found.empty()) {
                addOnce(knob.choices, each.found.front().value);
            }
        }
    }
}

/// Changes settings and puts them back.
class Control {
public:
    virtual ~Control() = default;
    /// Makes the change whole, or throws and leaves all as it was.
    virtual void set(const Change& change) = 0;
    /// Of one knob, or of all if `knob` is empty. Throws an Error with the next step if a node cannot be restored.
    virtual void revert(const std::string& knob) = 0;
    virtual std::vector<ChangeInForce> changes() = 0;
};

} // namespace turboscope
