#pragma once

#include "experiment/compare/output/result_table.h"

namespace turboscope {

enum class ComparisonFormat { Text, JsonObject, Csv, Ministat, Markdown, GridCsv };
inline constexpr EnumNames<ComparisonFormat, 6> comparisonFormatNames{
    {"text", "json", "csv", "ministat", "markdown", "grid-csv"}};

std::string formatComparison(const Comparison& comparison, ComparisonFormat format);

/// "Core i5 650", or the names of all its machines. Empty for plain numbers.
std::string machineNamesOf(const std::vector<MachinePtr>& machines);
/// Each row of the grid as ministat would print it, with its baseline first. Rows with fewer than 3 runs are left out.
std::string ministatOfGrid(const Comparison& comparison, int width);
/// A command for a shell, with a backslash at the end of each line that goes on.
std::string wrapCommand(const Strings& words, std::size_t width);

/// A comparison in words and tables, from which text, Markdown and reports are made.
struct Writeup {
    std::string heading;
    Strings answer;
    ResultTable result;
    ResultTable environments;
    Strings notes;
    Method method;
};

Writeup writeupOf(const Comparison& comparison, std::size_t mostRows = std::string::npos);
std::string toText(const Writeup& writeup);
std::string toMarkdown(const Writeup& writeup);

// The formats for programs.
std::string toJsonLine(const Comparison& comparison);
std::string toCsv(const Comparison& comparison);
std::string toGridCsv(const Comparison& comparison);
Json environmentsToJson(const std::vector<EnvironmentDifference>& differences);

} // namespace turboscope
