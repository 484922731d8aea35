#include "base/quantities.h"
#include "experiment/compare/recordings.h"
#include "experiment/results/saved_results.h"
#include "machine/summary.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

double valueOf(const RecordedFigure& figure, const ComparedRecording& recording) {
    return figure.of(*recording.timeline.machine, recording.mean);
}

/// Shares and temperatures change by points and degrees, and the others by percent.
std::string changeOf(const RecordedFigure& figure, double from, double to) {
    const auto withUnit = [](double change, std::string_view unit) {
        return known(change) ? fmt::format("{:+.1f}{}", std::round(10 * change) / 10 + 0.0, unit) : "";
    };
    if (figure.unit == "%") {
        return withUnit(to - from, " pt");
    }
    return figure.unit == "°C" ? withUnit(to - from, " °C") : withUnit(100 * (to / from - 1), "%");
}

/// Most CPUs list idle states that they never use.
bool isUnusedShare(const RecordedFigure& figure, const RecordingComparison& comparison) {
    constexpr double leastShownPct = 0.05;
    return figure.unit == "%" && std::ranges::all_of(comparison.recordings, [&](const ComparedRecording& recording) {
               return valueOf(figure, recording) < leastShownPct;
           });
}

Table figureTable(const RecordingComparison& comparison) {
    const ComparedRecording& baseline = comparison.recordings[comparison.baseline];
    std::vector<RecordedFigure> figures = comparison.figures;
    std::erase_if(figures, [&](const RecordedFigure& figure) { return isUnusedShare(figure, comparison); });
    Table table{{"Mean"}, {{"Length"}}};
    for (const RecordedFigure& figure : figures) {
        table.rows.push_back({fmt::format("{}, {}", figure.title, figure.unit)});
    }
    table.rows.push_back({"First cause"});
    for (const ComparedRecording& recording : comparison.recordings) {
        const std::size_t columns = &recording == &baseline ? 1 : 2;
        const auto add = [&](Strings& row, Strings cells) {
            cells.resize(columns);
            append(row, cells);
        };
        add(table.header, {recording.name, "Change"});
        add(table.rows.front(), {formatDuration(recording.timeline.history.extent().lengthS())});
        for (std::size_t i = 0; i < figures.size(); ++i) {
            const RecordedFigure& figure = figures[i];
            const double value = valueOf(figure, recording);
            add(table.rows[i + 1],
                {formatFixed(value, figure.decimals), changeOf(figure, valueOf(figure, baseline), value)});
        }
        add(table.rows.back(), {recording.cause});
    }
    return table;
}

std::string summaryOf(const RecordingComparison& comparison, const ComparedRecording& recording) {
    const ComparedRecording& baseline = comparison.recordings[comparison.baseline];
    Strings parts;
    for (const RecordedFigure& figure : comparison.figures) {
        const double value = valueOf(figure, recording);
        const double before = valueOf(figure, baseline);
        if (contains(Strings{"busy_mhz", "busy_pct", "watts"}, figure.key) && known(value + before)) {
            const std::string unit = figure.unit == "%" ? figure.unit : ' ' + figure.unit;
            parts.push_back(
                fmt::format("{0} {1}{3} against {2}{3}", figure.key == "busy_pct" ? "load" : lowerCase(figure.title),
                            formatFixed(value, figure.decimals), formatFixed(before, figure.decimals), unit));
        }
    }
    return fmt::format("{} against {}: {}.", recording.name, baseline.name,
                       parts.empty() ? "they have no clock, load or power in common" : join(parts, ", "));
}

std::string describeRecordings(const RecordingComparison& comparison) {
    Strings sentences;
    for (const ComparedRecording& recording : comparison.recordings) {
        const Machine& machine = *recording.timeline.machine;
        const double startS = recording.timeline.history.extent().fromS;
        const ClockSource source = meanOverAll(recording.mean).source;
        Strings parts{machineTitle(machine), machine.kernel, localTimeText(isUnixTime(startS) ? startS : missing),
                      source == ClockSource::None ? "" : fmt::format("clocks from {}", describeSource(source))};
        std::erase(parts, "");
        sentences.push_back(fmt::format("{}: {}.", recording.name, join(parts, ", ")));
    }
    sentences.emplace_back(
        "Figures are means over all CPUs and the whole of each recording. The samples of a recording are not "
        "independent runs, so no difference here has been tested; an experiment can do that.");
    return join(sentences, " ");
}

} // namespace

Json jsonOf(const RecordingComparison& comparison) {
    Json recordings = Json::array();
    for (const ComparedRecording& recording : comparison.recordings) {
        Json figures = Json::object();
        for (const RecordedFigure& figure : comparison.figures) {
            figures[figure.key] = jsonNumber(valueOf(figure, recording), figure.decimals + 1);
        }
        recordings.push_back({{"label", recording.name},
                              {"simulated", recording.timeline.machine->simulated()},
                              {"duration_s", jsonNumber(recording.timeline.history.extent().lengthS(), 3)},
                              {"cause", recording.cause},
                              {"figures", figures}});
    }
    return {{"recordings", recordings},
            {"baseline", comparison.recordings[comparison.baseline].name},
            {"set_up_differences", environmentsToJson(comparison.environments)},
            {"notes", comparison.notes},
            {"method", describeRecordings(comparison)}};
}

Table csvTableOf(const RecordingComparison& comparison) {
    Table table{{"label", "remark", "duration_s", "cause"}, {}};
    for (const RecordedFigure& figure : comparison.figures) {
        table.header.push_back(figure.key);
    }
    for (const ComparedRecording& recording : comparison.recordings) {
        Strings& row = table.rows.emplace_back(
            Strings{recording.name, recording.timeline.machine->simulated() ? "simulated" : "",
                    formatFixed(recording.timeline.history.extent().lengthS(), 3), recording.cause});
        for (const RecordedFigure& figure : comparison.figures) {
            row.push_back(formatFixed(valueOf(figure, recording), figure.decimals + 1, ""));
        }
    }
    return table;
}

Strings notesOf(const RecordingComparison& comparison) {
    return comparison.notes;
}

Document documentOf(const RecordingComparison& comparison, const DocumentOptions& options) {
    Strings names;
    Strings answer;
    std::vector<MachinePtr> machines;
    for (const ComparedRecording& recording : comparison.recordings) {
        if (names.size() != comparison.baseline) {
            answer.push_back(summaryOf(comparison, recording));
        }
        names.push_back(recording.name);
        machines.push_back(recording.timeline.machine);
    }
    return {.title = "Recordings of " + machineNamesOf(machines),
            .sections = {answerSection(answer),
                         {.table = figureTable(comparison)},
                         environmentTable(names, comparison.environments),
                         listSection(comparison.notes),
                         methodSection({describeRecordings(comparison), {}}, options)}};
}

} // namespace turboscope
