#include "monitor/tile_row.h"

#include "style/widgets.h"

#include <QPainter>

namespace turboscope {

TileRow::TileRow(const MonitorModel& model) : model_(model) {
    nameWidget(*this, "tiles", tr("Headline figures"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setFixedHeight(tileHeight());
}

std::vector<Tile> TileRow::tiles() const {
    return tilesOf(model_.picture(), model_.summary(), model_.explanation(), !model_.showsPresent());
}

void TileRow::display() {
    QStringList spoken;
    for (const Tile& tile : tiles()) {
        spoken << QString("%1 %2 (%3)").arg(tile.caption, tile.value, tile.yardsticks.value(0));
    }
    const QString period = model_.period().isEmpty() ? tr("the last three seconds") : "the " + model_.period();
    setAccessibleDescription(tr("%1; means of %2").arg(spoken.join(", "), period));
    setToolTip(tr("Means of %1. Each small chart covers the time in view.").arg(period));
    update();
}

void TileRow::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintTiles(painter, rect(), model_.picture(), tiles(), model_.period(), true);
}

} // namespace turboscope
