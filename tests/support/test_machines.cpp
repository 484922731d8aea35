#include "support/test_machines.h"

namespace turboscope {

LinuxBox::LinuxBox(const std::string& driver) : table_(driver == "acpi-cpufreq") {
    define(cpuFolder + "/present", "0-1");
    define(cpuFolder + "/online", "0-1");
    define(
        cpuFolder + "/cpufreq/boost", [this] { return boost_ ? "1" : "0"; },
        [this](const std::string& value) {
            boost_ = value == "1";
            if (!table_) {
                requestKhz.fill(topKhz()); // amd-pstate writes over the user's request.
            }
            return 0;
        });
    definePolicy(0, driver);
    definePolicy(1, driver);
}

double LinuxBox::topKhz() const {
    if (table_) {
        return 3001000;
    }
    return boost_ ? 4500000 : 3000000;
}

void LinuxBox::definePolicy(int cpu, const std::string& driver) {
    define(policyNode(cpu, "scaling_driver"), driver);
    define(policyNode(cpu, "cpuinfo_min_freq"), "800000");
    define(policyNode(cpu, "cpuinfo_max_freq"), [this] { return formatFixed(topKhz(), 0); });
    define(
        policyNode(cpu, "scaling_max_freq"),
        [this, cpu] {
            return formatFixed(std::min({requestKhz.at(cpu), heatKhz, topKhz()}), 0);
        },
        [this, cpu](const std::string& value) {
            requestKhz.at(cpu) = parseNumber(value);
            return 0;
        });
    defineWritable(policyNode(cpu, "scaling_min_freq"), "800000");
    defineWritable(policyNode(cpu, "scaling_governor"), table_ ? "schedutil" : "powersave");
    define(policyNode(cpu, "scaling_available_governors"),
           table_ ? "userspace powersave performance schedutil" : "performance powersave");
    if (table_) {
        define(policyNode(cpu, "scaling_available_frequencies"), "3001000 3000000 2200000 1500000 800000");
    } else {
        define(policyNode(cpu, "amd_pstate_max_freq"), "4500000");
        define(fmt::format("{}/cpu{}/acpi_cppc/nominal_freq", cpuFolder, cpu), "3000");
        defineWritable(policyNode(cpu, "energy_performance_preference"), "balance_performance");
    }
}

HwpBox::HwpBox() : WithWriteLog(Platform::FreeBsd) {
    define("hw.ncpu", "2");
    define("dev.cpufreq.0.freq_driver", "hwpstate_intel0");
    define("dev.cpu.0.freq_levels", "2592/-1");
    for (const int cpu : {0, 1}) {
        define(fmt::format("dev.cpu.{}.freq", cpu), [] {
            ADD_FAILURE() << "a read of freq stalls the CPU and zeroes its counters";
            return "2592";
        });
        define(fmt::format("dev.cpu.{}.cx_supported", cpu), "C1/1/1 C2/2/151 C3/3/1034");
        defineWritable(fmt::format("dev.cpu.{}.cx_lowest", cpu), "C8");
        defineWritable(fmt::format("dev.hwpstate_intel.{}.epp", cpu), "50");
    }
}

} // namespace turboscope
