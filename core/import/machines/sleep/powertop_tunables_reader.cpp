#include "import/machines/listing_reader.h"
#include "import/machines/sleep/pasted_devices.h"
#include "import/machines/sleep/powertop_text.h"
#include "machine/devices/device_names.h"
#include "machine/devices/survey_steps.h"

#include <fmt/format.h>

// powertop's tunables: "Bad" or "Good" and a sentence on a screen; in a report, each bad one's sentence and the command
// that would change it. "Bad" is only the kernel's default, which an empty SATA port has too, so all are weak suspects.
namespace turboscope {
namespace {

/// Cuts `start` off the text, if it has it.
bool takeStart(std::string_view& text, std::string_view start) {
    const bool starts = text.starts_with(start);
    text = trim(text.substr(starts ? start.size() : 0));
    return starts;
}

/// The name behind `folder` in a command, if it is one that the kernel could have given.
std::string nameInCommand(std::string_view command, std::string_view folder) {
    constexpr std::size_t longestName = 24;
    const std::string_view name = wordAfter(command, folder, "/");
    const bool fits =
        name.size() <= longestName && name.find_first_not_of("0123456789abcdefhostu:.-") == std::string_view::npos;
    return fits ? std::string(name) : "";
}

std::string adviceForControl(std::string_view folder, const Device& device) {
    return device.address.empty() ? "For a trial, turn its row to Good in powertop's Tunables."
                                  : adviceToWrite("auto", fmt::format("{}/{}/power/control", folder, device.address));
}

/// "USB Receiver [Logitech]". A root hub has its own name in the brackets, and sleeps when its devices do.
std::optional<DeviceGate> usbTunable(std::string_view name, std::string address) {
    constexpr std::size_t longestName = 200;
    const std::string text = printable(name.substr(0, longestName));
    const auto bracket = text.rfind('[');
    std::string maker = bracket == std::string::npos ? "" : text.substr(bracket + 1, text.rfind(']') - bracket - 1);
    if (address.starts_with("usb") || (maker.starts_with("usb") && parseUnsigned(maker.substr(3)))) {
        return std::nullopt;
    }
    if (contains(maker, "-") && maker.find_first_not_of("0123456789-.") == std::string::npos) {
        address = std::exchange(maker, {}); // It stands in for a maker that the device does not name.
    }
    const std::string product = text.substr(0, bracket);
    Role role = contains(lowerCase(product), "hub") ? Role::UsbHub : roleInWords(product);
    role = role == Role::Wireless ? Role::Other : role; // The word is as common on a mouse's receiver.
    DeviceGate gate{.gate = Gate::UsbSuspend,
                    .device = {role, shortUsbName(maker, product), std::move(address)},
                    .risk = "An input device may lose keys, a disk may lose writes, and a few devices do not resume."};
    gate.advice = adviceForControl("/sys/bus/usb/devices", gate.device);
    return gate;
}

DeviceGate pciTunable(std::string_view name, std::string_view address) {
    const Role role = roleInWords(name);
    DeviceGate gate{.gate = Gate::RuntimePm,
                    .device = {role, shortPastedPciName(name, role), fullPciAddress(address)},
                    .risk = "A few devices do not resume, which can cost a network its link or a disk its writes."};
    gate.advice = adviceForControl(pciDevicesFolder, gate.device);
    return gate;
}

std::optional<DeviceGate> sataTunable(const std::string& host) {
    if (!host.starts_with("host") || !parseUnsigned(host.substr(4))) {
        return std::nullopt;
    }
    return DeviceGate{.gate = Gate::SataLink,
                      .device = {.role = Role::SataPort, .address = host},
                      .risk = "It can end hot-plug, and some drives fail with it.",
                      .advice =
                          adviceToWrite("med_power_with_dipm",
                                        fmt::format("/sys/class/scsi_host/{}/link_power_management_policy", host)) +
                          " An empty port needs no change."};
}

/// A sentence may be translated, and then only a command tells what it is about.
std::optional<DeviceGate> gateOfTunable(std::string_view sentence, std::string_view command) {
    const std::string usb = nameInCommand(command, "/sys/bus/usb/devices/");
    const std::string pci = nameInCommand(command, "/sys/bus/pci/devices/");
    if (takeStart(sentence, "Autosuspend for USB device ")) {
        return usbTunable(sentence, usb);
    }
    if (takeStart(sentence, "Autosuspend for unknown USB device ")) {
        return usbTunable(fmt::format("[{}]", takeWord(sentence)), usb);
    }
    if (takeStart(sentence, "Runtime PM for PCI Device ")) {
        return pciTunable(sentence, pci);
    }
    if (sentence.starts_with("Enable SATA link power ")) {
        return sataTunable(std::string(wordAfter(sentence, " for ")));
    }
    if (sentence.starts_with("Enable Audio codec power") || contains(command, "snd_hda_intel/parameters/power_save")) {
        return DeviceGate{.gate = Gate::AudioCodec,
                          .device = {.role = Role::Audio},
                          .risk = "The speakers may click.",
                          .advice = adviceToWrite("1", "/sys/module/snd_hda_intel/parameters/power_save")};
    }
    if (!usb.empty() && contains(command, usb + "/power/control")) {
        return usbTunable("", usb);
    }
    if (!pci.empty() && contains(command, pci + "/power/control")) {
        return pciTunable("", pci);
    }
    return sataTunable(nameInCommand(command, "/sys/class/scsi_host/"));
}

/// Those that the package's sleep does not hang on, or that nobody should try blindly, as a disk's runtime PM.
bool isOtherTunable(std::string_view sentence) {
    constexpr std::array starts{
        "Runtime PM for ",       "Autosuspend for ",          "VM writeback", "NMI watchdog", "Wake-on-lan",
        "Wireless Power Saving", "Bluetooth device interface"};
    return std::ranges::any_of(starts, [&](const char* start) { return sentence.starts_with(start); });
}

class PowertopTunablesReader : public ListingReader {
public:
    explicit PowertopTunablesReader(Listing& into) : ListingReader("powertop's tunables", into) {}

    bool take(const PastedLine& line) override {
        const bool taken = takeRow(line);
        if (!taken) {
            badOnScreen_.clear();
        }
        return taken;
    }

    void startOutput(const PastedCommand& /*next*/) override { badOnScreen_.clear(); }

private:
    bool takeRow(const PastedLine& line) {
        const std::string text = asReportRow(line.text);
        std::string_view sentence = text;
        std::string_view command;
        const std::string_view verdict = takeWord(sentence);
        if (verdict != "Bad" && verdict != "Good") {
            const std::string_view before = std::string_view(text).substr(0, text.find("echo '"));
            const auto end = before.find_last_not_of(" \"");
            if (before.size() == text.size() || end == std::string_view::npos ||
                !contains(";,\t", before.substr(end, 1))) {
                return false;
            }
            sentence = before.substr(0, end);
            sentence = takeWord(sentence, "\"");
            command = std::string_view(text).substr(before.size());
        }
        sentence = trim(sentence);
        auto gate = gateOfTunable(sentence, command);
        if (!gate) {
            return isOtherTunable(sentence);
        }
        gate->saving = verdict == "Good";
        gate->reading = fmt::format("powertop rates it {}", gate->saving ? "Good" : "Bad");
        // Like devices have like rows, and one bad one is enough. The cursor is ">>", so quotes cannot be told.
        if (!gate->saving) {
            badOnScreen_.emplace(sentence);
        }
        if (!gate->saving || !badOnScreen_.contains(sentence)) {
            listing.addSleepEvidence(std::move(*gate), 0);
        }
        return true;
    }

    std::set<std::string, std::less<>> badOnScreen_;
};

} // namespace

std::unique_ptr<ListingReader> makePowertopTunablesReader(Listing& listing) {
    return std::make_unique<PowertopTunablesReader>(listing);
}

} // namespace turboscope
