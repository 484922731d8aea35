#include "checkup/checkup_tab.h"
#include "checkup/checkup_view.h"
#include "experiments/experiments_tab.h"
#include "state/checkup_job.h"
#include "state/qt_text.h"
#include "window/file_commands.h"
#include "window_fixture.h"

#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QHelpEvent>
#include <QInputDialog>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>
#include <QToolTip>

namespace turboscope {
namespace {

using testing::HasSubstr;

/// Counts what wakes the window's thread by itself: every paint, and every timer.
class StirCounter : public QObject {
public:
    StirCounter() { qApp->installEventFilter(this); }
    int count = 0;

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        count += event->type() == QEvent::Paint || event->type() == QEvent::Timer ? 1 : 0;
        return false;
    }
};

class CheckupWindow : public WindowTest {
protected:
    void openTab(const std::string& model, SimulatorClock clock = SimulatorClock::Fake) {
        open({.demo = model, .demoClock = clock},
             {.intervalS = clock == SimulatorClock::Fake ? 1 : 0.1, .remembers = false});
        window->checkup().chooseSustain(8);
        window->showTab(Tab::Checkup);
    }
    [[nodiscard]] CheckupJob& job() const { return *window->checkup().job(); }
    [[nodiscard]] const std::vector<JudgedCheckup>& sides() const { return find<CheckupView>().shown().sides; }
    [[nodiscard]] bool tabIsInFront() const { return find<CheckupTab>().isVisible(); }
    [[nodiscard]] bool savedComeTo(int count) const {
        return eventually(
            [&] { return find<QPushButton>("savedCheckups").text() == QString("Saved (%1)").arg(count); });
    }

    /// Returns the path of its file.
    std::string run(const char* button = "startCheckup") const { // NOLINT(modernize-use-nodiscard)
        const QSignalSpy ended(&job(), &CheckupJob::finished);
        click(button);
        EXPECT_TRUE(QTest::qWaitFor([&] { return ended.count() == 1; }, 300000));
        EXPECT_EQ(label("checkupFailure"), "");
        return job().savedTo();
    }
    /// Calls `act` as the part begins, while the check-up waits. The part must be a quiet one, or the sustained load.
    void atStartOf(Part part, const std::function<void()>& act) const {
        QObject::connect(&job(), &CheckupJob::progressed, window.get(), [this, part, act, done = false]() mutable {
            if (job().progress().part == part && !std::exchange(done, true)) {
                act();
            }
        });
    }
    /// Every check-up of this window then has only the idle part and the ramp, at most.
    void stopEachEarly() const {
        QObject::connect(&job(), &CheckupJob::progressed, window.get(), [this] {
            if (job().progress().part != Part::Idle) {
                job().stop();
            }
        });
    }
    [[nodiscard]] QList<QAction*> entriesOf(const char* button) const {
        QMenu& menu = *find<QPushButton>(button).menu();
        Q_EMIT menu.aboutToShow();
        return menu.actions();
    }
};

TEST_F(CheckupWindow, TheButtonRunsAWholeCheckupAndLeavesTheMonitorsDemoAlone) {
    openTab("i5-650");
    EXPECT_EQ(find<QTabBar>("tabs").tabText(1), "Check-up");
    const double demoTimeS = window->live()->session.os().now().steadyS;
    std::string warning;
    atStartOf(Part::Sustained, [&] { warning = find<QLabel>("checkupNote").accessibleName().toStdString(); });
    const std::string path = run();
    EXPECT_THAT(warning, testing::ContainsRegex("Full load on every core in [0-9]+ s: the machine will get hot"));
    ASSERT_EQ(sides().size(), 1);
    const JudgedCheckup& shown = sides().front();
    EXPECT_TRUE(shown.checkup.finished);
    EXPECT_EQ(shown.verdict.parts.size(), allParts.size());
    EXPECT_EQ(shown.checkup.request.sustainS, 8);
    EXPECT_TRUE(shown.checkup.has(Part::Sustained));
    EXPECT_NE(readComparedFiles({path}).front().checkup(), nullptr);
    EXPECT_NEAR(window->live()->session.os().now().steadyS, demoTimeS, 1); // Each reading moves its clock a little.

    click("copyCheckupMarkdown");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("turboscope-cli checkup"));
    click("copyCheckupImage");
    EXPECT_GT(QApplication::clipboard()->image().width(), 1000);
    EXPECT_THAT(window->reportMaker()({})->plainText(), HasSubstr("Check-up of"));
    click("saveCheckupPage");
    EXPECT_TRUE(find<ReportDialog>().isVisible());
    find<ReportDialog>().close();

    auto& page = find<QWidget>("checkupPage");
    std::set<std::string> tips;
    for (int y = 0; y < page.height() / 2; y += 20) {
        QHelpEvent rest(QEvent::ToolTip, {100, y}, page.mapToGlobal(QPoint(100, y)));
        QApplication::sendEvent(&page, &rest);
        tips.insert(QToolTip::text().toStdString());
    }
    QToolTip::hideText();
    EXPECT_THAT(tips, testing::Contains(plainTip(qs(shown.verdict.find(Part::OneCore)->summary)).toStdString()));
    window->resize(1024, 600);
    settleLayout();
    EXPECT_EQ(window->size(), QSize(1024, 600));
}

TEST_F(CheckupWindow, EscapeStopsItAndKeepsTheFinishedParts) {
    openTab("i5-650");
    atStartOf(Part::Latency, [&] { QTest::keyClick(window.get(), Qt::Key_Escape); });
    const ComparedFiles saved = readComparedFiles({run()});
    for (const Checkup* checkup : {&sides().at(0).checkup, saved.front().checkup()}) {
        EXPECT_FALSE(checkup->finished);
        EXPECT_TRUE(checkup->has(Part::AllCores));
        EXPECT_FALSE(checkup->has(Part::Sustained));
    }
    EXPECT_TRUE(find<QPushButton>("runCheckupAgain").isVisible());
}

TEST_F(CheckupWindow, TheOptionsTheChangesAndTheTypedRatingReachTheCheckup) {
    openTab("laptop");
    WhatIf& whatIf = window->live()->whatIf;
    ASSERT_TRUE(eventually([&] { return !whatIf.knobs().empty(); }));
    whatIf.set({"turbo", "off"});
    ASSERT_TRUE(labelComesToHold("checkupRemarks", "Your changes stay in force"));
    window->monitor().setRatedClock(4800);
    find<QComboBox>("checkupSustain").setCurrentText("Skip it");
    find<QCheckBox>("checkupEfficiency").setChecked(false);
    EXPECT_FALSE(find<QLabel>("checkupHeat").isVisible());
    run();
    const Checkup& checkup = sides().at(0).checkup;
    EXPECT_EQ(checkup.settings->turbo, TurboState::Off);
    EXPECT_EQ(checkup.request.ratedMhz, 4800);
    EXPECT_FALSE(checkup.request.parts.contains(Part::Sustained));
    EXPECT_FALSE(checkup.request.parts.contains(Part::Efficiency));
    EXPECT_EQ(whatIf.changes().size(), 1);
}

TEST_F(CheckupWindow, TheMonitorsHistoryHasAMarkedHole) {
    openTab("i5-650", SimulatorClock::Real);
    ASSERT_TRUE(samplesArrive(2));
    atStartOf(Part::Idle, [] { QTest::qWait(1000); });
    stopEachEarly();
    run();
    ASSERT_TRUE(samplesArrive(2));
    const Event mark = lastEvent(EventKind::Load);
    EXPECT_EQ(mark.text, "Check-up");
    const auto all = timeline().history.all();
    const auto next = std::ranges::find_if(all, [&](const SamplePtr& sample) { return sample->timeS > mark.timeS; });
    ASSERT_NE(next, all.end());
    EXPECT_GT((*next)->timeS - (*next)->durationS, mark.timeS + 0.9) << "No sample may cover the check-up.";
}

TEST_F(CheckupWindow, NothingIsSampledDrawnOrTimedWhileThisMachineIdles) {
    open({});
    ASSERT_TRUE(samplesArrive(2));
    QTest::qWait(2100); // The menu has one timer, soon after the start.
    const QSignalSpy progressed(&job(), &CheckupJob::progressed);
    QTest::keyClick(window.get(), Qt::Key_F5);
    ASSERT_TRUE(eventually([&] { return !progressed.empty(); }));
    ASSERT_TRUE(job().progress().quiet);
    EXPECT_TRUE(tabIsInFront());
    EXPECT_THAT(label("checkupNote"), HasSubstr("holds still"));
    QTest::qWait(300);
    const SamplePtr last = timeline().history.latest();
    const StirCounter stirs;
    QTest::qWait(1500);
    if (job().progress().part == Part::Idle) { // A stalled host may have let the whole part pass.
        EXPECT_EQ(stirs.count, 0);
    }
    window->feed().publish();
    EXPECT_EQ(timeline().history.latest(), last);
    click("stopCheckup");
    ASSERT_TRUE(eventually([&] { return !job().running(); }));
    EXPECT_TRUE(samplesArrive(2));
}

TEST_F(CheckupWindow, ItWaitsForTheTestLoadsToStop) {
    openTab("i5-650");
    window->live()->loads.start({.workload = "integer", .cpus = {0}});
    EXPECT_FALSE(find<QPushButton>("startCheckup").isEnabled());
    EXPECT_THAT(label("checkupObstacle"), HasSubstr("A test load is running"));
    QTest::keyClick(window.get(), Qt::Key_F5);
    EXPECT_FALSE(job().running());
    click("stopLoadsForCheckup");
    EXPECT_TRUE(find<QPushButton>("startCheckup").isEnabled());
    EXPECT_EQ(label("checkupObstacle"), "");
}

TEST_F(CheckupWindow, ItWaitsForAnExperimentWhichEscapeLeavesRunning) {
    openTab("i5-650", SimulatorClock::Real);
    ExperimentRun& experiment = window->live()->experiment;
    find<ExperimentsTab>().runPreset("turbo-ladder");
    ASSERT_TRUE(eventually([&] { return experiment.running(); }));
    EXPECT_FALSE(find<QPushButton>("startCheckup").isEnabled());
    EXPECT_THAT(label("checkupObstacle"), HasSubstr("An experiment or a search is running"));
    QTest::keyClick(window.get(), Qt::Key_Escape);
    EXPECT_FALSE(experiment.cancelled());
    experiment.cancel();
    EXPECT_TRUE(eventually([&] { return find<QPushButton>("startCheckup").isEnabled(); }));
}

TEST_F(CheckupWindow, LoadsAndExperimentsWaitForIt) {
    openTab("i5-650");
    bool looked = false;
    atStartOf(Part::Idle, [&] {
        looked = true;
        EXPECT_THROW(window->live()->loads.start({.workload = "integer", .cpus = {0}}), Error);
        window->showTab(Tab::Monitor);
        EXPECT_FALSE(find<QPushButton>("loadOneCore").isEnabled());
        EXPECT_THAT(label("explanation"), HasSubstr("wait for the check-up"));
        window->showTab(Tab::Experiments);
        EXPECT_FALSE(find<QPushButton>("runExperiment").isEnabled());
        EXPECT_THAT(label("experimentNotes"), HasSubstr("while the check-up runs"));
    });
    stopEachEarly();
    run();
    EXPECT_TRUE(looked);
    EXPECT_TRUE(find<QPushButton>("runExperiment").isEnabled());
    EXPECT_TRUE(find<QPushButton>("loadOneCore").isEnabled());
    EXPECT_FALSE(find<QLabel>("experimentNotes").isVisible());
}

TEST_F(CheckupWindow, ClosingTheWindowStopsIt) {
    openTab("i5-650");
    atStartOf(Part::Ramp, [&] { window->close(); });
    const std::string path = run();
    EXPECT_FALSE(readComparedFiles({path}).front().checkup()->has(Part::OneCore));
    show();
    window->startCheckup();
    ASSERT_TRUE(job().running());
    window.reset();
}

TEST_F(CheckupWindow, OneIsLabelledAndComparedWithAnEarlierOne) {
    openTab("i5-650");
    stopEachEarly();
    run();
    clickAndAnswer<QInputDialog>("labelCheckup", [](QInputDialog& dialog) {
        dialog.setTextValue("<b>old</b> & dry");
        dialog.accept();
    });
    ASSERT_TRUE(eventually([&] { return sides().at(0).checkup.label == "<b>old</b> & dry"; }));
    run("runCheckupAgain");
    ASSERT_TRUE(savedComeTo(2));
    QAction* earlier = entriesOf("compareCheckup").front();
    EXPECT_THAT(earlier->text().toStdString(), HasSubstr("<b>old</b> && dry"));
    earlier->trigger();
    ASSERT_TRUE(eventually([&] { return sides().size() == 2; }));
    EXPECT_EQ(sides().front().checkup.label, "<b>old</b> & dry") << "The earlier is the baseline.";
    EXPECT_FALSE(find<QPushButton>("labelCheckup").isEnabled());
    entriesOf("compareCheckup").back()->trigger();
    ASSERT_EQ(sides().size(), 1);
    EXPECT_EQ(sides().front().checkup.label, "");

    replaceFile(scratch.path("numbers.txt"), "1\n2\n3\n");
    window->checkup().compareWith(scratch.path("numbers.txt"));
    EXPECT_TRUE(labelComesToHold("checkupFailure", "holds no check-up"));
    EXPECT_EQ(sides().size(), 1);
}

TEST_F(CheckupWindow, TheNewestOfThisMachineIsShownWhenTheTabOpens) {
    openTab("i5-650");
    stopEachEarly();
    run();
    openTab("laptop");
    ASSERT_TRUE(savedComeTo(1));
    settleLayout();
    EXPECT_TRUE(find<QPushButton>("startCheckup").isVisible());
    openTab("i5-650");
    ASSERT_TRUE(eventually([&] { return sides().size() == 1; }));
    click("checkupOptions");
    EXPECT_TRUE(find<QPushButton>("startCheckup").isVisible());
    click("backToCheckup");
    EXPECT_TRUE(find<CheckupView>().isVisible());
}

TEST_F(CheckupWindow, FilesAndTheListOfResultsLeadToTheTab) {
    openTab("i5-650");
    stopEachEarly();
    const Strings paths{run(), run("runCheckupAgain")};
    window->showTab(Tab::Experiments);
    find<QTabBar>("experimentPages").setCurrentIndex(1);
    auto& list = find<QListWidget>("results");
    ASSERT_TRUE(eventually([&] { return list.count() == 2; }));
    list.selectAll();
    click("openCheckups");
    EXPECT_TRUE(tabIsInFront());
    EXPECT_TRUE(eventually([&] { return sides().size() == 2; }));

    for (const Strings& dropped : {paths, Strings{paths.front()}}) {
        openDropped(*window, dropped);
        const QWidgetList all = QApplication::topLevelWidgets();
        const auto opened = std::ranges::find_if(
            all, [&](QWidget* each) { return qobject_cast<MainWindow*>(each) != nullptr && each != window.get(); });
        ASSERT_NE(opened, all.end());
        window.reset(qobject_cast<MainWindow*>(*opened));
        EXPECT_TRUE(eventually([&] { return tabIsInFront() && sides().size() == dropped.size(); }));
        EXPECT_THAT(window->subject().tabs(), testing::ElementsAre(Tab::Checkup));
        ASSERT_TRUE(savedComeTo(2));
        EXPECT_FALSE(find<QPushButton>("savedCheckups").isVisible()) << "The title names the files.";
        EXPECT_THAT(window->reportMaker()({})->plainText(), HasSubstr("i5"));
    }
}

TEST_F(CheckupWindow, APasteSaysWhyItCannotBeCheckedAndStillShowsTheSavedOnes) {
    openTab("i5-650");
    stopEachEarly();
    run();
    window =
        std::make_unique<MainWindow>(FileChoice{"clipboard", "CPU\tBusy%\tBzy_MHz\n-\t50.0\t3000\n0\t50.0\t3000\n"},
                                     WindowOptions{.remembers = false});
    show();
    window->showTab(Tab::Checkup);
    EXPECT_FALSE(find<QPushButton>("startCheckup").isEnabled());
    EXPECT_THAT(label("checkupObstacle"), HasSubstr("needs a running machine"));
    ASSERT_TRUE(savedComeTo(1));
    entriesOf("savedCheckups").front()->trigger();
    EXPECT_TRUE(eventually([&] { return sides().size() == 1; }));
    EXPECT_EQ(window->findChild<QPushButton*>("runCheckupAgain"), nullptr);
}

} // namespace
} // namespace turboscope
