#include "machine/core_names.h"
#include "support/made_up_chips.h"

namespace turboscope {
namespace {

TEST(CoreNames, SentencesUseTheNamesOfTheLanes) {
    WatchedSimulator os("hybrid");
    const Machine machine = detectMachine(os);
    for (const NamedCore& core : namedCores(machine)) {
        EXPECT_EQ(describeCores(machine, core.cpus), "core " + core.name);
        EXPECT_TRUE(isOneCore(machine, core.cpus));
    }
    EXPECT_EQ(describeCores(machine, {2}), "core P 1 (CPU 2)");
    EXPECT_EQ(describeCores(machine, {2}, CpuNumbers::Never), "core P 1");
    EXPECT_EQ(describeCores(machine, {8}, CpuNumbers::Always), "core E 4 (CPU 8)");
    EXPECT_EQ(describeCores(machine, parseCpuList("0-8")), "cores P 0-3 and E 4");
    EXPECT_EQ(describeCores(machine, machine.online()), "all cores");
    EXPECT_EQ(describeCores(machine, onePerCore(machine)), "all cores (CPUs 0,2,4,6,8-15)");
    EXPECT_FALSE(isOneCore(machine, {1, 2}));
}

TEST(CoreNames, LikeCoresHaveOnlyNumbersAndUnknownOnesAreCpus) {
    WatchedSimulator os("i5-650");
    Machine machine = detectMachine(os);
    EXPECT_EQ(describeCores(machine, {2, 3}), "core 1");
    EXPECT_EQ(describeCores(machine, {3, 9}), "CPUs 3,9");
    machine.allCpusListed = false;
    EXPECT_EQ(describeCores(machine, {2, 3}), "CPUs 2-3");
    EXPECT_FALSE(isOneCore(machine, {2, 3}));
}

} // namespace
} // namespace turboscope
