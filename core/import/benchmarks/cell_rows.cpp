#include "import/benchmarks/cell_rows.h"

#include "base/units.h"
#include "import/benchmarks/number_spelling.h"

namespace turboscope {
namespace {

constexpr std::size_t maxRows = 1'000'000;
constexpr std::size_t maxCells = 4'000'000;
constexpr std::size_t maxRowBytes = std::size_t{64} << 10U;

struct TextRow {
    std::size_t line = 0;
    std::string text;
};

bool startsComment(std::string_view text) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t,;"));
    return (text.starts_with('#') && !spellsNoValue(word)) || text.starts_with("//") || text.starts_with("```");
}

/// Cuts a comment off. Returns whether a quoted cell goes on in the next line.
bool cutComment(std::string& text) {
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char before = at == 0 ? ' ' : text[at - 1];
        if (text[at] == '"') {
            quoted = !quoted && contains(std::string_view(" \t,;|\""), before);
        } else if (!quoted && contains(blanks, before) && startsComment(std::string_view(text).substr(at))) {
            // In a table, "Run #" and "job #2" are cells.
            const std::string_view head = trim(std::string_view(text).substr(0, at));
            if (head.empty() || spellsNumber(head.substr(head.find_last_of(" \t,;|") + 1))) {
                text.resize(at);
            }
        }
    }
    return quoted;
}

std::vector<TextRow> readTextRows(LineReader& lines) {
    std::vector<TextRow> rows;
    bool inQuotes = false;
    while (const auto line = lines.next()) {
        if (!inQuotes) {
            rows.push_back({lines.lineNumber(), ""});
        }
        std::string& text = rows.back().text;
        text.append(inQuotes ? " " : "").append(*line);
        if (text.size() > maxRowBytes || rows.size() > maxRows) {
            throw lines.error("the limit is {} rows of {} KiB each", maxRows, maxRowBytes >> 10U);
        }
        text = withPlainSpaces(std::move(text));
        inQuotes = (!inQuotes || contains(*line, '"')) ? cutComment(text) : inQuotes;
        // Ctrl-Z ends a file from DOS, and dashes underline a header.
        if (text.find_first_not_of(" \t\x1A") == std::string::npos ||
            (text.find_first_not_of("-=+|: \t") == std::string::npos &&
             (contains(text, "--") || contains(text, "==")))) {
            rows.pop_back();
        }
    }
    if (inQuotes) {
        throw Error("{}:{}: a quote is opened and never closed", lines.name(), rows.back().line);
    }
    return rows;
}

/// Whether two words are one value: a number and its unit, or the minutes and the seconds of a time.
bool belongTogether(const std::string& first, const std::string& second) {
    // A single letter other than "s" may be a label.
    if (known(secondsInUnit(second)) && (second == "s" || second.size() > 1)) {
        return spellsNumber(first);
    }
    const bool minutesOrHours = first.ends_with('m') || first.ends_with("min") || first.ends_with('h');
    return minutesOrHours && !second.empty() && spellsQuantity(first + ' ' + second);
}

/// A space as the separator stands for any run of blanks.
Strings splitCells(std::string_view text, char separator) {
    Strings cells(1);
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"' && quoted && text.substr(at + 1).starts_with('"')) {
            cells.back() += text[at++];
        } else if (c == '"' && (quoted || trim(cells.back()).empty())) {
            quoted = !quoted;
        } else if (quoted || (separator == ' ' ? !contains(blanks, c) : c != separator)) {
            cells.back() += c;
        } else if (separator != ' ' || !cells.back().empty()) {
            cells.emplace_back();
        }
    }
    for (auto& cell : cells) {
        cell = std::string(trim(cell));
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    for (std::size_t i = 1; separator == ' ' && i < cells.size(); ++i) {
        if (belongTogether(cells[i - 1], cells[i])) {
            cells[i - 1] += ' ' + cells[i];
            cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(i--));
        }
    }
    return cells;
}

bool containsUnquoted(std::string_view text, char wanted) {
    bool quoted = false;
    for (const char c : text) {
        quoted = quoted != (c == '"');
        if (c == wanted && !quoted) {
            return true;
        }
    }
    return false;
}

bool containsDigit(std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
}

/// Titles and headers do not count, and a tab that only indents separates nothing.
bool mostRowsContain(const std::vector<TextRow>& rows, char separator) {
    std::ptrdiff_t lead = 0;
    for (const TextRow& row : rows) {
        if (containsDigit(row.text)) {
            lead += containsUnquoted(trim(row.text), separator) ? 1 : -1;
        }
    }
    return lead > 0;
}

/// What the words that have both a comma and a digit look like.
struct CommaWords {
    std::ptrdiff_t numbersLead = 0; ///< How many more of them are numbers than are not.
    bool countRuns = true;          ///< The parts before the comma count up from 0 or 1.
};

CommaWords surveyCommaWords(const std::vector<TextRow>& rows, DecimalMark decimal) {
    CommaWords survey;
    double lastRun = missing;
    for (const TextRow& row : rows) {
        for (const std::string& word : splitCells(row.text, ' ')) {
            if (!contains(word, ',') || !containsDigit(word)) {
                continue;
            }
            const bool isNumber =
                decimal == DecimalMark::Detect ? spellsNumber(word) : known(parseSpelling(word, decimal).value);
            survey.numbersLead += isNumber && !word.ends_with(',') && !word.starts_with(',') ? 1 : -1;
            const double run = parseNumber(word.substr(0, word.find(',')));
            survey.countRuns = survey.countRuns && (known(lastRun) ? run == lastRun + 1 : run == 0 || run == 1);
            lastRun = run;
        }
    }
    return survey;
}

/// "12,68" can be a number or two cells.
bool commasSeparate(const std::vector<TextRow>& rows, const NumberFileOptions& options, const std::string& fileName) {
    const auto first = std::ranges::find_if(rows, [](const TextRow& row) {
        const Strings cells = splitCells(row.text, ' ');
        return std::ranges::any_of(cells, spellsNumber);
    });
    const auto [numbersLead, countsRuns] = surveyCommaWords(rows, options.decimal);
    if (numbersLead <= 0 || first == rows.end()) {
        return true;
    }
    if (options.decimal == DecimalMark::Comma || splitCells(first->text, ' ').size() > 1) {
        return false;
    }
    // "run,seconds" heads two columns; "Time, s" heads one.
    const std::string_view header = first == rows.begin() ? std::string_view() : std::prev(first)->text;
    const bool headsColumns = splitCells(header, ',').size() > 1;
    if ((headsColumns && !contains(header, ", ")) || parseUnsigned(options.column).value_or(0) > 1) {
        return true;
    }
    if (options.decimal == DecimalMark::Detect && (countsRuns || options.column == "1")) {
        throw Error(
            "{}:{}: {} can be one number or two columns: give --decimal comma, or --decimal point with --column",
            fileName, first->line, quote(first->text));
    }
    return headsColumns && !options.column.empty() && !contains(splitCells(header, '\t'), options.column);
}

char findSeparator(const std::vector<TextRow>& rows, const NumberFileOptions& options, const std::string& fileName) {
    for (const char separator : {';', '\t', '|'}) {
        if (mostRowsContain(rows, separator)) {
            return separator;
        }
    }
    if (mostRowsContain(rows, ',') && commasSeparate(rows, options, fileName)) {
        return ',';
    }
    // Where each line is one figure, a header of several words is one cell. "1 234" needs --decimal to be one figure.
    const auto lone = std::ranges::count_if(rows, [&](const TextRow& row) {
        return spellsNumber(row.text) && (splitCells(row.text, ' ').size() == 1 ||
                                          (options.decimal != DecimalMark::Detect && options.column.empty()));
    });
    const auto figures = std::ranges::count_if(rows, [](const TextRow& row) { return containsDigit(row.text); });
    return 2 * lone > figures ? '\n' : ' ';
}

} // namespace

CellRows readCellRows(LineReader& lines, const NumberFileOptions& options) {
    std::vector<TextRow> rows = readTextRows(lines);
    CellRows table{.fileName = lines.name()};
    constexpr std::string_view excelHint = "sep=";
    if (!rows.empty() && rows[0].text.starts_with(excelHint) && rows[0].text.size() > excelHint.size()) {
        table.separator = rows[0].text[excelHint.size()];
        rows.erase(rows.begin());
    } else {
        table.separator = findSeparator(rows, options, table.fileName);
    }
    std::size_t cellCount = 0;
    for (const TextRow& text : rows) {
        CellRow row{text.line, splitCells(text.text, table.separator)};
        cellCount += row.cells.size();
        if (cellCount > maxCells) {
            throw table.error(row, "the file has more than the limit of {} cells", maxCells);
        }
        if (!row.cells.empty()) {
            table.rows.push_back(std::move(row));
        }
    }
    return table;
}

} // namespace turboscope
