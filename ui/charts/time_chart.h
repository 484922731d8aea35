#pragma once

#include "charts/chart.h"
#include "charts/chart_data.h"
#include "state/view_state.h"

namespace turboscope {

/// A series with its value at some time.
struct Reading {
    QColor colour; ///< Transparent for a figure that is shown only under the pointer.
    QString name;
    QString value;
    double sharePct = missing; ///< The value, if it is a percentage.
};

/// "1:05", "2:03:20", or with tenths where `stepS` calls for them.
QString elapsedLabel(double seconds, double stepS);

/// A time on this frame's axis: the time of day, or the time since the start.
QString formatAxisTime(const ChartData& frame, double timeS, double stepS);

/// An upright bar that runs through these colours, from 0 at its bottom to 1 at its top.
void drawColourScale(QPainter& painter, const QRect& bar, QColor (*colourAt)(double));

/// A chart over the shared time axis, with a heading, a legend and the marks of events.
class TimeChart : public Chart {
    Q_OBJECT
public:
    TimeChart();

    /// `frame` must outlive the chart's next display(). The top chart names the events, the bottom one the times.
    void display(const ChartData& frame, bool top, bool bottom);
    /// Whether there is anything to draw; if not, absence() says why, and what would bring it.
    [[nodiscard]] virtual bool hasData(const ChartData& frame) const = 0;
    [[nodiscard]] virtual QString absence(const Machine& /*machine*/) const { return {}; }

    /// Lets the pointer and the keyboard move the view, and shows its crosshair.
    void attach(ViewState& view);
    [[nodiscard]] virtual std::vector<Reading> readingsAt(const Column& column) const = 0;

protected:
    virtual void fill() = 0;
    /// The title, and what its figures are.
    [[nodiscard]] virtual std::pair<QString, QString> heading() const = 0;
    [[nodiscard]] virtual std::vector<Reading> legend() const;
    /// Draws what changes only with the data, over the plot.
    virtual void decorateMargin(QPainter& /*painter*/) {}
    /// Draws what follows the pointer and the selection. `pointed` is null while the pointer is elsewhere.
    virtual void drawReadout(QPainter& /*painter*/, const Column* /*pointed*/) const {}
    /// Return true for a press that is not for the time axis.
    virtual bool pressMargin(const QMouseEvent& /*mouse*/) { return false; }
    virtual bool pressKey(const QKeyEvent& key);
    [[nodiscard]] virtual QString tipAt(QPoint point) const;

    [[nodiscard]] const ChartData& shown() const { return *data_; }
    /// Null in a report.
    [[nodiscard]] ViewState* view() const { return view_; }
    [[nodiscard]] QRect area() const;
    [[nodiscard]] int fullWidth() const;
    [[nodiscard]] double xOf(double timeS) const;
    void updateReadout();
    /// A figure holds for its whole interval, so a line is level across each column and breaks at a hole.
    void plotColumns(QCPGraph& graph, const std::function<double(const Column&)>& figure) const;

    void decorate(QPainter& painter) final;
    bool event(QEvent* event) override;

private:
    class Readout;
    [[nodiscard]] double timeAt(double x) const;
    void drawHeading(QPainter& painter, const Column* pointed) const;
    void drawSpans(QPainter& painter) const;
    void drawEvents(QPainter& painter) const;
    void movePointer(const QMouseEvent& mouse);

    const ChartData* data_ = nullptr;
    bool top_ = false;
    bool bottom_ = false;
    ViewState* view_ = nullptr;
    Readout* readout_ = nullptr;
    double pressedS_ = missing;
};

} // namespace turboscope
