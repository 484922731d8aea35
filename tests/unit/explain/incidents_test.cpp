#include "explain/incidents.h"
#include "support/rig.h"

namespace turboscope {
namespace {

Strings describeIncidents(const std::vector<Incident>& incidents) {
    return mapped(incidents, [](const Incident& incident) {
        return fmt::format("{:.1f} to {:.1f}: {}", incident.span.fromS, incident.span.toS, incident.label);
    });
}

TEST(Incidents, KeptSampleBySampleAreThoseOfTheWholeSpan) {
    for (const char* model : {"desktop", "laptop"}) {
        const Timeline whole = Rig(model).watch(1200);
        Timeline timeline;
        timeline.apply(whole.machine);
        timeline.apply(whole.settings);
        EpisodeLog episodes;
        IncidentLog log;
        for (const SamplePtr& sample : whole.history.all()) {
            timeline.apply(sample);
            episodes.follow(timeline, missing);
            log.follow(timeline, episodes);
        }
        EXPECT_THAT(log.all(), Not(IsEmpty())) << model;
        EXPECT_EQ(describeIncidents(log.all()),
                  describeIncidents(incidentsOf(timeline, explainSpan(timeline, {}).episodes)))
            << model;
    }
}

TEST(Incidents, OutlastTheEpisodeLog) {
    Rig rig("hybrid");
    Timeline timeline;
    EpisodeLog episodes(8);
    IncidentLog log;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    rig.load({0});
    for (int second = 0; second < 1000; ++second) {
        rig.os.write(cpuFolder + "/intel_pstate/no_turbo", second % 50 >= 40 ? "1" : "0");
        monitor.refreshSettings();
        rig.os.sleep(1);
        monitor.tick();
        episodes.follow(timeline, missing);
        log.follow(timeline, episodes);
    }
    ASSERT_EQ(log.all().size(), 20);
    for (const Incident& incident : log.all()) {
        EXPECT_EQ(incident.label, "turbo off");
        EXPECT_TRUE(incident.fault);
        EXPECT_NEAR(incident.span.lengthS(), 10, 0.01);
    }
    // The episode log has holes by now, which the history fills.
    EXPECT_GE(std::ranges::count_if(episodes.inside({}), &Stretch::heldBack), 6);
    const auto all = explainSpan(timeline, {}, missing, &episodes).episodes;
    EXPECT_EQ(describeIncidents(incidentsOf(timeline, all)), describeIncidents(log.all()));
    EXPECT_NEAR(totalOf(all, [](const Episode& episode) { return episode.span.lengthS(); }), 1000, 0.01);
}

TEST(Incidents, OneOfMoreStretchesThanTheLogHoldsStaysWhole) {
    Rig rig("hybrid");
    Timeline timeline;
    EpisodeLog episodes(8);
    IncidentLog log;
    rig.changer.set({"turbo", "off"});
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    for (int second = 0; second < 1200; ++second) {
        const bool onP = second / 40 % 2 == 0;
        rig.load({0}, onP ? 1 : 0);
        rig.load({8}, onP ? 0 : 1);
        rig.os.sleep(1);
        monitor.tick();
        episodes.follow(timeline, missing);
        log.follow(timeline, episodes);
    }
    ASSERT_GT(explainSpan(timeline, {}).episodes.size(), 8);
    ASSERT_EQ(log.all().size(), 1);
    EXPECT_NEAR(log.all().front().span.lengthS(), 1200, 0.01);
    EXPECT_NEAR(log.all().front().busyMhz, (2500 + 1800) / 2.0, 5);
}

TEST(Incidents, BriefOnesOfOneKindShareARow) {
    const std::vector<Incident> incidents{{{0, 1}, "heat", true, 3000},   {{5, 6}, "many cores busy", false, 4000},
                                          {{10, 13}, "heat", true, 2000}, {{20, 40}, "heat", true, 2000},
                                          {{41, 42}, "heat", true, 2000}, {{200, 201}, "heat", true, 2000}};
    const std::vector<ListedIncident> rows = listIncidents(incidents);
    EXPECT_THAT(mapped(rows, &ListedIncident::duration), ElementsAre("2 times, 4 s in all", "20 s", "1 s", "1 s"));
    EXPECT_EQ(rows.front().busyMhz, 2250);
}

TEST(Incidents, AMomentOfHeatIsOneButAMomentOnASlowerCoreIsNot) {
    const Timeline timeline = Rig("hybrid").watch(3);
    const TimeSpan second{timeline.history.extent().toS - 1, timeline.history.extent().toS};
    const auto labelsFor = [&](Cause cause) {
        return mapped(incidentsOf(timeline, {{.span = second, .cause = cause, .health = Health::HeldBack}}),
                      &Incident::label);
    };
    EXPECT_THAT(labelsFor("thermal"), ElementsAre("heat"));
    EXPECT_THAT(labelsFor("slower-core"), IsEmpty());
}

} // namespace
} // namespace turboscope
