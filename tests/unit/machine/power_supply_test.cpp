#include "machine/devices/power_supply.h"
#include "support/files.h"
#include "support/watched_os.h"

namespace turboscope {
namespace {

struct PowerSupplies : testing::Test {
    void supply(const std::string& name, const NamedValues& files) {
        for (const auto& [file, text] : files) {
            os.define(fmt::format("/sys/class/power_supply/{}/{}", name, file), text);
        }
    }
    Settings read() {
        Settings settings;
        readPowerSupply(os, settings);
        return settings;
    }

    Watched<TableOs> os;
};

TEST_F(PowerSupplies, WithoutAnyTheSourceIsUnknownAndNothingIsOpened) {
    PowerSupplyReader reader(os);
    EXPECT_EQ(reader.source(), PowerSource::Unknown);
    EXPECT_FALSE(known(reader.batteryW()) || known(reader.chargerW()));
    EXPECT_EQ(os.log.opens, 0);
    EXPECT_EQ(describePowerSupply(read()), "");
}

TEST_F(PowerSupplies, ABatteryAloneDoesNotSayThatNoChargerIsPluggedIn) {
    supply("BAT0", {{"type", "Battery"}, {"status", "Discharging"}, {"power_now", "7000000"}});
    EXPECT_EQ(read().powerSource, PowerSource::Unknown);
    EXPECT_EQ(describePowerSupply(read()), "the battery gives 7.0 W");
    supply("AC", {{"type", "Mains"}, {"online", "garbage"}});
    EXPECT_EQ(read().powerSource, PowerSource::Unknown);
}

TEST_F(PowerSupplies, AMouseAndADesktopsEmptyPortsAreNoBatteryPower) {
    supply("hidpp_battery_0", {{"scope", "Device"}, {"type", "Battery"}, {"status", "Discharging"}, {"online", "1"}});
    supply("ucsi-source-psy-USBC000:001", {{"type", "USB"}, {"online", "0"}});
    EXPECT_EQ(read().powerSource, PowerSource::Unknown);
    EXPECT_THAT(os.log.nodesRead, testing::Not(testing::Contains(testing::HasSubstr("hidpp_battery_0/status"))));
    EXPECT_THAT(PowerSupplyReader(os).nodes(), testing::Each(testing::HasSubstr("ucsi")));
}

TEST_F(PowerSupplies, TwoBatteriesAreSummedWhileTheyDischargeWhateverTheCurrentsSign) {
    supply("main", {{"type", "Mains"}, {"online", "1"}});
    supply("BAT0", {{"type", "Battery"}, {"status", "Charging"}, {"power_now", "4500000"}});
    supply("CMB1", {{"type", "Battery"}, {"status", "Full"}, {"current_now", "-250000"}, {"voltage_now", "12000000"}});
    EXPECT_EQ(describePowerSupply(read()), "plugged in");
    supply("main", {{"online", "0"}});
    supply("BAT0", {{"status", "Discharging"}});
    EXPECT_DOUBLE_EQ(read().batteryW, 4.5);
    supply("CMB1", {{"status", "Discharging"}});
    EXPECT_EQ(describePowerSupply(read()), "on battery, drawing 7.5 W");
    supply("CMB1", {{"current_now", ""}});
    EXPECT_FALSE(known(read().batteryW)) << "a part must not pass for the whole";
}

TEST_F(PowerSupplies, TheContractIsThatOfThePortThatIsOnline) {
    supply("BAT1", {{"type", "Battery"}, {"status", "Charging"}});
    supply("ucsi-source-psy-USBC000:001",
           {{"type", "USB"}, {"online", "0"}, {"voltage_now", "20000000"}, {"current_now", "5000000"}});
    supply("ucsi-source-psy-USBC000:002", {{"type", "USB"},
                                           {"online", "2"},
                                           {"voltage_now", "20000000"},
                                           {"current_now", "3250000"},
                                           {"voltage_max", "48000000"}});
    EXPECT_EQ(describePowerSupply(read()), "plugged in, to a charger of 65 W");
    supply("ucsi-source-psy-USBC000:002", {{"current_now", "0"}});
    EXPECT_EQ(describePowerSupply(read()), "plugged in");
    supply("ucsi-source-psy-USBC000:002", {{"online", "0"}});
    EXPECT_EQ(read().powerSource, PowerSource::Unknown) << "something that is not listed charges the battery";
    supply("BAT1", {{"status", "Discharging"}});
    EXPECT_EQ(describePowerSupply(read()), "on battery");
}

TEST_F(PowerSupplies, FreeBsdGivesTheLineAndTheRate) {
    os.setPlatform(Platform::FreeBsd);
    EXPECT_EQ(read().powerSource, PowerSource::Unknown);
    os.define("hw.acpi.acline", "1");
    os.define("hw.acpi.battery.rate", "12500");
    for (const char* state : {"0", "2", "7"}) {
        os.define("hw.acpi.battery.state", state);
        EXPECT_EQ(describePowerSupply(read()), "plugged in") << state;
    }
    os.define("hw.acpi.acline", "0");
    os.define("hw.acpi.battery.state", "5");
    EXPECT_EQ(describePowerSupply(read()), "on battery, drawing 12.5 W");
    os.define("hw.acpi.battery.rate", "-1");
    EXPECT_EQ(describePowerSupply(read()), "on battery");
}

} // namespace
} // namespace turboscope
