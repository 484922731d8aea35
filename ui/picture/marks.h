#pragma once

#include "picture/band.h"

// What is written along the time axis.
namespace turboscope {

/// "Held back by", with a bar for each incident.
void paintRibbon(QPainter& painter, const BandContext& context, int top, int bottom);

/// A line from `top` to `bottom` for each load and change of setting, with its name above `top`. Marks that crowd
/// share a label.
void paintEventMarks(QPainter& painter, const BandContext& context, int top, int bottom);

/// Of the bar in the ribbon, and of the dot in a list.
QColor incidentColour(const Incident& incident);

} // namespace turboscope
