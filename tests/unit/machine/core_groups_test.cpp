#include "machine/core_groups.h"

#include "samples/recording/machine_json.h"
#include "support/files.h"
#include "support/made_up_chips.h"

namespace turboscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Strings spelt(const std::vector<CoreGroup>& groups) {
    return mapped(groups, [](const CoreGroup& group) { return group.name + '=' + formatCpuList(group.cpus); });
}

Machine capturedLinuxMachine(const std::string& file) {
    return detectMachine(*openCaptures({machinesFolder + "linux/" + file}));
}

Machine demoMachine(const std::string& model) {
    WatchedSimulator os(model);
    return detectMachine(os);
}

/// Two sets of four cores, each with its own top clock and L3 cache. The name says X3D whatever the caches are.
Machine ryzenWith(std::pair<int, int> topMhz, std::pair<int, int> l3Mib) {
    return chips::Detected(cpuinfoOf("AuthenticAMD", 0x19, 0x61, "cpb") +
                           "/proc/cpuinfo:model name : AMD Ryzen 9 7950X3D\n" + chips::cores("0-7") +
                           chips::policy("0-3", chips::upTo(topMhz.first, "amd-pstate-epp")) +
                           chips::policy("4-7", chips::upTo(topMhz.second, "amd-pstate-epp")) +
                           chips::l3("0-3", l3Mib.first) + chips::l3("4-7", l3Mib.second) + chips::wholeCapture)
        .machine;
}

TEST(CoreGroups, OfRealHybrids) {
    SKIP_WITHOUT_MACHINES();
    const Machine meteorLake = capturedLinuxMachine("meteorlake-ultra7-164u.tree");
    EXPECT_THAT(spelt(coreGroups(meteorLake)),
                ElementsAre("p-cores=0-3", "e-cores=4-11", "lp-e-cores=12-13", "l3-0=0-11", "no-l3=12-13"));
    EXPECT_THAT(mapped(mainGroups(meteorLake), &CoreGroup::title), ElementsAre("P cores", "E cores", "LP-E cores"));
    EXPECT_THAT(spelt(coreGroups(capturedLinuxMachine("alderlake-4p8e.tree"))),
                ElementsAre("p-cores=0-7", "e-cores=8-15", "l3-0=0-15"));
}

TEST(CoreGroups, OfRealEpycsAreTheirL3Domains) {
    SKIP_WITHOUT_MACHINES();
    for (const auto& [file, first] :
         {std::pair("zen-2s-epyc-7451.tree.xz", "l3-0=0-2,48-50"), {"zen5-2s-epyc-9555.tree.xz", "l3-0=0-7,128-135"}}) {
        const Machine machine = capturedLinuxMachine(file);
        const Strings groups = spelt(coreGroups(machine));
        ASSERT_EQ(groups.size(), 16) << file;
        EXPECT_EQ(groups.front(), first);
        EXPECT_THAT(groups, testing::Each(testing::StartsWith("l3-")));
        EXPECT_EQ(spelt(mainGroups(machine)), groups);
    }
}

TEST(CoreGroups, VCacheIsToldFromTheSizesAlone) {
    for (const int cacheDieMhz : {5759, 5250, 4200}) {
        EXPECT_THAT(spelt(coreGroups(ryzenWith({cacheDieMhz, 5759}, {96, 32}))),
                    ElementsAre("v-cache=0-3", "no-v-cache=4-7", "l3-0=0-3", "l3-4=4-7"));
    }
    EXPECT_THAT(spelt(mainGroups(ryzenWith({5759, 5759}, {32, 96}))), ElementsAre("v-cache=4-7", "no-v-cache=0-3"));
    EXPECT_THAT(spelt(coreGroups(ryzenWith({5100, 3300}, {16, 8}))),
                ElementsAre("big-cores=0-3", "little-cores=4-7", "l3-0=0-3", "l3-4=4-7"));
    EXPECT_THAT(spelt(mainGroups(ryzenWith({5759, 5759}, {96, 96}))), ElementsAre("l3-0=0-3", "l3-4=4-7"));
    EXPECT_THAT(coreGroups(chips::Detected(chips::ryzen7950x3d()).machine), IsEmpty());
}

TEST(CoreGroups, AreNeverMadeFromTheTopClockAlone) {
    const Machine unlikeClocks = ryzenWith({5759, 4200}, {32, 32});
    EXPECT_THAT(spelt(coreGroups(unlikeClocks)), ElementsAre("l3-0=0-3", "l3-4=4-7"));
    EXPECT_EQ(spelt(coreGroups(machineFromJson(machineToJson(unlikeClocks, {})))), spelt(coreGroups(unlikeClocks)));
    // Two of the desktop's P cores are favoured.
    EXPECT_THAT(spelt(mainGroups(demoMachine("desktop"))), ElementsAre("p-cores=0-15", "e-cores=16-23"));
    EXPECT_THAT(mainGroups(demoMachine("i5-650")), IsEmpty());
}

TEST(CoreGroups, NamesMixWithNumbersInAnyCase) {
    const Machine machine = demoMachine("hybrid");
    for (const auto& [text, cpus] : {std::pair("P-Cores", "0-7"),
                                     {"e", "8-15"},
                                     {"1, e-cores,3-4", "1,3-4,8-15"},
                                     {"l3-0", "0-15"},
                                     {"ALL", "0-15"}}) {
        EXPECT_EQ(formatCpuList(parseCpus(machine, text)), cpus) << text;
    }
    EXPECT_TRUE(parseCpuScope(machine, "all").isAll());
    for (const char* text : {"", ",", "v-cache", "l3-1", "3-1", "cores", "p-cores,x"}) {
        EXPECT_THAT(errorOf([&] { parseCpus(machine, text); }), HasSubstr("this machine: p-cores, e-cores, l3-0"))
            << text;
    }
}

TEST(CoreGroups, HoldOnlyOnlineCpus) {
    Machine machine = demoMachine("hybrid");
    for (const int id : parseCpuList("1,8-15")) {
        machine.find(id)->online = false;
    }
    EXPECT_THAT(spelt(coreGroups(machine)), ElementsAre("p-cores=0,2-7", "l3-0=0,2-7"));
    EXPECT_THAT(mainGroups(machine), IsEmpty());
    EXPECT_EQ(errorOf([&] { parseCpus(machine, "e-cores"); }), "every CPU of e-cores is offline");
}

TEST(CoreGroups, TextForAnotherMachineHoldsOnlyNamesAndNumbers) {
    EXPECT_EQ(checkedCpuText("3,1-2"), "1-3");
    EXPECT_EQ(checkedCpuText("E-cores 2"), "e-cores,2");
    for (const char* text : {"", "p;q", "p -v", "$p", "p,3-1", "p'", "é"}) {
        EXPECT_THROW(checkedCpuText(text), UsageError) << text;
    }
}

} // namespace
} // namespace turboscope
