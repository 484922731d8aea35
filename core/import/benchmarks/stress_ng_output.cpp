#include "import/benchmarks/benchmark_output.h"

// The table of stress-ng --metrics and --metrics-brief. A row has a stressor's name, its bogo ops, three times, two
// rates, and with --metrics up to two more figures.
namespace turboscope {
namespace {

using StressorRow = std::vector<std::string_view>;
constexpr std::size_t stressorCells = 7;
constexpr std::size_t realTimeRateCell = 5;

/// Without "stress-ng: metrc: [2101]", which --log-brief leaves out too.
std::string_view stressNgMessage(std::string_view text) {
    const auto end = text.find(']', text.find("stress-ng:"));
    return end == std::string_view::npos ? text : trim(text.substr(end + 1));
}

bool startsStressorRow(const StressorRow& row) {
    return row.size() > 2 && !known(parseLocalNumber(row[0])) && parseUnsigned(row[1]) &&
           std::all_of(row.begin() + 2, row.end(), [](std::string_view cell) { return known(parseLocalNumber(cell)); });
}

/// Whether the rate is the count over the real time, as far as their rounding tells.
bool stressorRowAddsUp(const StressorRow& row) {
    if (row.size() < stressorCells) {
        return false;
    }
    const double seconds = parseLocalNumber(row[2]);
    const double rate = parseLocalNumber(row[realTimeRateCell]);
    const double count = parseLocalNumber(row[1]);
    return std::abs(rate * seconds - count) <= 0.01 * (rate + seconds + count);
}

void takeStressorRow(BenchmarkOutput& output, const PastedLine& line, StressorRow row) {
    if (!startsStressorRow(row)) {
        return;
    }
    // A row is wider than a mail's line.
    if (row.size() < stressorCells && &line != &output.lines().back()) {
        append(row, words((&line)[1].text));
    }
    if (!startsStressorRow(row) || !stressorRowAddsUp(row)) {
        output.noteDamage(line);
        return;
    }
    // Each stressor has its own idea of an operation.
    const std::string stressor(row[0]);
    output.add(line, stressor, parseLocalFigure(row[realTimeRateCell]),
               {"bogo ops/s in real time from stress-ng", "bogo ops/s", Better::Higher,
                "run stress-ng several times into one file", stressor});
}

} // namespace

void readStressNg(BenchmarkOutput& output) {
    if (!output.column().empty()) {
        return;
    }
    bool inTable = false;
    std::string_view workers;
    for (const PastedLine& line : output.lines()) {
        const std::string_view message = stressNgMessage(line.text);
        const bool prefixed = message.size() < line.text.size();
        const bool header = message.starts_with("stressor ") && contains(message, "bogo ops");
        const bool ownHeading = message.ends_with("s run time:") || message == "miscellaneous metrics:";
        inTable = header || (inTable && !line.command && line.heading().empty());
        if (!prefixed && !inTable && !ownHeading) {
            continue;
        }
        if (prefixed || header || ownHeading) {
            output.understand(line);
        }
        if (message.starts_with("dispatching hogs:")) {
            if (!workers.empty() && workers != message) {
                output.noteIfPooled(line,
                                    "the workers differ from those above; to compare the two, give each a heading.");
            }
            workers = message;
        } else if (message.starts_with("unsuccessful run")) {
            output.note(line, "this run of stress-ng failed; it is counted.");
        }
        takeStressorRow(output, line, words(message));
    }
}

} // namespace turboscope
