#include "base/json.h"
#include "import/benchmarks/benchmark_output.h"

#include <fmt/format.h>

// The JSON that benchmark programs export.
namespace turboscope {
namespace {

/// The text between the braces, and where it stands in its file.
struct JsonInFile {
    std::string fileName;
    std::size_t firstLine = 1;
    std::string text;

    /// "FILE:LINE" for an offset into the text.
    [[nodiscard]] std::string placeOf(std::size_t offset) const {
        const std::string_view before = std::string_view(text).substr(0, std::min(offset, text.size() - 1));
        return fmt::format("{}:{}", fileName, firstLine + std::ranges::count(before, '\n'));
    }
};

/// The JSON of a benchmark, alone or with other text around it. Empty if there is none.
std::span<const PastedLine> findJson(std::span<const PastedLine> lines) {
    const auto first = std::ranges::find_if(lines, [](const PastedLine& line) { return line.text.starts_with('{'); });
    const bool alone = std::all_of(lines.begin(), first, [](const PastedLine& line) { return line.text.empty(); });
    const bool named = std::any_of(first, lines.end(), [](const PastedLine& line) {
        return contains(line.text, "\"results\"") || contains(line.text, "\"benchmarks\"");
    });
    if (first == lines.end() || !(alone || named)) {
        return {};
    }
    auto end = lines.end();
    while (end - 1 != first && end[-1].text.find_first_of("{}[]\"") != 0) {
        --end;
    }
    return {first, end};
}

/// The offset of the first syntax error in the text.
std::optional<std::size_t> syntaxErrorOffset(const std::string& text) {
    try {
        const Json nothing = Json::parse(text, [](int, Json::parse_event_t, Json&) { return false; });
    } catch (const Json::parse_error& failure) {
        return failure.byte - 1;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
    return std::nullopt;
}

/// Throws an Error that names the damaged line.
Json parseJsonInFile(const JsonInFile& file) {
    try {
        return parseJson(file.text);
    } catch (const Error& failure) {
        const auto offset = syntaxErrorOffset(file.text);
        throw Error("{}: {}", file.placeOf(offset.value_or(0)),
                    offset ? "the JSON is damaged or cut short here" : failure.what());
    }
}

std::vector<NumberSet> readHyperfineJson(const JsonInFile& file, const Json& json) {
    std::vector<NumberSet> sets;
    std::size_t offset = 0;
    for (const Json& result : arrayAt(json, "results")) {
        offset = std::min(file.text.find("\"times\"", offset + 1), file.text.size());
        NumberSet set{.name = printable(textAt(result, "command")), .unit = "s", .better = Better::Lower};
        set.name = set.name.empty() ? fmt::format("{} ({})", file.fileName, sets.size() + 1) : set.name;
        for (const Json& time : arrayAt(result, "times")) {
            set.values.push_back(numberOf(time));
            if (!known(set.values.back())) {
                throw Error("{}: time {} of {} is not a number", file.placeOf(offset), set.values.size(),
                            quote(set.name));
            }
        }
        if (set.values.empty()) {
            throw Error("{}: {} has no times", file.placeOf(offset), quote(set.name));
        }
        const auto& statuses = arrayAt(result, "exit_codes");
        if (const std::size_t failed = statuses.size() - std::count(statuses.begin(), statuses.end(), 0); failed > 0) {
            set.notes.push_back(fmt::format("{}: {} failed in {} of {} runs, whose times are still counted.",
                                            file.placeOf(offset), quote(set.name), failed, statuses.size()));
        }
        sets.push_back(std::move(set));
    }
    if (sets.empty()) {
        throw Error("{}: this JSON has no \"results\", as hyperfine's --export-json writes them, nor Google "
                    "Benchmark's \"benchmarks\"",
                    file.placeOf(0));
    }
    return sets;
}

} // namespace

std::vector<NumberSet> readBenchmarkJson(BenchmarkOutput& output) {
    const auto lines = findJson(output.lines());
    if (lines.empty()) {
        return {};
    }
    JsonInFile file{output.fileName(), lines.front().number, ""};
    for (const PastedLine& line : lines) {
        output.understand(line);
        // Google Benchmark writes NaN, which JSON lacks, for the spread of a counter that is always 0.
        const bool notANumber = line.text.ends_with(": NaN") || line.text.ends_with(": NaN,");
        file.text.append(notANumber ? replaceAll(line.text, ": NaN", ": null") : line.text).push_back('\n');
    }
    const Json json = parseJsonInFile(file);
    if (arrayAt(json, "benchmarks").empty()) {
        return readHyperfineJson(file, json);
    }
    readGoogleBenchmarkJson(json, lines.front(), output);
    auto sets = output.finish();
    if (sets.empty()) {
        throw Error("{}: this JSON has no single runs with {}: leave out --benchmark_report_aggregates_only, or "
                    "correct --column",
                    file.placeOf(0), output.column().empty() ? "a real_time" : quote(output.column()));
    }
    return sets;
}

} // namespace turboscope
