#include "monitor/verdict_bar.h"

#include "explain/sleep/sleep_depth.h"
#include "monitor/monitor_model.h"
#include "monitor/verdict_line.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/painting.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPainter>
#include <QPushButton>

namespace turboscope {
namespace {

QColor stripeColour(const Verdict& verdict) {
    if (verdict.restless || (verdict.misplaced && verdict.health == Health::HeldBack)) {
        return theme().dark ? theme().warning : theme().warning.lighter(122); // On white, text needs a darker one.
    }
    const std::array colours{theme().muted, theme().healthy, theme().fault};
    return colours.at(static_cast<std::size_t>(verdict.health));
}

} // namespace

VerdictBar::VerdictBar(const ViewContext& context)
    : context_(context), line_(new VerdictLine("explanation")), act_(makeButton({}, "act", {})),
      undoPin_(makeButton(tr("Undo the pin"), "verdictUndoPin", {})),
      backToLive_(makeButton(tr("Back to live"), "backToLive", tr("Follow the last two minutes again (L)."))),
      why_(makeButton(tr("Why?"), "why",
                      tr("Show what was found, what was ruled out, and what could not be checked (W)."))) {
    setAttribute(Qt::WA_OpaquePaintEvent);
    makePrimary(*act_);
    why_->setCheckable(true);
    makeRow(this, {{line_, 1}, act_, undoPin_, backToLive_, why_},
            {.margins = {cardPadding + 2, 0, 6, 0}, .spacing = 6});
    act_->hide();
    undoPin_->hide();
    backToLive_->hide();
    connect(undoPin_, &QPushButton::clicked, this, [this] { context_.live->pinning.undo(); });
    connect(act_, &QPushButton::clicked, this,
            [this] { std::function(action_.take)(); }); // A copy, as it may redisplay.
    connect(backToLive_, &QPushButton::clicked, this, [this] { context_.view.showLatest(liveSpanS); });
}

VerdictBar::Action VerdictBar::suitableAction(const Finding& first) {
    LiveMachine* live = context_.live;
    if (live == nullptr) {
        return {};
    }
    if (live->experiment.checksUp()) {
        return {tr("Stop"), tr("Stop the check-up, and keep the parts that are finished (Esc)."),
                [live] { live->experiment.cancel(); }};
    }
    if (live->experiment.running()) {
        return {tr("Cancel"), tr("Stop the experiment. The runs so far are saved."),
                [live] { live->experiment.cancel(); }};
    }
    if (const ProgramExplanation* program = context_.model->leadingProgram()) {
        return actionOn(*program);
    }
    const Explanation& explanation = context_.model->explanation();
    if (first.cause == "device") {
        return actionOnDevice(first);
    }
    if (!first.knob.empty() && !live->session.readOnly()) {
        const Change change{first.knob, first.value};
        return {qs(printable(describeAction(change))), tr("The change holds until you undo it or quit."),
                [this, live, change] {
                    live->whatIf.set(change);
                    Q_EMIT changeTried();
                }};
    }
    if (!first.preset.empty() && explanation.loaded() && explanation.health != Health::Healthy) {
        return {tr("Open its experiment"), tr("Open the experiment that measures this."),
                [this, preset = qs(first.preset)] { Q_EMIT presetRequested(preset); }};
    }
    if (explanation.activity == Activity::Idle && !verdict_.restless && live->loads.empty() &&
        context_.model->showsPresent()) {
        return {tr("Test one core"), tr("Load the fastest core, to see how high it goes."),
                [this] { Q_EMIT oneCoreLoadRequested(); }};
    }
    return {};
}

VerdictBar::Action VerdictBar::actionOn(const ProgramExplanation& program) {
    ProgramPinning& pinning = context_.live->pinning;
    if (!program.tryOn || !context_.model->showsPresent() || !pinning.obstacleFor(program.use.id).isEmpty()) {
        return {};
    }
    const CoreGroup& group = *program.tryOn;
    const std::string place = group.title.ends_with(" die")
                                  ? "the " + (group.name == "v-cache" ? group.title : lowerCase(group.title))
                                  : group.phrase;
    return {tr("Try it on %1").arg(qs(place)),
            tr("Pin %1 to %2. That holds until you undo it or quit.").arg(qs(program.use.label()), qs(group.phrase)),
            [this, &pinning, id = program.use.id, name = program.use.label(), cpus = group.cpus] {
                pinning.pin(id, name, cpus);
                Q_EMIT pinTried();
            }};
}

VerdictBar::Action VerdictBar::actionOnDevice(const Finding& finding) {
    const LiveMachine& live = *context_.live;
    if (!live.canTryDevices()) {
        return {};
    }
    const auto& sleep = context_.model->explanation().sleep;
    const DeviceGate* gate =
        sleep && !finding.knob.empty() ? findBy(sleep->suspects, &DeviceGate::knob, finding.knob) : nullptr;
    const Knob* knob = findKnob(live.whatIf.knobs(), finding.knob);
    if (gate == nullptr || gate->trial == TrialClass::PrintOnly || (knob != nullptr && !knob->available())) {
        return {tr("Search for a cure"), tr("Open the search for the fewest changes that let the package sleep."),
                [this] { Q_EMIT idleSearchRequested(); }};
    }
    if (knob != nullptr && knob->value == finding.value) { // The verdict is on a time before that.
        return {};
    }
    const bool asks = gate->trial == TrialClass::Ask && !live.whatIf.riskAccepted(gate->knob);
    return {qs(printable(describeAction({finding.knob, finding.value}))),
            asks ? tr("Shows the risk first, and changes nothing until you accept it.")
                 : tr("The change holds until you undo it or quit."),
            [this, chosen = *gate] { Q_EMIT deviceChosen(chosen); }};
}

void VerdictBar::display() {
    const MonitorModel& model = *context_.model;
    const double newestS = model.timeline().history.extent().toS;
    Verdict verdict;
    Finding leading;
    const bool checkup = context_.live != nullptr && context_.live->experiment.kind() == RunKind::Checkup;
    if (context_.live != nullptr && context_.live->experiment.running()) {
        verdict = {checkup ? "Sampling and test loads wait for the check-up:" : "An experiment is running:",
                   context_.live->experiment.progressText().toStdString() + '.'};
        experimentEndS_ = newestS;
    } else if (newestS == experimentEndS_ && model.showsPresent()) { // Its last run is not the present.
        verdict = {checkup ? "The check-up has ended." : "The experiment has ended."};
    } else if (!model.explanation().findings.empty()) {
        verdict = model.verdict();
        leading = leadingFinding(model.explanation(), verdict);
    }
    line_->setSentence(qs(printable(verdict.lead)), qs(printable(verdict.rest)));
    if (stripeColour(verdict) != stripeColour(verdict_)) {
        update();
    }
    verdict_ = std::move(verdict);
    action_ = suitableAction(leading);
    act_->setText(QString(action_.text).replace('&', "&&"));
    act_->setToolTip(plainTip(action_.tip));
    act_->setVisible(!action_.text.isEmpty());
    undoPin_->setVisible(model.pinnedProgram().has_value());
    if (model.pinnedProgram()) {
        undoPin_->setToolTip(plainTip(
            tr("Give each thread of %1 back the CPUs that it had (Ctrl+Z).").arg(qs(context_.live->pinning.name()))));
    }
    backToLive_->setVisible(context_.feed.isLive() && !model.showsPresent());
}

void VerdictBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintCard(painter, rect());
    paintRounded(painter, QRectF(0, 0, 4, height()), stripeColour(verdict_), 2);
}

} // namespace turboscope
