#pragma once

#include "knobs/persist/lasting_writes.h"
#include "knobs/persist/persist.h"

#include <algorithm>

// The parts of keepSettings().
namespace turboscope {

/// What one format needs to write its file.
struct Keeping : KnobContext {
    std::vector<Change> changes;
    Lasting lasting;

    [[nodiscard]] bool changesAny(const Strings& knobs) const {
        return std::any_of(changes.begin(), changes.end(),
                           [&](const Change& change) { return contains(knobs, change.knob); });
    }

    /// Null if the knob has none.
    [[nodiscard]] const LastingWrite* firstWriteOf(const std::string& knob) const {
        const auto write = std::find_if(lasting.writes.begin(), lasting.writes.end(),
                                        [&](const LastingWrite& each) { return each.knob == knob; });
        return write == lasting.writes.end() ? nullptr : &*write;
    }
};

struct PersistentFile {
    std::string path;
    Strings advice;
    std::string body;
};

PersistentFile asTmpfiles(const Keeping& keeping);
PersistentFile asTuned(const Keeping& keeping);
PersistentFile asTlp(const Keeping& keeping);
PersistentFile asSystemd(const Keeping& keeping);
PersistentFile asSysctl(const Keeping& keeping);
PersistentFile asShell(const Keeping& keeping);

/// The kernel modules whose nodes are written, which may not be loaded yet early in the boot.
Strings modulesBehind(const Keeping& keeping);
/// The loaded modules that can offer a platform profile. A capture shows none.
Strings profileModulesOf(Os& os);

Strings keepWarningsOf(const Keeping& keeping, KeepFormat format);

} // namespace turboscope
