#include "experiment/results/saved_results.h"
#include "experiments/experiments_tab.h"
#include "experiments/plan_panel.h"
#include "experiments/result_view.h"
#include "state/last_resort.h"
#include "support/rig.h"
#include "window_fixture.h"

#include <QApplication>
#include <QDialog>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QSignalSpy>
#include <QTabBar>
#include <QTimer>

#include <filesystem>
#include <thread>

namespace turboscope {
namespace {

class SafeWindow : public WindowTest {
protected:
    void openExperiments(const MachineChoice& choice) {
        open(choice);
        window->showTab(Tab::Experiments);
        ASSERT_TRUE(eventually([&] { return !window->live()->whatIf.knobs().empty(); }));
    }

    void load(const std::string& toml) {
        clickAndAnswer<QDialog>("loadPlan", [path = scratch.write("plan.toml", toml)](QDialog& dialog) {
            dialog.findChild<QLineEdit*>("fileNameEdit")->setText(QString::fromStdString(path));
            dialog.accept();
        });
        ASSERT_TRUE(experimentEnds());
    }

    /// The text that the dialog showed.
    std::string answerLines(const char* button, QDialog::DialogCode answer) {
        std::string shown;
        QTimer waiting;
        QObject::connect(&waiting, &QTimer::timeout, [&] {
            if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget())) {
                shown = dialog->findChild<QPlainTextEdit*>()->toPlainText().toStdString();
                EXPECT_FALSE(window->live()->experiment.running());
                dialog->done(answer);
            }
        });
        waiting.start(5);
        click(button);
        EXPECT_TRUE(experimentEnds());
        return shown;
    }

    /// The list is disabled while a plan is read, prepared or run.
    [[nodiscard]] bool experimentEnds() const {
        return eventually([&] { return find<QListWidget>("results").isEnabled(); });
    }
    [[nodiscard]] std::string touchLine() const { return "touch " + scratch.path("ran"); }
    [[nodiscard]] std::string preparingPlan() const {
        return "runs = 2\nwarmup = 0\nseconds = 0.05\nsettle = 0\nprepare = '" + touchLine() + "'\n";
    }
    [[nodiscard]] bool lineRan() const { return std::filesystem::exists(scratch.path("ran")); }
};

TEST_F(SafeWindow, ADemoShowsAPrepareLineAndDoesNotRunIt) {
    openExperiments({.demo = "i5-650"});
    load(preparingPlan());
    EXPECT_TRUE(find<QLineEdit>("planPrepare").isVisible());
    EXPECT_EQ(find<QLineEdit>("planPrepare").text().toStdString(), touchLine());
    EXPECT_THAT(label("estimate"), HasSubstr("no shell line"));
    click("runExperiment");
    ASSERT_TRUE(experimentEnds());
    EXPECT_EQ(window->live()->experiment.result().runsDone(), 2);
    EXPECT_FALSE(lineRan());
}

TEST_F(SafeWindow, TheLinesOfALoadedFileRunOnlyOnceTheyAreSeen) {
    openExperiments({});
    load(preparingPlan());
    EXPECT_THAT(answerLines("runExperiment", QDialog::Rejected), HasSubstr(touchLine()));
    EXPECT_FALSE(lineRan());
    answerLines("runExperiment", QDialog::Accepted);
    EXPECT_TRUE(lineRan());
}

TEST_F(SafeWindow, TheLinesOfAResumedResultRunOnlyOnceTheyAreSeen) {
    const Result result = beginExperiment(Session({}), planFrom(preparingPlan()));
    ResultWriter(newResultPath(result.plan), IfExists::Refuse, result).add({.value = 1});
    openExperiments({});
    find<QTabBar>("experimentPages").setCurrentIndex(1);
    ASSERT_TRUE(eventually([&] { return find<QListWidget>("results").count() == 1; }));
    find<QListWidget>("results").setCurrentRow(0);
    EXPECT_THAT(answerLines("resumeExperiment", QDialog::Rejected), HasSubstr(touchLine()));
    EXPECT_FALSE(lineRan());
    answerLines("resumeExperiment", QDialog::Accepted);
    EXPECT_TRUE(lineRan());
}

TEST_F(SafeWindow, NothingIsSavedOverTheOpenFile) {
    const std::string recording = fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/version-1.tscope");
    const std::string path = scratch.write("log.txt", recording);
    window = std::make_unique<MainWindow>(FileChoice{path}, WindowOptions{.remembers = false});
    ASSERT_TRUE(QSignalSpy(window.get(), &MainWindow::fileRead).wait(60000));
    EXPECT_THAT(errorOf([&] { window->reportMaker()({})->save(path); }), HasSubstr("is an input"));
    EXPECT_THAT(errorOf([&] { OutputFile(path, IfExists::Replace); }), HasSubstr("is an input"));
    EXPECT_EQ(fileText(path), recording);
}

TEST_F(SafeWindow, ASearchWhoseRunOutlastsItsBudgetEndsWithAMessageAndItsFileOpens) {
    openExperiments({.demo = "i5-650"});
    Result search = beginSearch(window->live()->session, {.plan = {.seconds = 0.1}});
    search.tuning->budgetS = 1;
    window->live()->experiment.start(search, {scratch.path("a.tscope")});
    ASSERT_TRUE(experimentEnds());
    EXPECT_THAT(label("experimentFailure"), HasSubstr("--budget of at least"));

    const QSignalSpy uncaught(&LastResort::instance(), &LastResort::caught);
    window = std::make_unique<MainWindow>(FileChoice{scratch.path("a.tscope")}, WindowOptions{.remembers = false});
    ASSERT_TRUE(QSignalSpy(window.get(), &MainWindow::fileRead).wait(60000));
    EXPECT_TRUE(uncaught.empty());
    EXPECT_THAT(find<QLabel>("message").toolTip().toStdString() + label("answer"),
                testing::ContainsRegex("budget|unfinished"));
}

TEST_F(SafeWindow, AnExceptionFromASlotOrAThreadBecomesAMessage) {
    openDemo("i5-650");
    QTimer::singleShot(0, window.get(), [] { throw std::out_of_range("from a slot"); });
    EXPECT_TRUE(labelComesToHold("message", "From a slot"));
    std::thread([] { LastResort::guard([] { throw Error("from a thread"); }); }).join();
    EXPECT_TRUE(labelComesToHold("message", "From a thread"));
    EXPECT_TRUE(samplesArrive(2));
}

TEST_F(SafeWindow, AScreenshotCanDoWithoutCommands) {
    openDemo("i5-650");
    window->live()->feed.addEvent(EventKind::Load, "job data on CPU 0");
    window->live()->feed.addEvent(EventKind::Load, "integer on core P 0 (CPU 1)");
    ASSERT_TRUE(eventually([&] { return lastEvent(EventKind::Load).text == "integer on core P 0 (CPU 1)"; }));
    window->hideTasks();
    EXPECT_THAT(timeline().events, Each(testing::Field(&Event::text, Not(HasSubstr("job")))));
    EXPECT_EQ(lastEvent(EventKind::Load).text, "integer on core P 0 (CPU 1)");
}

} // namespace
} // namespace turboscope
