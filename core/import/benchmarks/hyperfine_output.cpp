#include "import/benchmarks/benchmark_output.h"

// What hyperfine prints to the terminal. Figures are found by their places, since mail often garbles its ± and σ.
namespace turboscope {
namespace {

const BenchmarkOutput::Measure hyperfineTime{"time from hyperfine", "s", Better::Lower, "raise hyperfine's --runs"};

/// The words after a label such as "Range (min … max):".
std::vector<std::string_view> wordsAfterLabel(std::string_view text) {
    const auto end = text.find("):");
    return words(end == std::string_view::npos ? "" : text.substr(end + 2));
}

/// A number and its unit, as in "2.418 s".
PrintedFigure hyperfineSeconds(const std::vector<std::string_view>& parts, std::size_t at) {
    if (at + 1 >= parts.size()) {
        return {};
    }
    const SpeltNumber number = parseSpelling(std::string(parts[at]).append(parts[at + 1]), DecimalMark::Point);
    return number.unit == "s" ? PrintedFigure{number.value, number.step} : PrintedFigure();
}

/// The command in "Benchmark 1: make", which older releases number as "#1". Empty for another line.
std::string_view benchmarkedCommand(std::string_view text) {
    if (takeWord(text) != "Benchmark") {
        return {};
    }
    const std::string_view number = takeWord(text, " #");
    return number.ends_with(':') && parseUnsigned(number.substr(0, number.size() - 1)) ? trim(text) : "";
}

/// The count of runs is on the next line with text, which old releases print without it.
void addHyperfineMean(BenchmarkOutput& output, const PastedLine& line, const std::string& name) {
    const auto parts = wordsAfterLabel(line.text);
    const PrintedFigure mean = hyperfineSeconds(parts, 0);
    const PastedLine* last = &output.lines().back();
    const PastedLine* next =
        std::find_if(std::min(&line + 1, last), last, [](auto& each) { return !each.text.empty(); });
    const auto range = wordsAfterLabel(next->text.starts_with("Range (min") ? next->text : std::string_view());
    const std::uint64_t count = range.size() == 7 && range[6] == "runs" ? parseUnsigned(range[5]).value_or(0) : 0;
    const Summary summary{.count = count,
                          .min = hyperfineSeconds(range, 0).value,
                          .max = hyperfineSeconds(range, 3).value,
                          .mean = mean.value,
                          .stddev = hyperfineSeconds(parts, 3).value};
    if (count > 1 && summary.stddev >= 0) {
        output.addSummary(line, name, summary, mean.step, hyperfineTime);
        return;
    }
    output.note(line, "this mean lacks its deviation or its count of runs, so it counts as one run.");
    output.add(line, name, mean, hyperfineTime);
}

} // namespace

void readHyperfineReport(BenchmarkOutput& output) {
    std::string name;
    for (const PastedLine& line : output.lines()) {
        const std::string& text = line.text;
        const bool isMean = text.starts_with("Time (mean ");
        if (const std::string_view command = benchmarkedCommand(text); !command.empty()) {
            name = command;
        } else if (isMean || text.starts_with("Time (abs ")) {
            const PrintedFigure seconds = hyperfineSeconds(wordsAfterLabel(text), 0);
            name = name.empty() ? output.fileName() : name;
            if (!output.column().empty() && lowerCase(output.column()) != "mean") {
                output.refuseIfEmpty(line, "of hyperfine's report, only the mean is read: leave out --column");
            } else if (!known(seconds.value)) {
                output.noteDamage(line);
            } else if (isMean) {
                addHyperfineMean(output, line, name);
            } else {
                output.add(line, name, seconds, hyperfineTime);
            }
        } else if (text.starts_with("Warning: Ignoring non-zero exit code")) {
            output.note(line, "the command failed in some runs, whose times are still counted.");
        } else if (name.empty() || !(text.starts_with("Range (min") || text == "Summary" || text.ends_with(" ran") ||
                                     contains(text, " times faster than "))) {
            continue;
        }
        output.understand(line);
    }
}

} // namespace turboscope
