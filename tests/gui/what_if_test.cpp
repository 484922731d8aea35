#include "experiment/results/repeat_command.h"
#include "experiment/run/runner.h"
#include "experiment/run/what_if.h"
#include "experiments/result_view.h"
#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "monitor/monitor_tab.h"
#include "os/native.h"
#include "simulator/simulator.h"
#include "style/theme.h"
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
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTextBrowser>

namespace turboscope {
namespace {

using testing::HasSubstr;

class WhatIfWindow : public WindowTest {
protected:
    void openPanel(const std::string& model) {
        openDemo(model);
        window->monitor().showWhatIf(true);
    }
    void make(const Strings& changes) const {
        for (const std::string& change : changes) {
            window->live()->whatIf.set(parseChange(change));
        }
        ASSERT_TRUE(eventually([&] { return !window->live()->whatIf.working(); }));
    }
    [[nodiscard]] Strings changesInForce() const {
        return mapped(window->live()->session.control()->changes(),
                      [](const ChangeInForce& each) { return spellChange(each.change); });
    }
    static void expectToFit(WhatIfPanel& panel, QSize size, bool scrolls, const std::string& name) {
        panel.resize(size);
        settleLayout();
        const auto& area = *panel.findChild<QScrollArea*>();
        EXPECT_EQ(panel.size(), size) << name;
        EXPECT_EQ(area.verticalScrollBar()->maximum() > 0, scrolls)
            << name << ", by " << area.verticalScrollBar()->maximum();
        EXPECT_LE(area.widget()->width(), area.viewport()->width()) << name;
        EXPECT_THAT(findTextFaults(panel), testing::IsEmpty()) << name;
    }
    void choose(const char* knob, const QString& value) {
        ASSERT_TRUE(eventually(
            [&] { return window->findChild<QComboBox*>(knob) != nullptr && !window->live()->whatIf.working(); }));
        auto& choice = find<QComboBox>(knob);
        choice.setCurrentIndex(choice.findData(value));
        Q_EMIT choice.activated(choice.currentIndex());
    }
    /// As "name|before|after|change".
    [[nodiscard]] std::string effectRow(int row, const char* table = "effect") const {
        Strings cells;
        for (int column = 0; column < 4; ++column) {
            const QLayoutItem* item = find<QGridLayout>(table).itemAtPosition(row + 1, column);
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
    openPanel("i5-650");
    window->live()->loads.start({.workload = "integer", .cpus = {0}});
    ASSERT_TRUE(eventually([&] { return find<QAbstractButton>("act").text().contains("C3"); }));
    click("act");
    ASSERT_TRUE(labelComesToHold("explanation", "the max turbo"));
    EXPECT_EQ(window->focusWidget(), &find<QWidget>("why"));
    EXPECT_FALSE(window->testAttribute(Qt::WA_KeyboardFocusChange));
}

TEST_F(WhatIfWindow, TurboOffShowsBeforeAndAfterAndRevertsExactly) {
    openPanel("hybrid");
    window->live()->loads.start({.workload = "integer", .cpus = {0, 1}});
    ASSERT_TRUE(samplesArrive(12));
    choose("knob-turbo", "off");
    EXPECT_TRUE(eventually([&] { return contains(effectRow(0), "|2.50|-"); })) << effectRow(0);
    EXPECT_TRUE(labelComesToHold("explanation", "Turbo is off"));
    EXPECT_EQ(lastEvent(EventKind::Setting).text, "Turbo off");
    EXPECT_EQ(label("effectTitle"), "Last change: Turbo off");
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
    openPanel("hybrid");
    ASSERT_TRUE(eventually([&] { return window->findChild<QComboBox*>("knob-turbo") != nullptr; }));
    auto& turbo = find<QComboBox>("knob-turbo");
    QTest::keyClick(&turbo, Qt::Key_Down);
    EXPECT_TRUE(turbo.view()->isVisible());
    EXPECT_EQ(turbo.currentData(), "on");
    EXPECT_FALSE(window->live()->whatIf.working());
    EXPECT_THAT(changesInForce(), testing::IsEmpty());
    turbo.hidePopup();
}

TEST_F(WhatIfWindow, ANumberIsAppliedByEnterAlone) {
    openPanel("hybrid");
    ASSERT_TRUE(eventually([&] { return window->findChild<QSpinBox*>("knob-max-mhz") != nullptr; }));
    auto& cap = find<QSpinBox>("knob-max-mhz");
    QTest::keyClick(&cap, Qt::Key_Down);
    ASSERT_TRUE(samplesArrive(6));
    EXPECT_THAT(changesInForce(), testing::IsEmpty());
    QTest::keyClick(&cap, Qt::Key_Return);
    EXPECT_TRUE(eventually([&] { return changesInForce() == Strings{"max-mhz=4700"}; }));
}

TEST_F(WhatIfWindow, CtrlZUndoesANumberThatWasAppliedInTheFocusedField) {
    openPanel("desktop");
    ASSERT_TRUE(eventually([&] { return window->findChild<QSpinBox*>("knob-max-mhz") != nullptr; }));
    auto& cap = find<QSpinBox>("knob-max-mhz");
    EXPECT_EQ(cap.text().toStdString(), "5400 MHz, not capped");
    cap.setFocus();
    cap.selectAll();
    QTest::keyClicks(&cap, "4000");
    QTest::keyClick(&cap, Qt::Key_Return);
    ASSERT_TRUE(eventually([&] { return window->live()->whatIf.changes().size() == 1; }));
    EXPECT_EQ(cap.text().toStdString(), "4000 MHz");
    ASSERT_TRUE(cap.hasFocus());
    QTest::keyClick(&cap, Qt::Key_Z, Qt::ControlModifier);
    EXPECT_TRUE(eventually([&] { return changesInForce().empty() && cap.value() == 5400; }));
}

TEST_F(WhatIfWindow, ThreeChangesAndTheLongestVerdictFitALaptopAndGoInAReport) {
    openStillDemo("desktop", DemoDay::Busy, {1280, 724}); // What a screen of 1366x768 leaves.
    window->monitor().showWhatIf(true);
    auto& panel = find<WhatIfPanel>();
    CpuSet oneOnEachCore;
    for (const CpuSet& core : timeline().machine->cores()) {
        oneOnEachCore.insert(*core.begin());
    }
    window->live()->loads.start({.workload = "integer", .cpus = oneOnEachCore});
    make({"turbo=off", "power-limit=50", "epp=power"});
    EXPECT_FALSE(panel.testedEffect());
    click("measureChange");
    ASSERT_TRUE(labelComesToHold("verdictTitle", "than without"));
    settleLayout();
    expectToFit(panel, panel.size(), false, "three changes");
    EXPECT_THAT(mapped(timeline().events, &Event::text), testing::Contains("Benchmark of the changes"));
    const std::string text = toText({.sections = {panel.testedEffect().value_or(Section())}}, 200);
    EXPECT_THAT(text, testing::AllOf(HasSubstr("With the changes it is"), HasSubstr("Turbo off"),
                                     testing::ContainsRegex("Work/joule.*% ±"), HasSubstr("8 runs each")));
}

TEST_F(WhatIfWindow, AReportDescribesTheMachineAsItsTabDoes) {
    openStillDemo("desktop");
    EXPECT_THAT(reportPage({.parts = {{ReportPart::Machine, ReportPart::Cpus}}}),
                testing::AllOf(HasSubstr("Energy preference"), HasSubstr("30 MiB"), HasSubstr("Throttles at"),
                               HasSubstr("P 1, CPU 2"), testing::Not(HasSubstr("max-mhz"))));
}

TEST_F(WhatIfWindow, ThePanelSaysWhenAChangeIsDropped) {
    openPanel("hybrid");
    choose("knob-epp", "power");
    choose("knob-governor", "performance");
    EXPECT_TRUE(labelComesToHold("whatIfNotice", "Energy preference: power” was undone"));
}

TEST_F(WhatIfWindow, OneClickBenchmarksAllChangesOnTheMonitorAndEndsInKeep) {
    openPanel("hybrid");
    auto& panel = find<WhatIfPanel>();
    window->live()->loads.start({.workload = "vector", .cpus = {2}});
    make({"max-mhz=3000", "turbo=off", "epp=power@2"});
    const Strings changes = changesInForce();
    panel.setMaximumHeight(300);
    click("measureChange");
    ASSERT_TRUE(labelComesToHold("benchmarkProgress", " of 16 runs"));
    EXPECT_TRUE(panel.isVisible());
    ASSERT_TRUE(labelComesToHold("verdictTitle", "slower than without")) << label("whatIfNotice");
    EXPECT_THAT(label("verdictTitle"), testing::ContainsRegex("^6[0-9.]+% ± [0-9.]+% slower than without them"));
    EXPECT_THAT(effectRow(0, "verdict"), testing::StartsWith("Clock, GHz|4.80|1.66|-65.4% ±"))
        << "turbo alone gives 2.50";
    EXPECT_THAT(effectRow(3, "verdict"), testing::MatchesRegex("Work/joule.*% ±.*"));
    EXPECT_THAT(label("verdictRemark"), HasSubstr("8 runs each of vector on core P 1 (CPU 2)"));
    EXPECT_EQ(changesInForce(), changes);
    EXPECT_GT(nextRate("vector"), 0);

    EXPECT_FALSE(find<QLabel>("verdictRemark").visibleRegion().isEmpty()) << "it was not scrolled into view";
    panel.setMaximumHeight(QWIDGETSIZE_MAX);
    panel.setParent(nullptr);
    panel.show();
    applyTheme(ThemeChoice::Dark);
    expectToFit(panel, {320, 470}, false, "verdict");
    applyTheme(ThemeChoice::Light);
    expectToFit(panel, {300, 300}, true, "verdict-low");
    panel.setParent(window.get());
    panel.show();

    EXPECT_THAT(window->reportMaker()({})->markdown(), testing::AllOf(HasSubstr("As changed"), HasSubstr("95%"),
                                                                      testing::Not(HasSubstr("no statistical test"))));
    click("keepChanges");
    EXPECT_THAT(keptText(), testing::AllOf(HasSubstr("no_turbo"), HasSubstr("3000000"), HasSubstr("preference")));
    find<QDialog>().close();
    click("showBenchmark");
    EXPECT_TRUE(find<ResultView>().isVisible());
    EXPECT_THAT(label("answer"), HasSubstr("the settings as found"));
    EXPECT_TRUE(find<QAbstractButton>("keepWinner").isVisible());

    window->live()->whatIf.revert("turbo");
    EXPECT_TRUE(eventually([&] { return label("verdictTitle").empty(); })) << "it is not about these changes";
    EXPECT_FALSE(panel.testedEffect());
}

TEST_F(WhatIfWindow, ACancelledBenchmarkLeavesTheChangesAndTheLoadAsTheyWere) {
    openPanel("hybrid");
    LiveMachine& live = *window->live();
    live.loads.start({.workload = "integer", .cpus = timeline().machine->usable()});
    live.whatIf.set({"smt", "off"});
    find<WhatIfPanel>().benchmarkChanges(); // Before the change has been made.
    ASSERT_TRUE(eventually([&] {
        return experiment().running() && timeline().machine->online().size() == 16 &&
               experiment().result().runsDone() >= 1;
    }));

    live.whatIf.set({"turbo", "off"});
    EXPECT_THAT(label("whatIfNotice"), HasSubstr("or an experiment runs"));
    EXPECT_THROW(live.loads.start({.workload = "aes", .cpus = {0}}), Error);
    click("cancelBenchmark");
    ASSERT_TRUE(eventually([&] { return !experiment().running(); }));
    EXPECT_THAT(changesInForce(), testing::ElementsAre("smt=off"));
    EXPECT_EQ(label("whatIfNotice") + label("verdictTitle"), "");
    EXPECT_THAT(live.loads.status(), testing::ElementsAre(testing::StartsWith("integer on all cores")));
    EXPECT_EQ(live.loads.names().size(), 12U);
    live.whatIf.revertAll();
    EXPECT_TRUE(eventually([&] { return live.loads.names().size() == 16; }));
}

TEST_F(WhatIfWindow, WithoutSmtTheLoadRunsOnTheOnlineCpusAtTheExperimentsRate) {
    openPanel("hybrid");
    LiveMachine& live = *window->live();
    live.loads.start({.workload = "integer", .cpus = timeline().machine->usable()});
    ASSERT_TRUE(samplesArrive(3));
    ASSERT_GT(nextRate("integer"), 0); // The effect needs a whole reading from before the change.
    ASSERT_TRUE(samplesArrive(3));
    choose("knob-smt", "off");
    ASSERT_TRUE(eventually([&] { return live.loads.names().size() == 12; }));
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
    EXPECT_TRUE(eventually([&] { return live.loads.names().size() == 16; }));
}

TEST_F(WhatIfWindow, ThePanelScrollsOnlyWhereItIsLowAndShadesBothSpans) {
    openPanel("hybrid");
    ViewState view;
    WhatIfPanel panel(*window->live(), view);
    panel.show();
    expectToFit(panel, {300, 300}, false, "fresh");
    window->live()->loads.start({.workload = "vector", .cpus = {0}});
    for (const char* change : {"epp=balance_power", "idle-limit=C1E@2-5", "max-mhz=3000"}) {
        ASSERT_TRUE(samplesArrive(10));
        make({change});
    }
    ASSERT_TRUE(samplesArrive(12));
    panel.displayEffect();
    EXPECT_TRUE(view.compared() && view.compared()->first.toS < view.compared()->second.fromS);
    expectToFit(panel, {320, 470}, false, "changed");
    expectToFit(panel, {300, 300}, true, "changed-low");
    EXPECT_EQ(panel.findChildren<QScrollArea*>().size(), 1);
}

TEST_F(WhatIfWindow, RareAndUnusableKnobsTakeOneLine) {
    openPanel("i5-650");
    ViewState view;
    WhatIfPanel panel(*window->live(), view);
    panel.show();
    ASSERT_TRUE(eventually([&] { return panel.findChild<QWidget*>("knob-clocksource") != nullptr; }));
    expectToFit(panel, {300, 300}, false, "folded");
    for (const bool unfolded : {false, true}) {
        panel.findChild<QAbstractButton*>("moreKnobs")->setChecked(unfolded);
        EXPECT_EQ(panel.findChild<QWidget*>("knob-clocksource")->isVisible(), unfolded);
        EXPECT_EQ(panel.findChild<QWidget*>("knobObstacles")->isVisible(), unfolded);
    }
    expectToFit(panel, {300, 300}, true, "unfolded");
}

TEST_F(WhatIfWindow, ARealMachineOffersToUnlock) {
    open({});
    ViewState view;
    WhatIfPanel panel(*window->live(), view);
    panel.show();
    ASSERT_TRUE(eventually([&] { return !window->live()->whatIf.knobs().empty(); }));
    expectToFit(panel, {300, 400}, false, "locked");
    EXPECT_THAT(drawnTexts(panel), testing::Contains("Unlock"));
}

TEST_F(WhatIfWindow, TryItWinsTheSecondStep) {
    openPanel("i5-650");
    window->live()->loads.start({.workload = "integer", .cpus = {0}});
    ASSERT_TRUE(labelComesToHold("explanation", "below what it may reach"));
    click("act");
    EXPECT_TRUE(labelComesToHold("explanation", "the max turbo"));
    EXPECT_EQ(timeline().machine->turboSteps(0, latest(0).busyMhz), 2);
    click("revertAll");
    EXPECT_TRUE(eventually([&] { return node("dev.cpu.2.cx_lowest") == "C1"; }));
}

TEST_F(WhatIfWindow, ReadOnlyHasNoWayToChangeASetting) {
    open({.demo = "i5-650", .readOnly = true}, {.intervalS = 0.1, .remembers = false});
    window->live()->loads.start({.workload = "integer", .cpus = {0}});
    ASSERT_TRUE(labelComesToHold("explanation", "below what it may reach"));
    EXPECT_EQ(window->findChild<QWidget*>("whatIf"), nullptr);
    EXPECT_FALSE(find<QAbstractButton>("act").text().contains("C3"));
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
    openPanel("hybrid");
    window->view().selectCpus(CpuSet{3});
    find<QCheckBox>("selectedOnly").setChecked(true);
    choose("knob-smt", "off");
    ASSERT_TRUE(eventually([&] { return !timeline().machine->online().contains(3); }));
    choose("knob-governor", "performance");
    ASSERT_TRUE(labelComesToHold("whatIfNotice", "no CPU is chosen"));
    make({"max-mhz=99999"});
    EXPECT_THAT(label("whatIfNotice"), HasSubstr("not a value of Highest clock"));
    EXPECT_EQ(node(cpuFolder + "/cpufreq/policy0/scaling_governor"), "powersave");
}

TEST_F(WhatIfWindow, ACapUnderTurboOffIsWordedKeptAndHeldAsItIs) {
    openPanel("hybrid");
    WhatIf& whatIf = window->live()->whatIf;
    whatIf.set({"max-mhz", "3000"});
    whatIf.set({"turbo", "off"});
    ASSERT_TRUE(eventually([&] { return !whatIf.working() && whatIf.changes().size() == 2; }));
    EXPECT_EQ(describeChangeInForce(whatIf.knobs(), whatIf.changes().at(1)), "Highest clock: not capped → 3000 MHz");
    click("keepChanges");
    EXPECT_THAT(keptText(), HasSubstr("3000000"));
    find<QDialog>().close();

    window->live()->experiment.start(beginExperiment(
        window->live()->session, {.runs = 2, .seconds = 0.1, .settleS = 0, .factors = {{"turbo", {"on", "off"}}}}));
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() == 4 && !experiment().running(); }));
    EXPECT_THAT(settingsDuring(experiment().result()), testing::Contains(testing::Pair("max-mhz", "3000")));
    EXPECT_THAT(repeatCommandOf(experiment().result(), false), testing::Contains("--with max-mhz=3000"));

    // The machine was last described with turbo off.
    whatIf.revert("");
    ASSERT_TRUE(eventually([&] { return !whatIf.working() && whatIf.changes().empty(); }));
    EXPECT_EQ(findKnob(whatIf.knobs(), "max-mhz")->highest, 4800);
}

TEST_F(WhatIfWindow, TheMonitorGetsAnExperimentsOwnSamplesBetweenItsRuns) {
    openPanel("hybrid");
    LiveMachine& live = *window->live();
    live.loads.start({.workload = "aes", .cpus = {4}});
    live.experiment.start(beginExperiment(
        live.session,
        {.cpus = "0", .runs = 3, .warmUpRuns = 0, .seconds = 0.6, .factors = {{"turbo", {"on", "off"}}}}));
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() >= 1; }));
    const double firstRunEndS = timeline().history.extent().toS;
    QObject watcher;
    QObject::connect(&live.experiment, &ExperimentRun::runEnded, &watcher, [&] {
        const bool turbo = experiment().result().runs.back().configuration == 0;
        EXPECT_NEAR(latest(0).busyMhz, turbo ? 4800 : 2500, 20);
        EXPECT_LT(latest(4).busyPct, 20);
        EXPECT_EQ(timeline().settingsAt(timeline().history.extent().toS).turbo == TurboState::Off, !turbo);
    });
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() >= 5; }));
    const std::size_t runs = experiment().result().runsDone();
    EXPECT_EQ(timeline().history.within({.fromS = firstRunEndS}).size(), 2 * (runs - 1)) << "a rest and a run each";

    ASSERT_TRUE(eventually([&] { return !experiment().running(); }));
    EXPECT_EQ(timeline().settings->turbo, TurboState::On);
    EXPECT_TRUE(eventually([&] { return latest(4).busyPct > 90; }));
    EXPECT_EQ(lastEvent(EventKind::Load).text, "aes on core P 2 (CPU 4)");
    EXPECT_EQ(lastEvent(EventKind::Setting).text, "");
    const auto loaded = timeline().history.all();
    const auto first = std::ranges::find_if(
        loaded, [&](const SamplePtr& sample) { return sample->timeS > firstRunEndS && sample->find(4)->busyPct > 50; });
    ASSERT_NE(first, loaded.end());
    EXPECT_LE(lastEvent(EventKind::Load).timeS, (*first)->timeS) << "the mark comes after the load";
}

TEST_F(WhatIfWindow, AnExperimentIsSavedAndEachOfItsSettingsCanBeKept) {
    openPanel("i5-650");
    openShortExperiment("preset-idle-depth", 4);
    EXPECT_THAT(label("estimate"), HasSubstr("3 configurations, 4 runs of each: about\u00A0"));
    click("runExperiment");
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() == 12 && !experiment().running(); }));
    EXPECT_TRUE(eventually([&] { return contains(label("answer"), "faster than C1"); })) << label("answer");
    EXPECT_TRUE(eventually([&] { return find<QListWidget>("results").selectedItems().size() == 1; }));
    EXPECT_EQ(node("dev.cpu.0.cx_lowest"), "C1");
    EXPECT_TRUE(samplesArrive(2));
    const auto choices = find<QPushButton>("keepWinner").menu()->actions();
    ASSERT_EQ(choices.size(), 3);
    choices[1]->trigger();
    EXPECT_THAT(keptText(), HasSubstr("cx_lowest=C2"));
}

TEST_F(WhatIfWindow, ACancelledExperimentIsProvisionalAndResumes) {
    openPanel("i5-650");
    openShortExperiment("preset-idle-depth", 5);
    click("runExperiment");
    ASSERT_TRUE(eventually([&] { return experiment().result().runsDone() >= 2; }));
    click("cancelExperiment");
    ASSERT_TRUE(eventually([&] { return !experiment().running(); }));
    EXPECT_THAT(resultText(), HasSubstr("Provisional"));
    auto& results = find<QListWidget>("results");
    ASSERT_TRUE(eventually([&] { return results.count() == 1; }));
    ASSERT_TRUE(find<QAbstractButton>("resumeExperiment").isVisible());
    window->showTab(Tab::Monitor);
    window->showTab(Tab::Experiments);
    ASSERT_TRUE(samplesArrive(3));
    click("resumeExperiment");
    ASSERT_TRUE(eventually([&] { return results.isEnabled(); }));
    EXPECT_EQ(experiment().result().runsDone(), 15);
    EXPECT_THAT(resultText(), testing::Not(HasSubstr("Provisional")));
}

TEST_F(WhatIfWindow, KeepsItsHistoryWhileSmtIsSwitchedAgainAndAgain) {
    open({.demo = "server:64"}, {.intervalS = 0.05, .remembers = false});
    ASSERT_TRUE(samplesArrive(1));
    window->monitor().showWhatIf(true);
    window->live()->loads.start({.workload = "integer", .cpus = timeline().machine->usable()});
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
