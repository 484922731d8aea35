#include "monitor/side/chip_layout.h"

#include "machine/l3_domains.h"

#include "base/lists.h"

namespace turboscope {
namespace {

struct Die {
    QString caption;
    std::vector<std::size_t> cores;
};

std::vector<Die> diesOf(const Machine& machine, const CoreOrder& order) {
    std::map<std::pair<int, std::size_t>, Die> dies;
    for (std::size_t i = 0; i < order.cores.size(); ++i) {
        const int domain = l3DomainOf(machine, order.cores[i]);
        Die& die = dies[{order.cores[i].package, static_cast<std::size_t>(domain)}]; // Cores without an L3 come last.
        if (die.cores.empty()) {
            QStringList parts;
            if (order.cores.front().package != order.cores.back().package) {
                parts << QString("Package %1").arg(order.cores[i].package);
            }
            if (!machine.l3Domains.empty()) {
                parts << (domain < 0 ? "no L3" : ("L3 " + cacheSizeOf(machine.l3Domains[domain])).trimmed());
            }
            if (domain >= 0 && hasVCache(machine, machine.l3Domains[domain]) == true) {
                parts << "with V-Cache";
            }
            die.caption = parts.join(", ");
        }
        die.cores.push_back(i);
    }
    return valuesOf(dies);
}

/// One way to arrange the cells.
struct Grid {
    ChipLayout::Detail detail;
    int blockColumns;
    int columns;
    int cellHeight;      ///< Of the fastest kind of core.
    int smallCellHeight; ///< Of the other kinds.
    int captionHeight;
};

/// Returns its height.
int placeDie(const CoreOrder& order, const Die& die, const Grid& grid, const QRect& column, ChipLayout& layout) {
    const int gap = grid.detail == ChipLayout::Detail::Full ? 4 : 2;
    const int inset = grid.detail == ChipLayout::Detail::Colour ? 3 : 6;
    const auto fastest = static_cast<int>(
        std::ranges::count_if(die.cores, [&](std::size_t core) { return order.cores[core].kind == 0; }));
    int top = column.top() + inset;
    int rowHeight = 0;
    int place = 0;
    std::size_t kind = order.cores[die.cores.front()].kind;
    for (const std::size_t core : die.cores) {
        if (place == grid.columns || order.cores[core].kind != std::exchange(kind, order.cores[core].kind)) {
            kind = order.cores[core].kind;
            top += rowHeight + gap;
            place = 0;
        }
        rowHeight = kind == 0 ? grid.cellHeight : grid.smallCellHeight;
        // A few large cores share their row between them.

        const double pitch = (column.width() - 2.0 * inset + gap) /
                             (kind == 0 ? std::clamp(fastest, std::min(grid.columns, 2), grid.columns) : grid.columns);
        const int left = qRound(pitch * place++);
        layout.cells[core] = {column.left() + inset + left, top, qRound(pitch * place) - gap - left, rowHeight};
    }
    const bool captioned = grid.captionHeight > 0 && !die.caption.isEmpty();
    const int height = top + rowHeight + (captioned ? grid.captionHeight : inset) - column.top();
    layout.blocks.push_back(
        {{column.left(), column.top(), column.width(), height}, captioned ? die.caption : QString()});
    return height;
}

void placeAll(const CoreOrder& order, const std::vector<Die>& dies, const Grid& grid, const QRect& room,
              ChipLayout& layout) {
    constexpr int blockGap = 4;
    layout.detail = grid.detail;
    layout.cells.resize(order.cores.size());
    layout.blocks.clear();
    const int pitch = (room.width() + blockGap) / grid.blockColumns;
    int top = room.top();
    layout.bottom = top;
    for (std::size_t i = 0; i < dies.size(); ++i) {
        const int place = static_cast<int>(i) % grid.blockColumns;
        top = place == 0 && i > 0 ? layout.bottom + blockGap : top;
        const int height =
            placeDie(order, dies[i], grid, {room.left() + place * pitch, top, pitch - blockGap, 0}, layout);
        layout.bottom = std::max(layout.bottom, top + height);
    }
}

/// From the most detailed to the least.
std::vector<Grid> gridsFor(int width, int line, int dieCount, int largestDie) {
    using Detail = ChipLayout::Detail;
    std::vector<Grid> grids;
    const int twoLines = 2 * line + 2; // The second is for a program's name.
    const int fullColumns = std::min(width > 34 * line ? 6 : 4, std::max(largestDie, 2));
    for (int height = 7 * line / 2; height >= 3 * line / 2 + 3; height -= 2) {
        grids.push_back({Detail::Full, 1, largestDie % 6 == 0 ? fullColumns : std::min(fullColumns, 4), height,
                         std::max(height * 2 / 3, std::min(height, twoLines)), line + 3});
    }
    for (const int columns : {4, 8, 12}) {
        for (int height = 2 * line; height > line && (width - 12) / columns >= 2 * line; height -= 2) {
            grids.push_back({Detail::Clock, 1, columns, height, height, line + 3});
        }
    }
    for (int side = 2 * line; side >= 3; --side) {
        for (const int blockColumns : {1, 2, 4, 8}) {
            const int fitting = (width / blockColumns - 8) / side;
            const int columns = std::min(fitting < 4 ? fitting : fitting / 4 * 4, largestDie);
            if (columns > 0 && blockColumns <= dieCount) {
                grids.push_back({Detail::Colour, blockColumns, columns, side - 2, side - 2,
                                 dieCount <= 4 && blockColumns <= 2 ? line + 2 : 0});
            }
        }
    }
    return grids;
}

} // namespace

ChipLayout::ChipLayout(const Machine& machine, const CoreOrder& order, const QRect& room, int line) {
    const std::vector<Die> dies = diesOf(machine, order);
    const auto largestDie =
        static_cast<int>(maxOf(dies, [](const Die& die) { return static_cast<double>(die.cores.size()); }));
    cells.resize(order.cores.size());
    for (Grid grid : gridsFor(room.width(), line, static_cast<int>(dies.size()), largestDie)) {
        grid.captionHeight = room.height() < 4 * line ? 0 : grid.captionHeight;
        placeAll(order, dies, grid, room, *this);
        if (bottom <= room.bottom() + 1) {
            break;
        }
    }
    for (const CpuSet& cluster : machine.clusters) {
        QRect area;
        for (std::size_t core = 0; core < order.cores.size(); ++core) {
            area |= cluster.contains(*order.cores[core].cpus.begin()) ? cells[core] : QRect();
        }
        clusters.push_back(area);
    }
}

} // namespace turboscope
