#pragma once

#include "base/json.h"
#include "explain/explain.h"

namespace turboscope {

/// For a narrow column beside the verdict. A part with nothing to tell is `empty()`.
struct ExplanationParts {
    /// Each finding with its remedy, and then the headroom. The summary, which the verdict gives, is left out.
    Sections found;
    Section notChecked;
    Section ruledOut;
    Section episodes; ///< As a list, since the table needs a page's width.
};
ExplanationParts explanationParts(const Explanation& explanation);

/// The findings, the episodes, what was ruled out, and what was not checked. Never empty.
Sections explanationSections(const Explanation& explanation);
/// Those sections under the machine's name, and then the commands that would test the findings.
Document explanationDocument(const Machine& machine, const Explanation& explanation);

/// `read` and `warnings` are the notes on the files that the machine came from.
Json explanationJson(const Machine& machine, const Explanation& explanation, const Strings& read,
                     const Strings& warnings);
Table findingsTable(const Machine& machine, const Explanation& explanation);

} // namespace turboscope
