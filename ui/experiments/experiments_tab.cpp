#include "experiments/experiments_tab.h"

#include "experiment/idle/idle_plan.h"
#include "experiment/plan/plan_summary.h"
#include "experiments/idle_search_page.h"
#include "experiments/plan_panel.h"
#include "experiments/preset_cards.h"
#include "experiments/result_list.h"
#include "experiments/result_view.h"
#include "experiments/tune_page.h"
#include "files/input_files.h"
#include "machine/model_key.h"
#include "state/idle_search_run.h"
#include "state/qt_text.h"
#include "style/dialogs.h"
#include "style/layouts.h"
#include "style/widgets.h"
#include "what_if/keep_dialog.h"

#include <QElapsedTimer>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

namespace turboscope {

ExperimentsTab::ExperimentsTab(LiveMachine* live)
    : live_(live), pageBar_(new QTabBar), planPage_(new QWidget), searchPage_(new QWidget), idlePage_(new QWidget),
      result_(new ResultView), results_(new ResultList), failure_(makeLabel({}, "warning", true)),
      notes_(makeLabel({}, "muted", true)), progressRow_(new QWidget), progress_(new QProgressBar),
      progressText_(makeLabel()), cancel_(makeButton({}, "cancelExperiment", {})) {
    failure_->setObjectName("experimentFailure");
    notes_->setObjectName("experimentNotes");
    nameWidget(*pageBar_, "experimentPages", tr("Pages of the Experiments tab"));
    pageBar_->addTab(tr("Choose an experiment"));
    pageBar_->addTab(tr("Results"));
    pageBar_->addTab(tr("Tune"));
    pageBar_->addTab(tr("Idle deeper"));
    pageBar_->setUsesScrollButtons(false);
    progress_->setTextVisible(false);
    progress_->setFixedHeight(8);
    progress_->setAccessibleName(tr("Progress of the experiment"));
    progressText_->setObjectName("experimentProgress");
    for (QLabel* message : {failure_, notes_}) {
        message->setTextInteractionFlags(Qt::TextSelectableByMouse);
        message->hide();
    }
    auto* resultsPage = new QWidget;
    makeRow(resultsPage, {results_, {result_, 1}});
    auto* pages = new QStackedWidget;
    for (QWidget* page : {planPage_, resultsPage, searchPage_, idlePage_}) {
        pages->addWidget(page);
    }
    makeRow(progressRow_, {{progress_, 1}, progressText_, cancel_}, {.margins = {20, 0, 0, 0}});
    auto* top = makeRow(nullptr, {pageBar_, {progressRow_, 1}, spareRoom});
    makeColumn(this, {top, failure_, notes_, {pages, 1}}, {.margins = {12, 0, 12, 8}});
    connect(results_, &ResultList::selected, this, &ExperimentsTab::showChosenResults);
    connect(results_, &ResultList::resumeRequested, this, &ExperimentsTab::resume);
    connect(results_, &ResultList::checkupsRequested, this,
            [this] { Q_EMIT checkupsRequested(results_->selectedPaths()); });
    connect(results_, &ResultList::failed, this, &ExperimentsTab::showFailure);
    connect(pageBar_, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
    connect(pageBar_, &QTabBar::currentChanged, this, &ExperimentsTab::refresh);
    connect(result_, &ResultView::presented, this, [this] {
        // While an experiment runs, the user may stay on the other page.
        if (live_ == nullptr || !live_->experiment.running()) {
            pageBar_->setCurrentIndex(ResultsPage);
        }
    });
    setRunning(false);
    showChosenResults();
    if (live == nullptr) {
        pageBar_->setCurrentIndex(ResultsPage);
        pageBar_->hide();
        results_->hide(); // A window on files shows those alone.
        return;
    }
    idleRun_ = new IdleSearchRun(*live);
    connect(idleRun_, &IdleSearchRun::windowEnded, this, &ExperimentsTab::showRunSoFar);
    follow(live->experiment);
    offerWinners();
    connect(&live->whatIf, &WhatIf::changed, this, &ExperimentsTab::refresh);
}

template <typename Work, typename Done>
void ExperimentsTab::prepare(Work work, Done done) {
    failure_->hide();
    setIdle(false);
    preparing_.run(
        std::move(work),
        [this, done](const auto& prepared) {
            attempt([&] { done(prepared); });
            setIdle(!live_->experiment.running());
        },
        [this](const QString& cause) {
            showFailure(sentence(cause.toStdString()) + '.');
            setIdle(!live_->experiment.running());
        });
}

/// Put off until it is needed, as it would take a large part of the window's start.
void ExperimentsTab::fillPlanPage() {
    if (live_ == nullptr || cards_ != nullptr) {
        return;
    }
    cards_ = new PresetCards(*live_);
    panel_ = new PlanPanel(*live_);
    makeRow(planPage_, {{cards_, 1}, panel_});
    connect(cards_, &PresetCards::opened, this,
            [this](const std::string& name) { open(findPreset(name).value_or(Plan())); });
    connect(cards_, &PresetCards::runRequested, this, &ExperimentsTab::runPreset);
    connect(panel_, &PlanPanel::runRequested, this, &ExperimentsTab::start);
    connect(panel_, &PlanPanel::loadRequested, this, &ExperimentsTab::loadPlan);
    connect(panel_, &PlanPanel::saveRequested, this, &ExperimentsTab::savePlan);
    const Plan first = findPreset("turbo-ladder").value_or(Plan());
    cards_->markOpen(first.name);
    panel_->open(first);
    cards_->show();
    panel_->show();
}

void ExperimentsTab::fillSearchPage() {
    if (tune_ != nullptr) {
        return;
    }
    tune_ = new TunePage(*live_);
    makeRow(searchPage_, {tune_});
    tune_->show();
    connect(tune_, &TunePage::startRequested, this, [this] {
        prepare([&session = live_->session, request = tune_->request()] { return beginSearch(session, request); },
                [this](const Result& result) { live_->experiment.start(result); });
    });
}

void ExperimentsTab::fillIdlePage() {
    if (idle_ != nullptr) {
        return;
    }
    idle_ = new IdleSearchPage(*live_);
    makeRow(idlePage_, {idle_});
    idle_->show();
    // The devices are looked at afresh, since one may have gone or come into use.
    connect(idle_, &IdleSearchPage::startRequested, this, [this] {
        prepare([&session = live_->session] { return beginIdleSearch(session, {}); },
                [this](const IdleSearch& planned) {
                    if (IdleSearch search = idle_->withTicks(planned); search.canRun()) {
                        idleRun_->start(std::move(search));
                    } else {
                        idle_->refresh();
                    }
                });
    });
}

void ExperimentsTab::showIdleSearchSoFar() {
    constexpr std::size_t mostLines = 8;
    const IdleSearch& search = idleRun_->search();
    QStringList lines{search.machine->simulated()
                          ? tr("The search is running on an idle twin of this demo, in simulated time.")
                          : tr("The search is measuring. Leave the machine alone, and let the display go off if you "
                               "like. It needs no input, and puts everything back when it ends."),
                      ""};
    for (const IdleWindow& window : std::span(search.windows).last(std::min(search.windows.size(), mostLines))) {
        lines.push_back(sentence(describeWindow(window)));
    }
    result_->showText(lines.join('\n'));
}

void ExperimentsTab::offerWinners() {
    result_->offerWinner(!live_->session.readOnly());
    const auto isOfThisMachine = [this] {
        const bool same = sameMachine(*result_->soleMachine(), *live_->feed.timeline().machine);
        showFailure(same ? "" : tr("This result is from another processor."));
        return same;
    };
    connect(result_, &ResultView::tryRequested, this, [this, isOfThisMachine](const std::vector<Change>& changes) {
        if (isOfThisMachine()) {
            for (const Change& change : changes) {
                live_->whatIf.set(change);
            }
            Q_EMIT winnerTried();
        }
    });
    connect(result_, &ResultView::keepRequested, this, [this, isOfThisMachine](const std::vector<Change>& changes) {
        if (isOfThisMachine()) {
            (new KeepDialog(*live_, changes, this))->show();
        }
    });
}

void ExperimentsTab::loadPlan() {
    const std::string path = askWhatToOpen(this, tr("Load an experiment"), tr("Experiments (*.toml)"));
    if (path.empty()) {
        return;
    }
    const auto read = [path] {
        LineReader lines = LineReader::open(path);
        return readPlan(lines);
    };
    prepare(read, [this, path](const Plan& plan) {
        open(plan);
        planIsFromFile_ = true;
        protectInput(path);
    });
}

void ExperimentsTab::savePlan() {
    attempt([this] {
        const Plan plan = panel_->plan();
        if (const std::string path = askWhereToSave(this, tr("Save the experiment"), qs(plan.name), {"toml"});
            !path.empty()) {
            replaceFile(path, toToml(plan));
        }
    });
}

void ExperimentsTab::follow(ExperimentRun& run) {
    connect(cancel_, &QPushButton::clicked, &run, &ExperimentRun::cancel);
    connect(&run, &ExperimentRun::started, this, [this] {
        reading_.cancel();
        const bool checkup = live_->experiment.checksUp();
        notes_->setText(checkup ? tr("No experiment or search can start while the check-up runs, since each would "
                                     "spoil the other's figures.")
                                : "");
        notes_->setVisible(checkup);
        if (checkup) {
            setIdle(false);
            return;
        }
        const bool idleSearch = live_->experiment.kind() == RunKind::IdleSearch;
        cancel_->setText(idleSearch ? tr("Stop") : tr("Cancel"));
        cancel_->setToolTip(plainTip(idleSearch ? tr("Stop now, and put every setting back.")
                                                : tr("Stop now. The runs so far are saved, and it can be resumed.")));
        setRunning(true);
        failure_->hide();
        startedFromPage_ = pageBar_->currentIndex();
        pageBar_->setCurrentIndex(ResultsPage);
        progress_->setRange(0, 1000);
        showRunSoFar();
    });
    connect(&run, &ExperimentRun::progressed, this, [this, &run] {
        progress_->setValue(qRound(1000 * run.progress()));
        progressText_->setText(run.progressText());
    });
    connect(&run, &ExperimentRun::runEnded, this, [this] {
        if (nextDrawing_.hasExpired()) {
            showRunSoFar();
        }
    });
    connect(&run, &ExperimentRun::noted, this, [this](const QString& note) {
        notes_->setText((notes_->text() + ' ' + live_->whatIf.titled(note)).trimmed());
        notes_->show();
    });
    connect(&run, &ExperimentRun::finished, this, &ExperimentsTab::showEndOfRun);
}

bool ExperimentsTab::lastRunHasFigures() const {
    const ExperimentRun& run = live_->experiment;
    // An idle search that finds no counters ends in its first window, with an answer.
    return run.kind() == RunKind::IdleSearch
               ? !idleRun_->search().windows.empty() || idleRun_->search().ending != IdleEnding::Unfinished
               : !run.result().runs.empty();
}

std::string ExperimentsTab::lastRunsPath() const {
    return live_->experiment.kind() == RunKind::IdleSearch ? idleRun_->savedTo() : live_->experiment.resultPath();
}

void ExperimentsTab::showEndOfRun(const QString& failure) {
    setRunning(false);
    if (live_->experiment.kind() == RunKind::Checkup) {
        notes_->hide();
        refresh();
        return;
    }
    results_->reloadAndMark(lastRunHasFigures() ? lastRunsPath() : "");
    if (!lastRunHasFigures()) {
        showChosenResults();
        pageBar_->setCurrentIndex(startedFromPage_); // Where a mistyped command can be put right.
    } else {
        showRunSoFar();
    }
    showFailure(failure);
}

void ExperimentsTab::showLastRun() {
    reading_.cancel();
    results_->reloadAndMark(lastRunsPath());
    showRunSoFar();
    pageBar_->setCurrentIndex(ResultsPage);
}

void ExperimentsTab::showIdleSearch() {
    pageBar_->setCurrentIndex(IdlePage);
}

void ExperimentsTab::showRunSoFar() {
    const ExperimentRun& run = live_->experiment;
    const bool idleSearch = run.kind() == RunKind::IdleSearch;
    if (idleSearch && run.running()) {
        showIdleSearchSoFar();
        return;
    }
    QElapsedTimer drawing;
    drawing.start();
    try {
        result_->display({idleSearch ? comparedFileOf(idleRun_->search()) : comparedFileOf(run.result())});
    } catch (const std::exception& failure) {
        result_->showText(sentence(failure.what()) + '.');
    }
    // The next run waits for the drawing, which must not take over an experiment of thousands of short runs.
    constexpr qint64 negligibleMs = 100;
    nextDrawing_.setRemainingTime(drawing.elapsed() > negligibleMs ? 4 * drawing.elapsed() : 0);
}

void ExperimentsTab::showFailure(const QString& text) {
    failure_->setText(live_ != nullptr ? live_->whatIf.titled(text) : text);
    failure_->setVisible(!text.isEmpty());
}

void ExperimentsTab::setRunning(bool running) {
    progressRow_->setVisible(running);
    setIdle(!running);
}

void ExperimentsTab::setIdle(bool idle) {
    for (QWidget* widget : std::initializer_list<QWidget*>{planPage_, results_, searchPage_, idlePage_}) {
        widget->setEnabled(idle);
    }
}

void ExperimentsTab::attempt(const std::function<void()>& action) {
    failure_->hide();
    try {
        action();
    } catch (const std::exception& failure) {
        showFailure(sentence(failure.what()) + '.');
    }
}

void ExperimentsTab::open(const Plan& plan) {
    fillPlanPage();
    planIsFromFile_ = false;
    failure_->hide();
    pageBar_->setCurrentIndex(PlanPage);
    cards_->markOpen(plan.name);
    panel_->open(plan);
}

void ExperimentsTab::runPreset(const std::string& name) {
    open(findPreset(name).value_or(Plan()));
    start(false);
}

void ExperimentsTab::refresh() {
    if (cards_ != nullptr && isVisible() && pageBar_->currentIndex() == PlanPage) {
        cards_->refresh();
        panel_->refresh();
    } else if (live_ != nullptr && isVisible() && pageBar_->currentIndex() == SearchPage) {
        fillSearchPage();
        tune_->refresh();
    } else if (live_ != nullptr && isVisible() && pageBar_->currentIndex() == IdlePage) {
        fillIdlePage();
        if (!live_->experiment.running()) { // Its settings would be taken for the user's.
            idle_->refresh();
        }
    }
    // Reading them would disturb an experiment, so that is done ahead of one, and during one only for want of any list.
    if (live_ != nullptr && isVisible() &&
        (!std::exchange(resultsListed_, true) ||
         (pageBar_->currentIndex() == ResultsPage && !live_->experiment.running()))) {
        results_->reload();
    }
}

void ExperimentsTab::start(bool noiseCheck) {
    attempt([&] {
        prepare([&session = live_->session, plan = panel_->plan(),
                 noiseCheck] { return beginExperiment(session, plan, noiseCheck); },
                [this, fromFile = planIsFromFile_](const Result& result) {
                    if (!fromFile || mayRunLinesOf(result.plan)) {
                        live_->experiment.start(result);
                    }
                });
    });
}

void ExperimentsTab::resume() {
    const std::string path = results_->selectedPaths().front();
    const auto read = [&session = live_->session, path] {
        LineReader lines = LineReader::open(path);
        Result result = readResult(lines);
        checkResumable(session, result);
        return result;
    };
    prepare(read, [this, path](const Result& result) {
        allowedLines_.clear(); // The page does not show them, as the form does.
        if (mayRunLinesOf(result.plan)) {
            live_->experiment.start(result, {path, IfExists::Append});
        }
    });
}

bool ExperimentsTab::mayRunLinesOf(const Plan& plan) {
    const Strings lines = live_->feed.timeline().machine->simulated() ? Strings() : linesToShow(plan);
    if (!lines.empty() && lines != allowedLines_ && !askToRunLines(this, lines)) {
        return false;
    }
    allowedLines_ = lines;
    return true;
}

void ExperimentsTab::showChosenResults() {
    const Strings paths = results_->selectedPaths();
    if (paths.empty()) {
        reading_.cancel();
        result_->showText(tr("Results appear here. Run an experiment, or pick an earlier result from the list."));
        return;
    }
    failure_->hide();
    if (results_->selectsCheckups()) {
        reading_.cancel();
        result_->showText(tr("Check-ups have a tab of their own. To see one there, or two side by side, click Open."));
        return;
    }
    result_->showText(tr("Reading…"));
    const auto showCause = [this](const QString& cause) {
        result_->showText({});
        showFailure(sentence(cause.toStdString()) + '.');
    };
    reading_.run([paths] { return readComparedFiles(paths); },
                 [this, showCause](ComparedFiles files) {
                     try {
                         result_->display(std::move(files));
                     } catch (const std::exception& failure) {
                         showCause(failure.what());
                     }
                 },
                 showCause);
}

void ExperimentsTab::showEvent(QShowEvent* /*event*/) {
    fillPlanPage();
    refresh();
}

} // namespace turboscope
