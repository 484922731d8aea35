#include "charts/clock_chart.h"
#include "experiment/results/repeat_command.h"
#include "experiment/run/runner.h"
#include "experiment/run/what_if.h"
#include "gui/window_fixture.h"
#include "os/native.h"
#include "what_if/what_if_panel.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QTextBrowser>

namespace turboscope {
namespace {

using testing::HasSubstr;

class WhatIfWindow : public WindowTest {
protected:
    void choose(const char* knob, const QString& value) {
        ASSERT_TRUE(eventually(
            [&] { return window->findChild<QComboBox*>(knob) != nullptr && !window->live()->whatIf.working(); }));
        auto& choice = find<QComboBox>(knob);
        choice.setCurrentIndex(choice.findData(value));
        Q_EMIT choice.activated(choice.currentIndex());
    }
    /// As "name|before|after|change".
    [[nodiscard]] std::string effectRow(int row) const {
        Strings cells;
        for (int column = 0; column < 4; ++column) {
            const QLayoutItem* item = find<QGridLayout>("effect").itemAtPosition(row + 1, column);
            cells.push_back(item != nullptr ? qobject_cast<QLabel*>(item->widget())->text().toStdString() : "");
        }
        return join(cells, "|");
    }
    [[nodiscard]] std::string node(const std::string& name) const { return window->live()->session.os().text(name); }
    void openShortExperiment(const char* preset, int runs) {
        window->showTab(Tab::Experiments);
        click(preset);
        find<QDoubleSpinBox>("planSeconds").setValue(0.1);
        find<QDoubleSpinBox>("planSettle").setValue(0);
        find<QSpinBox>("planRuns").setValue(runs);
    }
    [[nodiscard]] std::string resultText() const {
        return find<QTextBrowser>("resultDetails").toPlainText().toStdString();
    }
    /// Waits for a reading of the workload that starts after now, and returns its rate.
    [[nodiscard]] double nextRate(const std::string& workload) const {
        const TimeSpan fromNow{.fromS = timeline().history.extent().toS};
        const RunningLoads& loads = window->live()->loads;
        return eventually([&] { return loads.figuresIn(fromNow).contains(workload); })
                   ? loads.figuresIn(fromNow).at(workload)
                   : missing;
    }
    [[nodiscard]] const ExperimentRun& experiment() const { return window->live()->experiment; }
};

TEST_F(WhatIfWindow, TheFocusStaysNearAButtonThatGoes) {
    openDemo("i5-650");
    window->live()->loads.start({.workload = "integer", .cpus = {0}});
    ASSERT_TRUE(eventually([&] { return find<QAbstractButton>("tryIt").isVisible(); }));
    click("tryIt");
    ASSERT_TRUE(labelComesToHold("explanation", "That is the max turbo"));
    EXPECT_EQ(window->focusWidget(), &find<QWidget>("whyNotFaster"));
    EXPECT_FALSE(window->testAttribute(Qt::WA_KeyboardFocusChange));
}

TEST_F(WhatIfWindow, TurboOffShowsBeforeAndAfterAndRevertsExactly) {
    openDemo("hybrid");
    clickCore(0);
    click("integer");
    ASSERT_TRUE(samplesArrive(12));
    choose("knob-turbo", "off");
    EXPECT_TRUE(eventually([&] { return contains(effectRow(0), "|2.50|-"); })) << effectRow(0);
    EXPECT_TRUE(labelComesToHold("explanation", "Turbo is off"));
    EXPECT_EQ(lastEvent(EventKind::Setting).text, "Turbo off");
    click("keepChanges");
    click("copyKept");
    window->findChild<QDialog*>()->close();
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                HasSubstr("w /sys/devices/system/cpu/intel_pstate/no_turbo - - - - 1"));
    click("revert-turbo");
    EXPECT_TRUE(eventually([&] { return latest(0).busyMhz > 4700; }));
    EXPECT_EQ(node(cpuFolder + "/intel_pstate/no_turbo"), "0");
}

TEST_F(WhatIfWindow, AnArrowKeyOpensAListAndChangesNothing) {
    openDemo("hybrid");
    ASSERT_TRUE(eventually([&] { return window->findChild<QComboBox*>("knob-turbo") != nullptr; }));
    auto& turbo = find<QComboBox>("knob-turbo");
    QTest::keyClick(&turbo, Qt::Key_Down);
    EXPECT_TRUE(turbo.view()->isVisible());
    EXPECT_EQ(turbo.currentData(), "on");
    EXPECT_THAT(window->live()->whatIf.knobsAsMade(), testing::IsEmpty());
    turbo.hidePopup();
}

TEST_F(WhatIfWindow, ANumberIsAppliedByEnterAlone) {
    openDemo("hybrid");
    ASSERT_TRUE(eventually([&] { return window->findChild<QSpinBox*>("knob-max-mhz") != nullptr; }));
    auto& cap = find<QSpinBox>("knob-max-mhz");
    QTest::keyClick(&cap, Qt::Key_Down);
    ASSERT_TRUE(samplesArrive(6));
    EXPECT_THAT(window->live()->whatIf.knobsAsMade(), testing::IsEmpty());
    QTest::keyClick(&cap, Qt::Key_Return);
    EXPECT_THAT(window->live()->whatIf.knobsAsMade(), testing::ElementsAre("max-mhz"));
}

TEST_F(WhatIfWindow, ThePanelSaysWhenAChangeIsDropped) {
    openDemo("hybrid");
    choose("knob-epp", "power");
    choose("knob-governor", "performance");
    EXPECT_TRUE(labelComesToHold("whatIfNotice", "Energy preference: power” was undone"));
}

TEST_F(WhatIfWindow, MeasureItRunsThePowerLimitAgainstTheOneFound) {
    openDemo("hybrid");
    WhatIf& whatIf = window->live()->whatIf;
    whatIf.set({"power-limit", "15"});
    ASSERT_TRUE(eventually([&] { return !whatIf.working(); }));
    click("measureChange");
    EXPECT_THAT(label("estimate"), HasSubstr("2 configurations"));
    click("runExperiment");
    EXPECT_TRUE(eventually([&] { return experiment().running(); })) << label("experimentFailure");
}

TEST_F(WhatIfWindow, WithoutSmtTheLoadRunsOnTheOnlineCpusAtTheExperimentsRate) {
    openDemo("hybrid");
    LiveMachine& live = *window->live();
    live.loads.start({.workload = "integer", .cpus = timeline().machine->usable()});
    ASSERT_TRUE(samplesArrive(3));
    ASSERT_GT(nextRate("integer"), 0); // The effect needs a whole reading from before the change.
    ASSERT_TRUE(samplesArrive(3));
    choose("knob-smt", "off");
    ASSERT_TRUE(eventually([&] { return live.loads.status().at(0).starts_with("integer on CPUs 0,2,4,6,8-15: "); }));
    ASSERT_TRUE(samplesArrive(15));
    EXPECT_TRUE(eventually([&] { return testing::Value(effectRow(2), testing::MatchesRegex("Work.*G.*G.*%")); }))
        << effectRow(2);
    EXPECT_TRUE(std::any_of(timeline().events.begin(), timeline().events.end(),
                            [](const Event& event) { return event.text == "SMT off"; }));

    const Session other({.demo = "hybrid", .demoClock = Simulator::Clock::Fake});
    Result result = beginExperiment(other, {.runs = 2, .factors = {{"smt", {"off"}}}});
    runExperiment({other.os(), {}, other.control().get(), [] { return false; }, [](const auto&, double) {}}, result);
    EXPECT_NEAR(nextRate("integer") / result.runs.back().value, 1, 0.01);

    live.whatIf.revertAll();
    EXPECT_TRUE(eventually([&] { return live.loads.status().at(0).starts_with("integer on CPUs 0-15: "); }));
}

TEST_F(WhatIfWindow, TheSmallestPanelScrollsItsChangesAndShadesBothSpans) {
    openDemo("hybrid");
    ViewState view;
    WhatIfPanel panel(*window->live(), view);
    panel.resize(250, 380);
    panel.show();
    const QSize least = panel.minimumSizeHint();
    window->live()->loads.start({.workload = "vector", .cpus = {0}});
    for (const char* change : {"epp=balance_power", "power-limit=20", "idle-limit=C1E@2-5", "max-mhz=3000"}) {
        ASSERT_TRUE(samplesArrive(10));
        window->live()->whatIf.set(parseChange(change));
    }
    ASSERT_TRUE(samplesArrive(12));
    panel.displayEffect();
    QCoreApplication::processEvents();
    EXPECT_TRUE(view.compared() && view.compared()->first.toS < view.compared()->second.fromS);
    EXPECT_EQ(panel.size(), QSize(panel.minimumWidth(), 380));
    EXPECT_EQ(panel.minimumSizeHint(), least);
    for (const QScrollArea* area : panel.findChildren<QScrollArea*>()) {
        EXPECT_GT(area->height(), 90);
        EXPECT_LE(area->widget()->width(), area->viewport()->width());
    }
}

TEST_F(WhatIfWindow, TryItWinsTheSecondStep) {
    openDemo("i5-650");
    clickCore(0);
    click("selectOnePerCore");
    click("integer");
    ASSERT_TRUE(labelComesToHold("explanation", "below the max turbo"));
    click("tryIt");
    EXPECT_TRUE(labelComesToHold("explanation", "That is the max turbo"));
    EXPECT_EQ(timeline().machine->turboSteps(0, latest(0).busyMhz), 2);
    click("revertAll");
    EXPECT_TRUE(eventually([&] { return node("dev.cpu.2.cx_lowest") == "C1"; }));
}

TEST_F(WhatIfWindow, ReadOnlyHasNoWayToChangeASetting) {
    open({.demo = "i5-650", .readOnly = true}, {.intervalS = 0.1, .remembers = false});
    ASSERT_TRUE(labelComesToHold("explanation", "C1"));
    EXPECT_EQ(window->findChild<QWidget*>("whatIf"), nullptr);
    EXPECT_FALSE(find<QAbstractButton>("tryIt").isVisible());
    window->showTab(Tab::Experiments);
    click("run-idle-depth");
    EXPECT_TRUE(labelComesToHold("experimentFailure", "read-only"));
    EXPECT_FALSE(experiment().running());

    // Past the widgets, the session itself refuses.
    WhatIf& whatIf = window->live()->whatIf;
    whatIf.set({"idle-limit", "C3"});
    ASSERT_TRUE(eventually([&] { return !whatIf.working(); }));
    EXPECT_THAT(whatIf.notice().toStdString(), HasSubstr("--read-only"));
    EXPECT_EQ(node("dev.cpu.0.cx_lowest"), "C1");
}

TEST_F(WhatIfWindow, ASelectionThatHasGoneOfflineIsNotTheWholeMachine) {
    openDemo("hybrid");
    window->view().selectCpus(CpuSet{3});
    click("selectOnePerCore");
    EXPECT_EQ(window->view().cpus(), CpuScope(CpuSet{2}));

    window->view().selectCpus(CpuSet{3});
    find<QCheckBox>("selectedOnly").setChecked(true);
    choose("knob-smt", "off");
    ASSERT_TRUE(eventually([&] { return !timeline().machine->online().contains(3); }));
    choose("knob-governor", "performance");
    ASSERT_TRUE(labelComesToHold("whatIfNotice", "no CPU is chosen"));
    EXPECT_EQ(node(cpuFolder + "/cpufreq/policy0/scaling_governor"), "powersave");
}

TEST_F(WhatIfWindow, ACapUnderTurboOffIsWordedKeptAndBenchmarkedAsItIs) {
    openDemo("hybrid");
    WhatIf& whatIf = window->live()->whatIf;
    whatIf.set({"max-mhz", "3000"});
    whatIf.set({"turbo", "off"});
    ASSERT_TRUE(eventually([&] { return !whatIf.working() && whatIf.changes().size() == 2; }));
    EXPECT_EQ(describeChangeInForce(whatIf.knobs(), whatIf.changes().at(1)), "Highest clock: 4800 and 3600 → 3000 MHz");
    click("keepChanges");
    EXPECT_THAT(keptText(), HasSubstr("3000000"));
    find<QDialog>().close();

    click("measureChange");
    find<QDoubleSpinBox>("planSeconds").setValue(0.1);
    find<QDoubleSpinBox>("planSettle").setValue(0);
    find<QSpinBox>("planRuns").setValue(2);
    click("runExperiment");
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() == 4 && !experiment().running(); }));
    EXPECT_THAT(settingsDuring(experiment().result()), testing::Contains(testing::Pair("max-mhz", "3000")));
    EXPECT_THAT(repeatCommandOf(experiment().result(), false), testing::Contains("--with max-mhz=3000"));

    // The machine was last described with turbo off.
    whatIf.revert("");
    ASSERT_TRUE(eventually([&] { return !whatIf.working() && whatIf.changes().empty(); }));
    EXPECT_EQ(findKnob(whatIf.knobs(), "max-mhz")->highest, 4800);
}

TEST_F(WhatIfWindow, AnExperimentRunsWithTheMonitorQuietAndIsKept) {
    openDemo("i5-650");
    openShortExperiment("preset-idle-depth", 4);
    EXPECT_THAT(label("estimate"), HasSubstr("3 configurations, 4 runs of each: about\u00A0"));
    click("runExperiment");
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() >= 1; }));
    window->showTab(Tab::Monitor);
    // Samples from before the experiment have all been shown once its mark is.
    ASSERT_TRUE(eventually([&] { return lastEvent(EventKind::Load).text.starts_with("experiment"); }));
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() >= 3; }));
    const std::size_t samples = timeline().history.all().size();
    const QSignalSpy replots = spyOnReplots(find<LaneChart>());
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() >= 8; }));
    EXPECT_EQ(timeline().history.all().size(), samples);
    EXPECT_EQ(replots.count(), 0);

    ASSERT_TRUE(eventually([&] { return !experiment().running(); }));
    window->showTab(Tab::Experiments);
    EXPECT_TRUE(eventually([&] { return contains(label("answer"), "faster than C1"); })) << label("answer");
    EXPECT_TRUE(eventually([&] { return find<QListWidget>("results").count() == 1; }));
    EXPECT_EQ(node("dev.cpu.0.cx_lowest"), "C1");
    EXPECT_TRUE(samplesArrive(2));
}

TEST_F(WhatIfWindow, ACancelledExperimentIsProvisionalAndResumes) {
    openDemo("i5-650");
    openShortExperiment("preset-idle-depth", 5);
    click("runExperiment");
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() >= 2; }));
    click("cancelExperiment");
    ASSERT_TRUE(eventually([&] { return !experiment().running(); }));
    EXPECT_THAT(resultText(), HasSubstr("Provisional"));
    auto& results = find<QListWidget>("results");
    ASSERT_TRUE(eventually([&] { return results.count() == 1; }));
    QTest::mouseClick(results.viewport(), Qt::LeftButton, {}, results.visualItemRect(results.item(0)).center());
    click("resumeExperiment");
    ASSERT_TRUE(eventually([&] { return results.isEnabled(); }));
    EXPECT_EQ(experiment().result().runsDone(), 15);
    EXPECT_THAT(resultText(), testing::Not(HasSubstr("Provisional")));
}

TEST_F(WhatIfWindow, KeepsItsHistoryWhileSmtIsSwitchedAgainAndAgain) {
    open({.demo = "server:64"}, {.intervalS = 0.05, .remembers = false});
    ASSERT_TRUE(samplesArrive(1));
    click("integer");
    for (int round = 0; round < 3; ++round) {
        for (const auto& [value, cpus] : {std::pair("off", 32U), {"on", 64U}}) {
            choose("knob-smt", value);
            const std::size_t wanted = cpus;
            ASSERT_TRUE(
                eventually([&] { return timeline().machine->online().size() == wanted && known(latest(0).busyMhz); }));
        }
    }
    EXPECT_TRUE(eventually([&] { return known(latest(63).busyMhz); }));
    EXPECT_NE(timeline().history.all().front()->find(63), nullptr);
}

} // namespace
} // namespace turboscope
