#pragma once

#include "monitor/monitor_model.h"
#include "picture/tiles.h"

#include <QWidget>

namespace turboscope {

/// The tiles at the top of the Monitor, and of the compact window.
class TileRow : public QWidget {
    Q_OBJECT
public:
    explicit TileRow(const MonitorModel& model);

    void display();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] std::vector<Tile> tiles() const;

    const MonitorModel& model_;
};

} // namespace turboscope
