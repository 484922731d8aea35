#include "experiments/plan_form.h"

#include "experiment/plan/experiment_titles.h"
#include "experiments/factor_editor.h"
#include "state/live_machine.h"
#include "state/qt_text.h"
#include "style/widgets.h"
#include "workloads/workloads.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QSpinBox>
#include <QStandardItemModel>
#include <QVBoxLayout>

namespace turboscope {

template <typename Field>
Field* PlanForm::addField(const QString& label, const char* name, const QString& tip) {
    auto* field = new Field;
    nameWidget(*field, name, label.simplified());
    field->setToolTip(plainTip(tip));
    field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    if constexpr (std::is_same_v<Field, QLineEdit>) {
        connect(field, &QLineEdit::textEdited, this, &PlanForm::edited);
    } else if constexpr (std::is_same_v<Field, QComboBox>) {
        connect(field, &QComboBox::currentTextChanged, this, &PlanForm::edited);
    } else {
        connect(field, &Field::valueChanged, this, &PlanForm::edited);
    }
    if constexpr (std::is_same_v<Field, QDoubleSpinBox>) {
        field->setRange(0, 864000);
        field->setSingleStep(0.1);
        field->setSuffix(" s");
    }
    form_->addRow(label, field);
    return field;
}

PlanForm::PlanForm(const LiveMachine& live)
    : live_(live), form_(new QFormLayout(this)), factorColumn_(new QVBoxLayout) {
    form_->setContentsMargins(0, 0, 0, 0);
    form_->setVerticalSpacing(4);
    form_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    form_->addRow(makeLabel(tr("Settings to vary"), "heading"));
    form_->addRow(factorColumn_);
    form_->addRow(makeLabel(tr("What to run"), "heading"));
    workload_ =
        addField<QComboBox>(tr("Workload"), "planWorkload", tr("A built-in workload, or a command of your own."));
    command_ = addField<QLineEdit>(
        tr("Command"), "planCommand",
        tr("A shell command. {threads}, {cpus} and the {name} of each varied setting are filled in."));
    prepare_ = addField<QLineEdit>(tr("Prepare"), "planPrepare",
                                   tr("An untimed command before each run, such as make clean."));
    metric_ = addField<QLineEdit>(tr("Metric"), "planMetric",
                                  tr("A regular expression that picks the figure from the output."));
    unit_ = addField<QLineEdit>(tr("Unit"), "planUnit", tr("The unit of the figure that the metric picks."));
    better_ = addField<QComboBox>(tr("Better"), "planBetter", tr("Which way the figure improves."));
    timeout_ =
        addField<QDoubleSpinBox>(tr("Timeout"), "planTimeout", tr("The experiment stops if a run takes longer."));
    seconds_ = addField<QDoubleSpinBox>(tr("Run length"), "planSeconds", tr("How long the workload runs each time."));
    cpus_ =
        addField<QComboBox>(tr("CPUs"), "planCpus", tr("Where the work runs: choose, or type a list such as 0,2-3."));
    runs_ = addField<QSpinBox>(tr("Runs"), "planRuns",
                               tr("Of each configuration. With fewer than 8, only a large difference can show."));
    warmUp_ = addField<QSpinBox>(tr("Warm-up runs"), "planWarmUp", tr("Uncounted runs at the start."));
    settle_ =
        addField<QDoubleSpinBox>(tr("Pause before\neach run"), "planSettle", tr("Lets the CPU cool down and go idle."));
    name_ = addField<QLineEdit>(tr("Name"), "planName", tr("The title of the result."));
    for (const Workload& workload : builtInWorkloads()) {
        workload_->addItem(qs(workload.title), qs(workload.name));
    }
    workload_->addItem(tr("My command"), QString());
    better_->addItems({tr("by its unit"), tr("lower"), tr("higher")});
    command_->setPlaceholderText("make -j{threads}");
    metric_->setPlaceholderText(tr("wall time"));
    timeout_->setSpecialValueText(tr("none"));
    cpus_->setEditable(true);
    cpus_->setInsertPolicy(QComboBox::NoInsert);
    cpus_->setCompleter(nullptr);
    for (const char* choice : {"all", "one-core", "two-cores"}) {
        cpus_->addItem(choice, choice);
    }
    runs_->setRange(2, Plan::maxRuns);
    connect(this, &PlanForm::edited, this, &PlanForm::showFieldsInUse);
    setPlan({});
}

void PlanForm::addFactorRow(const Factor& factor) {
    auto* editor = new FactorEditor(live_, factor);
    factorColumn_->addWidget(editor);
    factors_.push_back(editor);
    connect(editor, &FactorEditor::edited, this, &PlanForm::edited);
}

std::string PlanForm::chosenCpus() const {
    const int listed = cpus_->findText(cpus_->currentText());
    // On a machine with one core, two choices have the same text.
    const int index =
        listed >= 0 && cpus_->itemText(cpus_->currentIndex()) == cpus_->currentText() ? cpus_->currentIndex() : listed;
    return (index >= 0 ? cpus_->itemData(index).toString() : cpus_->currentText().trimmed()).toStdString();
}

void PlanForm::chooseCpus(const std::string& cpus) {
    const int listed = cpus_->findData(qs(cpus));
    cpus_->setCurrentIndex(std::max(listed, 0));
    cpus_->setEditText(listed >= 0 ? cpus_->itemText(listed) : qs(cpus));
    cpus_->lineEdit()->setCursorPosition(0);
}

void PlanForm::refresh() {
    const QSignalBlocker quiet(this);
    const std::string cpus = chosenCpus();
    for (int index = 0; index < cpus_->count(); ++index) {
        const std::string choice = cpus_->itemData(index).toString().toStdString();
        if (const QString label = qs(describeCpuChoice(choice, *live_.feed.timeline().machine));
            label != cpus_->itemText(index)) {
            cpus_->setItemText(index, label);
            chooseCpus(cpus);
        }
    }
    for (FactorEditor* editor : factors_) {
        editor->refresh(cpus);
    }
}

void PlanForm::offerCommandIfTaken() {
    const Plan soFar{.view = base_.view, .factors = mapped(factors_, &FactorEditor::factor)};
    const int last = workload_->count() - 1;
    qobject_cast<QStandardItemModel*>(workload_->model())->item(last)->setEnabled(soFar.takesCommand());
    qobject_cast<QListView*>(workload_->view())->setRowHidden(last, !soFar.takesCommand());
    if (!soFar.takesCommand() && workload_->currentIndex() == last) {
        const QSignalBlocker quiet(workload_);
        workload_->setCurrentIndex(0);
    }
}

void PlanForm::showFieldsInUse() {
    offerCommandIfTaken();
    const bool own = workload_->currentData().toString().isEmpty();
    const bool prepares = own || !base_.prepare.empty() || !prepare_->text().isEmpty();
    const bool picked = own && !metric_->text().isEmpty();
    for (const auto& [field, shown] : std::initializer_list<std::pair<QWidget*, bool>>{{command_, own},
                                                                                       {prepare_, prepares},
                                                                                       {metric_, own},
                                                                                       {timeout_, own},
                                                                                       {unit_, picked},
                                                                                       {better_, picked},
                                                                                       {seconds_, !own}}) {
        field->setVisible(shown);
        form_->labelForField(field)->setVisible(shown);
    }
    if (factors_.empty() || !factors_.back()->factor().name.empty()) {
        addFactorRow({});
    }
    // A field that the plan varies has no single value.
    const auto varies = [&](const char* name) {
        return std::ranges::any_of(factors_, [&](auto* editor) { return editor->factor().name == name; });
    };
    cpus_->setVisible(!varies("cpus"));
    form_->labelForField(cpus_)->setVisible(!varies("cpus"));
    showWorkloadAsVaried(varies("workload"));
    refresh();
}

void PlanForm::showWorkloadAsVaried(bool varied) {
    const QSignalBlocker quiet(workload_);
    const bool shown = workload_->count() > std::ssize(builtInWorkloads()) + 1;
    if (varied && !shown) {
        workload_->insertItem(0, tr("As checked above"), qs(base_.workload));
    } else if (!varied && shown) {
        workload_->removeItem(0);
    }
    if (varied && !workload_->currentData().toString().isEmpty()) {
        workload_->setCurrentIndex(0);
    }
}

void PlanForm::setPlan(const Plan& plan) {
    {
        const QSignalBlocker quiet(this);
        showWorkloadAsVaried(false);
        base_ = plan;
        name_->setText(qs(experimentTitle(plan.name)));
        workload_->setCurrentIndex(plan.hasCommand() ? workload_->count() - 1
                                                     : std::max(workload_->findData(qs(plan.workload)), 0));
        command_->setText(qs(plan.commandLine()));
        prepare_->setText(qs(plan.prepare));
        metric_->setText(qs(plan.metric));
        unit_->setText(qs(plan.unit));
        better_->setCurrentIndex(static_cast<int>(plan.better));
        timeout_->setValue(plan.timeoutS);
        seconds_->setValue(plan.seconds);
        chooseCpus(plan.cpus);
        runs_->setValue(plan.runs);
        warmUp_->setValue(plan.warmUpRuns);
        settle_->setValue(plan.settleS);
        qDeleteAll(std::exchange(factors_, {}));
        for (const Factor& factor : plan.factors) {
            addFactorRow(factor);
        }
    }
    Q_EMIT edited();
}

Plan PlanForm::plan() const {
    const auto textOf = [](const QLineEdit* field) { return field->text().trimmed().toStdString(); };
    Plan plan = base_;
    if (textOf(name_) != experimentTitle(base_.name)) {
        plan.name = textOf(name_).empty() ? Plan().name : textOf(name_);
    }
    plan.cpus = chosenCpus();
    plan.runs = runs_->value();
    plan.warmUpRuns = warmUp_->value();
    plan.seconds = seconds_->value();
    plan.settleS = settle_->value();
    plan.prepare = textOf(prepare_);
    plan.factors.clear();
    for (const FactorEditor* editor : factors_) {
        if (Factor factor = editor->factor(); !factor.name.empty()) {
            if (factor.values.empty()) {
                throw UsageError("{}", tr("choose at least one value for each setting to vary").toStdString());
            }
            plan.factors.push_back(std::move(factor));
        }
    }
    if (const QString workload = workload_->currentData().toString(); !workload.isEmpty()) {
        plan.useWorkload(workload.toStdString());
        return plan;
    }
    if (textOf(command_).empty()) {
        throw UsageError("{}", tr("type the command to run").toStdString());
    }
    plan.useCommandLine(textOf(command_));
    plan.metric = textOf(metric_);
    plan.unit = textOf(unit_);
    plan.better = static_cast<Better>(better_->currentIndex());
    plan.timeoutS = timeout_->value();
    return plan;
}

} // namespace turboscope
