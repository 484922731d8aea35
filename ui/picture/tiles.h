#pragma once

#include "picture/picture_data.h"

#include <QColor>

class QPainter;

namespace turboscope {

/// One of the few figures that should read in a thumbnail, with its history and something to measure it against.
struct Tile {
    QString caption;
    QString value;
    QStringList yardsticks; ///< The first that fits is shown.
    double Column::*history = nullptr;
    double bottom = 0; ///< The values at the two edges of the history's chart.
    double top = 1;
    QColor colour;
    bool atLimit = false;
};

/// `now` has the figures that `explanation` judged, or the means of the span that it explains. A figure that this
/// machine cannot give has no tile.
std::vector<Tile> tilesOf(const PictureData& data, const Column& now, const Explanation& explanation, bool isMean);

int tileHeight();
/// `period`, such as "mean of 1 h", follows each caption. `onCards` is false on a report's page.
void paintTiles(QPainter& painter, const QRect& area, const PictureData& data, const std::vector<Tile>& tiles,
                const QString& period, bool onCards);

} // namespace turboscope
