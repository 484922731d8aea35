#pragma once

#include "monitor/views/monitor_view.h"
#include "monitor/views/scrolling_plots.h"

namespace turboscope {

/// The picture in the window, where the pointer and the keyboard move its cursor and its span.
class PictureView : public MonitorView {
    Q_OBJECT
public:
    enum class Lanes { Shown, Hidden };

    PictureView(const ViewContext& context, Lanes lanes);

    void display() override { update(); }
    void displaySpan() override { update(); }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] Picture picture() const;
    [[nodiscard]] const Incident* incidentAt(const Picture& shown, QPoint point) const;
    [[nodiscard]] QString tipAt(QPoint point) const;

    ViewContext context_;
    ViewState& view_;
    const PictureData& data_;
    Lanes lanes_;
    ScrollingPlots plots_;
    double pressedS_ = missing;
};

} // namespace turboscope
