#include "base/json_text.h"
#include "cli/running.h"
#include "experiment/compare/recordings.h"
#include "experiment/results/saved_results.h"

namespace turboscope {
namespace {

ComparisonFormat formatNamed(const std::string& name) {
    return comparisonFormatNames.find(name).value_or(ComparisonFormat::Text);
}

bool hasNotes(const std::string& format) {
    return format == "text" || format == "markdown";
}

void printSavedResults(const std::string& format) {
    Table table{{"Started", "Name", "Environment", "Note", "File"}, {}, 5};
    Json list = Json::array();
    for (const SavedResult& result : savedResults()) {
        table.rows.push_back({result.date, result.title, result.environment, result.note, result.path});
        list.push_back({{"started", result.date},
                        {"name", result.title},
                        {"label", jsonText(result.label)},
                        {"set_up", result.environment},
                        {"note", jsonText(result.note)},
                        {"file", result.path}});
    }
    print(format == "json" ? toLine({{"results", list}}) + '\n' : format == "csv" ? toCsv(table) : toText(table));
}

} // namespace

void printComparison(const Comparison& comparison, const std::string& format, const Strings& told) {
    print(formatComparison(comparison, formatNamed(format)));
    if (!hasNotes(format)) {
        Strings notes = comparison.notes;
        std::erase_if(notes, [&](const std::string& note) { return contains(told, note); });
        warn(comparison.environmentNotes);
        warn(notes);
    }
}

int compareCommand(const Arguments& arguments) {
    const ComparedFiles files =
        readComparedFiles(arguments.operands, arguments.comparing.labels, arguments.comparing.numbers);
    if (files.front().isSearch()) {
        printTuning(*files.front().result(), arguments.format);
        return 0;
    }
    if (files.front().recording() == nullptr) {
        printComparison(compare(files, arguments.comparing), arguments.format);
        return 0;
    }
    const RecordingComparison comparison = compareRecordings(files, arguments.comparing);
    print(formatComparison(comparison, formatNamed(arguments.format)));
    warn(hasNotes(arguments.format) ? Strings() : comparison.notes);
    return 0;
}

int resultsCommand(const Arguments& arguments) {
    if (arguments.operands.empty() == (arguments.label || arguments.note)) {
        throw UsageError("give a FILE together with --label or --note to change it, or neither to list the results");
    }
    if (arguments.operands.empty()) {
        printSavedResults(arguments.format);
        return 0;
    }
    LineReader lines = LineReader::open(arguments.operands.front());
    const Result result = readResult(lines);
    relabelResult(arguments.operands.front(), arguments.label.value_or(result.label),
                  arguments.note.value_or(result.note));
    listAmongSaved(arguments.operands.front(), result.plan);
    return 0;
}

} // namespace turboscope
