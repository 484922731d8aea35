#include "charts/chart.h"

#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {
namespace {

/// Stroking one long jumpy path takes Qt seconds; its segments, one by one, take milliseconds.
class SegmentGraph : public QCPGraph {
public:
    using QCPGraph::QCPGraph;

protected:
    void drawLinePlot(QCPPainter* painter, const QVector<QPointF>& points) const override {
        applyDefaultAntialiasingHint(painter);
        for (qsizetype i = 1; i < points.size() && painter->pen().style() != Qt::NoPen; ++i) {
            const QPointF from = points[i - 1];
            // A level run is one segment, which also keeps a dash pattern whole.
            while (i + 1 < points.size() && points[i].y() == from.y() && points[i + 1].y() == from.y()) {
                ++i;
            }
            if (!std::isnan(from.y() + points[i].y())) {
                painter->drawLine(QLineF(from, points[i]));
            }
        }
    }
};

class LabelledTicker : public QCPAxisTicker {
public:
    LabelledTicker(const QCPAxis& axis, std::function<QString(double, double)> label, bool asTime)
        : axis_(axis), label_(std::move(label)), asTime_(asTime) {}

protected:
    double getTickStep(const QCPRange& range) override {
        const double exact = range.size() / mTickCount;
        step_ = roundStep(exact);
        // In a small chart, fewer labels rather than overlapping ones.
        for (int tries = 1; tries < 16 && !labelsFit(range); ++tries) {
            step_ = roundStep(exact * std::pow(1.5, tries));
        }
        return step_;
    }
    int getSubTickCount(double /*step*/) override { return 0; }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return label_(tick, step_);
    }

private:
    [[nodiscard]] double roundStep(double exact) const {
        if (asTime_ && exact > 10 && exact < 86400) {
            return pickClosest(exact,
                               {10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400});
        }
        const double magnitude = std::pow(10, std::floor(std::log10(exact)));
        return magnitude * pickClosest(exact / magnitude, {1, 2, 5, 10});
    }

    /// Ticks are chosen before the layout is made, so a panel's height is not known yet.
    [[nodiscard]] double shareOfHeight() const {
        const QList<double> stretches = axis_.parentPlot()->plotLayout()->rowStretchFactors();
        const qsizetype row = axis_.parentPlot()->plotLayout()->elements(false).indexOf(axis_.axisRect());
        return row < 0 || row >= stretches.size()
                   ? 1
                   : stretches[row] / std::accumulate(stretches.begin(), stretches.end(), 0.0);
    }

    [[nodiscard]] bool labelsFit(const QCPRange& range) const {
        QRect area = axis_.parentPlot()->viewport();
        area.setHeight(qRound(area.height() * shareOfHeight()));
        const QSize room = area.marginsRemoved(axis_.axisRect()->margins()).size();
        const QFontMetrics metrics(axis_.tickLabelFont());
        return axis_.orientation() == Qt::Vertical
                   ? room.height() * step_ / range.size() >= metrics.height() + 3
                   : room.width() * step_ / range.size() >= metrics.horizontalAdvance(label_(range.upper, step_)) + 16;
    }

    const QCPAxis& axis_;
    std::function<QString(double, double)> label_;
    bool asTime_;
    double step_ = 1;
};

} // namespace

class Chart::Decoration : public QCPLayerable {
public:
    explicit Decoration(Chart& chart) : QCPLayerable(chart.plot_, "legend"), chart_(chart) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { chart_.decorate(*painter); }

private:
    Chart& chart_;
};

Chart::Chart() : plot_(new QCustomPlot) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(plot_);
    plot_->setAttribute(Qt::WA_TransparentForMouseEvents);
    plot_->setFocusPolicy(Qt::NoFocus);
    plot_->setMinimumSize(50, 50);
    plot_->setViewport({0, 0, 50, 50}); // It cannot draw into nothing, which is its size until the first layout.
    plot_->layer("overlay")->setMode(QCPLayer::lmLogical); // One buffer is enough, and half the cost.
    new Decoration(*this);
}

void Chart::replot() {
    plot_->setBackground(theme().surface);
    if (isVisible()) {
        plot_->setBufferDevicePixelRatio(devicePixelRatioF());
        plot_->replot(QCustomPlot::rpQueuedRefresh);
    }
}

void Chart::drawOn(QPainter& painter, const QRect& area) {
    painter.save();
    painter.translate(area.topLeft());
    plot_->toPainter(static_cast<QCPPainter*>(&painter), area.width(), area.height());
    painter.restore();
}

void Chart::styleAxis(QCPAxis& axis, bool withGrid) {
    axis.setBasePen(Qt::NoPen);
    axis.setTickPen(Qt::NoPen);
    axis.setSubTicks(false);
    axis.setTickLabelColor(theme().muted);
    axis.setTickLabelFont(scaledFont(0.9));
    axis.setLabelColor(theme().muted);
    axis.setLabelFont(scaledFont(0.9));
    axis.grid()->setPen(withGrid ? QPen(withAlpha(theme().grid, 0.7), 0) : Qt::NoPen);
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

void Chart::labelTicks(QCPAxis& axis, std::function<QString(double, double)> label, int count, bool asTime) {
    const auto ticker = QSharedPointer<LabelledTicker>::create(axis, std::move(label), asTime);
    ticker->setTickCount(count);
    axis.setTicker(ticker);
}

QCPGraph& Chart::addLine(const QPen& pen, QCPAxis* keyAxis, QCPAxis* valueAxis) {
    auto* graph =
        new SegmentGraph(keyAxis != nullptr ? keyAxis : plot_->xAxis, valueAxis != nullptr ? valueAxis : plot_->yAxis);
    graph->setPen(pen);
    graph->setAdaptiveSampling(false);
    return *graph;
}

void withChartPainter(QPaintDevice& device, bool vectorized, const std::function<void(QPainter&)>& paint) {
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized, vectorized);
    painter.setMode(QCPPainter::pmNoCaching);
    painter.setMode(QCPPainter::pmNonCosmetic);
    paint(painter);
}

} // namespace turboscope
