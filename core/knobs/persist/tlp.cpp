#include "knobs/persist/formats.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

/// Whether the installed TLP is known to predate 1.6, the first that sets the EPP under amd-pstate.
bool tlpIgnoresAmdEpp(Os& os) {
    constexpr std::string_view key = "TLPVER=";
    const std::string script = os.text("/usr/share/tlp/tlp-func-base");
    const std::size_t place = script.find(key);
    if (place == std::string::npos) {
        return false;
    }
    std::string_view version = std::string_view(script).substr(place + key.size());
    const auto first = parseUnsigned(takeWord(version, "\".\n"));
    const auto second = parseUnsigned(takeWord(version, "\".\n"));
    return first && second && (*first == 0 || (*first == 1 && *second < 6));
}

/// Why TLP cannot keep a change, or empty if it can.
std::string_view tlpObstacleTo(const Keeping& keeping, const Change& change) {
    const std::string& driver = keeping.machine.frequencyDriver;
    const bool amd = driver.starts_with("amd-pstate");
    if (findDefinition(change.knob)->tlpKey.empty()) {
        return "it has no key for it";
    }
    if (!change.cpus.isAll()) {
        return "it sets all CPUs alike";
    }
    if (change.knob == "epp" && amd && tlpIgnoresAmdEpp(keeping.os)) {
        return "the installed version is older than 1.6, and ignores the EPP under this frequency driver";
    }
    if (change.knob == "epp" && !amd && !driver.starts_with("intel_")) {
        return "it ignores the EPP under this frequency driver";
    }
    if (change.knob == "max-mhz" && amd && keeping.changesAny({"turbo"})) {
        return "it switches turbo after the cap, and this frequency driver then resets the cap";
    }
    return "";
}

std::string tlpValueOf(const Keeping& keeping, const Change& change) {
    if (change.knob == "turbo") {
        return change.value == "on" ? "1" : "0";
    }
    const LastingWrite* write = keeping.firstWriteOf(change.knob);
    return write != nullptr ? write->value : change.value;
}

/// Why TLP cannot keep a device's change, beyond having no key for it.
std::string_view tlpObstacleTo(const Keeping& keeping, const LastingDevice& device) {
    if (device.gate.gate == Gate::RuntimePm && !device.gate.device.address.starts_with("0000:")) {
        return "it can name only the devices of PCI domain 0000";
    }
    const auto differs = [&](const LastingDevice& other) {
        return other.gate.gate == Gate::SataLink && other.value != device.value;
    };
    const bool mixed = device.gate.gate == Gate::SataLink && std::ranges::any_of(keeping.lasting.devices, differs);
    return mixed ? "it sets all SATA ports alike" : "";
}

/// USB and PCI devices go into lists that hold for every profile. The other devices' keys go into `values`.
void addTlpDevices(const Keeping& keeping, std::map<std::string, std::string>& values, PersistentFile& file) {
    std::map<std::string, Strings> lists;
    for (const LastingDevice& device : keeping.lasting.devices) {
        const auto& [change, gate, value] = device;
        if (const std::string_view obstacle = tlpObstacleTo(keeping, device); !obstacle.empty()) {
            throw UsageError("TLP cannot keep {}, since {}: use udev", describeChange(change), obstacle);
        }
        const std::string& key = findDefinition(change.knob)->tlpKey;
        const bool on = change.value == "on";
        if (gate.gate == Gate::UsbSuspend) {
            lists[key + (on ? "_ALLOWLIST" : "_DENYLIST")].push_back(gate.identity.vendor + ':' +
                                                                     gate.identity.product);
        } else if (gate.gate == Gate::RuntimePm) {
            const std::string address = gate.device.address.substr(std::string_view("0000:").size());
            checkPlain(address);
            lists[key + (on ? "_ENABLE" : "_DISABLE")].push_back(address);
            file.warnings.push_back(fmt::format("TLP knows {} only by its address {}, which a new card or firmware can "
                                                "give to another device; the udev format goes by its identity",
                                                nameOfDevice(gate), address));
        } else {
            values[key] = value;
        }
        if (gate.gate == Gate::SataLink) {
            addOnce(file.warnings,
                    "TLP sets every SATA port, and not only those named here; the udev format can set one");
        }
    }
    if (!keeping.lasting.devices.empty()) {
        file.warnings.emplace_back("TLP's own defaults also change other USB, PCI, SATA and audio devices");
    }
    if (!lists.empty()) {
        file.advice.emplace_back("The lists of devices need TLP 1.4 or later. TLP "
                                 "ignores the USB lists where USB_AUTOSUSPEND is 0.");
    }
    for (const auto& [key, devices] : lists) {
        file.body += fmt::format("{}=\"{}\"\n", key, join(devices, " "));
    }
}

} // namespace

PersistentFile asTlp(const Keeping& keeping) {
    PersistentFile file{"/etc/tlp.d/50-turboscope.conf",
                        {"It applies at every boot. To apply it now: tlp start",
                         "A key that /etc/tlp.conf sets too overrides this file.",
                         "To undo it, delete the file and reboot.",
                         "The keys that end in SAV are for the power-saver profile, which TLP has from version 1.9."}};
    std::map<std::string, std::string> values;
    for (const Change& change : keeping.changes) {
        if (const std::string_view obstacle = tlpObstacleTo(keeping, change); !obstacle.empty()) {
            const bool udevTakesIt =
                isDeviceKnob(change.knob) || (change.knob == "idle-limit" && !keeping.lasting.devices.empty());
            throw UsageError("TLP cannot keep {}, since {}: use {}", describeChange(change), obstacle,
                             udevTakesIt ? "udev" : "tmpfiles, tuned or systemd");
        }
        if (!isDeviceKnob(change.knob)) {
            values[findDefinition(change.knob)->tlpKey] = tlpValueOf(keeping, change);
        }
    }
    addTlpDevices(keeping, values, file);
    if (keeping.changesAny({"epp"}) && keeping.machine.frequencyDriver.starts_with("amd-pstate")) {
        file.advice.emplace_back("Under this frequency driver, the energy preference needs TLP 1.6 or later.");
    }
    Strings emptied;
    for (const auto& [knob, words] :
         NamedValues{{"epp", "an energy preference"}, {"platform-profile", "a platform profile"}}) {
        if (values.try_emplace(findDefinition(knob)->tlpKey, "\"\"").second) {
            emptied.push_back(words);
        }
    }
    if (!emptied.empty()) {
        file.advice.push_back(
            fmt::format("The empty values stop TLP from setting {} of its own.", join(emptied, " or ")));
    }
    for (const auto& [key, value] : values) {
        file.body += fmt::format("{0}_ON_AC={1}\n{0}_ON_BAT={1}\n{0}_ON_SAV={1}\n", key, value);
    }
    return file;
}

} // namespace turboscope
