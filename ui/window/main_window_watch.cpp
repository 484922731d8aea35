#include "machine/settings_differences.h"
#include "state/qt_text.h"
#include "window/compact_strip.h"
#include "window/main_window.h"
#include "window/tray_icon.h"

#include <QApplication>
#include <QInputDialog>
#include <QLayout>
#include <QMenuBar>
#include <QPushButton>
#include <QStatusBar>
#include <QTime>
#include <QTimer>

// What a window that is left open all day needs: a compact form, a tray icon and alerts.

namespace turboscope {

void MainWindow::setCompact(bool compact) {
    compact_->setChecked(compact);
    if (compact != compactPage_->isHidden()) {
        return;
    }
    const bool wasVisible = isVisible();
    fullGeometry_ = compact ? saveGeometry() : fullGeometry_;
    for (QWidget* part : std::initializer_list<QWidget*>{fullPage_, menuBar(), statusBar()}) {
        part->setVisible(!compact);
    }
    compactPage_->setVisible(compact);
    setWindowFlag(Qt::WindowStaysOnTopHint, compact); // This hides the window.
    centralWidget()->layout()->activate();
    layout()->activate();
    if (compact) {
        setWindowState(Qt::WindowNoState);
        resize(compactPage_->minimumSizeHint());
    } else {
        restoreGeometry(fullGeometry_);
    }
    setVisible(wasVisible);
}

bool MainWindow::showTrayIcon(bool show) {
    if (show && tray_ == nullptr && QSystemTrayIcon::isSystemTrayAvailable()) {
        tray_ = new TrayIcon(this);
        connect(tray_, &TrayIcon::toggleRequested, this,
                [this] { isVisible() && !isMinimized() ? hide() : showNormal(); });
        connect(tray_, &QSystemTrayIcon::messageClicked, this, &MainWindow::revealLastAlert);
        tray_->show();
    } else if (!show) {
        delete std::exchange(tray_, nullptr);
    }
    return tray_ != nullptr;
}

void MainWindow::addWatchMenu() {
    QMenu& menu = *menuBar()->addMenu(tr("&Watch"));
    const bool hasTray = options_.remembers && QSystemTrayIcon::isSystemTrayAvailable();
    QAction* tray =
        addSwitch(menu, tr("Show the clock in the &tray"), "trayIcon", false, [this](bool on) { showTrayIcon(on); });
    tray->setEnabled(hasTray);
    tray->setChecked(hasTray && remembered("trayIcon", true).toBool());
    menu.addSeparator();
    addSwitch(menu, tr("Notify when the CPU is t&hrottled"), "alertThrottled", false,
              [this](bool on) { alertRules_.throttling = on; });
    addSwitch(menu, tr("Notify when another program changes a &setting"), "alertSettings", false, [this](bool on) {
        alertOnSettings_ = on;
    })->setObjectName("alertSettings");
    QAction* slow = menu.addAction(tr("Notify when busy cores stay under a &clock…"));
    slow->setCheckable(true);
    const double keptMhz = remembered("alertSlowMhz", 0).toDouble();
    alertRules_.slowerThanMhz = keptMhz > 0 ? keptMhz : missing;
    slow->setChecked(keptMhz > 0);
    connect(slow, &QAction::triggered, this, [this, slow] { askForSlowClock(*slow); });
    connect(&live_->whatIf, &WhatIf::changed, this, [this] {
        Strings inForce;
        for (const ChangeInForce& each : live_->whatIf.changes()) {
            inForce.push_back(describeChange(each.change));
        }
        if (inForce != std::exchange(ownChanges_, inForce)) {
            sinceOwnChange_.start();
        }
    });
    connect(&live_->experiment, &ExperimentRun::finished, this, [this] { sinceOwnChange_.start(); });
}

void MainWindow::askForSlowClock(QAction& action) {
    const double baseMhz = knownOr(feed().timeline().machine->kinds.front().baseMhz, 2000);
    bool given = false;
    const int mhz = !action.isChecked() ? 0
                                        : QInputDialog::getInt(this, tr("Notify of a low clock"),
                                                               tr("When the busy cores stay under this many MHz:"),
                                                               qRound(baseMhz), 100, 10000, 100, &given);
    action.setChecked(given);
    alertRules_.slowerThanMhz = given ? static_cast<double>(mhz) : missing;
    remember("alertSlowMhz", given ? mhz : 0);
}

void MainWindow::watchForAlerts() {
    constexpr qint64 ownChangeShowsWithinMs = 5000;
    const Timeline& timeline = feed().timeline();
    for (const Alert& alert : alertWatch_.update(timeline, alertRules_)) {
        announce(alert);
    }
    const SettingsPtr before = std::exchange(watchedSettings_, timeline.settings);
    if (!alertOnSettings_ || !before || before == timeline.settings) {
        return;
    }
    const Strings differences = describeDifferences(listSettings(onCpusSharedWith(*before, *timeline.settings)),
                                                    listSettings(onCpusSharedWith(*timeline.settings, *before)));
    const double nowS = timeline.history.extent().toS;
    // The monitor may see a change of our own a moment before we are told that it is done.
    QTimer::singleShot(1500, this, [this, differences, nowS] {
        const bool ours = live_->experiment.running() ||
                          (sinceOwnChange_.isValid() && sinceOwnChange_.elapsed() < ownChangeShowsWithinMs);
        if (!ours && !differences.empty()) {
            announce({{nowS - 2, nowS + 1},
                      tr("A setting was changed from outside: %1.").arg(qs(join(differences, "; "))).toStdString()});
        }
    });
}

void MainWindow::announce(const Alert& alert) {
    const QString text = qs(printable(alert.text));
    lastAlert_ = alert.span;
    showNotice(QTime::currentTime().toString("HH:mm:ss  ") + text);
    showAlert_->show();
    if (tray_ != nullptr) {
        tray_->showMessage(tr("Turboscope"), QString(text).remove('<'), QSystemTrayIcon::Warning);
    } else {
        QApplication::alert(this);
    }
}

void MainWindow::revealLastAlert() {
    setCompact(false);
    showTab(Tab::Monitor);
    if (!isVisible() || isMinimized()) {
        showNormal();
    }
    activateWindow();
    view_.reveal(lastAlert_);
}

} // namespace turboscope
