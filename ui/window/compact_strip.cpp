#include "window/compact_strip.h"

#include "monitor/side/chip_map.h"
#include "monitor/tile_row.h"
#include "monitor/verdict_line.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QGuiApplication>
#include <QPushButton>

namespace turboscope {

CompactStrip::CompactStrip(const Feed& feed, ViewState& view, MonitorModel& model)
    : model_(model), tiles_(new TileRow(model)),
      cores_(new ChipMap({feed, view, nullptr, &model}, ChipMap::Heading::Hidden)),
      verdict_(new VerdictLine("compactCause")) {
    auto* expand = makeButton(tr("Full window"), "fullWindow", tr("Back to the charts (Ctrl+M)."));
    tiles_->setObjectName("compactTiles");
    tiles_->setMinimumWidth(5 * (fontMetrics().horizontalAdvance("throttles at 100") + 2 * cardPadding));
    cores_->setMostHeight(4 * fontMetrics().height() + 12);
    auto* row = makeRow(nullptr, {{verdict_, 1}, expand}, {.margins = {4, 0, 0, 0}});
    auto* column = makeColumn(this, {tiles_, cores_, row, spareRoom}, {.margins = {8, 8, 8, 4}, .spacing = 6});
    if (QGuiApplication::platformName() == "wayland") {
        column->addWidget(
            makeLabel(tr("To keep this window on top, choose that in your desktop's window menu."), "muted", true));
    }
    connect(expand, &QPushButton::clicked, this, &CompactStrip::fullWindowRequested);
}

void CompactStrip::display() {
    model_.buildPicture();
    model_.judge();
    tiles_->display();
    cores_->display();
    const Machine& machine = *model_.timeline().machine;
    const Verdict& verdict = model_.verdict();
    verdict_->setSentence((machine.simulated() ? tr("Demo: ") : QString()) + qs(printable(verdict.lead)),
                          qs(printable(verdict.rest)));
}

} // namespace turboscope
