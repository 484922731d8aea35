#pragma once

#include "style/painting.h"

#include <QPolygonF>

#include <functional>
#include <vector>

// A chart whose lines carry their own names, and whose labels keep clear of the lines and of each other.
namespace turboscope {

struct PlotTick {
    double value = 0;
    QString label;
};

struct PlotAxis {
    double low = 0;
    double high = 1;
    std::vector<PlotTick> ticks; ///< Rising. Along the bottom, some labels are left out where not all fit.
};

/// Holds both values, and ends at round numbers with at most about `steps` steps between them.
PlotAxis roundAxis(double low, double high, int steps, const std::function<QString(double value)>& labelOf);

enum class PlotDots { None, Filled, Hollow };

struct PlotLine {
    QPolygonF points; ///< From left to right. It is broken where a value is unknown.
    QColor colour;
    QString name;
    double width = 1.6;
    double strength = 1; ///< Under 1, the line is paler than its name.
    Qt::PenStyle style = Qt::SolidLine;
    PlotDots dots = PlotDots::None;
    bool nameBelow = false; ///< Where there is room on both sides.
};

enum class NoteMark { None, Moment, Ring };

/// Words beside a point. One without a mark is left out where it has no room.
struct PlotNote {
    QPointF at;
    QString text;
    QColor colour;
    NoteMark mark = NoteMark::None;
};

struct PlotPanel {
    PlotAxis y;
    std::vector<PlotLine> lines;
    std::vector<PlotNote> notes;
};

struct LinePlot {
    /// Of each strip with the gap above it, at the usual size of type.
    static constexpr int stripHeight = 52;

    PlotAxis x;
    PlotPanel main;
    std::vector<PlotPanel> strips; ///< Low panels under the main one, along the same axis.

    /// The area holds the axes' labels too.
    void paint(QPainter& painter, const QRectF& area, double scale) const;
};

} // namespace turboscope
