#include "base/json.h"
#include "explain/alerts.h"
#include "explain/explanation_document.h"
#include "explain/incidents.h"
#include "explain/verdict.h"
#include "support/rig.h"

namespace turboscope {
namespace {

/// A Ryzen with a battery, watched as the window watches it. Its firmware gives no limit reasons until it is told to.
struct RyzenLaptop : Rig {
    explicit RyzenLaptop(bool onBattery) : Rig("x3d") {
        os.setOnBattery(onBattery);
        monitor = std::make_unique<Monitor>(os, SamplerOptions(), 1, true, [this](const Update& each) { take(each); });
        load(busyCpus);
    }

    void take(const Update& update) {
        const auto* sampled = std::get_if<SamplePtr>(&update);
        if (sampled == nullptr) {
            timeline.apply(update);
            return;
        }
        Sample sample = **sampled;
        for (PackageSample& package : sample.packages) {
            package = {.package = package.package, .temperatureC = 46};
            if (reported) {
                package.firmwareWatts = 9;
                package.firmwareLimits.fill(0);
                package.firmwareLimits.at(static_cast<std::size_t>(*reported)) = 1;
            }
        }
        timeline.apply(std::make_shared<const Sample>(std::move(sample)));
        append(alerts, watch.update(timeline, {.slowerAfterResume = true}));
        present = steady.update(timeline);
    }
    void runFor(int seconds) {
        for (; seconds > 0; --seconds) {
            os.sleep(monitor->secondsUntilDue());
            monitor->tick();
        }
    }
    void holdAt(double mhz, std::optional<FirmwareLimit> reason = std::nullopt) {
        os.setFaults({.platformClampMhz = mhz});
        reported = reason;
    }
    [[nodiscard]] Explanation whole() const { return explainSpan(timeline, {}); }
    [[nodiscard]] std::string verdictOn(const Explanation& explanation) const {
        return verdictOf(*timeline.machine, explanation).text();
    }

    CpuSet busyCpus{8, 9, 10, 11};
    Timeline timeline;
    std::optional<FirmwareLimit> reported;
    AlertWatch watch;
    std::vector<Alert> alerts;
    SteadyExplanation steady;
    Explanation present;
    std::unique_ptr<Monitor> monitor;
};

struct ReportedSlowness {
    bool atResume; ///< Else when the charger is plugged in.
    double mhz;
    std::optional<FirmwareLimit> reason;
    const char* cause;
};

void expectExplained(const ReportedSlowness& story) {
    RyzenLaptop laptop(true);
    laptop.runFor(20);
    story.atResume ? laptop.os.resetCounters(600) : laptop.os.setOnBattery(false);
    laptop.holdAt(story.mhz, story.reason);
    laptop.runFor(20);
    const std::string began = story.atResume ? "That began at 10:21, after a resume on battery."
                                             : "That began at 0:21, after the charger was plugged in.";
    const Explanation whole = laptop.whole();
    EXPECT_EQ(whole.episodes.back().cause, story.cause);
    EXPECT_FALSE(whole.episodes.front().onset);
    EXPECT_THAT(textOf(whole), HasSubstr(began));
    EXPECT_THAT(laptop.verdictOn(whole), HasSubstr(began));
    EXPECT_THAT(laptop.verdictOn(laptop.present), HasSubstr(began));
    EXPECT_EQ(contains(whole.episodes.back().evidence, "The machine is on battery."), story.atResume);
    EXPECT_EQ(incidentsOf(laptop.timeline, whole.episodes).back().label.ends_with(", on battery"), story.atResume);
    EXPECT_EQ(explanationJson(*laptop.timeline.machine, whole, {}, {})["episodes"].back()["after"]["event"],
              story.atResume ? "resume" : "plug");
    EXPECT_EQ(laptop.alerts.size(), story.atResume ? 1U : 0U);
}

TEST(SlowLaptop, AtNineWattsAfterAResume) {
    expectExplained({true, 1200, FirmwareLimit::SustainedPower, "power-limit"});
}

TEST(SlowLaptop, AtALowClockAfterAResumeWithNoReasonToRead) {
    expectExplained({true, 1200, std::nullopt, "unknown"});
}

TEST(SlowLaptop, AtItsLowestClockAfterAResume) {
    expectExplained({true, 544, FirmwareLimit::Prochot, "platform"});
    expectExplained({true, 544, std::nullopt, "platform"});
}

TEST(SlowLaptop, AtItsLowestClockOnceTheChargerIsPluggedIn) {
    expectExplained({false, 544, FirmwareLimit::Prochot, "platform"});
    expectExplained({false, 544, std::nullopt, "platform"});
}

TEST(SlowLaptop, WorkThatComesLongAfterTheResumeIsComparedWithTheWorkBefore) {
    RyzenLaptop laptop(false);
    laptop.runFor(20);
    laptop.load(laptop.busyCpus, 0);
    laptop.os.resetCounters(600);
    laptop.holdAt(1200);
    laptop.runFor(60);
    laptop.load(laptop.busyCpus);
    laptop.runFor(20);
    const auto told = AllOf(HasSubstr("Before a resume on the charger at 10:21, such a load ran at 5."),
                            Not(HasSubstr("That began")));
    EXPECT_THAT(textOf(laptop.whole()), told);
    EXPECT_THAT(laptop.verdictOn(laptop.present), told);
    EXPECT_THAT(mapped(laptop.alerts, &Alert::text),
                ElementsAre(testing::ContainsRegex("far lower than before the resume: 1\\.[12]. GHz, against 5")));
}

TEST(SlowLaptop, WhatHeldBeforeTheResumeOrCameLongAfterItIsNotLaidAtItsDoor) {
    for (const bool slowBefore : {true, false}) {
        RyzenLaptop laptop(true);
        laptop.holdAt(slowBefore ? 1200 : missing);
        laptop.runFor(20);
        laptop.os.resetCounters(600);
        laptop.runFor(40);
        laptop.holdAt(1200);
        laptop.runFor(20);
        EXPECT_THAT(textOf(laptop.whole()) + laptop.verdictOn(laptop.present), Not(HasSubstr("resume")));
        EXPECT_THAT(laptop.alerts, IsEmpty());
    }
}

TEST(SlowLaptop, BeingOnBatteryIsNoCauseByItself) {
    Rig rig("hybrid");
    rig.os.setOnBattery(true);
    rig.load({0});
    EXPECT_EQ(rig.explainNow().health, Health::Healthy);
    EXPECT_THAT(textOf(rig.explainNow()), Not(HasSubstr("battery")));
    rig.changer.set(parseChange("max-mhz=2000"));
    EXPECT_THAT(textOf(rig.explainNow()), Not(HasSubstr("battery")));
}

TEST(SlowLaptop, AWeakChargerIsSaidBesideTheCause) {
    for (const auto& [mhz, reason] :
         {std::pair(1200, std::optional(FirmwareLimit::SustainedPower)), {1200, std::nullopt}, {544, std::nullopt}}) {
        RyzenLaptop laptop(false);
        laptop.os.setChargerW(5);
        laptop.holdAt(mhz, reason);
        laptop.runFor(20);
        EXPECT_THAT(textOf(laptop.whole()), Not(HasSubstr("too weak")));
        laptop.runFor(20);
        EXPECT_THAT(textOf(laptop.whole()), HasSubstr("The charger of 5 W is likely too weak"));
        EXPECT_THAT(textOf(laptop.present), HasSubstr("likely too weak"));
    }
}

} // namespace
} // namespace turboscope
