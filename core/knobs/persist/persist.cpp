#include "knobs/persist/persist.h"

#include "knobs/persist/formats.h"
#include "knobs/registry.h"
#include "machine/summary.h"

namespace turboscope {
namespace {

/// A device's path holds its address, so only the formats that find a device for themselves can keep its knob.
void refuseDevicePaths(const std::vector<Change>& changes, KeepFormat format) {
    for (const Change& change : changes) {
        if (findDefinition(change.knob)->perDevice && format != KeepFormat::Udev && format != KeepFormat::Tlp) {
            throw UsageError("the {} format cannot keep {}, since a device's path has a number that can change at "
                             "boot: use udev",
                             keepFormatNames.of(format), describeChange(change));
        }
    }
}

} // namespace

std::string commentOf(const std::string& text) {
    constexpr std::size_t width = 110;
    std::string comment;
    // A backslash at the end of a comment would join the next line to it.
    const std::string wrapped = wrapText(replaceAll(text, "\\", "/"), width, 2);
    for (const std::string_view line : words(wrapped, "\n")) {
        comment += fmt::format("# {}\n", line);
    }
    return comment;
}

std::vector<KeepFormat> keepFormatsOf(Platform platform) {
    if (platform == Platform::FreeBsd) {
        return {KeepFormat::Sysctl, KeepFormat::Shell};
    }
    return {KeepFormat::Tmpfiles, KeepFormat::Systemd, KeepFormat::Tuned,
            KeepFormat::Tlp,      KeepFormat::Udev,    KeepFormat::Shell};
}

PersistentSettings keepSettings(Os& os, const Machine& machine, const Settings& settings,
                                const std::vector<Change>& changes, KeepFormat format,
                                const std::vector<ChangeInForce>& inForce) {
    if (!contains(keepFormatsOf(machine.platform), format)) {
        throw UsageError(
            "{}",
            machine.platform == Platform::FreeBsd
                ? "that format is Linux's, and this machine runs FreeBSD: use sysctl"
                : "on Linux these settings are files in sysfs and no sysctls: use tmpfiles, tuned, tlp or systemd");
    }
    std::vector<Knob> knobs = describeKnobs(os, machine, settings);
    allowRangesFound(knobs, inForce);
    const std::vector<Change> checked = checkChanges(knobs, machine, changes);
    refuseDevicePaths(checked, format);
    const KnobContext context{os, machine, settings};
    const Keeping keeping{context, checked, lastingOf(context, knobs, checked, format != KeepFormat::Shell)};
    constexpr std::array writers{asTmpfiles, asTuned, asTlp, asSystemd, asSysctl, asShell, asUdev};
    PersistentFile file = writers.at(static_cast<std::size_t>(format))(keeping);
    if (const Lasting& lasting = keeping.lasting; !lasting.offline.empty() && lasting.knobsWithoutOffline.empty()) {
        file.advice.push_back(
            fmt::format("Offline now: {}. What is set for all CPUs holds there too, provided that they "
                        "are online when it is applied.",
                        describeCpus(lasting.offline)));
    }

    PersistentSettings kept{file.path, "", keepWarningsOf(keeping, format)};
    append(kept.warnings, file.warnings);
    Strings described;
    std::ranges::transform(checked, std::back_inserter(described), describeChange);
    kept.text = commentOf(fmt::format("From Turboscope, for {}: {}.", machineTitle(machine), join(described, ", ")));
    kept.text += file.path.empty() ? "" : commentOf("This belongs in " + file.path);
    for (const std::string& line : file.advice) {
        kept.text += commentOf(line);
    }
    for (const std::string& warning : kept.warnings) {
        kept.text += commentOf(fmt::format("Warning: {}.", warning));
    }
    kept.text += file.body;
    return kept;
}

} // namespace turboscope
