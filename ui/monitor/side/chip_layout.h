#pragma once

#include "picture/core_order.h"

#include <QRect>

namespace turboscope {

/// Where the chip map draws each core, cluster and L3 domain.
struct ChipLayout {
    enum class Detail {
        Colour, ///< A cell has no room for text.
        Clock,
        Full, ///< The name, the clock and a bar of the shares of time.
    };
    /// An L3 domain, or a package where those are unknown.
    struct Block {
        QRect area;
        QString caption;
    };

    ChipLayout() = default;
    /// Shows as much as fits `room`, and leaves the height that it does not need. `line` is that of small text.
    ChipLayout(const Machine& machine, const CoreOrder& order, const QRect& room, int line);

    Detail detail = Detail::Colour;
    std::vector<QRect> cells; ///< By CoreOrder::cores.
    std::vector<QRect> clusters;
    std::vector<Block> blocks;
    int bottom = 0;
};

} // namespace turboscope
