#include "gui/drawn_text.h"
#include "gui/window_fixture.h"
#include "picture/package_ribbon.h"
#include "picture/picture.h"
#include "style/theme.h"
#include "support/rig.h"
#include "support/still_clock.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QPainter>

namespace turboscope {
namespace {

using testing::ContainsRegex;
using testing::MatchesRegex;

/// With PC2, PC6 and PC10 counted.
PackageSample packageWith(float pc2, float pc6, float pc10) {
    return {.reachedPct = {pc2, missing, pc6, missing, missing, missing, pc10}};
}

/// A picture of an idle machine whose packages are given for each second.
struct MadeUpSleep : QWidget {
    explicit MadeUpSleep(const std::string& model = "hybrid") { timeline.apply(Rig(model).machine()); }

    MadeUpSleep& pass(int seconds, const std::vector<PackageSample>& packages, float busyPct = 1) {
        for (int second = 0; second < seconds; ++second) {
            timeline.apply(std::make_shared<const Sample>(Sample{.timeS = ++nowS,
                                                                 .durationS = 1,
                                                                 .cpus = {{.busyMhz = 800, .busyPct = busyPct}},
                                                                 .packages = packages}));
        }
        builder.build(timeline, timeline.history.extent(), {});
        return *this;
    }
    [[nodiscard]] Strings words() const {
        return mapped(builder.data().sleep, [](const SleepStretch& stretch) {
            return packageSleepWordings(sleepOf(stretch.mean)).front().toStdString();
        });
    }
    Strings texts() {
        resize(900, 500);
        show();
        return drawnTexts(*this);
    }
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        Picture(builder.data(), rect(), {.canUnlock = canUnlock}).paintLabels(painter, {});
    }

    Timeline timeline;
    PictureBuilder builder;
    double nowS = 0;
    bool canUnlock = false;
};

TEST(PackageRibbon, EachStretchSaysWhatIsTrueOfItAlone) {
    MadeUpSleep shown;
    shown.pass(10, {packageWith(70, 0, 0)}).pass(10, {packageWith(72, 0, 0)}).pass(5, {packageWith(0, 0, 0)}, 100);
    shown.pass(10, {packageWith(10, 60, 0)}).pass(10, {packageWith(2, 8, 80)});
    EXPECT_THAT(shown.words(), ElementsAre("PC2 71% of the time, never deeper", "awake 100% of the time",
                                           "PC6 60% of the time, never deeper", "PC10 80% of the time"));
    EXPECT_EQ(describeStretch(shown.builder.data(), shown.builder.data().sleep.at(2)).toStdString(),
              "The package over 10 s from 0:25: PC2 10.0%, PC6 60.0%, awake 30.0%.");
    EXPECT_THAT(shown.texts(), testing::IsSupersetOf({"Held back by", "Package"}));
}

TEST(PackageRibbon, AMomentOfDeeperSleepCutsNothingButIsNotDenied) {
    MadeUpSleep shown;
    shown.pass(10, {packageWith(80, 0, 0)}).pass(1, {packageWith(60, 20, 0)}).pass(9, {packageWith(80, 0, 0)});
    EXPECT_THAT(shown.words(), ElementsAre("PC2 79% of the time, rarely deeper"));
    EXPECT_THAT(shown.texts(), AllOf(Contains("Package"), Not(Contains("Held back by"))));
}

TEST(PackageRibbon, NothingIsSaidOfStatesOrTimesThatWereNotCounted) {
    PackageSample onlyPc2;
    onlyPc2.reachedPct.front() = 90;
    MadeUpSleep shown;
    EXPECT_THAT(shown.pass(5, {{}}).texts(), Each(Not(ContainsRegex("ackage|PC[0-9]"))));
    EXPECT_THAT(shown.pass(5, {onlyPc2}).words(), ElementsAre("PC2 90% of the time"));
    EXPECT_EQ(shown.builder.data().sleep.at(0).span.fromS, 5);
}

TEST(PackageRibbon, OfSeveralPackagesItShowsTheShallowestAndSaysSo) {
    MadeUpSleep shown;
    shown.pass(5, {packageWith(5, 90, 0), packageWith(60, 0, 0)});
    EXPECT_THAT(shown.texts(), testing::IsSupersetOf({"PC2 60% of the time, never deeper", "shallowest of 2"}));
}

TEST(PackageRibbon, ItTakesNoRoomWhileAllTheTimeIsWork) {
    EXPECT_THAT(MadeUpSleep().pass(5, {packageWith(0, 0, 0)}, 100).texts(), Not(Contains("Package")));
    EXPECT_THAT(MadeUpSleep().pass(5, {packageWith(0, 0, 0)}).texts(), Contains("awake 100% of the time"));
}

TEST(PackageRibbon, UnlockingIsOfferedOnlyWhereItWouldBringTheCounters) {
    for (const auto& [model, offered] : {std::pair("hybrid", true), {"x3d", false}}) {
        MadeUpSleep shown(model);
        shown.canUnlock = true;
        EXPECT_THAT(shown.pass(2, {{.watts = 5, .temperatureC = 40}}).texts(),
                    Contains("No package sleep is shown: package states need your password, so click Unlock.")
                        .Times(offered ? 1 : 0));
    }
}

class IdleWindow : public WindowTest {
protected:
    static constexpr const char* link = "link-l1:10ec:8125";

    void openIdle(const std::string& model, QSize size = {1366, 768}) {
        openStillDemo(model, DemoDay::Quiet, size);
        ASSERT_TRUE(eventually([&] { return !whatIf().knobs().empty(); }));
    }
    [[nodiscard]] WhatIf& whatIf() const { return window->live()->whatIf; }
    void letPass(int seconds) const {
        ASSERT_TRUE(eventually([&] { return !whatIf().working(); }));
        advanceStillDemo(*window->live(), seconds);
        settleLayout();
    }
    [[nodiscard]] Strings changedKnobs() const {
        return mapped(whatIf().changes(), [](const ChangeInForce& each) { return each.change.knob; });
    }
    [[nodiscard]] std::string effect() const {
        return join(drawnTexts(*find<QGridLayout>("effect").parentWidget()), "|");
    }
    void acceptAndTryTheLink() const {
        click("act");
        settleLayout();
        find<QCheckBox>("accept-link-l1:10ec:8125").click();
        click("tryRisky-link-l1:10ec:8125");
    }
    /// The first knob of that class that does not save power yet.
    [[nodiscard]] DeviceGate shutGate(TrialClass trial) const {
        for (const Knob& knob : whatIf().knobs()) {
            if (knob.gate && knob.gate->trial == trial && !knob.gate->saving) {
                return *knob.gate;
            }
        }
        throw Error("the demo has no such device");
    }
};

TEST_F(IdleWindow, TellsWhereThePackageStopsWithoutAClickOrAnAlarm) {
    openIdle("desktop");
    EXPECT_EQ(label("explanation"), "The cores sleep well, but the package stops at PC2. Likely the network card, "
                                    "whose link has power saving off.");
    EXPECT_THAT(label("tiles"), HasSubstr("% (package stops at PC2)"));
    EXPECT_THAT(drawnTexts(find<QWidget>("lanes")), Contains(MatchesRegex("PC2 [0-9]+% of the time, never deeper")));
    EXPECT_EQ(find<QAbstractButton>("act").text(), "Try link power saving");
    const QImage bar = find<QWidget>("explanation").parentWidget()->grab().toImage();
    EXPECT_NEAR(bar.pixelColor(2, bar.height() / 2).hue(), theme().warning.hue(), 2);
    find<QAction>("alertSettings").setChecked(true);
    find<QAction>("alertThrottled").setChecked(true);
    letPass(10);
    EXPECT_EQ(label("message"), "");
    EXPECT_THAT(window->monitor().model().incidents(), Each(testing::Field(&Incident::fault, false)));
}

TEST_F(IdleWindow, TheTableAndTheReportGiveThePackagesSleep) {
    openIdle("desktop");
    window->showView(*findView("table"));
    EXPECT_THAT(label("tableCoverage"), ContainsRegex("package [0-9]+ W, [0-9]+ °C, PC2 [0-9]+%"));
    EXPECT_THAT(join(wordList(window->reportMaker()({.parts = {{ReportPart::Why}}})->plainText()), " "),
                AllOf(HasSubstr("but the package stops at PC2"), ContainsRegex("PC2 [0-9]+% of the time, never deeper"),
                      HasSubstr("Why not deeper?"), HasSubstr("RTL8125")));
}

TEST_F(IdleWindow, ARiskyCureWaitsForItsTickThenShowsItsEffectAndIsUndone) {
    openIdle("desktop");
    click("act");
    letPass(1);
    EXPECT_TRUE(find<QWidget>("risk-link-l1:10ec:8125").isVisible());
    EXPECT_EQ(label("risk-link-l1:10ec:8125"), findKnob(whatIf().knobs(), link)->gate->risk);
    EXPECT_FALSE(find<QWidget>("tryRisky-link-l1:10ec:8125").isEnabled());
    EXPECT_THAT(changedKnobs(), IsEmpty());
    EXPECT_EQ(window->findChild<QWidget*>("knob-link-l1:10ec:8125"), nullptr);

    acceptAndTryTheLink();
    letPass(3);
    EXPECT_THAT(changedKnobs(), ElementsAre(link));
    EXPECT_THAT(effect(), AllOf(HasSubstr("Package reaches|PC2|-"), HasSubstr("Waiting")));
    letPass(17);
    EXPECT_THAT(effect(), AllOf(ContainsRegex("Package reaches\\|PC2\\|PC8\\|PC8 or deeper, %\\|0\\|[1-9][0-9]\\|"),
                                ContainsRegex("Power, W\\|[0-9.]+\\|[0-9.]+\\|-"), Not(HasSubstr("Clock"))));
    EXPECT_THAT(label("explanation"), AllOf(HasSubstr("sleeps well"), HasSubstr("PC8")));
    EXPECT_EQ(lastEvent(EventKind::Setting).text, "Link power saving on for the network card");
    EXPECT_THAT(drawnTexts(find<QWidget>("lanes")), AllOf(Contains(StartsWith("PC2 ")), Contains(StartsWith("PC8 "))));

    click("keepChanges");
    EXPECT_EQ(find<QComboBox>("keepFormat").currentText(), "udev rules");
    EXPECT_THAT(keptText(), HasSubstr("0x10ec"));
    click("closeKept");
    click("device-link-l1:10ec:8125");
    letPass(40);
    EXPECT_THAT(changedKnobs(), IsEmpty());
    EXPECT_THAT(label("explanation"), HasSubstr("stops at PC2"));
}

TEST_F(IdleWindow, NoOtherWayAppliesARiskThatWasNotAccepted) {
    openIdle("desktop");
    whatIf().set({link, "on"});
    letPass(0);
    EXPECT_THAT(whatIf().notice().toStdString(), HasSubstr("only once you have accepted its risk"));
    const DeviceGate never = shutGate(TrialClass::PrintOnly);
    whatIf().acceptRisk(never.knob, true);
    whatIf().set({never.knob, never.value});
    letPass(0);
    EXPECT_THAT(whatIf().notice().toStdString(), HasSubstr("too risky to try"));
    EXPECT_THAT(changedKnobs(), IsEmpty());
}

TEST_F(IdleWindow, OnAmdASafeChangeTakesOneClickAndNothingIsClaimedOfThePackage) {
    openIdle("x3d");
    window->monitor().showWhatIf(true);
    settleLayout();
    find<QAbstractButton>("moreDevices").click();
    click("device-usb-autosuspend:0bda:0129");
    letPass(20);
    EXPECT_THAT(changedKnobs(), ElementsAre("usb-autosuspend:0bda:0129"));
    EXPECT_THAT(effect(), HasSubstr("Power, W"));
    EXPECT_THAT(drawnTexts(window->monitor()), Each(Not(ContainsRegex("^Package|PC[0-9]"))));
}

TEST_F(IdleWindow, AHealthyLaptopHasNoSuspects) {
    openIdle("laptop");
    window->monitor().showWhatIf(true);
    settleLayout();
    EXPECT_FALSE(window->monitor().model().verdict().restless);
    EXPECT_THAT(drawnTexts(find<QWidget>("lanes")), Contains(StartsWith("PC8 ")));
    EXPECT_FALSE(find<QWidget>("devices").isVisible());
}

TEST_F(IdleWindow, AClickOnTheRibbonJudgesThatTimeAndWhyLeadsToTheSearch) {
    openIdle("desktop");
    auto& lanes = find<QWidget>("lanes");
    const Picture layout(window->monitor().model().picture(), lanes.rect(), {});
    int y = 0;
    while (y < lanes.height() && !layout.isOnPackageRibbon(y)) {
        ++y;
    }
    QTest::mouseClick(&lanes, Qt::LeftButton, {}, {lanes.width() / 2, y + 5});
    ASSERT_TRUE(labelComesToHold("tiles", "marked"));
    EXPECT_THAT(label("explanation"), HasSubstr("at PC2"));
    click("why");
    EXPECT_THAT(label("found"), HasSubstr("RTL8125"));
    click("whySearch");
    EXPECT_TRUE(find<QWidget>("startIdleSearch").isVisible());
}

TEST_F(IdleWindow, EachStepFitsASmallScreen) {
    openIdle("desktop", {1024, 600});
    const auto expectToFit = [&](const char* step) {
        settleLayout();
        EXPECT_EQ(window->size(), QSize(1024, 600)) << step;
        EXPECT_THAT(findTextFaults(*window), IsEmpty()) << step;
    };
    expectToFit("the finding");
    click("why");
    expectToFit("why");
    click("act");
    expectToFit("the risk");
    acceptAndTryTheLink();
    letPass(20);
    expectToFit("the cure");
}

} // namespace
} // namespace turboscope
