#include "experiments/tune_page.h"

#include "experiment/plan/plan_summary.h"
#include "experiments/form_page.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace turboscope {
namespace {

constexpr int energyWithinLimit = 3; ///< The list's entry after the goals.

} // namespace

template <typename Field>
Field* TunePage::addField(const QString& label, const char* name, const QString& tip) {
    auto* field = new Field;
    nameWidget(*field, name, label);
    field->setToolTip(plainTip(tip));
    form_->addRow(label, field);
    return field;
}

TunePage::TunePage(const LiveMachine& live)
    : live_(live), form_(new QFormLayout), knobGrid_(new QGridLayout), status_(makeLabel({}, "muted", true)),
      start_(makeButton(tr("Start the search"), "startSearch", tr("Test loads pause meanwhile."))) {
    goal_ = addField<QComboBox>(tr("Goal"), "tuneGoal", tr("Energy is that of the whole package, for the same work."));
    goal_->addItems({tr("The least time"), tr("The least energy"), tr("The least energy × time"),
                     tr("The least energy, if hardly slower")});
    within_ = addField<QDoubleSpinBox>(tr("Slower by at most"), "tuneWithin", tr("Against the present settings."));
    within_->setRange(0, 1000);
    within_->setDecimals(0);
    within_->setSuffix("%");
    within_->setValue(5);
    workload_ = addField<QComboBox>(tr("Work"), "tuneWorkload", tr("A command of your own, or a built-in workload."));
    workload_->addItem(tr("My command"), QString());
    for (const Workload& workload : builtInWorkloads()) {
        if (!workload.isCost) {
            workload_->addItem(qs(workload.title), qs(workload.name));
        }
    }
    workload_->setCurrentIndex(live.feed.timeline().machine->simulated() ? 1 : 0);
    command_ =
        addField<QLineEdit>(tr("Command"), "tuneCommand", tr("A shell command that does the same work each time."));
    command_->setPlaceholderText("make -j8");
    prepare_ = addField<QLineEdit>(tr("Before each run"), "tunePrepare", tr("An untimed command, such as make clean."));
    cpus_ = addField<QComboBox>(tr("CPUs"), "tuneCpus", tr("Where the work runs."));
    for (const char* choice : {"all", "one-core", "two-cores"}) {
        cpus_->addItem(qs(describeCpuChoice(choice, *live.feed.timeline().machine)), choice);
    }
    budget_ = addField<QDoubleSpinBox>(tr("Time budget"), "tuneBudget", tr("The search ends within this time."));
    budget_->setRange(0.5, 1440);
    budget_->setDecimals(1);
    budget_->setSuffix(tr(" min"));
    budget_->setValue(TuningSpec().budgetS / 60);
    knobGrid_->setVerticalSpacing(3);
    form_->addRow(tr("Settings"), knobGrid_);
    status_->setObjectName("tuneStatus");

    auto* fields = new QWidget;
    fields->setMaximumWidth(54 * fontMetrics().height());
    auto* heading = makeLabel(tr("Find the best settings for your work"), "heading");
    auto* introduction = makeLabel(
        tr("The search tries combinations of settings and drops the losers early. It then runs the best against "
           "your present settings afresh, and puts everything back."),
        "muted", true);
    auto* last = makeRow(nullptr, {start_, {status_, 1}});
    makeColumn(fields, {heading, introduction, form_, last, spareRoom}, {.margins = {16, 12, 16, 8}});
    centreFormOn(*this, fields);
    makePrimary(*start_);
    connect(goal_, &QComboBox::currentIndexChanged, this, &TunePage::refresh);
    connect(within_, &QDoubleSpinBox::valueChanged, this, &TunePage::refresh);
    connect(workload_, &QComboBox::currentIndexChanged, this, &TunePage::followFields);
    connect(command_, &QLineEdit::textChanged, this, &TunePage::followFields);
    connect(start_, &QPushButton::clicked, this, &TunePage::startRequested);
    refresh();
}

TunePage::KnobRow TunePage::addKnobRow(const Factor& factor, const Knob& knob) {
    const QString title = qs(knob.unit.empty() ? knob.title : knob.title + ", " + knob.unit);
    const KnobRow row{new QCheckBox(title), new QLineEdit};
    row.box->setObjectName(qs("tune-" + factor.name));
    row.box->setChecked(isUsuallyTuned(factor));
    nameWidget(*row.values, qs("tuneValues-" + factor.name), tr("Values of %1").arg(title));
    row.values->setToolTip(
        plainTip(tr("The values to try, with commas between them: %1.").arg(qs(knob.validValues()))));
    row.values->setPlaceholderText(followsFirstRun(factor) ? tr("around what the work reaches")
                                                           : qs(fieldOfFactor(factor)));
    row.values->setText(followsFirstRun(factor) ? QString() : qs(fieldOfFactor(factor)));
    row.values->setEnabled(row.box->isChecked());
    connect(row.box, &QCheckBox::toggled, row.values, &QWidget::setEnabled);
    const auto line = static_cast<int>(knobRows_.size());
    knobGrid_->addWidget(row.box, line, 0);
    knobGrid_->addWidget(row.values, line, 1);
    return row;
}

void TunePage::refresh() {
    const std::vector<Knob>& knobs = live_.whatIf.knobs();
    const auto factors = offeredTuningFactors(specOf(request()), *live_.feed.timeline().machine, knobs);
    if (factors != factors_) {
        std::map<std::string, bool> ticked;
        std::map<std::string, QString> typed;
        for (std::size_t i = 0; i < factors_.size(); ++i) {
            ticked[factors_[i].name] = knobRows_[i].box->isChecked();
            if (knobRows_[i].values->text() != qs(fieldOfFactor(factors_[i]))) {
                typed[factors_[i].name] = knobRows_[i].values->text();
            }
            delete knobRows_[i].box;
            delete knobRows_[i].values;
        }
        knobRows_.clear();
        factors_ = factors;
        for (const Factor& factor : factors) {
            const KnobRow row = knobRows_.emplace_back(addKnobRow(factor, *findKnob(knobs, factor.name)));
            row.box->setChecked(ticked.try_emplace(factor.name, row.box->isChecked()).first->second);
            row.values->setText(typed.try_emplace(factor.name, row.values->text()).first->second);
            row.values->setCursorPosition(0);
            connect(row.box, &QCheckBox::toggled, this, &TunePage::followFields);
        }
    }
    followFields();
}

void TunePage::followFields() {
    const bool own = workload_->currentData().toString().isEmpty();
    for (const auto& [field, shown] : std::initializer_list<std::pair<QWidget*, bool>>{
             {within_, goal_->currentIndex() == energyWithinLimit}, {command_, own}, {prepare_, own}}) {
        field->setVisible(shown);
        form_->labelForField(field)->setVisible(shown);
    }
    status_->setText(obstacle());
    start_->setEnabled(status_->text().isEmpty());
}

QString TunePage::obstacle() const {
    if (live_.session.readOnly()) {
        return tr("A search changes settings, and the window is read-only.");
    }
    if (factors_.empty()) {
        return tr("No setting of this machine can be changed.");
    }
    const Plan plan = request().plan;
    if (plan.factors.empty()) {
        return tr("Tick at least one setting.");
    }
    if (workload_->currentData().toString().isEmpty() && !plan.hasCommand()) {
        return tr("Type the command to tune for.");
    }
    return {};
}

TuneRequest TunePage::request() const {
    const bool limited = goal_->currentIndex() == energyWithinLimit;
    TuneRequest request{.goal = limited ? Goal::Energy : static_cast<Goal>(goal_->currentIndex()),
                        .withinPct = limited ? within_->value() : missing,
                        .budgetS = 60 * budget_->value(),
                        .usualFactors = true};
    Plan& plan = request.plan;
    plan.cpus = cpus_->currentData().toString().toStdString();
    if (const QString workload = workload_->currentData().toString(); workload.isEmpty()) {
        plan.useCommandLine(command_->text().trimmed().toStdString());
        plan.prepare = prepare_->text().trimmed().toStdString();
    } else {
        plan.useWorkload(workload.toStdString());
    }
    for (std::size_t i = 0; i < factors_.size(); ++i) {
        if (!knobRows_[i].box->isChecked()) {
            continue;
        }
        const Factor typed = factorFromField(factors_[i].name, knobRows_[i].values->text().trimmed().toStdString());
        const bool own = !typed.values.empty() && (typed != factors_[i] || followsFirstRun(typed));
        plan.factors.push_back(own ? typed : factors_[i]);
        if (own) {
            request.typedFactors.push_back(typed.name);
        }
    }
    return request;
}

} // namespace turboscope
