#include "knobs/reading/settings_reader.h"
#include "machine/registers.h"
#include "simulator/node_text.h"
#include "simulator/silicon_registers.h"
#include "simulator/simulator.h"

#include <fmt/format.h>

namespace turboscope {

void Simulator::defineLinuxCaches(std::size_t cpu) {
    const Silicon::Thread& thread = chip_.threads[cpu];
    const SimulatedModel::Kind& kind = chip_.model.kinds[thread.kind];
    const std::string folder = fmt::format("{}/cpu{}/", cpuFolder, cpu);
    const auto defineCache = [&](int level, int kib, std::size_t first, std::size_t count) {
        const std::string stem = fmt::format("{}cache/index{}/", folder, level);
        const std::string sharing = fmt::format("{}-{}", first, first + count - 1);
        define(stem + "level", std::to_string(level));
        define(stem + "size", fmt::format("{}K", kib));
        define(stem + "shared_cpu_list", sharing);
        return sharing;
    };
    const std::size_t perPackage = chip_.threads.size() / chip_.packages.size();
    const std::size_t firstInPackage = cpu - cpu % perPackage;
    std::size_t firstOfKind = firstInPackage;
    for (const SimulatedModel::Kind& earlier : std::span(chip_.model.kinds).first(thread.kind)) {
        firstOfKind += earlier.coresPerPackage * earlier.threads;
    }
    if (kind.ownL3Kib > 0) {
        defineCache(3, kind.ownL3Kib, firstOfKind, kind.coresPerPackage * kind.threads);
    } else {
        defineCache(3, chip_.model.l3Kib, firstInPackage, perPackage);
    }
    if (kind.l2Kib > 0) {
        const std::size_t perCluster = kind.coresPerL2 * kind.threads;
        const std::size_t first = cpu - (cpu - firstOfKind) % perCluster;
        define(folder + "topology/cluster_cpus_list", defineCache(2, kind.l2Kib, first, perCluster));
        define(folder + "topology/cluster_id", std::to_string(first));
    }
}

void Simulator::defineLinuxCpu(std::size_t cpu) {
    Silicon::Thread& thread = chip_.threads[cpu];
    const std::string folder = fmt::format("{}/cpu{}/", cpuFolder, cpu);
    const std::size_t first = thread.first ? cpu : cpu - 1;
    define(folder + "topology/physical_package_id", std::to_string(thread.package));
    define(folder + "topology/core_id", std::to_string(thread.core));
    define(folder + "topology/thread_siblings_list",
           fmt::format("{}-{}", first, first + chip_.model.kinds[thread.kind].threads - 1));
    define(
        folder + "online", [&thread] { return thread.online ? "1" : "0"; },
        [&thread](const std::string& value) {
            thread.online = value == "1";
            return 0;
        });
    for (std::size_t state = 0; state < chip_.model.idleStates.size(); ++state) {
        const std::string stem = fmt::format("{}cpuidle/state{}/", folder, state);
        define(stem + "name", chip_.model.idleStates[state].name);
        define(stem + "desc", chip_.model.idleStates[state].description);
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
}

void Simulator::defineLinuxPolicy(std::size_t cpu) {
    Silicon::Thread& thread = chip_.threads[cpu];
    const std::string policy = fmt::format("{}/cpufreq/policy{}/", cpuFolder, cpu);
    // amd-pstate lists the best core's top for every core, on either die.
    const double listedMhz = chip_.model.isAmd ? chip_.model.highestMhz() : thread.turboMhz;
    const auto topMhz = [this, &thread, listedMhz] { return chip_.turbo ? listedMhz : chip_.baseMhz(thread); };
    // As in the kernel, a limit reads back clamped, and not as it was asked for.
    const auto maxMhz = [this, &thread, topMhz] { return std::clamp(thread.maxMhz, chip_.model.minMhz, topMhz()); };
    const auto storeKhz = [](double& mhz) {
        return [&mhz](const std::string& value) {
            mhz = knownOr(parseNumber(value) / 1000, mhz);
            return 0;
        };
    };
    define(policy + "cpuinfo_min_freq", wholeText(1000 * chip_.model.minMhz));
    define(policy + "cpuinfo_max_freq", [topMhz] { return wholeText(1000 * topMhz()); });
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
    const bool amd = chip_.model.isAmd;
    define("/proc/cpuinfo", fmt::format("processor: 0\nvendor_id: {}\ncpu family: {}\nmodel: {}\nmodel name: {}\n"
                                        "flags: tsc constant_tsc aperfmperf {}\nbogomips: {}",
                                        amd ? "AuthenticAMD" : "GenuineIntel", amd ? 0x19 : 6, chip_.model.modelNumber,
                                        chip_.model.brand, amd ? "cpb rapl cppc" : "ida", 2 * chip_.model.tscMhz()));
    define("/proc/sys/kernel/osrelease", "6.12-simulated");
}

void Simulator::defineLinuxNodes() {
    defineLinuxTables();
    for (std::size_t cpu = 0; cpu < chip_.threads.size(); ++cpu) {
        defineLinuxCpu(cpu);
        defineLinuxCaches(cpu);
        defineLinuxPolicy(cpu);
    }
    define(cpuFolder + "/present", fmt::format("0-{}", chip_.threads.size() - 1));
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
        if (readRegister(chip_, 0, address)) {
            define(fmt::format("/sys/bus/event_source/devices/msr/events/{}", event),
                   fmt::format("event={:#x}", address));
        }
    }
    if (chip_.model.isAmd) {
        defineAmdDrivers();
    } else {
        defineIntelDrivers();
        defineIntelPackageStates();
        defineIntelPowerLimits();
        defineIntelSensors();
    }
}

} // namespace turboscope
