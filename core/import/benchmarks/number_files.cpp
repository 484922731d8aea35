#include "import/benchmarks/number_files.h"

#include "base/quantities.h"
#include "import/benchmarks/benchmark_blocks.h"
#include "import/benchmarks/benchmark_formats.h"
#include "import/benchmarks/number_column.h"
#include "import/benchmarks/unit_spelling.h"

namespace turboscope {
namespace {

constexpr std::size_t maxNumberFileBytes = std::size_t{32} << 20U;
constexpr std::size_t maxNumberFileLines = 2000000;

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

/// Most text has a number or two somewhere, so only those that stand alone count as runs.
bool holdsOnlyFigures(const CellRows& table, std::size_t values) {
    constexpr std::size_t mostHeaderRows = 2;
    return table.rows.size() <= values + mostHeaderRows &&
           std::all_of(
               table.rows.end() - static_cast<std::ptrdiff_t>(values), table.rows.end(), [](const CellRow& row) {
                   return row.cells.size() == 1 || (row.cells.size() == 2 && !usualSpelling(row.cells[1]).empty());
               });
}

NumberSet readPlainTable(const std::string& name, std::string text, const NumberFileOptions& options) {
    LineReader lines = LineReader::fromText(name, std::move(text));
    CellRows table = readCellRows(lines, options);
    const bool realOnly = keepRealTimes(table);
    NumberSet set = readNumberColumn(table, options);
    if (realOnly) {
        set.notes.push_back(fmt::format("{}: only the 'real' times are counted, not 'user' or 'sys'.", name));
    }
    const std::size_t count = set.values.size();
    if (count == 0 || (count < fewestRuns && options.column.empty() && !realOnly && !holdsOnlyFigures(table, count))) {
        throw lines.error("the file has {}{}: put one on each line", countOf(count, "value"),
                          count == 0 ? "" : " among other text");
    }
    return set;
}

struct HeadedFigures {
    std::string_view heading;
    std::size_t headingAt = 0; ///< Among the lines.
};

/// Empty unless all figures stand under headings, of which there are several, each with a name of its own.
std::vector<HeadedFigures> figuresUnderHeadings(const Strings& texts, std::span<const PastedLine> lines) {
    constexpr std::size_t mostHeadings = 32;
    std::vector<HeadedFigures> parts;
    HeadedFigures open;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const bool isFigure = !texts[i].empty() && lines[i].text.find_first_of("0123456789") == 0;
        if (const std::string_view heading = lines[i].heading(); !heading.empty()) {
            open = {heading, i};
        } else if (isFigure && (parts.empty() || parts.back().headingAt != open.headingAt)) {
            if (open.heading.empty() || countsRuns(open.heading) || parts.size() == mostHeadings ||
                findBy(parts, &HeadedFigures::heading, open.heading) != nullptr) {
                return {};
            }
            parts.push_back(open);
        }
    }
    return parts.size() > 1 ? parts : std::vector<HeadedFigures>();
}

/// What stands above the first heading, such as a header with the unit, holds for each part.
std::vector<NumberSet> readHeadedTables(const std::string& name, const Strings& texts,
                                        const std::vector<HeadedFigures>& parts, const NumberFileOptions& options) {
    std::vector<NumberSet> sets;
    for (const HeadedFigures& part : parts) {
        const std::size_t end = &part == &parts.back() ? texts.size() : (&part)[1].headingAt;
        std::string text;
        for (std::size_t i = 0; i < end; ++i) {
            // The other lines stay as empty ones, so that messages have the file's line numbers.
            text.append(i < parts.front().headingAt || i > part.headingAt ? texts[i] : "").push_back('\n');
        }
        NumberSet& set = sets.emplace_back(readPlainTable(name, std::move(text), options));
        set.benchmark = printable(name);
        set.name = set.part = printable(part.heading);
    }
    return sets;
}

/// Each line of `text` has its ending.
std::vector<NumberSet> readNumberText(const std::string& name, std::string_view text,
                                      const NumberFileOptions& options) {
    Strings texts;
    std::vector<PastedLine> pasted;
    while (!text.empty()) {
        texts.emplace_back(takeUntil(text, '\n'));
        pasted.push_back(readPastedLine(texts.back(), texts.size()));
    }
    BenchmarkOutput output(name, std::move(pasted), options.column);
    if (auto sets = readBenchmarkJson(output); !sets.empty()) {
        return sets;
    }
    readBenchmarkFormats(output);
    if (auto sets = output.finish(); !sets.empty()) {
        return sets;
    }
    const std::size_t skipped = keepOnlyTheTable(texts, output.lines());
    if (const auto parts = figuresUnderHeadings(texts, output.lines()); !parts.empty()) {
        return readHeadedTables(name, texts, parts, options);
    }
    NumberSet set = readPlainTable(name, join(texts, "\n") + (texts.empty() ? "" : "\n"), options);
    if (skipped > 0) {
        set.notes.push_back(fmt::format("{}: read {}; skipped {} around them.", name,
                                        countOf(set.values.size(), "value"), countOf(skipped, "line")));
    }
    return {std::move(set)};
}

/// Enough whole lines to tell a table from other text. It does not end within a quoted cell.
std::string_view headOf(std::string_view text) {
    constexpr std::size_t headBytes = std::size_t{128} << 10U;
    constexpr std::size_t headLines = 5000;
    std::string_view rest = text;
    std::size_t length = 0;
    bool quoted = false;
    for (std::size_t line = 0; line < headLines && !rest.empty() && text.size() - rest.size() < headBytes; ++line) {
        quoted = quoted != (std::ranges::count(takeUntil(rest, '\n'), '"') % 2 == 1);
        length = quoted && length > 0 ? length : text.size() - rest.size();
    }
    return rest.empty() ? text : text.substr(0, length);
}

} // namespace

std::vector<NumberSet> readNumberSets(LineReader& lines, const NumberFileOptions& options) {
    lines.limitSize(maxNumberFileBytes);
    std::string text;
    while (const auto line = lines.next()) {
        if (lines.lineNumber() > maxNumberFileLines) {
            throw lines.error("the limit is {} lines", maxNumberFileLines);
        }
        // The caller may have read past some blank lines.
        text.append(text.empty() ? lines.lineNumber() - 1 : 0, '\n').append(*line).push_back('\n');
    }
    // A long text without a benchmark's output must be a table, and its head shows much sooner if it is none.
    if (const std::string_view head = headOf(text);
        head.size() < text.size() && !holdsBenchmarkOutput(text, options.column)) {
        readNumberText(lines.name(), head, options);
    }
    return readNumberText(lines.name(), text, options);
}

} // namespace turboscope
