#include "report/section_view.h"
#include "window_fixture.h"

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
