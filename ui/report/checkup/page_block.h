#pragma once

#include "experiment/checkup/output/checkup_text.h"

#include <QColor>
#include <QRect>

class QPainter;

// What the pieces of a check-up's page share.
namespace turboscope {

/// A paragraph, a tile or a chart.
struct PageBlock {
    QRect area; ///< Its maker gives the size that it needs. It is then placed, and made as tall as its row.
    std::function<void(QPainter&, const QRect&)> paint;
    QString html; ///< Empty for a chart, which goes into a web page as a picture.
    QString name; ///< Of a chart.
    std::optional<Part> part;
};

/// One of the check-ups on a page.
struct PageSide {
    const Checkup& checkup;
    const CheckupVerdict& verdict;
    std::string name; ///< Short enough for a tile. Empty where there is no other side.
    QColor colour;
};

struct PageContext {
    PageContext(const CheckupComparison& comparison, std::optional<Part> runningPart, double typeScale);

    [[nodiscard]] bool paired() const { return sides.size() > 1; }
    /// Whether the part is being measured, or is still to come.
    [[nodiscard]] bool awaits(Part part) const;
    /// Which of those two it is.
    [[nodiscard]] const char* waitingWords(Part part) const;
    /// A length at the page's size of type.
    [[nodiscard]] int px(double length) const { return qRound(length * scale); }

    std::vector<PageSide> sides;
    std::vector<ComparedFigure> figures;
    std::optional<Part> running;
    double scale;
};

} // namespace turboscope
