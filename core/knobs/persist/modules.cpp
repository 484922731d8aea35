#include "knobs/persist/formats.h"

namespace turboscope {
namespace {

Strings loadedAmong(Os& os, Strings modules) {
    const Strings loaded = os.list("/sys/module");
    std::erase_if(modules, [&](const std::string& name) { return !contains(loaded, name); });
    return modules;
}

/// Those that this machine uses, or all where that cannot be seen. One that does not fit the hardware does nothing.
Strings likelyAmong(Os& os, const Strings& modules) {
    const Strings loaded = loadedAmong(os, modules);
    return loaded.empty() ? modules : loaded;
}

/// intel_pstate and amd-pstate are always built in.
Strings frequencyModulesOf(const std::string& driver) {
    if (driver == "scmi") {
        return {"scmi-cpufreq"};
    }
    if (driver == "apple-cpufreq") {
        return {"apple-soc-cpufreq"};
    }
    const Strings namedAlike{"acpi-cpufreq", "cppc_cpufreq", "cpufreq-dt", "powernow-k8", "qcom-cpufreq-hw"};
    return contains(namedAlike, driver) ? Strings{driver} : Strings();
}

} // namespace

Strings profileModulesOf(Os& os) {
    return loadedAmong(os, {"acer_wmi", "alienware_wmi", "amd_pmf", "asus_nb_wmi", "dell_pc", "hp_wmi",
                            "ideapad_laptop", "inspur_platform_profile", "lenovo_wmi_gamezone", "samsung_galaxybook",
                            "surface_platform_profile", "thinkpad_acpi"});
}

Strings modulesBehind(const Keeping& keeping) {
    Strings modules;
    const auto add = [&](const Strings& more) { append(modules, more); };
    const auto writesTo = [&](std::string_view part) {
        return std::ranges::any_of(keeping.lasting.writes,
                                   [&](const LastingWrite& write) { return contains(write.node, part); });
    };
    if (writesTo("/cpufreq/")) {
        add(frequencyModulesOf(keeping.machine.frequencyDriver));
    }
    if (keeping.changesAny({"platform-profile"})) {
        add(profileModulesOf(keeping.os));
    }
    if (keeping.changesAny({"x3d-mode"})) {
        add({"amd_3d_vcache"});
    }
    if (keeping.changesAny({"audio-power-save"})) {
        add({"snd_hda_intel"});
    }
    if (writesTo("/intel-rapl:")) {
        add(likelyAmong(keeping.os, {"intel_rapl_msr", "intel_rapl_tpmi"}));
    }
    if (writesTo("/intel-rapl-mmio:")) {
        // The zone is the first module's, but appears only once the device has its driver.
        add({"processor_thermal_rapl"});
        add(likelyAmong(keeping.os, {"processor_thermal_device_pci", "processor_thermal_device_pci_legacy"}));
    }
    return modules;
}

} // namespace turboscope
