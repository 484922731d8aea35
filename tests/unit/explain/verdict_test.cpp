#include "explain/episode_label.h"
#include "explain/explanation_document.h"
#include "explain/verdict.h"
#include "samples/sample_mean.h"
#include "support/rig.h"

namespace turboscope {
namespace {

using testing::MatchesRegex;

/// What is said of a simulated machine, now and over ten seconds.
struct Said {
    explicit Said(Rig& rig) : timeline(rig.watch(10)), span(explainSpan(timeline, {})) {}

    [[nodiscard]] Verdict now() const { return verdictOf(*timeline.machine, SteadyExplanation().update(timeline)); }
    [[nodiscard]] Verdict then() const { return verdictOf(*timeline.machine, span); }
    [[nodiscard]] std::string label() const {
        return episodeLabel(*timeline.machine, *timeline.settings, span.episodes.at(0));
    }

    Timeline timeline;
    Explanation span;
};

Said saidOf(const CpuSet& loaded, const std::string& change = "", SimulatedFaults faults = {}) {
    Rig rig("hybrid");
    rig.os.setFaults(faults);
    if (!change.empty()) {
        rig.changer.set(parseChange(change));
    }
    rig.load(loaded);
    return Said(rig);
}

TEST(Verdict, TellsOfTheBusyCoresOfEveryKind) {
    EXPECT_THAT(saidOf({0, 8, 9}).now().text(), testing::EndsWith(" 2 E cores run at 3.60 GHz."));
}

TEST(Verdict, DoesNotPutAnEarlierClockDownToALaterSetting) {
    Rig rig("hybrid");
    Timeline timeline;
    SteadyExplanation steady;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    const auto verdictAfter = [&](int seconds) {
        for (; seconds > 0; --seconds) {
            rig.os.sleep(1);
            monitor.tick();
        }
        return verdictOf(*timeline.machine, steady.update(timeline)).text();
    };
    rig.load({0});
    EXPECT_THAT(verdictAfter(3), HasSubstr("full speed"));
    rig.changer.set({"turbo", "off"});
    monitor.refreshSettings("Turbo off");
    EXPECT_THAT(verdictAfter(0), HasSubstr("full speed"));
    EXPECT_THAT(verdictAfter(1), StartsWith("Turbo is off, so one P core runs at 2.50 GHz"));
}

TEST(Verdict, AMomentOnASlowerCoreDoesNotSpeakForALongSpan) {
    for (const bool working : {false, true}) {
        Rig rig("hybrid");
        Timeline timeline;
        Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
        for (int second = 0; second < 600; ++second) {
            const bool moment = second >= 100 && second < 104;
            rig.load({8}, moment ? 1 : 0);
            rig.load({0}, working && !moment ? 1 : 0);
            rig.os.sleep(1);
            monitor.tick();
        }
        Explanation span = explainSpan(timeline, {});
        ASSERT_EQ(span.findings.front().cause, "e-core");
        span.judged = mergeSamples(timeline.history.all());
        const Verdict verdict = verdictOf(*timeline.machine, span);
        EXPECT_THAT(verdict.lead,
                    StartsWith(working ? "The work ran at full speed" : "The machine was mostly idle for 10 min"));
        EXPECT_EQ(verdict.health, Health::Healthy);
    }
}

TEST(Verdict, SharesTheBlameBetweenTwoFaultsAndLeadsWithTheOneThatBinds) {
    Rig rig("hybrid");
    rig.changer.set({"turbo", "off"});
    rig.changer.set({"power-limit", "12"});
    rig.load({0, 2, 4, 6});
    const Said said(rig);
    EXPECT_THAT(said.now().text(), AllOf(StartsWith("The power limit of 12 W holds"),
                                         testing::EndsWith("Turbo being off costs 1.90 GHz of that.")));
    EXPECT_EQ(leadingFinding(said.span, said.then()).cause, "power-limit");
}

TEST(Verdict, CountsTheBusyCoresOfEveryPackage) {
    Rig rig("server:256");
    rig.load(rig.machine()->online());
    EXPECT_THAT(Said(rig).now().text(), AllOf(HasSubstr("64 cores"), testing::EndsWith("64 more are busy elsewhere.")));
}

TEST(Verdict, OfASpanBlamesTheFaultThatCostMost) {
    Rig rig("hybrid");
    Timeline timeline;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    rig.load({0, 2, 4, 6});
    for (const auto& [change, seconds] : {std::pair("turbo=off", 20), {"power-limit=12", 60}}) {
        rig.changer.set(parseChange(change));
        monitor.refreshSettings(change);
        for (int second = 0; second < seconds; ++second) {
            rig.os.sleep(1);
            monitor.tick();
        }
    }
    EXPECT_THAT(verdictOf(*timeline.machine, explainSpan(timeline, {})).lead,
                StartsWith("The power limit of 12 W held"));
}

TEST(Verdict, ClaimsNothingOfAVirtualMachinesSleep) {
    const Timeline timeline = Rig("hybrid").watch();
    Machine guest = *timeline.machine;
    guest.virtualMachine = true;
    Sample sample = *timeline.history.latest();
    for (CpuSample& cpu : sample.cpus) {
        cpu.reachedPct.fill(missing);
    }
    EXPECT_THAT(verdictOf(guest, explain(guest, *timeline.settings, &sample)).text(),
                AllOf(HasSubstr("idle"), Not(HasSubstr("sleep"))));
}

TEST(VerdictLine, CallsAHealthyMachineHealthy) {
    const Said one = saidOf({0});
    EXPECT_EQ(one.now().lead, "One P core runs at full speed,");
    EXPECT_EQ(one.now().rest, "4.80 GHz, the max turbo.");
    EXPECT_EQ(one.now().health, Health::Healthy);
    EXPECT_EQ(one.then().text(), "The work ran at full speed for 10 s, 4.80 GHz, the max turbo.");
    EXPECT_EQ(one.label(), "");

    const Said many = saidOf({0, 2, 4});
    EXPECT_EQ(many.now().text(), "3 P cores run at full speed, 4.50 GHz, the limit with 3 cores busy.");
    EXPECT_EQ(many.label(), "many cores busy");
}

TEST(VerdictLine, NamesTheFaultWithItsLimitAndTheGap) {
    const Said cap = saidOf({0}, "max-mhz=1200");
    EXPECT_EQ(cap.now().lead, "A frequency cap holds one P core at 1.20 GHz,");
    EXPECT_EQ(cap.now().rest, "3.60 GHz below what it may reach.");
    EXPECT_EQ(cap.now().health, Health::HeldBack);
    EXPECT_EQ(cap.then().lead, "A frequency cap held the work at 1.20 GHz for 10 s,");
    EXPECT_EQ(cap.label(), "cap, 1.20 GHz");

    const Said power = saidOf({0, 2, 4, 6}, "power-limit=20");
    EXPECT_THAT(power.now().lead, StartsWith("The power limit of 20 W holds 4 P cores at "));
    EXPECT_EQ(power.label(), "power limit, 20 W");

    const Said off = saidOf({0}, "turbo=off");
    EXPECT_EQ(off.now().lead, "Turbo is off,");
    EXPECT_EQ(off.label(), "turbo off");
    EXPECT_THAT(saidOf({8}).now().text(),
                MatchesRegex("One E core runs at full speed, .*, but P cores reach 4.80 GHz."));
}

TEST(VerdictLine, KeepsWhatIsLikelyOrUnknownSo) {
    const Said unknown = saidOf({0}, "", {.platformClampMhz = 2500});
    EXPECT_EQ(unknown.now().lead, "Something unknown holds one P core at 2.50 GHz,");
    EXPECT_EQ(unknown.label(), "cause unknown");

    Said hot = saidOf({0}, "", {.overheated = true});
    EXPECT_EQ(hot.label(), "heat");
    hot.span.episodes.at(0).likely = true;
    EXPECT_THAT(hot.then().lead, StartsWith("Heat likely held the work at "));
    EXPECT_EQ(hot.label(), "likely heat");
}

TEST(VerdictLine, TellsAnIdleMachineOnlyWhatItsSamplesShow) {
    const Said idle = saidOf({});
    EXPECT_EQ(idle.now().lead, "The machine is idle and sleeps well.");
    EXPECT_THAT(idle.now().rest, MatchesRegex("Its package spends [0-9]+% of the time in PC10."));
    EXPECT_EQ(idle.now().health, Health::Healthy);
    EXPECT_EQ(idle.then().lead, "The machine was idle for 10 s and slept well.");
    EXPECT_EQ(saidOf({}, "max-mhz=1200").now().text(), "The machine is idle, but a cap of 1.20 GHz is set.");

    Explanation asked = idle.span;
    asked.sleep.reset();
    for (CpuSample& cpu : asked.judged.cpus) {
        cpu.reachedPct.fill(missing);
    }
    EXPECT_THAT(verdictOf(*idle.timeline.machine, asked).text(),
                AllOf(HasSubstr("likely slept well"), HasSubstr("The OS asked for")));
    for (CpuSample& cpu : asked.judged.cpus) {
        cpu.statePct.fill(missing);
    }
    const Verdict blind = verdictOf(*idle.timeline.machine, asked);
    EXPECT_EQ(blind.lead, "The machine was idle for 10 s.");
    EXPECT_EQ(blind.health, Health::Unclear);
}

TEST(VerdictLine, FitsOneLine) {
    for (const char* change : {"", "turbo=off", "max-mhz=1200", "power-limit=6", "epp=power", "idle-limit=C1E"}) {
        for (const CpuSet& loaded : {CpuSet(), CpuSet{0}, CpuSet{8}, CpuSet{0, 2, 4, 6}}) {
            const Said said = saidOf(loaded, change);
            EXPECT_LE(said.now().text().size(), 100) << said.now().text();
            EXPECT_LE(said.then().text().size(), 100) << said.then().text();
        }
    }
}

TEST(ExplanationParts, LeadWithTheFindingAndLeaveOutTheSummary) {
    const Explanation explanation = saidOf({0}, "max-mhz=1200").span;
    const ExplanationParts parts = explanationParts(explanation);
    EXPECT_EQ(parts.found.at(0).heading, "A frequency cap");
    EXPECT_EQ(parts.found.at(0).paragraphs.back(), explanation.findings.at(0).remedy);
    EXPECT_THAT(toText(Document{.sections = parts.found}, 1000), Not(HasSubstr(explanation.summary)));
    EXPECT_EQ(parts.ruledOut.heading, "Ruled out");
    EXPECT_FALSE(parts.ruledOut.empty());
    EXPECT_EQ(parts.episodes.points.at(0).subject, "0:00 to 0:10, at 1.20 GHz");
}

} // namespace
} // namespace turboscope
