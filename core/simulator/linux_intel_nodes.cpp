#include "knobs/reading/settings_reader.h"
#include "machine/counter_terms.h"
#include "os/msr.h"
#include "simulator/node_text.h"
#include "simulator/simulator.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// In low-power the firmware adds a limit of its own, which the RAPL zone does not show.
struct SimulatedPowerLimits {
    double raplW = missing;
    std::string profile = "balanced";

    [[nodiscard]] double bindingW() const { return profile == "low-power" ? std::min(raplW, 15.0) : raplW; }
};

} // namespace

void Simulator::defineIntelDrivers() {
    std::array<CpuSet, 2> byKind;
    for (std::size_t cpu = 0; cpu < chip_.threads.size(); ++cpu) {
        const std::string policy = fmt::format("{}/cpufreq/policy{}/", cpuFolder, cpu);
        define(policy + "scaling_driver", "intel_pstate");
        define(policy + "base_frequency", wholeText(1000 * chip_.baseMhz(chip_.threads[cpu])));
        byKind.at(chip_.threads[cpu].kind).insert(static_cast<int>(cpu));
    }
    if (!byKind[1].empty()) {
        define("/sys/devices/cpu_core/cpus", formatCpuList(byKind[0]));
        define("/sys/devices/cpu_atom/cpus", formatCpuList(byKind[1]));
    }
    define(cpuFolder + "/cpuidle/current_driver", "intel_idle");
    define(
        cpuFolder + "/intel_pstate/no_turbo", [this] { return chip_.turbo ? "0" : "1"; },
        [this](const std::string& value) {
            chip_.turbo = value == "0";
            return 0;
        });
}

void Simulator::defineIntelPackageStates() {
    const std::string pmu = "/sys/bus/event_source/devices/cstate_pkg/";
    define(pmu + "type", "11");
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        if (contains(chip_.model.packageStates.depths, reachedPackageStates.at(i))) {
            define(fmt::format("{}events/c{}-residency", pmu, reachedPackageStates.at(i)),
                   fmt::format("event={:#x}", msr::packageResidencies.at(i)));
        }
    }
}

void Simulator::defineIntelPowerLimits() {
    const auto limits = std::make_shared<SimulatedPowerLimits>(SimulatedPowerLimits{chip_.powerLimitW});
    if (chip_.model.isLaptop) {
        define("/sys/firmware/acpi/platform_profile_choices", "low-power balanced performance");
        define(
            "/sys/firmware/acpi/platform_profile", [limits] { return limits->profile; },
            [this, limits](const std::string& value) {
                limits->profile = value;
                chip_.powerLimitW = limits->bindingW();
                return 0;
            });
    }
    for (std::size_t package = 0; package < chip_.packages.size(); ++package) {
        const std::string zone = fmt::format("/sys/class/powercap/intel-rapl:{}/", package);
        define(zone + "name", fmt::format("package-{}", package));
        define(zone + "constraint_0_name", "long_term");
        define(
            zone + "constraint_0_power_limit_uw", [limits] { return wholeText(limits->raplW * 1e6); },
            [this, limits](const std::string& value) {
                limits->raplW = parseNumber(value) / 1e6;
                chip_.powerLimitW = limits->bindingW();
                return 0;
            });
        if (!chip_.model.life) {
            continue;
        }
        define(zone + "constraint_0_max_power_uw", wholeText(chip_.model.powerLimitW * 1e6));
        define(zone + "constraint_0_time_window_us",
               [this] { return wholeText(chip_.model.life->body.averagingS * 1e6); });
        define(zone + "constraint_1_name", "short_term");
        define(
            zone + "constraint_1_power_limit_uw", [this] { return wholeText(chip_.shortTermLimitW * 1e6); },
            [this](const std::string& value) {
                chip_.shortTermLimitW = knownOr(parseNumber(value) / 1e6, chip_.shortTermLimitW);
                return 0;
            });
    }
}

void Simulator::defineIntelSensors() {
    const auto sensor = [](std::size_t package) { return fmt::format("/sys/class/hwmon/hwmon{}/", package); };
    for (std::size_t package = 0; package < chip_.packages.size(); ++package) {
        define(sensor(package) + "name", "coretemp");
        define(sensor(package) + "temp1_label", fmt::format("Package id {}", package));
        define(sensor(package) + "temp1_input",
               [this, package] { return wholeText(1000 * chip_.packages[package].temperatureC); });
        if (chip_.model.life) {
            define(sensor(package) + "temp1_crit", wholeText(1000 * chip_.model.life->body.throttleC));
        }
    }
    for (std::size_t cpu = 0; chip_.model.life && cpu < chip_.threads.size(); ++cpu) {
        if (const Silicon::Thread& thread = chip_.threads[cpu]; thread.first) {
            const std::string stem = fmt::format("{}temp{}_", sensor(thread.package), thread.core + 2);
            define(stem + "label", fmt::format("Core {}", thread.core));
            define(stem + "input", [this, cpu] { return wholeText(1000 * std::round(chip_.coreTemperatureC(cpu))); });
        }
    }
}

} // namespace turboscope
