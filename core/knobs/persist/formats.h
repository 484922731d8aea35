#pragma once

#include "knobs/persist/persist.h"
#include "knobs/write_plan.h"
#include "machine/devices/survey.h"

#include <algorithm>

// The parts of keepSettings().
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

/// The last change of a device's knob.
struct LastingDevice {
    Change change;
    LiveGate gate;
    std::string value; ///< For its nodes.
};

/// What makes checked changes from any state of the machine.
struct Lasting {
    std::vector<LastingWrite> writes; ///< In an order that works.
    /// The writes of idle-limit again, for the formats that can find a state by its name.
    std::vector<LastingIdleLimit> idleLimits;
    /// Their writes are among the others only where the path is the same in every boot.
    std::vector<LastingDevice> devices;
    CpuSet offline;
    Strings knobsWithoutOffline; ///< Those that are meant for all CPUs, but whose writes miss the offline ones.
};

Lasting lastingOf(const KnobContext& context, const std::vector<Knob>& knobs, const std::vector<Change>& changes,
                  bool forNextBoot);

/// What one format needs to write its file.
struct Keeping : KnobContext {
    std::vector<Change> changes;
    Lasting lasting;

    [[nodiscard]] bool changesAny(const Strings& knobs) const {
        return std::ranges::any_of(changes, [&](const Change& change) { return contains(knobs, change.knob); });
    }

    /// Null if the knob has none.
    [[nodiscard]] const LastingWrite* firstWriteOf(const std::string& knob) const {
        return findBy(lasting.writes, &LastingWrite::knob, knob);
    }
};

struct PersistentFile {
    std::string path;
    Strings advice;
    std::string body;
    Strings warnings; ///< Those of this format alone.
};

PersistentFile asTmpfiles(const Keeping& keeping);
PersistentFile asTuned(const Keeping& keeping);
PersistentFile asTlp(const Keeping& keeping);
PersistentFile asSystemd(const Keeping& keeping);
PersistentFile asSysctl(const Keeping& keeping);
PersistentFile asShell(const Keeping& keeping);
PersistentFile asUdev(const Keeping& keeping);

/// Wrapped, with a # before each line.
std::string commentOf(const std::string& text);
/// Throws an Error for a word that could be more than a word in a file that root runs. A capture is a stranger's text.
void checkPlain(const std::string& text);

/// The kernel modules whose nodes are written, which may not be loaded yet early in the boot.
Strings modulesBehind(const Keeping& keeping);
/// The loaded modules that can offer a platform profile. A capture shows none.
Strings profileModulesOf(Os& os);

Strings keepWarningsOf(const Keeping& keeping, KeepFormat format);

} // namespace turboscope
