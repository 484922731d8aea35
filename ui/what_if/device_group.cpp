#include "what_if/device_group.h"

#include "base/lists.h"
#include "experiment/run/what_if.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QCheckBox>
#include <QPushButton>
#include <QToolButton>

namespace turboscope {
namespace {

constexpr std::size_t unfoldedDevices = 2;

/// "Realtek RTL8125 network card: link power saving".
QString titleOfGate(const DeviceGate& gate) {
    const std::string name = nameOfDevice(gate);
    return sentence(std::string_view(name).substr(name.starts_with("the ") ? 4 : 0)) + ": " + qs(cureOf(gate.gate));
}

} // namespace

/// A device with its button, and when asked for, its risk with the tick.
class DeviceGroup::Row : public QWidget {
public:
    Row(const DeviceGate& gate, DeviceGroup& group)
        : gate_(gate), group_(group), title_(makeLabel({}, "", true)),
          button_(makeLowButton({}, "device-" + gate.knob, {})), consent_(new QWidget),
          tick_(new QCheckBox(DeviceGroup::tr("I accept this risk"))),
          go_(makeButton(DeviceGroup::tr("Try it"), ("tryRisky-" + gate.knob).c_str(),
                         DeviceGroup::tr("The change holds until you undo it or quit."))) {
        QLabel* risk = makeLabel(qs(printable(gate.risk)), "warning", true);
        title_->setMinimumWidth(1); // A long word must not widen the panel.
        risk->setMinimumWidth(1);
        risk->setObjectName(qs("risk-" + gate.knob));
        tick_->setObjectName(qs("accept-" + gate.knob));
        tick_->setAccessibleDescription(risk->text());
        makePrimary(*go_);
        makeColumn(consent_, {risk, makeRow(nullptr, {{tick_, 1}, go_})}, {.margins = {0, 0, 0, 4}, .spacing = 2});
        makeColumn(this, {makeRow(nullptr, {{title_, 1}, button_}), consent_}, {.spacing = 2});
        consent_->hide();
        connect(tick_, &QCheckBox::clicked, this,
                [this](bool ticked) { group_.whatIf_.acceptRisk(gate_.knob, ticked); });
        connect(go_, &QPushButton::clicked, this, [this] { group_.tryOut(gate_); });
        connect(button_, &QPushButton::clicked, this, [this] {
            if (group_.changeOf(gate_.knob)) {
                group_.whatIf_.revert(gate_.knob);
            } else if (isAsked()) {
                group_.asked_.reset();
                group_.display();
            } else {
                group_.tryOut(gate_);
            }
        });
    }

    [[nodiscard]] bool shows(const DeviceGate& gate) const {
        return gate.knob == gate_.knob && gate.trial == gate_.trial;
    }
    [[nodiscard]] bool isAsked() const { return group_.asked_ && group_.asked_->knob == gate_.knob; }
    void focusTick() { tick_->setFocus(); }
    /// Returns its own last stop.
    QWidget* followInTabOrder(QWidget* previous) {
        for (QWidget* stop : std::initializer_list<QWidget*>{button_, tick_, go_}) {
            setTabOrder(std::exchange(previous, stop), stop);
        }
        return previous;
    }

    void display() {
        const WhatIf& whatIf = group_.whatIf_;
        const Knob* knob = findKnob(whatIf.knobs(), gate_.knob);
        const std::optional<ChangeInForce> change = group_.changeOf(gate_.knob);
        const bool barred = !change && knob != nullptr && !knob->available();
        const bool accepted = whatIf.riskAccepted(gate_.knob);
        title_->setText(change ? qs(describeChangeInForce(whatIf.knobs(), *change)) : titleOfGate(gate_));
        title_->setForegroundRole(change && !change->overwritten.empty() ? QPalette::BrightText : QPalette::WindowText);
        if (change || isAsked()) {
            button_->setText(change ? DeviceGroup::tr("Undo") : DeviceGroup::tr("Cancel"));
            button_->setToolTip({});
        } else {
            button_->setText(gate_.trial == TrialClass::Ask && !accepted ? DeviceGroup::tr("Try…")
                                                                         : DeviceGroup::tr("Try"));
            button_->setToolTip(plainTip(barred ? sentence(knob->reason) + '.' : qs(printable(gate_.risk))));
        }
        button_->setAccessibleName(button_->text() + ' ' + titleOfGate(gate_));
        button_->setEnabled(!barred || isAsked());
        tick_->setChecked(accepted);
        go_->setEnabled(accepted && !barred);
        consent_->setVisible(isAsked() && !change);
    }

private:
    DeviceGate gate_;
    DeviceGroup& group_;
    QLabel* title_;
    QPushButton* button_;
    QWidget* consent_;
    QCheckBox* tick_;
    QPushButton* go_;
};

DeviceGroup::DeviceGroup(WhatIf& whatIf)
    : whatIf_(whatIf), column_(makeColumn(nullptr, {}, {.spacing = 1})), fold_(new QToolButton) {
    nameWidget(*this, "devices", tr("Devices"));
    setFont(scaledFont(0.9));
    QPushButton* search = makeLowButton(tr("Search…"), "searchDevices",
                                        tr("Open the search, which finds the fewest changes that let the package "
                                           "sleep, and measures the saving."));
    search_ = search;
    fold_->setObjectName("moreDevices");
    fold_->setFont(font());
    fold_->setCheckable(true);
    fold_->setAutoRaise(true);
    fold_->setIconSize({8, 8});
    fold_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    makeColumn(this, {makeRow(nullptr, {{makeLabel(tr("Devices"), "heading"), 1}, search}), column_, fold_},
               {.margins = {0, 2, 0, 4}, .spacing = 1});
    connect(search, &QPushButton::clicked, this, &DeviceGroup::searchRequested);
    connect(fold_, &QToolButton::toggled, this, &DeviceGroup::display);
    hide();
}

void DeviceGroup::setSuspects(const std::vector<DeviceGate>& suspects) {
    if (suspects != suspects_) {
        suspects_ = suspects;
        display();
    }
}

void DeviceGroup::tryOut(const DeviceGate& gate) {
    const Change change{gate.knob, gate.value};
    if (!needsConsent(gate, change) || whatIf_.riskAccepted(gate.knob)) {
        asked_.reset();
        whatIf_.set(change);
        Q_EMIT tried();
        return;
    }
    asked_ = gate;
    display();
    for (Row* row : rows_) {
        if (row->isAsked()) {
            row->focusTick();
            Q_EMIT riskShown(row);
        }
    }
}

std::optional<ChangeInForce> DeviceGroup::changeOf(const std::string& knob) const {
    for (const ChangeInForce& each : changesThatDiffer(whatIf_.changes())) {
        if (each.change.knob == knob) {
            return each;
        }
    }
    return std::nullopt;
}

std::vector<DeviceGate> DeviceGroup::listedGates() const {
    std::vector<DeviceGate> gates;
    const auto add = [&](const DeviceGate& gate) {
        if (!gate.knob.empty() && (gate.trial != TrialClass::PrintOnly || changeOf(gate.knob)) &&
            findBy(gates, &DeviceGate::knob, gate.knob) == nullptr) {
            gates.push_back(gate);
        }
    };
    for (const Knob& knob : whatIf_.knobs()) {
        if (knob.gate && changeOf(knob.name)) {
            add(*knob.gate);
        }
    }
    std::ranges::for_each(suspects_, add);
    if (asked_) { // It may be the suspect of a span in the past.
        add(*asked_);
    }
    return gates;
}

void DeviceGroup::display() {
    const std::vector<DeviceGate> gates = listedGates();
    if (!std::ranges::equal(rows_, gates, [](const Row* row, const DeviceGate& gate) { return row->shows(gate); })) {
        for (Row* row : std::exchange(rows_, {})) {
            row->hide(); // While it has its place, from which the focus moves on.
            column_->removeWidget(row);
            row->deleteLater();
        }
        QWidget* previous = search_;
        for (const DeviceGate& gate : gates) {
            column_->addWidget(rows_.emplace_back(new Row(gate, *this)));
            previous = rows_.back()->followInTabOrder(previous);
        }
        setTabOrder(previous, fold_);
    }
    int folded = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        const bool stays = i < unfoldedDevices || rows_[i]->isAsked() || changeOf(gates[i].knob);
        folded += stays ? 0 : 1;
        rows_[i]->setVisible(stays || fold_->isChecked());
        rows_[i]->display();
    }
    fold_->setText(tr("More suspects (%1)").arg(folded));
    fold_->setArrowType(fold_->isChecked() ? Qt::DownArrow : Qt::RightArrow);
    fold_->setVisible(folded > 0);
    setVisible(!rows_.empty());
}

} // namespace turboscope
