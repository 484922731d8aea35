#include "machine/devices/survey_steps.h"

#include <fmt/format.h>

// FreeBSD has no switches for a device at run time, so its defaults are the suspects and come with advice.
namespace turboscope {
namespace {

/// A running kernel's sysctls cannot be listed, so the units are counted up to the first that is absent.
std::vector<Device> unitsOfDriver(DeviceFiles& files, const std::string& driver, Role role) {
    constexpr std::size_t mostUnits = 64;
    std::vector<Device> units;
    while (units.size() < mostUnits && !files.text(fmt::format("dev.{}.{}.%desc", driver, units.size())).empty()) {
        units.push_back({role, "", fmt::format("{}{}", driver, units.size()), driver});
    }
    return units;
}

void addAhciChannels(Surveyor& surveyor) {
    const std::string disks = surveyor.files.text("kern.disks");
    const bool hasSataDisk = std::ranges::any_of(words(disks), [](auto disk) { return disk.starts_with("ada"); });
    if (!hasSataDisk || surveyor.files.text("dev.ahci.0.%desc").empty()) {
        return;
    }
    LiveGate& gate = surveyor.add(Gate::SataLink, {Role::SataPort, "", "", "ahcich"}, false, Suspicion::Fair,
                                  "hint.ahcich.N.pm_level is 0 by default, and no sysctl shows whether it was set");
    gate.risk = "Hot-plug stops working, and some drives hang.";
    gate.advice = "If kenv shows no pm_level, put hint.ahcich.N.pm_level=1 in /boot/loader.conf for each disk's "
                  "channel N, and reboot.";
}

void addDriverlessDevices(Surveyor& surveyor) {
    const std::string level = surveyor.files.text("hw.pci.do_power_nodriver");
    if (!parseUnsigned(level)) {
        return;
    }
    LiveGate& gate = surveyor.add(Gate::NoDriver, {.name = "unclaimed PCI device"}, level != "0", Suspicion::Weak,
                                  "hw.pci.do_power_nodriver is " + level);
    gate.risk = "A device that the firmware itself uses may stop working.";
    gate.advice = "If pciconf -l lists devices as none, put hw.pci.do_power_nodriver=3 in /boot/loader.conf, and "
                  "reboot.";
}

} // namespace

void surveyFreeBsd(Surveyor& surveyor) {
    for (Device card : unitsOfDriver(surveyor.files, "re", Role::Network)) {
        card.name = "Realtek " + card.address;
        surveyor.add(Gate::Link, card, false, Suspicion::Strong, "its driver is re(4), which turns ASPM off").advice =
            "re(4) has no setting for that. Disable the card in the firmware's setup for a test, or use another.";
    }
    addAhciChannels(surveyor);
    addDriverlessDevices(surveyor);
    surveyor.survey.unread = {"The PCIe links, whose ASPM only pciconf -lc shows",
                              "The USB devices, whose power mode only usbconfig shows"};
}

} // namespace turboscope
