#include "machine/devices/survey_steps.h"

// Whether PCI devices and sound codecs may suspend while nothing uses them.
namespace turboscope {
namespace {

std::pair<TrialClass, const char*> runtimePmTrial(const PciDevice& device) {
    if (!device.classCode) {
        return {TrialClass::PrintOnly, "What kind of device this is could not be read, so the risk is not known."};
    }
    if (device.driver.starts_with("vfio")) {
        return {TrialClass::PrintOnly, "It is set aside for a virtual machine, which may lose it."};
    }
    switch (device.role) {
    case Role::Network:
    case Role::Wireless:
        if (device.networkMayBeInUse()) {
            return {TrialClass::PrintOnly, "This card may be in use, and the connection may be lost."};
        }
        return {TrialClass::Ask,
                "The card may miss a cable that is plugged in, and some machines then fail to reboot."};
    case Role::Storage: return {TrialClass::PrintOnly, "Disks may lock up when their controller suspends."};
    case Role::Graphics: return {TrialClass::PrintOnly, "The display may freeze or stay dark."};
    case Role::UsbHost:
    case Role::Input: return {TrialClass::PrintOnly, "A keyboard or a mouse may stop working until a reboot."};
    case Role::Bridge: return {TrialClass::PrintOnly, "The devices behind it may be lost until a reboot."};
    case Role::Management: return {TrialClass::PrintOnly, "It may not resume until a reboot."};
    default: return {TrialClass::Safe, ""};
    }
}

/// An NVMe drive saves power while it is active. A host bridge and its like never suspend, and an empty port has no
/// link to keep up.
bool staysActiveAsAMatterOfCourse(const PciDevice& device) {
    return device.role == Role::Nvme || (device.role == Role::Bridge && !device.hasChildren);
}

} // namespace

void surveyRuntimePm(Surveyor& surveyor) {
    std::size_t unreadable = 0;
    for (const PciDevice& device : surveyor.pci) {
        if (staysActiveAsAMatterOfCourse(device)) {
            continue;
        }
        const std::string path = device.folder + "/power/control";
        const std::string control = surveyor.files.text(path);
        if (control != "on" && control != "auto") {
            ++unreadable;
            continue;
        }
        LiveGate& gate =
            surveyor.add(Gate::RuntimePm, device, control == "auto", Suspicion::Weak, "power/control is " + control);
        std::tie(gate.trial, gate.risk) = runtimePmTrial(device);
        attachKnob(gate, "runtime-pm", device.identity,
                   {path, "auto", control, device.folder + "/power/runtime_status"});
    }
    if (unreadable > 0) {
        surveyor.survey.unread.emplace_back("The runtime power saving of some PCI devices, which could not be read");
    }
}

void surveyAudio(Surveyor& surveyor) {
    const auto usesHda = [](const PciDevice& device) { return device.driver == "snd_hda_intel"; };
    const auto card = std::ranges::find_if(surveyor.pci, usesHda);
    if (card == surveyor.pci.end()) {
        return;
    }
    const std::string path = "/sys/module/snd_hda_intel/parameters/power_save";
    const std::string timeoutS = surveyor.files.text(path);
    if (!parseUnsigned(timeoutS)) {
        surveyor.survey.unread.emplace_back("The sound card's power saving, which could not be read");
        return;
    }
    // The setting is of all such cards, so it is named after one only where there is no other.
    const bool alone = std::ranges::count_if(surveyor.pci, usesHda) == 1;
    const Device device{Role::Audio, alone ? card->name : "", alone ? card->address : "", card->driver};
    LiveGate& gate = surveyor.add(Gate::AudioCodec, device, timeoutS != "0", Suspicion::Weak,
                                  "snd_hda_intel's power_save is " + timeoutS);
    gate.trial = TrialClass::Safe;
    gate.risk = "The speakers may click, also on boards that the driver exempts for that reason.";
    attachKnob(gate, "audio-power-save", {}, {.node = path, .saving = "1", .found = timeoutS});
}

} // namespace turboscope
