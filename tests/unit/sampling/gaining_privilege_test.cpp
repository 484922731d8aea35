#include "experiment/run/change_effect.h"
#include "os/msr.h"
#include "support/rig.h"

namespace turboscope {
namespace {

/// What a user without privilege has of the counters.
class NoCounters : public HardwareSource {
public:
    void read(const CpuSet& /*untouched*/, HardwareCounters& counters) override { counters = {}; }
};

class GainingPrivilege : public testing::Test {
protected:
    void watchFor(int seconds) {
        for (int second = 0; second < seconds; ++second) {
            rig.os.sleep(monitor.secondsUntilDue());
            monitor.tick();
        }
    }
    [[nodiscard]] Strings events() const { return mapped(timeline.events, &Event::text); }

    /// The clock's row for a change that had to ask for privilege first.
    BeforeAndAfter clockAroundFirstChange() {
        watchFor(6);
        monitor.reconfigure({});
        rig.changer.set(parseChange("max-mhz=2000"));
        monitor.refreshSettings("changed");
        watchFor(6);
        return effectBetween(timeline, spansAroundLastChange(timeline).value_or(std::pair<TimeSpan, TimeSpan>()),
                             [](TimeSpan /*span*/) { return std::map<std::string, double>(); })
            .at(0);
    }

    Rig rig{"server:4"};
    SamplerOptions locked{
        .source = ClockSource::Probe, .hardware = std::make_shared<NoCounters>(), .registers = ModelRegisters()};
    Timeline timeline;
    Monitor monitor{rig.os, locked, 1, true, [this](const Update& update) { timeline.apply(update); }};
};

TEST_F(GainingPrivilege, ALatencyRequestThatComesIntoSightOrLeavesItIsNoChange) {
    rig.os.setFaults({.latencyRequestUs = 5});
    watchFor(3);
    EXPECT_FALSE(known(timeline.settings->latencyLimitUs));
    monitor.reconfigure({});
    watchFor(3);
    EXPECT_EQ(timeline.settings->latencyLimitUs, 5);
    monitor.reconfigure(locked);
    watchFor(3);
    EXPECT_THAT(events(), IsEmpty());
}

TEST_F(GainingPrivilege, ALatencyRequestThatIsMadeInSightIsAChange) {
    monitor.reconfigure({});
    watchFor(3);
    rig.os.setFaults({.latencyRequestUs = 5});
    watchFor(3);
    EXPECT_THAT(events(), ElementsAre(HasSubstr("none → 5")));
}

TEST_F(GainingPrivilege, APowerLimitThatOnlyARegisterShowsIsNoChangeButAWriteMeanwhileIs) {
    rig.os.define("/sys/class/powercap/intel-rapl:0/enabled", "0"); // As Linux shows a locked limit.
    rig.os.define("/sys/class/powercap/intel-rapl:1/enabled", "0");
    monitor.reconfigure(locked);
    watchFor(3);
    ASSERT_FALSE(known(timeline.settings->powerLimitW));
    timeline.events.clear();

    constexpr std::uint64_t lockedAndEnabled = std::uint64_t{1} << 63U | 1U << 15U;
    rig.changer.set(parseChange("max-mhz=2000"));
    monitor.reconfigure({.registers = ModelRegisters{{{0, msr::packagePowerLimit}, lockedAndEnabled}}});
    watchFor(3);
    EXPECT_TRUE(known(timeline.settings->powerLimitW));
    EXPECT_THAT(events(), ElementsAre("Highest clock: 3800 → 2000 MHz"));
}

TEST_F(GainingPrivilege, SpotReadingsOfAPartlyIdleCpuAreNotComparedWithMeans) {
    rig.load({0}, 0.7);
    const BeforeAndAfter clock = clockAroundFirstChange();
    EXPECT_THAT((Strings{clock.before, clock.after, clock.change}), ElementsAre("-", "2.00", ""));
}

TEST_F(GainingPrivilege, AFullyBusyCpusClockIsComparedWhateverMeasuredIt) {
    rig.load({0});
    EXPECT_THAT(clockAroundFirstChange().change, StartsWith("-4"));
}

} // namespace
} // namespace turboscope
