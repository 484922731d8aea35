#include "window/main_menu.h"

#include "checkup/checkup_tab.h"
#include "experiments/experiments_tab.h"
#include "machine/core_groups.h"
#include "monitor/load_bar.h"
#include "monitor/monitor_tab.h"
#include "monitor/side/incident_list.h"
#include "state/checkup_job.h"
#include "state/qt_text.h"
#include "style/dialogs.h"
#include "window/file_commands.h"
#include "window/help.h"
#include "window/main_window.h"
#include "window/manual.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QFile>
#include <QInputDialog>
#include <QTimer>

namespace turboscope {
namespace {

QKeySequence numberedKeys(const char* modifiers, int number) {
    return {QString("%1+%2").arg(modifiers).arg(number)};
}

void addChoices(QMenu& menu, const QStringList& texts, int current, const std::function<void(int)>& choose) {
    auto* group = new QActionGroup(&menu);
    for (int i = 0; i < texts.size(); ++i) {
        QAction* action = group->addAction(menu.addAction(texts[i], [choose, i] { choose(i); }));
        action->setCheckable(true);
        action->setChecked(i == current);
    }
}

} // namespace

MainMenu::MainMenu(MainWindow& window, ExperimentsTab& experiments, AlertCenter* alerts)
    : QMenu(&window), window_(window), view_(window.view()), preferences_(window.preferences()) {
    addFileMenu();
    addViewMenu();
    addTimeMenu();
    addCoresMenu(experiments);
    if (alerts != nullptr) {
        addWatchMenu(*alerts);
    }
    QMenu& help = *addMenu("&Help");
    help.addAction("&Reading the figures", QKeySequence::HelpContents, [this] { showHelp(&window_); });
    help.addAction("The &manual", [this] { showManual(&window_); });
    if (window.subject().kind() == Subject::Kind::LiveMachine) {
        addOwnCost(window.live()->feed);
    }
    window.addAction(menuAction()); // Its keys then work while it is closed.
}

void MainMenu::addOwnCost(const LiveFeed& feed) {
    addSeparator();
    QAction* line = addAction(QString());
    line->setObjectName("ownCost");
    line->setEnabled(false);
    // From when the start, which costs more than minutes of watching, is over.
    QTimer::singleShot(2000, this, [this, line, &feed] {
        QElapsedTimer since;
        since.start();
        connect(this, &QMenu::aboutToShow, line, [line, &feed, since, before = threadCost() + feed.cost()] {
            const Cost now = threadCost() + feed.cost();
            const double seconds = std::max(static_cast<double>(since.elapsed()) / 1000, 1.0);
            line->setText(tr("Turboscope has used %1% of a CPU, and woken %2 times a second")
                              .arg(100 * (now.cpuS - before.cpuS) / seconds, 0, 'f', 1)
                              .arg((now.wakeUps - before.wakeUps) / seconds, 0, 'f', 0));
            line->setVisible(now.cpuS >= before.cpuS);
        });
    });
    line->setVisible(false);
}

/// A switch that is remembered under the name `setting`. `apply` is called when it leaves its initial state.
QAction* MainMenu::addSwitch(QMenu& menu, const QString& text, const QString& setting, bool initially,
                             const std::function<void(bool)>& apply) {
    QAction* action = menu.addAction(text);
    action->setObjectName(setting);
    action->setCheckable(true);
    action->setChecked(initially);
    connect(action, &QAction::toggled, this, apply);
    // Only the user's own choice is saved, and not what this desktop lacks today.
    connect(action, &QAction::triggered, this, [this, setting](bool on) { preferences_.set(setting, on); });
    action->setChecked(preferences_.get(setting, initially).toBool());
    return action;
}

void MainMenu::addFileMenu() {
    QMenu& menu = *addMenu("&File");
    menu.addAction("&Open…", QKeySequence::Open, [this] {
        openInNewWindow(window_, askWhatToOpen(&window_, "Open a recording, a check-up, a log or pasted output", {}));
    });
    menu.addAction("P&aste", QKeySequence::Paste, [this] { pasteIntoNewWindow(window_); })
        ->setStatusTip("Read the output of turbostat, cpupower or a benchmark from the clipboard");
    QMenu* recent = menu.addMenu("Open r&ecent");
    connect(&menu, &QMenu::aboutToShow, recent, [this, recent] {
        recent->clear();
        for (const QString& path : preferences_.get("recent").toStringList()) {
            recent->addAction(QString(path).replace('&', "&&"),
                              [this, path] { openInNewWindow(window_, QFile::encodeName(path).toStdString()); });
        }
        recent->setEnabled(!recent->isEmpty());
    });
    menu.addAction("Watch a&nother machine…", Qt::CTRL | Qt::Key_K, [this] { askForHostToWatch(window_); })
        ->setStatusTip("Follow a machine that has turboscope-cli, through your ssh");
    actions_.record = menu.addAction("&Record…", Qt::CTRL | Qt::Key_R, [this](bool on) {
        if (on) {
            actions_.record->setChecked(askToStartRecording(window_));
        } else {
            window_.live()->feed.stopRecording();
            window_.showNotice("The recording has ended.");
        }
    });
    actions_.record->setStatusTip("Save the history so far, and each new sample");
    actions_.record->setCheckable(true);
    actions_.record->setIconText("Record");
    actions_.record->setEnabled(window_.subject().kind() == Subject::Kind::LiveMachine);
    if (actions_.record->isEnabled()) {
        connect(&window_.live()->feed, &LiveFeed::recordingChanged, actions_.record, &QAction::setChecked);
    }
    menu.addSeparator();
    actions_.report =
        menu.addAction("Re&port…", Qt::Key_F9, [this] { (new ReportDialog(window_.reportMaker(), &window_))->show(); });
    actions_.report->setStatusTip("Make a page of what is in view, to save or post");
    actions_.report->setIconText("Report");
    menu.addAction("Save a &screenshot", Qt::Key_F12, [this] { saveScreenshotInPictures(window_); });
    menu.addAction("&Copy a screenshot", Qt::SHIFT | Qt::Key_F12, [this] {
        QApplication::clipboard()->setPixmap(window_.grab());
        window_.showNotice("Copied a screenshot.");
    });
    menu.addSeparator();
    menu.addAction("Close &window", QKeySequence::Close, &window_, &QWidget::close);
    menu.addAction("&Quit", Qt::CTRL | Qt::Key_Q, [] { QApplication::closeAllWindows(); });
}

void MainMenu::addViewMenu() {
    QMenu& menu = *addMenu("&View");
    menu.addAction("&Monitor", Qt::CTRL | Qt::Key_1, [this] { window_.showTab(Tab::Monitor); });
    menu.addAction("Chec&k-up", Qt::CTRL | Qt::Key_2, [this] { window_.showTab(Tab::Checkup); });
    menu.addAction("&Experiments", Qt::CTRL | Qt::Key_3, [this] { window_.showTab(Tab::Experiments); });
    menu.addAction("M&achine", Qt::CTRL | Qt::Key_4, [this] { window_.showTab(Tab::Machine); });
    menu.addSeparator();
    for (const ViewDefinition& view : monitorViews()) {
        menu.addAction(view.title, numberedKeys("Alt", view.number), [this, &view] {
            window_.showTab(Tab::Monitor);
            window_.showView(view);
        });
    }
    actions_.compact =
        menu.addAction("&Compact window", Qt::CTRL | Qt::Key_M, [this](bool on) { window_.setCompact(on); });
    actions_.compact->setCheckable(true);
    menu.addSeparator();
    addPanelCommands(menu);
    menu.addSeparator();
    addChartOptions(menu);
    addChoices(*menu.addMenu("&Theme"), {"&System", "&Light", "&Dark"}, static_cast<int>(preferences_.theme()),
               [this](int i) {
                   applyTheme(static_cast<ThemeChoice>(i));
                   preferences_.set("theme", i);
               });
}

void MainMenu::addPanelCommands(QMenu& menu) {
    const auto add = [&](const char* text, const QKeySequence& keys, const std::function<void(SidePanel&)>& act) {
        return menu.addAction(text, keys, [this, act] {
            window_.showTab(Tab::Monitor);
            act(window_.monitor().sidePanel());
        });
    };
    add("Wh&y?", Qt::Key_W, [](SidePanel& panel) { panel.showWhy(!panel.showsWhy()); });
    add("Pr&ograms panel", Qt::ALT | Qt::Key_8, [](SidePanel& panel) { panel.showPage(SidePage::Programs); });
    add("&Incidents", Qt::ALT | Qt::Key_5, [](SidePanel& panel) { panel.showPage(SidePage::Incidents); });
    add("&What if", Qt::ALT | Qt::Key_6, [](SidePanel& panel) {
        panel.showPage(SidePage::WhatIf);
    })->setVisible(window_.subject().allowsChanges());
    add("Show or close the side &panel", Qt::CTRL | Qt::Key_B,
        [](SidePanel& panel) { panel.setOpen(!panel.isOpen()); });
}

void MainMenu::addTimeMenu() {
    QMenu& menu = *addMenu("&Time");
    actions_.pause = menu.addAction("&Pause", Qt::Key_P, [this](bool paused) { view_.setFollowing(!paused); });
    actions_.pause->setStatusTip("Hold the charts still; sampling goes on");
    actions_.pause->setCheckable(true);
    connect(&view_, &ViewState::changed, this, [this] { actions_.pause->setChecked(!view_.following()); });
    const bool ofFile = window_.feed().isFinite();
    const auto addSpan = [&](const char* text, const QKeySequence& keys, double seconds) {
        menu.addAction(text, keys, [this, seconds] { view_.showLatest(seconds); });
    };
    addSpan(ofFile ? "Show a&ll" : "Back to &live", Qt::Key_L, ofFile ? wholeHistoryS : liveSpanS);
    menu.addSeparator();
    addSpan("The last &two minutes", Qt::Key_1, liveSpanS);
    addSpan("The last &hour", Qt::Key_2, hourSpanS);
    addSpan(ofFile ? "The whole &file" : "The last &day", Qt::Key_3, ofFile ? wholeHistoryS : daySpanS);
    menu.addSeparator();
    menu.addAction("&Earlier incident", Qt::Key_B, [this] { window_.monitor().sidePanel().incidents().step(false); });
    menu.addAction("&Next incident", Qt::Key_N, [this] { window_.monitor().sidePanel().incidents().step(true); });
    menu.addSeparator();
    const auto zoom = [this](double factor) {
        view_.zoom(factor, knownOr(view_.cursorS(), (view_.visible().fromS + view_.visible().toS) / 2));
    };
    menu.addAction("Zoom &in", Qt::Key_Plus, [zoom] { zoom(0.5); });
    menu.addAction("Zoom &out", Qt::Key_Minus, [zoom] { zoom(2); });
}

void MainMenu::addChartOptions(QMenu& menu) {
    const auto addOption = [this](QMenu& to, const char* text, const char* setting, bool ChartOptions::*option) {
        return addSwitch(to, text, setting, view_.chartOptions().*option,
                         [this, option](bool on) { view_.setChartOption(option, on); });
    };
    addOption(menu, "Time of &day on the axis", "timeOfDay", &ChartOptions::timeOfDay);
    QMenu& lines = *menu.addMenu("Clock c&hart");
    addChoices(lines, {"Clock while &busy", "A&verage clock", "Re&quested clock"}, 0,
               [this](int i) { view_.setChartOption(&ChartOptions::figure, static_cast<ClockFigure>(i)); });
    lines.addSeparator();
    addOption(lines, "Ma&gnify the turbo range", "magnifyTurbo", &ChartOptions::magnifyTurbo)->setShortcut(Qt::Key_T);
}

void MainMenu::addCoresMenu(ExperimentsTab& experiments) {
    QMenu& menu = *addMenu("&Cores");
    menu.addAction("Select &all", QKeySequence::SelectAll, [this] { view_.selectCpus(CpuScope::all()); });
    for (std::size_t kind = 0; kind < 3; ++kind) {
        QAction* action = menu.addAction(QString(), [this, kind] {
            view_.selectCpus(cpusWhere(window_.feed().timeline().machine->cpus, &Cpu::id,
                                       [kind](const Cpu& cpu) { return cpu.online && cpu.kind == kind; }));
        });
        action->setObjectName(QString("selectKind%1").arg(kind));
        connect(&menu, &QMenu::aboutToShow, action, [this, action, kind] {
            const auto& kinds = window_.feed().timeline().machine->kinds;
            action->setVisible(kinds.size() > 1 && kind < kinds.size());
            action->setText(kind < kinds.size()
                                ? tr("Select the %1 cores").arg(qs(printable(kinds[kind].name)).replace('&', "&&"))
                                : "");
        });
    }
    menu.addAction("Select by &list…", Qt::CTRL | Qt::Key_L, this, &MainMenu::askForCpus);
    if (window_.subject().kind() == Subject::Kind::LiveMachine) {
        menu.addSeparator();
        addLiveCommands(menu, *window_.live(), experiments);
    }
}

void MainMenu::askForCpus() {
    const std::vector<CoreGroup> groups = mainGroups(*window_.feed().timeline().machine);
    const QString list = QInputDialog::getText(&window_, "Select CPUs",
                                               groups.empty() ? "CPUs, such as 0,2-3:"
                                                              : "CPUs, such as 0,2-3, or a group, such as " +
                                                                    qs(groups.front().name) + ':');
    if (list.isEmpty()) {
        return;
    }
    try {
        const CpuSet cpus = parseCpus(*window_.feed().timeline().machine, list.toStdString());
        if (const CpuSet absent = without(cpus, window_.feed().timeline().machine->online()); !absent.empty()) {
            throw Error("Not online: {}.", describeCpus(absent));
        }
        view_.selectCpus(cpus);
    } catch (const Error& failure) {
        window_.showNotice(qs(failure.what()));
    }
}

void MainMenu::addLiveCommands(QMenu& menu, LiveMachine& live, ExperimentsTab& experiments) {
    int number = 0;
    for (const auto& [text, target] : {std::pair("Load &one core", LoadTarget::OneCore),
                                       {"Load all &cores", LoadTarget::AllCores},
                                       {"Load the s&elected cores", LoadTarget::Selected}}) {
        menu.addAction(text, numberedKeys("Ctrl+Alt", ++number),
                       [this, on = target] { window_.monitor().loadBar()->start(on); });
    }
    if (window_.subject().allowsChanges()) {
        menu.addAction("&Undo all changes", QKeySequence::Undo, [&live] {
            if (!live.experiment.running()) {
                live.pinning.undo();
                live.whatIf.revertAll();
            }
        });
    }
    menu.addAction("&Run a check-up", Qt::Key_F5, [this] { window_.startCheckup(); });
    menu.addAction("&Stop all loads, or the check-up", Qt::Key_Escape, [this, &live] {
        live.loads.stop(CpuScope::all());
        window_.checkup().job()->stop();
    });
    menu.addAction("Measure the &turbo limits", [this, &experiments] {
        window_.showTab(Tab::Experiments);
        experiments.runPreset("turbo-ladder");
    });
    QAction* passive = menu.addAction("&Passive: wake no other CPU", [&live](bool on) {
        live.session.setPassive(on);
        live.feed.reconfigure();
    });
    passive->setCheckable(true);
    passive->setChecked(live.session.samplerOptions().passive);
}

void MainMenu::addWatchMenu(AlertCenter& alerts) {
    QMenu& menu = *addMenu("&Watch");
    const bool hasTray = preferences_.enabled && QSystemTrayIcon::isSystemTrayAvailable();
    QAction* tray = addSwitch(menu, "Show the clock in the &tray", "trayIcon", false,
                              [&alerts](bool on) { alerts.showTrayIcon(on); });
    tray->setEnabled(hasTray);
    tray->setChecked(hasTray && preferences_.get("trayIcon", true).toBool());
    menu.addSeparator();
    addSwitch(menu, "Notify when the CPU is t&hrottled", "alertThrottled", false,
              [&alerts](bool on) { alerts.rules.throttling = on; });
    addSwitch(menu, "Notify when the clock is far lower after a &resume", "alertSlowResume", false,
              [&alerts](bool on) { alerts.rules.slowerAfterResume = on; });
    addSwitch(menu, "Notify when another program changes a &setting", "alertSettings", false,
              [&alerts](bool on) { alerts.reportsOutsideChanges = on; });
    QAction* slow = menu.addAction("Notify when busy cores stay under a &clock…");
    slow->setObjectName("alertSlowMhz");
    slow->setCheckable(true);
    const auto notifyUnder = [slow, &alerts](double mhz) {
        slow->setChecked(mhz > 0);
        alerts.rules.slowerThanMhz = mhz > 0 ? mhz : missing;
    };
    notifyUnder(preferences_.get("alertSlowMhz").toDouble());
    connect(slow, &QAction::triggered, this, [this, notifyUnder](bool on) {
        const int mhz = on ? askForSlowClock() : 0;
        notifyUnder(mhz);
        preferences_.set("alertSlowMhz", mhz);
    });
}

int MainMenu::askForSlowClock() {
    const double baseMhz = knownOr(window_.feed().timeline().machine->kinds.front().baseMhz, 2000);
    bool given = false;
    const int mhz =
        QInputDialog::getInt(&window_, "Notify of a low clock",
                             "When the busy cores stay under this many MHz:", qRound(baseMhz), 100, 10000, 100, &given);
    return given ? mhz : 0;
}

} // namespace turboscope
