#pragma once

#include "report/checkup/line_plot.h"
#include "report/checkup/page_block.h"

namespace turboscope {

struct PartPlot {
    LinePlot plot;
    QStringList captions; ///< The first that fits is shown.
};

/// With the lines of every side. Nothing for a part that has no such chart, or nothing to draw in it.
std::optional<PartPlot> plotOf(const PageContext& page, Part part);

} // namespace turboscope
