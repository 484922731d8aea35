#include "experiment/compare/output/comparison_text.h"

#include "experiment/compare/answer.h"
#include "machine/summary.h"
#include "statistics/ministat.h"

namespace turboscope {
namespace {

using MinistatRows = std::vector<std::pair<std::string, std::vector<NumberSet>>>;

std::string ministatOf(const Comparison& comparison, const MinistatRows& rows, int width) {
    Strings blocks;
    for (const auto& [name, sets] : rows) {
        blocks.push_back((name.empty() ? "" : fmt::format("# {}\n", printable(name))) +
                         ministatText(sets, {.confidencePct = comparison.options.confidencePct, .width = width}));
    }
    return fmt::format("{}{}{}", comparison.simulated() ? "# simulated\n" : "",
                       comparison.provisional ? "# provisional\n" : "", join(blocks, "\n"));
}

MinistatRows rowsAsRun(const Comparison& comparison) {
    MinistatRows rows;
    for (const ComparedSet& set : comparison.sets) {
        if (rows.empty() || rows.back().first != set.row) {
            rows.push_back({set.row, {}});
        }
        rows.back().second.push_back({set.nameInRow, set.numbers.values});
    }
    return rows;
}

/// ministat tests each set against its first, so a row is a baseline and the sets that are compared with it.
MinistatRows rowsByBaseline(const Comparison& comparison) {
    std::map<std::size_t, std::vector<NumberSet>> groups;
    const auto numbersOf = [&](const ComparedSet& set) {
        return NumberSet{comparison.displayName(set).name, set.numbers.values};
    };
    for (std::size_t i = 0; i < comparison.sets.size(); ++i) {
        const std::size_t baseline = comparison.sets[i].change.baseline.value_or(i);
        auto& group = groups.try_emplace(baseline, std::vector{numbersOf(comparison.sets[baseline])}).first->second;
        if (baseline != i) {
            group.push_back(numbersOf(comparison.sets[i]));
        }
    }
    MinistatRows rows;
    for (const auto& [baseline, sets] : groups) {
        rows.emplace_back(comparison.nameIn(comparison.sets[baseline], comparison.dimensionsWhere(false)), sets);
    }
    return rows;
}

std::string paragraphs(const Strings& texts, std::size_t indent) {
    std::string text;
    for (const std::string& each : texts) {
        text += each.empty() ? "" : wrapText(each, postingWidth, indent);
    }
    return text;
}

std::string withBlankLines(Strings parts) {
    std::erase(parts, "");
    return join(parts, "\n");
}

} // namespace

std::string machineNamesOf(const std::vector<MachinePtr>& machines) {
    Strings names;
    for (const MachinePtr& machine : machines) {
        if (!contains(names, machineTitle(*machine))) {
            names.push_back(machineTitle(*machine));
        }
    }
    return join(names, " and ");
}

std::string ministatOfGrid(const Comparison& comparison, int width) {
    MinistatRows rows = rowsByBaseline(comparison);
    std::erase_if(rows, [](const auto& row) {
        return std::any_of(row.second.begin(), row.second.end(), [](auto& set) { return set.values.size() < 3; });
    });
    return rows.empty() ? "" : ministatOf(comparison, rows, width);
}

std::string wrapCommand(const Strings& words, std::size_t width) {
    std::string text;
    std::size_t used = 0;
    for (const std::string& word : words) {
        const bool breaks = used > 0 && used + textWidth(word) + 3 > width;
        text += breaks ? " \\\n    " : used > 0 ? " " : "";
        text += printable(word);
        used = (breaks ? 4 : used + 1) + textWidth(word);
    }
    return text + '\n';
}

Writeup writeupOf(const Comparison& comparison, std::size_t mostRows) {
    const Comparison shown = pooledByClass(comparison);
    const std::string machines = machineNamesOf(comparison.machines);
    const std::string& label = comparison.label;
    return {fmt::format("{}{}{}{}", comparison.title, label.empty() ? "" : fmt::format(" ({})", label),
                        machines.empty() ? "" : " on ", machines),
            answerOf(shown),
            resultTable(shown, mostRows),
            comparison.environmentNotes.empty() ? ResultTable()
                                                : environmentTable(comparison.fileNames, comparison.environments),
            shown.notes,
            comparison.method};
}

std::string toText(const Writeup& writeup) {
    std::string commands;
    for (const Strings& command : writeup.method.repeatCommands) {
        commands += wrapCommand(command, postingWidth);
    }
    return withBlankLines(
        {paragraphs(writeup.answer, 0),
         paragraphs({writeup.heading}, 2) + toText(writeup.result.table) + paragraphs({writeup.result.legend}, 0),
         toText(wrapCells(writeup.environments.table, postingWidth)) + paragraphs({writeup.environments.legend}, 0),
         paragraphs(writeup.notes, 2),
         paragraphs({writeup.method.text}, 0) + (commands.empty() ? "" : "To repeat it:\n" + commands)});
}

std::string toMarkdown(const Writeup& writeup) {
    const auto paragraph = [](const std::string& text) { return text.empty() ? "" : escapeMarkdown(text) + '\n'; };
    const auto table = [](const Table& each) { return each.rows.empty() ? "" : toMarkdown(each); };
    std::string points;
    for (const std::string& note : writeup.notes) {
        points += "- " + paragraph(note);
    }
    std::string commands;
    for (const Strings& command : writeup.method.repeatCommands) {
        // Not every forum keeps markup out of a code block, so a command that looks like markup is escaped instead.
        const std::string line = printable(join(command, " "));
        commands += commands.empty() ? "" : "\n";
        commands += line.find_first_of("<|`") == std::string::npos ? fmt::format("    {}\n", line) : paragraph(line);
    }
    Strings parts{"### " + paragraph(writeup.heading)};
    for (const std::string& sentence : writeup.answer) {
        parts.push_back(parts.size() == 1 ? fmt::format("**{}**\n", escapeMarkdown(trim(sentence)))
                                          : paragraph(sentence));
    }
    parts.insert(parts.end(), {table(writeup.result.table), paragraph(writeup.result.legend),
                               table(writeup.environments.table), paragraph(writeup.environments.legend), points,
                               paragraph(writeup.method.text), commands.empty() ? "" : "To repeat it:\n", commands});
    return withBlankLines(parts);
}

std::string formatComparison(const Comparison& comparison, ComparisonFormat format) {
    switch (format) {
    case ComparisonFormat::JsonObject: return toJsonLine(comparison);
    case ComparisonFormat::Csv: return toCsv(comparison);
    case ComparisonFormat::GridCsv: return toGridCsv(comparison);
    case ComparisonFormat::Ministat:
        return ministatOf(comparison,
                          comparison.options.choosesLayout() ? rowsByBaseline(comparison) : rowsAsRun(comparison),
                          MinistatOptions().width);
    case ComparisonFormat::Markdown: return toMarkdown(writeupOf(comparison));
    case ComparisonFormat::Text: break;
    }
    return toText(writeupOf(comparison));
}

} // namespace turboscope
