#pragma once

#include "helper/node_table.h"
#include "knobs/registry.h"

namespace turboscope {

inline void offerTimers(Knob& knob, Strings names) {
    knob.choices = std::move(names);
    knob.reason = knob.choices.size() > 1 ? "" : "the kernel offers no other";
}

} // namespace turboscope
