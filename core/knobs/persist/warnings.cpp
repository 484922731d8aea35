#include "knobs/persist/formats.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

/// Those of the changed knobs that a daemon writes too.
Strings knobsContestedBy(const Keeping& keeping, const std::string& daemon) {
    Strings knobs;
    for (const Change& change : keeping.changes) {
        if (contains(words(findDefinition(change.knob)->contestedBy), daemon) && !contains(knobs, change.knob)) {
            knobs.push_back(change.knob);
        }
    }
    return knobs;
}

/// What to do about a daemon that may overwrite a setting.
std::string wayAround(const std::string& daemon, KeepFormat format, const Strings& knobs) {
    // The systemd and tuned formats cannot name a device.
    if (std::ranges::any_of(knobs, [](const std::string& knob) { return findDefinition(knob)->perDevice; })) {
        return daemon == "TLP" ? "use the tlp format, or stop it" : "stop it, or set the same there";
    }
    const bool followsPowerMode = contains(Strings{"tuned", "tuned-ppd", "TLP", "power-profiles-daemon"}, daemon);
    if (followsPowerMode && format == KeepFormat::Systemd) {
        return "the unit runs after it at boot, but after a change of the power mode or the power supply, run "
               "systemctl restart turboscope-settings";
    }
    if (keepFormatNames.find(lowerCase(daemon))) {
        return fmt::format("use the {} or the systemd format, or stop it", lowerCase(daemon));
    }
    if (followsPowerMode) {
        return "use the systemd format, which runs after it at boot, or stop it";
    }
    return daemon.starts_with("powerd") ? "stop it, or put -M MHZ in its flags in /etc/rc.conf"
                                        : "stop it, or set the same there";
}

void warnOfDaemons(const Keeping& keeping, KeepFormat format, Strings& warnings) {
    for (const std::string& daemon : keeping.settings.daemons) {
        const Strings knobs = knobsContestedBy(keeping, daemon);
        const bool speaksThroughPpd = daemon == "tuned" && contains(keeping.settings.daemons, "tuned-ppd");
        if (daemon == "tuned-ppd" && format == KeepFormat::Tuned) {
            warnings.emplace_back(
                "tuned-ppd is running, and replaces this profile at every boot until it is mapped in "
                "/etc/tuned/ppd.conf, as the file's comments show; the systemd format needs no such step");
        } else if (!knobs.empty() && !speaksThroughPpd && lowerCase(daemon) != keepFormatNames.of(format)) {
            warnings.push_back(fmt::format("{} is running, and may overwrite {}; {}", daemon, join(knobs, " and "),
                                           wayAround(daemon, format, knobs)));
        }
    }
}

/// Where the driver has a table of levels, a clock between two is rounded down. FreeBSD's level is no cap.
void warnOfClockLevels(const Keeping& keeping, Strings& warnings) {
    const double unitsPerMhz = keeping.onFreeBsd() ? 1 : 1000;
    for (const Change& change : keeping.changes) {
        const LastingWrite* write = keeping.firstWriteOf(change.knob);
        const double mhz = write == nullptr ? missing : parseNumber(write->value) / unitsPerMhz;
        if (change.knob.ends_with("-mhz") && change.cpus.isAll() && std::abs(mhz - parseNumber(change.value)) >= 1) {
            warnings.push_back(
                fmt::format("{} is rounded to {:.0f} MHz, a level that this CPU has", describeChange(change), mhz));
        }
    }
    if (keeping.onFreeBsd() && keeping.changesAny({"turbo", "max-mhz"}) && keeping.settings.powerd == Powerd::Unknown) {
        warnings.emplace_back("powerd may be running unseen, and would overwrite the level; if so, put -M MHZ in "
                              "powerd_flags in /etc/rc.conf");
    }
}

void warnOfDevices(const Keeping& keeping, Strings& warnings) {
    for (const LastingDevice& device : keeping.lasting.devices) {
        std::string risk = device.gate.risk;
        if (device.change.value == "on" && !risk.empty()) {
            risk.erase(risk.find_last_not_of('.') + 1);
            warnings.push_back(fmt::format("{} has a risk. {}", describeChange(device.change), risk));
        }
    }
}

} // namespace

Strings keepWarningsOf(const Keeping& keeping, KeepFormat format) {
    Strings warnings;
    warnOfDevices(keeping, warnings);
    warnOfDaemons(keeping, format, warnings);
    warnOfClockLevels(keeping, warnings);
    if (const Lasting& lasting = keeping.lasting; !lasting.knobsWithoutOffline.empty() && format != KeepFormat::Tlp) {
        const bool one = lasting.offline.size() == 1;
        warnings.push_back(fmt::format("{} {} offline, and left out of {}; bring {} online and run keep again",
                                       describeCpus(lasting.offline), one ? "is" : "are",
                                       join(lasting.knobsWithoutOffline, " and "), one ? "it" : "them"));
    }
    return warnings;
}

} // namespace turboscope
