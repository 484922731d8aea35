#include "monitor/programs/pin_status.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"
#include "what_if/effect_table.h"

#include <QPushButton>

namespace turboscope {

PinStatus::PinStatus(ProgramPinning& pinning)
    : pinning_(pinning), title_(new FittingLabel("heading")),
      effect_(new EffectTable("pinEffect", {"", "before", "pinned", ""}, 22)) {
    auto* undo = makeButton(tr("Undo"), "undoPin", tr("Give each thread back the CPUs that it had."));
    undo->setFont(scaledFont(0.92));
    title_->setObjectName("pinTitle");
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    makeColumn(this, {makeRow(nullptr, {{title_, 1}, undo}), effect_}, {.spacing = 0});
    connect(undo, &QPushButton::clicked, &pinning, &ProgramPinning::undo);
}

void PinStatus::display(bool withEffect) {
    setVisible(pinning_.program().has_value());
    if (!pinning_.program()) {
        return;
    }
    const PinInForce pin = pinning_.inForce();
    const QString pinned = qs(pinning_.name() + " is pinned");
    title_->setTexts({pinned + " to " + qs(pin.place), pinned});
    const PinEffect effect = withEffect ? pin.effect : PinEffect();
    std::vector<BeforeAndAfter> rows;
    for (const PinRow& row : effect.rows) {
        if (row.figure != PinFigure::Share || row.cpus == pin.cpus) { // The list's bar has the other groups.
            rows.push_back({row.title, row.format(row.before), row.format(row.after)});
        }
    }
    effect_->display({}, rows, {});
    effect_->setToolTip(plainTip(qs(printable(join(effect.notes, " ")))));
}

} // namespace turboscope
