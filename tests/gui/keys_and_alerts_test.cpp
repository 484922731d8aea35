#include "gui/window_fixture.h"
#include "style/theme.h"
#include "support/rig.h"

#include <QAction>
#include <QApplication>
#include <QInputDialog>
#include <QTabBar>

namespace turboscope {
namespace {

struct Keyboard : WindowTest {
    /// Presses Tab until the focus is back at its first stop, and returns the widgets that it met.
    [[nodiscard]] QWidgetList tabRound() const {
        QWidgetList stops;
        find<QWidget>("tabs").setFocus();
        do {
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
            QWidget* focused = QApplication::focusWidget();
            const QImage picture = focused->grab().toImage();
            EXPECT_THAT((std::array{theme().accent, theme().text}),
                        Contains(picture.pixelColor(picture.width() / 2, 0)))
                << focused->metaObject()->className() << " has no ring";
            stops << focused;
        } while (stops.back() != stops.front() || stops.size() == 1);
        return stops;
    }

    void expectEveryControlIsAStop(const char* screen) const {
        settleLayout();
        const QWidgetList stops = tabRound();
        int checked = 0;
        for (QWidget* widget : window->findChildren<QWidget*>()) {
            const bool isControl = std::ranges::any_of(std::array{"QAbstractButton", "QComboBox", "QAbstractSpinBox",
                                                                  "QAbstractItemView", "QTabBar", "QLineEdit",
                                                                  "turboscope::ChipMap", "turboscope::PictureView"},
                                                       [&](const char* kind) { return widget->inherits(kind); });
            const bool isPartOfStop =
                std::ranges::any_of(stops, [&](const QWidget* stop) { return stop->isAncestorOf(widget); });
            if (isControl && widget->isVisible() && widget->isEnabled() && widget->window() == window.get()) {
                EXPECT_TRUE(isPartOfStop)
                    << screen << ": " << widget->metaObject()->className() << ' ' << widget->objectName().toStdString();
                ++checked;
            }
        }
        EXPECT_GT(checked, 5) << screen;
    }
};

TEST_F(Keyboard, TabReachesEveryControlOfEveryScreenWithARing) {
    openStillDemo("desktop");
    ASSERT_TRUE(eventually([&] { return window->findChild<QWidget*>("knob-turbo") != nullptr; }));
    for (const ViewDefinition& view : monitorViews()) {
        window->showView(view);
        expectEveryControlIsAStop(view.name.c_str());
    }
    window->showView(monitorViews().front());
    window->monitor().showWhatIf(true);
    expectEveryControlIsAStop("what if");
    click("why");
    expectEveryControlIsAStop("why");
    window->showTab(Tab::Experiments);
    for (int page = 0; page < 3; ++page) {
        find<QTabBar>("experimentPages").setCurrentIndex(page);
        expectEveryControlIsAStop("experiments");
    }
    window->showTab(Tab::Checkup);
    expectEveryControlIsAStop("check-up");
    window->showTab(Tab::Machine);
    expectEveryControlIsAStop("machine");
    EXPECT_TRUE(window->view().following()) << "Passing through a control must not act on it.";
}

TEST_F(Keyboard, TabFollowsTheReadingOrder) {
    openStillDemo("desktop");
    const QWidgetList stops = tabRound();
    const auto places = mapped(std::array{"pause", "menu", "why", "lanes", "chipMap", "programs", "pinTo-p-cores",
                                          "loadOneCore", "spanHour", "showPanel"},
                               [&](const char* name) { return stops.indexOf(&find<QWidget>(name)); });
    EXPECT_TRUE(std::ranges::is_sorted(places));
    EXPECT_THAT(places, Each(testing::Ge(0)));
}

TEST_F(Keyboard, TheChipMapSelectsCores) {
    openStillDemo("desktop");
    auto& map = find<ChipMap>("chipMap");
    QTest::keyClick(&map, Qt::Key_Down);
    QTest::keyClick(&map, Qt::Key_Return);
    EXPECT_THAT(window->view().picked(), ElementsAre(8, 9));
    QTest::keyClick(&map, Qt::Key_Down);
    QTest::keyClick(&map, Qt::Key_Right);
    QTest::keyClick(&map, Qt::Key_Space);
    EXPECT_THAT(window->view().picked(), ElementsAre(8, 9, 17));
}

TEST_F(Keyboard, NoTwoCommandsShareAKey) {
    openDemo("hybrid");
    QStringList keys;
    for (const QAction* action : window->findChildren<QAction*>()) {
        if (!action->shortcut().isEmpty()) {
            keys << action->shortcut().toString();
        }
    }
    EXPECT_GT(keys.size(), 30);
    EXPECT_EQ(keys.removeDuplicates(), 0);
}

TEST_F(Keyboard, KeysStartALoadAndUndoChanges) {
    openDemo("hybrid");
    QTest::keyClick(window.get(), Qt::Key_1, Qt::ControlModifier | Qt::AltModifier);
    EXPECT_EQ(window->live()->loads.names().size(), 1);
    window->live()->whatIf.set({"turbo", "off"});
    ASSERT_TRUE(
        eventually([&] { return timeline().settings->turbo == TurboState::Off && !window->live()->whatIf.working(); }));
    QTest::keyClick(window.get(), Qt::Key_Z, Qt::ControlModifier);
    EXPECT_TRUE(eventually([&] { return timeline().settings->turbo == TurboState::On; }));
}

using Alerts = WindowTest;

TEST_F(Alerts, AnAlertLeadsFromTheCompactWindowToItsMoment) {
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
    EXPECT_THAT(label("compactCause"), HasSubstr("One E core"));
    find<QAbstractButton>("showAlert").click();
    EXPECT_FALSE(find<QWidget>("compactCause").isVisible());
    EXPECT_GT(window->height(), 400);
    ASSERT_TRUE(window->view().marked());
    EXPECT_NEAR(window->view().marked()->fromS, lastEvent(EventKind::Load).timeS, 0.5);
    EXPECT_FALSE(window->view().following());
}

TEST_F(Alerts, OnlyAnotherProgramsChangeIsAnnounced) {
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

TEST_F(Alerts, AStartWithoutATrayKeepsTheWishForOne) {
    QSettings().setValue("trayIcon", true);
    open({.demo = "i5-650"}, {});
    EXPECT_FALSE(find<QAction>("trayIcon").isChecked());
    window->close();
    EXPECT_TRUE(QSettings().value("trayIcon").toBool());
    QSettings().clear();
}

} // namespace

} // namespace turboscope
