#include "idle_rig.h"

#include "simulator/devices/catalogue.h"

namespace turboscope {
namespace {

using testing::UnorderedElementsAre;

TEST(IdleSearch, FindsBlockersThatHideEachOtherAndPutsAllBack) {
    IdleRig rig("hybrid", 6, {{1, 2}, {4, 2}});
    const auto nodes = rig.nodes();
    const IdleOutcome outcome = rig.run();
    EXPECT_THAT(provenKnobsOf(outcome), UnorderedElementsAre(rig.knobs[1], rig.knobs[4]));
    EXPECT_EQ(outcome.before.deepest, 2);
    EXPECT_EQ(outcome.after.deepest, 10);
    EXPECT_TRUE(outcome.watts.fell());
    EXPECT_THAT(idleTextOf(outcome), AllOf(HasSubstr("together let the package reach PC10 instead of PC2, and save"),
                                           HasSubstr("--as udev")));
    EXPECT_EQ(rig.nodes(), nodes);
    EXPECT_THAT(rig.changer.changes(), IsEmpty());
    EXPECT_NEAR(outcome.search.spentS(), outcome.search.expectedS(), 0.25 * outcome.search.expectedS());
}

TEST(IdleSearch, ClaimsOnlyFromFiveFreshShuffledRounds) {
    IdleRig rig("hybrid", 1, {{0, 2}});
    IdleSearch search = rig.run().search;
    const auto rounds = lastWindowsOf(search, IdleStage::Confirming, 100);
    ASSERT_EQ(rounds.size(), 10);
    std::set<bool> changesFirst;
    for (std::size_t i = 0; i < rounds.size(); i += 2) {
        EXPECT_NE(rounds[i].changes, rounds[i + 1].changes);
        changesFirst.insert(!rounds[i].changes.empty());
    }
    EXPECT_EQ(changesFirst.size(), 2);

    // The windows that chose the change still show a gain, but these no longer do.
    for (IdleWindow& window : search.windows) {
        window.package = window.stage == IdleStage::Confirming ? rounds[0].package : window.package;
    }
    EXPECT_FALSE(outcomeOf(search).hasWinner());
    EXPECT_EQ(outcomeOf(search).verdictOn(0), CandidateVerdict::Unproven);
    search.windows.pop_back();
    EXPECT_EQ(outcomeOf(search).search.ending, IdleEnding::Unfinished);
}

TEST(IdleSearch, TellsADeeperStateThoughTheWattsDoNotDiffer) {
    IdleRig rig("hybrid", 1, {{0, 3}});
    IdleSearch search = rig.run().search;
    for (IdleWindow& window : search.windows) {
        window.package.watts = 5;
    }
    EXPECT_THAT(idleTextOf(outcomeOf(search)),
                AllOf(HasSubstr("lets the package reach PC10 instead of PC3."),
                      HasSubstr("Package power did not clearly differ"), Not(HasSubstr("saves"))));
}

TEST(IdleSearch, NamesTheRiskyBlockerThatItMayNotTry) {
    IdleRig rig("hybrid", 2);
    const std::string link = rig.os.addBlocker(TrialClass::Ask, 2);
    const IdleOutcome outcome = rig.run();
    EXPECT_EQ(outcome.search.ending, IdleEnding::NoGain);
    EXPECT_EQ(outcome.search.windows.size(), 2 * idleOpeningWindows);
    EXPECT_THAT(idleTextOf(outcome), AllOf(HasSubstr("If you accept its risk, add --allow " + link),
                                           HasSubstr("At the start, the package stopped at PC2 and drew")));
    for (const std::string& name : {link, std::string("link-l1")}) {
        EXPECT_THAT(provenKnobsOf(rig.run(rig.plan({.allowed = {name}}))), ElementsAre(link));
    }
}

TEST(IdleSearch, RefusesToAllowWhatIsOnlyPrintedOrUnknown) {
    IdleRig rig("hybrid", 0);
    const std::string link = rig.os.addBlocker(TrialClass::Ask, 2);
    const std::string keyboard = rig.os.addBlocker(TrialClass::PrintOnly, 2);
    EXPECT_THAT(errorOf([&] { rig.plan({.allowed = {keyboard}}); }), AllOf(HasSubstr("never tried"), HasSubstr(link)));
    for (const char* name : {"usb-autosuspend", "link", "", "turbo"}) {
        EXPECT_THROW(rig.plan({.allowed = {name}}), UsageError) << name;
    }
    const IdleOutcome outcome = rig.run();
    EXPECT_EQ(outcome.search.ending, IdleEnding::NothingToTry);
    EXPECT_THAT(outcome.search.windows, IsEmpty());
    EXPECT_THAT(idleTextOf(outcome), Not(HasSubstr("--allow " + keyboard)));
}

TEST(IdleSearch, LiftsAnIdleLimitAndGivesTheUsersOwnBack) {
    IdleRig rig("hybrid", 2, {{1, 2}});
    const Strings states = Sampler(rig.os, {}).machine()->idleStates;
    rig.changer.set({"idle-limit", states.at(1)});
    const IdleOutcome outcome = rig.run();
    EXPECT_THAT(provenKnobsOf(outcome), UnorderedElementsAre("idle-limit", rig.knobs[1]));
    EXPECT_THAT(idleTextOf(outcome), HasSubstr("keep idle-limit=" + states.back() + " --as tmpfiles"));
    ASSERT_EQ(rig.changer.changes().size(), 1);
    EXPECT_EQ(rig.changer.changes()[0].change.value, states.at(1));
}

TEST(IdleSearch, BlamesTheFirmwaresLimitWhereThatIsReached) {
    IdleRig rig("hybrid", 2, {{0, 3}});
    rig.os.setPackageLimitRegister(0x8001);
    EXPECT_THAT(idleTextOf(rig.run()), HasSubstr("The firmware allows nothing deeper than PC2"));
}

TEST(IdleSearch, GoesByWattsAloneOnAmd) {
    IdleRig rig("x3d", 2, {{1, 2}});
    const IdleOutcome outcome = rig.run();
    EXPECT_THAT(provenKnobsOf(outcome), ElementsAre(rig.knobs[1]));
    EXPECT_THAT(idleTextOf(outcome), AllOf(HasSubstr("W of package power"), Not(testing::ContainsRegex("PC[0-9]")),
                                           Not(HasSubstr("package state"))));
}

TEST(IdleSearch, AddsTheBatterysWattsWhileItDischarges) {
    IdleRig rig("laptop", 1, {{0, 2}});
    rig.os.setOnBattery(true);
    const IdleOutcome outcome = rig.run();
    EXPECT_TRUE(outcome.batteryWatts.fell());
    EXPECT_THAT(idleTextOf(outcome), HasSubstr("W of the battery's"));
}

TEST(IdleSearch, RepeatsAWindowWithABurstOfLoad) {
    for (const std::size_t window : {1, 4, 7, 15}) {
        IdleRig rig("hybrid", 3, {{0, 2}});
        rig.afterWindow(window, [&] { rig.os.addBurst(6, 4); });
        const IdleOutcome outcome = rig.run();
        EXPECT_THAT(provenKnobsOf(outcome), ElementsAre(rig.knobs[0])) << window;
        EXPECT_THAT(notesOf(outcome), Contains("1 window did not count, since a load came.")) << window;
    }
}

TEST(IdleSearch, StopsWithoutAClaimUnderALastingLoad) {
    IdleRig rig("hybrid", 3, {{0, 2}});
    const auto nodes = rig.nodes();
    rig.afterWindow(5, [&] { rig.os.setLoad(2, 1); });
    const IdleOutcome disturbed = rig.run();
    EXPECT_EQ(disturbed.search.ending, IdleEnding::Disturbed);
    EXPECT_FALSE(disturbed.hasWinner());
    EXPECT_EQ(rig.nodes(), nodes);

    const IdleOutcome busy = rig.run();
    EXPECT_THAT(idleTextOf(busy), StartsWith("This machine is not idle"));
    EXPECT_THAT(mapped(busy.search.windows, &IdleWindow::changes), Each(IsEmpty()));
}

TEST(IdleSearch, GivesNoChangeTheCreditForADisplayThatGoesOff) {
    IdleRig rig("hybrid", 2);
    rig.os.setDisplayOn(true);
    rig.afterWindow(3, [&] { rig.os.setDisplayOn(false); });
    const IdleOutcome outcome = rig.run();
    EXPECT_TRUE(outcome.complete());
    EXPECT_FALSE(outcome.hasWinner());
    EXPECT_THAT(notesOf(outcome), AllOf(Contains(StartsWith("A display is on")),
                                        Contains("The search started again, since the display went off.")));
}

TEST(IdleSearch, LeavesOutADeviceThatVanishes) {
    for (const std::size_t window : {1, 4, 8, 18}) {
        IdleRig rig("hybrid", 3, {{0, 2}, {2, 6}});
        rig.afterWindow(window, [&] { rig.os.removeDeviceAfter(rig.knobs[0], 3); });
        const IdleOutcome outcome = rig.run();
        EXPECT_THAT(provenKnobsOf(outcome), ElementsAre(rig.knobs[2])) << window;
        EXPECT_EQ(outcome.before.deepest, 6) << window;
        EXPECT_THAT(notesOf(outcome), Contains(HasSubstr("since the device has gone"))) << window;
        EXPECT_THAT(rig.changer.changes(), IsEmpty());
    }
}

TEST(IdleSearch, GivesNoOtherChangeTheCreditForOneThatADaemonWrites) {
    for (const auto& [window, saving] : {std::pair(4, false), {1, true}}) {
        IdleRig rig("hybrid", 3, {{1, 2}});
        const GateNode node = rig.nodeOf(rig.knobs[1]);
        const std::string value = saving ? node.saving : node.found;
        bool due = false;
        rig.afterWindow(window, [&] { due = true; });
        rig.events.cancelled = [&] { return std::exchange(due, false) && rig.os.write(node.node, value) != 0; };
        const IdleOutcome outcome = rig.run();
        EXPECT_TRUE(outcome.complete());
        EXPECT_FALSE(outcome.hasWinner());
        EXPECT_THAT(notesOf(outcome), Contains(HasSubstr(saving ? "another program has changed" : "was overwritten")));
        EXPECT_EQ(rig.os.text(node.node), value);
    }
}

TEST(IdleSearch, GoesOnWithoutAChangeThatDoesNotTake) {
    IdleRig rig("hybrid", 2, {{0, 2}});
    SimulatedDevice card = realtekNetworkCard();
    card.link.byFirmware = 0;
    rig.os.addDevice(card);
    const IdleOutcome outcome = rig.run(rig.plan({.allowed = {"link-l1"}}));
    EXPECT_THAT(provenKnobsOf(outcome), ElementsAre(rig.knobs[0]));
    EXPECT_THAT(notesOf(outcome), Contains(AllOf(HasSubstr("was left out"), HasSubstr("did not take"))));
}

TEST(IdleSearch, WaitsForASlowDeviceAndTellsOfOneThatStaysAwake) {
    for (const double delayS : {12.0, 1000.0}) {
        IdleRig rig("hybrid", 0);
        SimulatedDevice reader = usbCardReader();
        reader.ceiling = 2;
        reader.delayS = delayS;
        rig.os.addDevice(reader);
        const IdleOutcome outcome = rig.run();
        EXPECT_EQ(outcome.hasWinner(), delayS < longestSuspendWaitS);
        EXPECT_EQ(contains(idleTextOf(outcome), "the device stayed awake"), delayS > longestSuspendWaitS);
    }
}

TEST(IdleSearch, PutsAllBackWhenCancelledFailedOrOutOfBudget) {
    IdleRig rig("hybrid", 8, {{0, 2}});
    const auto nodes = rig.nodes();
    const IdleOutcome spent = rig.run(rig.plan({.budgetS = 250}));
    EXPECT_EQ(spent.search.ending, IdleEnding::OutOfBudget);
    EXPECT_LE(spent.search.spentS(), 250);
    EXPECT_FALSE(spent.hasWinner());
    EXPECT_EQ(rig.nodes(), nodes);

    rig.afterWindow(4, [] { throw Error("the disk is full"); });
    EXPECT_EQ(errorOf([&] { rig.run(); }), "the disk is full");
    EXPECT_EQ(rig.nodes(), nodes);

    bool cancelled = false;
    rig.events.cancelled = [&] { return cancelled; };
    rig.afterWindow(4, [&] { cancelled = true; });
    EXPECT_THAT(idleTextOf(rig.run()), StartsWith("The search was stopped after 4 windows"));
    EXPECT_EQ(rig.nodes(), nodes);
}

} // namespace
} // namespace turboscope
