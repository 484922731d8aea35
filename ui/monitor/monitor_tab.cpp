#include "monitor/monitor_tab.h"

#include "monitor/command_box.h"
#include "monitor/load_bar.h"
#include "monitor/span_buttons.h"
#include "monitor/tile_row.h"
#include "monitor/verdict_bar.h"
#include "session/stored_clocks.h"
#include "state/program_rows.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/painting.h"
#include "style/widgets.h"

#include <QEvent>
#include <QPushButton>
#include <QTimer>
#include <QWindow>

namespace turboscope {

MonitorTab::MonitorTab(const ViewContext& context)
    : model_(context.feed, context.view, context.live), context_{context.feed, context.view, context.live, &model_},
      tiles_(new TileRow(model_)), verdict_(new VerdictBar(context_)), side_(new SidePanel(context_)),
      panelButton_(
          makeButton(tr("Panel"), "showPanel", tr("Show or close the chip map and the panel under it (Ctrl+B)."))),
      judgeTimer_(new QTimer(this)), displayTimer_(new QTimer(this)) {
    auto* middle = makeRow(nullptr, {}, {.spacing = cardGap});
    for (const ViewDefinition& definition : monitorViews()) {
        if (definition.make != nullptr) {
            auto* button =
                makeButton(QString(definition.title).remove('&'), ("view-" + definition.name).c_str(), definition.tip);
            button->setCheckable(true);
            connect(button, &QPushButton::clicked, this, [this, &definition] { choose(definition); });
            views_.push_back({&definition, button, definition.make(context_)});
            middle->addWidget(views_.back().view, 1);
        }
    }
    middle->addWidget(side_);
    makeColumn(this, {tiles_, verdict_, {middle, 1}, makeBottomRow()},
               {.margins = {12, 2, 12, cardGap}, .spacing = cardGap});
    connectParts();
    if (context_.live != nullptr) {
        connectLiveParts();
    }
    choose(monitorViews().front());
}

MonitorTab::~MonitorTab() {
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QLayout* MonitorTab::makeBottomRow() {
    auto* row = makeRow(nullptr, {}, {.spacing = 4});
    if (context_.live != nullptr) {
        loadBar_ = new LoadBar(context_);
        row->addWidget(loadBar_, 1);
    } else {
        row->addStretch(1);
    }
    row->addWidget(new SpanButtons(context_.view, context_.feed.isFinite()));
    row->addSpacing(12);
    for (const ViewEntry& entry : views_) {
        row->addWidget(entry.button);
    }
    row->addSpacing(12);
    row->addWidget(panelButton_);
    return row;
}

void MonitorTab::connectParts() {
    judgeTimer_->setSingleShot(true);
    displayTimer_->setSingleShot(true);
    panelButton_->setCheckable(true);
    panelButton_->setChecked(true);
    connect(judgeTimer_, &QTimer::timeout, this, &MonitorTab::displayJudgement);
    connect(displayTimer_, &QTimer::timeout, this, &MonitorTab::display);
    connect(&context_.feed, &Feed::changed, this, [this] { model_.followFeed(); });
    connect(&context_.view, &ViewState::changed, this, [this] {
        viewMoved_ = true;
        display();
    });
    connect(&context_.view, &ViewState::pointerChanged, this, [this, judgedMark = std::pair(0.0, 0.0)]() mutable {
        const TimeSpan marked = context_.view.marked().value_or(TimeSpan{0, 0});
        if (std::pair(marked.fromS, marked.toS) != std::exchange(judgedMark, {marked.fromS, marked.toS})) {
            judgeTimer_->start(80);
        }
    });
    connect(&verdict_->whyButton(), &QPushButton::clicked, side_, &SidePanel::showWhy);
    connect(panelButton_, &QPushButton::clicked, side_, &SidePanel::setOpen);
    connect(side_, &SidePanel::arranged, this, [this] {
        verdict_->whyButton().setChecked(side_->showsWhy());
        panelButton_->setChecked(side_->isOpen());
        displayTimer_->start(0);
    });
    connect(side_, &SidePanel::ratedClockEntered, this, &MonitorTab::saveRatedClock);
    connect(side_, &SidePanel::message, this, &MonitorTab::message);
    connect(side_, &SidePanel::resultRequested, this, &MonitorTab::resultRequested);
}

void MonitorTab::connectLiveParts() {
    auto* commandBox = new CommandBox(context_);
    layout()->addWidget(commandBox);
    commandBox->hide();
    connect(loadBar_, &LoadBar::commandBoxToggled, commandBox, [commandBox](bool shown) {
        commandBox->setVisible(shown);
        commandBox->setFocus();
    });
    connect(loadBar_, &LoadBar::message, this, &MonitorTab::message);
    connect(verdict_, &VerdictBar::oneCoreLoadRequested, this, [this] { loadBar_->start(LoadTarget::OneCore); });
    connect(verdict_, &VerdictBar::changeTried, this,
            [this] { showWhatIf(true); }); // Its effect and its undo are there.
    connect(verdict_, &VerdictBar::deviceChosen, side_, &SidePanel::tryDevice);
    connect(verdict_, &VerdictBar::idleSearchRequested, this, &MonitorTab::idleSearchRequested);
    connect(side_, &SidePanel::idleSearchRequested, this, &MonitorTab::idleSearchRequested);
    connect(verdict_, &VerdictBar::presetRequested, this, [this](const QString& preset) {
        Q_EMIT measureRequested(findPreset(preset.toStdString()).value_or(Plan()));
    });
    connect(verdict_, &VerdictBar::pinTried, this, [this] { side_->showPage(SidePage::Programs); });
    connect(side_, &SidePanel::timingRequested, this, &MonitorTab::measureRequested);
    connect(&context_.live->pinning, &ProgramPinning::changed, this, [this] {
        viewMoved_ = true;
        display();
    });
    // A covered window gets no event to say so.
    connect(&context_.feed, &Feed::changed, this, &MonitorTab::focusPrograms);
    connect(&context_.view, &ViewState::changed, this, [this, chosen = std::optional<ProgramId>()]() mutable {
        if (model_.chosenProgram() != std::exchange(chosen, model_.chosenProgram())) {
            context_.live->pinning.dismissNotice(); // It would seem to be about the newly chosen one.
        }
    });
    ExperimentRun* run = &context_.live->experiment;
    const auto followRun = [this, run, commandBox] {
        loadBar_->setEnabled(!run->running());
        commandBox->setEnabled(!run->running());
        verdict_->display();
    };
    connect(run, &ExperimentRun::started, this, &MonitorTab::display);
    connect(run, &ExperimentRun::progressed, this, followRun);
    connect(run, &ExperimentRun::finished, this, followRun);
}

void MonitorTab::choose(const ViewDefinition& view) {
    if (view.make == nullptr) {
        side_->showPage(view.page);
        return;
    }
    chosen_ = &view;
    // All hiding comes first, or two views would share the room for a moment and widen the window.
    for (const bool shown : {false, true}) {
        for (const ViewEntry& entry : views_) {
            if ((entry.definition == chosen_) == shown) {
                entry.button->setChecked(shown);
                entry.view->setVisible(shown);
            }
        }
    }
    display();
}

void MonitorTab::setRatedClock(double mhz) {
    model_.setRatedClock(mhz);
    display();
}

void MonitorTab::saveRatedClock(double mhz) {
    const Machine& machine = *model_.timeline().machine;
    try {
        if (known(mhz)) {
            checkRatedClock(machine, mhz);
        }
        setRatedClock(mhz);
        rememberRatedClock(machine, mhz);
    } catch (const Error& failure) {
        Q_EMIT message(qs(failure.what()));
    }
}

void MonitorTab::displayJudgement() {
    judgeTimer_->stop();
    model_.judge();
    tiles_->setVisible(!model_.hasOnlySettings());
    tiles_->display();
    verdict_->display();
    side_->displaySpan();
    for (const ViewEntry& entry : views_) {
        if (entry.view->isVisible()) {
            entry.view->displaySpan();
        }
    }
}

bool MonitorTab::canBeSeen() const {
    const QWindow* shown = window()->windowHandle();
    return isVisible() && !window()->isMinimized() && (shown == nullptr || shown->isExposed() || !exposedOnce_);
}

/// A folded row stands for a name, whose processes come and go.
void MonitorTab::followChosenName() {
    ViewState& view = context_.view;
    if (view.chosenPrograms().size() < 2) {
        return;
    }
    if (auto namesakes = namesakesOf(view.chosenPrograms(), model_.timeline().history.within(view.visible()));
        namesakes.size() > 1) {
        const QSignalBlocker quiet(view); // All is about to be drawn anyway.
        view.choosePrograms(std::move(namesakes));
    }
}

void MonitorTab::focusPrograms() {
    if (context_.live == nullptr) {
        return;
    }
    std::vector<int> pids;
    const bool seen = canBeSeen();
    for (const auto& program : {model_.chosenProgram(), model_.pinnedProgram()}) {
        if (seen && program) {
            addOnce(pids, program->pid);
        }
    }
    const bool longList = seen && std::ranges::any_of(views_, [this](const ViewEntry& entry) {
                              return entry.definition == chosen_ && entry.view->listsEveryProgram();
                          });
    constexpr std::size_t longListLength = 40; // The history and any recording must hold them all.
    // Reading the programs costs more than all the rest of a sample, and an idle machine's change little.
    context_.live->feed.focusPrograms(
        {.pids = pids, .most = longList ? longListLength : programsKeptInSamples, .idleSpacingS = seen ? 3.0 : 30.0});
}

void MonitorTab::display() {
    if (!canBeSeen()) {
        return;
    }
    exposedOnce_ = window()->windowHandle() != nullptr && window()->windowHandle()->isExposed();
    followChosenName();
    focusPrograms();
    model_.buildPicture();
    side_->display();
    for (const ViewEntry& entry : views_) {
        if (entry.view->isVisible()) {
            entry.view->display();
        }
    }
    // Figures over a long span take a while. They wait until a drag has paused, and follow new samples only now and
    // then.
    constexpr std::size_t quickSamples = 400;
    // No timer is left to fire during an experiment's run, which it would disturb.
    const bool atOnce =
        model_.summary().cores.empty() || (context_.live != nullptr && context_.live->experiment.running());
    if (const bool moved = std::exchange(viewMoved_, false);
        atOnce || model_.showsPresent() ||
        model_.timeline().history.within(context_.view.markedOrVisible()).size() < quickSamples) {
        displayJudgement();
    } else if (moved || context_.feed.isFinite()) {
        judgeTimer_->start(120);
    } else if (!judgeTimer_->isActive() && context_.view.following()) {
        constexpr double refreshesInSpan = 240;
        judgeTimer_->start(qRound(1000 * std::clamp(context_.view.visible().lengthS() / refreshesInSpan, 1.0, 60.0)));
    }
}

bool MonitorTab::event(QEvent* event) {
    if (event->type() == QEvent::Resize) {
        // The widest thing that the panel must hold is a knob with its value.
        const int narrowest = fontMetrics().horizontalAdvance("Energy preference balance_performance") + 76;
        tiles_->setFixedHeight(
            qRound(tileHeight() * std::min(typeScaleFor(height(), 720), typeScaleFor(width(), 1300))));
        side_->setFixedWidth(std::clamp(width() / 4, narrowest, narrowest * 3 / 2));
    } else if (event->type() == QEvent::Show || event->type() == QEvent::PaletteChange) {
        displayTimer_->start(0);
    }
    return QWidget::event(event);
}

} // namespace turboscope
