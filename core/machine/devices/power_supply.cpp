#include "machine/devices/power_supply.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

const std::string suppliesFolder = "/sys/class/power_supply";
const std::string acLineSysctl = "hw.acpi.acline";
const std::string batterySysctls = "hw.acpi.battery.";

bool isUsbCPort(std::string_view nameOrFolder) {
    return contains(nameOrFolder, "ucsi-source-psy-");
}

/// A paste may leave out `type`. Only the usual names count then, since a mouse has `online` and `status` too.
std::string usualSupplyType(std::string_view name) {
    if (name.starts_with("AC") || name.starts_with("ADP")) {
        return "Mains";
    }
    if (name.starts_with("BAT")) {
        return "Battery";
    }
    return isUsbCPort(name) ? "USB" : "";
}

double linuxBatteryW(Os& os, const std::string& folder) {
    if (os.text(folder + "status") != "Discharging") {
        return 0;
    }
    // Some drivers count a discharge as negative.
    const double directW = os.number(folder + "power_now") / 1e6;
    return std::abs(known(directW) ? directW
                                   : os.number(folder + "current_now") * os.number(folder + "voltage_now") / 1e12);
}

double freeBsdBatteryW(Os& os) {
    constexpr std::uint64_t dischargingBit = 1;
    constexpr std::uint64_t chargingBit = 2; // Both are set where there is no battery.
    const std::uint64_t state = parseUnsigned(os.text(batterySysctls + "state")).value_or(0);
    return (state & (dischargingBit | chargingBit)) == dischargingBit ? os.number(batterySysctls + "rate") / 1000 : 0;
}

} // namespace

PowerSupplyReader::PowerSupplyReader(Os& os) : os_(os) {
    if (os.platform() == Platform::Linux) {
        for (const std::string& name : os.list(suppliesFolder)) {
            addLinuxSupply(name);
        }
    } else if (auto online = os.open(acLineSysctl)) {
        chargers_.push_back({"", std::move(online)});
        hasMains_ = true;
        if (os.text(batterySysctls + "units") != "0") {
            batteries_.push_back(batterySysctls);
        }
    }
}

void PowerSupplyReader::addLinuxSupply(const std::string& name) {
    const std::string folder = fmt::format("{}/{}/", suppliesFolder, name);
    if (os_.text(folder + "scope") == "Device") {
        return; // Reading the battery of a mouse would wake the mouse.
    }
    const std::string type = os_.read(folder + "type").value_or(usualSupplyType(name));
    if (type == "Battery") {
        batteries_.push_back(folder);
    } else if (type == "Mains" || type.starts_with("USB")) {
        chargers_.push_back({folder, os_.open(folder + "online")});
        hasMains_ = hasMains_ || type == "Mains";
    }
}

PowerSource PowerSupplyReader::source() {
    bool allRead = !chargers_.empty();
    for (Charger& charger : chargers_) {
        double online = readNumber(charger.online.get());
        if (!known(online) && !charger.folder.empty()) {
            charger.online = os_.open(charger.folder + "online"); // A driver that is loaded again makes it anew.
            online = readNumber(charger.online.get());
        }
        charger.pluggedIn = online > 0;
        allRead = allRead && known(online);
    }
    if (std::ranges::any_of(chargers_, &Charger::pluggedIn)) {
        return PowerSource::Mains;
    }
    // A desktop lists its empty USB-C ports, and a laptop may have a socket that is not listed.
    const auto discharges = [&](const std::string& folder) { return os_.text(folder + "status") == "Discharging"; };
    const bool onBattery = allRead && (hasMains_ ? !batteries_.empty() : std::ranges::any_of(batteries_, discharges));
    return onBattery ? PowerSource::Battery : PowerSource::Unknown;
}

double PowerSupplyReader::chargerW() {
    double watts = 0;
    for (const Charger& charger : chargers_) {
        if (charger.pluggedIn && isUsbCPort(charger.folder)) {
            // The files that end in _max describe only the charger's last offer.
            watts = std::fmax(watts, os_.number(charger.folder + "voltage_now") *
                                         os_.number(charger.folder + "current_now") / 1e12);
        }
    }
    return watts >= 1 && watts < 1000 ? std::round(10 * watts) / 10 : missing;
}

double PowerSupplyReader::batteryW() {
    double watts = 0;
    for (const std::string& folder : batteries_) {
        watts += os_.platform() == Platform::Linux ? linuxBatteryW(os_, folder) : freeBsdBatteryW(os_);
    }
    return watts > 0 && watts < 1000 ? watts : missing;
}

Strings PowerSupplyReader::nodes() const {
    if (os_.platform() != Platform::Linux) {
        return {acLineSysctl, batterySysctls + "units", batterySysctls + "state", batterySysctls + "rate"};
    }
    Strings folders = mapped(chargers_, &Charger::folder);
    append(folders, batteries_);
    Strings nodes;
    for (const std::string& folder : folders) {
        for (const char* name : {"type", "online", "status", "power_now", "current_now", "voltage_now"}) {
            nodes.push_back(folder + name);
        }
    }
    return nodes;
}

void readPowerSupply(Os& os, Settings& settings) {
    PowerSupplyReader reader(os);
    settings.powerSource = reader.source();
    settings.chargerW = reader.chargerW();
    settings.batteryW = reader.batteryW();
}

std::string_view describePowerSource(PowerSource source) {
    constexpr EnumNames<PowerSource, 3> wordings{{"", "plugged in", "on battery"}};
    return wordings.of(source);
}

std::string describePowerSupply(const Settings& settings) {
    std::string text(describePowerSource(settings.powerSource));
    if (settings.powerSource == PowerSource::Battery) {
        return text + (known(settings.batteryW) ? fmt::format(", drawing {:.1f} W", settings.batteryW) : "");
    }
    if (known(settings.chargerW)) {
        text += fmt::format(", to a charger of {:g} W", settings.chargerW);
    }
    if (known(settings.batteryW)) {
        text += fmt::format("{}the battery gives {:.1f} W", text.empty() ? "" : "; ", settings.batteryW);
    }
    return text + (settings.weakCharger ? "; the charger is likely too weak" : "");
}

} // namespace turboscope
