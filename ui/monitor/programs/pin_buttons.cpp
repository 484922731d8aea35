#include "monitor/programs/pin_buttons.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QMenu>
#include <QPushButton>

namespace turboscope {
namespace {

constexpr int pinButtonGap = 4;

} // namespace

PinButtons::PinButtons()
    : title_(makeLabel(tr("Pin to"), "muted")),
      menuButton_(makeButton(tr("A group"), "pinToGroup", tr("Keep the program on one group of cores."))),
      selectedButton_(makeButton(tr("Selected cores"), "pinToSelected",
                                 tr("Keep the program on the cores that you have clicked on the chip map."))),
      hint_(new FittingLabel("muted")) {
    setFont(scaledFont(0.92));
    title_->setContentsMargins(0, 0, 3, 0);
    hint_->setIndent(4);
    hint_->setTexts({tr("Click cores on the map."), tr("Click some first."), ""});
    menuButton_->setMenu(new QMenu(this));
    makeRow(this, {title_, menuButton_, selectedButton_, hint_, spareRoom}, {.spacing = pinButtonGap});
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(selectedButton_, &QPushButton::clicked, this, [this] { Q_EMIT cpusChosen(CpuSet(selected_)); });
    showWhatFits();
}

void PinButtons::display(const std::vector<CoreGroup>& groups, const CpuSet& selected) {
    selected_ = selected;
    selectedButton_->setEnabled(!selected.empty());
    if (!std::ranges::equal(groups, groups_, {}, &CoreGroup::cpus, &CoreGroup::cpus)) {
        groups_ = groups;
        rebuild();
    }
    hint_->setVisible(groups.empty() && selected.empty());
}

void PinButtons::rebuild() {
    qDeleteAll(std::exchange(groupButtons_, {}));
    menuButton_->menu()->clear();
    for (const CoreGroup& group : groups_) {
        const QString title = qs(group.title).replace('&', "&&");
        const auto choose = [this, cpus = group.cpus] { Q_EMIT cpusChosen(CpuSet(cpus)); };
        groupButtons_.push_back(makeButton(title, ("pinTo-" + group.name).c_str(),
                                           tr("Keep the program on %1 (%2) until you undo that or quit.")
                                               .arg(qs(group.phrase), qs(describeCpus(group.cpus)))));
        connect(groupButtons_.back(), &QPushButton::clicked, this, choose);
        menuButton_->menu()->addAction(title, this, choose);
        static_cast<QBoxLayout*>(layout())->insertWidget(static_cast<int>(groupButtons_.size()), groupButtons_.back());
    }
    showWhatFits();
}

void PinButtons::showWhatFits() {
    const auto widthOf = [](const QWidget* part) { return part->sizeHint().width() + pinButtonGap; };
    const auto fits = [&](const QString& selectedText) {
        selectedButton_->setText(selectedText);
        return widthOf(title_) + totalOf(groupButtons_, widthOf) + selectedButton_->sizeHint().width() <= width();
    };
    const bool apart = groups_.empty() || fits(tr("Selected cores")) || fits(tr("Selected"));
    if (!apart || groups_.empty()) {
        selectedButton_->setText(tr("Selected cores"));
    }
    for (QPushButton* button : groupButtons_) {
        button->setVisible(apart);
    }
    menuButton_->setVisible(!apart);
}

void PinButtons::resizeEvent(QResizeEvent* /*event*/) {
    showWhatFits();
}

} // namespace turboscope
