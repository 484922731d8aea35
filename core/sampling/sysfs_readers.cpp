#include "sampling/readers.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

class CpuidleReader : public CounterReader {
public:
    CpuidleReader(Os& os, const Machine& machine) {
        for (const Cpu& cpu : machine.cpus) {
            if (!cpu.online) {
                continue;
            }
            OneCpu& entry = cpus_.emplace_back();
            entry.id = cpu.id;
            for (std::size_t depth = 0; depth < cpu.idleStates.size(); ++depth) {
                const Strings& names = machine.idleStates;
                const std::size_t slot = std::ranges::find(names, cpu.idleStates[depth].name) - names.begin();
                const std::string folder = fmt::format("{}/cpu{}/cpuidle/state{}/", cpuFolder, cpu.id, depth);
                // Polling is no sleep, so it is left out of the misses as it is out of the wake-ups.
                const bool neverShallow = depth + 1 == cpu.idleStates.size() || cpu.idleStates[depth].name == "POLL";
                if (slot < maxIdleStates) {
                    entry.states.push_back({slot, os.open(folder + "time"), os.open(folder + "usage"),
                                            depth == 0 ? nullptr : os.open(folder + "above"),
                                            neverShallow ? nullptr : os.open(folder + "below")});
                    entry.countsMisses = entry.countsMisses || entry.states.back().above || entry.states.back().below;
                    entry.resting = os.text(folder + "disable") == "1" ? entry.resting : RestingState(slot);
                }
            }
        }
    }

    void read(Counters& counters) override {
        for (OneCpu& entry : cpus_) {
            CpuCounters& cpu = counters.cpus[entry.id];
            double tooDeep = 0;
            double tooShallow = 0;
            for (State& state : entry.states) {
                state.read();
                cpu.stateEntries[state.slot] = state.entries;
                cpu.stateS[state.slot] = state.timeS;
                tooDeep += state.tooDeep;
                tooShallow += state.tooShallow;
            }
            cpu.tooDeepEntries = entry.countsMisses ? tooDeep : missing;
            cpu.tooShallowEntries = entry.countsMisses ? tooShallow : missing;
            entry.resting.update(cpu);
        }
    }

private:
    struct State {
        std::size_t slot;
        std::unique_ptr<Node> time;
        std::unique_ptr<Node> usage;
        std::unique_ptr<Node> above; ///< Null for the shallowest state, which cannot be too deep.
        std::unique_ptr<Node> below; ///< Null for the deepest, and for POLL.
        double entries = missing;
        double timeS = missing;
        double tooDeep = 0;
        double tooShallow = 0;

        /// Linux's cpuidle_enter_state counts an entry as too deep, as too shallow or as neither. So a state that was
        /// not entered needs one read, and `below` needs none if `above` accounts for every entry.
        void read() {
            const double before = std::exchange(entries, readNumber(usage.get()));
            if (entries == before) {
                return;
            }
            timeS = readNumber(time.get()) / 1e6;
            const double tooDeepBefore = std::exchange(tooDeep, above ? readNumber(above.get()) : 0);
            if (below && tooDeep - tooDeepBefore != entries - before) {
                tooShallow = readNumber(below.get());
            }
        }
    };
    struct OneCpu {
        int id = 0;
        std::vector<State> states;
        RestingState resting;
        bool countsMisses = false; ///< Linux does from 5.0 on.
    };
    std::vector<OneCpu> cpus_;
};

/// The kernel's own measurement of each policy's first CPU. It is sound only on a busy CPU, so no other is read.
class KernelClockReader : public CounterReader {
public:
    KernelClockReader(Os& os, const Machine& machine) {
        const CpuSet tickless = os.cpuList(cpuFolder + "/nohz_full"); // The measurement needs the tick.
        for (const FrequencyPolicy& policy : machine.policies) {
            auto clock = os.open(policy.folder + "cpuinfo_avg_freq");
            clock = clock ? std::move(clock) : os.open(policy.folder + "scaling_cur_freq");
            if (clock && !tickless.contains(*policy.cpus.begin())) {
                cpus_.push_back({*policy.cpus.begin(), std::move(clock), os.open(policy.folder + "scaling_min_freq")});
            }
        }
    }

    [[nodiscard]] bool empty() const { return cpus_.empty(); }

    void read(Counters& counters) override {
        for (OneCpu& entry : cpus_) {
            CpuCounters& cpu = counters.cpus[entry.id];
            const double busyTicks = cpu.busyTicks - std::exchange(entry.busyTicks, cpu.busyTicks);
            const double idleTicks = cpu.idleTicks - std::exchange(entry.idleTicks, cpu.idleTicks);
            if (!(busyTicks < idleTicks)) {
                cpu.kernelMhz = readNumber(entry.clock.get()) / 1000;
                cpu.floorMhz = idleTicks == 0 ? missing : readNumber(entry.floor.get()) / 1000;
            }
        }
    }

private:
    struct OneCpu {
        int id;
        std::unique_ptr<Node> clock;
        std::unique_ptr<Node> floor;
        double busyTicks = missing;
        double idleTicks = missing;
    };
    std::vector<OneCpu> cpus_;
};

/// "Package id 0" or "Core 4" gives the number.
int numberInLabel(std::string_view label) {
    return static_cast<int>(parseUnsigned(label.substr(label.rfind(' ') + 1)).value_or(0));
}

std::map<std::string, std::string> labelledInputs(Os& os, const std::string& folder) {
    std::map<std::string, std::string> inputs;
    for (const std::string& file : os.list(folder)) {
        if (file.starts_with("temp") && file.ends_with("_input")) {
            const std::string path = fmt::format("{}/{}", folder, file);
            inputs.emplace(os.text(replaceAll(path, "_input", "_label")), path);
        }
    }
    return inputs;
}

void addCoretemp(Os& os, const Machine& machine, const std::string& folder, int package, const CpuSet& cpus,
                 GaugeReader& reader) {
    const auto inputs = labelledInputs(os, folder);
    for (const auto& [label, path] : inputs) {
        package = label.starts_with("P") ? numberInLabel(label) : package; // "Package id", once "Physical id".
    }
    std::map<int, CpuSet> threadsByCore;
    for (const Cpu& cpu : machine.cpus) {
        if (cpu.online && cpu.package == package) {
            threadsByCore[cpu.core].insert(cpu.id);
        }
    }
    for (const auto& [label, path] : inputs) {
        if (threadsByCore.empty()) {
            break;
        }
        const bool isCore = label.starts_with("Core");
        // The driver reads the package's sensor on the package's first CPU.
        const CpuSet threads = isCore ? threadsByCore[numberInLabel(label)] : threadsByCore.begin()->second;
        if (!without(threads, cpus).empty()) {
            continue;
        }
        if (isCore) {
            reader.add(os.open(path), threads, &CpuCounters::temperatureC, 1000);
        } else {
            reader.addForPackage(os.open(path), package, 1000);
        }
    }
}

} // namespace

ReaderPtr openCpuidle(Os& os, const Machine& machine) {
    return machine.idleStates.empty() ? nullptr : std::make_unique<CpuidleReader>(os, machine);
}

bool kernelMeasuresClock(Os& os, const Machine& machine) {
    if (machine.platform != Platform::Linux || machine.policies.empty()) {
        return false;
    }
    // Only the version tells, since the file looks the same either way. Before 5.19 a read could sleep for 10 ms.
    const bool recent = kernelVersion(machine).value_or(std::pair(5, 19)) >= std::pair(5, 19);
    return (machine.identity.has("aperfmperf") && recent) ||
           os.open(machine.policies.front().folder + "cpuinfo_avg_freq");
}

ReaderPtr openKernelClock(Os& os, const Machine& machine) {
    auto reader = std::make_unique<KernelClockReader>(os, machine);
    return reader->empty() ? nullptr : std::move(reader);
}

ReaderPtr openCpufreq(Os& os, const Machine& machine) {
    auto reader = std::make_unique<GaugeReader>();
    // With APERF/MPERF, scaling_cur_freq is sometimes a measurement and sometimes a request, and does not say which.
    if (!machine.identity.has("aperfmperf")) {
        for (const FrequencyPolicy& policy : machine.policies) {
            reader->add(os.open(policy.folder + "scaling_cur_freq"), policy.cpus, &CpuCounters::requestedMhz, 1000);
        }
    }
    return GaugeReader::ifAny(std::move(reader));
}

ReaderPtr openThrottleCounts(Os& os, const Machine& machine) {
    auto reader = std::make_unique<GaugeReader>();
    const auto openCount = [&](const CpuSet& cpus, std::string_view level) {
        return os.open(fmt::format("{}/cpu{}/thermal_throttle/{}_throttle_count", cpuFolder, *cpus.begin(), level));
    };
    std::map<int, CpuSet> packages;
    for (const CpuSet& core : machine.cores()) {
        reader->add(openCount(core, "core"), core, &CpuCounters::throttleEvents, 1);
        packages[machine.find(*core.begin())->package].insert(core.begin(), core.end());
    }
    // The package has a sensor and a count of its own: see Linux's drivers/thermal/intel/therm_throt.c.
    for (const auto& [package, cpus] : packages) {
        reader->add(openCount(cpus, "package"), cpus, &CpuCounters::packageThrottleEvents, 1);
    }
    return GaugeReader::ifAny(std::move(reader));
}

ReaderPtr openHwmon(Os& os, const Machine& machine, const CpuSet& cpus) {
    auto reader = std::make_unique<GaugeReader>();
    std::map<std::string, int> devicesSeen;
    Strings devices = os.list("/sys/class/hwmon");
    std::ranges::stable_sort(devices, [](const auto& a, const auto& b) { return a.size() < b.size(); });
    for (const std::string& device : devices) {
        const std::string folder = "/sys/class/hwmon/" + device;
        const std::string name = os.text(folder + "/name");
        const int ordinal = devicesSeen[name]++;
        if (name == "coretemp") {
            addCoretemp(os, machine, folder, ordinal, cpus, *reader);
        } else if (name == "k10temp" || name == "zenpower" || name == "cpu_thermal" || name == "soc_thermal") {
            // Tctl carries an offset on some parts. Early Zen has a device for each die.
            const auto inputs = labelledInputs(os, folder);
            const std::string path = inputs.contains("Tdie") ? inputs.at("Tdie") : folder + "/temp1_input";
            const int packages = std::max(static_cast<int>(machine.packageCount()), 1);
            const auto alike = std::ranges::count_if(devices, [&](const std::string& other) {
                return os.text(fmt::format("/sys/class/hwmon/{}/name", other)) == name;
            });
            reader->addForPackage(os.open(path), ordinal * packages / static_cast<int>(alike), 1000);
        }
    }
    return GaugeReader::ifAny(std::move(reader));
}

} // namespace turboscope
