#include "samples/recording/machine_json.h"
#include "support/files.h"
#include "support/made_up_chips.h"

namespace turboscope {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Strings clustersIn(const Machine& machine) {
    return mapped(machine.clusters, formatCpuList);
}

Strings cachesIn(const Machine& machine) {
    return mapped(machine.caches, [](const CacheGroup& group) {
        return fmt::format("{} {}x{} {}", cacheLevelNames.of(group.level), group.count, group.kib,
                           formatCpuList(group.cpus));
    });
}

std::string cacheOf(const char* cpus, int index, int level, const char* type, int kib) {
    std::string text;
    for (const int cpu : parseCpuList(cpus)) {
        text += fmt::format("{0}level:{1}\n{0}type:{2}\n{0}size:{3}K\n{0}shared_cpu_list:{4}\n",
                            fmt::format("~/cpu{}/cache/index{}/", cpu, index), level, type, kib, cpus);
    }
    return text;
}

TEST(Caches, AreCountedAndOutliveARecordingAndACapture) {
    std::string text = "~/present:0-3\n/proc/cpuinfo:processor : 0\n/proc/cpuinfo:microcode : 0x12b\n";
    for (const char* core : {"0-1", "2", "3"}) {
        for (const int cpu : parseCpuList(core)) {
            text += fmt::format("~/cpu{}/topology/thread_siblings_list:{}\n", cpu, core);
        }
        text += cacheOf(core, 0, 1, "Instruction", 64) + cacheOf(core, 1, 1, "Data", 32);
    }
    MadeUpMachine os(text + cacheOf("0-1", 2, 2, "Unified", 1280) + cacheOf("2-3", 2, 2, "Unified", 2048));
    const Machine detected = detectMachine(os);
    for (const Machine& machine : {detected, machineFromJson(machineToJson(detected, {})),
                                   detectMachine(*openCaptureText(writeCapture(os, detected)))}) {
        EXPECT_THAT(cachesIn(machine), ElementsAre("l1d 3x32 0-3", "l1i 3x64 0-3", "l2 1x1280 0-1", "l2 1x2048 2-3"));
        EXPECT_THAT(clustersIn(machine), ElementsAre("2-3"));
        EXPECT_EQ(machine.identity.microcode, "0x12b");
    }

    Json old = machineToJson(detected, {});
    old.erase("caches");
    old["clusters"] = Json::parse(R"([{"cpus": [77]}, 5])");
    EXPECT_THAT(machineFromJson(old).caches, IsEmpty());
    EXPECT_THAT(machineFromJson(old).clusters, IsEmpty());
}

TEST(Caches, OnFreeBsdComeFromTheTopologyAndCpuid) {
    const Machine machine = detectMachine(*openCaptureText(
        "hw.ncpu: 3\nkern.sched.topology_spec: <groups><group cache-level=\"3\"><cpu count=\"3\">0, 1, 2</cpu>"
        "<children><group cache-level=\"2\"><cpu count=\"2\">1, 2</cpu></group></children></group></groups>\n"
        "cpuid 1 0x4 0x2 0x00000143 0x03c0003f 0x000007ff 0x00000000\n"));
    EXPECT_THAT(clustersIn(machine), ElementsAre("1-2"));
    EXPECT_THAT(cachesIn(machine), ElementsAre("l2 1x2048 1-2"));
}

TEST(Caches, OfRealMachines) {
    SKIP_WITHOUT_MACHINES();
    const auto detect = [](const char* file) { return detectMachine(*openCaptures({machinesFolder + file})); };
    EXPECT_THAT(clustersIn(detect("linux/alderlake-4p8e.tree")), ElementsAre("8-11", "12-15"));
    EXPECT_THAT(clustersIn(detect("linux/meteorlake-ultra7-164u.tree")), ElementsAre("4-7", "8-11", "12-13"));
    for (const char* file : {"linux/arrandale-i5-560m.tree", "linux/zen-2s-epyc-7451.tree.xz",
                             "linux/haswell-2s-offline-cpu0.tree", "freebsd/smt-4-cores-8-threads.sysctl"}) {
        EXPECT_THAT(detect(file).clusters, IsEmpty()) << file;
    }
    EXPECT_EQ(detect("linux/alderlake-i7-1260p.t0.tree").identity.microcode, "0x423");
}

} // namespace
} // namespace turboscope
