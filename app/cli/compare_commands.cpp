#include "base/json.h"
#include "cli/commands.h"
#include "experiment/compare/any_comparison.h"
#include "experiment/results/any_result.h"
#include "experiment/results/saved_results.h"
#include "knobs/persist/persist.h"

namespace turboscope {
namespace {

void tellHowToUseWinner(const TuningOutcome& outcome) {
    const Result& result = outcome.result;
    Strings changes;
    for (const Change& change : outcome.winningChanges()) {
        changes.push_back(fmt::format("{}={}", change.knob, shellQuote(change.value)));
    }
    if (!changes.empty()) {
        const std::string demo = result.demo.empty() ? "" : " --demo " + shellQuote(result.demo);
        warn({fmt::format("to try it: turboscope-cli with {}{} -- COMMAND", join(changes, " "), demo),
              fmt::format("to keep it: turboscope-cli keep {}{} --as {}", join(changes, " "), demo,
                          keepFormatNames.of(keepFormatsOf(result.machine->platform).front()))});
    }
}

void printSavedResults(const std::string& format) {
    Table table{{"Started", "Name", format == "csv" ? "Set-up" : "Environment", "Note", "File"}, {}, 5};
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
    if (format == "json") {
        print(toLine({{"results", list}}) + '\n');
    } else {
        print(format == "csv" ? toCsv(table) : toText(table));
    }
}

} // namespace

void printComparison(const AnyComparison& comparison, const std::string& formatName, const Strings& told) {
    const ComparisonFormat format = comparisonFormatNames.find(formatName).value_or(ComparisonFormat::Text);
    print(formatComparison(comparison, format));
    if (format != ComparisonFormat::Text && format != ComparisonFormat::Markdown) {
        Strings notes = comparisonNotes(comparison);
        std::erase_if(notes, [&](const std::string& note) { return contains(told, note); });
        warn(notes);
    }
    if (const auto* outcome = std::get_if<TuningOutcome>(&comparison)) {
        tellHowToUseWinner(*outcome);
    }
}

int compareCommand(const Arguments& arguments) {
    const CompareRequest& request = arguments.comparing;
    printComparison(compareAny(readComparedFiles(arguments.operands, request.labels, request.numbers), request),
                    arguments.format);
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
    const AnyResult any = readAnyResult(lines);
    const auto [label, note] = std::visit([](const auto& each) { return std::pair(each.label, each.note); }, any);
    relabelResult(arguments.operands.front(), arguments.label.value_or(label), arguments.note.value_or(note));
    listAmongSaved(arguments.operands.front(), namingPlanOf(any));
    return 0;
}

} // namespace turboscope
