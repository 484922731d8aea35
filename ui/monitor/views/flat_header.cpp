#include "monitor/views/flat_header.h"

#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// As a cell's, so that a title stands over its figures.
constexpr int titleInset = 3;

} // namespace

void FlatHeader::paintEvent(QPaintEvent* event) {
    QHeaderView::paintEvent(event);
    const int end = length() - offset();
    const QPoint pastSections = orientation() == Qt::Horizontal ? QPoint(end, 0) : QPoint(0, end);
    QPainter(viewport()).fillRect(QRect(pastSections, viewport()->size()), theme().surface);
}

void FlatHeader::paintSection(QPainter* painter, const QRect& area, int section) const {
    const bool overColumn = orientation() == Qt::Horizontal;
    const bool sorted = isSortIndicatorShown() && sortIndicatorSection() == section;
    const QVariant alignment = model()->headerData(section, orientation(), Qt::TextAlignmentRole);
    painter->fillRect(area, !overColumn && section % 2 == 1 ? palette().alternateBase() : palette().base());
    painter->setFont(overColumn ? smallFont() : scaledFont(1));
    painter->setPen(overColumn && !sorted ? theme().muted : theme().text);
    const QRect inside = area.adjusted(titleInset, 0, -titleInset, overColumn ? -titleInset : 0);
    painter->drawText(inside, alignment.isValid() ? alignment.toInt() : (Qt::AlignLeft | Qt::AlignVCenter).toInt(),
                      model()->headerData(section, orientation()).toString());
    if (overColumn) {
        painter->fillRect(QRect(area.left(), area.bottom(), area.width(), 1), mix(theme().surface, theme().muted, 0.3));
    }
    if (sorted) {
        const double rise = sortIndicatorOrder() == Qt::AscendingOrder ? -2.5 : 2.5;
        const QPointF middle(inside.left() + 4, inside.bottom() - 6);
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(theme().accent);
        painter->drawPolygon(
            QPolygonF({middle + QPointF(-4, -rise), middle + QPointF(4, -rise), middle + QPointF(0, rise)}));
    }
}

QSize FlatHeader::sectionSizeFromContents(int section) const {
    const QFontMetrics metrics(orientation() == Qt::Horizontal ? smallFont() : scaledFont(1));
    return metrics.size(0, model()->headerData(section, orientation()).toString()) +
           QSize(4 * titleInset, 2 * titleInset);
}

} // namespace turboscope
