#include "explain/figure_statistics.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace turboscope {
namespace {

using testing::ElementsAre;

class StatisticsOfTwoCpus : public testing::Test {
protected:
    StatisticsOfTwoCpus() { timeline.apply(std::make_shared<const Machine>(Machine{.cpus = {{.id = 0}, {.id = 1}}})); }

    /// CPU 1 is always 1% busy at 800 MHz.
    void second(float mhz, float busyPct = 100, float watts = 10) {
        timeS += 1;
        timeline.apply(std::make_shared<const Sample>(
            Sample{.timeS = timeS,
                   .durationS = 1,
                   .cpus = {{.cpu = 0, .busyMhz = mhz, .busyPct = busyPct}, {.cpu = 1, .busyMhz = 800, .busyPct = 1}},
                   .packages = {{.watts = watts}}}));
        statistics.update(timeline);
    }
    [[nodiscard]] std::size_t column(std::string_view title) const {
        const auto shown = statistics.shownColumns();
        const auto found =
            std::find_if(shown.begin(), shown.end(), [&](auto i) { return statistics.column(i).title == title; });
        return shown.at(static_cast<std::size_t>(found - shown.begin()));
    }
    /// Now, minimum, mean and maximum.
    static std::string line(const FigureStatistics& of, int cpu, std::string_view title) {
        for (const Strings& row : of.detailTable(cpu).rows) {
            if (row.front() == title) {
                return join({row.begin() + 1, row.end()}, " ");
            }
        }
        return "(no such line)";
    }
    [[nodiscard]] std::string clock(int cpu) const { return line(statistics, cpu, "clock while busy, MHz"); }

    Timeline timeline{.history = History(128)};
    FigureStatistics statistics;
    double timeS = 0;
};

TEST_F(StatisticsOfTwoCpus, WeighTheMeanClockByBusyTime) {
    second(4000, 75, 30);
    second(2000, 25, 10);
    EXPECT_EQ(clock(0), "2000 2000 3500 4000");
    EXPECT_EQ(line(statistics, FigureStatistics::allCpus, "busy, %"), "13.00 13.00 25.50 38.00");
    EXPECT_EQ(line(statistics, 0, "package power, W"), "10.00 10.00 20.00 30.00");
    EXPECT_EQ(statistics.coveredS(), 2);
    EXPECT_FALSE(statistics.unreliable(0, column("Bzy_MHz"), Statistic::Now));
    EXPECT_TRUE(statistics.unreliable(1, column("Bzy_MHz"), Statistic::Now));
    EXPECT_FALSE(statistics.unreliable(1, column("Busy%"), Statistic::Now));
}

TEST_F(StatisticsOfTwoCpus, GiveThePeakAndThePackageBesideTheMean) {
    second(4000, 75, 30);
    second(2000, 25, 10);
    EXPECT_EQ(statistics.value(0, column("peak_mhz"), Statistic::Mean), 4000);
    EXPECT_EQ(statistics.packageSummary(Statistic::Mean), "package 20 W");
    EXPECT_EQ(statistics.rowTitle(1), "CPU 1") << "its core is not known";
}

TEST_F(StatisticsOfTwoCpus, KeepExtremesThatTheHistoryHasMerged) {
    second(1000);
    second(5000);
    for (int i = 0; i < 400; ++i) {
        second(3000);
    }
    ASSERT_GT(timeline.history.all().front()->durationS, 1);
    EXPECT_EQ(clock(0), "3000 1000 3000 5000");
    EXPECT_EQ(statistics.coveredS(), 402);
}

TEST_F(StatisticsOfTwoCpus, StartAfreshAtAReset) {
    second(1000);
    statistics.reset();
    statistics.update(timeline);
    EXPECT_EQ(clock(0), "1000 - - -");
    second(3000);
    EXPECT_EQ(clock(0), "3000 3000 3000 3000");
}

TEST_F(StatisticsOfTwoCpus, CoverOnlyTheSpanAskedFor) {
    for (const float mhz : {1000.0F, 2000.0F, 3000.0F, 4000.0F}) {
        second(mhz);
    }
    FigureStatistics span;
    span.update(timeline, {1, 3});
    EXPECT_EQ(line(span, 0, "clock while busy, MHz"), "3000 2000 2500 3000");
}

TEST_F(StatisticsOfTwoCpus, OutliveAHotplugThatAddsColumns) {
    second(4000);
    timeline.apply(std::make_shared<const Machine>(Machine{.virtualMachine = true,
                                                           .cpus = {{.id = 0, .online = false}, {.id = 1}},
                                                           .idleStates = {"C1"},
                                                           .idleBasis = IdleBasis::Requested}));
    timeline.apply(std::make_shared<const Sample>(
        Sample{.timeS = 2, .durationS = 1, .cpus = {{.cpu = 1, .busyMhz = 900, .busyPct = 1}}}));
    statistics.update(timeline);
    EXPECT_EQ(clock(0), "- 4000 4000 4000");
    EXPECT_EQ(clock(1), "900 800 850 900");
    for (const bool descending : {true, false}) {
        EXPECT_THAT(statistics.sortedRows(column("Bzy_MHz"), Statistic::Now, descending), ElementsAre(-1, 1, 0));
    }
    EXPECT_THAT(statistics.sortedRows(column("Bzy_MHz"), Statistic::Maximum, true), ElementsAre(-1, 0, 1));
}

TEST_F(StatisticsOfTwoCpus, TakePackagesInAnyOrder) {
    timeline.apply(std::make_shared<const Sample>(
        Sample{.timeS = 1,
               .durationS = 1,
               .packages = {{.package = 2, .watts = 30}, {.package = 0, .watts = 10}, {.package = 3, .watts = 40}}}));
    statistics.update(timeline);
    EXPECT_THAT(statistics.csv({}), testing::ContainsRegex("\n,0,now,10.00,.*\n,2,now,30.00,.*\n,3,now,40.00,"));
}

TEST_F(StatisticsOfTwoCpus, AreCopiedWithOnlyTheColumnsThatHaveValues) {
    second(4000);
    EXPECT_THAT(statistics.table({0}, Statistic::Now).header,
                ElementsAre("", "busy, %", "clock while busy, MHz", "peak clock, MHz", "idle, %"));
    const std::string csv = statistics.csv(statistics.rows());
    EXPECT_THAT(csv, testing::StartsWith("CPU,package,statistic,Busy%,Bzy_MHz,Idle%,package_watts,"));
    EXPECT_THAT(csv, testing::HasSubstr("\n0,,maximum,100.00,4000,0.00,,"));
    EXPECT_THAT(csv, testing::HasSubstr("\n,0,mean,,,,10.00,,"));
}

} // namespace
} // namespace turboscope
