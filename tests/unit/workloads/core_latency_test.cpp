#include "os/native.h"
#include "support/rig.h"
#include "workloads/core_latency.h"

namespace turboscope {
namespace {

std::vector<CorePair> pairsOn(Os& os, const Machine& machine) {
    return measureCoreLatency(os, machine, [] { return false; }).value();
}

Machine allowingOnly(Machine machine, const CpuSet& cpus) {
    for (Cpu& cpu : machine.cpus) {
        cpu.allowed = cpus.contains(cpu.id);
    }
    return machine;
}

class RealLatency : public testing::Test {
protected:
    /// On a busy host the two threads may never run together, which must be said and not guessed at.
    bool measuresOnePair() {
        try {
            const std::vector<CorePair> pairs = pairsOn(*os, allowingOnly(machine, two));
            EXPECT_THAT(pairs, ElementsAre(testing::FieldsAre(*two.begin(), *two.rbegin(),
                                                              AllOf(testing::Gt(5), testing::Lt(500)))));
            return true;
        } catch (const Error& error) {
            EXPECT_THAT(error.what(), HasSubstr(two.size() == 2 ? "at the same time" : "two CPUs"));
            return false;
        }
    }

    std::shared_ptr<Os> os = nativeOs();
    Machine machine = *Sampler(*os, {}).machine();
    CpuSet cores = onePerCore(machine);
    CpuSet two{*cores.begin(), *cores.rbegin()};
};

TEST_F(RealLatency, OnePairIsPlausible) {
    bool measured = false;
    for (int tries = 0; tries < 30 && !measured; ++tries) {
        measured = measuresOnePair();
    }
    EXPECT_EQ(measured, two.size() == 2);
}

TEST_F(RealLatency, AForeignLoadNeitherHangsItNorGivesATimeSlice) {
    const auto load = startLoad(*os, machine, {.workload = "integer", .cpus = two, .threads = 4});
    measuresOnePair();
}

TEST_F(RealLatency, WithOneCpuItIsRefused) {
    EXPECT_THAT(errorOf([&] { pairsOn(*os, allowingOnly(machine, {*two.begin()})); }), HasSubstr("two CPUs"));
}

TEST_F(RealLatency, APartnerThatCannotBePinnedLeavesNobodySpinning) {
    Machine withGhost = allowingOnly(machine, {*two.begin()});
    withGhost.cpus.push_back({.id = 8191, .package = 0, .core = 8191, .firstSibling = 8191});
    EXPECT_THAT(errorOf([&] { pairsOn(*os, withGhost); }), HasSubstr("at the same time"));
    EXPECT_FALSE(measureCoreLatency(*os, withGhost, [] { return true; }));
}

auto isLatencyClass(const char* name, double ns, bool crossesL3 = false) {
    return testing::FieldsAre(name, testing::DoubleNear(ns, 0.06 * ns), crossesL3);
}

std::vector<LatencyClass> classesOfDemo(const std::string& model) {
    Rig rig(model);
    const MachinePtr machine = rig.machine();
    return latencyClasses(*machine, pairsOn(rig.os, *machine));
}

TEST(LatencyClasses, AreNamedAfterWhatLiesBetweenTheCores) {
    EXPECT_THAT(classesOfDemo("desktop"),
                ElementsAre(isLatencyClass("P to P", 29), isLatencyClass("P to E", 36), isLatencyClass("E to E", 44),
                            isLatencyClass("Within an E cluster", 53)));
    EXPECT_THAT(classesOfDemo("x3d"),
                ElementsAre(isLatencyClass("Within a die", 19), isLatencyClass("Between dies", 74, true)));
    EXPECT_THAT(classesOfDemo("server:256"),
                ElementsAre(isLatencyClass("Within a package", 58), isLatencyClass("Between packages", 135, true)));
    EXPECT_THAT(classesOfDemo("i5-650"), ElementsAre(isLatencyClass("Core to core", 38)));
    EXPECT_THAT(classesOfDemo("server:2"), ElementsAre(isLatencyClass("Within a core", 9)));
}

TEST(LatencyClasses, TheTwoL3DomainsOfAZen2AreNotCalledDies) {
    Machine machine = *Rig("x3d").machine();
    machine.identity.family = 0x17;
    EXPECT_THAT(latencyClasses(machine, {{0, 2, 25}, {0, 16, 80}}),
                ElementsAre(isLatencyClass("Within an L3 domain", 25), isLatencyClass("Between L3 domains", 80, true)));
}

TEST(LatencyClasses, LeaveOutPairsThatTheMachineDoesNotHave) {
    EXPECT_THAT(latencyClasses(*Rig("desktop").machine(), {{-1, 2, 30}, {0, 999, 30}, {0, 2, missing}}), IsEmpty());
}

TEST(SimulatedLatency, TakesEveryPairOfASmallMachineAndTheSameEachTime) {
    Rig rig("desktop");
    const MachinePtr machine = rig.machine();
    const std::vector<double> timesNs = mapped(pairsOn(rig.os, *machine), &CorePair::ns);
    EXPECT_EQ(timesNs.size(), 120);
    EXPECT_EQ(std::set(timesNs.begin(), timesNs.end()).size(), 120);
    EXPECT_EQ(mapped(pairsOn(rig.os, *machine), &CorePair::ns), timesNs);
}

TEST(SimulatedLatency, SamplesEachTwoDomainsOfALargeMachineInSeconds) {
    Rig rig("server:512");
    Machine machine = *rig.machine();
    for (const int cpusPerDomain : {128, 16, 4}) {
        machine.l3Domains.assign(512 / cpusPerDomain, {});
        for (int cpu = 0; cpu < 512; ++cpu) {
            machine.l3Domains[cpu / cpusPerDomain].cpus.insert(cpu);
        }
        const double startS = rig.os.steadyS();
        const std::vector<CorePair> pairs = pairsOn(rig.os, machine);
        std::set<std::pair<int, int>> between;
        for (const CorePair& pair : pairs) {
            between.emplace(pair.first / cpusPerDomain, pair.second / cpusPerDomain);
        }
        EXPECT_EQ(std::erase_if(between, [](auto domains) { return domains.first == domains.second; }),
                  cpusPerDomain == 128 ? 4 : 1);
        EXPECT_EQ(between.size(), cpusPerDomain == 128 ? 4 * 3 / 2 : 32 * 31 / 2);
        EXPECT_LE(pairs.size(), 33 * 32 / 2);
        EXPECT_NEAR(rig.os.steadyS() - startS, 3.5, 1);
    }
}

} // namespace
} // namespace turboscope
