#include "explain/alerts.h"
#include "support/rig.h"

namespace turboscope {
namespace {

class Alerts : public testing::Test {
protected:
    /// What is reported in so many seconds.
    std::vector<Alert> during(int seconds) {
        std::vector<Alert> alerts;
        for (int i = 0; i < seconds; ++i) {
            rig.os.sleep(1);
            monitor.tick();
            const auto more = watch.update(timeline, rules);
            alerts.insert(alerts.end(), more.begin(), more.end());
        }
        return alerts;
    }

    Rig rig{"hybrid"};
    Timeline timeline;
    Monitor monitor{rig.os, {}, 1, false, [this](const Update& update) { timeline.apply(update); }};
    AlertWatch watch;
    AlertRules rules;
};

TEST_F(Alerts, ThrottlingIsReportedOnceAnEpisodeAndNotForABlip) {
    rules.throttling = true;
    rig.load({0});
    EXPECT_THAT(during(10), IsEmpty());
    rig.os.setFaults({.overheated = true});
    EXPECT_THAT(during(3), IsEmpty());
    rig.os.setFaults({});
    EXPECT_THAT(during(3), IsEmpty());
    const double startS = timeline.history.extent().toS;
    rig.os.setFaults({.overheated = true});
    const auto alerts = during(30);
    ASSERT_EQ(alerts.size(), 1);
    EXPECT_THAT(alerts[0].text, HasSubstr("heat"));
    EXPECT_NEAR(alerts[0].span.fromS, startS, 0.01);
    for (const auto& [restS, expected] : {std::pair(10, 0U), {70, 1U}}) {
        rig.os.setFaults({});
        during(restS);
        rig.os.setFaults({.overheated = true});
        EXPECT_EQ(during(10).size(), expected);
    }
}

TEST_F(Alerts, OnlyBusyCoresCountAsSlow) {
    rules.slowerThanMhz = 4000;
    EXPECT_THAT(during(10), IsEmpty());
    rig.load({0});
    EXPECT_THAT(during(10), IsEmpty());
    rig.changer.set(parseChange("max-mhz=3000"));
    const auto alerts = during(10);
    ASSERT_EQ(alerts.size(), 1);
    EXPECT_EQ(alerts[0].text, "The busy cores run at 3.00 GHz, under 4.00 GHz.");
}

TEST(GapShares, AddUpToTheGapWithTheRestUnaccountedFor) {
    Rig rig("hybrid");
    rig.load({0, 2});
    rig.changer.set(parseChange("max-mhz=4000"));
    rig.os.setFaults({.platformClampMhz = 3000});
    const Explanation explanation = rig.explainNow();
    const auto shares = explanation.gapShares();
    EXPECT_EQ(explanation.gapMhz, 1800);
    EXPECT_EQ(shares.front().cause, "frequency-cap");
    EXPECT_EQ(shares.back().cause, unknownCause);
    EXPECT_EQ(shares.back().mhz, 1000);
    EXPECT_EQ(std::accumulate(shares.begin(), shares.end(), 0.0,
                              [](double sum, const GapShare& share) { return sum + share.mhz; }),
              1800);
}

} // namespace

} // namespace turboscope
