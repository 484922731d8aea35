#include "charts/trade_off_chart.h"

#include "experiment/tune/tuning_text.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {
namespace {

QString candidateTitle(const TuningOutcome& outcome) {
    return outcome.hasWinner() ? "winner" : "candidate";
}

/// The first place around the point that lies in the area and is free.
std::optional<QRectF> placeBeside(QPointF point, QSizeF size, const QRectF& area, const std::vector<QRectF>& taken) {
    constexpr double gap = 10;
    for (const double down : {-size.height() / 2, -gap / 2 - size.height(), gap / 2}) {
        for (const double right : {gap, -gap - size.width()}) {
            const QRectF box(point + QPointF(right, down), size);
            if (area.contains(point) && area.contains(box) &&
                std::ranges::none_of(taken, [&](const QRectF& other) { return other.intersects(box); })) {
                return box;
            }
        }
    }
    return std::nullopt;
}

} // namespace

TradeOffChart::TradeOffChart() {
    setAccessibleName(tr("Chart of the search"));
}

QCPGraph& TradeOffChart::addMarks(const Panel& panel, const QColor& colour, double size, bool ring) {
    QCPGraph& marks = addLine(Qt::NoPen, panel.area->axis(QCPAxis::atBottom), panel.area->axis(QCPAxis::atLeft));
    marks.setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssCircle, ring ? QPen(colour, 2.2) : QPen(Qt::NoPen),
                                          ring ? QBrush() : QBrush(colour), size));
    return marks;
}

void TradeOffChart::addTradeOffs(const TuningOutcome& outcome) {
    Panel& panel = addPanel(tr("Against the present settings"), 400, 200);
    QCPAxis& time = *panel.area->axis(QCPAxis::atBottom);
    QCPAxis& energy = *panel.area->axis(QCPAxis::atLeft);
    QCPGraph& others = addMarks(panel, withAlpha(theme().muted, 0.45), 6);
    QCPGraph& front = addMarks(panel, theme().series(0), 8);
    front.setPen(QPen(withAlpha(theme().series(0), 0.6), 1.5));
    QCPRange times(0, 0);
    QCPRange energies(0, 0);
    // Configurations far past a limit on time would squeeze those near it into a blob.
    const double slowestShownPct = std::max(4 * outcome.spec().withinPct, 20.0);
    for (const TunedConfiguration& configuration : outcome.ranking) {
        if (known(outcome.spec().withinPct) && configuration.timePct > slowestShownPct) {
            panel.title = tr("Against the present settings, up to %1% more time").arg(slowestShownPct);
            continue;
        }
        (configuration.bestTradeOff ? front : others).addData(configuration.timePct, configuration.energyPct);
        points_.emplace_back(configuration.timePct, configuration.energyPct);
        times.expand(configuration.timePct);
        energies.expand(configuration.energyPct);
    }
    addMarks(panel, theme().text, 15, true).addData(0, 0);
    panel.legend = {{theme().series(0), tr("best trade-offs")}, {theme().text, tr("present")}};
    if (outcome.candidate) {
        addMarks(panel, theme().series(1), 15, true).addData(outcome.candidate->timePct, outcome.candidate->energyPct);
        panel.legend.emplace_back(theme().series(1), candidateTitle(outcome));
    }
    fitRange(time, times.lower - 0.2, times.upper + 0.2);
    fitRange(energy, energies.lower - 0.12 * energies.size() - 0.2, // With room for a label below the lowest.
             energies.upper + 0.2);
    if (const double limitPct = outcome.spec().withinPct; known(limitPct)) {
        addLine(QPen(theme().warning, 1.2, Qt::DashLine), &energy, &time)
            .setData({energy.range().lower, energy.range().upper}, {limitPct, limitPct});
        panel.legend.emplace_back(theme().warning, tr("time limit"));
    }
    labelledArea_ = panel.area;
    nameConfigurations(outcome);
    labelNumbers(time);
    labelNumbers(energy);
    time.setLabel(tr("change in time, %"));
    energy.setLabel(tr("change in energy, %"));
}

void TradeOffChart::nameConfigurations(const TuningOutcome& outcome) {
    const auto add = [&](const TunedConfiguration& each, const QColor& colour) {
        labels_.push_back({{each.timePct, each.energyPct}, qs(describeSettings(each.settings)), colour});
    };
    if (outcome.candidate) {
        add(*outcome.candidate, theme().series(1));
    }
    labels_.push_back({{0, 0}, tr("present"), theme().text});
    constexpr std::size_t mostLabels = 12;
    for (const bool onFront : {true, false}) {
        for (const TunedConfiguration& each : outcome.ranking) {
            const bool named = each.configuration == 0 ||
                               (outcome.candidate && each.configuration == outcome.candidate->configuration);
            if (each.bestTradeOff == onFront && !named && (onFront || outcome.ranking.size() <= mostLabels)) {
                add(each, onFront ? theme().series(0) : theme().muted);
            }
        }
    }
}

void TradeOffChart::decorate(QPainter& painter) {
    PanelChart::decorate(painter);
    painter.setFont(scaledFont(0.85));
    const QFontMetricsF metrics(painter.font());
    const auto pixelOf = [&](const QPointF& point) {
        return QPointF(labelledArea_->axis(QCPAxis::atBottom)->coordToPixel(point.x()),
                       labelledArea_->axis(QCPAxis::atLeft)->coordToPixel(point.y()));
    };
    std::vector<QRectF> taken =
        mapped(points_, [&](const QPointF& point) { return QRectF(pixelOf(point) - QPointF(3, 3), QSizeF(6, 6)); });
    for (const PointLabel& label : labels_) {
        const QSizeF size(metrics.horizontalAdvance(label.text) + 2, metrics.height());
        auto box = placeBeside(pixelOf(label.point), size, labelledArea_->rect(), taken);
        if (!box && &label == &labels_.front()) { // It matters more than the points that it covers.
            box = placeBeside(pixelOf(label.point), size, labelledArea_->rect(), {});
        }
        if (box) {
            painter.setPen(label.colour);
            painter.drawText(*box, Qt::AlignCenter, label.text);
            taken.push_back(*box);
        }
    }
}

void TradeOffChart::addFastest(const TuningOutcome& outcome) {
    constexpr std::size_t mostConfigurations = 10;
    std::vector<TunedConfiguration> configurations;
    std::ranges::copy_if(
        outcome.ranking, std::back_inserter(configurations), [&](const TunedConfiguration& configuration) {
            return configurations.size() < mostConfigurations || configuration.configuration == 0 ||
                   (outcome.candidate && configuration.configuration == outcome.candidate->configuration);
        });
    const QFontMetrics metrics(scaledFont(0.9));
    const auto lines = static_cast<int>(configurations.size());
    Panel& panel = addPanel(tr("Against the present settings"), 90 + 28 * lines, 90 + (metrics.height() + 1) * lines);
    QCPAxis& time = *panel.area->axis(QCPAxis::atBottom);
    QCPAxis& places = *panel.area->axis(QCPAxis::atLeft);
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    QCPRange times(0, 0);
    for (int place = 0; place < lines; ++place) {
        const TunedConfiguration& configuration = configurations[place];
        const bool chosen = outcome.candidate && configuration.configuration == outcome.candidate->configuration;
        addMarks(panel, configuration.configuration == 0 ? theme().text : theme().series(chosen ? 1 : 0), 9)
            .addData(configuration.timePct, place);
        names->addTick(place, metrics.elidedText(qs(describeSettings(configuration.settings)), Qt::ElideMiddle,
                                                 52 * metrics.averageCharWidth()));
        times.expand(configuration.timePct);
        if (chosen) {
            panel.legend.emplace_back(theme().series(1), candidateTitle(outcome));
        }
    }
    places.setTicker(names);
    places.setTickLabelColor(theme().text);
    places.setRange(-0.6, lines - 0.4);
    places.setRangeReversed(true);
    fitRange(time, times.lower - 0.1, times.upper + 0.1);
    labelNumbers(time);
    time.grid()->setZeroLinePen(QPen(theme().muted, 1));
    time.setLabel(tr("change in time, %"));
}

void TradeOffChart::display(const TuningOutcome& outcome) {
    clearPanels();
    points_.clear();
    labels_.clear();
    if (!outcome.ranking.empty() && known(outcome.ranking.front().energyPct)) {
        addTradeOffs(outcome);
    } else if (!outcome.ranking.empty()) {
        addFastest(outcome);
    }
    replot();
}

} // namespace turboscope
