#include "charts/clock_chart.h"
#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "os/native.h"

#include <QAccessible>
#include <QComboBox>
#include <QDir>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>

#include <csignal>

namespace turboscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class MonitorWindow : public WindowTest {
protected:
    /// Of our threads, only the sampler has a reason to.
    [[nodiscard]] bool aThreadKeepsOff(int cpu) const {
        const Strings threads = nativeOs()->list("/proc/self/task");
        return std::any_of(threads.begin(), threads.end(), [&](const std::string& thread) {
            return affinityOf(std::stoi(thread)) == without(timeline().machine->usable(), {cpu});
        });
    }
};

TEST_F(MonitorWindow, AButtonLoadsTheSelectedCoreOfThisMachine) {
    open({}, {.intervalS = 0.5, .remembers = false});
    ASSERT_TRUE(samplesArrive(1));
    const int cpu = *timeline().machine->usable().rbegin();
    clickCore(cpu);
    click("integer");
    EXPECT_TRUE(eventually(
        [&] { return latest(cpu).busyPct + knownOr(latest(cpu).stolenPct, 0) > 90 && known(latest(cpu).busyMhz); }));
    EXPECT_TRUE(labelComesToHold("loadStatus", "ops/s"));
    EXPECT_THAT(timeline().events.front().text, HasSubstr("integer on CPU"));
    EXPECT_TRUE(eventually([&] { return timeline().machine->usable().size() == 1 || aThreadKeepsOff(cpu); }));
    click("stopLoad");
    EXPECT_TRUE(window->live()->loads.empty());
}

TEST_F(MonitorWindow, ShowsACommandsOutputAndLeavesNoProcessWhenItCloses) {
    open({});
    click("showCommand");
    QTest::keyClicks(&find<QLineEdit>("command"), "sleep 1000 & echo '<b>'$!; wait");
    QTest::keyClick(&find<QLineEdit>("command"), Qt::Key_Return);
    auto& output = find<QPlainTextEdit>("commandOutput");
    ASSERT_TRUE(eventually([&] { return output.toPlainText().endsWith('\n'); }));
    ASSERT_TRUE(output.toPlainText().startsWith("<b>"));
    const pid_t grandchild = output.toPlainText().mid(3).trimmed().toInt();
    ASSERT_GT(grandchild, 1);
    EXPECT_EQ(kill(grandchild, 0), 0);
    window.reset();
    EXPECT_NE(kill(grandchild, 0), 0);
}

TEST_F(MonitorWindow, DifferentLoadsRunOnDifferentCores) {
    openDemo("i5-650");
    click("integer");
    clickCore(2);
    click("vector");
    EXPECT_EQ(window->live()->loads.names(),
              (std::map<int, std::string>{{0, "integer"}, {1, "integer"}, {2, "vector"}, {3, "vector"}}));
    click("stopLoad");
    EXPECT_EQ(window->live()->loads.names().size(), 2);
}

TEST_F(MonitorWindow, TheLoadBarDoesNotNameOtherCpusForARunningLoad) {
    openDemo("hybrid");
    EXPECT_EQ(label("loadTarget"), "Test load on all CPUs");
    window->live()->loads.start({.workload = "integer", .cpus = {0, 1}});
    EXPECT_EQ(label("loadTarget"), "Next load on all CPUs");
    window->view().selectCpus(CpuSet{0, 1});
    EXPECT_EQ(label("loadTarget"), "Test load on CPUs 0-1");
}

TEST_F(MonitorWindow, EachViewHasAButtonAndAKeyAndIsRememberedUnlessItIsCostly) {
    const auto isChosen = [&](const ViewDefinition& view) {
        return find<QAbstractButton>(("view-" + view.name).c_str()).isChecked();
    };
    int key = Qt::Key_0;
    for (const ViewDefinition& view : monitorViews()) {
        open({.demo = "i5-650"}, {});
        QTest::keyClick(window.get(), static_cast<Qt::Key>(++key), Qt::AltModifier);
        EXPECT_TRUE(isChosen(view)) << view.name;
        window->close();
        open({.demo = "i5-650"}, {});
        EXPECT_TRUE(isChosen(view.costly ? monitorViews().front() : view)) << view.name;
    }
    QSettings().clear();
}

TEST_F(MonitorWindow, SelectsCoresByClickKeyAndKind) {
    openDemo("hybrid");
    click("view-lines");
    ASSERT_TRUE(samplesArrive(1));
    clickCore(2);
    EXPECT_THAT(window->view().picked(), ElementsAre(2, 3));
    clickCore(6, Qt::ShiftModifier);
    clickCore(9, Qt::ControlModifier);
    EXPECT_THAT(window->view().picked(), ElementsAre(2, 3, 4, 5, 6, 7, 9));
    click("selectOnePerCore");
    EXPECT_THAT(window->view().picked(), ElementsAre(2, 4, 6, 9));
    click("selectSlowKind");
    EXPECT_EQ(formatCpuList(window->view().picked()), "8-15");
    QTest::keyClick(&find<CoreTiles>(), Qt::Key_Right);
    QTest::keyClick(&find<CoreTiles>(), Qt::Key_Return);
    EXPECT_THAT(window->view().picked(), ElementsAre(10));
    click("selectAll");
    EXPECT_TRUE(window->view().picked().empty());
}

TEST_F(MonitorWindow, LabelsEachStepWithItsActiveCoresAndSaysSimulated) {
    openDemo("i5-650");
    click("view-lines");
    Strings labels = drawnTexts(find<ClockChart>());
    std::erase_if(labels, [](const std::string& text) { return !contains(text, " GHz, "); });
    EXPECT_THAT(labels, testing::UnorderedElementsAre("3.20 GHz, base", "3.47 GHz, 1 core", "3.33 GHz, 2 cores"));
    EXPECT_TRUE(labelComesToHold("title", "simulated"));
    EXPECT_THAT(window->windowTitle().toStdString(), HasSubstr("simulated"));
}

TEST_F(MonitorWindow, PausesZoomsMarksAndReturnsToLive) {
    openDemo("i5-650");
    ASSERT_TRUE(samplesArrive(12));
    click("pause");
    const TimeSpan held = window->view().visible();
    ASSERT_TRUE(samplesArrive(3));
    EXPECT_EQ(window->view().visible().toS, held.toS);
    QTest::keyClick(window.get(), Qt::Key_Plus);
    EXPECT_LT(window->view().visible().lengthS(), held.lengthS());

    auto& chart = find<LaneChart>();
    QTest::mousePress(&chart, Qt::RightButton, {}, {220, 100});
    QTest::mouseMove(&chart, {chart.width() - 180, 100});
    QTest::mouseRelease(&chart, Qt::RightButton, {}, {chart.width() - 180, 100});
    EXPECT_TRUE(window->view().visible().contains(window->view().cursorS()));
    EXPECT_TRUE(labelComesToHold("spanSummary", "3.33 GHz while busy"));

    QTest::keyClick(window.get(), Qt::Key_L);
    EXPECT_EQ(window->view().visible().toS, timeline().history.latest()->timeS);
    EXPECT_FALSE(find<QAbstractButton>("pause").isChecked());
}

TEST_F(MonitorWindow, RepaintsNoChartWhileMinimisedOrUnderThePointer) {
    openDemo("hybrid");
    ASSERT_TRUE(samplesArrive(2));
    settleLayout(); // A chart is also redrawn when its size changes.
    const QSignalSpy replots = spyOnReplots(find<LaneChart>());
    window->view().setCursor(window->view().visible().toS);
    window->showMinimized();
    ASSERT_TRUE(samplesArrive(4));
    EXPECT_EQ(replots.count(), 0);
    window->showNormal();
    EXPECT_TRUE(eventually([&] { return replots.count() > 0; }));
}

TEST_F(MonitorWindow, EveryCoreOfALargeMachineHasATileInView) {
    openDemo("server:512");
    click("view-lines");
    ASSERT_TRUE(samplesArrive(1));
    const auto& tiles = find<CoreTiles>();
    for (int cpu = 0; cpu < 512; ++cpu) {
        ASSERT_TRUE(tiles.rect().contains(tiles.tileOf(cpu))) << cpu;
    }
    EXPECT_LE(window->minimumSizeHint().width(), 1024);
    EXPECT_LE(window->minimumSizeHint().height(), 600);
}

TEST_F(MonitorWindow, OneKeySavesAScreenshot) {
    openDemo("i5-650");
    QTest::keyClick(window.get(), Qt::Key_F12);
    const QStringList saved = QDir(scratch.path().c_str()).entryList({"*.png"});
    ASSERT_EQ(saved.size(), 1);
    EXPECT_EQ(QImage(scratch.path(saved[0].toStdString()).c_str()).size(), window->size());
}

TEST_F(MonitorWindow, RemembersTheIntervalAndTheSize) {
    open({.demo = "i5-650"}, {});
    find<QComboBox>("interval").setCurrentText("0.25 s");
    window->resize(window->width(), 555);
    window->close();
    window = std::make_unique<MainWindow>(std::make_unique<Session>(MachineChoice{.demo = "i5-650"}), WindowOptions());
    EXPECT_EQ(find<QComboBox>("interval").currentText().toStdString(), "0.25 s");
    EXPECT_EQ(window->height(), 555);
}

TEST_F(MonitorWindow, EveryControlHasANameForScreenReaders) {
    openDemo("hybrid");
    ASSERT_TRUE(eventually([&] { return window->findChild<QComboBox*>("knob-turbo") != nullptr; }));
    int checked = 0;
    for (QWidget* widget : window->findChildren<QWidget*>()) {
        const bool isControl = widget->inherits("QAbstractButton") || widget->inherits("QComboBox") ||
                               widget->inherits("QAbstractSpinBox") || widget->inherits("turboscope::TimeChart");
        if (isControl && widget->isVisible()) {
            EXPECT_FALSE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
                << widget->objectName().toStdString();
            EXPECT_TRUE(widget->focusPolicy() & Qt::TabFocus) << widget->objectName().toStdString();
            ++checked;
        }
    }
    EXPECT_GT(checked, 20);
}

} // namespace
} // namespace turboscope
