#include "what_if/knob_controls.h"

#include "experiment/run/what_if.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QComboBox>
#include <QFormLayout>
#include <QKeyEvent>
#include <QSpinBox>
#include <QTimer>
#include <QToolButton>
#include <QWheelEvent>

namespace turboscope {
namespace {

/// Scrolling past a control must not change the machine.
template <typename Control>
class WithoutWheel : public Control {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

/// A closed list would take an arrow or a letter as a choice, and so change the machine. Here such keys open it.
class ChoiceList : public WithoutWheel<QComboBox> {
protected:
    void keyPressEvent(QKeyEvent* event) override {
        const bool moves =
            (event->key() >= Qt::Key_Home && event->key() <= Qt::Key_PageDown) || event->key() == Qt::Key_F4;
        const bool types = !event->text().isEmpty() && event->text().front().isPrint();
        if (moves || types) {
            showPopup();
        } else {
            event->ignore();
        }
    }
};

/// Keys only edit the number. Enter or a click on an arrow applies it, and leaving the field drops the edit.
class NumberField : public WithoutWheel<QSpinBox> {
public:
    explicit NumberField(std::function<void(int)> apply) : apply_(std::move(apply)) {
        setKeyboardTracking(false);
        settle_.setSingleShot(true);
        settle_.setInterval(350); // Several quick clicks become one change.
        connect(&settle_, &QTimer::timeout, this, [this] { applyIfChanged(); });
    }

    void showInForce(int value, bool uniform) {
        inForce_ = value;
        uniform_ = uniform;
        if (!settle_.isActive()) {
            setValue(value);
        }
    }

    /// The remark is left out while the number can be edited, since it is about the value in force.
    void setUnit(const QString& unit, const QString& remark) {
        unit_ = unit;
        remark_ = remark;
        showUnit();
    }

protected:
    /// With no edit left to undo, Ctrl+Z is the window's, which undoes the changes.
    bool event(QEvent* event) override {
        if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Undo) &&
            cleanText() == textFromValue(inForce_)) {
            event->ignore();
            return false;
        }
        return QSpinBox::event(event);
    }
    void focusInEvent(QFocusEvent* event) override {
        showUnit();
        QSpinBox::focusInEvent(event);
    }
    void keyPressEvent(QKeyEvent* event) override {
        QSpinBox::keyPressEvent(event);
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
            applyIfChanged();
        }
    }
    void mouseReleaseEvent(QMouseEvent* event) override {
        QSpinBox::mouseReleaseEvent(event);
        if (value() != inForce_) {
            settle_.start();
        }
    }
    void focusOutEvent(QFocusEvent* event) override {
        QSpinBox::focusOutEvent(event);
        showInForce(inForce_, uniform_);
        showUnit();
    }

private:
    void showUnit() {
        if (const QString text = hasFocus() ? unit_ : unit_ + remark_; text != suffix()) {
            setSuffix(text);
        }
    }
    void applyIfChanged() {
        if (value() != inForce_ || !uniform_) {
            inForce_ = value();
            apply_(inForce_);
        }
    }

    std::function<void(int)> apply_;
    QTimer settle_;
    QString unit_;
    QString remark_;
    int inForce_ = 0;
    bool uniform_ = true;
};

/// The knobs that cannot be used, with their reasons, as HTML.
QString describeObstacles(const std::vector<Knob>& knobs) {
    std::vector<std::pair<std::string, QStringList>> titlesByReason;
    for (const Knob& knob : knobs) {
        if (!knob.available()) {
            const auto same =
                std::ranges::find_if(titlesByReason, [&](const auto& each) { return each.first == knob.reason; });
            (same == titlesByReason.end() ? titlesByReason.emplace_back(knob.reason, QStringList()) : *same).second
                << qs(knob.title);
        }
    }
    QString html;
    for (const auto& [reason, titles] : titlesByReason) {
        html += QString("<p style=\"margin:6px 0 0 0\"><b>%1</b><br>%2.</p>")
                    .arg(titles.join(", ").toHtmlEscaped(), qs(withTitles(knobs, reason)).toHtmlEscaped());
    }
    return html;
}

/// One that another knob's value rules out for now keeps its place.
bool isOftenChanged(const Knob& knob) {
    constexpr std::array often{"smt",         "turbo",   "governor", "epp", "max-mhz", "idle-limit", "platform-profile",
                               "power-limit", "x3d-mode"};
    return contains(often, knob.name) && (knob.available() || !knob.blockedChoices.empty());
}

void showValueIn(QWidget& control, const Knob& knob) {
    const bool uncapped = isUncapped(knob);
    const QString notCapped = KnobControls::tr("not capped");
    if (auto* choice = qobject_cast<QComboBox*>(&control)) {
        const QString differing = uncapped ? notCapped : KnobControls::tr("various");
        choice->setPlaceholderText(knob.values.size() > 1 ? differing : qs(knob.value));
        choice->setProperty("inForce", qs(knob.value));
        choice->setCurrentIndex(choice->findData(qs(knob.value)));
    } else if (auto* number = dynamic_cast<NumberField*>(&control)) {
        number->setUnit(knob.unit.empty() ? "" : ' ' + qs(knob.unit), uncapped ? ", " + notCapped : QString());
        number->setMaximum(std::max(number->maximum(), static_cast<int>(knob.highest)));
        number->showInForce(qRound(knownOr(numberToShow(knob), knob.lowest)), uncapped || knob.values.size() <= 1);
    }
}

QFormLayout* makeKnobForm() {
    auto* form = new QFormLayout;
    form->setVerticalSpacing(1);
    form->setHorizontalSpacing(8);
    form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    return form;
}

} // namespace

KnobControls::KnobControls(QWidget* tabStopBefore)
    : tabStopBefore_(tabStopBefore), usual_(makeKnobForm()), fold_(new QToolButton),
      foldRow_(makeRow(nullptr, {fold_, spareRoom})), rare_(makeKnobForm()), obstacles_(makeLabel({}, "muted", true)) {
    setFont(scaledFont(0.9));
    fold_->setObjectName("moreKnobs");
    fold_->setFont(font());
    fold_->setCheckable(true);
    fold_->setAutoRaise(true);
    fold_->setArrowType(Qt::RightArrow);
    fold_->setIconSize({8, 8});
    fold_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    fold_->hide();
    obstacles_->setObjectName("knobObstacles");
    obstacles_->setTextFormat(Qt::RichText);
    obstacles_->setMinimumWidth(1); // A long word must not widen the panel.
    auto* folded = new QWidget;
    makeColumn(folded, {rare_, obstacles_}, {.spacing = 0});
    makeColumn(this, {usual_, foldRow_, folded}, {.spacing = 0});
    folded->hide();
    connect(fold_, &QToolButton::toggled, this, [this, folded](bool open) {
        fold_->setArrowType(open ? Qt::DownArrow : Qt::RightArrow);
        folded->setVisible(open);
    });
}

void KnobControls::addBesideFold(QWidget* widget) {
    widget->setFont(font());
    foldRow_->addWidget(widget);
}

QWidget* KnobControls::makeControl(const Knob& knob) {
    if (!knob.choices.empty() || !knob.numeric()) {
        auto* choice = new ChoiceList;
        for (const std::string& value : knob.choices) {
            choice->addItem(qs(describeValue(knob, value)), qs(value));
        }
        connect(choice, &QComboBox::activated, this, [this, knob, choice] {
            if (choice->currentData() != choice->property("inForce")) {
                Q_EMIT edited(knob, choice->currentData().toString().toStdString());
            }
        });
        return choice;
    }
    auto* number = new NumberField([this, knob](int value) { Q_EMIT edited(knob, std::to_string(value)); });
    number->setRange(static_cast<int>(std::ceil(knob.lowest)), static_cast<int>(knob.highest));
    number->setSingleStep(knob.unit == "MHz" ? 100 : 1);
    return number;
}

void KnobControls::rebuild(const std::vector<Knob>& knobs) {
    for (QFormLayout* form : {usual_, rare_}) {
        while (form->rowCount() > 0) {
            form->removeRow(0);
        }
    }
    controls_.clear();
    QWidget* previous = tabStopBefore_;
    for (QFormLayout* form : {usual_, rare_}) {
        for (const Knob& knob : knobs) {
            // Where the machine has no such setting at all, the reason says enough.
            if (isOftenChanged(knob) != (form == usual_) || (!knob.available() && knob.value.empty())) {
                continue;
            }
            QWidget* control = controls_[knob.name] = makeControl(knob);
            nameWidget(*control, qs("knob-" + knob.name), qs(knob.title));
            control->setEnabled(knob.available());
            control->setFixedHeight(std::max(fontMetrics().height() + 4, 21));
            control->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
            QLabel* title = makeLabel(qs(knob.title));
            title->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Energy preference"))); // Both forms line up.
            form->addRow(title, control);
            setTabOrder(std::exchange(previous, control), control);
        }
        if (form == usual_) {
            setTabOrder(std::exchange(previous, fold_), fold_);
        }
    }
    obstacles_->setText(describeObstacles(knobs));
    const bool none = std::ranges::none_of(knobs, &Knob::available);
    fold_->setText(none ? tr("Why nothing can be changed here") : tr("More settings"));
    fold_->setVisible(rare_->rowCount() > 0 || !obstacles_->text().isEmpty());
}

void KnobControls::display(const std::vector<Knob>& knobs) {
    std::string shape;
    for (const Knob& knob : knobs) {
        shape += knob.name + knob.reason + join(knob.choices, " ");
    }
    if (shape != shape_) {
        shape_ = shape;
        rebuild(knobs);
    }
    for (const Knob& knob : knobs) {
        QWidget* control = controls_.contains(knob.name) ? controls_.at(knob.name) : nullptr;
        if (control == nullptr) {
            continue;
        }
        const QSignalBlocker quiet(control);
        control->setToolTip(plainTip(knob.available() ? tr("Applies to %1. Now: %2").arg(qs(knob.scope), qs(knob.value))
                                                      : sentence(withTitles(knobs, knob.reason))));
        showValueIn(*control, knob);
    }
}

} // namespace turboscope
