#pragma once

#include "monitor/monitor_model.h"

#include <QWidget>

namespace turboscope {

class ChipMap;
class TileRow;
class VerdictLine;

/// The whole of the compact window: the tiles, the cores and the verdict.
class CompactStrip : public QWidget {
    Q_OBJECT
public:
    CompactStrip(const Feed& feed, ViewState& view, MonitorModel& model);
    void display();

Q_SIGNALS:
    void fullWindowRequested();

private:
    MonitorModel& model_;
    TileRow* tiles_;
    ChipMap* cores_;
    VerdictLine* verdict_;
};

} // namespace turboscope
