#pragma once

#include "base/json.h"
#include "explain/explain.h"

namespace turboscope {

/// The findings, the episodes, what was ruled out, and what was not checked. Never empty.
Sections explanationSections(const Explanation& explanation);
/// Those sections under the machine's name, and then the commands that would test the findings.
Document explanationDocument(const Machine& machine, const Explanation& explanation);

/// `read` and `warnings` are the notes on the files that the machine came from.
Json explanationJson(const Machine& machine, const Explanation& explanation, const Strings& read,
                     const Strings& warnings);
Table findingsTable(const Machine& machine, const Explanation& explanation);

} // namespace turboscope
