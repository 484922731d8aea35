#pragma once

#include <QHeaderView>

namespace turboscope {

/// A table's titles as plain text on its card: muted over the columns, where the sorted one has an arrow.
class FlatHeader : public QHeaderView {
public:
    explicit FlatHeader(Qt::Orientation orientation) : QHeaderView(orientation) {}

protected:
    void paintEvent(QPaintEvent* event) override;
    void paintSection(QPainter* painter, const QRect& area, int section) const override;
    [[nodiscard]] QSize sectionSizeFromContents(int section) const override;
};

} // namespace turboscope
