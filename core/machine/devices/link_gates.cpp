#include "machine/devices/survey_steps.h"
#include "machine/package_limit.h"

#include <fmt/format.h>

// PCIe links: their power saving (ASPM), and those that end at the CPU itself.
namespace turboscope {
namespace {

/// A graphics card that has powered itself off has no link to speak of.
bool isSleepingGpu(DeviceFiles& files, const PciDevice& device) {
    return device.role == Role::Graphics && !device.driver.empty() &&
           files.text(device.folder + "/power/runtime_status") == "suspended";
}

std::string riskOfLinkSaving(const PciDevice& device) {
    std::string harm = "The device may slow down or hang";
    if (device.driver == "r8169") {
        harm = "The r8169 driver turns L1 off to avoid known faults, so the network may slow down or be lost";
    } else if (device.driver == "igc") {
        harm = "The igc driver limits link power saving to avoid known faults, so the network may slow down or be lost";
    } else if (device.role == Role::Network || device.role == Role::Wireless) {
        harm = "The network may slow down or be lost";
    } else if (device.role == Role::Nvme || device.role == Role::Storage) {
        harm = "The disk may hang and lose writes";
    }
    return harm + ", and the undo may leave the link barred from L1 until a reboot.";
}

void addSubstates(Surveyor& surveyor, const PciDevice& device) {
    for (const char* name : {"link/l1_2_aspm", "link/l1_1_aspm"}) {
        const std::string path = fmt::format("{}/{}", device.folder, name);
        if (const std::string value = surveyor.files.text(path); value == "0" || value == "1") {
            LiveGate& gate = surveyor.add(Gate::LinkSubstates, device, value == "1", Suspicion::Weak,
                                          fmt::format("{} is {}", name, value));
            gate.risk = riskOfLinkSaving(device);
            gate.advice = adviceToWrite("1", path);
            return;
        }
    }
}

/// False where the kernel has no switch for this link.
bool addLink(Surveyor& surveyor, const PciDevice& device) {
    const std::string path = device.folder + "/link/l1_aspm";
    const std::string value = surveyor.files.text(path);
    if (value != "0" && value != "1") {
        return false;
    }
    const Suspicion suspicion = isSleepingGpu(surveyor.files, device) ? Suspicion::Weak : Suspicion::Strong;
    LiveGate& gate = surveyor.add(Gate::Link, device, value == "1", suspicion, "link/l1_aspm is " + value);
    gate.trial = TrialClass::Ask;
    gate.risk = riskOfLinkSaving(device);
    attachKnob(gate, "link-l1", device.identity, {.node = path, .saving = "1", .found = value});
    if (value == "1") {
        addSubstates(surveyor, device);
    }
    return true;
}

void addLinkPolicy(Surveyor& surveyor) {
    const std::string path = "/sys/module/pcie_aspm/parameters/policy";
    const std::string choices = surveyor.files.text(path);
    std::string_view rest = choices;
    takeUntil(rest, '[');
    const std::string policy(takeUntil(rest, ']'));
    if (policy.empty()) {
        return;
    }
    LiveGate& gate =
        surveyor.add(Gate::LinkPolicy, {}, policy == "powersave" || policy == "powersupersave",
                     policy == "performance" ? Suspicion::Strong : Suspicion::Weak, "the ASPM policy is " + policy);
    gate.trial = TrialClass::Ask;
    gate.risk = "It overrules the firmware on every link, so a network may slow down or be lost, or a device may hang. "
                "It also turns off any L1 substates.";
    attachKnob(gate, "aspm-powersave", {}, {.node = path, .saving = "powersave", .found = policy});
}

const PciDevice& rootPortOf(const std::vector<PciDevice>& devices, const PciDevice& device) {
    const PciDevice* top = &device;
    // The count ends a loop of bridges, which only a damaged capture has.
    for (std::size_t steps = 0; steps < devices.size() && !top->parent.empty(); ++steps) {
        top = findBy(devices, &Device::address, top->parent);
    }
    return *top;
}

} // namespace

void surveyLinks(Surveyor& surveyor) {
    std::set<std::string> portsSeen;
    Strings unswitched;
    bool kernelHasControl = false;
    for (const PciDevice& device : surveyor.pci) {
        // The functions of a card share its link, and the first stands for them.
        if (device.parent.empty() || !portsSeen.insert(device.parent).second) {
            continue;
        }
        if (addLink(surveyor, device)) {
            kernelHasControl = true;
            continue;
        }
        kernelHasControl = kernelHasControl || !surveyor.files.entries(device.folder + "/link").empty();
        if (!device.isPort()) { // The ports inside a switch have no link above them.
            unswitched.push_back(nameOfDevice({.device = device}));
        }
    }
    if (kernelHasControl) {
        addLinkPolicy(surveyor);
    }
    if (unswitched.empty()) {
        return;
    }
    constexpr std::size_t mostNamed = 3;
    const bool one = unswitched.size() == 1;
    const std::string devices =
        unswitched.size() > mostNamed ? fmt::format("{} devices", unswitched.size()) : joinWithAnd(unswitched);
    surveyor.survey.unread.push_back(
        kernelHasControl
            ? fmt::format("The PCIe {} of {}, for which the kernel has no L1 switch", one ? "link" : "links", devices)
            : "The PCIe links, which the firmware keeps to itself or which lack power saving");
}

void surveyCpuSlots(Surveyor& surveyor) {
    // Only Intel's clients go deeper than PC6, and only they have the CPU's own ports at these addresses.
    if (surveyor.machine.virtualMachine || deepestPackageState(surveyor.machine.identity) <= 6) {
        return;
    }
    std::map<std::string, std::vector<const PciDevice*>> cardsByPort;
    for (const PciDevice& device : surveyor.pci) {
        const std::string& port = rootPortOf(surveyor.pci, device).address;
        if (!device.isPort() && !device.parent.empty() &&
            (port.starts_with("0000:00:01.") || port.starts_with("0000:00:06."))) {
            cardsByPort[port].push_back(&device);
        }
    }
    for (const auto& [port, functions] : cardsByPort) {
        const auto card = std::ranges::find_if(functions, [](const auto* each) { return each->role != Role::Nvme; });
        if (card == functions.end() || std::ranges::any_of(functions, &PciDevice::drivesDisplay) ||
            isSleepingGpu(surveyor.files, **card)) {
            continue;
        }
        LiveGate& gate = surveyor.add(Gate::CpuSlot, **card, false, Suspicion::Fair, "its port is " + port);
        gate.risk = "The chipset's slots share less bandwidth.";
        gate.advice = "Move the card to a slot that the chipset serves, or take it out for a test.";
    }
}

} // namespace turboscope
