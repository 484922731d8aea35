#include "experiment/compare/any_comparison.h"

#include "base/json.h"
#include "experiment/results/redactor.h"
#include "files/redaction.h"

namespace turboscope {
namespace {

CheckupComparison compareCheckupFiles(const ComparedFiles& files) {
    const auto labelled = [](const ComparedFile& file) {
        Checkup checkup = *file.checkup();
        checkup.label = file.label;
        return checkup;
    };
    CheckupComparison comparison = compareCheckups(mapped(files, labelled), mapped(files, &ComparedFile::name));
    for (std::size_t i = 0; i < files.size(); ++i) {
        comparison.sides[i].file = files[i].path;
        for (const std::string& warning : files[i].warnings) {
            comparison.notes.push_back(redacted(warning, TextKind::Prose));
        }
    }
    return comparison;
}

CheckupComparison checkupsWithBaselineFirst(const ComparedFiles& files, const CompareOptions& options) {
    if (!options.rows.empty() || !options.columns.empty() || options.baseline.size() > 1) {
        throw UsageError("check-ups have no factors to lay out, and take only one --baseline");
    }
    CheckupComparison comparison = compareCheckupFiles(files);
    const auto isBaseline = [&](std::size_t i) {
        return contains(Strings{comparison.sides[i].name, files[i].name, files[i].path}, options.baseline.front());
    };
    if (options.baseline.empty() || isBaseline(0)) {
        return comparison;
    }
    if (!isBaseline(files.size() - 1)) {
        throw UsageError("the baseline {} is not among the check-ups: {}", quote(options.baseline.front()),
                         join(mapped(comparison.sides, &JudgedCheckup::name), ", "));
    }
    return compareCheckupFiles({files.back(), files.front()});
}

} // namespace

AnyComparison compareAny(const ComparedFiles& files, const CompareOptions& options) {
    checkCheckupsAmong(files);
    if (files.front().checkup() != nullptr) {
        return checkupsWithBaselineFirst(files, options);
    }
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
    const auto* checkups = std::get_if<CheckupComparison>(&comparison);
    const auto csv = [](const auto& kind) { return csvTableOf(kind); };
    const auto json = [](const auto& kind) { return jsonOf(kind); };
    switch (format) {
    case ComparisonFormat::JsonObject: return toLine(std::visit(json, comparison)) + '\n';
    case ComparisonFormat::Csv: return toCsv(std::visit(csv, comparison));
    case ComparisonFormat::GridCsv: return toCsv(sets != nullptr ? gridCsvTableOf(*sets) : std::visit(csv, comparison));
    case ComparisonFormat::Markdown: return toMarkdown(comparisonDocument(comparison));
    case ComparisonFormat::Text:
        return checkups != nullptr ? checkupText(*checkups) : toText(comparisonDocument(comparison), postingWidth);
    case ComparisonFormat::Ministat: break;
    }
    if (std::holds_alternative<TuningOutcome>(comparison)) {
        throw UsageError("a search has no ministat format: run its winner as an experiment");
    }
    if (std::holds_alternative<IdleOutcome>(comparison)) {
        throw UsageError("an idle search has no ministat format: its JSON has every window");
    }
    if (checkups != nullptr) {
        throw UsageError("ministat's test needs several runs, and a check-up is only one");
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
