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
    const bool absolute = figure.unit == "%" || figure.unit == "°C";
    const double change = std::round(10 * (absolute ? to - from : 100 * (to / from - 1))) / 10 + 0.0;
    return known(change) ? fmt::format("{:+.1f}{}", change, figure.unit == "%" ? " pt" : absolute ? " °C" : "%") : "";
}

Table figureTable(const RecordingComparison& comparison) {
    const ComparedRecording& baseline = comparison.recordings[comparison.baseline];
    Table table{{"Mean"}, {{"Length"}}};
    for (const RecordedFigure& figure : comparison.figures) {
        table.rows.push_back({fmt::format("{}, {}", figure.title, figure.unit)});
    }
    table.rows.push_back({"First cause"});
    for (const ComparedRecording& recording : comparison.recordings) {
        const std::size_t columns = &recording == &baseline ? 1 : 2;
        const auto add = [&](Strings& row, Strings cells) {
            cells.resize(columns);
            row.insert(row.end(), cells.begin(), cells.end());
        };
        add(table.header, {recording.name, "Change"});
        add(table.rows.front(), {formatDuration(recording.timeline.history.extent().lengthS())});
        for (std::size_t i = 0; i < comparison.figures.size(); ++i) {
            const RecordedFigure& figure = comparison.figures[i];
            const double value = valueOf(figure, recording);
            add(table.rows[i + 1],
                {formatFixed(value, figure.decimals), changeOf(figure, valueOf(figure, baseline), value)});
        }
        add(table.rows.back(), {recording.cause});
    }
    // Most CPUs list idle states that they never use.
    std::erase_if(table.rows, [](const Strings& row) {
        return std::all_of(row.begin() + 1, row.end(),
                           [](const std::string& cell) { return cell == "0.0" || cell == "+0.0 pt"; });
    });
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

std::string methodOf(const RecordingComparison& comparison) {
    Strings sentences;
    for (const ComparedRecording& recording : comparison.recordings) {
        const Machine& machine = *recording.timeline.machine;
        const double startS = recording.timeline.history.extent().fromS;
        const ClockSource source = meanOverAll(recording.mean).source;
        Strings parts{machineTitle(machine), machine.kernel, localTimeText(startS > 1e8 ? startS : missing),
                      source == ClockSource::None ? "" : fmt::format("clocks from {}", describeSource(source))};
        std::erase(parts, "");
        sentences.push_back(fmt::format("{}: {}.", recording.name, join(parts, ", ")));
    }
    sentences.emplace_back(
        "Figures are means over all CPUs and the whole of each recording. The samples of a recording are not "
        "independent runs, so no difference here has been tested; an experiment can do that.");
    return join(sentences, " ");
}

std::string recordingsAsJson(const RecordingComparison& comparison) {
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
    return toLine({{"recordings", recordings},
                   {"baseline", comparison.recordings[comparison.baseline].name},
                   {"set_up_differences", environmentsToJson(comparison.environments)},
                   {"notes", comparison.notes},
                   {"method", methodOf(comparison)}}) +
           '\n';
}

std::string recordingsAsCsv(const RecordingComparison& comparison) {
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
    return toCsv(table);
}

} // namespace

Writeup writeupOf(const RecordingComparison& comparison) {
    Writeup writeup{.heading = "Recordings of " + machineNamesOf(comparison.machines()),
                    .result = {figureTable(comparison), ""},
                    .notes = comparison.notes,
                    .method = {methodOf(comparison), {}}};
    Strings names;
    for (const ComparedRecording& recording : comparison.recordings) {
        if (names.size() != comparison.baseline) {
            writeup.answer.push_back(summaryOf(comparison, recording));
        }
        names.push_back(recording.name);
    }
    writeup.environments = environmentTable(names, comparison.environments);
    return writeup;
}

std::string formatComparison(const RecordingComparison& comparison, ComparisonFormat format) {
    switch (format) {
    case ComparisonFormat::JsonObject: return recordingsAsJson(comparison);
    case ComparisonFormat::Csv:
    case ComparisonFormat::GridCsv: return recordingsAsCsv(comparison);
    case ComparisonFormat::Markdown: return toMarkdown(writeupOf(comparison));
    case ComparisonFormat::Ministat:
        throw UsageError("ministat's test needs independent runs, which the samples of a recording are not");
    case ComparisonFormat::Text: break;
    }
    return toText(writeupOf(comparison));
}

} // namespace turboscope
