#include "what_if/what_if_panel.h"

#include "experiment/plan/experiment_titles.h"
#include "experiment/run/what_if.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/theme.h"
#include "style/widgets.h"
#include "what_if/change_list.h"
#include "what_if/device_group.h"
#include "what_if/effect_table.h"
#include "what_if/keep_dialog.h"
#include "what_if/knob_controls.h"

#include <QCheckBox>
#include <QPointer>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>

namespace turboscope {
namespace {

Event lastChangeIn(const Timeline& timeline) {
    const auto last = std::find_if(timeline.events.rbegin(), timeline.events.rend(),
                                   [](const Event& event) { return event.kind == EventKind::Setting; });
    return last == timeline.events.rend() ? Event{.timeS = missing} : *last;
}

} // namespace

WhatIfPanel::WhatIfPanel(LiveMachine& live, ViewState& view)
    : live_(live), view_(view), benchmark_(live, view),
      unlock_(makeButton(
          tr("Unlock"), "authenticate",
          tr("Asks for a password to start the helper as root, which puts every setting back when you quit."))),
      unlockRow_(makeUnlockRow()), controls_(new KnobControls(unlock_)),
      selectedOnly_(new QCheckBox(tr("Selected CPUs only"))), notice_(makeLabel({}, "warning", true)),
      devices_(new DeviceGroup(live.whatIf)), changes_(new ChangeList(live.whatIf)),
      effect_(new EffectTable("effect", {"", "before", "after", ""})), effectBox_(new QWidget),
      verdict_(new EffectTable("verdict", {"", "found", "changed", ""})), scroller_(new QScrollArea),
      actions_(new QWidget),
      measure_(makeButton(tr("Benchmark"), "measureChange",
                          tr("Test all these changes against the settings as they were found, in shuffled runs of "
                             "the test load. They stay in force."))),
      showResult_(makeButton(tr("Full result"), "showBenchmark", tr("Show every run, in the Experiments tab."))),
      progressRow_(new QWidget), progress_(new QProgressBar), progressText_(new FittingLabel("muted")) {
    nameWidget(*this, "whatIf", tr("What if"));
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    notice_->setObjectName("whatIfNotice");
    notice_->setFont(scaledFont(0.9));
    notice_->setMinimumWidth(1); // A long word must not widen the panel.
    selectedOnly_->setObjectName("selectedOnly");
    selectedOnly_->setToolTip(plainTip(tr("Applies to the settings that can differ between CPUs.")));
    controls_->addBesideFold(selectedOnly_);
    makeColumn(effectBox_, {effect_});

    auto* content = new QWidget;
    makeColumn(content, {unlockRow_, controls_, devices_, changes_, notice_, effectBox_, verdict_, spareRoom},
               {.margins = {10, 0, 10, 0}, .spacing = 2});
    scroller_->setWidget(content);
    scroller_->setWidgetResizable(true);
    scroller_->setFrameShape(QFrame::NoFrame);
    scroller_->setBackgroundRole(QPalette::Base);
    scroller_->setFocusPolicy(Qt::NoFocus);
    scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored); // It never makes the window larger.
    makeColumn(this, {{scroller_, 1}, makeFoot()}, {.spacing = 0});

    WhatIf& whatIf = live.whatIf;
    connect(unlock_, &QPushButton::clicked, &whatIf, &WhatIf::authenticate);
    connect(controls_, &KnobControls::edited, this, [this, &whatIf](const Knob& knob, const std::string& value) {
        const CpuSet online = live_.feed.timeline().machine->online();
        whatIf.set(
            {knob.name, value,
             knob.perCpu && selectedOnly_->isChecked() ? intersection(online, view_.picked()) : CpuScope::all()});
    });
    connect(devices_, &DeviceGroup::riskShown, this, [this](QWidget* part) {
        afterLayout([this, part = QPointer(part)] {
            if (part) {
                scroller_->ensureWidgetVisible(part, 0, 4);
            }
        });
    });
    connect(devices_, &DeviceGroup::tried, this, [this] { revealsEffect_ = true; });
    connect(&whatIf, &WhatIf::changed, this, &WhatIfPanel::display);
    connect(&benchmark_, &ChangeBenchmark::changed, this, &WhatIfPanel::display);
    connect(&benchmark_, &ChangeBenchmark::ended, this, &WhatIfPanel::revealOutcome);
    connect(&live.experiment, &ExperimentRun::progressed, this, &WhatIfPanel::displayProgress);
    connect(&live.experiment, &ExperimentRun::finished, this, &WhatIfPanel::display);
    display();
    displayEffect();
}

QWidget* WhatIfPanel::makeUnlockRow() {
    auto* gain = makeLabel(tr("Lets you change settings, and read exact clocks, watts and sleep."), "muted", true);
    gain->setFont(scaledFont(0.9));
    auto* row = new QWidget;
    makeRow(row, {unlock_, {gain, 1}}, {.spacing = 8});
    return row;
}

/// What stays in view where the rest has to scroll.
QLayout* WhatIfPanel::makeFoot() {
    auto* keep = makeButton(tr("Keep…"), "keepChanges", tr("Write a file that makes these changes at every boot."));
    auto* cancel = makeButton(tr("Cancel"), "cancelBenchmark", tr("Stop now. Your changes stay in force."));
    progress_->setTextVisible(false);
    progress_->setRange(0, 1000);
    progress_->setFixedHeight(6);
    progress_->setAccessibleName(tr("Progress of the experiment"));
    progressText_->setObjectName("benchmarkProgress");
    progressText_->setFont(scaledFont(0.9));
    constexpr BoxGaps gaps{.margins = {10, 2, 10, 6}, .spacing = 6};
    makeRow(actions_, {{measure_, 1}, {showResult_, 1}, {keep, 1}}, gaps);
    makeRow(progressRow_, {{makeColumn(nullptr, {progressText_, progress_}, {.spacing = 2}), 1}, cancel}, gaps);
    connect(measure_, &QPushButton::clicked, this, &WhatIfPanel::benchmarkChanges);
    connect(showResult_, &QPushButton::clicked, this, &WhatIfPanel::resultRequested);
    connect(cancel, &QPushButton::clicked, &benchmark_, &ChangeBenchmark::cancel);
    connect(keep, &QPushButton::clicked, this, [this] { (new KeepDialog(live_, benchmark_.changes(), this))->show(); });
    return makeColumn(nullptr, {actions_, progressRow_}, {.spacing = 0});
}

void WhatIfPanel::display() {
    const WhatIf& whatIf = live_.whatIf;
    const bool busy = benchmark_.running() || live_.experiment.running();
    unlockRow_->setVisible(!whatIf.authenticated());
    unlock_->setEnabled(!whatIf.working() && !busy);
    notice_->setText((whatIf.notice() + ' ' + whatIf.titled(benchmark_.failure())).trimmed());
    notice_->setVisible(!notice_->text().isEmpty());
    if (!whatIf.working()) {
        std::vector<Knob> ofCpu = whatIf.knobs();
        std::erase_if(ofCpu, [](const Knob& knob) { return knob.gate.has_value(); });
        controls_->display(ofCpu);
    }
    devices_->display();
    selectedOnly_->setVisible(
        std::ranges::any_of(whatIf.knobs(), [](const Knob& knob) { return knob.perCpu && knob.available(); }));
    changes_->display();

    const ChangeVerdict* verdict = shownVerdict();
    const ChangeVerdict shown = verdict != nullptr ? *verdict : ChangeVerdict();
    verdict_->display(qs(shown.brief), shown.rows, qs(shown.method));
    effectBox_->setVisible(verdict == nullptr);
    showResult_->setVisible(verdict != nullptr);
    measure_->setText(verdict != nullptr ? tr("Again") : tr("Benchmark"));
    // A load keeps the package awake, so it shows nothing of what a device's change is for.
    measure_->setVisible(std::ranges::any_of(benchmark_.changes(), [&](const Change& change) {
        const Knob* knob = findKnob(whatIf.knobs(), change.knob);
        return knob != nullptr && !knob->gate;
    }));
    // The row that comes is shown first, so that it can take the focus from the one that goes.
    if (busy) {
        progressRow_->show();
    }
    actions_->setVisible(!busy && !benchmark_.changes().empty());
    progressRow_->setVisible(busy);
    controls_->setEnabled(!busy);
    devices_->setEnabled(!busy);
    changes_->setEnabled(!busy);
    displayProgress();
}

const ChangeVerdict* WhatIfPanel::shownVerdict() const {
    return benchmark_.running() || live_.experiment.running() ? nullptr : benchmark_.verdict();
}

std::optional<Section> WhatIfPanel::testedEffect() const {
    const ChangeVerdict* verdict = shownVerdict();
    if (verdict == nullptr) {
        return std::nullopt;
    }
    const Strings changes =
        mapped(benchmark_.changes(), [&](const Change& each) { return describeSetting(live_.whatIf.knobs(), each); });
    const auto cellsOf = [](const BeforeAndAfter& row) { return Strings{row.name, row.before, row.after, row.change}; };
    return Section{.heading = experimentTitle(benchmarkName),
                   .facts = {{"Tested", join(changes, "; ")}},
                   .table = {{"", "As found", "As changed", "Change"}, mapped(verdict->rows, cellsOf)},
                   .paragraphs = {verdict->headline},
                   .smallPrint = verdict->method};
}

void WhatIfPanel::displayProgress() {
    const ExperimentRun& run = live_.experiment;
    const QString text = run.running() ? run.progressText() : tr("Starting");
    progressText_->setTexts({text, text.section(';', 0, 0), text.section(',', 0, 0)});
    progress_->setValue(run.running() ? qRound(1000 * run.progress()) : 0);
}

void WhatIfPanel::afterLayout(const std::function<void()>& action) {
    // Twice, since the scroll area learns of its content's height only after that has been laid out.
    QTimer::singleShot(0, this, [this, action] { QTimer::singleShot(0, this, action); });
}

void WhatIfPanel::revealOutcome() {
    afterLayout([bar = scroller_->verticalScrollBar()] { bar->setValue(bar->maximum()); });
}

void WhatIfPanel::displayEffect() {
    const Timeline& timeline = live_.feed.timeline();
    const Event change = lastChangeIn(timeline);
    if (change.timeS == settledChangeS_ || live_.experiment.running()) {
        return;
    }
    const auto spans = spansAroundLastChange(timeline);
    const auto workloadFigures = [this](TimeSpan span) { return live_.loads.figuresIn(span); };
    view_.setCompared(spans);
    if (spans) {
        const bool settling = !(spans->second.lengthS() > 0);
        effect_->display(tr("Last change: %1").arg(qs(printable(change.text))),
                         effectBetween(timeline, *spans, workloadFigures),
                         settling ? tr("Waiting for the change to take effect.") : tr("A rough look, without a test."));
        if (!timeline.history.within(spans->second).empty() && !live_.whatIf.working() &&
            std::exchange(revealsEffect_, false)) {
            revealOutcome();
        }
        settledChangeS_ = spans->second.toS + 1 < timeline.history.extent().toS ? change.timeS : missing;
    } else {
        effect_->display({}, {}, {});
    }
}

} // namespace turboscope
