#pragma once

#include "experiment/compare/output/comparison_text.h"

#include <functional>

namespace turboscope {

/// A figure of a whole machine that recordings are compared by.
struct RecordedFigure {
    std::string key;
    std::string title;
    std::string unit;
    int decimals = 0;
    std::function<double(const Machine&, const Sample&)> of;
    bool charted = false;
};

struct ComparedRecording {
    std::string name;
    Timeline timeline;
    Sample mean;
    std::string cause; ///< The explainer's first, by explainSpan().
};

/// Recordings side by side. Their samples are not independent runs, so nothing here is tested for significance.
struct RecordingComparison {
    std::vector<ComparedRecording> recordings;
    std::size_t baseline = 0;
    std::vector<RecordedFigure> figures; ///< Those that some recording has.
    std::vector<EnvironmentDifference> environments;
    Strings notes;
};

/// Throws a UsageError for a baseline that is none of the files, and for options that only results have.
RecordingComparison compareRecordings(const ComparedFiles& files, const CompareOptions& options = {});

Document documentOf(const RecordingComparison& comparison, const DocumentOptions& options);
Json jsonOf(const RecordingComparison& comparison);
Table csvTableOf(const RecordingComparison& comparison);
Strings notesOf(const RecordingComparison& comparison);

} // namespace turboscope
