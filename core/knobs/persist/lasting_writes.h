#pragma once

#include "knobs/write_plan.h"

namespace turboscope {

/// One value, written to one node or to all that match a pattern.
struct LastingWrite {
    std::string knob;
    std::string node;
    std::string value;
    bool mayBeRefused = false; ///< The pattern also matches the policy of a CPU that may be offline.
};

/// An idle limit on CPUs of Linux that list their states alike.
struct LastingIdleLimit {
    CpuScope cpus;
    std::size_t number = 0; ///< Of the deepest state that is allowed.
    Strings states;         ///< The names of that state and of the deeper ones.
};

/// What makes checked changes from any state of the machine.
struct Lasting {
    std::vector<LastingWrite> writes; ///< In an order that works.
    /// The writes of idle-limit again, for the formats that can find a state by its name.
    std::vector<LastingIdleLimit> idleLimits;
    CpuSet offline;
    Strings knobsWithoutOffline; ///< Those that are meant for all CPUs, but whose writes miss the offline ones.
};

Lasting lastingOf(const KnobContext& context, const std::vector<Knob>& knobs, const std::vector<Change>& changes,
                  bool forNextBoot);

} // namespace turboscope
