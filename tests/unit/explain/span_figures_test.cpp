#include "explain/span_figures.h"
#include "support/rig.h"

namespace turboscope {
namespace {

SamplePtr secondAt(float mhz, float busyPct) {
    return std::make_shared<const Sample>(
        Sample{.durationS = 1, .cpus = {{.busyMhz = mhz, .peakMhz = mhz, .busyPct = busyPct}}});
}

Strings sharesOf(const Machine& machine, const std::vector<SamplePtr>& samples, const CpuScope& cpus) {
    Strings shares;
    for (const StepShare& share : timeAtSteps(machine, samples, cpus)) {
        shares.push_back(fmt::format("{} {:.0f}", share.name, share.pct));
    }
    return shares;
}

TEST(TimeAtSteps, DividesBusyTimeFastestFirst) {
    const std::vector samples{secondAt(3190, 50), secondAt(3460, 100),    secondAt(1200, 25),
                              secondAt(2000, 25), secondAt(missing, 100), secondAt(3333, 0)};
    EXPECT_THAT(sharesOf(*Rig("i5-650").machine(), samples, CpuScope::all()),
                ElementsAre("+2 50", "base 25", "below base 25"));
    EXPECT_THAT(sharesOf(*Rig("i5-650").machine(), samples, CpuSet()), IsEmpty());
}

TEST(TimeAtSteps, GroupsByClockWhereCoresDifferInBase) {
    const MachinePtr hybrid = Rig("hybrid").machine();
    EXPECT_THAT(sharesOf(*hybrid, {secondAt(4790, 100)}, CpuScope::all()), ElementsAre("4.80 GHz 100"));
    EXPECT_THAT(sharesOf(*hybrid, {secondAt(4790, 100)}, CpuSet{0}), ElementsAre("+23 100"));
}

TEST(PerCpuTable, HasTheMeanThePeakAndTheSteps) {
    const std::vector samples{secondAt(3200, 100), secondAt(3466, 100)};
    const Table table = perCpuTable(*Rig("i5-650").machine(), samples, CpuScope::all(), 16);
    ASSERT_EQ(table.rows.size(), 1);
    EXPECT_THAT(Strings(table.rows[0].begin(), table.rows[0].begin() + 4),
                ElementsAre("Core 0, CPU 0", "+2 (50%), base (50%)", "3333", "3466"));
    EXPECT_EQ(table.rows[0].size(), table.header.size());
}

TEST(PerCpuTable, GroupsNeighboursButNotAcrossKinds) {
    const Timeline timeline = Rig("hybrid").watch();
    Strings groups;
    for (const Strings& row : perCpuTable(*timeline.machine, timeline.history.all(), CpuScope::all(), 3).rows) {
        groups.push_back(row[0]);
    }
    EXPECT_THAT(groups, ElementsAre("CPUs 0-5", "P 3, CPUs 6-7", "CPUs 8-13", "CPUs 14-15"));
    EXPECT_THAT(perCpuTable(*timeline.machine, {}, CpuScope::all(), 3).rows, IsEmpty());
}

} // namespace
} // namespace turboscope
