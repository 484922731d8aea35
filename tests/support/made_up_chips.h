#pragma once

#include "knobs/reading/settings_reader.h"
#include "machine/detect/detect.h"
#include "support/made_up_machine.h"

// Whole machines in the shape that their drivers give. Each CPU is a core of its own.
namespace turboscope::chips {

inline const std::string wholeCapture = "/turboscope/version:1\n/turboscope/end:1\n";

/// Repeats the lines for each CPU of the list, whose number takes the place of "#".
inline std::string onEach(const char* cpus, const std::string& lines) {
    std::string text;
    for (const int cpu : parseCpuList(cpus)) {
        text += replaceAll(lines, "#", std::to_string(cpu));
    }
    return text;
}

inline std::string cores(const char* cpus) {
    return fmt::format("~/online:{}\n", cpus) +
           onEach(cpus, "~/cpu#/topology/physical_package_id:0\n~/cpu#/topology/thread_siblings_list:#\n");
}

/// `files` is a list of NAME:VALUE, divided by semicolons.
inline std::string policy(const char* cpus, const std::string& files) {
    const std::string all = fmt::format("affected_cpus:{};scaling_governor:performance;{}", cpus, files);
    std::string text;
    for (const std::string_view file : words(all, ";")) {
        text += fmt::format("~/cpufreq/policy{}/{}\n", *parseCpuList(cpus).begin(), file);
    }
    return text;
}

inline std::string upTo(int mhz, const char* driver) {
    return fmt::format("scaling_driver:{1};cpuinfo_min_freq:400000;scaling_min_freq:400000;cpuinfo_max_freq:{0}000;"
                       "scaling_max_freq:{0}000;",
                       mhz, driver);
}

inline std::string l3(const char* cpus, int mib) {
    return onEach(cpus, fmt::format("~/cpu#/cache/index3/level:3\n~/cpu#/cache/index3/size:{}K\n"
                                    "~/cpu#/cache/index3/shared_cpu_list:{}\n",
                                    1024 * mib, cpus));
}

inline std::string cppcCores(const char* cpus, int mhz, int highestPerf, int capacity = 1024) {
    return policy(cpus, upTo(mhz, "cppc_cpufreq")) +
           onEach(cpus, fmt::format("~/cpu#/cpu_capacity:{}\n~/cpu#/acpi_cppc/nominal_freq:{}\n"
                                    "~/cpu#/acpi_cppc/nominal_perf:100\n~/cpu#/acpi_cppc/highest_perf:{}\n",
                                    capacity, mhz, highestPerf));
}

inline std::string ampere(int highestPerf = 100) {
    return cores("0-3") + "~/cpufreq/boost:0\n" + cppcCores("0-3", 3000, highestPerf) + wholeCapture;
}

inline std::string gb10() {
    return cores("0-4") + cppcCores("0", 2808, 100, 718) + cppcCores("1", 3900, 100, 997) +
           cppcCores("2", 2808, 100, 731) + cppcCores("3", 3900, 100, 1017) + cppcCores("4", 3900, 100) + wholeCapture;
}

/// As a paste; from Linux 6.15 it has the boost files.
inline std::string pi5() {
    return cores("0-3") + "~/cpufreq/boost:0\n" +
           policy("0-3", upTo(2400, "cpufreq-dt") + "scaling_available_frequencies:400000 1500000 2400000;boost:0");
}

/// Only its prime core, CPU 2, has a boost level.
inline std::string snapdragon(bool boost, int capKhz) {
    return cores("0-2") + fmt::format("~/cpufreq/boost:{:d}\n", boost) + onEach("0-1", "~/cpu#/cpu_capacity:326\n") +
           "~/cpu2/cpu_capacity:1024\n" +
           policy("0-1", upTo(2016, "qcom-cpufreq-hw") + "scaling_available_frequencies:400000 2016000;boost:0") +
           policy("2", fmt::format("scaling_driver:qcom-cpufreq-hw;cpuinfo_min_freq:595200;scaling_min_freq:595200;"
                                   "cpuinfo_max_freq:3187200;scaling_max_freq:{};boost:{:d};"
                                   "scaling_available_frequencies:595200 2956800;scaling_boost_frequencies:3187200",
                                   capKhz, boost)) +
           wholeCapture;
}

inline std::string intel(int family, int model, const char* cpus) {
    return cpuinfoOf("GenuineIntel", family, model, "aperfmperf ida hwp pts") + cores(cpus) +
           "~/intel_pstate/no_turbo:0\n~/intel_pstate/max_perf_pct:100\n/sys/class/hwmon/hwmon0/name:coretemp\n"
           "/sys/class/hwmon/hwmon0/temp1_crit:105000\n";
}

inline std::string intelCores(const char* cpus, int baseMhz, int maxMhz) {
    return policy(cpus, upTo(maxMhz, "intel_pstate") + fmt::format("base_frequency:{}000", baseMhz));
}

/// Its P-cores really have a base of 2700 MHz and a top of 5400 MHz.
inline std::string arrowLakeHx(bool registers, int listedMhz = 3900) {
    return intel(6, 0xC6, "0-3") + "/sys/devices/cpu_core/cpus:0-1\n/sys/devices/cpu_atom/cpus:2-3\n" +
           intelCores("0-1", 2000, listedMhz) + intelCores("2-3", 2100, 4600) +
           (registers ? "msr 0 0x1ad 0x3636\nmsr 0 0x648 0x1b\nmsr 0 0x650 0x2e2e\nmsr 0 0x771 0x11a203d\n" : "");
}

/// The firmware ranks the first die, which has the V-Cache, above the second.
inline std::string ryzen7950x3d() {
    const auto die = [](const char* cpus, int ranking) {
        return policy(cpus, upTo(5759, "amd-pstate-epp") + fmt::format("amd_pstate_prefcore_ranking:{}", ranking));
    };
    return cpuinfoOf("AuthenticAMD", 0x19, 0x61, "cpb") + "/proc/cpuinfo:model name : AMD Ryzen 9 7950X3D\n" +
           cores("0-15") + die("0-7", 236) + die("8-15", 196) + onEach("0-15", "~/cpu#/acpi_cppc/nominal_freq:4201\n");
}

/// Sixteen like cores, of which the first ranks highest. `listedMhz` is the kernel's estimate of their top.
inline std::string ryzen(const std::string& model, int baseMhz, int listedMhz, const char* flags = "cpb") {
    const auto ranked = [&](const char* cpus, int ranking) {
        return policy(cpus, upTo(listedMhz, "amd-pstate-epp") + fmt::format("amd_pstate_prefcore_ranking:{}", ranking));
    };
    return cpuinfoOf("AuthenticAMD", 0x19, 0x61, flags) + "/proc/cpuinfo:model name : AMD " + model + '\n' +
           cores("0-15") + ranked("0", 236) + ranked("1-15", 196) +
           onEach("0-15", fmt::format("~/cpu#/acpi_cppc/nominal_freq:{}\n", baseMhz));
}

struct Detected {
    explicit Detected(const std::string& text)
        : os(text), machine(detectMachine(os)), settings(readSettings(os, machine)) {}

    MadeUpMachine os;
    Machine machine;
    Settings settings;
};

} // namespace turboscope::chips
