#include "base/quantities.h"
#include "charts/lane_chart.h"
#include "samples/format/figure_text.h"
#include "state/qt_text.h"

#include <QKeyEvent>

namespace turboscope {

QRect LaneChart::labelOf(int cpu) const {
    for (const Row& row : arrangeRows()) {
        if (!row.heading && laneOf(row).cpus.contains(cpu)) {
            return marginOf(row);
        }
    }
    return {};
}

void LaneChart::choose(const Row& row, Qt::KeyboardModifiers modifiers) {
    const auto& lanes = shown().lanes;
    if (row.heading) {
        if (const std::size_t group = lanes[row.lane].group; foldedGroups_.erase(group) == 0) {
            foldedGroups_.insert(group);
        }
        fill();
        replot();
        return;
    }
    if (lanes[row.lane].cpus.contains(-1)) {
        return;
    }
    anchorLane_ = modifiers.testFlag(Qt::ShiftModifier) ? std::min(anchorLane_, lanes.size() - 1) : row.lane;
    CpuSet chosen = lanes[row.lane].cpus;
    for (std::size_t i = std::min(anchorLane_, row.lane); i <= std::max(anchorLane_, row.lane); ++i) {
        if (!lanes[i].summary) {
            chosen.insert(lanes[i].cpus.begin(), lanes[i].cpus.end());
        }
    }
    view()->pickCpus(chosen, modifiers.testFlag(Qt::ControlModifier));
}

bool LaneChart::pressMargin(const QMouseEvent& mouse) {
    const std::vector<Row> rows = arrangeRows();
    const QPointF point = mouse.position();
    for (std::size_t i = 0; i < rows.size() && point.x() < area().left(); ++i) {
        if (point.y() >= rows[i].top && point.y() < rows[i].top + rows[i].height) {
            currentRow_ = i;
            choose(rows[i], mouse.modifiers());
            return true;
        }
    }
    return false;
}

bool LaneChart::pressKey(const QKeyEvent& key) {
    const std::vector<Row> rows = arrangeRows();
    currentRow_ = std::min(currentRow_, rows.size() - 1);
    if (key.key() == Qt::Key_Up || key.key() == Qt::Key_Down) {
        currentRow_ = key.key() == Qt::Key_Up ? currentRow_ - std::min<std::size_t>(currentRow_, 1)
                                              : std::min(currentRow_ + 1, rows.size() - 1);
        const Row& row = rows[currentRow_];
        setAccessibleDescription(row.heading ? groupNameOf(laneOf(row)) : tipAt(marginOf(row).center()));
        window()->setAttribute(Qt::WA_KeyboardFocusChange);
        updateReadout();
    } else if (key.key() == Qt::Key_Space || key.key() == Qt::Key_Return) {
        choose(rows[currentRow_], key.key() == Qt::Key_Space ? key.modifiers() | Qt::ControlModifier : key.modifiers());
    } else {
        return TimeChart::pressKey(key);
    }
    return true;
}

QString LaneChart::tipAt(QPoint point) const {
    const std::vector<Row> rows = arrangeRows();
    const auto row = std::ranges::find_if(
        rows, [&](const Row& each) { return point.y() >= each.top && point.y() < each.top + each.height; });
    if (row == rows.end() || shown().columns.empty()) {
        return TimeChart::tipAt(point);
    }
    if (row->heading) {
        return tr("Click to fold this group into one lane, or to unfold it.");
    }
    const Lane& lane = laneOf(*row);
    const Column* pointed = shown().at(view()->cursorS());
    const Column& column = pointed != nullptr ? *pointed : *shown().columns.back();
    const LaneCell& cell = column.lanes[row->lane];
    QStringList lines{QString("%1: %2, %3").arg(nameOf(lane), qs(formatClock(cell.mhz)), stateOf(cell))};
    // Over the lanes themselves, a long tip would hide them.
    if (point.x() < area().left() && lane.cores.size() == 1 && !lane.cpus.contains(-1)) {
        lines << qs(describeCpus(lane.cpus));
        std::vector<CpuSample> threads;
        for (const int id : lane.cpus) {
            threads.push_back(column.first->find(id) != nullptr ? *column.first->find(id) : CpuSample());
        }
        for (const std::string& line : describeCpuFigures(threads)) {
            lines << qs(line);
        }
    }
    return (lines << TimeChart::tipAt(point)).join('\n').trimmed();
}

} // namespace turboscope
