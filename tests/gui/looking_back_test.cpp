#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "monitor/side/incident_list.h"
#include "support/rig.h"

namespace turboscope {
namespace {

struct LookingBack : WindowTest {
    /// The seconds of the demo's story that are marked.
    [[nodiscard]] std::pair<int, int> marked() const {
        const TimeSpan span = window->view().marked().value();
        const double startS = timeline().history.extent().fromS;
        return {qRound(span.fromS - startS), qRound(span.toS - startS)};
    }
};

TEST_F(LookingBack, AClickOnAnIncidentGoesThereAndTheTilesAndTheVerdictFollow) {
    openStillDemo("desktop");
    QTest::keyClick(window.get(), Qt::Key_5, Qt::AltModifier);
    settleLayout();
    auto& list = find<IncidentList>();
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualRect(list.model()->index(0, 0)).center());
    EXPECT_THAT(marked(), testing::Pair(65, 86));
    EXPECT_TRUE(labelComesToHold("explanation", "The power limit of 125 W held"));
    EXPECT_THAT(label("tiles"), AllOf(testing::ContainsRegex("Power 12[4-9] W"), HasSubstr("21 s marked")));
    click("backToLive");
    EXPECT_THAT(label("explanation"), StartsWith("blender runs"));
    EXPECT_FALSE(list.selectionModel()->hasSelection());
}

TEST_F(LookingBack, KeysStepThroughTheIncidentsAlsoWithThePanelClosed) {
    openStillDemo("laptop");
    click("closePanel");
    Strings verdicts;
    for (const Qt::Key key : {Qt::Key_B, Qt::Key_B, Qt::Key_B, Qt::Key_N}) {
        QTest::keyClick(window.get(), key);
        verdicts.push_back(label("explanation"));
    }
    EXPECT_THAT(verdicts, ElementsAre(StartsWith("Heat"), HasSubstr("28 W"), HasSubstr("55 W"), HasSubstr("28 W")));
}

TEST_F(LookingBack, AYardstickIsOfTheMarkedSpanToo) {
    openStillDemo("desktop");
    const double startS = timeline().history.extent().fromS;
    window->view().mark(TimeSpan{startS + 2, startS + 10}); // Before the game.
    ASSERT_TRUE(labelComesToHold("tiles", "8 s marked"));
    EXPECT_THAT(label("tiles"), testing::ContainsRegex("Load [0-9]% \\(peak [0-9]%\\)"));
}

TEST_F(LookingBack, AnHourIsJudgedAsAWhole) {
    openStillDemo("desktop");
    EXPECT_THAT(label("tiles"), HasSubstr("the last three seconds"));
    click("spanHour");
    EXPECT_THAT(label("tiles"), HasSubstr("2 min shown"));
    EXPECT_THAT(label("explanation"), HasSubstr("held"));
    QTest::keyClick(window.get(), Qt::Key_1);
    EXPECT_TRUE(find<QAbstractButton>("spanLive").isChecked());
    EXPECT_THAT(label("tiles"), HasSubstr("the last three seconds"));
}

TEST_F(LookingBack, CrowdedEventsShareALabelAndAreAllListed) {
    openStillDemo("desktop", DemoDay::Quiet);
    window->monitor().sidePanel().showPage(SidePage::Incidents);
    for (const char* text : {"turbo off", "SMT off", "EPP power"}) {
        window->feed().push(Event{timeline().history.extent().toS - 60, EventKind::Setting, text});
    }
    window->feed().publish();
    settleLayout();
    EXPECT_THAT(drawnTexts(find<QWidget>("lanes")), Contains("turbo off; SMT off; EPP power"));
    EXPECT_THAT(drawnTexts(find<IncidentList>()), testing::IsSupersetOf({"Turbo off", "SMT off", "EPP power"}));
}

} // namespace
} // namespace turboscope
