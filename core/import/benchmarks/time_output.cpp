#include "import/benchmarks/benchmark_output.h"

#include "base/units.h"

#include <array>

// time(1) as the shells, POSIX, GNU, BusyBox and the BSDs print it.
namespace turboscope {
namespace {

using TimeWords = std::vector<std::string_view>;
constexpr std::array<std::string_view, 3> timeNames{"real", "user", "sys"};
/// By timeNames.
using Times = std::array<PrintedFigure, 3>;

bool isTimed(const PrintedFigure& seconds) {
    return known(seconds.value);
}

/// "8.41", "1m2.314s", "0m 8.41s" or "1:02.31".
PrintedFigure secondsIn(std::string_view text) {
    PrintedFigure seconds{text.empty() ? missing : 0};
    while (!text.empty()) {
        const auto end = std::min(text.find_first_of("hms:"), text.size());
        const PrintedFigure figure = parseLocalFigure(trim(text.substr(0, end)));
        const char mark = end < text.size() ? text[end] : 's';
        text.remove_prefix(std::min(end + 1, text.size()));
        if (text.empty() != (mark == 's')) {
            return {};
        }
        const std::string unit = mark == 'm' ? "min" : std::string(1, mark);
        seconds.value =
            mark == ':' ? (seconds.value + figure.value) * 60 : seconds.value + figure.value * secondsInUnit(unit);
        seconds.step = figure.step; // The last part is in seconds.
    }
    return seconds;
}

PrintedFigure secondsBefore(std::string_view word, std::string_view suffix) {
    return word.ends_with(suffix) ? secondsIn(word.substr(0, word.size() - suffix.size())) : PrintedFigure();
}

/// A line for each time: the shells, -p, BusyBox, and GNU's -v.
Times labelledTime(std::string_view text) {
    constexpr std::array<std::string_view, 3> verboseLabels{
        "Elapsed (wall clock) time (h:mm:ss or m:ss):", "User time (seconds):", "System time (seconds):"};
    Times times;
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (std::string_view rest = text; takeWord(rest) == timeNames.at(i)) {
            times.at(i) = secondsIn(trim(rest));
        } else if (text.starts_with(verboseLabels.at(i))) {
            times.at(i) = secondsIn(trim(text.substr(verboseLabels.at(i).size())));
        }
    }
    return times;
}

/// All three times on one line.
Times timesInRow(const TimeWords& parts) {
    const std::size_t count = parts.size();
    if (count >= 6 && parts[1] == "real" && parts[3] == "user" && parts[5] == "sys") { // BSD
        return {secondsIn(parts[0]), secondsIn(parts[2]), secondsIn(parts[4])};
    }
    if (count >= 3 && parts[2].ends_with("elapsed")) { // GNU
        return {secondsBefore(parts[2], "elapsed"), secondsBefore(parts[0], "user"), secondsBefore(parts[1], "system")};
    }
    if (count >= 4 && parts[0].ends_with('u') && parts[1].ends_with('s') && parts[3].ends_with('%')) { // csh
        return {secondsIn(parts[2]), secondsBefore(parts[0], "u"), secondsIn(parts[1])};
    }
    if (count >= 8 && parts[count - 1] == "total" && parts[count - 3] == "cpu" && parts[count - 7] == "user") { // zsh
        return {secondsIn(parts[count - 2]), secondsIn(parts[count - 8]), secondsIn(parts[count - 6])};
    }
    if (count >= 4 && parts[0] == "Executed" && parts[1] == "in") { // fish
        return {parseLocalFigure(parts[2]).times(secondsInUnit(parts[3]))};
    }
    return {};
}

bool mentionsTime(const TimeWords& parts) {
    return parts.size() <= 12 && std::ranges::any_of(parts, [&](std::string_view word) {
               return ((word == "real" || word == "total") &&
                       (parts.size() == 1 || contains(parts, "user") || contains(parts, "cpu") ||
                        isTimed(secondsIn(parts[0])))) ||
                      (word == "real" && word == parts[0] && parts.size() <= 3) ||
                      isTimed(secondsBefore(word, "elapsed")) || word == "(wall";
           });
}

/// The further lines of GNU's, fish's and BSD's -l reports.
bool belongsToReport(std::string_view text) {
    return contains(text, "pagefaults") || text.starts_with("usr time") || text.starts_with("sys time") ||
           text.starts_with("____");
}

bool runsTime(const PastedCommand& command) {
    return std::ranges::any_of(command.words, [](const std::string& word) { return word.ends_with("time"); });
}

/// Follows whether each run has one real time and one user time.
struct TimePairing {
    std::size_t realTimes = 0;
    std::size_t userTimes = 0;
    std::optional<bool> lastWasReal;
    const PastedLine* lastLine = nullptr;
    const PastedLine* outOfStep = nullptr;

    void take(const PastedLine& line, const Times& times) {
        const bool real = isTimed(times[0]);
        const bool user = isTimed(times[1]);
        realTimes += real ? 1 : 0;
        userTimes += user ? 1 : 0;
        // On lines of their own, real and user times take turns.
        if (real != user) {
            outOfStep = lastWasReal == real ? &line : outOfStep;
            lastWasReal = real;
        }
        if (contains(line.text, "maxresident") && lastLine != nullptr && lastLine->number + 1 == line.number &&
            lastLine->text == line.text) {
            outOfStep = &line; // GNU prints a second line for each run.
        }
        lastLine = &line;
    }
};

} // namespace

void readTimeOutput(BenchmarkOutput& output) {
    const std::string wanted = output.column().empty() ? "real" : lowerCase(output.column());
    const auto chosen = static_cast<std::size_t>(std::ranges::find(timeNames, wanted) - timeNames.begin());
    if (chosen == timeNames.size()) {
        return;
    }
    std::vector<BenchmarkOutput::UnnamedRun> runs;
    std::vector<const PastedLine*> damaged;
    std::string command;
    TimePairing pairing;
    for (const PastedLine& line : output.lines()) {
        const TimeWords parts = words(line.text);
        Times times = labelledTime(line.text);
        times = std::ranges::any_of(times, isTimed) ? times : timesInRow(parts);
        if (std::ranges::any_of(times, isTimed)) {
            output.understand(line);
            pairing.take(line, times);
        } else if (line.text.empty() || belongsToReport(line.text)) {
            output.understand(line);
        } else if (line.command && runsTime(*line.command)) {
            command = line.command->name;
        } else if (!line.command && mentionsTime(parts)) {
            damaged.push_back(&line);
        }
        if (isTimed(times.at(chosen))) {
            runs.push_back({&line, times.at(chosen), command});
        }
    }
    // Rows labelled "user" are no output of time without any real time beside them.
    if (runs.empty() || pairing.realTimes == 0) {
        return;
    }
    for (const PastedLine* line : damaged) {
        output.noteDamage(*line);
    }
    if (pairing.userTimes > 0 && (pairing.realTimes != pairing.userTimes || pairing.outOfStep != nullptr)) {
        output.note(pairing.outOfStep != nullptr ? *pairing.outOfStep : *runs.back().line,
                    "the lines of time do not pair up here, so some were lost or repeated.");
    }
    output.addUnnamed(runs, {wanted + " time", "s", Better::Lower, "run the command more often"});
}

} // namespace turboscope
