#include "report/section_view.h"
#include "samples/recording/recording.h"
#include "support/rig.h"
#include "window_fixture.h"

#include <QDateTime>
#include <QLineEdit>

namespace turboscope {
namespace {

using ExplainBarWindow = WindowTest;

TEST_F(ExplainBarWindow, ItsDetailsAndTheReportGiveAllThreeAnswers) {
    window = std::make_unique<MainWindow>(FileChoice{TURBOSCOPE_SOURCE_DIR "/tests/data/made-up/intel-at-100c.tscope"},
                                          WindowOptions{.remembers = false});
    show();
    ASSERT_TRUE(labelComesToHold("explanation", "2.30 GHz"));
    click("whyNotFaster");
    const auto allThree =
        testing::AllOf(testing::HasSubstr("heat likely holds"), testing::HasSubstr("Ruled out"),
                       testing::HasSubstr("Not checked"), testing::HasSubstr("Authenticate, or use sudo."));
    EXPECT_THAT(find<SectionView>("explanationDetails").toPlainText().toStdString(), allThree);
    EXPECT_THAT(join(wordList(window->reportMaker()({})->plainText()), " "), allThree);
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
        ASSERT_TRUE(labelComesToHold("explanation", "Over 1 min"));
    }

    [[nodiscard]] std::string tiles() const { return find<QWidget>("headline").accessibleDescription().toStdString(); }
};

TEST_F(SpellWithoutTurbo, TheTilesAreMeansOfTheSpanAndSayWhich) {
    EXPECT_THAT(tiles(), AllOf(HasSubstr("4.42 GHz"), HasSubstr("1 min shown")));
    const double startS = timeline().history.extent().fromS;
    const QString spell = QDateTime::fromSecsSinceEpoch(std::llround(startS + 20)).toString("HH:mm:ss");
    EXPECT_THAT(label("explanation"), HasSubstr("from " + spell.toStdString())); // As on the charts' axis.
    window->view().mark(TimeSpan{startS + 21, startS + 29});
    ASSERT_TRUE(labelComesToHold("explanation", "The busy P core runs at 2.50 GHz"));
    EXPECT_THAT(tiles(), AllOf(HasSubstr("2.50 GHz"), HasSubstr("8 s marked")));
}

TEST_F(SpellWithoutTurbo, TheReportGivesEachSettingItsOwnFiguresAndNoStaleAdvice) {
    const std::string report = join(wordList(window->reportMaker()({})->plainText()), " ");
    EXPECT_THAT(report, HasSubstr("From 0:20: 10 s: 2.4"));
    EXPECT_THAT(report, HasSubstr("For 10 s from 0:20, at 2.50 GHz: Turbo is off"));
    EXPECT_THAT(report, Not(HasSubstr("Turn turbo on")));
}

TEST_F(ExplainBarWindow, TheRatedClockIsKeptForThisCpuAlone) {
    const auto enter = [&](const char* mhz) {
        auto& field = find<QLineEdit>("ratedClock");
        field.selectAll();
        QTest::keyClick(&field, Qt::Key_Delete);
        QTest::keyClicks(&field, mhz);
        QTest::keyClick(&field, Qt::Key_Return);
    };
    const auto shownAfterOpening = [&](const std::string& model) {
        openDemo(model);
        click("whyNotFaster");
        return find<QLineEdit>("ratedClock").text().toStdString();
    };
    EXPECT_EQ(shownAfterOpening("hybrid"), "");
    enter("48");
    EXPECT_THAT(label("message"), testing::HasSubstr("from 100 to 10000 MHz"));
    enter("5100");
    EXPECT_THAT(window->reportMaker()({})->plainText(), testing::HasSubstr("5.10 GHz"));
    EXPECT_EQ(shownAfterOpening("i5-650"), "");
    EXPECT_EQ(shownAfterOpening("hybrid"), "5100");
    enter("");
    EXPECT_EQ(shownAfterOpening("hybrid"), "");
}

} // namespace

} // namespace turboscope
