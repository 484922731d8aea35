#include "picture/lane_names.h"

#include "picture/cell_look.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {

namespace {

/// Columns in which programs of one name kept a row of lanes busy. A build's compilers come and go within one.
struct NamedStretch {
    const ProgramUse* program = nullptr;
    std::size_t first = 0;
    std::size_t last = 0;
    bool namedAbove = false; ///< The row above has the same stretch, and a block of lanes is named once.
};

bool goByOneName(const ProgramUse* a, const ProgramUse* b) {
    return a != nullptr && b != nullptr && (a->name.empty() ? a->id == b->id : a->name == b->name);
}

/// The program of the row's first busy core.
const ProgramUse* leaderOfRow(const Column& column, const LaneRun& row) {
    for (std::size_t core = row.first; core < row.first + row.count && !column.leaders.empty(); ++core) {
        if (column.leaders[core] != nullptr) {
            return column.leaders[core];
        }
    }
    return nullptr;
}

std::vector<NamedStretch> stretchesOf(const PictureData& data, const LaneRun& row) {
    std::vector<NamedStretch> stretches;
    for (std::size_t i = 0; i < data.columns.size(); ++i) {
        const ProgramUse* leader = leaderOfRow(*data.columns[i], row);
        // One column without it does not end a stretch.
        if (!stretches.empty() && i <= stretches.back().last + 2 && data.joinsPrevious(i) &&
            goByOneName(stretches.back().program, leader)) {
            stretches.back().last = i;
        } else if (leader != nullptr) {
            stretches.push_back({leader, i, i});
        }
    }
    return stretches;
}

void continueFromAbove(const std::vector<NamedStretch>& above, std::vector<NamedStretch>& stretches) {
    for (NamedStretch& stretch : stretches) {
        stretch.namedAbove = std::ranges::any_of(above, [&](const NamedStretch& other) {
            return other.first <= stretch.first + 1 && other.last >= stretch.first &&
                   goByOneName(other.program, stretch.program);
        });
    }
}

void paintName(QPainter& painter, const BandContext& context, const LaneRun& row, const NamedStretch& stretch) {
    constexpr double inset = 5;
    const PictureData& data = context.data;
    const TextPen& pen = context.pens.smallBold;
    const double left = std::max<double>(context.axis.xOf(data.leftEdgeS(stretch.first)), context.axis.left);
    const double right = std::min<double>(context.axis.xOf(data.columns[stretch.last]->span.toS), context.axis.right);
    const QString name = qs(stretch.program->label());
    if (pen.width(name) > right - left - 2 * inset) {
        return;
    }
    // The first column is only partly busy, so the next one gives the colour under the name.
    const Column& column = *data.columns[std::min(stretch.first + 1, stretch.last)];
    const CoreCell cell = meanOfCells(std::span(column.cores).subspan(row.first, row.count));
    const bool dimmed = !context.chosen.empty() && !contains(context.chosen, stretch.program->id);
    const QColor busy = SharePalette(data, column.states).busyColour(cell.mhz);
    const QColor ground = dimmed ? dimmedColour(busy) : busy;
    // Several lanes, or one that is not full, are no even ground for text.
    if (row.count > 1 || cell.busyPct < fullyBusyFromPct) {
        const double height = std::min<double>(pen.lineHeight(), row.bottom - row.top);
        paintRounded(painter, QRectF(left + 1, row.middle() - height / 2, pen.width(name) + 2 * inset - 2, height),
                     ground, 2);
    }
    pen.write(painter, {left + inset, row.middle()}, name, dimmed ? theme().muted : inkOn(ground));
}

} // namespace

void paintLaneNames(QPainter& painter, const BandContext& context, const LaneRows& rows) {
    std::vector<NamedStretch> above;
    const LaneRun* rowAbove = nullptr;
    for (const LaneRun& row : rows.labels) {
        std::vector<NamedStretch> stretches = stretchesOf(context.data, row);
        if (rowAbove != nullptr && rowAbove->group == row.group) {
            continueFromAbove(above, stretches);
        }
        for (const NamedStretch& stretch : stretches) {
            if (!stretch.namedAbove) {
                paintName(painter, context, row, stretch);
            }
        }
        above = std::move(stretches);
        rowAbove = &row;
    }
}

} // namespace turboscope
