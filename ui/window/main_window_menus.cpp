#include "experiments/experiments_tab.h"
#include "monitor/load_bar.h"
#include "monitor/monitor_tab.h"
#include "monitor/views/chart_stack.h"
#include "state/qt_text.h"
#include "style/file_dialogs.h"
#include "style/theme.h"
#include "what_if/what_if_panel.h"
#include "window/compact_strip.h"
#include "window/help.h"
#include "window/main_window.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QInputDialog>
#include <QMenuBar>
#include <QStandardPaths>

namespace turboscope {
namespace {

QAction* addCommand(QMenu& menu, const QString& text, const QKeySequence& keys, const std::function<void()>& run,
                    const QString& tip = {}) {
    QAction* action = menu.addAction(text);
    action->setShortcut(keys);
    action->setStatusTip(tip);
    QObject::connect(action, &QAction::triggered, action, run);
    return action;
}

void addChoices(QMenu& menu, const QStringList& texts, int current, const std::function<void(int)>& choose) {
    auto* group = new QActionGroup(&menu);
    for (int i = 0; i < texts.size(); ++i) {
        QAction* action = group->addAction(addCommand(menu, texts[i], {}, [choose, i] { choose(i); }));
        action->setCheckable(true);
        action->setChecked(i == current);
    }
}

} // namespace

QAction* MainWindow::addSwitch(QMenu& menu, const QString& text, const QString& setting, bool initially,
                               const std::function<void(bool)>& apply) {
    QAction* action = menu.addAction(text);
    action->setCheckable(true);
    action->setChecked(initially);
    connect(action, &QAction::toggled, this, [this, setting, apply](bool on) {
        apply(on);
        remember(setting, on);
    });
    action->setChecked(remembered(setting, initially).toBool());
    return action;
}

void MainWindow::addFileMenu() {
    QMenu& menu = *menuBar()->addMenu(tr("&File"));
    addCommand(menu, tr("&Open…"), QKeySequence::Open,
               [this] { openFile(askWhatToOpen(this, tr("Open a recording, a log or pasted output"), {})); });
    addCommand(
        menu, tr("P&aste"), QKeySequence::Paste, [this] { paste(); },
        tr("Read the output of turbostat, cpupower or a benchmark from the clipboard"));
    QMenu* recent = menu.addMenu(tr("Open r&ecent"));
    connect(&menu, &QMenu::aboutToShow, recent, [this, recent] {
        recent->clear();
        for (const QString& path : remembered("recent").toStringList()) {
            addCommand(*recent, QString(path).replace('&', "&&"), {},
                       [this, path] { openFile(QFile::encodeName(path).toStdString()); });
        }
        recent->setEnabled(!recent->isEmpty());
    });
    addCommand(
        menu, tr("Watch a&nother machine…"), Qt::CTRL | Qt::Key_K, [this] { askForHost(); },
        tr("Follow a machine that has turboscope-cli, through your ssh"));
    record_ = addCommand(
        menu, tr("&Record…"), Qt::CTRL | Qt::Key_R, [this] { toggleRecording(record_->isChecked()); },
        tr("Save the history so far, and each new sample"));
    record_->setCheckable(true);
    record_->setIconText(tr("Record"));
    record_->setEnabled(live_ != nullptr);
    if (live_) {
        connect(&live_->feed, &LiveFeed::recordingChanged, record_, &QAction::setChecked);
    }
    menu.addSeparator();
    report_ = addCommand(
        menu, tr("Re&port…"), Qt::Key_F9, [this] { (new ReportDialog(reportMaker(), this))->show(); },
        tr("Make a page of what is in view, to save or post"));
    report_->setIconText(tr("Report"));
    addCommand(menu, tr("Save a &screenshot"), Qt::Key_F12, [this] { quickScreenshot(); });
    addCommand(menu, tr("&Copy a screenshot"), Qt::SHIFT | Qt::Key_F12, [this] {
        QApplication::clipboard()->setPixmap(grab());
        showNotice(tr("Copied a screenshot."));
    });
    menu.addSeparator();
    addCommand(menu, tr("Close &window"), QKeySequence::Close, [this] { close(); });
    addCommand(menu, tr("&Quit"), Qt::CTRL | Qt::Key_Q, QApplication::closeAllWindows);
}

void MainWindow::paste() {
    const QString text = QApplication::clipboard()->text();
    if (text.trimmed().isEmpty()) {
        showNotice(tr("The clipboard holds no text."));
        return;
    }
    auto* window = new MainWindow("clipboard", options_, text.toStdString());
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->show();
}

void MainWindow::addViewMenu() {
    QMenu& menu = *menuBar()->addMenu(tr("&View"));
    const QStringList tabNames{tr("&Monitor"), tr("&Experiments"), tr("M&achine")};
    for (int i = 0; i < tabNames.size(); ++i) {
        addCommand(menu, tabNames[i], QKeySequence(QString("Ctrl+%1").arg(i + 1)),
                   [this, i] { showTab(static_cast<Tab>(i)); });
    }
    menu.addSeparator();
    const QStringList viewTitles{tr("La&nes"), tr("Line&s"), tr("Ta&ble"), tr("Wa&kers")};
    for (int i = 0; i < viewTitles.size(); ++i) {
        addCommand(menu, viewTitles[i], QKeySequence(QString("Alt+%1").arg(i + 1)), [this, i] {
            showTab(Tab::Monitor);
            showView(static_cast<CoreView>(i));
        });
    }
    compact_ =
        addCommand(menu, tr("&Compact window"), Qt::CTRL | Qt::Key_M, [this] { setCompact(compactPage_->isHidden()); });
    compact_->setCheckable(true);
    addAction(compact_); // Its key must work while the menu bar is hidden.
    menu.addSeparator();
    pause_ = addCommand(
        menu, tr("&Pause"), Qt::Key_P, [this] { view_.setFollowing(!pause_->isChecked()); },
        tr("Hold the charts still; sampling goes on"));
    pause_->setCheckable(true);
    connect(&view_, &ViewState::changed, pause_, [this] { pause_->setChecked(!view_.following()); });
    addCommand(menu, feed().isLive() ? tr("Back to &live") : tr("Show a&ll"), Qt::Key_L, [this] {
        view_.mark(std::nullopt);
        view_.setFollowing(true);
    });
    const auto zoom = [this](double factor) {
        view_.zoom(factor, knownOr(view_.cursorS(), (view_.visible().fromS + view_.visible().toS) / 2));
    };
    addCommand(menu, tr("Zoom &in"), Qt::Key_Plus, [zoom] { zoom(0.5); });
    addCommand(menu, tr("Zoom &out"), Qt::Key_Minus, [zoom] { zoom(2); });
    menu.addSeparator();
    ChartStack& charts = monitor_->views().charts();
    const auto redrawing = [this](auto apply) {
        return [this, apply](auto value) {
            apply(value);
            monitor_->display();
        };
    };
    addSwitch(menu, tr("Time of &day on the axis"), "timeOfDay", true,
              redrawing([&charts](bool on) { charts.showTimeOfDay(on); }));
    QMenu& lines = *menu.addMenu(tr("In the lines &view"));
    addChoices(lines, {tr("Clock while &busy"), tr("A&verage clock"), tr("Re&quested clock")}, 0,
               redrawing([&charts](int i) { charts.setFigure(static_cast<ClockFigure>(i)); }));
    lines.addSeparator();
    addSwitch(lines, tr("Ma&gnify the turbo range"), "magnifyTurbo", false,
              redrawing([&charts](bool on) { charts.magnifyTurbo(on); }))
        ->setShortcut(Qt::Key_T);
    addSwitch(lines, tr("C-states &reached as well as asked for"), "secondResidency", true,
              redrawing([&charts](bool on) { charts.showSecondResidency(on); }));
    addSwitch(menu, tr("&What-if panel"), "whatIf", true, [this](bool on) {
        monitor_->showWhatIf(on);
    })->setVisible(live_ && !live_->session.readOnly());
    addChoices(*menu.addMenu(tr("&Theme")), {tr("&System"), tr("&Light"), tr("&Dark")}, remembered("theme").toInt(),
               [this](int i) {
                   applyTheme(static_cast<ThemeChoice>(i));
                   remember("theme", i);
               });
}

void MainWindow::addToolsMenu() {
    QMenu& menu = *menuBar()->addMenu(tr("&Cores"));
    addCommand(menu, tr("Select &all"), QKeySequence::SelectAll, [this] { view_.selectCpus(CpuScope::all()); });
    addCommand(menu, tr("Select &one per core"), {}, [this] { monitor_->views().selectOnePerCore(); });
    addCommand(menu, tr("Select by &list…"), Qt::CTRL | Qt::Key_L, [this] {
        const QString list = QInputDialog::getText(this, tr("Select CPUs"), tr("CPUs, such as 0,2-3:"));
        if (list.isEmpty()) {
            return;
        }
        try {
            const CpuSet cpus = parseCpuList(list.toStdString());
            const CpuSet absent = without(cpus, feed().timeline().machine->online());
            absent.empty() ? view_.selectCpus(cpus) : showNotice(tr("Not online: %1.").arg(qs(describeCpus(absent))));
        } catch (const Error& failure) {
            showNotice(qs(failure.what()));
        }
    });
    if (live_) {
        menu.addSeparator();
        int key = 0;
        for (const Workload& workload : LoadBar::workloads()) {
            addCommand(menu, tr("Test load: %1").arg(qs(workload.title)),
                       QKeySequence(QString("Ctrl+Alt+%1").arg(++key)), [this, name = std::string(workload.name)] {
                           if (monitor_->loadBar()->isEnabled()) {
                               monitor_->loadBar()->startWorkload(name);
                           }
                       });
        }
        if (WhatIfPanel* panel = monitor_->whatIfPanel()) {
            addCommand(menu, tr("&Undo all changes"), QKeySequence::Undo, [panel] {
                if (panel->isEnabled()) {
                    panel->undoAll();
                }
            });
        }
        addCommand(menu, tr("&Stop all loads"), Qt::Key_Escape, [this] { live_->loads.stop(CpuScope::all()); });
        addCommand(menu, tr("Measure the &turbo ladder"), {}, [this] {
            showTab(Tab::Experiments);
            experiments_->runPreset("turbo-ladder");
        });
        QAction* passive = menu.addAction(tr("&Passive: wake no other CPU"));
        passive->setCheckable(true);
        passive->setChecked(session_->samplerOptions().passive);
        connect(passive, &QAction::toggled, this, [this](bool on) {
            session_->setPassive(on);
            live_->feed.reconfigure();
        });
        addWatchMenu();
    }
    addCommand(*menuBar()->addMenu(tr("&Help")), tr("&Reading the figures"), QKeySequence::HelpContents,
               [this] { showHelp(this); });
}

void MainWindow::openFile(const std::string& path) {
    constexpr int mostRecent = 8;
    if (path.empty()) {
        return;
    }
    QStringList recent = remembered("recent").toStringList();
    recent.prepend(QFileInfo(QFile::decodeName(path.c_str())).absoluteFilePath());
    recent.removeDuplicates();
    remember("recent", recent.mid(0, mostRecent));
    // In a window of its own, so that loads, changes and a recording here go on.
    auto* window = new MainWindow(path, options_);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->show();
}

void MainWindow::toggleRecording(bool on) {
    if (!on) {
        live_->feed.stopRecording();
        showNotice(tr("The recording has ended."));
    } else if (const std::string path = askWhereToSave(this, tr("Record to"), datedName(), {"tscope"}); !path.empty()) {
        showNotice(tr("Recording to %1").arg(qs(path)));
        live_->feed.startRecording(path);
    } else {
        record_->setChecked(false);
    }
}

void MainWindow::quickScreenshot() {
    const QDir pictures(QStandardPaths::writableLocation(QStandardPaths::PicturesLocation));
    const QString stem = (pictures.exists() ? pictures : QDir::home()).filePath(datedName());
    QString path = stem + ".png";
    for (int copy = 2; QFile::exists(path); ++copy) {
        path = stem + QString("-%1.png").arg(copy);
    }
    try {
        saveScreenshot(QFile::encodeName(path).toStdString());
        showNotice(tr("Saved %1").arg(path));
    } catch (const Error& failure) {
        showNotice(sentence(failure.what()));
    }
}

} // namespace turboscope
