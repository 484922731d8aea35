#include "machine/detect/detect.h"
#include "samples/sample_mean.h"
#include "support/captures.h"
#include "support/logs.h"

// Files that the real drivers and the real turbostat gave in the silicon guests. tests/guest/make-test-data makes them.
// The expected values are those of the model in tests/guest/silicon/silicon.c, with CPU 2 loaded.
namespace turboscope {
namespace {

const std::string guestData = TURBOSCOPE_SOURCE_DIR "/tests/data/guests/";

struct GuestPart {
    std::string name;
    std::string driver;
    double topMhz;
    double loadedMhz;
};
const std::vector<GuestPart> guestParts{{"intel", "intel_pstate", 4500, 4500},
                                        {"hybrid", "intel_pstate", 4900, 3800},
                                        {"amd", "amd-pstate-epp", 4500, 4500}};

Sample guestMean(const std::string& file) {
    const Log log = logOf(fileText(guestData + file));
    EXPECT_EQ(log.size(), 2U) << file;
    EXPECT_THAT(log.warnings, IsEmpty()) << file;
    return mergeSamples(log.timeline.history.all());
}

TEST(GuestData, CapturesGiveTheDriverAndTheClocks) {
    for (const GuestPart& part : guestParts) {
        for (const std::string who : {"root", "user"}) {
            SCOPED_TRACE(fmt::format("{} as {}", part.name, who));
            const Machine machine =
                detectMachine(*openCaptures({fmt::format("{}{}-{}.tree", guestData, part.name, who)}));
            EXPECT_EQ(machine.online().size(), 4U);
            EXPECT_EQ(machine.frequencyDriver, part.driver);
            EXPECT_EQ(machine.kinds.size(), part.name == "hybrid" ? 2U : 1U);
            EXPECT_EQ(machine.kinds.front().baseMhz, 3600);
            EXPECT_NEAR(machine.kinds.front().maxMhz, part.topMhz, 1);
            EXPECT_EQ(machine.kinds.front().ladder.empty(), who == "user" || part.name == "amd");
        }
    }
}

TEST(GuestData, RecordingsAndTurbostatAgreeOnTheLoadedCpu) {
    for (const GuestPart& part : guestParts) {
        for (const char* file : {"-root-loaded.tscope", "-user-loaded.tscope", "-loaded.turbostat.txt"}) {
            SCOPED_TRACE(part.name + file);
            const CpuSample cpu = meanOver(guestMean(part.name + file), {2});
            EXPECT_GT(cpu.busyPct, 97);
            EXPECT_NEAR(cpu.busyMhz, part.loadedMhz, 101) << "a second active core costs a step";
        }
        const Sample ours = guestMean(part.name + "-root-loaded.tscope");
        const Sample theirs = guestMean(part.name + "-loaded.turbostat.txt");
        for (const Sample* sample : {&ours, &theirs}) {
            // The two are of different seconds, in which each tool's own work adds to the load.
            EXPECT_THAT(sample->watts(), testing::AllOf(testing::Gt(8), testing::Lt(35))) << part.name;
            EXPECT_EQ(meanOver(*sample, {2}).coreWatts > 10, part.name == "amd") << part.name;
        }
    }
}

TEST(GuestData, IdleSharesAddUpAndOnlyRootHasWatts) {
    for (const GuestPart& part : guestParts) {
        const Sample root = guestMean(part.name + "-root-idle.tscope");
        const Sample user = guestMean(part.name + "-user-idle.tscope");
        EXPECT_GT(root.watts(), 1);
        EXPECT_FALSE(known(user.watts()));
        EXPECT_TRUE(known(meanOverAll(user).idleTooDeepPct));
        for (const CpuSample& cpu : root.cpus) {
            double totalPct = cpu.busyPct;
            for (const float pct : cpu.reachedPct) {
                totalPct += knownOr(pct, 0);
            }
            EXPECT_LT(totalPct, 102) << part.name << " CPU " << cpu.cpu;
        }
    }
}

TEST(GuestData, LiftingTheIdleLimitRaisesTheBusyCoreAStep) {
    const Log log = logOf(fileText(guestData + "intel-root-idle-limit-lifted.tscope"));
    ASSERT_EQ(log.size(), 24U);
    EXPECT_EQ(log.machine().turboSteps(2, log.sample(5).cpus.at(2).busyMhz), 8);
    EXPECT_EQ(log.machine().turboSteps(2, log.sample(20).cpus.at(2).busyMhz), 9);
    const Event& mark = log.timeline.events.back();
    EXPECT_EQ(mark.text, "Deepest C-state: C1 → C10");
    const SamplePtr before = log.timeline.history.at(mark.timeS - 1.5);
    ASSERT_NE(before, nullptr);
    EXPECT_GT(before->cpus.at(0).statePct[1] + before->cpus.at(0).busyPct, 90); // Still under the limit.
}

TEST(GuestData, ALimitShowsInRecordingsAndInTurbostat) {
    for (const char* file : {"intel-root-power-limit.tscope", "intel-power-limit.turbostat.txt"}) {
        const PackageSample package = guestMean(file).packages.at(0);
        EXPECT_GT(package.powerLimitedPct, 80) << file;
        EXPECT_NEAR(package.watts, 12, 1) << file;
        EXPECT_EQ(logOf(fileText(guestData + file)).timeline.settings->powerLimitW, 12) << file;
    }
    EXPECT_EQ(guestMean("intel-root-loaded.tscope").packages.at(0).powerLimitedPct, 0);
    EXPECT_TRUE(guestMean("intel-root-heat.tscope").packages.at(0).limitedBy(Limit::Thermal));
}

} // namespace
} // namespace turboscope
