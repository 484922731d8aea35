#include "explain/episode_label.h"
#include "explain/verdict.h"
#include "explained_files.h"
#include "export/metrics.h"
#include "export/perfetto_trace.h"
#include "samples/firmware_limits.h"
#include "samples/format/sample_printer.h"
#include "samples/recording/sample_record.h"
#include "samples/sample_mean.h"
#include "samples/throttling.h"
#include "support/made_up_chips.h"
#include "support/made_up_gpu_metrics.h"

namespace turboscope {
namespace {

// Bits of throttle_status, and offsets of the counters in revision 3.0.
constexpr std::uint32_t splBit = 0x1;
constexpr std::uint32_t hotCoreBit = 0x10;
constexpr std::uint32_t tdcBit = 0x80;
constexpr std::uint32_t prochotBits = 0x600;
constexpr std::uint32_t edcBit = 0x800;
constexpr std::size_t prochotCounter = 228;
constexpr std::size_t splCounter = 232;
constexpr std::size_t fpptCounter = 236;
constexpr std::size_t hotCoreCounter = 244;

/// Eight cores with a base of 3.3 GHz and a top of 5.1 GHz, which a user without privilege samples through the seam.
class FirmwareRig : public MadeUpMachine {
public:
    explicit FirmwareRig(MetricsTable first)
        : MadeUpMachine(cpuinfoOf("AuthenticAMD", 0x19, 0x74, "cpb") +
                        "/proc/cpuinfo:model name : AMD Ryzen 7 7840U w/ Radeon 780M Graphics\n" + chips::cores("0-7") +
                        chips::policy("0-7", chips::upTo(5132, "amd-pstate-epp")) +
                        chips::onEach("0-7", "~/cpu#/acpi_cppc/nominal_freq:3301\n")),
          table(std::move(first)) {
        probeMhz = 4000;
        hasRegisters = false;
        define("/proc/stat", [this] {
            std::string text;
            for (int cpu = 0; cpu < 8; ++cpu) {
                const double busy = busyTicks_.at(cpu);
                text += fmt::format("cpu{} {:.0f} 0 0 {:.0f} 0 0 0 0 0 0\n", cpu, busy, ticks_ - busy);
            }
            return text;
        });
        define("/sys/class/drm/card1/device/power/runtime_status", [this] { return powerStatus; });
        define("/sys/class/drm/card1/device/gpu_metrics", [this] {
            ++reads;
            return refuses ? std::nullopt : std::optional(table.bytes);
        });
    }

    [[nodiscard]] bool privileged() const override { return false; }
    Instant now() override {
        Instant instant = MadeUpMachine::now();
        instant.suspendedS = suspendedS;
        return instant;
    }

    /// Returns the last sample.
    Sample run(double seconds, double mhz, int busyCpus = 8) {
        if (!sampler_) {
            sampler_ = std::make_unique<Sampler>(*this, SamplerOptions());
            timeline.apply(sampler_->machine());
            timeline.apply(std::make_shared<const Settings>(readSettings(*this, *sampler_->machine())));
        }
        probeMhz = mhz;
        Sample sample;
        for (long step = std::lround(seconds / intervalS); step > 0; --step) {
            ticks_ += 100 * intervalS;
            std::for_each_n(busyTicks_.begin(), busyCpus, [&](double& ticks) { ticks += 100 * intervalS; });
            for (const auto& [offset, perS] : growthPerS) {
                table.set(offset, 4, counts[offset] += static_cast<std::uint32_t>(perS * intervalS));
            }
            sample = sampleAfter(intervalS, *this, *sampler_);
            timeline.apply(std::make_shared<const Sample>(sample));
        }
        return sample;
    }

    void count(std::size_t offset, double perS) {
        growthPerS[offset] = perS;
        table.set(offset, 4, counts[offset]);
    }

    [[nodiscard]] Explanation explained() const { return explainSpan(timeline, {}); }
    [[nodiscard]] Explanation explained(const Sample& sample) const {
        return explain(*timeline.machine, *timeline.settings, &sample);
    }

    MetricsTable table;
    std::map<std::size_t, double> growthPerS;
    std::map<std::size_t, std::uint32_t> counts;
    std::string powerStatus = "active\n";
    bool refuses = false;
    int reads = 0;
    double intervalS = 1;
    double suspendedS = 0;
    Timeline timeline;

private:
    std::unique_ptr<Sampler> sampler_;
    double ticks_ = 0;
    std::array<double, 8> busyTicks_{};
};

Strings firmwareLimitsIn(const Sample& sample) {
    return sample.packages.empty() ? Strings() : activeLimitNames(sample.packages.front().firmwareLimits);
}

bool hasReading(const Sample& sample) {
    return std::ranges::any_of(sample.packages, [](const PackageSample& package) {
        return known(package.firmwareWatts) || isAnyKnown(package.firmwareLimits);
    });
}

CheckState powerStateIn(const Explanation& explanation) {
    return checkOf(explanation, "power-limit").state;
}

Explanation explainedAt(std::uint32_t status, double mhz, int busyCpus = 8) {
    FirmwareRig laptop(phoenixTable(status, 28000));
    laptop.run(4, mhz, busyCpus);
    return laptop.explained();
}

TEST(RyzenFirmware, TheSustainedLimitAfterAResumeIsNamedWithItsWatts) {
    FirmwareRig laptop(phoenixTable(edcBit, 65000));
    laptop.run(5, 4750);
    laptop.suspendedS = 600;
    laptop.table = phoenixTable(splBit | edcBit | prochotBits, 9000);
    EXPECT_FALSE(hasReading(laptop.run(1, 1200)));
    const Explanation now = laptop.explained(laptop.run(5, 1200));
    EXPECT_THAT(causesIn(now), ElementsAre("power-limit"));
    EXPECT_EQ(now.findings[0].evidence,
              "The sustained power limit holds the cores at 1.20 GHz and 9 W (reported by firmware).");
    EXPECT_THAT(verdictOf(*laptop.timeline.machine, now).lead,
                StartsWith("The sustained power limit holds 8 cores at 1.20 GHz"));
    const std::vector<Episode> episodes = laptop.explained().episodes;
    ASSERT_THAT(mapped(episodes, &Episode::health), ElementsAre(Not(Health::HeldBack), Health::HeldBack));
    EXPECT_EQ(episodeLabel(*laptop.timeline.machine, *laptop.timeline.settings, episodes[1]), "sustained power limit");
}

TEST(RyzenFirmware, ProchotIsBelievedOnlyNearTheMinimumClock) {
    for (const double mhz : {544.0, 400.0}) { // After a resume, and on plugging the charger in.
        const Explanation slow = explainedAt(prochotBits | edcBit, mhz);
        EXPECT_THAT(causesIn(slow), ElementsAre("platform"));
        EXPECT_THAT(slow.findings[0].evidence, StartsWith("The PROCHOT signal holds the cores at"));
    }
    for (const double mhz : {4400.0, 2000.0}) {
        FirmwareRig stuck(phoenixTable(prochotBits, 62000));
        const Sample sample = stuck.run(3, mhz);
        EXPECT_THAT(causesIn(stuck.explained()), Not(Contains("platform")));
        EXPECT_EQ(throttlingOf({}, sample.packages), Throttling::None);
    }
}

TEST(RyzenFirmware, AHealthyMachineAtItsLimitsRaisesNoAlarm) {
    for (const std::uint32_t status : {0U, splBit, edcBit, tdcBit, splBit | edcBit | prochotBits}) {
        for (const auto& [mhz, cpus] : {std::pair(3300.0, 8), {4400.0, 8}, {5050.0, 1}, {4750.0, 1}}) {
            FirmwareRig laptop(phoenixTable(status, 28000));
            laptop.intervalS = 0.25;
            EXPECT_EQ(throttlingOf({}, laptop.run(4, mhz, cpus).packages), Throttling::None);
            EXPECT_THAT(mapped(laptop.explained().episodes, &Episode::health), ElementsAre(Not(Health::HeldBack)))
                << status << " at " << mhz;
        }
    }
    const Explanation usual = explainedAt(splBit, 3400);
    EXPECT_EQ(std::pair(usual.deciding, usual.health), std::pair(Cause("power-limit"), Health::Healthy));
    EXPECT_THAT(causesIn(explainedAt(splBit | hotCoreBit, 5100, 1)), ElementsAre(atMaxTurbo));
    EXPECT_EQ(explainedAt(splBit, 3400, 1).health, Health::HeldBack);
}

TEST(RyzenFirmware, TimeAtAUsualLimitIsNoPartOfALaterFault) {
    FirmwareRig laptop(phoenixTable(splBit, 28000));
    laptop.run(20, 4400);
    EXPECT_THAT(causesIn(laptop.explained()), ElementsAre("power-limit"));
    laptop.run(10, 1200);
    const Explanation explanation = laptop.explained();
    EXPECT_THAT(explanation.evidenceOf(explanation.findings[0]), StartsWith("For 10 s from "));
}

TEST(RyzenFirmware, HeatAndCurrentAreCausesOfTheirOwn) {
    EXPECT_THAT(causesIn(explainedAt(hotCoreBit, 2000)), ElementsAre("thermal"));
    const Explanation sustained = explainedAt(tdcBit, 2000);
    EXPECT_THAT(causesIn(sustained), ElementsAre("current-limit"));
    EXPECT_FALSE(sustained.findings[0].likely);
    EXPECT_EQ(powerStateIn(sustained), CheckState::RuledOut);
    EXPECT_TRUE(explainedAt(edcBit, 2000).findings[0].likely);
}

TEST(RyzenFirmware, CountersAreRankedByGrowthAndRuleOutOnlyWhatTheyCount) {
    FirmwareRig laptop(strixTable().set(222, 2, 2000));
    laptop.counts[splCounter] = 0xFFFFF800; // It wraps on the way.
    laptop.count(splCounter, 900);
    laptop.count(fpptCounter, 100);
    laptop.count(hotCoreCounter, 30);
    for (int second = 0; second < 4; ++second) {
        EXPECT_THAT(firmwareLimitsIn(laptop.run(1, 2000)), ElementsAre("sustained-power", "fast-power", "thermal"));
    }
    EXPECT_THAT(causesIn(laptop.explained()), ElementsAre("power-limit"));
    EXPECT_THAT(laptop.explained().findings[0].evidence, AllOf(Not(HasSubstr("%")), Not(HasSubstr("Graphics"))));
    EXPECT_EQ(checkOf(laptop.explained(), "thermal").state, CheckState::NotChecked);

    laptop.table.set(124, 4, 15000);
    EXPECT_THAT(laptop.explained(laptop.run(1, 2000)).findings[0].evidence, HasSubstr("Graphics draw 15 W of that"));
    laptop.count(hotCoreCounter, 1000);
    EXPECT_THAT(causesIn(laptop.explained(laptop.run(1, 2000))), ElementsAre("thermal", "power-limit"));
    laptop.count(hotCoreCounter, 600);
    EXPECT_THAT(causesIn(laptop.explained(laptop.run(1, 2000))), ElementsAre("power-limit", "thermal"));

    laptop.growthPerS.clear();
    const Explanation standing = laptop.explained(laptop.run(1, 2000));
    EXPECT_EQ(powerStateIn(standing), CheckState::RuledOut);
    EXPECT_EQ(checkOf(standing, "thermal").state, CheckState::RuledOut);
    EXPECT_THAT(checkOf(standing, "current-limit").evidence.text(), StartsWith("This firmware counts no current"));
    laptop.count(prochotCounter, 1000);
    EXPECT_THAT(causesIn(laptop.explained(laptop.run(1, 600))), ElementsAre("platform"));
}

TEST(RyzenFirmware, CountersSayNothingOfTheTimeAroundAHoleAResumeOrAPause) {
    FirmwareRig laptop(strixTable());
    laptop.count(splCounter, 1000);
    const auto nextState = [&] { return powerStateIn(laptop.explained(laptop.run(1, 1200))); };
    EXPECT_EQ(nextState(), CheckState::Found);
    laptop.refuses = true;
    EXPECT_FALSE(hasReading(laptop.run(1, 1200)));
    laptop.refuses = false;
    EXPECT_EQ(nextState(), CheckState::NotChecked);
    EXPECT_EQ(nextState(), CheckState::Found);

    laptop.run(5, 1200, 0);
    laptop.growthPerS.clear();
    EXPECT_EQ(nextState(), CheckState::NotChecked);
    EXPECT_EQ(nextState(), CheckState::RuledOut);

    laptop.suspendedS = 60;
    laptop.table.set(splCounter, 4, 900000);
    EXPECT_EQ(nextState(), CheckState::NotChecked);
    EXPECT_EQ(nextState(), CheckState::RuledOut);
    laptop.table.set(splCounter, 4, 5); // A reset.
    EXPECT_EQ(nextState(), CheckState::NotChecked);
}

TEST(RyzenFirmware, ADriverThatRefusesJustAfterAResumeIsAskedAgain) {
    FirmwareRig laptop(phoenixTable(splBit, 9000));
    laptop.run(1, 1200);
    laptop.suspendedS = 60;
    laptop.refuses = true;
    laptop.run(2, 1200);
    laptop.refuses = false;
    EXPECT_THAT(firmwareLimitsIn(laptop.run(1, 1200)), ElementsAre("sustained-power"));
}

TEST(RyzenFirmware, IsReadOnceASecondAndOnlyWhileACoreIsBusyAndTheGpuAwake) {
    FirmwareRig laptop(renoirTable());
    laptop.intervalS = 0.25;
    laptop.run(5, 1400, 0);
    EXPECT_EQ(laptop.reads, 1);
    laptop.run(10, 3475, 1);
    EXPECT_EQ(laptop.reads, 11);
    laptop.powerStatus = "suspended\n";
    EXPECT_FALSE(hasReading(laptop.run(3, 3475)));
    EXPECT_EQ(laptop.reads, 11);
}

TEST(RyzenFirmware, FastSamplingNeitherFlickersNorRulesOutWhatWasNotCovered) {
    FirmwareRig laptop(strixTable().set(222, 2, 4400));
    laptop.intervalS = 0.25;
    laptop.run(1, 4400);
    for (int sample = 0; sample < 12; ++sample) {
        EXPECT_EQ(powerStateIn(laptop.explained(laptop.run(0.25, 4400))), CheckState::RuledOut);
    }
    laptop.count(splCounter, 1000);
    laptop.table.set(222, 2, 1200);
    for (int sample = 0; sample < 3; ++sample) {
        EXPECT_EQ(powerStateIn(laptop.explained(laptop.run(0.25, 1200))), CheckState::NotChecked);
    }
    const Sample lastTwoSeconds = mergeSamples(laptop.timeline.history.within({.fromS = 2.75}));
    EXPECT_EQ(powerStateIn(laptop.explained(lastTwoSeconds)), CheckState::NotChecked);
    for (int sample = 0; sample < 12; ++sample) {
        EXPECT_EQ(laptop.explained(laptop.run(0.25, 1200 + 40 * (sample % 3))).deciding, "power-limit");
    }
    const std::vector<Episode> episodes = laptop.explained().episodes;
    ASSERT_EQ(episodes.size(), 2);
    EXPECT_EQ(std::pair(episodes[1].cause, episodes[1].span.fromS), std::pair(Cause("power-limit"), 4.0));
}

TEST(RyzenFirmware, ADiscreteCardListedFirstIsLeftAlone) {
    const std::string device = "/sys/class/drm/card0/device/";
    for (const auto& [file, text, mostReads] :
         {std::tuple(device + "power/runtime_status", "suspended", 0),
          {device + "mem_busy_percent", "0", 0},
          {"/sys/bus/pci/devices/0000:00:08.1/0000:c1:00.0/drm/card1/dev", "226:1", 0},
          {device + "vendor", "0x1002", 1}}) { // Only its table shows what this one is.
        FirmwareRig laptop(renoirTable());
        int reads = 0;
        laptop.define(file, std::string(text));
        laptop.define(device + "gpu_metrics", [&] {
            ++reads;
            return MetricsTable(1, 3, 120).bytes;
        });
        EXPECT_THAT(firmwareLimitsIn(laptop.run(3, 3475)), ElementsAre("fast-power", "slow-power"));
        EXPECT_EQ(reads, mostReads) << file;
    }
}

TEST(RyzenFirmware, ATableThatIsNotUnderstoodIsNotCheckedAndSaysWhy) {
    MetricsTable cut = renoirTable();
    cut.bytes.resize(100);
    MetricsTable empty = cut;
    empty.bytes.clear();
    for (const auto& [table, why] : {std::pair(MetricsTable(2, 0, 120).set(108, 4, 1), "revision 2.0"),
                                     {MetricsTable(3, 1, 264), "revision 3.1"},
                                     {cut, "cut short"},
                                     {empty, "is empty"}}) {
        FirmwareRig laptop(table);
        EXPECT_FALSE(hasReading(laptop.run(3, 1200)));
        EXPECT_EQ(laptop.reads, 1);
        EXPECT_THAT(sourceNamed(*laptop.timeline.machine, "gpu-metrics").reason, HasSubstr(why));
        EXPECT_EQ(powerStateIn(laptop.explained()), CheckState::NotChecked);
        EXPECT_THAT(checkOf(laptop.explained(), "power-limit").evidence.text(), HasSubstr(why));
    }
}

TEST(RyzenFirmware, ItsAbsenceIsQuiet) {
    Rig rig("x3d");
    rig.load({0, 1, 2, 3});
    EXPECT_FALSE(rig.machine()->sourceUsable("gpu-metrics"));
    for (const Check& check : rig.explainNow().checks) {
        EXPECT_THAT(check.evidence.text(), Not(HasSubstr("firmware's limits")));
    }
}

TEST(RyzenFirmware, ItsFiguresReachEveryFormatButMakeNoEnergy) {
    FirmwareRig laptop(strixTable());
    laptop.intervalS = 2;
    laptop.count(fpptCounter, 1000);
    laptop.count(splCounter, 10);
    const Sample sample = laptop.run(4, 3500);
    const Machine& machine = *laptop.timeline.machine;
    EXPECT_FALSE(known(sample.watts()) || known(sample.temperatureC()) || machine.sourceUsable("energy"));
    const Sample recorded = SampleParser().parse(sampleRecordLine(sample)).value_or(Sample());
    EXPECT_THAT(SamplePrinter(SampleFormat::JsonLines).print(machine, recorded),
                HasSubstr(R"("firmware_watts":42.11,"graphics_watts":11.88,"ceiling_mhz":3569,"limits":[],)"
                          R"("firmware_limits":["fast-power","sustained-power"])"));
    EXPECT_THAT(SamplePrinter(SampleFormat::Csv).print(machine, recorded),
                HasSubstr(",42.11,11.88,3569,fast-power sustained-power\n"));
    Metrics metrics;
    PerfettoTrace trace;
    std::string events;
    for (const Update& update : {Update(laptop.timeline.machine), Update(std::make_shared<const Sample>(recorded))}) {
        metrics.apply(update);
        events += trace.print(update);
    }
    EXPECT_THAT(metrics.text(0),
                AllOf(testing::ContainsRegex("package_firmware_watts[^ ]* 42.11"), Not(HasSubstr("joules")),
                      testing::ContainsRegex("limit=\"fast-power\"[^ ]* 1"), Not(HasSubstr("peak-current"))));
    EXPECT_THAT(events, AllOf(HasSubstr(R"("ceiling MHz":3569)"), HasSubstr(R"("fast-power limit":1)")));
}

TEST(RyzenFirmware, ItsTemperatureStandsInOnlyWhereThereIsNoOther) {
    EXPECT_EQ(FirmwareRig(renoirTable()).run(1, 3475).temperatureC(), 80.5);
    FirmwareRig withSensor(renoirTable());
    withSensor.set("/sys/class/hwmon/hwmon0/name:k10temp\n/sys/class/hwmon/hwmon0/temp1_input:77000");
    EXPECT_EQ(withSensor.run(1, 3475).temperatureC(), 77);
}

TEST(RyzenFirmware, ACaptureHoldsOneReadingWhichRulesNothingOut) {
    const auto powerIn = [](const MetricsTable& table) {
        FirmwareRig laptop(table);
        return checkOf(explainLogText(writeCapture(laptop, *Sampler(laptop, {}).machine())), "power-limit");
    };
    const Check strix = powerIn(strixTable());
    EXPECT_EQ(strix.state, CheckState::NotChecked);
    EXPECT_THAT(strix.evidence.text(), HasSubstr("at 42.1 W and a ceiling of 3569 MHz"));
    const Check renoir = powerIn(renoirTable());
    EXPECT_EQ(renoir.state, CheckState::NotChecked);
    EXPECT_THAT(renoir.evidence.text(),
                HasSubstr("the fast power limit and the slow power limit, at 18.8 W and 80.5 °C"));
    EXPECT_EQ(powerIn(phoenixTable(splBit, 9000).set(88, 2, 1200)).state, CheckState::Found);
    EXPECT_EQ(powerIn(phoenixTable(0, 9000)).state, CheckState::NotChecked);
    EXPECT_THAT(powerIn(MetricsTable(3, 1, 264)).evidence.text(), HasSubstr("revision 3.1"));
}

} // namespace
} // namespace turboscope
