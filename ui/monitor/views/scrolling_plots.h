#pragma once

#include "picture/picture.h"

#include <QPixmap>

namespace turboscope {

/// The picture's data as last drawn. A new sample moves it to the left, and only the newest columns are drawn, so a
/// frame costs little however many cores and columns there are.
class ScrollingPlots {
public:
    /// Covers Picture::plots().
    void paint(QPainter& painter, const Picture& picture, const PictureData& data);

private:
    /// The first column that is not as it was drawn. It is 0 if all must be drawn again.
    [[nodiscard]] std::size_t firstNewColumn(const PictureData& data) const;
    void redrawFrom(const Picture& picture, std::size_t column, double x);

    QPixmap pixels_;
    Picture::Look look_;
    std::vector<ColumnPtr> columns_;
    double endS_ = missing;
};

} // namespace turboscope
