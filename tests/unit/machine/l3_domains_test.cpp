#include "machine/l3_domains.h"
#include "samples/recording/machine_json.h"
#include "support/files.h"
#include "support/made_up_chips.h"

namespace turboscope {
namespace {

Json groupsOf(const Machine& machine) {
    return machineToJson(machine, {}).at("groups");
}

TEST(L3Domains, AreListedAndOutliveARecordingAndACapture) {
    chips::Detected ryzen(chips::ryzen7950x3d() + chips::l3("0-7", 96) + chips::l3("8-15", 32));
    const Json expected = Json::parse(R"([
        {"name": "l3-0", "cpus": [0, 1, 2, 3, 4, 5, 6, 7], "l3_kib": 98304, "v_cache": true},
        {"name": "l3-8", "cpus": [8, 9, 10, 11, 12, 13, 14, 15], "l3_kib": 32768, "v_cache": false}])");
    EXPECT_EQ(groupsOf(ryzen.machine), expected);
    EXPECT_EQ(groupsOf(machineFromJson(machineToJson(ryzen.machine, {}))), expected);
    EXPECT_EQ(groupsOf(detectMachine(*openCaptureText(writeCapture(ryzen.os, ryzen.machine)))), expected);
}

TEST(L3Domains, OnlyALargeCacheBesideASmallerOneIsKnownToBeStacked) {
    const auto firstIsStacked = [](int firstMib, int secondMib) {
        const Machine machine =
            chips::Detected(chips::ryzen7950x3d() + chips::l3("0-7", firstMib) + chips::l3("8-15", secondMib)).machine;
        EXPECT_EQ(findCacheDie(machine).cpus, CpuSet());
        return hasVCache(machine, machine.l3Domains.at(0));
    };
    EXPECT_EQ(firstIsStacked(16, 8), false);
    EXPECT_EQ(firstIsStacked(96, 96), std::nullopt);
}

TEST(L3Domains, TheSimulatorHasOneInEachPackage) {
    for (const auto& [model, count, kib] :
         {std::tuple("i5-650", 1U, 4096), {"hybrid", 1U, 18432}, {"server:256", 2U, 122880}}) {
        WatchedSimulator os(model);
        const Machine machine = detectMachine(os);
        ASSERT_EQ(machine.l3Domains.size(), count) << model;
        EXPECT_EQ(machine.l3Domains.back().cpus.size(), machine.cpus.size() / count);
        EXPECT_EQ(machine.l3Domains.back().kib, kib);
        EXPECT_EQ(hasVCache(machine, machine.l3Domains.back()), false);
    }
}

TEST(L3Domains, OfRealMachines) {
    SKIP_WITHOUT_MACHINES();
    for (const auto& [file, count, firstCpus] : {std::tuple("linux/meteorlake-ultra7-164u.tree", 1U, "0-11"),
                                                 {"linux/zen-2s-epyc-7451.tree.xz", 16U, "0-2,48-50"},
                                                 {"../freebsd-guest/vm-2socket-capture-user.txt", 2U, "0-1"}}) {
        const Machine machine = detectMachine(*openCaptures({machinesFolder + file}));
        ASSERT_EQ(machine.l3Domains.size(), count) << file;
        EXPECT_EQ(formatCpuList(machine.l3Domains.front().cpus), firstCpus);
        EXPECT_EQ(groupsOf(machine).at(0).at("v_cache"), Json()) << "no size was captured";
    }
}

} // namespace
} // namespace turboscope
