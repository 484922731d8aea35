#pragma once

#include "experiment/checkup/output/checkup_text.h"
#include "experiment/compare/recordings.h"
#include "experiment/idle/idle_text.h"
#include "experiment/tune/tuning_text.h"

// The one way from compared files to what is shown of them, for the command line, the window and reports.
namespace turboscope {

/// Of results or plain numbers, of recordings, of the configurations that a search tried, of an idle search, or of
/// check-ups.
using AnyComparison = std::variant<Comparison, RecordingComparison, TuningOutcome, IdleOutcome, CheckupComparison>;

/// Redacted for posting. Throws a UsageError for options that do not fit the files.
AnyComparison compareAny(const ComparedFiles& files, const CompareOptions& options = {});

/// Its first section is the answer, which has a lead, and its second is the main table.
Document comparisonDocument(const AnyComparison& comparison, const DocumentOptions& options = {});

enum class ComparisonFormat { Text, JsonObject, Csv, Ministat, Markdown, GridCsv };
inline constexpr EnumNames<ComparisonFormat, 6> comparisonFormatNames{
    {"text", "json", "csv", "ministat", "markdown", "grid-csv"}};

/// Throws a UsageError for ministat's format of recordings, a search or check-ups.
std::string formatComparison(const AnyComparison& comparison, ComparisonFormat format);

/// The notes that the formats for programs have no prominent place for.
Strings comparisonNotes(const AnyComparison& comparison);

} // namespace turboscope
