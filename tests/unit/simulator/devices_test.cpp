#include "machine/devices/power_supply.h"
#include "machine/devices/survey.h"
#include "os/msr.h"
#include "samples/package_sleep.h"
#include "sampling/sampler.h"
#include "support/faulty_simulator.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

const std::string cardsLink = "/sys/bus/pci/devices/0000:03:00.0/link/l1_aspm";
const std::string aspmPolicyNode = "/sys/module/pcie_aspm/parameters/policy";
const std::string cardReadersPower = "/sys/bus/usb/devices/1-7/power/";

/// A machine that runs no programs.
struct IdleChip {
    explicit IdleChip(const std::string& model, DemoDay day = DemoDay::Usual) : os(model, SimulatorClock::Fake, day) {}

    Sample watch(double seconds = 10) {
        Sampler sampler(os, {});
        os.sleep(seconds);
        return sampler.take();
    }
    int depth() { return packageSleepOf(watch()).deepest; }
    int depthAfter(const std::string& node, const std::string& value) {
        EXPECT_EQ(os.write(node, value), 0) << node;
        os.sleep(5);
        return depth();
    }
    std::vector<DeviceGate> suspects() { return suspectsOf(surveyDevices(os, *Sampler(os, {}).machine())); }

    FaultySimulator os;
};

TEST(SimulatedDesktop, ItsNetworkCardAloneHoldsThePackageInPc2) {
    IdleChip chip("desktop", DemoDay::Quiet);
    const std::vector<DeviceGate> suspects = chip.suspects();
    ASSERT_FALSE(suspects.empty());
    EXPECT_EQ(suspects.front().knob, "link-l1:10ec:8125");
    EXPECT_EQ(suspects.front().device.name, "Realtek RTL8125");
    EXPECT_THAT(mapped(suspects, &DeviceGate::trial),
                testing::IsSupersetOf({TrialClass::Safe, TrialClass::Ask, TrialClass::PrintOnly}));
    EXPECT_EQ(chip.depthAfter(cardReadersPower + "control", "auto"), 2);
    EXPECT_EQ(chip.depthAfter(aspmPolicyNode, "powersave"), 2); // The driver's bar outlasts it.

    const Sample before = chip.watch(60);
    EXPECT_NEAR(packageSleepOf(before).deepestPct, 68, 8);
    EXPECT_EQ(chip.depthAfter(cardsLink, "1"), 8);
    EXPECT_NEAR(before.watts() - chip.watch(60).watts(), 4, 1);
    EXPECT_EQ(chip.depthAfter(cardsLink, "0"), 2);
}

TEST(SimulatedLaptop, ReachesPc8WithItsDisplayOnAndPc10Without) {
    IdleChip chip("laptop", DemoDay::Quiet);
    EXPECT_THAT(mapped(chip.suspects(), &DeviceGate::suspicion), testing::Each(Suspicion::Weak));
    EXPECT_EQ(chip.depth(), 8);
    chip.os.setDisplayOn(false);
    EXPECT_EQ(chip.depth(), 10);
}

TEST(SimulatedLaptop, AnAwakeGpuBarsEveryPackageState) {
    IdleChip chip("laptop", DemoDay::Quiet);
    const double sleptS = readGpuSleepS(chip.os);
    const double watts = chip.watch(60).watts();
    EXPECT_NEAR(readGpuSleepS(chip.os) - sleptS, 58.5, 0.1);
    chip.os.setGpuAwake(true);
    const double untilS = readGpuSleepS(chip.os);
    const Sample awake = chip.watch(60);
    EXPECT_EQ(packageSleepOf(awake).totalPct, 0);
    EXPECT_GT(awake.watts(), watts + 0.7);
    EXPECT_EQ(readGpuSleepS(chip.os), untilS);
}

TEST(SimulatedLaptop, ItsBatteryDrainsOnlyWhenUnplugged) {
    IdleChip chip("laptop", DemoDay::Quiet);
    EXPECT_FALSE(known(PowerSupplyReader(chip.os).batteryW()));
    chip.os.setOnBattery(true);
    const double packageW = chip.watch().watts();
    EXPECT_NEAR(PowerSupplyReader(chip.os).batteryW() - packageW, 4.4, 0.5);
}

TEST(SimulatedRyzen, ItsCardReaderCostsWattsThatNoCounterExplains) {
    IdleChip chip("x3d", DemoDay::Quiet);
    const Sample before = chip.watch(60);
    EXPECT_FALSE(packageSleepOf(before).counted());
    chip.depthAfter(cardReadersPower + "control", "auto");
    EXPECT_NEAR(before.watts() - chip.watch(60).watts(), 4, 1.5);
}

TEST(SimulatedServer, EachPackageReachesPc6) {
    const Sample idle = IdleChip("server:256").watch();
    ASSERT_EQ(idle.packages.size(), 2U);
    EXPECT_EQ(packageSleepOf(idle).deepest, 6);
    EXPECT_GT(packageSleepOf(idle).deepestPct, 75);
    EXPECT_NEAR(idle.watts(), 8, 0.5);
}

TEST(SimulatedFreeBsd, ItsDefaultsAreSuspects) {
    EXPECT_THAT(mapped(IdleChip("i5-650").suspects(), &DeviceGate::gate),
                testing::ElementsAre(Gate::Link, Gate::SataLink, Gate::NoDriver));
}

TEST(SimulatedPackage, GoesNoDeeperThanItsLimitOrItsShallowestCore) {
    IdleChip chip("hybrid");
    EXPECT_EQ(chip.depth(), 10);
    for (const auto& [value, depth] : {std::pair(0x8000, 0), {0x8001, 2}, {2, 3}, {4, 6}, {6, 8}, {8, 10}}) {
        chip.os.setPackageLimitRegister(value);
        EXPECT_EQ(chip.depth(), depth) << value;
    }
    EXPECT_EQ(chip.depthAfter(cpuFolder + "/cpu9/cpuidle/state3/disable", "1"), 6);
    chip.os.setFaults({.latencyRequestUs = 20});
    EXPECT_EQ(chip.depth(), 0);
}

TEST(SimulatedPackage, PerfAndTheRegistersCountAlike) {
    IdleChip chip("hybrid");
    chip.watch();
    ASSERT_EQ(chip.os.text("/sys/bus/event_source/devices/cstate_pkg/events/c10-residency"), "event=0x632");
    std::array<std::uint64_t, 1> counted{};
    ASSERT_TRUE(chip.os.openPerf(0, std::array{PerfEvent{11, 0x632}})->read(counted));
    EXPECT_GT(counted[0], 0U);
    EXPECT_EQ(chip.os.readMsr(0, msr::packageResidencies.back()), counted[0]);
}

TEST(SimulatedPackage, WakeUpsAndBurstsShortenItsSleep) {
    IdleChip chip("hybrid");
    EXPECT_GT(packageSleepOf(chip.watch()).totalPct, 90);
    chip.os.addBurst(2, 5);
    EXPECT_NEAR(packageSleepOf(chip.watch()).totalPct, 48, 2);
    chip.os.setFaults({.interruptsPerS = 2000});
    EXPECT_LT(packageSleepOf(chip.watch()).totalPct, 20);
}

TEST(SimulatedPackage, ItsNoiseFollowsTheSeedAndTheSize) {
    const auto wattsWith = [](std::uint64_t seed) {
        IdleChip chip("hybrid");
        chip.os.sleep(4); // To the start of a draw.
        chip.os.setNoise({.seed = seed, .watts = 0.5});
        std::vector<double> watts(100);
        std::ranges::generate(watts, [&, sampler = std::make_shared<Sampler>(chip.os, SamplerOptions())] {
            chip.os.sleep(5);
            return sampler->take().watts();
        });
        return watts;
    };
    const std::vector<double> watts = wattsWith(1);
    EXPECT_EQ(watts, wattsWith(1));
    EXPECT_NE(watts, wattsWith(2));
    const double mean = averageOf(watts, std::identity());
    EXPECT_NEAR(mean, 4, 0.2);
    EXPECT_NEAR(std::sqrt(averageOf(watts, [&](double each) { return std::pow(each - mean, 2); })), 0.5, 0.1);
}

TEST(SimulatedDevices, EachBlockerHidesThoseThatAllowMore) {
    IdleChip chip("hybrid");
    const Strings knobs = chip.os.setCandidates(16, {{3, 2}, {8, 6}});
    std::vector<LiveGate> gates = gatesWithKnobs(chip.os, *Sampler(chip.os, {}).machine());
    std::erase_if(gates, [](const LiveGate& gate) { return gate.saving || gate.trial != TrialClass::Safe; });
    ASSERT_THAT(mapped(gates, &LiveGate::knob), testing::UnorderedElementsAreArray(knobs));
    const auto depthWith = [&](std::size_t index, const char* value) {
        return chip.depthAfter(findBy(gates, &LiveGate::knob, knobs[index])->nodes.at(0).node, value);
    };
    EXPECT_EQ(depthWith(8, "auto"), 2);
    EXPECT_EQ(depthWith(3, "auto"), 10);
    EXPECT_EQ(depthWith(8, "on"), 6);
}

TEST(SimulatedDevices, SuspendOnlyAfterTheirDelay) {
    IdleChip chip("hybrid");
    chip.os.addBlocker(TrialClass::Safe, 3);
    EXPECT_EQ(chip.os.write(cardReadersPower + "control", "off"), EINVAL);
    EXPECT_EQ(chip.os.write(cardReadersPower + "runtime_status", "suspended"), EACCES);
    ASSERT_EQ(chip.os.write(cardReadersPower + "control", "auto"), 0);
    EXPECT_EQ(packageSleepOf(chip.watch(1)).deepest, 3);
    EXPECT_EQ(chip.os.text(cardReadersPower + "runtime_status"), "active");
    EXPECT_NEAR(sharePctFrom(chip.watch(2).packages[0], 10), 38, 3);
    EXPECT_EQ(chip.os.text(cardReadersPower + "runtime_status"), "suspended");
}

TEST(SimulatedDevices, VanishWithTheirFilesAndTheirCeiling) {
    IdleChip chip("hybrid");
    chip.os.removeDeviceAfter(chip.os.addBlocker(TrialClass::Safe, 2), 10);
    const auto control = chip.os.open(cardReadersPower + "control");
    EXPECT_EQ(control->read(), "on");
    EXPECT_EQ(chip.depth(), 2);
    EXPECT_EQ(chip.depth(), 10);
    EXPECT_EQ(control->read(), std::nullopt);
    EXPECT_EQ(chip.os.write(cardReadersPower + "control", "auto"), ENOENT);
    EXPECT_THAT(chip.os.list("/sys/bus/usb/devices"), testing::IsEmpty());
}

TEST(SimulatedDevices, WritingBackALinksZeroSetsABarThatOutlastsThePolicy) {
    IdleChip chip("hybrid");
    SimulatedDevice card = realtekNetworkCard();
    card.link = {.capable = SimulatedDevice::Link::l1};
    chip.os.addDevice(card);
    const auto linkAfter = [&](const std::string& node, const char* value) {
        EXPECT_EQ(chip.os.write(node, value), 0) << value;
        return chip.os.text(cardsLink);
    };
    EXPECT_EQ(linkAfter(cardsLink, "1"), "0");
    EXPECT_EQ(linkAfter(aspmPolicyNode, "powersave"), "1");
    EXPECT_EQ(chip.os.text(aspmPolicyNode), "default performance [powersave] powersupersave");
    EXPECT_EQ(linkAfter(aspmPolicyNode, "default"), "0");
    EXPECT_EQ(linkAfter(cardsLink, "0"), "0");
    EXPECT_EQ(linkAfter(aspmPolicyNode, "powersave"), "0");
    EXPECT_EQ(chip.os.write(aspmPolicyNode, "[default]"), EINVAL);
}

} // namespace
} // namespace turboscope
