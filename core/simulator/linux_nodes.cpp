#include "knobs/reading/settings_reader.h"
#include "machine/registers.h"
#include "simulator/simulator.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

std::string wholeText(double value) {
    return std::to_string(static_cast<std::uint64_t>(value));
}

/// In low-power the firmware adds a limit of its own, which the RAPL zone does not show.
struct SimulatedPowerLimits {
    double raplW = missing;
    std::string profile = "balanced";

    [[nodiscard]] double bindingW() const { return profile == "low-power" ? std::min(raplW, 15.0) : raplW; }
};

} // namespace

void Simulator::defineLinuxCpu(std::size_t cpu) {
    Silicon::Thread& thread = chip_.threads[cpu];
    const std::string folder = fmt::format("{}/cpu{}/", cpuFolder, cpu);
    const std::size_t first = thread.first ? cpu : cpu - 1;
    define(folder + "topology/physical_package_id", std::to_string(thread.package));
    define(folder + "topology/core_id", std::to_string(thread.core));
    define(folder + "topology/thread_siblings_list",
           fmt::format("{}-{}", first, first + chip_.model.kinds[thread.kind].threads - 1));
    const std::size_t perPackage = chip_.threads.size() / chip_.packages.size();
    const std::size_t firstInPackage = cpu - cpu % perPackage;
    define(folder + "cache/index3/level", "3");
    define(folder + "cache/index3/size", fmt::format("{}K", chip_.model.l3Kib));
    define(folder + "cache/index3/shared_cpu_list",
           fmt::format("{}-{}", firstInPackage, firstInPackage + perPackage - 1));
    define(
        folder + "online", [&thread] { return thread.online ? "1" : "0"; },
        [&thread](const std::string& value) {
            thread.online = value == "1";
            return 0;
        });
    for (std::size_t state = 0; state < chip_.model.idleStates.size(); ++state) {
        const std::string stem = fmt::format("{}cpuidle/state{}/", folder, state);
        define(stem + "name", chip_.model.idleStates[state].name);
        define(stem + "latency", wholeText(chip_.model.idleStates[state].latencyUs));
        define(stem + "residency", wholeText(3 * chip_.model.idleStates[state].latencyUs));
        define(stem + "time", [&thread, state] { return wholeText(thread.stateS.at(state) * 1e6); });
        define(stem + "usage", [&thread, state] { return wholeText(thread.stateEntries.at(state)); });
        define(
            stem + "disable", [&thread, state] { return std::to_string(thread.disabledStates >> state & 1U); },
            [&thread, state](const std::string& value) {
                thread.disabledStates = (thread.disabledStates & ~(1U << state)) | (value == "1" ? 1U : 0U) << state;
                return 0;
            });
    }

    const std::string policy = fmt::format("{}/cpufreq/policy{}/", cpuFolder, cpu);
    // As in the kernel, a limit reads back clamped, and not as it was asked for.
    const auto maxMhz = [this, &thread] { return std::clamp(thread.maxMhz, chip_.model.minMhz, chip_.topMhz(thread)); };
    const auto storeKhz = [](double& mhz) {
        return [&mhz](const std::string& value) {
            mhz = knownOr(parseNumber(value) / 1000, mhz);
            return 0;
        };
    };
    define(policy + "scaling_driver", "intel_pstate");
    define(policy + "base_frequency", wholeText(1000 * chip_.baseMhz(thread)));
    define(policy + "cpuinfo_min_freq", wholeText(1000 * chip_.model.minMhz));
    define(policy + "cpuinfo_max_freq", [this, &thread] { return wholeText(1000 * chip_.topMhz(thread)); });
    define(policy + "scaling_cur_freq", [&thread] { return wholeText(1000 * thread.mhz); });
    define(
        policy + "scaling_max_freq", [maxMhz] { return wholeText(1000 * maxMhz()); }, storeKhz(thread.maxMhz));
    define(
        policy + "scaling_min_freq",
        [this, &thread, maxMhz] { return wholeText(1000 * std::clamp(thread.minMhz, chip_.model.minMhz, maxMhz())); },
        storeKhz(thread.minMhz));
    define(policy + "scaling_available_governors", "performance powersave");
    define(
        policy + "scaling_governor", [&thread] { return thread.governor; },
        [&thread](const std::string& value) {
            thread.governor = value;
            return 0;
        });
    define(policy + "energy_performance_available_preferences",
           "default performance balance_performance balance_power power");
    define(
        policy + "energy_performance_preference",
        [&thread] { return thread.governor == "performance" ? thread.governor : thread.epp; },
        [&thread](const std::string& value) {
            if (thread.governor == "performance") {
                return value == "performance" ? 0 : EBUSY;
            }
            thread.epp = value;
            return 0;
        });
}

void Simulator::defineLinuxTables() {
    // `line` is called for each online CPU.
    const auto eachOnline = [this](auto line) {
        std::string text;
        for (std::size_t cpu = 0; cpu < chip_.threads.size(); ++cpu) {
            text += chip_.threads[cpu].online ? line(cpu, chip_.threads[cpu]) : "";
        }
        return text;
    };
    define(cpuFolder + "/online",
           [eachOnline] { return eachOnline([](auto cpu, auto&) { return std::to_string(cpu) + ','; }); });
    define("/proc/stat", [eachOnline] {
        return eachOnline([](auto cpu, auto& thread) {
            return fmt::format("cpu{} {} 0 0 {} 0 0 0 0\n", cpu, wholeText(100 * thread.busyS),
                               wholeText(100 * thread.idleS));
        });
    });
    define("/proc/interrupts", [eachOnline] {
        return fmt::format("{}\n 40: {} PCI-MSI 0-edge eth0\nLOC: {} Local timer interrupts\n",
                           eachOnline([](auto cpu, auto&) { return fmt::format(" CPU{}", cpu); }),
                           eachOnline([](auto, auto& thread) { return wholeText(thread.deviceInterrupts) + ' '; }),
                           eachOnline([](auto, auto& thread) { return wholeText(thread.timerInterrupts) + ' '; }));
    });
    define("/proc/cpuinfo",
           fmt::format("processor: 0\nvendor_id: GenuineIntel\ncpu family: 6\nmodel: {}\nmodel name: {}\n"
                       "flags: tsc constant_tsc aperfmperf ida\nbogomips: {}",
                       chip_.model.intelModel, chip_.model.brand, 2 * chip_.model.tscMhz()));
    define("/proc/sys/kernel/osrelease", "6.12-simulated");
}

void Simulator::defineLinuxNodes() {
    defineLinuxTables();
    std::array<CpuSet, 2> byKind;
    for (std::size_t cpu = 0; cpu < chip_.threads.size(); ++cpu) {
        defineLinuxCpu(cpu);
        byKind.at(chip_.threads[cpu].kind).insert(static_cast<int>(cpu));
    }
    if (!byKind[1].empty()) {
        define("/sys/devices/cpu_core/cpus", formatCpuList(byKind[0]));
        define("/sys/devices/cpu_atom/cpus", formatCpuList(byKind[1]));
    }
    define(cpuFolder + "/present", fmt::format("0-{}", chip_.threads.size() - 1));
    define(cpuFolder + "/cpuidle/current_driver", "intel_idle");
    define(
        cpuFolder + "/intel_pstate/no_turbo", [this] { return chip_.turbo ? "0" : "1"; },
        [this](const std::string& value) {
            chip_.turbo = value == "0";
            return 0;
        });
    if (chip_.model.kinds.front().threads > 1) {
        define(
            cpuFolder + "/smt/control", [this] { return chip_.threads[1].online ? "on" : "off"; },
            [this](const std::string& value) {
                for (Silicon::Thread& thread : chip_.threads) {
                    thread.online = value == "on" || (thread.first && thread.online);
                }
                return 0;
            });
    }
    define(clocksourceFolder + "available_clocksource", "tsc hpet acpi_pm");
    define(
        clocksourceFolder + "current_clocksource", [this] { return clockOverride_.empty() ? "tsc" : clockOverride_; },
        [this](const std::string& value) {
            clockOverride_ = value;
            return 0;
        });
    define("/dev/cpu_dma_latency", [this] { return wholeText(knownOr(chip_.faults.latencyRequestUs, 2e9)); });
    define("/sys/bus/event_source/devices/msr/type", "10");
    for (const auto& [event, address] :
         {std::pair("tsc", msr::tsc), {"aperf", msr::aperf}, {"mperf", msr::mperf}, {"smi", msr::smiCount}}) {
        define(fmt::format("/sys/bus/event_source/devices/msr/events/{}", event), fmt::format("event={:#x}", address));
    }
    const auto limits = std::make_shared<SimulatedPowerLimits>(SimulatedPowerLimits{chip_.powerLimitW});
    if (!byKind[1].empty()) { // The hybrid model is a laptop.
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
        const std::string sensor = fmt::format("/sys/class/hwmon/hwmon{}/", package);
        define(sensor + "name", "coretemp");
        define(sensor + "temp1_label", fmt::format("Package id {}", package));
        define(sensor + "temp1_input",
               [this, package] { return wholeText(1000 * chip_.packages[package].temperatureC); });
    }
}

} // namespace turboscope
