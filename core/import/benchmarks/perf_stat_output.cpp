#include "import/benchmarks/benchmark_output.h"

#include "base/quantities.h"

#include <fmt/format.h>

// perf stat: the table of `-r N --table`, or several reports of one run each.
namespace turboscope {
namespace {

const BenchmarkOutput::Measure perfElapsed{"elapsed time from perf stat", "s", Better::Lower,
                                           "run perf stat -r 10 --table"};

/// What one call of perf stat printed.
struct PerfReport {
    const PastedLine* heading = nullptr;
    std::string command;
    std::optional<std::uint64_t> statedRuns;
    std::vector<std::pair<const PastedLine*, PrintedFigure>> rows;
};

/// "Performance counter stats for './pack' (5 runs):"
PerfReport startPerfReport(const PastedLine& line) {
    const std::string_view text = line.text;
    PerfReport report{&line};
    if (const auto open = text.find('\''), close = text.rfind('\''); open < close) {
        report.command = text.substr(open + 1, close - open - 1);
    }
    if (std::string_view count = text.substr(text.rfind('(') + 1); text.ends_with(" runs):")) {
        report.statedRuns = parseUnsigned(takeWord(count));
    }
    return report;
}

void endPerfReport(BenchmarkOutput& output, const PerfReport& report, std::string_view printedMean) {
    if (report.rows.empty()) {
        return;
    }
    const std::string name = output.freshName(report.command.empty() ? output.fileName() : report.command);
    Mean mean;
    for (const auto& [line, seconds] : report.rows) {
        output.add(*line, name, seconds, perfElapsed);
        mean.add(seconds.value);
    }
    const auto decimals = printedMean.size() - std::min(printedMean.find_first_of(".,") + 1, printedMean.size());
    if (report.statedRuns && *report.statedRuns != report.rows.size()) {
        output.note(*report.heading, fmt::format("perf made {}, but its table has {}.",
                                                 countOf(*report.statedRuns, "run"), report.rows.size()));
    } else if (std::abs(mean.value() - parseLocalNumber(printedMean)) > 1.5 * std::pow(0.1, decimals)) {
        output.note(*report.rows.back().first, "the table's mean is not perf's final result, so rows may be missing.");
    }
}

/// "(+0.012)", a run's distance from the mean.
bool isDeviation(std::string_view word) {
    return (word.starts_with("(+") || word.starts_with("(-")) && word.ends_with(')') &&
           known(parseLocalNumber(word.substr(2, word.size() - 3)));
}

} // namespace

void readPerfStat(BenchmarkOutput& output) {
    PerfReport report;
    std::vector<BenchmarkOutput::UnnamedRun> singleRuns;
    for (const PastedLine& line : output.lines()) {
        const auto parts = words(line.text);
        const double first = parts.empty() ? missing : parseLocalNumber(parts[0]);
        if (line.text.starts_with("Performance counter stats for")) {
            endPerfReport(output, std::exchange(report, startPerfReport(line)), "");
        } else if (known(first) && parts.size() == 3 && isDeviation(parts[1]) && parts[2].starts_with('#')) {
            report.rows.emplace_back(&line, parseLocalFigure(parts[0]));
        } else if (known(first) && parts.size() > 3 && parts[1] == "+-" && parts[3] == "seconds") {
            if (report.rows.empty()) {
                output.refuseIfEmpty(line, "perf stat printed a mean, but not its runs: add --table");
            }
            endPerfReport(output, std::exchange(report, {}), parts[0]);
        } else if (known(first) && contains(line.text, " seconds time elapsed")) {
            if (contains(line.text, "+-")) { // Before Linux 4.18, a mean has only its error in percent.
                output.refuseIfEmpty(line, "perf stat printed a mean, but not its runs: add --table");
            } else if (parts[1] == "seconds" && report.rows.empty() && !report.statedRuns) {
                singleRuns.push_back({&line, parseLocalFigure(parts[0]), report.command});
            }
        } else if (!parts.empty() && parts.size() <= 2 && report.heading != nullptr &&
                   (isDeviation(parts[0]) || isDeviation(parts.back()))) {
            output.noteDamage(line);
        } else if (!line.text.starts_with("# Table of") && !line.text.starts_with("# Final result")) {
            continue;
        }
        output.understand(line);
    }
    endPerfReport(output, report, "");
    if (!singleRuns.empty()) {
        output.addUnnamed(singleRuns, perfElapsed);
    }
}

} // namespace turboscope
