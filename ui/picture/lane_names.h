#pragma once

#include "picture/band.h"
#include "picture/lane_rows.h"

namespace turboscope {

/// Writes each program's name at the start of the stretches of lane that it kept busy.
void paintLaneNames(QPainter& painter, const BandContext& context, const LaneRows& rows);

} // namespace turboscope
