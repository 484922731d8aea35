#include "what_if/change_list.h"

#include "experiment/run/what_if.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPushButton>

namespace turboscope {

ChangeList::ChangeList(WhatIf& whatIf)
    : whatIf_(whatIf), rows_(makeColumn(nullptr, {}, {.spacing = 1})),
      undoAll_(makeLowButton(tr("Undo all"), "revertAll", tr("Put every setting back as it was found."))) {
    setFont(scaledFont(0.9));
    makeColumn(this, {makeRow(nullptr, {{makeLabel(tr("Changes in force"), "heading"), 1}, undoAll_}), rows_},
               {.spacing = 1});
    connect(undoAll_, &QPushButton::clicked, &whatIf, &WhatIf::revertAll);
}

void ChangeList::display() {
    std::vector<ChangeInForce> changes = changesThatDiffer(whatIf_.changes());
    std::erase_if(changes, [&](const ChangeInForce& each) { // The devices' own group has these.
        const Knob* knob = findKnob(whatIf_.knobs(), each.change.knob);
        return knob != nullptr && knob->gate;
    });
    QStringList lines;
    for (const ChangeInForce& change : changes) {
        lines << qs(describeChangeInForce(whatIf_.knobs(), change));
    }
    setVisible(!changes.empty());
    if (lines == listed_) {
        return;
    }
    listed_ = lines;
    while (const QLayoutItem* item = rows_->itemAt(0)) {
        item->widget()->hide(); // While it has its place, from which the focus moves on.
        item->widget()->deleteLater();
        delete rows_->takeAt(0);
    }
    QWidget* previous = undoAll_;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const std::string knob = changes[i].change.knob;
        const QString& line = lines[static_cast<qsizetype>(i)];
        auto* undo = makeLowButton(tr("Undo"), "revert-" + knob, tr("Put it back as it was found."));
        undo->setAccessibleName(tr("Undo %1").arg(line));
        connect(undo, &QPushButton::clicked, this, [this, knob] { whatIf_.revert(knob); });
        auto* row = new QWidget;
        makeRow(row, {{makeLabel(line, changes[i].overwritten.empty() ? "" : "warning", true), 1}, undo});
        rows_->addWidget(row);
        row->show();
        setTabOrder(std::exchange(previous, undo), undo);
    }
}

} // namespace turboscope
