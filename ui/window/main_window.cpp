#include "window/main_window.h"

#include "checkup/checkup_tab.h"
#include "experiments/experiments_tab.h"
#include "experiments/result_view.h"
#include "machine/machine_tab.h"
#include "monitor/monitor_tab.h"
#include "monitor/side/incident_list.h"
#include "report/monitor_report.h"
#include "state/checkup_job.h"
#include "state/qt_text.h"
#include "style/keyboard_focus.h"
#include "style/layouts.h"
#include "style/widgets.h"
#include "what_if/what_if_panel.h"
#include "window/compact_strip.h"
#include "window/file_commands.h"
#include "window/header_bar.h"
#include "window/link_banner.h"
#include "window/status_line.h"

#include <QBuffer>
#include <QDropEvent>
#include <QFile>
#include <QMimeData>
#include <QRegularExpression>
#include <QStackedLayout>
#include <QTabBar>
#include <QTimer>

namespace turboscope {

MainWindow::MainWindow(SubjectChoice choice, const WindowOptions& options)
    : options_(options), subject_(std::move(choice), options.intervalS.value_or(preferences().intervalS())),
      fullPage_(new QWidget), tabs_(new QStackedLayout), monitor_(new MonitorTab({feed(), view_, live()})),
      compactPage_(new CompactStrip(feed(), view_, monitor_->model())), checkup_(makeCheckupTab()),
      experiments_(new ExperimentsTab(live())), machine_(new MachineTab), status_(new StatusLine) {
    setAcceptDrops(true);
    setWindowIcon(QIcon(":/icons/turboscope.svg"));
    if (subject_.kind() == Subject::Kind::LiveMachine) {
        alerts_.emplace(live()->feed, *this);
    }
    if (feed().isFinite()) {
        view_.showAll();
    }
    layOut();
    if (feed().isFinite()) {
        status_->showProgressOf(*subject_.file());
    }
    connectParts();
    restoreLayout();
    offerTabs();
    showResults();
    monitor_->sidePanel().showWhy(subject_.kind() == Subject::Kind::Capture);
    if (options.hideTasks) {
        hideTasks();
    }
    display();
}

CheckupTab* MainWindow::makeCheckupTab() const {
    if (live() == nullptr) {
        return new CheckupTab(subject_.whyNoCheckup());
    }
    return new CheckupTab(*live(), [this] { return monitor_->model().ratedMhz(); });
}

void MainWindow::layOut() {
    menu_ = new MainMenu(*this, *experiments_, alerts_ ? &*alerts_ : nullptr);
    header_ = new HeaderBar(subject_, *menu_, preferences());
    for (QWidget* tab : std::initializer_list<QWidget*>{monitor_, checkup_, experiments_, machine_}) {
        tabs_->addWidget(tab);
    }
    makeColumn(fullPage_, {header_, {tabs_, 1}, status_}, {.spacing = 0});
    auto* pages = makeColumn(&central_, {});
    if (subject_.kind() == Subject::Kind::Remote) {
        pages->addWidget(new LinkBanner(*subject_.remote()));
    }
    pages->addWidget(fullPage_);
    pages->addWidget(compactPage_);
    compactPage_->hide();
    setCentralWidget(&central_);
}

void MainWindow::connectParts() {
    connect(&header_->tabs(), &QTabBar::currentChanged, tabs_, &QStackedLayout::setCurrentIndex);
    connect(&subject_, &Subject::finished, this, &MainWindow::finishReading);
    connect(&feed(), &Feed::changed, this, &MainWindow::display);
    connect(&feed(), &Feed::message, this, &MainWindow::showNotice);
    connect(compactPage_, &CompactStrip::fullWindowRequested, this, [this] { setCompact(false); });
    connect(&experiments_->resultView(), &ResultView::message, this, &MainWindow::showNotice);
    connect(checkup_, &CheckupTab::message, this, &MainWindow::showNotice);
    connect(experiments_, &ExperimentsTab::checkupsRequested, this, [this](const Strings& paths) {
        checkup_->open(paths);
        showTab(Tab::Checkup);
    });
    connect(experiments_, &ExperimentsTab::winnerTried, this, [this] {
        showTab(Tab::Monitor);
        monitor_->showWhatIf(true);
    });
    connect(monitor_, &MonitorTab::message, this, &MainWindow::showNotice);
    connect(monitor_, &MonitorTab::measureRequested, this, [this](const Plan& plan) {
        showTab(Tab::Experiments);
        experiments_->open(plan);
    });
    connect(monitor_, &MonitorTab::resultRequested, this, [this] {
        showTab(Tab::Experiments);
        experiments_->showLastRun();
    });
    connect(monitor_, &MonitorTab::idleSearchRequested, this, [this] {
        showTab(Tab::Experiments);
        experiments_->showIdleSearch();
    });
    if (alerts_) {
        connect(&*alerts_, &AlertCenter::raised, status_, &StatusLine::showAlert);
        connect(&*alerts_, &AlertCenter::notificationClicked, this, &MainWindow::revealLastAlert);
        connect(status_, &StatusLine::alertClicked, this, &MainWindow::revealLastAlert);
    }
}

void MainWindow::restoreLayout() {
    resizeWithinScreen(*this, {1280, 760});
    restoreGeometry(preferences().get("geometry").toByteArray());
    monitor_->sidePanel().setOpen(preferences().get("sidePanel", true).toBool());
    const ViewDefinition* last = findView(preferences().get("view").toString().toStdString());
    if (last != nullptr && last->make != nullptr) {
        showView(*last);
    }
}

void MainWindow::saveLayout() const {
    preferences().set("geometry", compactPage_->isHidden() ? saveGeometry() : fullGeometry_);
    preferences().set("view", qs(monitor_->chosen().name));
    preferences().set("sidePanel", monitor_->sidePanel().isOpen());
}

void MainWindow::offerTabs() {
    const std::vector<Tab> offered = subject_.tabs();
    showTab(offered.front());
    for (int i = 0; i < tabs_->count(); ++i) {
        if (!contains(offered, static_cast<Tab>(i))) {
            header_->tabs().setTabEnabled(i, false);
            header_->tabs().setTabVisible(i, false);
        }
    }
    if (offered.size() == 1) {
        header_->tabs().hide();
    }
}

void MainWindow::showResults() {
    const ComparisonChoice& results = subject_.results();
    if (results.files.empty()) {
        return;
    }
    showTab(subject_.resultsTab());
    if (subject_.resultsTab() == Tab::Checkup) {
        checkup_->keepTo(results.files, results.options);
    } else {
        experiments_->resultView().display(results.files, results.options);
    }
}

void MainWindow::finishReading(QString failure, const QString& warnings) {
    if (subject_.kind() == Subject::Kind::Comparison) {
        offerTabs();
        header_->displayTitle();
    }
    try {
        showResults();
    } catch (const std::exception& error) {
        failure = qs(error.what());
        experiments_->resultView().showText(sentence(error.what()) + '.');
    }
    if (subject_.kind() != Subject::Kind::Remote) { // A link has its banner.
        // The title names the file, and its whole path before each note would push the notes out of the line.
        const QRegularExpression path("(^|(?<=; ))[^;]*" + QRegularExpression::escape(subject_.names().value(0)) +
                                      ": ");
        showNotice(failure.isEmpty() ? QString(warnings).remove(path) : failure);
    }
    if (failure.isEmpty() && subject_.results().files.empty() && feed().timeline().history.all().empty()) {
        monitor_->sidePanel().showWhy(true); // Settings alone leave the charts empty.
    } else if (const auto samples = feed().timeline().history.all();
               feed().isFinite() && monitor_->sidePanel().shows(SidePage::Programs) &&
               std::ranges::none_of(samples, [](const SamplePtr& sample) { return sample->programs != nullptr; })) {
        monitor_->sidePanel().showPage(SidePage::Incidents);
    }
    Q_EMIT fileRead(failure, warnings);
}

void MainWindow::display() {
    const Timeline& timeline = feed().timeline();
    view_.setExtent(timeline.history.extent());
    if (described_ != std::pair(timeline.machine, timeline.settings)) {
        described_ = {timeline.machine, timeline.settings};
        header_->displayTitle();
        machine_->display(*timeline.machine, *timeline.settings);
    }
    if (isMinimized() || !isVisible() || subject_.kind() == Subject::Kind::Comparison) {
        return;
    }
    if (compactPage_->isVisible()) {
        compactPage_->display();
        return;
    }
    header_->displaySource();
    monitor_->display();
}

void MainWindow::showTab(Tab tab) {
    if (contains(subject_.tabs(), tab)) {
        header_->tabs().setCurrentIndex(static_cast<int>(tab));
    }
}

void MainWindow::showView(const ViewDefinition& view) {
    monitor_->choose(view);
}

void MainWindow::showNotice(const QString& text) {
    status_->showNotice(text);
}

void MainWindow::startCheckup() {
    setCompact(false);
    feed().publish(); // The Monitor then knows of a rated clock that was typed in an earlier run.
    checkup_->start();
    showTab(Tab::Checkup);
}

void MainWindow::setCompact(bool compact) {
    menu_->mainActions().compact->setChecked(compact);
    if (compact != compactPage_->isHidden()) {
        return;
    }
    const bool wasVisible = isVisible();
    if (compact) {
        fullGeometry_ = saveGeometry();
        view_.showLatest(feed().isFinite() ? wholeHistoryS : liveSpanS);
    }
    fullPage_->setVisible(!compact);
    compactPage_->setVisible(compact);
    setWindowFlag(Qt::WindowStaysOnTopHint, compact); // This hides the window.
    central_.layout()->activate();
    layout()->activate();
    if (compact) {
        setWindowState(Qt::WindowNoState);
        resize(compactPage_->minimumSizeHint());
    } else {
        restoreGeometry(fullGeometry_);
    }
    setVisible(wasVisible);
}

void MainWindow::revealLastAlert() {
    setCompact(false);
    showTab(Tab::Monitor);
    if (!isVisible() || isMinimized()) {
        showNormal();
    }
    activateWindow();
    view_.reveal(alerts_->lastSpan());
}

ReportMaker MainWindow::reportMaker() const {
    if (auto maker = experiments_->resultView().reportMaker(); maker && tabs_->currentWidget() == experiments_) {
        return maker;
    }
    if (auto maker = checkup_->reportMaker(); maker && tabs_->currentWidget() == checkup_) {
        return maker;
    }
    const MonitorModel& model = monitor_->model();
    // On a live machine the selection aims the loads, so it does not narrow a report.
    WatchedSpan watched{.timeline = feed().timeline(),
                        .span = view_.markedOrVisible(),
                        .cpus = live() != nullptr ? CpuScope::all() : view_.cpus(),
                        .ratedMhz = model.ratedMhz(),
                        .episodes = model.episodes(),
                        .options = view_.chartOptions(),
                        .chosenProgram = model.chosenProgram()};
    if (const auto spans = spansAroundLastChange(watched.timeline);
        spans && watched.span.contains(spans->second.fromS)) {
        watched.compared = spans;
        watched.effect = effectBetween(watched.timeline, *spans, [this](TimeSpan span) {
            return live() != nullptr ? live()->loads.figuresIn(span) : std::map<std::string, double>();
        });
    }
    if (const WhatIfPanel* panel = monitor_->sidePanel().whatIf(); panel != nullptr && view_.following()) {
        watched.testedEffect = panel->testedEffect();
    }
    if (watched.testedEffect) {
        watched.compared.reset();
    }
    if (model.pinnedProgram() && view_.following() && !view_.marked()) {
        watched.pin = live()->pinning.inForce();
    }
    const std::string host = subject_.kind() == Subject::Kind::Remote ? subject_.remote()->host() : "";
    return [watched = std::move(watched), host](ReportText text) {
        text.otherHost = host;
        return monitorReport(watched, text);
    };
}

void MainWindow::hideTasks() {
    feed().hideTasks();
    monitor_->model().forgetEpisodes();
    monitor_->sidePanel().incidents().forget();
    monitor_->display();
    experiments_->resultView().hideCommands();
}

void MainWindow::saveScreenshot(const std::string& path) {
    QBuffer png;
    png.open(QIODevice::WriteOnly);
    grab().save(&png, "PNG");
    replaceFile(path, {png.data().data(), static_cast<std::size_t>(png.size())});
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::Close) {
        saveLayout();
        if (live() != nullptr) {
            live()->pinning.undo();
            checkup_->job()->stop();
        }
    } else if (event->type() == QEvent::WindowStateChange || event->type() == QEvent::Show) {
        QTimer::singleShot(0, this, &MainWindow::display);
    }
    return QMainWindow::event(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->acceptProposedAction();
    openDropped(*this, mapped(event->mimeData()->urls(),
                              [](const QUrl& url) { return QFile::encodeName(url.toLocalFile()).toStdString(); }));
}

bool MainWindow::focusNextPrevChild(bool forwards) {
    return moveFocusInReadingOrder(*this, forwards);
}

} // namespace turboscope
