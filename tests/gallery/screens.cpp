#include "gallery/screens.h"

#include "checkup/checkup_tab.h"
#include "gallery/checkups.h"
#include "monitor/monitor_tab.h"
#include "monitor/side/incident_list.h"
#include "simulator/simulator.h"
#include "state/checkup_job.h"
#include "state/qt_text.h"
#include "style/theme.h"
#include "support/still_clock.h"
#include "what_if/what_if_panel.h"
#include "window/main_window.h"

#include <QAbstractButton>
#include <QSignalSpy>
#include <QTabBar>
#include <QTemporaryDir>
#include <QTest>

namespace turboscope {
namespace {

constexpr QSize laptopScreen(1366, 768);
constexpr QSize desktopScreen(1920, 1080);

/// A window on a demo, worked as a user would.
class Sitting {
public:
    Sitting(const std::string& demo, DemoDay day, SimulatorClock clock) {
        auto session = std::make_unique<Session>(MachineChoice{.demo = demo, .demoClock = clock, .demoDay = day});
        dynamic_cast<Simulator&>(session->os()).setTimeOfDay(galleryTimeS);
        window = std::make_unique<MainWindow>(std::move(session), WindowOptions{1, false});
        window->show();
    }

    explicit Sitting(const FileChoice& recording)
        : window(std::make_unique<MainWindow>(recording, WindowOptions{1, false})) {
        const QSignalSpy read(window.get(), &MainWindow::fileRead);
        window->show();
        await([&] {
            return !read.empty() &&
                   window->monitor().model().explanation().judged.durationS > 0.99 * window->view().visible().lengthS();
        });
    }

    [[nodiscard]] QImage picture(ThemeChoice theme, QSize size) const {
        applyTheme(theme);
        window->resize(size);
        for (int pass = 0; pass < 6; ++pass) { // What one pass shows or resizes is laid out by the next.
            QApplication::processEvents();
        }
        return window->grab().toImage();
    }
    [[nodiscard]] QImage report(ThemeChoice theme) const {
        applyTheme(theme);
        return window->reportMaker()({})->image();
    }
    static void await(const std::function<bool()>& condition) {
        if (!QTest::qWaitFor(condition, 120000)) {
            throw Error("the window did not get to the next screen");
        }
    }
    void awaitSeconds(double seconds) const {
        const History& history = window->feed().timeline().history;
        await([&, untilS = history.extent().toS + seconds] { return history.extent().toS >= untilS - 0.1; });
    }
    void letPass(int seconds) const { advanceStillDemo(*window->live(), seconds); }
    void click(const char* name) const {
        auto* button = window->findChild<QAbstractButton*>(name);
        if (button == nullptr || !button->isVisible()) {
            throw Error("the window does not offer the button {}", name);
        }
        button->click();
    }
    /// Takes the verdict's advice on the misplaced program.
    void tryThePin() const {
        constexpr int secondsToCompare = 12;
        click("act");
        if (!window->live()->pinning.program()) {
            throw Error("the verdict's button pinned nothing");
        }
        letPass(secondsToCompare);
    }
    /// Every demo has this setting, and it changes every clock.
    void turnTurboOff() const {
        WhatIf& whatIf = window->live()->whatIf;
        await([&] { return !whatIf.knobs().empty(); });
        whatIf.set({"turbo", "off"});
        await([&] { return !whatIf.working(); });
    }

    std::unique_ptr<MainWindow> window;
};

/// Takes each screen in both themes and at both sizes.
struct Photographer {
    const PictureSink& sink;
    QString prefix;

    void eachTheme(const char* screen, const std::function<void(ThemeChoice, const QString&)>& take) const {
        take(ThemeChoice::Dark, prefix + screen + "-dark");
        take(ThemeChoice::Light, prefix + screen + "-light");
    }
    void screen(const Sitting& sitting, const char* name) const {
        eachTheme(name, [&](ThemeChoice theme, const QString& stem) {
            for (const QSize size : {desktopScreen, laptopScreen}) {
                sink(QString("%1-%2x%3").arg(stem).arg(size.width()).arg(size.height()), sitting.picture(theme, size));
            }
        });
    }
    void report(const Sitting& sitting, const char* name) const {
        eachTheme(name, [&](ThemeChoice theme, const QString& stem) { sink(stem, sitting.report(theme)); });
    }
};

/// With the clock stopped, so that every screen shows the same moment, and an experiment takes no time.
void drawStillScreens(const Sitting& sitting, const Photographer& take) {
    MainWindow& window = *sitting.window;
    SidePanel& side = window.monitor().sidePanel();
    for (const char* view : {"table", "programs", "lines", "lanes"}) {
        window.showView(*findView(view));
        take.screen(sitting, view);
    }
    take.report(sitting, "report");
    side.showPage(SidePage::Incidents);
    side.incidents().step(false);
    take.screen(sitting, "incident");
    side.showWhy(true);
    take.screen(sitting, "why");
    side.showWhy(false);
    window.setCompact(true);
    take.eachTheme("compact", [&](ThemeChoice theme, const QString& stem) {
        take.sink(stem, sitting.picture(theme, window.size()));
    });
    window.setCompact(false);
    window.showTab(Tab::Machine);
    take.screen(sitting, "machine");
    window.showTab(Tab::Experiments);
    QTabBar& pages = *window.findChild<QTabBar*>("experimentPages");
    for (const auto& [page, name] : {std::pair(2, "tune"), {0, "experiments"}}) {
        pages.setCurrentIndex(page);
        take.screen(sitting, name);
    }
    window.showTab(Tab::Monitor);
    window.monitor().showWhatIf(true);
    sitting.turnTurboOff();
    window.findChild<WhatIfPanel*>()->benchmarkChanges();
    const ExperimentRun& run = window.live()->experiment;
    Sitting::await([&] { return !run.result().runs.empty() && !run.running() && !window.live()->whatIf.working(); });
    take.screen(sitting, "benchmark");
    Q_EMIT window.monitor().resultRequested();
    take.screen(sitting, "result");
    take.report(sitting, "result-report");
}

void drawRunningScreens(const Sitting& sitting, const Photographer& take) {
    sitting.window->showView(*findView("wakers"));
    sitting.awaitSeconds(3);
    take.screen(sitting, "wakers");
    sitting.window->monitor().showWhatIf(true);
    sitting.turnTurboOff();
    sitting.awaitSeconds(4);
    take.screen(sitting, "what-if");
    take.report(sitting, "what-if-report");
}

/// A program on the wrong cores: the finding, the pin with its before and after, and the undo.
void drawPinStory(const Sitting& sitting, const Photographer& take) {
    take.screen(sitting, "1-finding");
    sitting.tryThePin();
    take.screen(sitting, "2-pinned");
    take.report(sitting, "2-pinned-report");
    sitting.click("undoPin");
    sitting.letPass(8);
    take.screen(sitting, "3-undone");
}

/// A device that keeps the package awake: the finding, the risk of its cure, and the effect.
void drawSleepStory(const Sitting& sitting, const Photographer& take) {
    const WhatIf& whatIf = sitting.window->live()->whatIf;
    Sitting::await([&] { return !whatIf.knobs().empty(); });
    take.screen(sitting, "1-finding");
    sitting.click("why");
    take.screen(sitting, "2-why");
    sitting.click("act");
    take.screen(sitting, "3-risk");
    sitting.click("accept-link-l1:10ec:8125");
    sitting.click("tryRisky-link-l1:10ec:8125");
    Sitting::await([&] { return !whatIf.working(); });
    sitting.letPass(40);
    take.screen(sitting, "4-cured");
    take.report(sitting, "4-cured-report");
}

/// The search for that device, before it starts and with its result.
void drawIdleSearch(const Sitting& sitting, const Photographer& take) {
    MainWindow& window = *sitting.window;
    Q_EMIT window.monitor().idleSearchRequested();
    Sitting::await([&] {
        const auto* start = window.findChild<QAbstractButton*>("startIdleSearch");
        return start != nullptr && start->isEnabled();
    });
    take.screen(sitting, "5-search");
    const QSignalSpy finished(&window.live()->experiment, &ExperimentRun::finished);
    sitting.click("idle-link-l1:10ec:8125");
    sitting.click("startIdleSearch");
    Sitting::await([&] { return !finished.empty(); });
    take.screen(sitting, "6-search-result");
}

/// The Check-up tab before a run, as it warns of the heat, and with the finished page.
void drawCheckupTab(const Sitting& sitting, const Photographer& take) {
    MainWindow& window = *sitting.window;
    window.showTab(Tab::Checkup);
    Sitting::await([&] { return window.findChild<QAbstractButton*>("startCheckup")->text().contains("seconds"); });
    take.screen(sitting, "1-before");
    const CheckupJob& job = *window.checkup().job();
    bool taken = false;
    const QObject listener;
    QObject::connect(&job, &CheckupJob::progressed, &listener, [&] {
        if (known(job.progress().heatInS) && !std::exchange(taken, true)) {
            take.screen(sitting, "2-running");
        }
    });
    window.startCheckup();
    Sitting::await([&] { return !job.running() && window.findChild<QAbstractButton*>("savedCheckups")->isVisible(); });
    take.screen(sitting, "3-after");
}

void drawAnHour(const std::string& demo, DemoDay day, const Photographer& take) {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("an-hour.tscope").toStdString();
    {
        Simulator os(demo, SimulatorClock::Fake, day);
        RecordingWriter writer(path, IfExists::Refuse);
        Monitor monitor(os, {}, 1, true, [&](const Update& update) { writer.write(update); });
        monitor.followPrograms(ProgramFocus());
        for (int second = 0; second < 3600; ++second) {
            os.sleep(1);
            monitor.tick();
        }
    }
    take.screen(Sitting(FileChoice{path}), "hour");
}

} // namespace

void drawEveryScreen(const std::string& demo, const PictureSink& sink) {
    applyTheme(ThemeChoice::Dark);
    if (demo == "desktop") {
        drawSleepStory({demo, DemoDay::Quiet, SimulatorClock::Fake}, {sink, "desktop-sleep-"});
        drawIdleSearch({demo, DemoDay::Quiet, SimulatorClock::Fake}, {sink, "desktop-sleep-"});
    }
    if (demo == "desktop" || demo == "laptop") {
        drawCheckupTab({demo, DemoDay::Quiet, SimulatorClock::Fake}, {sink, qs(demo) + "-checkup-tab-"});
    }
    if (demo == "desktop" || demo == "x3d") {
        drawPinStory({demo, DemoDay::Usual, SimulatorClock::Fake}, {sink, qs(demo) + "-story-"});
    }
    for (const auto& [day, name] : {std::pair(DemoDay::Quiet, "-idle-"), {DemoDay::Busy, "-loaded-"}}) {
        const Photographer take{sink, qs(demo).remove(':') + name};
        drawStillScreens({demo, day, SimulatorClock::Fake}, take);
        drawRunningScreens({demo, day, SimulatorClock::Real}, take);
        drawAnHour(demo, day, take);
    }
}

void drawManualPictures(const PictureSink& sink) {
    applyTheme(ThemeChoice::Dark);
    const Sitting atWork("desktop", DemoDay::Usual, SimulatorClock::Fake);
    sink("monitor", atWork.picture(ThemeChoice::Dark, laptopScreen));
    sink("report", atWork.report(ThemeChoice::Light));
    atWork.window->monitor().sidePanel().incidents().step(false);
    atWork.window->monitor().sidePanel().showWhy(true);
    sink("why", atWork.picture(ThemeChoice::Dark, laptopScreen));
    const Sitting pinning("desktop", DemoDay::Usual, SimulatorClock::Fake);
    std::ignore = pinning.picture(ThemeChoice::Dark, laptopScreen); // The verdict comes once the window is laid out.
    pinning.tryThePin();
    sink("pinned", pinning.picture(ThemeChoice::Dark, laptopScreen));
    sink("idle", Sitting("desktop", DemoDay::Quiet, SimulatorClock::Fake).picture(ThemeChoice::Light, laptopScreen));
    sink("checkup", checkupForManual());
}

} // namespace turboscope
