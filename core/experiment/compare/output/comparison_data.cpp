#include "base/json.h"
#include "experiment/compare/answer.h"
#include "experiment/compare/output/comparison_text.h"

namespace turboscope {
namespace {

Json contrastToJson(const Comparison& comparison, const Contrast& contrast) {
    if (!contrast.baseline) {
        return nullptr;
    }
    return {{"difference", contrast.difference.difference},
            {"margin", contrast.difference.margin},
            {"percent", contrast.difference.percent},
            {"significant", contrast.difference.significant},
            {"percent_margin", contrast.difference.percentMargin},
            {"first", comparison.sets[*contrast.baseline].numbers.name},
            {"ratio", contrast.difference.ratio},
            {"tested", known(contrast.difference.margin)}};
}

double eachWorker(const ComparedSet& set) {
    return set.numbers.unit.ends_with("/s") ? set.summary.mean / set.workers : missing;
}

Json setToJson(const Comparison& comparison, const ComparedSet& set) {
    const Summary& summary = set.summary;
    Json json{{"name", set.numbers.name},
              {"n", summary.count},
              {"min", summary.min},
              {"max", summary.max},
              {"median", summary.median},
              {"mean", summary.mean},
              {"stddev", summary.stddev},
              {"values", set.numbers.values},
              {"vs_first", contrastToJson(comparison, set.change)},
              {"unit", jsonText(set.numbers.unit)},
              {"better", jsonText(betterNames.of(set.numbers.better))},
              {"row", jsonText(set.row)},
              {"verdict", jsonText(verdictAgainstBaseline(comparison, set))},
              {"busy_mhz", jsonNumber(set.meanOf(&Run::busyMhz), 1)},
              {"runs", Json::array()},
              {"label", jsonText(set.fileLabel)},
              {"factors", Json::object()},
              {"vs_baseline", contrastToJson(comparison, set.change)},
              {"each_worker", eachWorker(set)},
              {"joules", jsonNumber(set.meanOf(&Run::joules), 3)},
              {"work_per_joule", summarize(set.workPerJoule()).mean},
              {"group", jsonText(set.group)}};
    std::ranges::transform(set.runs, std::back_inserter(json["runs"]), runToJson);
    for (std::size_t i = 0; i < comparison.dimensions.size(); ++i) {
        if (comparison.dimensions[i].isFactor) {
            json["factors"][comparison.dimensions[i].name] = comparison.dimensions[i].values[set.levels[i]];
        }
    }
    return json;
}

std::string csvFigure(double value) {
    return known(value) ? fmt::format("{:.10g}", value) : "";
}

std::string csvSignificance(const Contrast& contrast) {
    return contrast.baseline ? fmt::format("{}", contrast.difference.significant) : "";
}

std::string csvRemark(const Comparison& comparison, bool untested) {
    Strings parts{comparison.simulated() ? "simulated" : "", comparison.provisional ? "provisional" : "",
                  untested && !comparison.provisional ? "untested" : ""};
    std::erase(parts, "");
    return join(parts, " ");
}

NamedValues csvCellsOf(const Comparison& comparison, const ComparedSet& set) {
    const Difference& change = set.change.difference;
    return {{"name", set.numbers.name},
            {"n", std::to_string(set.summary.count)},
            {"min", csvFigure(set.summary.min)},
            {"max", csvFigure(set.summary.max)},
            {"median", csvFigure(set.summary.median)},
            {"mean", csvFigure(set.summary.mean)},
            {"stddev", csvFigure(set.summary.stddev)},
            {"difference", csvFigure(change.difference)},
            {"margin", csvFigure(change.margin)},
            {"percent", csvFigure(change.percent)},
            {"significant", csvSignificance(set.change)},
            {"unit", set.numbers.unit},
            {"busy_mhz", formatFixed(set.meanOf(&Run::busyMhz), 1, "")},
            {"tainted_runs", std::to_string(set.disturbedRuns())},
            {"remark", csvRemark(comparison, change.isUntested())},
            {"label", set.fileLabel},
            {"baseline", set.change.baseline ? comparison.sets[*set.change.baseline].numbers.name : ""},
            {"baseline_percent", csvFigure(change.percent)},
            {"baseline_percent_margin", csvFigure(change.percentMargin)},
            {"baseline_significant", csvSignificance(set.change)},
            {"each_worker", csvFigure(eachWorker(set))},
            {"watts", formatFixed(set.meanOf(&Run::joules) / set.meanOf(&Run::wallS), 2, "")},
            {"joules", formatFixed(set.meanOf(&Run::joules), 3, "")},
            {"work_per_joule", csvFigure(summarize(set.workPerJoule()).mean)},
            {"group", set.group}};
}

} // namespace

Json environmentsToJson(const std::vector<EnvironmentDifference>& differences) {
    Json list = Json::array();
    for (const EnvironmentDifference& difference : differences) {
        Json values = Json::array();
        for (const std::string& value : difference.values) {
            values.push_back(value == notRecorded ? Json() : Json(value));
        }
        list.push_back({{"name", difference.name}, {"values", values}});
    }
    return list;
}

Strings notesOf(const Comparison& comparison) {
    const Strings& files = comparison.fileNames;
    Strings notes;
    for (std::size_t i = 1; comparison.hasOnlyResults() && i < files.size(); ++i) {
        Strings changes;
        for (const EnvironmentDifference& fact : comparison.environments) {
            if (fact.values[0] != fact.values[i]) {
                changes.push_back(fmt::format("{}: {} -> {}", fact.name, fact.values[0], fact.values[i]));
            }
        }
        notes.push_back(fmt::format("From {} to {}, {}.", files[0], files[i],
                                    changes.empty() ? "nothing that was recorded differs in the environment"
                                                    : "the environment differs in " + join(changes, "; ")));
    }
    append(notes, comparison.notes);
    return notes;
}

Json jsonOf(const Comparison& comparison) {
    const Json sets = mapped(comparison.sets, [&](const ComparedSet& set) { return setToJson(comparison, set); });
    const Strings commands =
        mapped(comparison.method.repeatCommands, [&](const Strings& command) { return join(command, " "); });
    return {{"sets", sets},
            {"name", comparison.title},
            {"confidence_pct", comparison.options.confidencePct},
            {"provisional", comparison.provisional},
            {"simulated", comparison.simulated()},
            {"notes", notesOf(comparison)},
            {"answer", answerOf(pooledByClass(comparison))},
            {"set_up_differences", environmentsToJson(comparison.environments)},
            {"method", comparison.method.text},
            {"repeat", commands}};
}

Table csvTableOf(const Comparison& comparison) {
    Table table{keysOf(csvCellsOf(comparison, {}))};
    for (const ComparedSet& set : comparison.sets) {
        table.rows.push_back(valuesOf(csvCellsOf(comparison, set)));
    }
    for (std::size_t i = 0; i < comparison.dimensions.size(); ++i) {
        if (const Dimension& factor = comparison.dimensions[i]; factor.isFactor) {
            table.header.push_back(contains(table.header, factor.name) ? "factor_" + factor.name : factor.name);
            for (std::size_t row = 0; row < table.rows.size(); ++row) {
                table.rows[row].push_back(factor.values[comparison.sets[row].levels[i]]);
            }
        }
    }
    if (!comparison.hasOnlyResults()) {
        table.header.emplace_back("baseline_ratio");
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            table.rows[row].push_back(csvFigure(comparison.sets[row].change.difference.ratio));
        }
    }
    return table;
}

Table gridCsvTableOf(const Comparison& comparison) {
    const Comparison shown = pooledByClass(comparison);
    const Grid grid = gridOf(shown);
    Table table;
    for (const std::size_t dimension : shown.rowDimensions) {
        table.header.push_back(shown.dimensions[dimension].name);
    }
    for (const std::string& column : grid.columns) {
        for (const char* figure : {"mean", "unit", "percent", "percent_margin", "significant"}) {
            table.header.push_back(column.empty() ? figure : fmt::format("{} {}", column, figure));
        }
    }
    table.header.emplace_back("remark");
    const bool withRatios = !comparison.hasOnlyResults();
    for (const std::string& column : withRatios ? grid.columns : Strings()) {
        table.header.push_back(column.empty() ? "ratio" : column + " ratio");
    }
    for (const Grid::Row& row : grid.rows) {
        const ComparedSet& any = **std::ranges::find_if(row.cells, [](auto* set) { return set != nullptr; });
        Strings& cells = table.rows.emplace_back();
        for (const std::size_t dimension : shown.rowDimensions) {
            cells.push_back(shown.dimensions[dimension].values[any.levels[dimension]]);
        }
        Strings ratios;
        bool untested = false;
        for (const ComparedSet* cell : row.cells) {
            const ComparedSet hole;
            const ComparedSet& set = cell != nullptr ? *cell : hole;
            cells.insert(cells.end(),
                         {csvFigure(set.summary.mean), set.numbers.unit, csvFigure(set.change.difference.percent),
                          csvFigure(set.change.difference.percentMargin), csvSignificance(set.change)});
            ratios.push_back(csvFigure(set.change.difference.ratio));
            untested = untested || set.change.difference.isUntested();
        }
        cells.push_back(csvRemark(comparison, untested));
        append(cells, withRatios ? ratios : Strings());
    }
    return table;
}

} // namespace turboscope
