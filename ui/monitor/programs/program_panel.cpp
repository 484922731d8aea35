#include "monitor/programs/program_panel.h"

#include "base/quantities.h"
#include "monitor/monitor_model.h"
#include "monitor/programs/pin_buttons.h"
#include "monitor/programs/pin_status.h"
#include "monitor/programs/program_facts.h"
#include "monitor/programs/program_list.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QEvent>
#include <QPushButton>

namespace turboscope {
namespace {

QLabel* makeSmallNote(const char* objectName, const char* role) {
    QLabel* label = makeLabel({}, role, true);
    label->setObjectName(objectName);
    label->setFont(smallFont());
    label->setMinimumWidth(1); // A long word must not widen the panel.
    label->hide();
    return label;
}

void showNote(QLabel& label, const QString& text) {
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

/// It has no workload, so the form asks for the command.
Plan planOverGroups(const std::vector<CoreGroup>& groups) {
    return {.name = "placement", .workload = "", .factors = {{"cpus", mapped(groups, &CoreGroup::name)}}};
}

} // namespace

ProgramPanel::ProgramPanel(const ViewContext& context)
    : context_(context), list_(new ProgramList(context, ProgramDetail::Figures)), foot_(new QWidget),
      hidden_(makeSmallNote("hiddenPrograms", "warning")), facts_(new ProgramFacts),
      noPin_(makeSmallNote("noPin", "muted")) {
    nameWidget(*this, "programPanel", tr("Programs"));
    makeColumn(foot_, {hidden_, facts_, noPin_}, {.margins = {9, 0, 9, 3}, .spacing = 3});
    makeColumn(this, {{list_, 1}, foot_}, {.spacing = 4});
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    if (context.live != nullptr) {
        addLiveParts();
    }
}

void ProgramPanel::addLiveParts() {
    ProgramPinning& pinning = context_.live->pinning;
    pinButtons_ = new PinButtons;
    noPin_->setMinimumHeight(pinButtons_->sizeHint().height()); // It takes their place.
    pinStatus_ = new PinStatus(pinning);
    notice_ = makeSmallNote("pinNotice", "warning");
    timeCommand_ = makeButton(tr("Time a command on each"), "timeCommand",
                              tr("A running program's work cannot be counted. This opens an experiment that times a "
                                 "command of yours on each group of cores."));
    timeCommand_->setFont(scaledFont(0.92));
    for (QWidget* part : std::initializer_list<QWidget*>{pinButtons_, pinStatus_, notice_}) {
        foot_->layout()->addWidget(part);
        part->hide();
    }
    timeCommand_->hide();
    speedNote_ = makeSmallNote("speedNote", "muted");
    static_cast<QBoxLayout*>(foot_->layout())
        ->addLayout(makeRow(nullptr, {{speedNote_, 1}, timeCommand_}, {.spacing = 4}));
    connect(pinButtons_, &PinButtons::cpusChosen, this, [this, &pinning](const CpuSet& cpus) {
        const ProgramRow row = toldOf_; // A copy, as pinning redisplays.
        pinning.pin(row.ids.front(), row.name, cpus);
    });
    connect(timeCommand_, &QPushButton::clicked, this,
            [this] { Q_EMIT timingRequested(planOverGroups(list_->groups())); });
}

bool ProgramPanel::tellsOfPin() const {
    return context_.live != nullptr && (!pinStatus_->isHidden() || !notice_->isHidden());
}

int ProgramPanel::wantedHeight() const {
    if (!tellsOfPin()) {
        return list_->heightForRows(4) + facts_->height() + 2 * fontMetrics().height();
    }
    return list_->heightForRows(2) + layout()->spacing() +
           std::max(foot_->heightForWidth(width()), foot_->minimumSizeHint().height());
}

std::optional<ProgramRow> ProgramPanel::rowToTellOf() const {
    const ProgramRows& rows = list_->rows();
    std::vector<ProgramId> wanted = context_.view.chosenPrograms();
    if (const auto pinned = context_.model->pinnedProgram(); pinned && wanted.empty()) {
        wanted = {*pinned};
    }
    const auto found = std::ranges::find_if(
        rows, [&](const ProgramRow& row) { return wanted.empty() ? !row.ids.empty() : row.holdsAny(wanted); });
    return found == rows.end() ? std::nullopt : std::optional(*found);
}

QStringList ProgramPanel::factsOn(const ProgramRow& row) {
    constexpr double refreshS = 4.5;
    const MonitorModel& model = *context_.model;
    if (!known(row.cpuPct)) {
        return {model.showsPresent() ? tr("It has ended, or is no longer among the busiest.")
                                     : tr("It was not among the busiest programs of this time.")};
    }
    if (row.folded()) {
        const std::string where = describeWhereItRan(row.time, list_->groups());
        return {where.empty() ? QString()
                              : (model.showsPresent() ? tr("They run %1.") : tr("They ran %1.")).arg(qs(where))};
    }
    const ProgramId id = row.ids.front();
    const ProgramExplanation* program = model.judgedProgram();
    if (program == nullptr || program->use.id != id) {
        // The busiest program of an idle machine is not worth the work each second.
        const double nowS = model.showsPresent() ? model.timeline().history.extent().toS : missing;
        if (!explained_ || explained_->use.id != id || explained_->use.label() != row.name ||
            !(nowS - explainedAtS_ < refreshS)) {
            explained_ = model.explain(id);
            explainedAtS_ = nowS;
        }
        program = explained_ ? &*explained_ : nullptr;
    }
    QStringList facts;
    for (const std::string& fact : program != nullptr ? program->facts : Strings()) {
        facts << qs(printable(fact));
    }
    return facts;
}

QString ProgramPanel::whyNoPin(const ProgramRow& row) const {
    if (context_.live == nullptr) {
        return context_.feed.isLive() ? tr("To pin it, run turboscope-cli pin on that machine.") : QString();
    }
    if (row.folded() && !context_.live->session.readOnly()) {
        return tr("To pin one of them, choose it in the table of programs.");
    }
    return context_.live->pinning.obstacleFor(row.ids.front());
}

/// At idle the list is calmer, and the window cheaper, if not every sample redraws it.
bool ProgramPanel::skipsThisSample() {
    constexpr double idleSpacingS = 2.5;
    const MonitorModel& model = *context_.model;
    const double nowS = model.showsPresent() ? model.timeline().history.extent().toS : missing;
    const bool isNew = nowS > std::exchange(newestSampleS_, nowS); // If not, the user has changed something.
    if (isNew && nowS - shownSampleS_ < idleSpacingS && !model.explanation().loaded() && !list_->rows().empty() &&
        context_.view.chosenPrograms().empty() && !model.pinnedProgram()) {
        return true;
    }
    shownSampleS_ = nowS;
    return false;
}

void ProgramPanel::display() {
    if (skipsThisSample()) {
        return;
    }
    list_->display();
    const Programs* programs = context_.model->programs();
    const std::string_view hidden = describeHiddenTasks(programs != nullptr ? programs->hidden : HiddenTasks::None);
    showNote(*hidden_, hidden.empty() ? QString() : sentence(hidden) + '.');

    const std::optional<ProgramRow> row = rowToTellOf();
    const auto pinned = context_.model->pinnedProgram();
    const bool ofPinned = pinned && (!row || row->ids == std::vector{*pinned});
    const bool withFacts = row && !ofPinned;
    facts_->setVisible(withFacts);
    QString noPin;
    if (row && withFacts) {
        noPin = known(row->cpuPct) ? whyNoPin(*row) : QString(); // Its facts say that it has ended.
        toldOf_ = *row;
        const QString name = qs(row->name);
        const std::string count =
            row->folded() ? fmt::format("{} processes", row->ids.size()) : countOf(row->threads, "thread");
        facts_->display({row->threads > 0 ? name + ", " + qs(count) : name, name}, factsOn(*row));
    }
    showNote(*noPin_, noPin);
    if (context_.live != nullptr) {
        pinButtons_->display(list_->groups(), context_.view.picked());
        pinButtons_->setVisible(withFacts && known(row->cpuPct) && noPin.isEmpty());
        pinStatus_->display(ofPinned);
        showNote(*notice_, context_.live->pinning.notice() == noPin ? QString() : context_.live->pinning.notice());
        // Unasked, it is offered only where it takes no row from the list.
        const bool roomy = height() > 22 * fontMetrics().height();
        const bool offered = !list_->groups().empty() && (ofPinned || (withFacts && roomy));
        timeCommand_->setVisible(offered);
        showNote(*speedNote_, ofPinned || offered ? tr("Its own speed is not measured.") : QString());
    }
    if (const int wanted = wantedHeight(); wanted != std::exchange(toldHeight_, wanted)) {
        Q_EMIT rearranged();
    }
}

bool ProgramPanel::event(QEvent* event) {
    // "Pin to" must not come to mean another program while the pointer is on its way there.
    if (event->type() == QEvent::Enter) {
        list_->holdStill();
    }
    return QWidget::event(event);
}

} // namespace turboscope
