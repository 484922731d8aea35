#include "charts/result_chart.h"

#include "experiment/compare/steps.h"
#include "machine/summary.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {

ResultChart::ResultChart() {
    setAccessibleName(tr("Chart of the result"));
}

QString ResultChart::valueTitle(const ComparedSet& set, const FigureScale& scale) {
    QString unit = qs(printable(scale.unit()));
    if (set.numbers.unit == "x") {
        unit = "Ratio";
    } else if (unit == "s") {
        unit = "Seconds";
    } else if (unit.isEmpty()) {
        unit = "Value";
    }
    if (set.numbers.better == Better::Unknown) {
        return unit;
    }
    return unit + (set.numbers.better == Better::Higher ? ", higher is better" : ", lower is better");
}

void ResultChart::fitValues(QCPAxis& axis, const Series& all, const FigureScale& scale) {
    double low = missing;
    double high = missing;
    for (const auto& [set, place] : all) {
        const Summary& summary = set->summary;
        const double margin = summary.count > 2 ? summary.margin : 0; // That of two runs would dwarf the rest.
        low = std::fmin(low, std::fmin(summary.min, summary.mean - margin));
        high = std::fmax(high, std::fmax(summary.max, summary.mean + margin));
    }
    fitRange(axis, low, high);
    labelNumbers(axis, scale.divisor());
}

void ResultChart::addRuns(QCPAxis& places, QCPAxis& values, const Series& series, double spread, const QColor& colour) {
    for (const bool disturbed : {false, true}) {
        QVector<double> where;
        QVector<double> figures;
        for (const auto& [set, place] : series) {
            for (std::size_t i = 0; i < set->numbers.values.size(); ++i) {
                if (disturbed == (i < set->runs.size() && !set->runs[i].disturbances.empty())) {
                    // Spread by the golden ratio, so that equal runs do not hide each other.
                    where.push_back(place + spread * (std::fmod(static_cast<double>(i) * 0.618, 1) - 0.5));
                    figures.push_back(set->numbers.values[i]);
                }
            }
        }
        QCPGraph& dots = addLine(Qt::NoPen, &places, &values);
        dots.setScatterStyle(
            disturbed ? QCPScatterStyle(QCPScatterStyle::ssCross, QPen(colour, 1.4), Qt::NoBrush, 7)
                      : QCPScatterStyle(QCPScatterStyle::ssCircle, QPen(Qt::NoPen), QBrush(withAlpha(colour, 0.6)), 7));
        dots.setData(where, figures);
    }
    QVector<double> where;
    QVector<double> means;
    QVector<double> margins;
    for (const auto& [set, place] : series) {
        if (set->summary.count > 1) {
            where.push_back(place);
            means.push_back(set->summary.mean);
            margins.push_back(set->summary.margin);
        }
    }
    addMeans(places, values, where, means, margins, spread > 0 ? theme().text : colour);
}

void ResultChart::addMeans(QCPAxis& places, QCPAxis& values, const QVector<double>& where, const QVector<double>& means,
                           const QVector<double>& margins, const QColor& colour) {
    QCPGraph& marks = addLine(Qt::NoPen, &places, &values);
    marks.setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDiamond, colour, colour, 6));
    marks.setData(where, means, true);
    auto* intervals = new QCPErrorBars(&places, &values);
    intervals->setDataPlottable(&marks);
    intervals->setPen(QPen(colour, 1.3));
    intervals->setWhiskerWidth(7);
    intervals->setSymbolGap(0);
    intervals->setData(margins);
}

void ResultChart::addBand(const Panel& panel, double fromPlace, double toPlace) {
    auto* band = new QCPItemRect(&plot());
    band->setLayer("background");
    band->setClipAxisRect(panel.area);
    band->setPen(Qt::NoPen);
    band->setBrush(mix(theme().surface, theme().raised, 0.4));
    for (const auto& [corner, x, place] : {std::tuple(band->topLeft, 0, fromPlace), {band->bottomRight, 1, toPlace}}) {
        corner->setAxisRect(panel.area);
        corner->setAxes(panel.area->axis(QCPAxis::atBottom), panel.area->axis(QCPAxis::atLeft));
        corner->setTypeX(QCPItemPosition::ptAxisRectRatio);
        corner->setCoords(x, place);
    }
}

void ResultChart::addArrows(const Panel& panel, const Comparison& shown, const Series& series, const QColor& colour) {
    const double spread = panel.area->axis(QCPAxis::atBottom)->range().size();
    for (const auto& [set, place] : series) {
        const double from = set->change.baseline ? shown.sets[*set->change.baseline].summary.mean : missing;
        // One that is shorter than its own head would only hide the runs.
        if (!(std::abs(set->summary.mean - from) > 0.03 * spread)) {
            continue;
        }
        auto* arrow = new QCPItemLine(&plot());
        arrow->setLayer("grid");
        arrow->setClipAxisRect(panel.area);
        arrow->setPen(QPen(mix(theme().surface, colour, 0.55), 3, Qt::SolidLine, Qt::FlatCap));
        arrow->setTail(QCPLineEnding(QCPLineEnding::esBar, 12));
        arrow->setHead(QCPLineEnding(QCPLineEnding::esFlatArrow, 10, 12));
        for (QCPItemPosition* end : {arrow->start, arrow->end}) {
            end->setAxes(panel.area->axis(QCPAxis::atBottom), panel.area->axis(QCPAxis::atLeft));
        }
        arrow->start->setCoords(from, place);
        arrow->end->setCoords(set->summary.mean, place);
    }
}

void ResultChart::labelChanges(QCPAxis& axis, const Comparison& shown, const Series& all) {
    const auto changes = QSharedPointer<QCPAxisTickerText>::create();
    const int decimals = changeDecimals(shown);
    for (const auto& [set, at] : all) {
        changes->addTick(at, set->isBaseline ? "baseline" : qs(formatChange(set->change.difference, decimals)));
    }
    axis.setVisible(true);
    axis.setTicker(changes);
    axis.grid()->setVisible(false);
}

void ResultChart::addDots(const Comparison& shown, const Grid& grid, const std::string& quantity,
                          const FigureScale& scale) {
    constexpr double mostLines = 40;
    constexpr double gapBetweenRows = 0.6;
    std::vector<Series> columns(grid.columns.size());
    Series all;
    std::vector<std::pair<double, std::string>> rowNames;
    std::vector<std::pair<double, double>> rowExtents;
    double place = 0;
    for (const Grid::Row& row : grid.rows) {
        const double top = place;
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            if (const ComparedSet* set = row.cells[column]; set != nullptr && set->quantity == quantity) {
                columns[column].push_back(all.emplace_back(Placed{set, place++}));
            }
        }
        if (place > top) {
            rowNames.emplace_back((top + place - 1) / 2, row.name);
            rowExtents.emplace_back(top - 0.7, place - 0.3);
            place += grid.columns.size() > 1 ? gapBetweenRows : 0;
        }
    }
    const double lines = all.back().place + 1;
    const int shownLines = qRound(std::min(lines, mostLines));
    const QFontMetrics metrics(scaledFont(0.9));
    Panel& panel = addPanel(valueTitle(*all.front().set, scale), 70 + shownLines * (shownLines > 6 ? 22 : 30),
                            70 + shownLines * (metrics.height() + 1));
    QCPAxis& places = *panel.area->axis(QCPAxis::atLeft);
    QCPAxis& values = *panel.area->axis(QCPAxis::atBottom);
    for (std::size_t column = 0; column < columns.size(); ++column) {
        addRuns(places, values, columns[column], 0.45, theme().series(column));
        if (columns.size() > 1 && !columns[column].empty()) {
            panel.legend.emplace_back(theme().series(column), qs(printable(grid.columns[column])));
        }
    }
    for (std::size_t row = 0; columns.size() > 1 && lines <= 4 * mostLines && row < rowExtents.size(); row += 2) {
        addBand(panel, rowExtents[row].first, rowExtents[row].second);
    }
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    double labelled = -lines;
    for (const auto& [middle, name] : rowNames) {
        if (middle - labelled >= lines / mostLines) {
            labelled = middle;
            names->addTick(middle,
                           metrics.elidedText(qs(printable(name)), Qt::ElideMiddle, 36 * metrics.averageCharWidth()));
        }
    }
    QCPAxis& right = *panel.area->axis(QCPAxis::atRight);
    labelChanges(right, shown, lines <= mostLines ? all : Series());
    places.setTicker(names);
    places.setTickLabelColor(theme().text);
    places.grid()->setVisible(columns.size() == 1);
    for (QCPAxis* axis : {&places, &right}) {
        axis->setRange(-0.6, lines - 0.4);
        axis->setRangeReversed(true);
    }
    fitValues(values, all, scale);
    for (std::size_t column = 0; column < columns.size(); ++column) {
        addArrows(panel, shown, columns[column], theme().series(column));
    }
}

void ResultChart::labelCounts(QCPAxis& axis, const Series& all) {
    const double most = maxOf(all, &Placed::place, 1);
    axis.setRange(1 - 0.04 * most - 0.2, 1.04 * most + 0.2);
    labelTicks(
        axis,
        [](double value, double) {
            return value == std::round(value) && value > 0 ? QString::number(value) : QString();
        },
        std::clamp(static_cast<int>(most), 1, 10));
}

void ResultChart::addWatts(Panel& panel, const Series& curve, const QColor& colour, bool above) {
    for (const auto& [set, place] : curve) {
        if (const double watts = set->meanOf(&Run::joules) / set->meanOf(&Run::wallS); known(watts)) {
            auto* label = new QCPItemText(&plot());
            label->position->setAxes(panel.area->axis(QCPAxis::atBottom), panel.area->axis(QCPAxis::atLeft));
            label->position->setCoords(place, set->summary.mean);
            label->setClipToAxisRect(false);
            label->setPositionAlignment(Qt::AlignHCenter | (above ? Qt::AlignBottom : Qt::AlignTop));
            label->setPadding({0, 6, 0, 6});
            label->setText(qs(fmt::format("{:.0f} W", watts)));
            label->setColor(colour);
            label->setFont(scaledFont(0.85));
        }
    }
}

void ResultChart::addRatedLadder(Panel& panel, const Machine& machine) {
    if (machine.kinds.front().ladder.empty() || machine.kinds.front().ladderMeasured) {
        return;
    }
    QCPAxis& values = *panel.area->axis(QCPAxis::atLeft);
    const QColor colour = withAlpha(theme().text, 0.2);
    QCPGraph& rated =
        addLine(QPen(colour, 6, Qt::SolidLine, Qt::FlatCap), panel.area->axis(QCPAxis::atBottom), &values);
    double from = 0.5;
    for (const TurboStep& step : distinctSteps(machine, 0)) {
        rated.addData(
            {std::exchange(from, step.activeCores + 0.499), step.activeCores + 0.498, step.activeCores + 0.4985},
            {step.mhz, step.mhz, missing}, true);
        values.setRange(std::min(values.range().lower, step.mhz - 40), std::max(values.range().upper, step.mhz + 40));
    }
    panel.legend.emplace_back(colour, tr("rated"));
}

void ResultChart::addChanges(const std::vector<Series>& curves, const QString& title) {
    Panel& panel = addPanel(title, 190, 130);
    QCPAxis& places = *panel.area->axis(QCPAxis::atBottom);
    QCPAxis& values = *panel.area->axis(QCPAxis::atLeft);
    Series all;
    double low = 0;
    double high = 0;
    for (std::size_t i = 0; i < curves.size(); ++i) {
        QVector<double> where;
        QVector<double> percents;
        QVector<double> margins;
        for (const auto& [set, place] : curves[i]) {
            all.push_back({set, place});
            if (const Difference& change = set->change.difference; known(change.percent + change.percentMargin)) {
                where.push_back(place);
                percents.push_back(change.percent);
                margins.push_back(change.percentMargin);
                low = std::min(low, change.percent - change.percentMargin);
                high = std::max(high, change.percent + change.percentMargin);
            }
        }
        addLine(QPen(withAlpha(theme().series(i), 0.5), 1.5), &places, &values).setData(where, percents, true);
        addMeans(places, values, where, percents, margins, theme().series(i));
    }
    fitRange(values, low, high);
    labelNumbers(values);
    values.grid()->setZeroLinePen(QPen(theme().muted, 1));
    labelCounts(places, all);
}

void ResultChart::addCurves(const Comparison& shown, std::size_t along, const FigureScale& scale) {
    std::vector<std::size_t> others(shown.dimensions.size());
    std::iota(others.begin(), others.end(), 0);
    std::erase(others, along);
    std::map<std::vector<std::size_t>, Series> byLevels;
    Series all;
    for (const ComparedSet& set : shown.sets) {
        byLevels[set.levelsBesides(along)].push_back(all.emplace_back(Placed{&set, set.workers}));
    }
    const auto compared =
        std::ranges::find_if(all, [](const Placed& each) { return known(each.set->change.difference.margin); });
    const bool withChanges = !shown.isCompared(along) && shown.view != View::Ladder && compared != all.end();
    Panel& panel = addPanel(valueTitle(*all.front().set, scale), withChanges ? 280 : 340, withChanges ? 150 : 200);
    QCPAxis& places = *panel.area->axis(QCPAxis::atBottom);
    QCPAxis& values = *panel.area->axis(QCPAxis::atLeft);
    std::vector<Series> curves;
    for (auto& [levels, curve] : byLevels) {
        std::ranges::stable_sort(curve, {}, &Placed::place);
        const QColor colour = theme().series(curves.size());
        if (!others.empty()) {
            panel.legend.emplace_back(colour, qs(printable(shown.nameIn(*curve.front().set, others))));
        }
        // Later curves are dashed, so that one which lies on another leaves it in sight.
        QCPGraph& line =
            addLine(QPen(colour, 2, curves.empty() ? Qt::SolidLine : Qt::DashLine, Qt::FlatCap), &places, &values);
        for (const auto& [set, place] : curve) {
            line.addData(place, set->summary.mean);
        }
        addRuns(places, values, curve, 0, colour);
        if (shown.view == View::Ladder && curves.size() < 2) {
            addWatts(panel, curve, colour, curves.empty());
        }
        curves.push_back(curve);
    }
    fitValues(values, all, scale);
    labelCounts(places, all);
    if (shown.view == View::Ladder && shown.machines.size() == 1) {
        addRatedLadder(panel, *shown.machines.front());
    }
    if (withChanges) {
        addChanges(curves,
                   tr("Change against %1, in percent")
                       .arg(qs(printable(shown.displayName(shown.sets[*compared->set->change.baseline]).name))));
    }
    QCPAxis& lowest = *plot().axisRects().back()->axis(QCPAxis::atBottom);
    const bool sharesCores = std::ranges::any_of(shown.sets, [](const ComparedSet& set) {
        return !set.cpus.empty() && coresAmong(set.machine, set.cpus) < set.cpus.size();
    });
    lowest.setLabel(shown.dimensions[along].name == "threads" || sharesCores ? tr("threads") : tr("active cores"));
}

void ResultChart::display(const Comparison& comparison) {
    constexpr std::size_t mostPanels = 4;
    clearPanels();
    const Comparison shown = pooledByClass(comparison);
    const auto scales = scalesOf(shown);
    auto along = shown.find("threads");
    if (!along && (shown.view == View::Curve || shown.view == View::Ladder)) {
        along = shown.find("cpus");
    }
    if (along && scales.size() == 1) {
        addCurves(shown, *along, scales.begin()->second);
    } else {
        const Grid grid = gridOf(shown);
        Strings drawn;
        for (const ComparedSet& set : shown.sets) {
            if (drawn.size() < mostPanels && !contains(drawn, set.quantity)) {
                addDots(shown, grid, drawn.emplace_back(set.quantity), scales.at(set.quantity));
            }
        }
    }
    replot();
}

} // namespace turboscope
