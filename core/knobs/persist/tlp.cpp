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
            throw UsageError("TLP cannot keep {}, since {}: use tmpfiles, tuned or systemd", describeChange(change),
                             obstacle);
        }
        values[findDefinition(change.knob)->tlpKey] = tlpValueOf(keeping, change);
    }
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
