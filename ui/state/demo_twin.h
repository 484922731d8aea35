#pragma once

#include "session/session.h"

namespace turboscope {

/// Makes the user's changes on a second session of the same demo.
inline void repeatChangesOn(const Session& twin, const std::vector<ChangeInForce>& usersChanges) {
    std::vector<Change> changes = mapped(usersChanges, &ChangeInForce::change);
    sortChanges(changes);
    for (const Change& change : changes) {
        twin.control()->set(change);
    }
}

} // namespace turboscope
