#include "experiments/experiments_tab.h"
#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "monitor/programs/program_list.h"
#include "samples/recording/recording.h"
#include "session/monitor_with_past.h"
#include "support/still_clock.h"

#include <QCheckBox>
#include <QInputDialog>

#include <sys/wait.h>

#include <csignal>

namespace turboscope {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

struct ProgramsWindow : WindowTest {
    void openDay(const std::string& model = "desktop", QSize size = {1366, 768}) {
        openStillDemo(model, DemoDay::Usual, size);
    }
    void letPass(int seconds) const {
        advanceStillDemo(*window->live(), seconds);
        settleLayout();
    }
    /// Records the desktop's two minutes, with each sample's programs changed by `edit`, or without any, and opens
    /// that.
    void openRecording(const std::function<void(Programs&)>& edit) {
        const std::string path = scratch.path("day.tscope");
        {
            RecordingWriter writer(path, IfExists::Replace);
            const Session session({.demo = "desktop", .demoClock = SimulatorClock::Fake});
            openMonitorWithPast(session, 1, [&](Update update) {
                if (auto* sample = std::get_if<SamplePtr>(&update); sample != nullptr && (*sample)->programs) {
                    Sample copy = **sample;
                    Programs programs = *copy.programs;
                    if (edit) {
                        edit(programs);
                    }
                    copy.programs = edit ? std::make_shared<const Programs>(programs) : nullptr;
                    *sample = std::make_shared<const Sample>(copy);
                }
                writer.write(update);
            });
        }
        window = std::make_unique<MainWindow>(FileChoice{path}, WindowOptions{.remembers = false});
        const QSignalSpy read(window.get(), &MainWindow::fileRead);
        window->resize(1366, 768);
        show();
        ASSERT_TRUE(eventually([&] { return !read.empty(); }));
        ASSERT_TRUE(labelComesToHold("tiles", "2 min shown"));
        settleLayout();
    }
    void markSeconds(double fromS, double toS) const {
        const double startS = timeline().history.extent().fromS;
        window->view().mark(TimeSpan{startS + fromS, startS + toS});
        ASSERT_TRUE(labelComesToHold("tiles", fmt::format("{} s marked", toS - fromS)));
    }

    [[nodiscard]] ProgramList& list(const char* name = "programs") const { return find<ProgramList>(name); }
    [[nodiscard]] bool shows(const char* name) const { return find<QWidget>(name).isVisible(); }
    [[nodiscard]] ProgramId busiest() const { return list().rows().at(0).ids.at(0); }
    void clickRow(int row, const char* name = "programs") const {
        QTest::mouseClick(list(name).viewport(), Qt::LeftButton, {},
                          list(name).visualRect(list(name).model()->index(row, 0)).center());
    }
    /// The CPUs that the process's first thread may use.
    [[nodiscard]] std::string maskOf(int pid) const {
        return formatCpuList(window->live()->session.os().threadAffinity(pid).value_or(CpuSet()));
    }
    [[nodiscard]] std::string allText() const { return join(drawnTexts(*window), "\n"); }
};

TEST_F(ProgramsWindow, TheRenderIsFoundOnECoresThenPinnedAndFreed) {
    openDay();
    const int pid = busiest().pid;
    EXPECT_THAT(label("explanation"),
                AllOf(StartsWith("blender runs 80% on E cores, at "), HasSubstr("P cores sleep")));
    EXPECT_THAT(label("programFacts"), AllOf(StartsWith("blender, "), HasSubstr("busiest thread")));
    EXPECT_EQ(list().rows().back().label(), "all the rest");
    EXPECT_EQ(find<QAbstractButton>("act").text(), "Try it on P cores");

    click("act");
    EXPECT_EQ(maskOf(pid), "0-15");
    EXPECT_EQ(label("explanation"), "blender is pinned to P cores.");
    letPass(8);
    EXPECT_EQ(lastEvent(EventKind::Pin).text, "blender pinned to P cores");
    EXPECT_THAT(label("explanation"), StartsWith("blender is pinned to P cores, and runs at 5."));
    const std::string effect = join(drawnTexts(find<QWidget>("programPanel")), "|");
    EXPECT_THAT(effect, HasSubstr("On P cores|20%|100%"));
    EXPECT_THAT(allText() + window->reportMaker()({})->plainText(),
                AllOf(HasSubstr("Before the pin"), Not(HasSubstr("faster"))));
    EXPECT_TRUE(shows("undoPin"));

    click("verdictUndoPin");
    EXPECT_EQ(maskOf(pid), "0-23");
    letPass(8);
    EXPECT_EQ(lastEvent(EventKind::Unpin).text, "blender unpinned");
    EXPECT_FALSE(shows("undoPin") || shows("verdictUndoPin"));
    EXPECT_TRUE(shows("pinTo-p-cores"));
}

TEST_F(ProgramsWindow, TheGameIsOfferedTheDieWithVCache) {
    openDay("x3d");
    EXPECT_THAT(label("explanation"), AllOf(StartsWith("game runs"), HasSubstr("without V-Cache")));
    EXPECT_EQ(find<QAbstractButton>("act").text(), "Try it on the V-Cache die");
    click("why");
    EXPECT_EQ(label("whyTitle"), "Why? For game");
    EXPECT_THAT(label("found"), HasSubstr("V-Cache"));
    click("act");
    EXPECT_TRUE(labelComesToHold("pinTitle", "game is pinned to the die with V-Cache"));
    EXPECT_TRUE(shows("undoPin"));
}

TEST_F(ProgramsWindow, AReportOfAPinLeadsWithItAndCanHideItsName) {
    openDay("x3d");
    click("act");
    letPass(6);
    EXPECT_THAT(reportPage(), HasSubstr("game is pinned to the die with V-Cache, and runs at 5."));
    EXPECT_THAT(reportPage({.hideTasks = true}), AllOf(HasSubstr(" is pinned to the die"), Not(HasSubstr("game"))));
}

TEST_F(ProgramsWindow, TheFindingHoldsSteady) {
    openDay();
    for (int second = 0; second < 15; ++second) {
        letPass(1);
        EXPECT_THAT(label("explanation"), StartsWith("blender runs")) << second;
        EXPECT_TRUE(shows("act")) << second;
    }
}

TEST_F(ProgramsWindow, TurboBeingOffLeadsAndThePinKeepsItsUndo) {
    openDay();
    WhatIf& whatIf = window->live()->whatIf;
    ASSERT_TRUE(eventually([&] { return !whatIf.knobs().empty(); }));
    whatIf.set({"turbo", "off"});
    ASSERT_TRUE(eventually([&] { return !whatIf.working(); }));
    letPass(8);
    EXPECT_THAT(label("explanation"), StartsWith("Turbo is off"));
    click("pinTo-p-cores");
    letPass(6);
    EXPECT_THAT(label("explanation"), StartsWith("Turbo is off"));
    EXPECT_TRUE(shows("verdictUndoPin"));
}

TEST_F(ProgramsWindow, AClickOrAKeyChoosesARowAndTakesThatBack) {
    openDay();
    const ProgramRows rows = list().rows();
    clickRow(1);
    EXPECT_EQ(window->view().chosenPrograms(), rows[1].ids);
    EXPECT_THAT(label("programFacts"), StartsWith(rows[1].name));
    QTest::keyClick(&list(), Qt::Key_Up);
    EXPECT_EQ(window->view().chosenPrograms(), rows[0].ids);
    QTest::keyClick(&list(), Qt::Key_Space);
    EXPECT_THAT(window->view().chosenPrograms(), testing::IsEmpty());
    clickRow(0);
    clickRow(0);
    EXPECT_THAT(window->view().chosenPrograms(), testing::IsEmpty());
}

TEST_F(ProgramsWindow, OnlyAChosenProgramOfAVisibleWindowIsLookedAtBetweenSamples) {
    openDay();
    const auto glances = [&] {
        letPass(1);
        bool soon = false;
        window->live()->feed.onMonitorThread([&](Monitor& monitor) { soon = monitor.secondsUntilStep() < 0.2; });
        return soon;
    };
    EXPECT_FALSE(glances());
    clickRow(0);
    EXPECT_TRUE(glances());
    window->hide();
    EXPECT_FALSE(glances());
}

TEST_F(ProgramsWindow, ABuildsCompilersShareARowThatCannotBePinned) {
    openDay();
    markSeconds(55, 80);
    const ProgramRow build = list().rows().front();
    EXPECT_THAT(build.label(), StartsWith("cc1plus ×"));
    clickRow(0);
    EXPECT_THAT(window->view().chosenPrograms(), testing::IsSupersetOf(build.ids));
    EXPECT_FALSE(shows("pinTo-p-cores"));
    EXPECT_THAT(label("noPin"), HasSubstr("choose it in the table"));
}

TEST_F(ProgramsWindow, SelectedCoresTakeAPinAndAnotherProgramTakesItOver) {
    openDay("desktop", {1920, 1080});
    const int pid = busiest().pid;
    EXPECT_FALSE(find<QWidget>("pinToSelected").isEnabled());
    clickCore(2);
    click("pinToSelected");
    EXPECT_EQ(maskOf(pid), "2-3");
    EXPECT_TRUE(labelComesToHold("pinTitle", "blender is pinned to CPUs 2-3"));
    EXPECT_THAT(label("pinNotice"), HasSubstr("threads")); // They outnumber the CPUs.
    clickRow(1);
    const int second = list().rows().at(1).ids.at(0).pid;
    EXPECT_TRUE(shows("undoPin"));
    click("pinTo-e-cores");
    EXPECT_EQ(maskOf(pid), "0-23");
    EXPECT_EQ(maskOf(second), "16-23");
    QTest::keyClick(window.get(), Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(maskOf(second), "0-23");
}

TEST_F(ProgramsWindow, AnExperimentAndClosingEachEndThePin) {
    openDay();
    const int pid = busiest().pid;
    click("act");
    find<ExperimentsTab>().runPreset("affinity");
    ASSERT_TRUE(eventually([&] { return window->live()->experiment.running(); }));
    EXPECT_EQ(maskOf(pid), "0-23");
    EXPECT_THAT(label("noPin"), HasSubstr("or an experiment runs"));
    window->live()->experiment.cancel();
    click("pinTo-p-cores");
    EXPECT_EQ(maskOf(pid), "0-15");
    window->close();
    EXPECT_EQ(maskOf(pid), "0-23");
}

TEST_F(ProgramsWindow, ReadOnlyOffersNoPin) {
    open({.demo = "desktop", .demoClock = SimulatorClock::Fake, .readOnly = true},
         {.intervalS = 1, .remembers = false});
    ASSERT_TRUE(labelComesToHold("explanation", "blender runs"));
    EXPECT_FALSE(shows("act") || shows("pinTo-p-cores"));
    EXPECT_THAT(label("noPin"), HasSubstr("--read-only"));
    window->live()->pinning.pin(busiest(), "blender", {0});
    EXPECT_EQ(maskOf(busiest().pid), "0-23");
}

TEST_F(ProgramsWindow, TimingACommandOpensAnExperimentOverTheGroups) {
    openDay();
    click("act");
    click("timeCommand");
    EXPECT_TRUE(shows("planCommand"));
    EXPECT_TRUE(find<QCheckBox>("value-cpus-p-cores").isChecked());
    EXPECT_TRUE(find<QCheckBox>("value-cpus-e-cores").isChecked());
}

TEST_F(ProgramsWindow, TheTableHasEveryFigureOfEachProcess) {
    openDay();
    click("view-programs");
    settleLayout();
    EXPECT_THAT(drawnTexts(list("programTable")),
                testing::IsSupersetOf(Strings{"PID", "Threads", "Waiting", "P cores", "blender", "20%", "80%",
                                              std::to_string(busiest().pid)}));
    clickRow(1, "programTable");
    EXPECT_THAT(label("programFacts"), StartsWith(list("programTable").rows()[1].name));
}

TEST_F(ProgramsWindow, ARecordingTellsWhatRanWhenAndOffersNoPin) {
    openRecording([](Programs& programs) { programs.hidden = HiddenTasks::HidePid; });
    markSeconds(20, 35);
    EXPECT_EQ(list().rows().front().name, "game");
    EXPECT_THAT(label("hiddenPrograms"), HasSubstr("hidepid"));
    markSeconds(100, 120);
    EXPECT_THAT(label("explanation"), StartsWith("blender ran 80% on E cores"));
    EXPECT_THAT(window->reportMaker()({})->plainText(), HasSubstr("blender ran 80% on E cores"));
    EXPECT_FALSE(shows("act"));
    EXPECT_EQ(window->findChild<QWidget*>("pinToSelected"), nullptr);
}

TEST_F(ProgramsWindow, ANameStaysText) {
    openRecording([](Programs& programs) {
        for (ProgramUse& use : programs.programs) {
            use.name = use.name == "blender" ? "<b>a&b</b>\x1b" : use.name;
        }
    });
    markSeconds(100, 120);
    EXPECT_THAT(allText(), AllOf(HasSubstr("<b>a&b</b>"), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(list().model()->index(0, 0).data(Qt::ToolTipRole).toString().toStdString(),
                HasSubstr("&lt;b&gt;a&amp;b"));
    click("why");
    EXPECT_THAT(label("found") + reportPage(), Not(HasSubstr("<b>a&b")));
}

TEST_F(ProgramsWindow, WhatHasNoProgramsSaysWhy) {
    openRecording(nullptr);
    EXPECT_TRUE(shows("incidents"));
    window->monitor().sidePanel().showPage(SidePage::Programs);
    EXPECT_TRUE(labelComesToHold("programs", "recordings of earlier releases"));
    EXPECT_FALSE(shows("programFacts"));
}

TEST_F(ProgramsWindow, APasteSaysWhereToFindItsPrograms) {
    window = std::make_unique<MainWindow>(FileChoice{TURBOSCOPE_SOURCE_DIR "/tests/data/pasted/cpupower-monitor.txt"},
                                          WindowOptions{.remembers = false});
    const QSignalSpy read(window.get(), &MainWindow::fileRead);
    show();
    ASSERT_TRUE(eventually([&] { return !read.empty(); }));
    window->monitor().sidePanel().showPage(SidePage::Programs);
    EXPECT_TRUE(labelComesToHold("programs", "Run turboscope-cli programs on that machine."));
}

TEST_F(ProgramsWindow, IncidentsAndReportsNameProgramsUnlessThoseAreHidden) {
    openDay();
    click("act");
    letPass(3);
    window->monitor().sidePanel().showPage(SidePage::Incidents);
    settleLayout();
    EXPECT_THAT(drawnTexts(find<QWidget>("incidents")),
                AllOf(Contains(testing::EndsWith("GHz · cc1plus")), Contains("blender pinned to P cores")));
    const auto anyName = testing::ContainsRegex("blender|cc1plus|firefox");
    EXPECT_THAT(reportPage(), AllOf(HasSubstr("cc1plus"), HasSubstr("blender pinned")));
    EXPECT_THAT(reportPage({.hideTasks = true, .parts = {{ReportPart::Why}}}), Not(anyName));
    window->hideTasks();
    for (const SidePage page : {SidePage::Incidents, SidePage::Programs}) {
        window->monitor().sidePanel().showPage(page);
        settleLayout();
        EXPECT_THAT(allText(), Not(anyName));
    }
}

TEST_F(ProgramsWindow, HiddenNamesStayOutOfLaterSamplesAndOfARecording) {
    open({.demo = "desktop", .demoClock = SimulatorClock::Fake},
         {.intervalS = 1, .remembers = false, .hideTasks = true});
    window->live()->feed.startRecording(scratch.path("a.tscope"));
    settleLayout();
    click("act");
    letPass(3);
    const auto anyName = testing::ContainsRegex("blender|cc1plus|firefox");
    EXPECT_THAT(allText(), AllOf(HasSubstr("process 3340"), Not(anyName)));
    EXPECT_THAT(fileText(scratch.path("a.tscope")),
                AllOf(HasSubstr("[3340,"), HasSubstr("a program pinned"), Not(anyName)));
}

TEST_F(ProgramsWindow, OfTwoProgramsThatShareOneCpuOneIsToldToWaitAndCanBeFreed) {
    openDay();
    Timeline day = timeline();
    for (int second = 0; second < 6; ++second) {
        Sample next = *day.history.latest();
        next.timeS += 1;
        Programs programs{.durationS = 1, .busyS = 1};
        for (const int pid : {7 + second % 2, 8 - second % 2}) {
            const RunTime half{.runS = 0.5, .waitS = 0.5, .cpus = {{6, 0.5, 5400}}, .allowed = CpuSet{6}};
            programs.programs.push_back({{pid, 1}, "job" + std::to_string(pid), 1, half, half});
        }
        next.programs = std::make_shared<const Programs>(programs);
        day.apply(std::make_shared<const Sample>(next));
    }
    const ProgramExplanation job = SteadyProgram().update(day, std::nullopt, missing).value_or(ProgramExplanation());
    EXPECT_EQ(job.verdict.lead, "job7 waits for a CPU 50% of the time,");
    EXPECT_EQ(job.suggestion(), "Try it on all CPUs?");

    const PinEffect effect{
        .rows = {{PinFigure::Clock, "", {}, {4300}, {4230}}, {PinFigure::Waiting, "", {}, {50}, {1}}}};
    EXPECT_EQ(verdictOnPin("job7", {.place = "CPU 1", .effect = effect}).rest,
              "and waits for a CPU 1% of the time. Before, it waited 50%.");
}

TEST_F(ProgramsWindow, ThePinToTheCacheDieIsNoFaultInTheIncidents) {
    openDay("x3d");
    click("act");
    letPass(12);
    const Incident& last = window->monitor().model().incidents().back();
    EXPECT_EQ(last.label, "V-Cache die");
    EXPECT_FALSE(last.fault);
}

TEST_F(ProgramsWindow, ABlipOfTwoSecondsDoesNotReplaceTheFinding) {
    openDay();
    Timeline day = timeline();
    SteadyProgram steady;
    const auto leadAfterSampleWithoutPrograms = [&](double seconds) {
        Sample next = *day.history.latest();
        next.timeS += seconds;
        next.durationS = seconds;
        next.programs = std::make_shared<const Programs>(Programs{.durationS = seconds, .busyS = 24 * seconds});
        day.apply(std::make_shared<const Sample>(next));
        const auto& program = steady.update(day, std::nullopt, missing);
        return program ? program->verdict.lead : "";
    };
    ASSERT_TRUE(steady.update(day, std::nullopt, missing));
    EXPECT_THAT(leadAfterSampleWithoutPrograms(2), StartsWith("blender runs"));
    EXPECT_FALSE(programWorthJudging(day, presentOfPrograms(day)));
    EXPECT_EQ(leadAfterSampleWithoutPrograms(2), "");
}

TEST_F(ProgramsWindow, AGroupsNameSelectsItsCpus) {
    openDay();
    QTimer::singleShot(0, window.get(), [&] {
        find<QInputDialog>().setTextValue("e-cores");
        find<QInputDialog>().accept();
    });
    QTest::keyClick(window.get(), Qt::Key_L, Qt::ControlModifier);
    EXPECT_EQ(formatCpuList(window->view().picked()), "16-23");
}

TEST_F(ProgramsWindow, NoTextIsCutWhilePinned) {
    for (const char* model : {"desktop", "x3d"}) {
        for (const QSize size : {QSize(1024, 600), QSize(1366, 768)}) {
            openDay(model, size);
            EXPECT_THAT(findTextFaults(*window), testing::IsEmpty()) << model << ' ' << size.width();
            click("act");
            letPass(6);
            EXPECT_THAT(findTextFaults(*window), testing::IsEmpty()) << model << " pinned " << size.width();
            EXPECT_EQ(window->size(), size);
        }
    }
}

TEST_F(ProgramsWindow, AnIdleMachinesListIsRedrawnOnlyEveryThirdSecond) {
    openStillDemo("desktop", DemoDay::Quiet);
    const PaintCounter paints(*list().viewport());
    for (int second = 0; second < 9; ++second) {
        letPass(1);
    }
    EXPECT_THAT(paints.count, AllOf(testing::Ge(3), testing::Le(5)));
}

/// A real process of our own that spins until the test ends it.
struct RealProgram : ProgramsWindow {
    void SetUp() override {
        child = fork();
        ASSERT_GE(child, 0);
        if (child == 0) {
            execl("/bin/sh", "sh", "-c", "while kill -0 $PPID; do :; done", nullptr);
            _exit(1);
        }
        open({});
    }
    void TearDown() override { endChild(); }
    void endChild() {
        if (child > 0) {
            kill(child, SIGKILL);
            waitpid(std::exchange(child, 0), nullptr, 0);
        }
    }

    pid_t child = 0;
};

TEST_F(RealProgram, IsPinnedFreedAndReportedWhenItEnds) {
    const std::string ownMask = maskOf(child);
    const int cpu = *timeline().machine->usable().rbegin();
    std::optional<ProgramId> id;
    window->showView(*findView("programs"));
    ASSERT_TRUE(eventually([&] {
        for (const ProgramRow& row : list("programTable").rows()) {
            id = !row.ids.empty() && row.ids.front().pid == child ? row.ids.front() : id;
        }
        return id.has_value();
    }));
    window->view().choosePrograms({id.value_or(ProgramId())});
    window->view().selectCpus(CpuSet{cpu});
    click("pinToSelected");
    EXPECT_EQ(maskOf(child), std::to_string(cpu)) << label("pinNotice");
    click("undoPin");
    EXPECT_EQ(maskOf(child), ownMask);
    click("pinToSelected");
    endChild();
    EXPECT_TRUE(labelComesToHold("pinNotice", "ended"));
    EXPECT_FALSE(shows("verdictUndoPin"));
}

} // namespace
} // namespace turboscope
