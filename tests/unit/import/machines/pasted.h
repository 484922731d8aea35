#pragma once

#include "explain/explain.h"
#include "import/open_file.h"
#include "support/files.h"

namespace turboscope {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline std::string pastedFile(const std::string& name) {
    return fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/pasted/" + name);
}

/// All that a paste gives.
struct Pasted {
    /// "~" at the start of a path stands for the CPUs' folder.
    explicit Pasted(const std::string& text) {
        LineReader lines = LineReader::fromText("paste", replaceAll(text, "~/", cpuFolder + '/'));
        reading = openFile(lines, {.updates = [&](const Update& update) { timeline.apply(update); }});
        explanation = explainSpan(timeline, {});
    }

    [[nodiscard]] Strings causes() const {
        Strings names;
        for (const Finding& finding : explanation.findings) {
            names.emplace_back(finding.cause);
        }
        return names;
    }
    [[nodiscard]] const Finding& first() const { return explanation.findings.front(); }
    [[nodiscard]] const Check& check(Cause cause) const {
        return *std::find_if(explanation.checks.begin(), explanation.checks.end(),
                             [&](const Check& each) { return each.cause == cause; });
    }

    Timeline timeline;
    OpenedFile reading;
    Explanation explanation;
};

} // namespace turboscope
