#include "base/quantities.h"
#include "explain/verdict.h"
#include "support/rig.h"

// What stands side by side on one screen must agree.
namespace turboscope {
namespace {

TEST(Agreement, AGapHasOneRoundingAndOneFormat) {
    EXPECT_EQ(formatClockGap(395.2), "400 MHz");
    EXPECT_EQ(formatClockGap(996), "1.00 GHz");
    EXPECT_EQ(formatClockGap(-1590), "-1.59 GHz");
    EXPECT_EQ(formatClockGap(-2), "0 MHz");
    EXPECT_EQ(formatClockGap(missing), "-");

    Rig rig("hybrid");
    rig.os.setFaults({.overheated = true});
    rig.load({0});
    const Timeline timeline = rig.watch();
    for (const float mhz : {4404.8F, 3210.F, 3035.4F, 3034.6F}) {
        Sample sample = *timeline.history.latest();
        sample.cpus[0].busyMhz = mhz;
        const Explanation explanation = explain(*timeline.machine, *timeline.settings, &sample);
        const std::string gap = formatClockGap(4800 - mhz);
        EXPECT_THAT(textOf(explanation), AllOf(HasSubstr(gap + " below"), HasSubstr("costs up to " + gap)));
        EXPECT_THAT(verdictOf(*timeline.machine, explanation).rest, StartsWith(gap));
        ASSERT_EQ(explanation.gapShares().size(), 1U);
        EXPECT_EQ(formatClock(explanation.gapShares()[0].mhz), gap);
    }
}

TEST(Agreement, AHeadlineGivesItsClockOnce) {
    Rig rig("hybrid");
    Timeline timeline;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    rig.os.setFaults({.platformClampMhz = 400});
    for (const double duty : {1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1}) {
        rig.load({0}, duty);
        rig.os.sleep(monitor.secondsUntilDue());
        monitor.tick();
    }
    const Explanation explanation = explainSpan(timeline, {});
    const std::string headline = explanation.headline();
    EXPECT_THAT(headline, AllOf(HasSubstr("400 MHz"), HasSubstr("in 2 episodes")));
    EXPECT_EQ(headline.find("400 MHz"), headline.rfind("400 MHz")) << headline;
}

TEST(Agreement, AnIdleLineDoesNotDenyABusyCore) {
    Rig rig("hybrid");
    Timeline timeline;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    SteadyExplanation steady;
    const auto next = [&](double duty) {
        rig.load({0}, duty);
        rig.os.sleep(monitor.secondsUntilDue());
        monitor.tick();
        return steady.update(timeline);
    };
    for (int second = 0; second < 4; ++second) {
        EXPECT_EQ(next(0).summary, "No core is busy.");
    }
    const Explanation burst = next(0.87);
    EXPECT_EQ(burst.summary, "No core has been busy for long.");
    EXPECT_THAT(verdictOf(*timeline.machine, burst).lead, StartsWith("The machine is mostly idle"));
    EXPECT_EQ(next(0).summary, "No core is busy.");
}

} // namespace
} // namespace turboscope
