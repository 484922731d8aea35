#include "simulator/simulator.h"

#include <fmt/format.h>

#include <bit>

namespace turboscope {
namespace {

/// What a write to cx_lowest does: it bars the deeper states, and zeroes the counts.
int limitDepth(Silicon::Thread& thread, const std::string& value) {
    const auto depth = lowerCase(value) == "cmax" ? 8 : parseUnsigned(value.substr(value.empty() ? 0 : 1)).value_or(0);
    if (depth < 1 || depth > 8) {
        return EINVAL;
    }
    thread.disabledStates = ~0U << depth;
    thread.stateEntries = {};
    return 0;
}

} // namespace

void Simulator::defineFreeBsdCpu(std::size_t cpu) {
    Silicon::Thread& thread = chip_.threads[cpu];
    const std::string stem = fmt::format("dev.cpu.{}.", cpu);
    limitDepth(thread, "C1"); // FreeBSD's default.
    define(stem + "cx_supported", "C1/1/3 C2/3/205 C3/3/245");
    define(
        stem + "cx_lowest", [&thread] { return fmt::format("C{}", std::countr_zero(thread.disabledStates)); },
        [&thread](const std::string& value) { return limitDepth(thread, value); });
    define(stem + "cx_usage_counters", [&thread] {
        return fmt::format("{:.0f} {:.0f} {:.0f}", thread.stateEntries[0], thread.stateEntries[1],
                           thread.stateEntries[2]);
    });
    define(stem + "temperature",
           [this, &thread] { return fmt::format("{:.1f}C", chip_.packages[0].temperatureC + 4 * thread.busy); });
    const int id = static_cast<int>(cpu);
    defineCpuid(id, 0, 0, {0xB, 0x756E6547, 0, 0});
    defineCpuid(id, 1, 0, {0x20652, 0, 0, 0x10});
    // The L3 cache has 16 ways of 64-byte lines, so each set holds 1 KiB.
    defineCpuid(id, 4, 3, {0x63, 15U << 22U | 63U, static_cast<std::uint32_t>(chip_.model.l3Kib - 1), 0});
    defineCpuid(id, 6, 0, {7, 2, 1, 0});
}

void Simulator::defineFreeBsdNodes() {
    std::string groups;
    std::string interruptNames;
    for (std::size_t cpu = 0; cpu < chip_.threads.size(); ++cpu) {
        defineFreeBsdCpu(cpu);
        interruptNames += fmt::format("cpu{}:timer", cpu) + '\0';
        if (chip_.threads[cpu].first) {
            groups +=
                fmt::format(R"(<group level="2"><cpu count="2">{}, {}</cpu><flags><flag name="SMT"/></flags></group>)",
                            cpu, cpu + 1);
        }
    }
    define(
        "kern.sched.topology_spec",
        fmt::format(
            R"(<groups><group cache-level="3"><cpu count="4">0, 1, 2, 3</cpu><children>{}</children></group></groups>)",
            groups));
    define("hw.intrnames", interruptNames);
    const auto eachCpu = [this](auto fields) {
        return [this, fields] {
            std::string text;
            for (const Silicon::Thread& thread : chip_.threads) {
                text += fields(thread);
            }
            return text;
        };
    };
    define("hw.intrcnt", eachCpu([](auto& thread) {
               const auto count = static_cast<unsigned long>(thread.timerInterrupts);
               const auto bytes = std::bit_cast<std::array<char, sizeof count>>(count);
               return std::string(bytes.begin(), bytes.end());
           }));
    define("kern.cp_times", eachCpu([](auto& thread) {
               return fmt::format("{:.0f} 0 0 0 {:.0f} ", 127 * thread.busyS, 127 * thread.idleS);
           }));
    define("hw.model", chip_.model.brand);
    define("kern.osrelease", "14-simulated");
    define("kern.hz", "1000");
    define("machdep.idle", "acpi");
    define("machdep.tsc_freq", fmt::format("{:.0f}", chip_.model.tscMhz() * 1e6));
    define("dev.cpufreq.0.freq_driver", "est0");
    define("dev.cpu.0.freq_levels",
           "3201/73000 3200/73000 3067/68000 2933/63000 2667/54000 2400/46000 2000/35000 1600/26000 1200/19000");
    define(
        "dev.cpu.0.freq", [this] { return fmt::format("{:.0f}", chip_.turbo ? 3201 : chip_.threads[0].maxMhz); },
        [this](const std::string& value) {
            chip_.turbo = parseNumber(value) > 3200;
            for (Silicon::Thread& thread : chip_.threads) {
                thread.maxMhz = chip_.turbo ? 1e9 : parseNumber(value);
            }
            return 0;
        });
    // Devices, as FreeBSD leaves them.
    define("dev.re.0.%desc", "RealTek 8168/8111 B/C/CP/D/DP/E/F/G PCIe Gigabit Ethernet");
    define("dev.ahci.0.%desc", "Intel Ibex Peak AHCI SATA controller");
    define("kern.disks", "ada0");
    define("hw.pci.do_power_nodriver", "0");
    define("kern.timecounter.choice", "ACPI-fast(900) HPET(950) TSC-low(1000) dummy(-1000000)");
    define("kern.eventtimer.choice", "LAPIC(600) HPET(550) i8254(100)");
    for (const auto& [name, value] : {std::pair("kern.timecounter.hardware", "TSC-low"),
                                      {"kern.eventtimer.timer", "LAPIC"},
                                      {"kern.eventtimer.periodic", "0"},
                                      {"kern.eventtimer.idletick", "0"},
                                      {"kern.sched.balance", "1"},
                                      {"kern.sched.preempt_thresh", "80"}}) {
        defineWritable(name, value);
    }
}

} // namespace turboscope
