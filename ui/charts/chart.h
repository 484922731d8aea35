#pragma once

#include <QWidget>

#include <functional>

class QCustomPlot;
class QCPAxis;
class QCPGraph;

namespace turboscope {

/// A QCustomPlot in our theme, which can be shown in the window or drawn onto a report's page.
class Chart : public QWidget {
    Q_OBJECT
public:
    Chart();

    /// `painter` must come from withChartPainter().
    void drawOn(QPainter& painter, const QRect& area);

protected:
    /// Draws what QCustomPlot has no item for, over the data.
    virtual void decorate(QPainter& painter) = 0;

    [[nodiscard]] QCustomPlot& plot() const { return *plot_; }
    void replot();
    static void styleAxis(QCPAxis& axis, bool withGrid);
    static void labelTicks(QCPAxis& axis, std::function<QString(double value, double step)> label, int count,
                           bool asTime = false);
    /// Its wide, antialiased line is cheap on any device and at any scale.
    QCPGraph& addLine(const QPen& pen, QCPAxis* keyAxis = nullptr, QCPAxis* valueAxis = nullptr);

private:
    class Decoration;
    QCustomPlot* plot_;
};

/// Calls `paint` with the kind of painter that charts can draw on.
void withChartPainter(QPaintDevice& device, bool vectorized, const std::function<void(QPainter&)>& paint);

} // namespace turboscope
