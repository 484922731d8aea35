#include "charts/result_chart.h"
#include "machine/summary.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {

void ResultChart::labelCounts(QCPAxis& axis, const Series& all) {
    double most = 1;
    for (const Placed& each : all) {
        most = std::max(most, each.place);
    }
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
        std::vector<std::size_t> levels = set.levels;
        levels[along] = 0;
        byLevels[levels].push_back(all.emplace_back(Placed{&set, set.workers}));
    }
    const auto compared = std::find_if(all.begin(), all.end(),
                                       [](const Placed& each) { return known(each.set->change.difference.margin); });
    const bool withChanges = !shown.isCompared(along) && shown.view != View::Ladder && compared != all.end();
    Panel& panel = addPanel(valueTitle(*all.front().set, scale), withChanges ? 280 : 340, withChanges ? 150 : 200);
    QCPAxis& places = *panel.area->axis(QCPAxis::atBottom);
    QCPAxis& values = *panel.area->axis(QCPAxis::atLeft);
    std::vector<Series> curves;
    for (auto& [levels, curve] : byLevels) {
        std::stable_sort(curve.begin(), curve.end(),
                         [](const Placed& a, const Placed& b) { return a.place < b.place; });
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
    plot()
        .axisRects()
        .back()
        ->axis(QCPAxis::atBottom)
        ->setLabel(shown.dimensions[along].name == "threads" ? tr("threads") : tr("active cores"));
}

} // namespace turboscope
