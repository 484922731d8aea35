#pragma once

#include "helper/journal.h"

namespace turboscope {

/// Whether a living helper has changes in force. Needs no privilege.
bool changesInForce(const std::string& folder = systemJournalFolder());
/// Whether a helper was killed with changes in force, or could not put one back. Needs no privilege.
bool changesWereLeft(const std::string& folder = systemJournalFolder());

} // namespace turboscope
