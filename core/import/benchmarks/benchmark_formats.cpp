#include "import/benchmarks/benchmark_formats.h"

#include <array>
#include <cstring>

namespace turboscope {
namespace {

/// No result is as long, and a plain table refuses such a row.
constexpr std::size_t longestResultLine = 65536;

/// Knows the exports that hold means but no runs, and names the one that has them.
void refuseSummaries(BenchmarkOutput& output) {
    for (const PastedLine& line : output.lines()) {
        const std::string lower = lowerCase(line.text);
        const auto names = words(lower, " \t,;|\"");
        const bool csv = contains(names, "command") && contains(names, "mean") && contains(names, "stddev");
        const bool markup = contains(lower, "| mean [") && (contains(names, "command") || names.size() == 2);
        if (csv || markup) {
            output.refuseIfEmpty(line, "this is hyperfine's summary, which has neither the runs nor their count, so "
                                       "no interval can be given: paste what it prints, or run it with --export-json");
        } else if (names.size() > 4 && names[0] == "name" && names[1] == "iterations" && names[2] == "real_time") {
            output.refuseIfEmpty(line, "Google Benchmark's CSV mixes runs with their means: run it with "
                                       "--benchmark_format=json");
        }
    }
}

enum class Timing {
    Own,
    FixedLength, ///< The program runs for a set time, so to time it says nothing.
    OfOthers,
};

struct BenchmarkFormat {
    void (*read)(BenchmarkOutput&);
    /// Pieces of text, separated by bars. One of them is on each result's line, or just above it.
    std::string_view marks;
    Timing timing = Timing::Own;
};

/// Those that time other programs come last.
constexpr std::array<BenchmarkFormat, 9> benchmarkFormats{{
    {refuseSummaries, ""},
    {readGoBenchmarks, "ns/op"},
    {readGoogleBenchmarkTable, "Iterations"},
    {readHyperfineReport, "Time (mean|Time (abs"},
    {readOpensslSpeed, "bytes per second", Timing::FixedLength},
    {readSysbench, "events per second|B transferred|total time:|(eps)|transactions:", Timing::FixedLength},
    {readStressNg, "bogo ops|metrc:", Timing::FixedLength},
    {readPerfStat, "seconds time elapsed|individual measurements", Timing::OfOthers},
    {readTimeOutput, "real\t|real | real|elapsed|wall clock|% cpu|Executed in|pf+", Timing::OfOthers},
}};

std::size_t findMark(std::string_view text, std::string_view mark, std::size_t from) {
    // Several times as fast as find(), which stops at each occurrence of the first letter.
    const void* found = memmem(text.data() + from, text.size() - from, mark.data(), mark.size());
    return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

/// Adds the first few lines that have the mark, each with the three below it.
void addLinesNear(std::string_view text, std::string_view mark, std::vector<std::string_view>& lines) {
    constexpr std::size_t mostBytes = 32768;
    constexpr std::size_t mostLines = 400;
    const std::size_t lastLine = lines.size() + mostLines;
    std::size_t bytes = 0;
    std::size_t at = findMark(text, mark, 0);
    while (at != std::string_view::npos && bytes < mostBytes && lines.size() < lastLine) {
        std::string_view rest = text.substr(text.rfind('\n', at) + 1);
        for (int taken = 0; taken < 4; ++taken) {
            bytes += lines.emplace_back(takeUntil(rest, '\n')).size();
        }
        at = findMark(text, mark, text.size() - rest.size());
    }
}

} // namespace

void readBenchmarkFormats(BenchmarkOutput& output) {
    if (std::ranges::any_of(output.lines(), [](const auto& line) { return line.text.size() > longestResultLine; })) {
        return;
    }
    bool fixedLength = false;
    for (const BenchmarkFormat& format : benchmarkFormats) {
        const std::size_t setsBefore = output.setCount();
        if (format.timing != Timing::OfOthers || !fixedLength || !output.column().empty()) {
            format.read(output);
        }
        fixedLength = fixedLength || (format.timing == Timing::FixedLength && output.setCount() > setsBefore);
    }
}

bool holdsBenchmarkOutput(std::string_view text, const std::string& column) {
    if (findMark(text, "\"times\":", 0) != std::string_view::npos ||
        findMark(text, "\"real_time\":", 0) != std::string_view::npos) {
        return true;
    }
    constexpr std::size_t bytesAtEachEnd = 16384;
    std::vector<std::string_view> near = words(text.substr(0, bytesAtEachEnd), "\n");
    append(near, words(text.substr(text.size() - std::min(text.size(), bytesAtEachEnd)), "\n"));
    for (const BenchmarkFormat& format : benchmarkFormats) {
        for (const std::string_view mark : words(format.marks, "|")) {
            addLinesNear(text, mark, near);
        }
    }
    std::erase_if(near, [](std::string_view line) { return line.size() > longestResultLine; });
    BenchmarkOutput output("", mapped(near, [](std::string_view line) { return readPastedLine(line, 1); }), column);
    readBenchmarkFormats(output);
    return output.knowsFormat();
}

} // namespace turboscope
