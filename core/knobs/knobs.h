#pragma once

#include "base/error.h"
#include "knobs/reading/settings_reader.h"
#include "machine/devices/devices.h"

#include <functional>

namespace turboscope {

struct Change {
    std::string knob;
    std::string value;
    CpuScope cpus = CpuScope::all();

    bool operator==(const Change&) const = default;
};

struct ValueOnCpus {
    std::string value;
    CpuScope cpus = CpuScope::all();

    bool operator==(const ValueOnCpus&) const = default;
};

/// A setting that the user may change, as this machine offers it now.
struct Knob {
    std::string name;
    std::string title;
    std::string value;               ///< For display. Empty where unknown.
    std::vector<ValueOnCpus> values; ///< Each distinct value, in the order of its first CPU.
    Strings choices;
    /// Where any number from the one to the other will do.
    double lowest = missing;
    double highest = missing;
    std::string unit;
    bool perCpu = false;
    std::string scope = "the whole machine";
    std::string reason;     ///< Why it cannot be used; empty if it can.
    std::string narrowedBy; ///< Why it has fewer choices than the hardware.
    std::string warning;    ///< What the user should be told on changing it.

    /// Values that only another knob's present value rules out. They are accepted wherever `conflict` allows them.
    Strings blockedChoices;
    /// Why a change cannot follow the `earlier` changes, or the present settings; empty if it can. May be null.
    std::function<std::string(const Change& change, const std::vector<Change>& earlier)> conflict;
    std::map<std::string, CpuSet> takesOffline; ///< By value.
    std::string valueForNoLimit;                ///< The level that stands for all of turbo, and is no real clock.
    CpuSet uncapped;                ///< The CPUs whose value is only their own top, which nothing holds down.
    std::optional<DeviceGate> gate; ///< Only a device's knob has one. Its `risk` is also the `warning`.

    [[nodiscard]] bool available() const { return reason.empty(); }
    [[nodiscard]] bool numeric() const { return known(lowest) && known(highest); }
    /// "on, off" or "a number from 400 to 4800".
    [[nodiscard]] std::string validValues() const;
    /// Notes a value of some CPUs, which must come in rising order. An empty value is unknown, and is left out.
    void addValue(const std::string& text, const CpuScope& cpus);
};

/// Changes that are each valid, but cannot hold together or with the other settings.
class Conflict : public Error {
public:
    using Error::Error;
};

/// Every knob of the platform in the order in which changes must be applied, or `only` the one of that name.
/// The devices' come last. One whose change could not be put back, as things are now, is unavailable.
std::vector<Knob> listKnobs(Os& os, const Machine& machine, const Settings& settings, std::string_view only = {});
/// The same without that last check, for changes that are meant to last.
std::vector<Knob> describeKnobs(Os& os, const Machine& machine, const Settings& settings, std::string_view only = {});
const Knob* findKnob(const std::vector<Knob>& knobs, std::string_view name);

/// The names of a platform's knobs, or of all platforms', in their order of application. The devices' are left out.
Strings knobNames(std::optional<Platform> platform = std::nullopt);
bool isKnobName(std::string_view name);
/// Goes by the name alone, so the device need not be present.
bool isDeviceKnob(std::string_view name);
/// Puts changes in their order of application: what comes earlier resets or bounds what comes later.
void sortChanges(std::vector<Change>& changes);

/// Reads "KNOB=VALUE" or "KNOB=VALUE@CPUS".
Change parseChange(std::string_view text);
/// The same for what a user typed, where CPUS may name groups of cores. A group stands for those of its CPUs that the
/// changes leave online.
std::vector<Change> parseChanges(const std::vector<Knob>& knobs, const Machine& machine, const Strings& texts);
/// Throws a UsageError for text that parseChanges() could read on no machine.
void checkChangeText(std::string_view text);
/// What parseChange() reads.
std::string spellChange(const Change& change);
/// "idle-limit=C1 on CPUs 0-1".
std::string describeChange(const Change& change);
/// For a button: "Turn turbo on now", "Allow C3 now".
std::string describeAction(const Change& change);

/// Returns the changes in their order of application, with values spelt as the kernel does. Throws a UsageError that
/// lists what is valid, a Conflict, or an Error with the reason why a knob cannot be used.
std::vector<Change> checkChanges(const std::vector<Knob>& knobs, const Machine& machine, std::vector<Change> changes);
/// The CPUs that are online now and that these checked changes leave online.
CpuSet onlineAfter(const std::vector<Knob>& knobs, const Machine& machine, const std::vector<Change>& changes);
/// The value that the last of these changes to a knob gives to any of the CPUs.
std::optional<std::string> valueAfter(const std::vector<Change>& changes, std::string_view knob,
                                      const CpuScope& cpus = CpuScope::all());

} // namespace turboscope
