#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "os/native.h"

#include <QAccessible>
#include <QAction>
#include <QComboBox>
#include <QDir>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTextBrowser>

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
    click("loadSelected");
    EXPECT_TRUE(eventually(
        [&] { return latest(cpu).busyPct + knownOr(latest(cpu).stolenPct, 0) > 90 && known(latest(cpu).busyMhz); }));
    EXPECT_TRUE(labelComesToHold("loadStatus", "ops/s"));
    EXPECT_THAT(timeline().events.front().text, HasSubstr("integer on "));
    EXPECT_TRUE(eventually([&] { return timeline().machine->usable().size() == 1 || aThreadKeepsOff(cpu); }));
    click("stopLoad");
    EXPECT_TRUE(window->live()->loads.empty());
}

TEST_F(MonitorWindow, ShowsACommandsOutputAndLeavesNoProcessWhenItCloses) {
    open({});
    find<QAction>("showCommand").trigger();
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

TEST_F(MonitorWindow, EachLoadButtonTakesOneThreadOfItsCores) {
    openStillDemo("desktop", DemoDay::Quiet);
    const RunningLoads& loads = window->live()->loads;
    EXPECT_FALSE(find<QWidget>("loadSelected").isEnabled());
    click("loadAllCores");
    EXPECT_EQ(formatCpuList(loads.cpus()), "0,2,4,6,8,10,12,14,16-23");
    click("loadOneCore");
    EXPECT_THAT(loads.cpus(), ElementsAre(4)) << "It is the first of the two favoured cores.";
    clickCore(2);
    find<QAction>("vector").trigger();
    click("loadSelected");
    EXPECT_EQ(loads.names(), (std::map<int, std::string>{{2, "vector"}, {4, "integer"}}));
    click("stopLoad");
    EXPECT_THAT(loads.cpus(), ElementsAre(4));
}

TEST_F(MonitorWindow, OneClickLoadsOneCoreWhichIsCalledHealthy) {
    openDemo("hybrid");
    ASSERT_TRUE(labelComesToHold("explanation", "idle"));
    click("act");
    EXPECT_TRUE(labelComesToHold("explanation", "One P core runs at full speed, 4.80 GHz")) << label("explanation");
}

TEST_F(MonitorWindow, EachViewHasAKeyAndIsRememberedUnlessItCostsMore) {
    for (const ViewDefinition& view : monitorViews()) {
        open({.demo = "i5-650"}, {});
        window->showView(monitorViews().front());
        QTest::keyClick(window.get(), static_cast<Qt::Key>(Qt::Key_0 + view.number), Qt::AltModifier);
        const ViewDefinition& expected = view.make != nullptr ? view : monitorViews().front();
        EXPECT_EQ(find<QWidget>("wakerTitle").isVisible(), view.name == "wakers");
        window->close();
        open({.demo = "i5-650"}, {});
        EXPECT_TRUE(find<QAbstractButton>(("view-" + expected.name).c_str()).isChecked()) << view.name;
        EXPECT_FALSE(find<QWidget>("wakerTitle").isVisible());
    }
    QSettings().clear();
}

TEST_F(MonitorWindow, SelectsCoresByClickAndKind) {
    openDemo("hybrid");
    clickCore(2);
    EXPECT_THAT(window->view().picked(), ElementsAre(2, 3));
    clickCore(6, Qt::ShiftModifier);
    clickCore(9, Qt::ControlModifier);
    EXPECT_THAT(window->view().picked(), ElementsAre(2, 3, 4, 5, 6, 7, 9));
    find<QAction>("selectKind1").trigger();
    EXPECT_EQ(formatCpuList(window->view().picked()), "8-15");
    clickCore(0);
    clickCore(0);
    EXPECT_TRUE(window->view().picked().empty());
}

TEST_F(MonitorWindow, TheSidePanelClosesAndGivesTheChartsItsRoom) {
    openStillDemo("desktop");
    const int narrow = find<QWidget>("lanes").width();
    click("closePanel");
    settleLayout();
    EXPECT_GT(find<QWidget>("lanes").width(), narrow + 280);
    click("why");
    EXPECT_TRUE(find<QWidget>("found").isVisible());
    click("closeWhy");
    EXPECT_FALSE(window->monitor().sidePanel().isVisible());
    click("showPanel");
    EXPECT_TRUE(find<QWidget>("chipMap").isVisible());
}

TEST_F(MonitorWindow, ChangesAndRefusalsShowWhileTheWhatIfPageIsClosed) {
    openDemo("hybrid");
    window->live()->whatIf.set({"turbo", "off"});
    EXPECT_TRUE(eventually([&] { return find<QTabBar>("sidePages").tabText(3) == "What if (1)"; }));
    window->live()->whatIf.set({"governor", "sideways"});
    EXPECT_TRUE(labelComesToHold("message", "sideways"));
}

TEST_F(MonitorWindow, LabelsEachStepWithItsActiveCoresAndSaysSimulated) {
    openDemo("i5-650");
    click("loadOneCore");
    QTest::keyClick(window.get(), Qt::Key_T);
    Strings labels = drawnTexts(find<QWidget>("lanes"));
    std::erase_if(labels, [](const std::string& text) { return !contains(text, " GHz, "); });
    EXPECT_THAT(labels, testing::UnorderedElementsAre("3.20 GHz, base", "3.47 GHz, 1 core", "3.33 GHz, all cores"));
    EXPECT_TRUE(labelComesToHold("title", "simulated"));
    EXPECT_THAT(window->windowTitle().toStdString(), HasSubstr("simulated"));
}

TEST_F(MonitorWindow, ALongIntervalStillShowsASampleAtOnce) {
    open({.demo = "hybrid"}, {.intervalS = 60, .remembers = false});
    EXPECT_THAT(label("explanation"), testing::Not(HasSubstr("idle")));
    ASSERT_TRUE(samplesArrive(1));
    EXPECT_LT(timeline().history.latest()->durationS, 30);
}

TEST_F(MonitorWindow, HelpLeadsToTheManualWithItsPictures) {
    openDemo("i5-650");
    QTest::keyClick(window.get(), Qt::Key_F1);
    click("openManual");
    auto& manual = find<QTextBrowser>("manual");
    EXPECT_TRUE(manual.toPlainText().startsWith("The first five minutes"));
    EXPECT_FALSE(
        manual.loadResource(QTextDocument::ImageResource, QUrl("images/monitor.png")).value<QImage>().isNull());
    Q_EMIT manual.anchorClicked(QUrl("window.md"));
    EXPECT_TRUE(manual.toPlainText().startsWith("The window"));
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

    auto& chart = find<QWidget>("lanes");
    QTest::mousePress(&chart, Qt::RightButton, {}, {220, 100});
    QTest::mouseMove(&chart, {chart.width() - 180, 100});
    QTest::mouseRelease(&chart, Qt::RightButton, {}, {chart.width() - 180, 100});
    EXPECT_TRUE(window->view().visible().contains(window->view().cursorS()));
    EXPECT_TRUE(labelComesToHold("tiles", "marked"));

    QTest::keyClick(window.get(), Qt::Key_L);
    EXPECT_EQ(window->view().visible().toS, timeline().history.latest()->timeS);
    EXPECT_FALSE(find<QAbstractButton>("pause").isChecked());
}

TEST_F(MonitorWindow, DrawsNothingWhileMinimised) {
    openDemo("hybrid");
    ASSERT_TRUE(samplesArrive(2));
    settleLayout(); // A chart is also redrawn when its size changes.
    window->showMinimized();
    settleLayout();
    const PaintCounter paints(find<QWidget>("lanes"));
    ASSERT_TRUE(samplesArrive(4));
    EXPECT_EQ(paints.count, 0);
    window->showNormal();
    EXPECT_TRUE(eventually([&] { return paints.count > 0; }));
}

TEST_F(MonitorWindow, EveryCoreHasACellOfItsOwnOnTheChipMap) {
    for (const char* model : {"server:1", "x3d", "laptop", "server:48", "server:512", "server:2048"}) {
        open({.demo = model});
        window->resize(1024, 600);
        ASSERT_TRUE(samplesArrive(1));
        settleLayout();
        const auto& map = find<ChipMap>("chipMap");
        ASSERT_EQ(map.cells().size(), timeline().machine->coreCount()) << model;
        QRegion taken;
        for (const QRect& cell : map.cells()) {
            ASSERT_TRUE(cell.isValid() && map.rect().contains(cell) && !taken.intersects(cell)) << model;
            taken += cell;
        }
        EXPECT_EQ(window->size(), QSize(1024, 600)) << model;
    }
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
                               widget->inherits("QAbstractSpinBox") || widget->inherits("turboscope::PictureView");
        if (isControl && widget->isVisible()) {
            EXPECT_FALSE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
                << widget->objectName().toStdString();
            EXPECT_TRUE(widget->focusPolicy() & Qt::TabFocus) << widget->objectName().toStdString();
            ++checked;
        }
    }
    EXPECT_GT(checked, 15);
}

} // namespace
} // namespace turboscope
