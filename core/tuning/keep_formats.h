#pragma once

#include "tuning/keep.h"
#include "tuning/lasting_writes.h"

#include <algorithm>

// The parts of keepSettings().
namespace turboscope {

/// What one format needs to write its file.
struct Keeping : KnobContext {
    std::vector<Change> changes;
    Lasting lasting;

    [[nodiscard]] bool changesAny(const Strings& knobs) const {
        return std::any_of(changes.begin(), changes.end(),
                           [&](const Change& change) { return holds(knobs, change.knob); });
    }

    /// Null if the knob has none.
    [[nodiscard]] const LastingWrite* firstWriteOf(const std::string& knob) const {
        const auto write = std::find_if(lasting.writes.begin(), lasting.writes.end(),
                                        [&](const LastingWrite& each) { return each.knob == knob; });
        return write == lasting.writes.end() ? nullptr : &*write;
    }
};

struct KeptFile {
    std::string path;
    Strings advice;
    std::string body;
};

KeptFile asTmpfiles(const Keeping& keeping);
KeptFile asTuned(const Keeping& keeping);
KeptFile asTlp(const Keeping& keeping);
KeptFile asSystemd(const Keeping& keeping);
KeptFile asSysctl(const Keeping& keeping);
KeptFile asShell(const Keeping& keeping);

/// The kernel modules whose nodes are written, which may not be loaded yet early in the boot.
Strings modulesBehind(const Keeping& keeping);
/// The loaded modules that can offer a platform profile. A capture shows none.
Strings profileModulesOf(Os& os);

Strings keepWarningsOf(const Keeping& keeping, KeepFormat format);

} // namespace turboscope
