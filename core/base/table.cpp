#include "base/table.h"

#include "base/missing.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <numeric>

namespace turboscope {
namespace {

/// Cuts the first character off printable text, and returns how many terminal columns it takes.
std::size_t takeCharacter(std::string_view& text) {
    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
    return utf8proc_charwidth(code);
}

std::size_t widthOf(std::string_view text) {
    std::size_t columns = 0;
    while (!text.empty()) {
        columns += takeCharacter(text);
    }
    return columns;
}

/// The longest start of the text that fits in `columns`, and at least one character.
std::string_view firstColumns(std::string_view text, std::size_t columns) {
    std::string_view rest = text;
    std::size_t end = 0;
    for (std::size_t used = 0; !rest.empty(); end = text.size() - rest.size()) {
        used += takeCharacter(rest);
        if (used > columns && end > 0) {
            break;
        }
    }
    return text.substr(0, end);
}

std::vector<Strings> printableRows(const Table& table, std::size_t widestCell) {
    std::vector<Strings> rows{table.header};
    append(rows, table.rows);
    for (auto& row : rows) {
        row.resize(table.header.size());
        for (auto& cell : row) {
            cell = printable(cell);
            if (widthOf(cell) > widestCell) {
                cell = std::string(firstColumns(cell, widestCell - 3)) + "...";
            }
        }
    }
    return rows;
}

std::vector<std::size_t> columnWidths(const std::vector<Strings>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            widths[column] = std::max(widths[column], widthOf(row[column]));
        }
    }
    return widths;
}

constexpr std::size_t gap = 2;

} // namespace

Table wrapCells(const Table& table, std::size_t width) {
    constexpr std::size_t narrowest = 12;
    if (table.rows.empty() || textWidth(table) <= width) {
        return table;
    }
    const auto rows = printableRows(table, std::string::npos);
    const std::vector<std::size_t> widths = columnWidths(rows);
    std::size_t widest = (width - gap) / 2;
    const auto neededWidth = [&] {
        return std::accumulate(widths.begin(), widths.end(), gap * (widths.size() - 1),
                               [&](std::size_t sum, std::size_t each) { return sum + std::min(each, widest); });
    };
    while (widest > narrowest && neededWidth() > width) {
        --widest;
    }
    std::vector<Strings> lines;
    for (const Strings& row : rows) {
        const std::size_t top = lines.size();
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string wrapped = wrapText(row[column], widest, 1);
            std::size_t line = top;
            for (const std::string_view part : words(wrapped, "\n")) {
                lines.resize(std::max(lines.size(), line + 1), Strings(row.size()));
                lines[line++][column] = part;
            }
        }
    }
    return {lines.front(), {lines.begin() + 1, lines.end()}, table.textColumns};
}

std::string toText(const Table& table, std::size_t width) {
    const auto rows = printableRows(table, (width - gap) / 2);
    const std::vector<std::size_t> widths = columnWidths(rows);
    std::string text;
    for (std::size_t next = 1; !widths.empty() && (text.empty() || next < widths.size());) {
        std::vector<std::size_t> columns{0};
        for (std::size_t used = widths[0]; next < widths.size() && used + gap + widths[next] <= width; ++next) {
            used += gap + widths[next];
            columns.push_back(next);
        }
        text += text.empty() ? "" : "\n";
        for (const auto& row : rows) {
            std::string line;
            for (const std::size_t column : columns) {
                const std::string padding(widths[column] - widthOf(row[column]), ' ');
                line.append(column == 0 ? 0 : gap, ' ');
                line += column < table.textColumns ? row[column] + padding : padding + row[column];
            }
            text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
        }
    }
    return text;
}

std::size_t textWidth(std::string_view text) {
    return widthOf(printable(text));
}

std::size_t textWidth(const Table& table) {
    const std::string text = toText(table);
    std::size_t widest = 0;
    for (const std::string_view line : words(text, "\n")) {
        widest = std::max(widest, widthOf(line));
    }
    return widest;
}

std::string escapeMarkdown(std::string_view text) {
    std::string escaped;
    for (const char c : printable(text)) {
        escaped.append(contains(std::string_view("\\`*_[]<>|&#~$"), c) ? "\\" : "").push_back(c);
    }
    return escaped;
}

std::string toMarkdown(const Table& table) {
    const auto line = [](const Strings& cells) {
        std::string text = "|";
        for (const auto& cell : cells) {
            text.append(" ").append(escapeMarkdown(trim(cell))).append(" |");
        }
        return text + '\n';
    };
    std::string text = line(table.header) + '|';
    for (std::size_t column = 0; column < table.header.size(); ++column) {
        text += column < table.textColumns ? "---|" : "--:|";
    }
    text += '\n';
    for (const auto& row : table.rows) {
        text += line(row);
    }
    return text;
}

std::string csvCell(std::string_view text) {
    std::string cell = printable(text);
    const std::string_view start = trim(cell).substr(0, 1);
    if (!start.empty() && contains("=+-@", start) && !known(parseNumber(cell))) {
        cell.insert(0, 1, '\'');
    }
    return cell.find_first_of(",;\"") == std::string::npos ? cell
                                                           : fmt::format("\"{}\"", replaceAll(cell, "\"", "\"\""));
}

std::string csvLine(const Strings& cells) {
    return join(mapped(cells, csvCell), ",") + '\n';
}

std::string toCsv(const Table& table) {
    std::string text = csvLine(table.header);
    for (const auto& row : table.rows) {
        text += csvLine(row);
    }
    return text;
}

std::string wrapText(std::string_view text, std::size_t width, std::size_t indent) {
    const std::string clean = printable(text);
    std::string wrapped;
    std::string_view rest = clean;
    for (std::size_t room = width; widthOf(rest) > room; room = width - indent) {
        const auto space = firstColumns(rest, room + 1).rfind(' ');
        const std::string_view line =
            space == std::string_view::npos || space == 0 ? firstColumns(rest, room) : rest.substr(0, space);
        wrapped.append(line).append("\n").append(indent, ' ');
        rest = trim(rest.substr(line.size()));
    }
    return wrapped.append(rest) + '\n';
}

} // namespace turboscope
