#include "experiment/compare/output/table_columns.h"

#include "base/units.h"
#include "experiment/compare/steps.h"
#include "explain/span_figures.h"

namespace turboscope {
namespace {

Table tableOf(const std::vector<TableColumn>& columns) {
    Table table{{}, std::vector<Strings>(columns.front().cells.size()), 0};
    for (const TableColumn& column : columns) {
        table.textColumns += column.text ? 1 : 0;
        table.header.push_back(column.header);
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            table.rows[row].push_back(row < column.cells.size() ? column.cells[row] : "");
        }
    }
    return table;
}

/// A column of one figure of each set, on a common scale. Without a header, it has its unit for one.
SideFigure scaledFigure(const Comparison& comparison, const std::string& header, int dispensability,
                        const std::string& unit, const std::function<double(const ComparedSet&)>& figureOf) {
    const auto figures =
        mapped(comparison.sets, [&](const ComparedSet& set) { return Summary{.mean = figureOf(set)}; });
    const FigureScale scale(unit, figures, 3);
    return {header.empty() ? scale.unit() : header, dispensability,
            [=](const ComparedSet& set) { return scale.format(figureOf(set)); }};
}

std::string coresUsed(const ComparedSet& set) {
    const auto coresOf = [&](const Run& run) {
        return run.ranOn.empty() ? missing : static_cast<double>(coresAmong(set.machine, run.ranOn));
    };
    return formatFixed(averageOf(set.runs, coresOf), 1);
}

/// Against the fewest threads that any set has, so that all speed-ups have one base.
SideFigure speedUp(const Comparison& comparison, std::size_t threads) {
    double fewest = missing;
    for (const ComparedSet& set : comparison.sets) {
        fewest = std::fmin(fewest, set.workers);
    }
    std::map<std::vector<std::size_t>, double> bases;
    for (const ComparedSet& set : comparison.sets) {
        double& base = bases.try_emplace(set.levelsBesides(threads), missing).first->second;
        base = set.workers == fewest ? set.summary.mean : base;
    }
    return {"Speed-up", 1,
            [=](const ComparedSet& set) {
                const double ratio = set.summary.mean / bases.at(set.levelsBesides(threads));
                const double times = set.numbers.better == Better::Lower ? 1 / ratio : ratio;
                return times > 0 && known(times) && measuresSpeed(set.numbers.unit) ? fmt::format("{:.2f}×", times)
                                                                                    : "";
            },
            SideFigure::Kind::SpeedUp};
}

} // namespace

Table fitColumns(std::vector<TableColumn> columns, std::size_t width) {
    std::erase_if(columns, [](const TableColumn& column) {
        return column.dispensability > 0 && std::ranges::all_of(column.cells, [](const std::string& cell) {
                   return cell.find_first_not_of(" -/") == std::string::npos;
               });
    });
    for (;;) {
        Table table = tableOf(columns);
        const auto spare = std::max_element(columns.rbegin(), columns.rend(), [](const auto& a, const auto& b) {
            return a.dispensability < b.dispensability;
        });
        if (spare->dispensability == 0 || textWidth(table) <= width) {
            return table;
        }
        columns.erase(std::next(spare).base());
    }
}

std::string cutRows(Grid& grid, std::size_t mostRows) {
    const std::size_t all = grid.rows.size();
    grid.rows.resize(std::min(all, mostRows));
    return all <= mostRows
               ? ""
               : fmt::format("The last {} of {} rows are left out here; turboscope-cli compare prints them all.",
                             all - mostRows, all);
}

std::string meansHeading(const FigureScales& scales) {
    const std::string unit = scales.size() == 1 ? scales.begin()->second.unit() : "";
    if (unit.empty()) {
        return "Mean";
    }
    return unit == "s" ? "Seconds" : unit;
}

std::string meanCell(const FigureScales& scales, const ComparedSet& set) {
    const FigureScale& scale = scales.at(set.quantity);
    return scale.format(set.summary.mean) + (scales.size() == 1 || scale.unit().empty() ? "" : ' ' + scale.unit());
}

std::vector<SideFigure> sideFiguresOf(const Comparison& comparison) {
    if (comparison.sets.empty()) {
        return {};
    }
    const auto scales = scalesOf(comparison);
    const std::string unit = scales.size() == 1 ? comparison.sets.front().numbers.unit : "";
    const auto threads = comparison.find("threads");
    std::vector<SideFigure> figures;
    if (threads) {
        figures.push_back(speedUp(comparison, *threads));
    }
    if ((threads || comparison.find("cpus")) && unit.ends_with("/s") && comparison.view != View::Ranking) {
        figures.push_back({"Each worker", 1,
                           [scale = scales.begin()->second](const ComparedSet& set) {
                               return scale.format(set.summary.mean / set.workers);
                           },
                           SideFigure::Kind::EachWorker});
    }
    if (unit == "calls/s") {
        figures.push_back(scaledFigure(comparison, "ns a call", 1, "", [](const ComparedSet& set) {
            return set.runs.empty() ? missing
                                    : 1e9 * static_cast<double>(set.runs.front().ranOn.size()) / set.summary.mean;
        }));
    }
    if (std::ranges::any_of(comparison.sets, &ComparedSet::doesKnownWork)) {
        figures.push_back(
            scaledFigure(comparison, "J per run", 2, "", [](auto& set) { return set.meanOf(&Run::joules); }));
        figures.back().kind = SideFigure::Kind::Joules;
    }
    if (unit.ends_with("/s")) {
        figures.push_back(scaledFigure(comparison, "", 4, unit.substr(0, unit.size() - 1) + 'J',
                                       [](auto& set) { return summarize(set.workPerJoule()).mean; }));
    }
    if (threads) {
        figures.push_back({"Cores", 3, coresUsed, SideFigure::Kind::Cores});
    }
    figures.insert(
        figures.end(),
        {{"GHz", 3,
          [](auto& set) { return set.numbers.unit == "MHz" ? "" : formatFixed(set.meanOf(&Run::busyMhz) / 1000, 2); }},
         {"Turbo step", 9, [](auto& set) { return stepName(std::round(set.meanOf(&Run::turboSteps)) + 0.0); }},
         {"Watts", 6, [](auto& set) { return formatFixed(set.meanOf(&Run::joules) / set.meanOf(&Run::wallS), 1); },
          SideFigure::Kind::Watts},
         {"Wakes/s", 7, [](auto& set) { return formatFixed(set.meanOf(&Run::wakeUpsPerS), 0); }},
         {"Disturbed", 5,
          [](auto& set) { return set.disturbedRuns() > 0 ? std::to_string(set.disturbedRuns()) : ""; }}});
    return figures;
}

Section resultTable(const Comparison& shown, std::size_t mostRows) {
    if (shown.options.eachConfiguration) {
        return listTable(shown, std::string::npos, mostRows);
    }
    auto table = classTable(shown, mostRows);
    if (!table && shown.columnDimension) {
        table = gridTable(shown, mostRows);
    }
    // Most CPUs have more idle states than fit across a page.
    if (!table && shown.columnDimension && shown.rowDimensions.size() == 1 && shown.options.rows.empty() &&
        shown.options.columns.empty()) {
        Comparison turned = shown;
        std::swap(turned.rowDimensions.front(), *turned.columnDimension);
        table = gridTable(turned, mostRows);
    }
    return table ? *table : listTable(shown, postingWidth, mostRows);
}

} // namespace turboscope
