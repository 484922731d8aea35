#include "knobs/reading/settings_reader.h"

#include "knobs/registry.h"
#include "machine/devices/power_supply.h"
#include "machine/devices/survey.h"
#include "machine/gpu_metrics_file.h"
#include "machine/tool_reports.h"

namespace turboscope {

std::string SettingsReader::text(const std::string& name, int woken) {
    auto [entry, added] = nodes_.try_emplace(name);
    auto& [node, lastText] = entry->second;
    if (added) {
        node = os_.open(name);
    } else if (untouched_.contains(woken)) {
        return lastText;
    }
    auto content = node ? node->read() : std::nullopt;
    if (node && !content && !added) {
        auto fresh = os_.open(name); // A hotplug makes the file anew.
        node = fresh ? std::move(fresh) : std::move(node);
        content = node->read();
    }
    return lastText = trim(content.value_or(""));
}

void SettingsReader::readTunables(Platform platform, Settings& settings) {
    for (const KnobDefinition& knob : knobDefinitions()) {
        if (!knob.tunable || knob.tunable->platform != platform) {
            continue;
        }
        for (const std::string& node : knob.tunable->nodes) {
            if (const std::string value = text(node); !value.empty()) {
                const char* state = value == "0" ? "off" : "on";
                settings.tunables[knob.name] = knob.tunable->isSwitch ? state : value;
                break;
            }
        }
    }
}

Settings SettingsReader::read(const Machine& machine, const CpuSet& untouched) {
    untouched_ = untouched;
    Settings settings;
    if (machine.platform == Platform::Linux) {
        readLinux(machine, settings);
    } else {
        readFreeBsd(machine, settings);
    }
    readTunables(machine.platform, settings);
    if (machine.turbo == TurboSupport::Absent && settings.turbo != TurboState::On) {
        settings.turbo = TurboState::Absent;
    } else if (machine.turbo == TurboSupport::DisabledByFirmware &&
               (settings.turbo != TurboState::On || machine.frequencyDriver.starts_with("amd"))) {
        // amd-pstate's global switch can read as on although the CPU's disable bit is set.
        settings.turbo = TurboState::FirmwareOff;
        settings.turboEvidence = machine.turboEvidence;
    }
    return settings;
}

Settings readSettings(Os& os, const Machine& machine) {
    Settings settings = SettingsReader(os).read(machine);
    settings.daemons = runningDaemons(os);
    readPowerSupply(os, settings);
    if (os.origin() == Origin::Capture && os.open(capturedDevicesNode)) {
        settings.devices = std::make_shared<const DeviceSurvey>(surveyDevices(os, machine));
    }
    if (const std::string table = os.origin() == Origin::Capture ? GpuMetricsFile(os, machine).firstTable() : "";
        !table.empty()) {
        settings.toolReports = std::make_shared<const ToolReports>(ToolReports{.gpuMetricsHex = tableToHex(table)});
    }
    return settings;
}

Strings runningDaemons(Os& os) {
    if (os.origin() == Origin::Capture && os.read(captureNotes + "/daemons")) {
        Strings listed = wordList(os.text(captureNotes + "/daemons"));
        std::erase(listed, "none");
        return listed;
    }
    const Strings processes = os.processNames("");
    Strings daemons;
    for (const std::string name :
         {"powerd", "powerd++", "tuned", "tuned-ppd", "power-profiles-daemon", "thermald", "auto-cpufreq"}) {
        constexpr std::size_t keptByLinux = 15;
        if (contains(processes, name.substr(0, keptByLinux))) {
            daemons.push_back(name);
        }
    }
    if (!os.list("/run/tlp").empty()) { // TLP has no process of its own.
        daemons.emplace_back("TLP");
    }
    return daemons;
}

} // namespace turboscope
