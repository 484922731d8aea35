#pragma once

#include "knobs/control.h"

// The changes that a user made before an experiment or a check-up, which must outlast it.
namespace turboscope {

inline bool inForce(Control& control, const Change& change) {
    const std::vector<ChangeInForce> changes = control.changes();
    return std::ranges::any_of(changes, [&](const ChangeInForce& is) { return is.change == change; });
}

/// Sets those that are no longer in force.
inline void makeAgain(Control& control, const std::vector<ChangeInForce>& changes) {
    for (const ChangeInForce& was : changes) {
        if (!inForce(control, was.change)) {
            control.set(was.change);
        }
    }
}

} // namespace turboscope
