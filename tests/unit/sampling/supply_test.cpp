#include "machine/devices/power_supply.h"
#include "sampling/monitor.h"
#include "support/logs.h"
#include "support/watched_os.h"

namespace turboscope {
namespace {

struct WatchedSupply {
    explicit WatchedSupply(bool followSettings = true) {
        os.setOnBattery(false);
        monitor = std::make_unique<Monitor>(os, SamplerOptions(), 1, followSettings,
                                            [this](const Update& update) { log.add(update); });
    }

    void run(int seconds) {
        for (; seconds > 0; --seconds) {
            os.sleep(monitor->secondsUntilDue());
            monitor->tick();
        }
    }
    [[nodiscard]] Strings marks() const { return mapped(log.timeline.events, &Event::text); }

    WatchedSimulator os{"hybrid"};
    Log log;
    std::unique_ptr<Monitor> monitor;
};

TEST(Supply, PluggingUnpluggingAndAResumeAreMarkedWithOrWithoutTheSettings) {
    for (const bool followSettings : {true, false}) {
        WatchedSupply laptop(followSettings);
        laptop.run(5);
        const double unpluggedS = laptop.log.timeline.history.extent().toS;
        laptop.os.setOnBattery(true);
        laptop.run(5);
        laptop.os.setOnBattery(false);
        laptop.run(5);
        laptop.os.resetCounters(600);
        laptop.os.setOnBattery(true);
        laptop.run(5);
        ASSERT_THAT(laptop.marks(),
                    ElementsAre("charger unplugged", "charger plugged in", "suspend", "resumed, on battery"));
        EXPECT_NEAR(laptop.log.timeline.events.front().timeS, unpluggedS + 1, 1.1);
    }
}

TEST(Supply, AnIdleMachinesBatteryIsNotAskedAndChangingWattsAreNoNewSettings) {
    WatchedSupply laptop;
    laptop.os.setOnBattery(true);
    laptop.run(3);
    laptop.os.log = {};
    laptop.run(40);
    EXPECT_THAT(laptop.os.log.nodesRead, testing::Not(testing::Contains(HasSubstr("BAT0"))));
    EXPECT_FALSE(known(laptop.log.timeline.history.latest()->batteryW));
    for (const int cpu : {0, 2, 4}) {
        laptop.os.setLoad(cpu, 1);
        laptop.run(10);
        const Sample& sample = *laptop.log.timeline.history.latest();
        EXPECT_NEAR(sample.batteryW, sample.watts() / 0.88 + 4, 1.5);
    }
    EXPECT_EQ(laptop.log.timeline.pastSettings.size(), 2U);
}

TEST(Supply, AChargerIsLikelyWeakOnlyAfterHalfAMinuteOfDrainUnderLoad) {
    WatchedSupply laptop;
    const auto isWeak = [&] { return laptop.log.timeline.settings->weakCharger; };
    laptop.os.setChargerW(2);
    laptop.run(60);
    EXPECT_FALSE(isWeak());
    laptop.os.setLoad(0, 1);
    laptop.run(28);
    EXPECT_FALSE(isWeak());
    laptop.run(7);
    EXPECT_EQ(describePowerSupply(*laptop.log.timeline.settings),
              "plugged in, to a charger of 2 W; the charger is likely too weak");
    laptop.os.setChargerW(90);
    laptop.run(3);
    EXPECT_FALSE(isWeak());
    EXPECT_EQ(laptop.os.text("/sys/class/power_supply/BAT0/status"), "Charging");
    EXPECT_THAT(laptop.marks(), IsEmpty());
}

TEST(Supply, ARecordingKeepsTheSourceTheWattsAndTheMarks) {
    WatchedSupply laptop;
    laptop.os.setLoad(0, 1);
    laptop.run(3);
    laptop.os.setOnBattery(true);
    laptop.run(5);
    const ScratchFolder folder;
    {
        RecordingWriter writer(folder.path("laptop.tscope"), IfExists::Refuse);
        for (const Update& update : laptop.log.updates) {
            writer.write(update);
        }
    }
    const Log reopened = logOf(fileText(folder.path("laptop.tscope")));
    EXPECT_EQ(describePowerSupply(reopened.timeline.settingsAt(0)), "plugged in, to a charger of 90 W");
    EXPECT_EQ(reopened.timeline.settings->powerSource, PowerSource::Battery);
    EXPECT_THAT(mapped(reopened.timeline.events, &Event::kind), ElementsAre(EventKind::Unplug));
    EXPECT_FALSE(known(reopened.sample(0).batteryW));
    EXPECT_NEAR(reopened.sample(7).batteryW, laptop.log.sample(7).batteryW, 0.01);
}

} // namespace
} // namespace turboscope
