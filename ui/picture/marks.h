#pragma once

#include "picture/band.h"

// What is written along the time axis.
namespace turboscope {

/// An empty ribbon, with its title on the left.
void paintRibbonGround(QPainter& painter, const BandContext& context, const QString& title, int top, int bottom);
/// With the first of the wordings that fits.
void paintRibbonBar(QPainter& painter, const Pens& pens, QRectF bar, const QColor& colour, const QStringList& wordings,
                    int leastWidth = 1);

/// "Held back by", with a bar for each incident.
void paintRibbon(QPainter& painter, const BandContext& context, int top, int bottom);

/// A line from `top` to `bottom` for each load and change of setting, with its name above `top`. Marks that crowd
/// share a label.
void paintEventMarks(QPainter& painter, const BandContext& context, int top, int bottom);

/// Of the bar in the ribbon, and of the dot in a list.
QColor incidentColour(const Incident& incident);

} // namespace turboscope
