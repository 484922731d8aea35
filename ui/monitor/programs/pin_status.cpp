#include "monitor/programs/pin_status.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"
#include "what_if/effect_table.h"

#include <QPushButton>

namespace turboscope {

PinStatus::PinStatus(ProgramPinning& pinning)
    : pinning_(pinning), title_(makeLabel({}, "heading", true)),
      effect_(new EffectTable("pinEffect", {"", "before", "pinned", ""}, 22)) {
    auto* undo = makeButton(tr("Undo"), "undoPin", tr("Give each thread back the CPUs that it had."));
    undo->setFont(scaledFont(0.92));
    title_->setObjectName("pinTitle");
    title_->setMinimumWidth(1);
    makeColumn(this, {makeRow(nullptr, {{title_, 1}, undo}), effect_}, {.spacing = 0});
    connect(undo, &QPushButton::clicked, &pinning, &ProgramPinning::undo);
}

void PinStatus::display(bool withEffect) {
    setVisible(pinning_.program().has_value());
    if (!pinning_.program()) {
        return;
    }
    title_->setText(qs(pinning_.name() + " is pinned to " + pinning_.place()));
    const PinEffect effect = withEffect ? pinning_.effect() : PinEffect();
    std::vector<BeforeAndAfter> rows;
    for (const PinRow& row : effect.rows) {
        if (row.figure != PinFigure::Share || row.cpus == pinning_.cpus()) { // The list's bar has the other groups.
            rows.push_back({row.title, row.format(row.before), row.format(row.after)});
        }
    }
    effect_->display({}, rows, {});
    effect_->setToolTip(plainTip(qs(printable(join(effect.notes, " ")))));
}

} // namespace turboscope
