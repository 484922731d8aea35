#include "import/benchmarks/number_files.h"

#include "base/quantities.h"
#include "import/benchmarks/benchmark_output.h"
#include "import/benchmarks/number_column.h"

namespace turboscope {
namespace {

constexpr std::size_t maxNumberFileBytes = std::size_t{32} << 20U;
constexpr std::size_t maxNumberFileLines = 2000000;
/// No result is as long, and a plain table refuses such a row.
constexpr std::size_t longestResultLine = 65536;

/// Knows the exports that hold means but no runs, and names the one that has them.
void refuseSummaries(BenchmarkOutput& output) {
    for (const PastedLine& line : output.lines()) {
        const std::string lower = lowerCase(line.text);
        const auto names = words(lower, " \t,;|\"");
        const bool csv = contains(names, "command") && contains(names, "mean") && contains(names, "stddev");
        const bool markup = contains(lower, "| mean [") && (contains(names, "command") || names.size() == 2);
        if (csv || markup || lower.starts_with("time (mean ±")) {
            output.refuseIfEmpty(line, "this is hyperfine's summary, which has neither the runs nor their count, so "
                                       "no interval can be given: run hyperfine with --export-json");
        } else if (names.size() > 4 && names[0] == "name" && names[1] == "iterations" && names[2] == "real_time") {
            output.refuseIfEmpty(line, "Google Benchmark's CSV mixes runs with their means: run it with "
                                       "--benchmark_format=json");
        }
    }
}

/// Blanks the commands, and what lies outside a single fence, and takes a mail's quote marks off. Returns how many
/// lines were blanked.
std::size_t keepOnlyTheTable(Strings& texts, std::span<const PastedLine> lines) {
    const auto fences = std::ranges::count_if(lines, [](const PastedLine& line) { return line.isFence(); });
    const auto isQuoted = [](const std::string& text) { return text.starts_with("> ") || text.starts_with(">>"); };
    const bool mail = std::ranges::count_if(texts, isQuoted) >= static_cast<std::ptrdiff_t>(fewestRuns);
    std::size_t skipped = 0;
    bool fenced = false;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const PastedLine& line = lines[i];
        fenced = fenced != line.isFence();
        // The table takes "#" for a comment, and a header may start with "%".
        const bool typed =
            line.command && (line.text.starts_with("$ ") || contains(line.text, "@")) && !line.text.starts_with('#');
        const bool outside = (fences == 2 && !fenced) || (mail && !texts[i].starts_with('>'));
        if (typed || outside || line.isFence()) {
            skipped += line.text.empty() ? 0 : 1;
            texts[i].clear();
        } else if (mail) {
            texts[i] = line.text;
        }
    }
    return skipped;
}

/// For the three rows of time(1) that a spreadsheet has saved. Returns whether the others were dropped.
bool keepRealTimes(CellRows& table) {
    const auto labelled = [](std::string_view label) {
        return [label](const CellRow& row) { return row.cells.size() == 2 && row.cells[0] == label; };
    };
    return std::ranges::any_of(table.rows, labelled("real")) &&
           std::erase_if(table.rows, labelled("user")) + std::erase_if(table.rows, labelled("sys")) > 0;
}

NumberSet readPlainTable(const std::string& name, std::string text, const NumberFileOptions& options) {
    LineReader lines = LineReader::fromText(name, std::move(text));
    CellRows table = readCellRows(lines, options);
    const bool realOnly = keepRealTimes(table);
    NumberSet set = readNumberColumn(table, options);
    if (realOnly) {
        set.notes.push_back(fmt::format("{}: only the 'real' times are counted, not 'user' or 'sys'.", name));
    }
    if (set.values.size() < fewestRuns) {
        throw lines.error("the file has {}, and at least {} are needed, one on each line",
                          countOf(set.values.size(), realOnly ? "real time" : "value"), fewestRuns);
    }
    return set;
}

} // namespace

std::vector<NumberSet> readNumberSets(LineReader& lines, const NumberFileOptions& options) {
    lines.limitSize(maxNumberFileBytes);
    Strings texts;
    std::vector<PastedLine> pasted;
    bool anyOverlong = false;
    while (const auto line = lines.next()) {
        if (lines.lineNumber() > maxNumberFileLines) {
            throw lines.error("the limit is {} lines", maxNumberFileLines);
        }
        anyOverlong = anyOverlong || line->size() > longestResultLine;
        texts.emplace_back(*line);
        pasted.push_back(readPastedLine(*line, lines.lineNumber()));
    }
    // The caller may have read past some blank lines.
    const std::string linesBefore(pasted.empty() ? 0 : pasted.front().number - 1, '\n');
    BenchmarkOutput output(lines.name(), std::move(pasted), options.column);
    if (auto sets = readBenchmarkJson(output); !sets.empty()) {
        return sets;
    }
    for (const auto readFormat : {refuseSummaries, readGoBenchmarks, readGoogleBenchmarkTable, readOpensslSpeed,
                                  readPerfStat, readTimeOutput}) {
        if (!anyOverlong) {
            readFormat(output);
        }
    }
    if (auto sets = output.finish(); !sets.empty()) {
        return sets;
    }
    const std::size_t skipped = keepOnlyTheTable(texts, output.lines());
    NumberSet set =
        readPlainTable(lines.name(), linesBefore + join(texts, "\n") + (texts.empty() ? "" : "\n"), options);
    if (skipped > 0) {
        set.notes.push_back(fmt::format("{}: read {}; skipped {} around them.", lines.name(),
                                        countOf(set.values.size(), "value"), countOf(skipped, "line")));
    }
    return {std::move(set)};
}

} // namespace turboscope
