#include "gui/drawn_text.h"
#include "samples/recording/recording.h"
#include "support/rig.h"
#include "window_fixture.h"

#include <QDateTime>
#include <QLineEdit>

namespace turboscope {
namespace {

using VerdictWindow = WindowTest;

TEST_F(VerdictWindow, WhyLeadsWithWhatWasFoundBesideTheChartsAndFoldsTheRest) {
    window = std::make_unique<MainWindow>(FileChoice{TURBOSCOPE_SOURCE_DIR "/tests/data/made-up/intel-at-100c.tscope"},
                                          WindowOptions{.remembers = false});
    window->resize(1366, 768);
    show();
    ASSERT_TRUE(labelComesToHold("explanation", "2.30 GHz"));
    click("why");
    EXPECT_TRUE(find<QWidget>("lanes").isVisible());
    EXPECT_THAT(label("found"), AllOf(HasSubstr("heat likely holds"), Not(HasSubstr(label("explanation")))));
    EXPECT_FALSE(find<QWidget>("ruledOutText").isVisible());
    click("ruledOut");
    click("notChecked");
    EXPECT_THAT(label("ruledOutText"), HasSubstr("urbo"));
    EXPECT_THAT(label("notCheckedText"), HasSubstr("sudo"));
    EXPECT_THAT(join(wordList(window->reportMaker()({.parts = {{ReportPart::Why}}})->plainText()), " "),
                AllOf(HasSubstr("heat likely holds"), HasSubstr("Ruled out"), HasSubstr("Not checked")));
}

TEST_F(VerdictWindow, TheTilesHaveYardsticksAndTheGapIsSplitByCause) {
    openDemo("hybrid");
    window->live()->loads.start({.workload = "integer", .cpus = {0, 2}});
    ASSERT_TRUE(labelComesToHold("explanation", "2 P cores run at full speed, 4.70 GHz"));
    EXPECT_THAT(label("tiles"), AllOf(StartsWith("P-core clock 4.70 GHz (step +22; 4.70 allowed)"),
                                      HasSubstr("(2 of 12 cores busy, 2 of 16 threads)"), HasSubstr(" W (limit 45"),
                                      HasSubstr(" °C (throttles at 100)")));
    QTest::keyClick(window.get(), Qt::Key_W);
    EXPECT_EQ(label("gapBar"), "Too many active cores: 100 MHz");
}

TEST_F(VerdictWindow, ItsActionTriesTheCureAndShowsWhereToUndoIt) {
    openDemo("i5-650");
    click("loadOneCore");
    ASSERT_TRUE(eventually([&] { return find<QAbstractButton>("act").text().contains("C3"); })) << label("explanation");
    click("act");
    EXPECT_TRUE(labelComesToHold("explanation", "full speed")) << label("explanation");
    EXPECT_TRUE(find<QWidget>("whatIf").isVisible());
}

/// A steady load on CPU 0 for a minute, with turbo off from 0:20 to 0:30.
struct SpellWithoutTurbo : WindowTest {
    void SetUp() override {
        const std::string path = scratch.path("spell.tscope");
        {
            Rig rig("hybrid");
            RecordingWriter writer(path, IfExists::Refuse);
            rig.load({0});
            Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { writer.write(update); });
            for (int second = 0; second < 60; ++second) {
                rig.os.write(cpuFolder + "/intel_pstate/no_turbo", second >= 20 && second < 30 ? "1" : "0");
                monitor.refreshSettings();
                rig.os.sleep(1);
                monitor.tick();
            }
        }
        window = std::make_unique<MainWindow>(FileChoice{path}, WindowOptions{.remembers = false});
        show();
        ASSERT_TRUE(labelComesToHold("tiles", "1 min shown"));
        ASSERT_THAT(label("explanation"), StartsWith("Turbo was off for 10 s"));
    }
};

TEST_F(SpellWithoutTurbo, TheTilesAreMeansOfTheSpanAndSayWhich) {
    EXPECT_THAT(label("tiles"), AllOf(HasSubstr("4.42 GHz (while busy; peak 4.80)"), HasSubstr("1 min shown")));
    const double startS = timeline().history.extent().fromS;
    const QString spell = QDateTime::fromMSecsSinceEpoch(std::llround(1000 * (startS + 20))).toString("HH:mm:ss");
    window->monitor().sidePanel().showPage(SidePage::Incidents);
    settleLayout();
    EXPECT_THAT(drawnTexts(find<QWidget>("incidents")),
                testing::IsSupersetOf(Strings{spell.toStdString(), "Turbo off", "10 s at 2.50 GHz"}));
    window->view().mark(TimeSpan{startS + 21, startS + 29});
    ASSERT_TRUE(labelComesToHold("explanation", "Turbo was off for 8 s"));
    EXPECT_THAT(label("tiles"), AllOf(HasSubstr("2.50 GHz"), HasSubstr("8 s marked")));
}

TEST_F(SpellWithoutTurbo, TheReportListsTheSpellAndGivesNoStaleAdvice) {
    const std::string report = join(wordList(window->reportMaker()({})->plainText()), " ");
    EXPECT_THAT(report, HasSubstr("Held back: turbo off 10 s 2.50 GHz"));
    EXPECT_THAT(report, Not(HasSubstr("Turn turbo on")));
}

TEST_F(VerdictWindow, TheRatedClockIsKeptForThisCpuAlone) {
    const auto enter = [&](const char* mhz) {
        auto& field = find<QLineEdit>("ratedClock");
        field.selectAll();
        QTest::keyClick(&field, Qt::Key_Delete);
        QTest::keyClicks(&field, mhz);
        QTest::keyClick(&field, Qt::Key_Return);
    };
    const auto shownAfterOpening = [&](const std::string& model) {
        openDemo(model);
        click("why");
        return find<QLineEdit>("ratedClock").text().toStdString();
    };
    EXPECT_EQ(shownAfterOpening("hybrid"), "");
    enter("48");
    EXPECT_THAT(label("message"), testing::HasSubstr("from 100 to 10000 MHz"));
    enter("5100");
    EXPECT_THAT(window->reportMaker()({.parts = {{ReportPart::Why}}})->plainText(), testing::HasSubstr("5.10 GHz"));
    EXPECT_EQ(shownAfterOpening("i5-650"), "");
    EXPECT_EQ(shownAfterOpening("hybrid"), "5100");
    enter("");
    EXPECT_EQ(shownAfterOpening("hybrid"), "");
}

} // namespace

} // namespace turboscope
