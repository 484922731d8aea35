#pragma once

#include "base/text.h"

namespace turboscope {

/// Cells of text, to be laid out for a terminal, Markdown, CSV or a report.
struct Table {
    Strings header;
    std::vector<Strings> rows;
    /// This many columns from the left hold words; the rest hold figures and are aligned right.
    std::size_t textColumns = 1;
};

/// A table wider than `width` goes on below, with its first column repeated.
std::string toText(const Table& table, std::size_t width = std::string::npos);
/// Breaks long cells of words into several rows, so that toText() needs no more than `width` if that can be done.
Table wrapCells(const Table& table, std::size_t width);
/// The terminal columns that toText() needs for it in one piece.
std::size_t textWidth(const Table& table);
std::size_t textWidth(std::string_view text);
std::string toMarkdown(const Table& table);
std::string toCsv(const Table& table);

/// One CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csvCell(std::string_view text);
std::string csvLine(const Strings& cells);
std::string escapeMarkdown(std::string_view text);

/// Printable lines of at most `width` terminal columns; all but the first start with `indent` spaces.
std::string wrapText(std::string_view text, std::size_t width, std::size_t indent = 0);

} // namespace turboscope
