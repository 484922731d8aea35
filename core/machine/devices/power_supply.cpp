#include "machine/devices/survey_steps.h"

namespace turboscope {
namespace {

/// The folders of what powers the machine. Reading the battery of a mouse would wake the mouse.
Strings systemSupplies(Os& os) {
    Strings folders;
    for (const std::string& name : os.list("/sys/class/power_supply")) {
        if (std::string folder = "/sys/class/power_supply/" + name; os.text(folder + "/scope") != "Device") {
            folders.push_back(std::move(folder));
        }
    }
    return folders;
}

} // namespace

void surveyPowerSupply(Surveyor& surveyor) {
    DeviceFiles& files = surveyor.files;
    Strings batteries;
    std::optional<bool> charger;
    for (const std::string& folder : systemSupplies(files.unnoted())) {
        if (files.text(folder + "/type") == "Battery") {
            batteries.push_back(folder);
        } else if (const auto online = parseUnsigned(files.text(folder + "/online"))) {
            charger = charger == true || *online != 0;
        }
    }
    if (charger) {
        surveyor.survey.onBattery = !*charger && !batteries.empty();
        return;
    }
    // Only now, since the firmware has to ask a battery for its status.
    for (const std::string& folder : batteries) {
        if (const std::string status = files.text(folder + "/status"); !status.empty() && status != "Unknown") {
            surveyor.survey.onBattery = surveyor.survey.onBattery == true || status == "Discharging";
        }
    }
}

double readBatteryWatts(Os& os) {
    if (os.platform() == Platform::FreeBsd) {
        const double rateMw = os.text("hw.acpi.acline") == "0" ? os.number("hw.acpi.battery.rate") : missing;
        return rateMw > 0 ? rateMw / 1000 : missing;
    }
    double watts = 0;
    for (const std::string& folder : systemSupplies(os)) {
        if (os.text(folder + "/type") != "Battery" || os.text(folder + "/status") != "Discharging") {
            continue;
        }
        // Some drivers count a discharge as negative.
        const double direct = os.number(folder + "/power_now") / 1e6;
        watts += std::abs(
            known(direct) ? direct : os.number(folder + "/current_now") * os.number(folder + "/voltage_now") / 1e12);
    }
    return watts > 0 ? watts : missing;
}

} // namespace turboscope
