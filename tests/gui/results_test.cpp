#include "charts/trade_off_chart.h"
#include "drawn_text.h"
#include "experiment/results/saved_results.h"
#include "experiment/tune/tuning_text.h"
#include "experiments/experiments_tab.h"
#include "experiments/result_view.h"
#include "style/theme.h"
#include "support/rig.h"
#include "window_fixture.h"

#include <QComboBox>
#include <QInputDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QTabBar>

#include <filesystem>

namespace turboscope {
namespace {

class ResultsWindow : public WindowTest {
protected:
    /// Saves a result of idle-depth, as if the kernel had this tick rate.
    static std::string save(double tickHz) {
        Result result = Rig("i5-650").run(presetWith("idle-depth", 3));
        Machine machine = *result.machine;
        machine.tickHz = tickHz;
        result.machine = std::make_shared<const Machine>(machine);
        result.startedS = 1.7e9 + tickHz;
        std::string path = newResultPath(result.plan);
        ResultWriter writer(path, IfExists::Refuse, result);
        for (const turboscope::Run& run : result.runs) {
            writer.add(run);
        }
        return path;
    }

    QListWidget& openResults(int count = 0) {
        openDemo("i5-650");
        window->showTab(Tab::Experiments);
        find<QTabBar>("experimentPages").setCurrentIndex(1);
        auto& list = find<QListWidget>("results");
        EXPECT_TRUE(eventually([&] { return list.count() == count; }));
        return list;
    }

    void runToItsEnd(const Result& result) const {
        window->live()->experiment.start(result);
        ASSERT_TRUE(eventually([&] { return !window->live()->experiment.running(); }));
    }
    [[nodiscard]] Result shortExperiment(Plan plan = {}) const {
        plan.runs = 2;
        plan.warmUpRuns = 0;
        plan.seconds = 0.05;
        plan.settleS = 0;
        return beginExperiment(window->live()->session, plan);
    }

    void choose(const char* name, const QString& text) const {
        auto& box = find<QComboBox>(name);
        ASSERT_GE(box.findText(text), 0) << text.toStdString();
        Q_EMIT box.activated((box.setCurrentIndex(box.findText(text)), box.currentIndex()));
    }

    [[nodiscard]] const Comparison& shown() const { return *find<ResultView>().comparison(); }
};

TEST_F(ResultsWindow, SavedResultsAreListedByTitleWhileAnExperimentRuns) {
    save(100);
    openDemo("i5-650");
    ExperimentRun& run = window->live()->experiment;
    run.start(beginExperiment(window->live()->session, {.runs = 1000}));
    window->showTab(Tab::Experiments);
    const auto& list = find<QListWidget>("results");
    ASSERT_TRUE(eventually([&] { return list.count() > 0; }));
    EXPECT_TRUE(run.running());
    EXPECT_THAT(list.item(list.count() - 1)->text().toStdString(), testing::StartsWith("Idle depth\n"));
}

TEST_F(ResultsWindow, AResultIsRenamedNotedAndDeleted) {
    save(100);
    const std::string path = save(1000);
    QListWidget& list = openResults(2);
    EXPECT_THAT(list.item(0)->text().toStdString(), HasSubstr("1000 Hz"));
    list.setCurrentRow(0);
    for (const char* button : {"renameResult", "noteResult"}) {
        clickAndAnswer<QInputDialog>(button, [&](QInputDialog& dialog) {
            dialog.setTextValue(QString("<b>") + button);
            dialog.accept();
        });
        ASSERT_TRUE(eventually([&] { return list.item(0)->text().contains(button); }));
    }
    EXPECT_THAT(list.item(0)->text().toStdString(), StartsWith("<b>renameResult\n"));
    EXPECT_EQ(compareFiles({path}).label, "<b>renameResult");
    EXPECT_TRUE(eventually(
        [&] { return find<ResultView>().comparison() != nullptr && contains(shown().notes, "<b>noteResult"); }));
    clickAndAnswer<QMessageBox>("deleteResult", [](QMessageBox& box) { box.button(QMessageBox::Cancel)->click(); });
    EXPECT_EQ(list.count(), 2);
    clickAndAnswer<QMessageBox>("deleteResult", [](QMessageBox& box) { box.button(QMessageBox::Yes)->click(); });
    EXPECT_TRUE(eventually([&] { return list.count() == 1; }));
    EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(ResultsWindow, SeveralResultsAreRearrangedAndFit) {
    for (const double tickHz : {100, 250, 1000}) {
        save(tickHz);
    }
    openResults(3).selectAll();
    ASSERT_TRUE(labelComesToHold("answer", "than 100 Hz with C1"));
    choose("baseline", "1000 Hz, C1");
    EXPECT_THAT(label("answer"), HasSubstr("than 1000 Hz with C1"));
    choose("columns", "File");
    EXPECT_THAT(gridOf(shown()).columns, ElementsAre("100 Hz", "250 Hz", "1000 Hz"));
    window->resize(1024, 600);
    settleLayout();
    EXPECT_EQ(window->size(), QSize(1024, 600));
    EXPECT_THAT(findTextFaults(*window), IsEmpty());
}

TEST_F(ResultsWindow, ASearchIsStartedAndWatched) {
    openDemo("i5-650");
    window->showTab(Tab::Experiments);
    find<QTabBar>("experimentPages").setCurrentIndex(2);
    click("startSearch");
    EXPECT_TRUE(eventually([&] {
        return testing::Value(label("answer"), testing::ContainsRegex("after [1-9][0-9]* runs? it is "));
    })) << label("answer");
    EXPECT_THAT(label("experimentProgress"), HasSubstr("at most"));
    click("cancelExperiment");
    ASSERT_TRUE(eventually([&] { return !window->live()->experiment.running(); }));
    ASSERT_TRUE(eventually([&] { return find<QListWidget>("results").count() == 1; }));
    find<QListWidget>("results").setCurrentRow(0);
    EXPECT_TRUE(eventually([&] { return find<QAbstractButton>("resumeExperiment").isVisible(); }));
}

TEST_F(ResultsWindow, AWinnerIsTriedAndKept) {
    Rig rig("hybrid");
    const Result result = rig.tune({.plan = {.factors = {{"max-mhz", {"1500", "2000"}}}}, .goal = Goal::Energy});
    openDemo("hybrid");
    window->resize(1024, 600);
    window->showTab(Tab::Experiments);
    find<ResultView>().display({comparedFileOf(result)});
    settleLayout();
    EXPECT_THAT(findTextFaults(*window), IsEmpty());
    const std::string cap = outcomeOf(result).winningChanges().at(0).value;
    click("keepWinner");
    EXPECT_THAT(keptText(), HasSubstr("scaling_max_freq - - - - " + cap + "000"));
    find<QDialog>().close();
    click("tryWinner");
    ASSERT_TRUE(eventually([&] { return !window->live()->whatIf.changes().empty(); }));
    EXPECT_EQ(window->live()->whatIf.changes()[0].change, (Change{"max-mhz", cap}));
}

TEST_F(ResultsWindow, ARunningExperimentShowsEachRunAndTheConfigurationThatRuns) {
    openResults();
    Plan plan = presetWith("affinity", 10);
    plan.seconds = 0.1;
    ExperimentRun& run = window->live()->experiment;
    run.start(beginExperiment(window->live()->session, plan));
    const auto runsShown = [&] {
        return std::count_if(shown().sets.begin(), shown().sets.end(), [](auto& set) { return !set.runs.empty(); });
    };
    ASSERT_TRUE(eventually([&] { return runsShown() > 0; }));
    EXPECT_LT(runsShown(), 30) << "a whole round was awaited";
    EXPECT_THAT(label("experimentProgress"), HasSubstr("; now aes"));
}

TEST_F(ResultsWindow, TheLastOfSeveralQuickChoicesIsShown) {
    save(100);
    save(1000);
    QListWidget& list = openResults(2);
    list.setCurrentRow(0);
    list.setCurrentRow(1);
    EXPECT_EQ(find<ResultView>().comparison(), nullptr) << "the file was read on the window's thread";
    ASSERT_TRUE(eventually([&] { return find<ResultView>().comparison() != nullptr; }));
    EXPECT_EQ(shown().machines.at(0)->tickHz, 100);
}

TEST_F(ResultsWindow, AnExperimentWhoseFirstRunFailsLeavesNoFile) {
    openResults();
    Result result = shortExperiment();
    result.plan.factors = {{"max-mhz", {"not a clock"}}};
    runToItsEnd(result);
    EXPECT_THAT(label("experimentFailure"), HasSubstr("not a clock"));
    EXPECT_THAT(savedResults(), IsEmpty());
}

TEST_F(ResultsWindow, AMistypedCommandLeadsBackToItsFormAndLeavesNoResult) {
    open({});
    window->showTab(Tab::Experiments);
    find<ExperimentsTab>().open({.shellCommand = "no-such-command", .runs = 2, .settleS = 0});
    click("runExperiment");
    ASSERT_TRUE(labelComesToHold("experimentFailure", "no-such-command"));
    EXPECT_TRUE(find<QWidget>("runExperiment").isVisible());
    EXPECT_EQ(find<ResultView>().comparison(), nullptr);
    EXPECT_THAT(savedResults(), IsEmpty());
}

TEST_F(ResultsWindow, TheValuesOfASearchCanBeTyped) {
    openDemo("hybrid");
    window->showTab(Tab::Experiments);
    find<QTabBar>("experimentPages").setCurrentIndex(2);
    ASSERT_TRUE(eventually([&] { return window->findChild<QWidget*>("tuneValues-max-mhz") != nullptr; }));
    find<QLineEdit>("tuneValues-max-mhz").setText("99");
    find<QComboBox>("tuneGoal").setCurrentIndex(1); // This lists the knobs anew.
    click("startSearch");
    ASSERT_TRUE(labelComesToHold("experimentFailure", "99"));

    find<QLineEdit>("tuneValues-max-mhz").setText("2100, 1700");
    find<QLineEdit>("tuneValues-epp").setText("power");
    click("startSearch");
    const ExperimentRun& run = window->live()->experiment;
    ASSERT_TRUE(eventually([&] { return !run.result().runs.empty(); }));
    EXPECT_THAT(run.result().plan.findFactor("max-mhz")->values, ElementsAre("present", "2100", "1700"));
    EXPECT_THAT(run.result().plan.findFactor("epp")->values, ElementsAre("present", "power"));
}

TEST_F(ResultsWindow, EachKindOfResultFitsAndASearchNamesItsPoints) {
    Rig rig("hybrid");
    const Result search = rig.tune({.goal = Goal::Energy});
    openDemo("hybrid");
    window->showTab(Tab::Experiments);
    for (const Result& result :
         {rig.run(presetWith("idle-depth", 8)), Rig("i5-650").run(presetWith("turbo-or-latency", 8)), search}) {
        for (const QSize size : {QSize(1024, 600), QSize(1366, 768)}) {
            applyTheme(size.width() == 1024 ? ThemeChoice::Dark : ThemeChoice::Light);
            window->resize(size);
            find<ResultView>().display({comparedFileOf(result)});
            settleLayout();
            const std::string name = fmt::format("result-{}-{}", replaceAll(result.plan.name, " ", "-"), size.width());
            EXPECT_EQ(window->size(), size) << name;
            EXPECT_THAT(findTextFaults(*window), IsEmpty()) << name;
        }
    }
    EXPECT_THAT(drawnTexts(find<TradeOffChart>()), Contains(describeSettings(outcomeOf(search).candidate->settings)));
}

TEST_F(ResultsWindow, WithoutAHomeFolderAResultGoesToATemporaryFile) {
    scratch.write("data", "a file where the folder should be");
    std::filesystem::create_directory(scratch.path("temporary"));
    openResults();
    const QByteArray before = qgetenv("TMPDIR");
    qputenv("TMPDIR", scratch.path("temporary").c_str());
    runToItsEnd(shortExperiment());
    qputenv("TMPDIR", before.isEmpty() ? "/tmp" : before);
    const std::string path = std::filesystem::directory_iterator(scratch.path("temporary"))->path();
    EXPECT_TRUE(resultIn(fileText(path)).complete());
    EXPECT_THAT(label("experimentNotes"), HasSubstr(path));
    EXPECT_EQ(label("experimentFailure"), "");
}

TEST_F(ResultsWindow, ItSaysThatMeasuredTurboLimitsAreRemembered) {
    openResults();
    window->live()->whatIf.set({"idle-limit", "C3"});
    ASSERT_TRUE(eventually([&] { return !window->live()->whatIf.changes().empty(); }));
    Result result = shortExperiment(presetWith("turbo-ladder", 2));
    Machine real = *result.machine;
    real.origin = Origin::Native;
    result.machine = std::make_shared<const Machine>(real);
    runToItsEnd(result);
    EXPECT_THAT(label("experimentNotes"), HasSubstr("are remembered"));
}

} // namespace
} // namespace turboscope
