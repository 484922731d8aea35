#include "experiment/idle/idle_plan.h"
#include "experiments/experiments_tab.h"
#include "experiments/result_view.h"
#include "state/idle_search_run.h"
#include "window_fixture.h"

#include <QCheckBox>
#include <QListWidget>
#include <QTabBar>

namespace turboscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class IdleSearchWindow : public WindowTest {
protected:
    static constexpr const char* linkTick = "idle-link-l1:10ec:8125";

    void openPage(const std::string& model, bool readOnly = false) {
        open({.demo = model, .demoClock = SimulatorClock::Fake, .readOnly = readOnly},
             {.intervalS = 1, .remembers = false});
        window->showTab(Tab::Experiments);
        showPage();
    }
    void showPage() const {
        find<ExperimentsTab>().showIdleSearch();
        ASSERT_TRUE(eventually([&] { return !contains(label("idleSearchStatus"), "Looking"); }));
    }
    void search() const {
        const QSignalSpy ended(&window->live()->experiment, &ExperimentRun::finished);
        click("startIdleSearch");
        ASSERT_TRUE(eventually([&] { return ended.count() == 1; }));
        EXPECT_EQ(label("experimentFailure"), "");
    }
    [[nodiscard]] const IdleOutcome& outcome() const {
        const IdleOutcome* shown = find<ResultView>().idleOutcome();
        if (shown == nullptr) {
            throw Error("no idle search is shown");
        }
        return *shown;
    }
    [[nodiscard]] Strings knobsTried() const {
        const IdleSearch& search = outcome().search;
        return mapped(search.changesToTry(), [&](std::size_t index) { return search.candidates[index].change.knob; });
    }
};

TEST_F(IdleSearchWindow, OnlySafeChangesAreTickedAndTheLastClassHasNoTick) {
    openPage("desktop");
    EXPECT_TRUE(find<QCheckBox>("idle-usb-autosuspend:0bda:0129").isChecked());
    EXPECT_FALSE(find<QCheckBox>(linkTick).isChecked());
    EXPECT_THAT(find<QCheckBox>(linkTick).text().toStdString(), HasSubstr("RTL8125 network card"));
    EXPECT_THAT(label("idleRisk-link-l1:10ec:8125"), testing::Not(IsEmpty()));
    EXPECT_THAT(label("idleRisk-usb-autosuspend:046d:c31c"), HasSubstr("As root"));
    EXPECT_EQ(window->findChild<QCheckBox*>("idle-usb-autosuspend:046d:c31c"), nullptr);
    EXPECT_THAT(label("idleSearchStatus"), HasSubstr("min of simulated time"));
}

TEST_F(IdleSearchWindow, WhatIsNotTickedIsNotTried) {
    openPage("desktop");
    click("idle-usb-autosuspend:046d:0825");
    search();
    EXPECT_THAT(knobsTried(), testing::UnorderedElementsAre("usb-autosuspend:0bda:0129", "runtime-pm:8086:7a23"));
    EXPECT_FALSE(find<QWidget>("keepWinner").isVisible());
    EXPECT_FALSE(find<QWidget>("tryWinner").isVisible());
}

TEST_F(IdleSearchWindow, TheProvenChangeIsSavedAndCanBeKeptAndTried) {
    openPage("desktop");
    click(linkTick);
    search();
    EXPECT_THAT(label("answer"), HasSubstr("PC8 instead of PC2"));
    EXPECT_THAT(reportPage(), HasSubstr("of simulated time"));
    auto& results = find<QListWidget>("results");
    ASSERT_TRUE(eventually([&] { return results.selectedItems().size() == 1; }));
    results.clearSelection();
    results.item(0)->setSelected(true);
    ASSERT_TRUE(eventually([&] { return find<ResultView>().idleOutcome() != nullptr; }));

    click("keepWinner");
    EXPECT_THAT(keptText(), HasSubstr("link/l1_aspm"));
    const WhatIf& whatIf = window->live()->whatIf;
    EXPECT_THAT(whatIf.changes(), IsEmpty());
    click("tryWinner");
    ASSERT_TRUE(eventually([&] { return !whatIf.changes().empty(); }));
    EXPECT_EQ(window->live()->session.os().text("/sys/bus/pci/devices/0000:03:00.0/link/l1_aspm"), "1");
}

TEST_F(IdleSearchWindow, TheRestOfTheWindowStandsDownAndStopClaimsNothing) {
    openPage("x3d");
    LiveMachine& live = *window->live();
    QObject::connect(&live.experiment, &ExperimentRun::progressed, window.get(), [&] {
        if (live.experiment.progressText().startsWith("2 idle measurements")) {
            EXPECT_TRUE(live.feed.quiet());
            EXPECT_FALSE(find<QWidget>("startIdleSearch").isEnabled());
            find<QAbstractButton>("cancelExperiment").click();
        }
    });
    search();
    EXPECT_FALSE(live.feed.quiet());
    EXPECT_EQ(label("answer"), "The search was stopped after 2 windows. No gain is claimed.");
    EXPECT_FALSE(find<QWidget>("keepWinner").isVisible());

    showPage();
    QObject::disconnect(&live.experiment, &ExperimentRun::progressed, window.get(), nullptr);
    search();
    EXPECT_THAT(mapped(outcome().winningChanges(), &Change::knob), testing::Contains("usb-autosuspend:0bda:0129"));
}

TEST_F(IdleSearchWindow, ADemosTwinHasTheUsersChanges) {
    openPage("desktop");
    WhatIf& whatIf = window->live()->whatIf;
    click(linkTick);
    whatIf.set({"link-l1:10ec:8125", "on"});
    ASSERT_TRUE(eventually([&] { return window->findChild<QCheckBox*>(linkTick) == nullptr; }));
    search();
    EXPECT_EQ(sleepOf(outcome().search.windows.at(0).package).deepest, 8);
    EXPECT_THAT(mapped(whatIf.changes(), [](const ChangeInForce& each) { return each.change.knob; }),
                ElementsAre("link-l1:10ec:8125"));
}

TEST_F(IdleSearchWindow, WithoutATwinTheMachineItselfIsChangedAndPutBack) {
    openStillDemo("desktop", DemoDay::Quiet);
    LiveMachine& live = *window->live();
    auto* run = live.experiment.findChild<IdleSearchRun*>();
    ASSERT_NE(run, nullptr);
    const auto link = [&] { return live.session.os().text("/sys/bus/pci/devices/0000:03:00.0/link/l1_aspm"); };
    std::set<std::string> seen;
    QObject::connect(run, &IdleSearchRun::windowEnded, window.get(), [&] { seen.insert(link()); });
    IdleSearch search = beginIdleSearch(live.session, {.allowed = {"link-l1"}, .seed = 1});
    search.demo.clear();
    run->start(search);
    ASSERT_TRUE(eventually([&] { return !live.experiment.running(); }));
    EXPECT_THAT(seen, ElementsAre("0", "1"));
    EXPECT_EQ(link(), "0");
    EXPECT_THAT(mapped(outcome().winningChanges(), &Change::knob), ElementsAre("link-l1:10ec:8125"));
}

TEST_F(IdleSearchWindow, TheOtherSearchOffersNoDevice) {
    openPage("desktop");
    ASSERT_TRUE(eventually([&] { return find<QCheckBox>(linkTick).text().endsWith("(often the cure)"); }));
    find<QTabBar>("experimentPages").setCurrentIndex(2);
    EXPECT_NE(window->findChild<QCheckBox*>("tune-turbo"), nullptr);
    EXPECT_EQ(window->findChild<QCheckBox*>("tune-link-l1:10ec:8125"), nullptr);
}

TEST_F(IdleSearchWindow, SaysWhyItCannotStart) {
    for (const auto& [model, readOnly, why] : {std::tuple("hybrid", false, "no change that the search could try"),
                                               {"laptop", false, "Tick at least one"},
                                               {"i5-650", false, "no change could be shown to help"},
                                               {"desktop", true, "read-only"}}) {
        openPage(model, readOnly);
        EXPECT_THAT(label("idleSearchStatus"), HasSubstr(why));
        EXPECT_FALSE(find<QWidget>("startIdleSearch").isEnabled()) << model;
    }
}

} // namespace
} // namespace turboscope
