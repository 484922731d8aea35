#include "experiment/compare/any_comparison.h"

#include "base/json.h"
#include "experiment/results/redactor.h"
#include "files/redaction.h"

namespace turboscope {

AnyComparison compareAny(const ComparedFiles& files, const CompareOptions& options) {
    if (files.front().idleSearch() != nullptr) {
        IdleSearch search = *files.front().idleSearch();
        search.label = redacted(search.label, TextKind::Prose);
        search.note = redacted(search.note, TextKind::Prose);
        for (std::string& note : search.notes) {
            note = redacted(note, TextKind::Prose);
        }
        return outcomeOf(std::move(search));
    }
    if (files.front().isSearch()) {
        return outcomeOf(Redactor(options.hideCommands).result(*files.front().result()));
    }
    if (files.front().recording() != nullptr) {
        return compareRecordings(files, options);
    }
    return compare(files, options);
}

Document comparisonDocument(const AnyComparison& comparison, const DocumentOptions& options) {
    return std::visit([&](const auto& kind) { return documentOf(kind, options); }, comparison);
}

std::string formatComparison(const AnyComparison& comparison, ComparisonFormat format) {
    const auto* sets = std::get_if<Comparison>(&comparison);
    const auto csv = [](const auto& kind) { return csvTableOf(kind); };
    const auto json = [](const auto& kind) { return jsonOf(kind); };
    switch (format) {
    case ComparisonFormat::JsonObject: return toLine(std::visit(json, comparison)) + '\n';
    case ComparisonFormat::Csv: return toCsv(std::visit(csv, comparison));
    case ComparisonFormat::GridCsv: return toCsv(sets != nullptr ? gridCsvTableOf(*sets) : std::visit(csv, comparison));
    case ComparisonFormat::Markdown: return toMarkdown(comparisonDocument(comparison));
    case ComparisonFormat::Text: return toText(comparisonDocument(comparison), postingWidth);
    case ComparisonFormat::Ministat: break;
    }
    if (std::holds_alternative<TuningOutcome>(comparison)) {
        throw UsageError("a search has no ministat format: run its winner as an experiment");
    }
    if (std::holds_alternative<IdleOutcome>(comparison)) {
        throw UsageError("an idle search has no ministat format: its JSON has every window");
    }
    if (sets == nullptr) {
        throw UsageError("ministat's test needs independent runs, which the samples of a recording are not");
    }
    return ministatOf(*sets);
}

Strings comparisonNotes(const AnyComparison& comparison) {
    return std::visit([](const auto& kind) { return notesOf(kind); }, comparison);
}

} // namespace turboscope
