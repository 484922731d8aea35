#pragma once

#include "machine/core_groups.h"
#include "samples/programs.h"

#include <QRectF>
#include <QString>

class QPainter;

namespace turboscope {

/// Draws where a program ran: its shares of the main groups, in their colours in the charts. Where the charts tell no
/// groups apart, it draws a small column for each core. Shares that are not sure are thin or pale.
class ShareBars {
public:
    ShareBars() = default;
    explicit ShareBars(const Machine& machine);

    [[nodiscard]] const std::vector<CoreGroup>& groups() const { return groups_; }
    void paintLegend(QPainter& painter, const QRectF& area) const;
    void paint(QPainter& painter, const QRectF& area, const RunTime& time) const;

private:
    void paintGroups(QPainter& painter, const QRectF& area, const RunTime& time) const;
    void paintCores(QPainter& painter, const QRectF& area, const RunTime& time) const;

    std::vector<CoreGroup> groups_;
    std::vector<std::size_t> colours_; ///< For Theme::kind(), one for each group; none where cores are drawn.
    std::map<int, std::size_t> laneOfCpu_;
    std::size_t lanes_ = 0;
};

} // namespace turboscope
