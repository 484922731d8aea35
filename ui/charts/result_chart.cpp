#include "charts/result_chart.h"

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

void ResultChart::labelChanges(QCPAxis& axis, const Comparison& shown, const Series& all) {
    const auto changes = QSharedPointer<QCPAxisTickerText>::create();
    const int decimals = changeDecimals(shown);
    std::set<const ComparedSet*> baselines;
    for (const ComparedSet& set : shown.sets) {
        baselines.insert(set.change.baseline ? &shown.sets[*set.change.baseline] : nullptr);
    }
    for (const auto& [set, at] : all) {
        changes->addTick(at, baselines.contains(set) ? "baseline" : qs(formatChange(set->change.difference, decimals)));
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
    Panel& panel = addPanel(valueTitle(*all.front().set, scale), 70 + shownLines * (shownLines > 6 ? 22 : 40),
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
