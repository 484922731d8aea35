#pragma once

#include "charts/panel_chart.h"
#include "experiment/compare/recordings.h"

namespace turboscope {

/// Recordings over each other, each from its own start: a panel for each figure, and a line for each recording.
class OverlayChart : public PanelChart {
    Q_OBJECT
public:
    OverlayChart();
    void display(const RecordingComparison& comparison);
};

} // namespace turboscope
