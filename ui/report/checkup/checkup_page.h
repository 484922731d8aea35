#pragma once

#include "report/checkup/page_block.h"

namespace turboscope {

/// What a report adds to the page's head.
struct PageHead {
    std::string title; ///< Empty for the check-up's own.
    Strings notes;
    std::string host;
};

/// A check-up, or two side by side, as one page. It is drawn on any painter, in the theme of that moment.
class CheckupPage {
public:
    static constexpr int narrowest = 760;

    /// With `running`, that part is marked, and those that are still to come keep their places.
    explicit CheckupPage(CheckupComparison comparison, std::optional<Part> running = std::nullopt, PageHead head = {});

    [[nodiscard]] int heightFor(int width) const;
    /// Fills the area with the window's ground, and draws from its top. The page has its own margins.
    void paint(QPainter& painter, const QRect& area) const;
    /// That of the tile or the chart under a point, where the page is painted in `area`.
    [[nodiscard]] std::optional<Part> partAt(const QRect& area, QPoint point) const;
    /// In the order of reading, placed on a page whose corner is at 0, 0.
    [[nodiscard]] std::vector<PageBlock> blocksFor(int width) const;

private:
    CheckupComparison comparison_;
    std::optional<Part> running_;
    PageHead head_;
};

} // namespace turboscope
