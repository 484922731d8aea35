#include "experiments/factor_editor.h"

#include "knobs/registry.h"
#include "state/live_machine.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>

namespace turboscope {
namespace {

QString factorTitle(const std::string& name) {
    const std::map<std::string, QString> titles{{"cpus", FactorEditor::tr("CPUs")},
                                                {"threads", FactorEditor::tr("Threads")},
                                                {"workload", FactorEditor::tr("Workload")}};
    return titles.contains(name) ? titles.at(name) : qs(findDefinition(name)->title);
}

} // namespace

FactorEditor::FactorEditor(const LiveMachine& live, Factor factor)
    : live_(live), usual_(usualFactors(live.feed.timeline().machine->platform)), name_(new QComboBox),
      boxArea_(new QWidget), grid_(new QGridLayout(boxArea_)), typed_(new QLineEdit) {
    name_->setEditable(true);
    name_->setInsertPolicy(QComboBox::NoInsert);
    name_->setCompleter(nullptr); // It would complete a name of the user's own to a setting's title.
    name_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    nameWidget(*name_, "factorName", tr("Setting to vary"));
    name_->setToolTip(plainTip(tr("Choose a setting, or type a name of your own that the command holds as {name}.")));
    name_->lineEdit()->setPlaceholderText(tr("Add a setting to vary"));
    name_->addItem("", QString(""));
    for (const Factor& usual : usual_) {
        name_->addItem(factorTitle(usual.name), qs(usual.name));
    }
    const int listed = name_->findData(qs(factor.name));
    if (listed >= 0) {
        name_->setCurrentIndex(listed);
    } else {
        name_->setEditText(qs(factor.name));
    }
    nameWidget(*typed_, "factorValues", tr("Other values"));
    typed_->setToolTip(plainTip(tr("Put commas between values, and semicolons between lists of CPUs.")));
    grid_->setContentsMargins(4, 0, 0, 0);
    grid_->setVerticalSpacing(2);
    makeColumn(this, {name_, boxArea_, typed_}, {.margins = {0, 0, 0, 6}, .spacing = 4});
    startOver(std::move(factor));

    connect(name_, &QComboBox::currentTextChanged, this, [this] {
        const std::string name = chosenName();
        const auto usual = std::ranges::find(usual_, name, &Factor::name);
        if (name != given_.name) {
            // Typed values stay while the user corrects a name of their own.
            startOver(usual != usual_.end() ? *usual : factorFromField(name, typed_->text().toStdString()));
            Q_EMIT edited();
        }
    });
    connect(typed_, &QLineEdit::textEdited, this, &FactorEditor::edited);
}

std::string FactorEditor::chosenName() const {
    const int listed = name_->findText(name_->currentText().trimmed());
    return (listed >= 0 ? name_->itemData(listed).toString() : name_->currentText().trimmed()).toStdString();
}

void FactorEditor::startOver(Factor factor) {
    const bool usual = name_->findData(qs(factor.name)) > 0;
    typed_->setText(usual ? QString() : qs(fieldOfFactor(factor)));
    const QString others = factor.name == "cpus" ? tr("Other CPU lists, such as 0; 2-3") : tr("Other values");
    typed_->setPlaceholderText(usual ? others : tr("Values, such as 1, 2, 4"));
    given_ = usual ? std::move(factor) : Factor{factor.name, {}};
    boxesChanged_ = false;
    refresh(cpus_);
}

void FactorEditor::refresh(const std::string& cpus) {
    cpus_ = cpus;
    const Knob* knob = findKnob(live_.whatIf.knobs(), given_.name);
    const bool allListed = given_.name == "workload" || (knob != nullptr && !knob->numeric());
    typed_->setVisible(!given_.name.empty() && (!allListed || !typed_->text().isEmpty()));
    if (!boxesChanged_) {
        showChoices(factorChoices(given_, cpus, *live_.feed.timeline().machine, live_.whatIf.knobs()));
    }
}

void FactorEditor::showChoices(std::vector<FactorChoice> choices) {
    boxArea_->setVisible(!choices.empty());
    // Boxes that the user has changed no longer match `choices_`.
    const bool same =
        std::equal(choices.begin(), choices.end(), boxes_.begin(), boxes_.end(),
                   [](const FactorChoice& choice, QCheckBox* box) { return box->isChecked() == choice.chosen; });
    if (same && choices == choices_) {
        return;
    }
    choices_ = std::move(choices);
    qDeleteAll(std::exchange(boxes_, {}));
    int widest = 1;
    for (const FactorChoice& choice : choices_) {
        auto* box = boxes_.emplace_back(new QCheckBox(qs(printable(choice.label)).replace('&', "&&")));
        box->setObjectName(qs(fmt::format("value-{}-{}", given_.name, choice.value)));
        box->setChecked(choice.chosen);
        connect(box, &QCheckBox::toggled, this, [this] {
            boxesChanged_ = true;
            Q_EMIT edited();
        });
        widest = std::max(widest, box->sizeHint().width());
    }
    const int columns = std::clamp(17 * fontMetrics().height() / (widest + 8), 1, 6);
    for (int index = 0; index < static_cast<int>(boxes_.size()); ++index) {
        grid_->addWidget(boxes_[index], index / columns, index % columns);
    }
}

Factor FactorEditor::factor() const {
    Factor factor{given_.name, boxesChanged_ ? Strings() : given_.values};
    for (std::size_t index = 0; boxesChanged_ && index < boxes_.size(); ++index) {
        if (boxes_[index]->isChecked()) {
            factor.values.push_back(choices_[index].value);
        }
    }
    for (const std::string& value : factorFromField(factor.name, typed_->text().trimmed().toStdString()).values) {
        addOnce(factor.values, value);
    }
    return factor;
}

} // namespace turboscope
