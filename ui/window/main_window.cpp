#include "window/main_window.h"

#include "experiments/experiments_tab.h"
#include "experiments/result_view.h"
#include "files/input_files.h"
#include "files/redaction.h"
#include "machine/summary.h"
#include "monitor/explain_bar.h"
#include "monitor/monitor_tab.h"
#include "report/section_view.h"
#include "samples/sample_mean.h"
#include "state/last_resort.h"
#include "state/qt_text.h"
#include "state/remote_feed.h"
#include "style/fitting_label.h"
#include "style/keyboard_focus.h"
#include "style/widgets.h"
#include "window/compact_strip.h"
#include "window/tray_icon.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QComboBox>
#include <QDropEvent>
#include <QFileInfo>
#include <QLabel>
#include <QMimeData>
#include <QProgressBar>
#include <QPushButton>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>
#include <QTabBar>
#include <QTabWidget>
#include <QTimer>

namespace turboscope {
namespace {

QPushButton* buttonFor(QAction& action, const char* name) {
    const QString keys = action.shortcut().toString(QKeySequence::NativeText);
    auto* button = makeButton(action.iconText(), name, QString("%1 (%2)").arg(action.statusTip(), keys));
    button->setCheckable(action.isCheckable());
    QObject::connect(button, &QPushButton::clicked, &action, &QAction::trigger);
    QObject::connect(&action, &QAction::toggled, button, &QPushButton::setChecked);
    // A toggle that was turned down, such as a cancelled recording, must show so.
    QObject::connect(button, &QPushButton::clicked, button,
                     [button, &action] { button->setChecked(action.isChecked()); });
    return button;
}

} // namespace

MainWindow::MainWindow(std::unique_ptr<Session> session, const WindowOptions& options)
    : options_(options), session_(std::move(session)) {
    if (session_->live()) {
        options_.intervalS = options.intervalS.value_or(
            std::clamp(knownOr(remembered("interval", 1).toDouble(), 1), shortestIntervalS, longestIntervalS));
        live_ = std::make_unique<LiveMachine>(*session_, *options_.intervalS);
    } else {
        stored_ = std::make_unique<Feed>();
        const MachinePtr machine = session_->describe();
        stored_->push(machine);
        stored_->push(std::make_shared<const Settings>(session_->settings(*machine)));
        stored_->publish();
    }
    build();
    showTab(live_ ? Tab::Monitor : Tab::Machine);
}

MainWindow::MainWindow(const std::string& path, const WindowOptions& options, std::optional<std::string> text)
    : options_(options),
      fileName_(path == "-" ? tr("standard input") : qs(printable(QFileInfo(qs(path)).fileName().toStdString()))) {
    if (!text) {
        protectInput(path);
    }
    auto file = std::make_unique<FileFeed>(path, std::move(text));
    FileFeed& reading = *file;
    stored_ = std::move(file);
    if (path != "-") {
        view_.showAll();
    }
    build();
    followFile(reading);
}

MainWindow::MainWindow(ComparedFiles files, const CompareOptions& comparing, const WindowOptions& options)
    : options_(options), stored_(std::make_unique<Feed>()) {
    build();
    showComparison(std::move(files), comparing);
}

MainWindow::~MainWindow() {
    delete centralWidget(); // Its widgets refer to our members.
}

void MainWindow::build() {
    setAcceptDrops(true);
    setWindowIcon(QIcon(":/icons/turboscope.svg"));
    monitor_ = new MonitorTab(feed(), view_, live(), live_ && live_->session.readOnly());
    experiments_ = new ExperimentsTab(live(), live_ && live_->session.readOnly());
    machine_ = new SectionView(tr("Machine"), 2);
    tabs_ = new QTabWidget;
    tabs_->addTab(monitor_, tr("Monitor"));
    tabs_->addTab(experiments_, tr("Experiments"));
    tabs_->addTab(machine_, tr("Machine"));
    message_ = new FittingLabel;
    message_->setObjectName("message");
    message_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    message_->setIndent(8);
    cost_ = makeLabel({}, "muted");
    cost_->setObjectName("ownCost");
    cost_->setContentsMargins(0, 0, 8, 0);
    cost_->setToolTip(
        plainTip(tr("What the window, the sampler and the helper cost together. Workloads are not counted.")));
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(message_, 1);
    statusBar()->addPermanentWidget(showAlert_ = makeButton(tr("Show that moment"), "showAlert", {}));
    showAlert_->hide();
    connect(showAlert_, &QPushButton::clicked, this, &MainWindow::revealLastAlert);
    statusBar()->addPermanentWidget(cost_);
    compactPage_ = new CompactStrip;
    addFileMenu();
    addViewMenu();
    addToolsMenu();

    auto* layout = new QVBoxLayout(fullPage_ = new QWidget);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(makeHeader());
    layout->addWidget(tabs_, 1);
    auto* central = new QWidget;
    auto* pages = new QVBoxLayout(central);
    pages->setContentsMargins(0, 0, 0, 0);
    pages->addWidget(fullPage_);
    pages->addWidget(compactPage_);
    compactPage_->hide();
    setCentralWidget(central);
    resizeWithinScreen(*this, {1280, 760});
    restoreGeometry(remembered("geometry").toByteArray());
    if (live_) {
        monitor_->splitter().restoreState(remembered("panelWidth").toByteArray());
    }

    // Wakers are counted only when they are asked for, so a window never starts with them by itself.
    const auto lastView = coreViewNames.find(remembered("view").toString().toStdString());
    showView(lastView && lastView != CoreView::Wakers ? *lastView : CoreView::Lanes);
    connect(compactPage_, &CompactStrip::fullWindowRequested, this, [this] { setCompact(false); });
    connect(&feed(), &Feed::changed, this, &MainWindow::display);
    connect(&feed(), &Feed::message, this, &MainWindow::showNotice);
    // Queued, since the failure may come from the middle of a layout or a paint.
    connect(
        &LastResort::instance(), &LastResort::caught, this,
        [this](const QString& failure) { showNotice(sentence(failure.toStdString())); }, Qt::QueuedConnection);
    connect(&experiments_->resultView(), &ResultView::message, this, &MainWindow::showNotice);
    connect(experiments_, &ExperimentsTab::winnerTried, this, [this] {
        showTab(Tab::Monitor);
        monitor_->showWhatIf(true);
    });
    connect(monitor_, &MonitorTab::message, this, &MainWindow::showNotice);
    connect(monitor_, &MonitorTab::measureRequested, this, [this](const Plan& plan) {
        showTab(Tab::Experiments);
        experiments_->open(plan);
    });
    display();
}

QWidget* MainWindow::makeHeader() {
    auto* header = new QWidget;
    auto* row = new QHBoxLayout(header);
    row->setContentsMargins(10, 4, 10, 0);
    row->addWidget(title_ = new FittingLabel("title"));
    row->addWidget(summary_ = new FittingLabel("muted"), 1);
    row->addWidget(source_ = new FittingLabel("badge"));
    title_->setObjectName("title");
    summary_->setIndent(6);
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    source_->setObjectName("source");
    if (live_) {
        auto* interval = new QComboBox;
        interval->setObjectName("interval");
        interval->setAccessibleName(tr("Interval"));
        interval->setToolTip(tr("Time between samples"));
        for (const double seconds : std::set<double>{0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, *options_.intervalS}) {
            interval->addItem(QString::number(seconds) + " s", seconds);
        }
        interval->setCurrentIndex(interval->findData(*options_.intervalS));
        connect(interval, &QComboBox::currentIndexChanged, this, [this, interval] {
            live_->feed.setInterval(interval->currentData().toDouble());
            remember("interval", interval->currentData());
        });
        row->addWidget(interval);
    }
    if (feed().isLive()) {
        row->addWidget(buttonFor(*pause_, "pause"));
    }
    if (live_) {
        row->addWidget(buttonFor(*record_, "record"));
    }
    row->addWidget(buttonFor(*report_, "report"));
    return header;
}

void MainWindow::followFile(FileFeed& file) {
    auto* progress = new QProgressBar;
    auto* cancel = makeButton(tr("Cancel"), "cancelOpen", tr("Stop reading, and keep what has been read."));
    progress->setAccessibleName(tr("Reading the file"));
    progress->setFixedWidth(200);
    statusBar()->addPermanentWidget(progress);
    statusBar()->addPermanentWidget(cancel);
    progress->setVisible(file.path() != "-");
    cancel->setVisible(file.path() != "-");
    connect(cancel, &QPushButton::clicked, &file, &FileFeed::cancel);
    connect(&file, &Feed::changed, progress, [progress, &file] { progress->setValue(qRound(100 * file.fraction())); });
    connect(&file, &FileFeed::finished, this,
            [this, progress, cancel, &file](const QString& failure, const QString& warnings) {
                progress->hide();
                cancel->hide();
                const bool numbers = !failure.isEmpty() && showIfNumbers(file);
                QString trouble = numbers ? "" : failure;
                if (const auto result = file.result()) {
                    try {
                        experiments_->resultView().display({comparedFileOf(*result)});
                    } catch (const std::exception& error) {
                        trouble = qs(error.what());
                        experiments_->resultView().showText(sentence(error.what()) + '.');
                    }
                    showTab(Tab::Experiments);
                }
                showNotice(trouble.isEmpty() ? warnings : trouble);
                if (failure.isEmpty() && !file.result() && feed().timeline().history.all().empty()) {
                    findChild<ExplainBar*>()->toggleDetails(); // Settings alone leave the charts empty.
                }
                Q_EMIT fileRead(trouble, warnings);
            });
}

void MainWindow::showComparison(ComparedFiles files, const CompareOptions& comparing) {
    QStringList names;
    for (const ComparedFile& file : files) {
        names.push_back(qs(printable(QFileInfo(qs(file.path)).fileName().toStdString())));
    }
    experiments_->resultView().display(std::move(files), comparing);
    comparisonTitle_ = tr("Comparison");
    title_->setTexts({comparisonTitle_});
    summary_->setTexts({names.join("  ·  "), tr("%1 files").arg(names.size()), ""});
    setWindowTitle(names.join(", ") + " - Turboscope");
    source_->hide();
    showTab(Tab::Experiments);
    tabs_->tabBar()->hide();
    for (const Tab other : {Tab::Monitor, Tab::Machine}) {
        tabs_->setTabEnabled(static_cast<int>(other), false);
    }
}

bool MainWindow::showIfNumbers(const FileFeed& file) {
    const std::string& path = file.path();
    try {
        if (const auto& text = file.text()) {
            LineReader lines = LineReader::fromText(path, *text);
            showComparison({{.name = path, .content = readNumberSets(lines), .path = path}}, {});
            return true;
        }
        if (!isStream(path) && feed().timeline().history.all().empty()) {
            showComparison(readComparedFiles({path}), {});
            return true;
        }
    } catch (const Error&) {
        // The failure to read it as a log is the one to tell.
    }
    return false;
}

void MainWindow::display() {
    if (!comparisonTitle_.isEmpty()) {
        return;
    }
    const Timeline& timeline = feed().timeline();
    const Machine& machine = *timeline.machine;
    view_.setExtent(timeline.history.extent());
    if (live_) {
        watchForAlerts();
    }
    if (tray_ != nullptr) {
        tray_->display(timeline);
    }
    if (described_ != std::pair(timeline.machine, timeline.settings)) {
        described_ = {timeline.machine, timeline.settings};
        const QString title = qs(machineTitle(machine));
        // Another machine is named first, so that it never passes for this one.
        const bool remote = qobject_cast<const RemoteFeed*>(&feed()) != nullptr;
        title_->setTexts({!remote ? title : machine.cpus.empty() ? fileName_ : fileName_ + ": " + title});
        QStringList parts{remote && machine.cpus.empty() ? "" : qs(topologySummary(machine)), qs(clockSummary(machine)),
                          remote ? "" : fileName_};
        parts.removeAll("");
        summary_->setTexts({parts.join("  ·  "), parts.mid(0, 2).join("  ·  "), parts.value(0), ""});
        QStringList names{fileName_, remote && machine.cpus.empty() ? "" : title, "Turboscope"};
        names.removeAll("");
        setWindowTitle(names.join(" - "));
        machine_->display(machineSections(machine, *timeline.settings));
    }
    if (isMinimized() || !isVisible()) {
        return;
    }
    if (compactPage_->isVisible()) {
        compactPage_->display(timeline, monitor_->ratedMhz(), feed().isLive());
        return;
    }
    presentSource();
    monitor_->display();
    presentCost();
}

void MainWindow::presentSource() {
    const Machine& machine = *feed().timeline().machine;
    const SamplePtr latest = feed().timeline().history.latest();
    if (latest && latest->gap) {
        return;
    }
    const ClockSource source = latest ? meanOverAll(*latest).source : ClockSource::None;
    const bool authenticationHelps = live_ && !machine.privileged && machine.identity.has("aperfmperf");
    const QString spot = tr("Clock: spot readings");
    source_->setTexts(
        machine.simulated()                 ? QStringList{tr("Demo, not this machine"), tr("Demo")}
        : machine.origin == Origin::Capture ? QStringList{tr("A capture")}
        : source == ClockSource::None       ? QStringList{tr("No clock")}
        : coversInterval(source)
            ? QStringList{tr("Clock: exact means"), tr("Exact")}
            : QStringList{authenticationHelps ? tr("%1. Unlock for exact means").arg(spot) : spot, spot, tr("Spot")});
    source_->setToolTip(plainTip(tr("Clocks come from %1.").arg(qs(describeSource(source)))));
    source_->setVisible(latest || machine.origin == Origin::Capture || machine.simulated());
}

void MainWindow::presentCost() {
    constexpr qint64 periodMs = 2900;
    if (!live_ || feed().timeline().history.all().empty() ||
        (sinceCost_.isValid() && sinceCost_.elapsed() < periodMs)) {
        return;
    }
    const Cost before = std::exchange(lastCost_, threadCost() + live_->feed.cost());
    if (sinceCost_.isValid() && lastCost_.cpuS >= before.cpuS) {
        const double seconds = static_cast<double>(sinceCost_.elapsed()) / 1000;
        cost_->setText(tr("Turboscope uses %1% of a CPU, and wakes %2 times a second")
                           .arg(100 * (lastCost_.cpuS - before.cpuS) / seconds, 0, 'f', 1)
                           .arg((lastCost_.wakeUps - before.wakeUps) / seconds, 0, 'f', 0));
    }
    sinceCost_.start();
}

void MainWindow::showNotice(const QString& text) {
    showAlert_->hide();
    message_->setTexts({qs(printable(redacted(text.toStdString(), TextKind::Prose)))});
    message_->setToolTip(plainTip(text));
}

void MainWindow::showTab(Tab tab) {
    if (tabs_->isTabVisible(static_cast<int>(tab))) {
        tabs_->setCurrentIndex(static_cast<int>(comparisonTitle_.isEmpty() ? tab : Tab::Experiments));
    }
}

void MainWindow::showView(CoreView view) {
    monitor_->views().choose(view);
}

void MainWindow::setRatedClock(double mhz) {
    monitor_->setRatedClock(mhz);
}

ReportMaker MainWindow::reportMaker() const {
    if (auto maker = experiments_->resultView().reportMaker(); maker && tabs_->currentWidget() == experiments_) {
        return maker;
    }
    const auto* remote = qobject_cast<const RemoteFeed*>(&feed());
    return [timeline = feed().timeline(), span = view_.marked().value_or(view_.visible()),
            cpus = monitor_->views().chosen() == CoreView::Lanes && live_ ? CpuScope::all() : view_.cpus(),
            ratedMhz = monitor_->ratedMhz(), host = remote != nullptr ? remote->host() : ""](ReportText text) {
        text.otherHost = host;
        return std::make_unique<Report>(timeline, span, cpus, text, ratedMhz);
    };
}

void MainWindow::hideTasks() {
    feed().hideTasks();
    experiments_->resultView().hideCommands();
}

void MainWindow::saveScreenshot(const std::string& path) {
    QBuffer png;
    png.open(QIODevice::WriteOnly);
    grab().save(&png, "PNG");
    replaceFile(path, {png.data().data(), static_cast<std::size_t>(png.size())});
}

QVariant MainWindow::remembered(const QString& key, const QVariant& fallback) const {
    return options_.remembers ? QSettings().value(key, fallback) : fallback;
}

void MainWindow::remember(const QString& key, const QVariant& value) const {
    if (options_.remembers) {
        QSettings().setValue(key, value);
    }
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::DragEnter || event->type() == QEvent::Drop) {
        auto* drop = static_cast<QDropEvent*>(event);
        for (const QUrl& url : drop->mimeData()->urls()) {
            if (url.isLocalFile()) {
                drop->acceptProposedAction();
                event->type() == QEvent::Drop ? openFile(QFile::encodeName(url.toLocalFile()).toStdString()) : void();
            }
        }
        return true;
    }
    if (event->type() == QEvent::Close) {
        remember("geometry", compactPage_->isHidden() ? saveGeometry() : fullGeometry_);
        remember("view", qs(coreViewNames.of(monitor_->views().chosen())));
        if (live_) {
            remember("panelWidth", monitor_->splitter().saveState());
        }
    } else if (event->type() == QEvent::WindowStateChange || event->type() == QEvent::Show) {
        QTimer::singleShot(0, this, &MainWindow::display);
    }
    return QMainWindow::event(event);
}

bool MainWindow::focusNextPrevChild(bool forwards) {
    return moveFocusInReadingOrder(*this, forwards);
}

} // namespace turboscope
