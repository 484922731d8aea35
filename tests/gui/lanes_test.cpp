#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "monitor/headline_figures.h"
#include "support/rig.h"

#include <QAction>
#include <QApplication>
#include <QInputDialog>

namespace turboscope {
namespace {

/// The name of the largest share of each core's lane, and its clock.
std::vector<std::pair<std::string, int>> lanesNow(Rig& rig) {
    const Timeline timeline = rig.watch(2);
    const auto lanes = listLanes(*timeline.machine);
    const auto cells = laneCells(*timeline.machine, lanes, *timeline.history.latest());
    std::vector<std::pair<std::string, int>> shown;
    for (std::size_t i = 0; i < lanes.size(); ++i) {
        const auto largest = std::max_element(cells[i].pct.begin(), cells[i].pct.end()) - cells[i].pct.begin();
        if (!lanes[i].summary) {
            shown.emplace_back(laneShares(*timeline.machine, cells[i].reached).at(largest).name,
                               qRound(cells[i].mhz / 10) * 10);
        }
    }
    return shown;
}

TEST(Lanes, TheBusyCoreRisesAStepWhenTheOtherSleepsDeeper) {
    Rig rig("i5-650");
    rig.load({1});
    EXPECT_THAT(lanesNow(rig), ElementsAre(testing::Pair("busy", 3330), testing::Key("C1")));
    rig.changer.set(parseChange("idle-limit=C3"));
    EXPECT_THAT(lanesNow(rig), ElementsAre(testing::Pair("busy", testing::Ge(3460)), testing::Key("C6")));
    rig.load({1}, 0);
    rig.load({2});
    EXPECT_THAT(lanesNow(rig), ElementsAre(testing::Key("C6"), testing::Key("busy")));
}

TEST(Lanes, EveryCpuIsInOneLaneAndOneSummary) {
    for (const char* model : {"server:1", "hybrid", "server:2048"}) {
        const MachinePtr machine = Rig(model).machine();
        std::array<std::vector<int>, 2> listed;
        const auto lanes = listLanes(*machine);
        for (const Lane& lane : lanes) {
            auto& cpus = listed.at(lane.summary ? 1 : 0);
            cpus.insert(cpus.end(), lane.cpus.begin(), lane.cpus.end());
        }
        for (const auto& cpus : listed) {
            EXPECT_EQ(cpus.size(), machine->cpus.size()) << model;
            EXPECT_EQ(CpuSet(cpus.begin(), cpus.end()), machine->online()) << model;
        }
        EXPECT_LE(lanes.size(), mostLanes + 2 * (lanes.back().group + 1));
    }
}

using LanesWindow = WindowTest;

TEST_F(LanesWindow, AimingALoadLeavesTheOtherCoresInView) {
    openDemo("i5-650");
    clickCore(0);
    EXPECT_THAT(window->view().picked(), ElementsAre(0, 1));
    click("integer");
    EXPECT_TRUE(eventually([&] { return contains(drawnTexts(find<LaneChart>()), "100% busy"); }));
    EXPECT_THAT(drawnTexts(find<LaneChart>()),
                AllOf(Contains("Core 1"), Contains(StartsWith("C1 ")), Contains("3.47 GHz, 1 core")));
}

TEST_F(LanesWindow, GroupsFoldAndCoresAreChosenByKeyboard) {
    openDemo("hybrid");
    auto& lanes = find<LaneChart>();
    const QPoint groupHeading = lanes.labelOf(8).topLeft() + QPoint(20, -8);
    QTest::mouseClick(&lanes, Qt::LeftButton, {}, groupHeading);
    EXPECT_EQ(lanes.labelOf(8), lanes.labelOf(15));
    EXPECT_THAT(drawnTexts(lanes), AllOf(Contains("Mean"), Contains("Core 3"), Not(Contains("Core 4"))));
    QTest::keyClick(&lanes, Qt::Key_Up);
    QTest::keyClick(&lanes, Qt::Key_Return);
    EXPECT_THAT(window->view().picked(), ElementsAre(6, 7));
    QTest::keyClick(&lanes, Qt::Key_Down);
    QTest::keyClick(&lanes, Qt::Key_Space);
    EXPECT_NE(lanes.labelOf(8), lanes.labelOf(15));
}

TEST_F(LanesWindow, TheHeadlineAndTheGapBarFollowTheLoad) {
    openDemo("hybrid");
    window->live()->loads.start({.workload = "integer", .cpus = {0, 2}});
    ASSERT_TRUE(labelComesToHold("explanation", "2 busy P cores run at 4.70 GHz, which is healthy"));
    EXPECT_THAT(
        find<HeadlineFigures>().accessibleDescription().toStdString(),
        testing::MatchesRegex("P-core clock 4.70 GHz[^,]*, Gap to turbo limit none at 4.70 GHz, Active cores 2 [^,]*, "
                              "[^,]* W, [^,]* °C"));
    QTest::mouseClick(&find<HeadlineFigures>(), Qt::LeftButton);
    EXPECT_THAT(drawnTexts(find<QWidget>("gapBar")), Contains("Too many active cores: 100 MHz"));
}

TEST_F(LanesWindow, ALongIntervalStillShowsASampleAtOnce) {
    open({.demo = "hybrid"}, {.intervalS = 60, .remembers = false});
    EXPECT_THAT(label("explanation"), Not(HasSubstr("No core is busy")));
    ASSERT_TRUE(samplesArrive(1));
    EXPECT_LT(timeline().history.latest()->durationS, 30);
}

TEST_F(LanesWindow, TheAxisShowsTheTimeOfDay) {
    openDemo("i5-650");
    EXPECT_THAT(drawnTexts(*window), Contains(testing::MatchesRegex("[0-2][0-9]:[0-5][0-9]:[0-5][0-9].*")));
}

TEST_F(LanesWindow, TabReachesEveryControlInReadingOrderWithARing) {
    openDemo("hybrid");
    ASSERT_TRUE(eventually([&] { return window->findChild<QWidget*>("knob-turbo") != nullptr; }));
    click("pause");
    find<QWidget>("interval").setFocus();
    Strings stops;
    for (int i = 0; i < 100 && (stops.empty() || stops.back() != "interval"); ++i) {
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
        QWidget* focused = QApplication::focusWidget();
        stops.push_back(focused->objectName().toStdString());
        const QImage picture = focused->grab().toImage();
        EXPECT_EQ(picture.pixelColor(picture.width() / 2, 0), window->palette().highlight().color())
            << focused->metaObject()->className();
    }
    const auto place = [&](const char* name) { return std::find(stops.begin(), stops.end(), name) - stops.begin(); };
    const std::vector places{place("pause"),      place("whyNotFaster"), place("view-lanes"),
                             place("knob-turbo"), place("integer"),      place("interval")};
    EXPECT_TRUE(std::is_sorted(places.begin(), places.end())) << join(stops, " ");
    EXPECT_EQ(stops.back(), "interval");
}

TEST_F(LanesWindow, KeysStartALoadAndUndoChanges) {
    openDemo("hybrid");
    QTest::keyClick(window.get(), Qt::Key_1, Qt::ControlModifier | Qt::AltModifier);
    EXPECT_EQ(window->live()->loads.names().at(0), "integer");
    window->live()->whatIf.set({"turbo", "off"});
    ASSERT_TRUE(
        eventually([&] { return timeline().settings->turbo == TurboState::Off && !window->live()->whatIf.working(); }));
    QTest::keyClick(window.get(), Qt::Key_Z, Qt::ControlModifier);
    EXPECT_TRUE(eventually([&] { return timeline().settings->turbo == TurboState::On; }));
}

TEST_F(LanesWindow, AnAlertLeadsFromTheCompactWindowToItsMoment) {
    openDemo("hybrid");
    QTimer::singleShot(0, window.get(), [&] {
        find<QInputDialog>().setIntValue(4000);
        find<QInputDialog>().accept();
    });
    find<QAction>("alertSlowMhz").trigger();
    window->setCompact(true);
    window->live()->loads.start({.workload = "integer", .cpus = {8}});
    ASSERT_TRUE(
        eventually([&] { return find<QLabel>("message").accessibleName().contains("3.60 GHz, under 4.00 GHz"); }));
    EXPECT_THAT(label("compactCause"), HasSubstr("E cores"));
    find<QAbstractButton>("showAlert").click();
    EXPECT_FALSE(find<QLabel>("compactCause").isVisible());
    EXPECT_GT(window->height(), 400);
    ASSERT_TRUE(window->view().marked());
    EXPECT_NEAR(window->view().marked()->fromS, lastEvent(EventKind::Load).timeS, 0.5);
    EXPECT_FALSE(window->view().following());
}

TEST_F(LanesWindow, OnlyAnotherProgramsChangeIsAnnounced) {
    openDemo("hybrid");
    find<QAction>("alertSettings").setChecked(true);
    window->live()->session.os().write(cpuFolder + "/intel_pstate/no_turbo", "1");
    ASSERT_TRUE(labelComesToHold("message", "changed from outside"));
    const std::string announced = label("message");
    WhatIf& whatIf = window->live()->whatIf;
    // The monitor tells of a change before it sends a later sample.
    const auto changeIsSeen = [&] { return eventually([&] { return !whatIf.working(); }) && samplesArrive(4); };
    whatIf.set({"epp", "power"});
    whatIf.set({"smt", "off"});
    ASSERT_TRUE(changeIsSeen());
    EXPECT_EQ(timeline().settings->policies[0].epp, "power");
    whatIf.revertAll();
    ASSERT_TRUE(changeIsSeen());
    EXPECT_EQ(label("message"), announced);
}

} // namespace

} // namespace turboscope
