#include "sampling/readers.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

class CpTimesReader : public CounterReader {
public:
    CpTimesReader(std::unique_ptr<Node> node, CpuSet cpus) : node_(std::move(node)), cpus_(std::move(cpus)) {}

    void read(Counters& counters) override {
        std::string_view text = node_->read().value_or("");
        const auto next = [&] { return parseNumber(takeWord(text)); };
        // There may be more rows than CPUs.
        for (int id = 0; static_cast<std::size_t>(id) < counters.cpus.size(); ++id) {
            CpuCounters& cpu = counters.cpus[id];
            cpu.online = cpus_.contains(id);
            cpu.busyTicks = next() + next() + next() + next(); // User, nice, system and interrupt.
            cpu.idleTicks = next();
        }
    }

private:
    std::unique_ptr<Node> node_;
    CpuSet cpus_;
};

class InterruptCountReader : public CounterReader {
public:
    InterruptCountReader(std::unique_ptr<Node> counts, std::string_view names) : counts_(std::move(counts)) {
        for (std::string_view name : words(names, "\n")) {
            const std::string_view owner = takeUntil(name, ':'); // "cpu0:timer"; a device's count has no CPU.
            slots_.push_back({owner.starts_with("cpu") ? parseUnsigned(owner.substr(3)).value_or(maxCpus) : maxCpus,
                              trim(name) == "timer" || contains(name, "hardclock")});
        }
    }

    void read(Counters& counters) override {
        std::string_view text = counts_->read().value_or("");
        for (const Slot& slot : slots_) {
            const double count = parseNumber(takeWord(text));
            if (slot.cpu < counters.cpus.size()) {
                CpuCounters& cpu = counters.cpus[slot.cpu];
                double& kind = slot.timer ? cpu.timerInterrupts : cpu.ipis;
                kind = knownOr(kind, 0) + count;
                cpu.interrupts = knownOr(cpu.interrupts, 0) + count;
            }
        }
    }

private:
    struct Slot {
        std::size_t cpu;
        bool timer;
    };
    std::unique_ptr<Node> counts_;
    std::vector<Slot> slots_;
};

class CxReader : public CounterReader {
public:
    CxReader(Os& os, const Machine& machine) {
        for (const Cpu& cpu : machine.cpus) {
            OneCpu& entry = cpus_.emplace_back();
            entry.id = cpu.id;
            entry.entries = os.open(fmt::format("dev.cpu.{}.cx_usage_counters", cpu.id));
            entry.durations = os.open(fmt::format("dev.cpu.{}.cx_duration_counters", cpu.id));
            for (const IdleState& state : cpu.idleStates) {
                // acpi_cpu_idle in sys/dev/acpica/acpi_cpu.c times the states of type 3 by another clock.
                entry.unitsPerS.push_back(state.acpiType == 3 ? 1e6 : 1048576);
            }
        }
    }

    void read(Counters& counters) override {
        for (OneCpu& entry : cpus_) {
            CpuCounters& cpu = counters.cpus[entry.id];
            std::string_view entries = entry.entries ? entry.entries->read().value_or("") : "";
            std::string_view durations = entry.durations ? entry.durations->read().value_or("") : "";
            for (std::size_t i = 0; i < entry.unitsPerS.size(); ++i) {
                cpu.stateEntries[i] = parseNumber(takeWord(entries));
                cpu.stateS[i] = parseNumber(takeWord(durations)) / entry.unitsPerS[i];
            }
            entry.resting.update(cpu);
        }
    }

private:
    struct OneCpu {
        int id = 0;
        std::unique_ptr<Node> entries;
        std::unique_ptr<Node> durations;
        std::vector<double> unitsPerS;
        RestingState resting;
    };
    std::vector<OneCpu> cpus_;
};

} // namespace

ReaderPtr openCpTimes(Os& os, const Machine& machine) {
    auto node = os.open("kern.cp_times");
    return node ? std::make_unique<CpTimesReader>(std::move(node), machine.online()) : nullptr;
}

ReaderPtr openInterruptCounts(Os& os) {
    auto node = os.open("hw.intrcnt");
    return node ? std::make_unique<InterruptCountReader>(std::move(node), os.text("hw.intrnames")) : nullptr;
}

IdleBasis freeBsdIdleBasis(Os& os, const Machine& machine) {
    // Nothing is counted under another idle method.
    if (machine.idleStates.empty() || (!machine.idleDriver.empty() && machine.idleDriver != "acpi")) {
        return IdleBasis::None;
    }
    if (os.open("dev.cpu.0.cx_duration_counters")) {
        return IdleBasis::Requested;
    }
    return os.open("dev.cpu.0.cx_usage_counters") ? IdleBasis::Entries : IdleBasis::None;
}

ReaderPtr openCxCounters(Os& os, const Machine& machine) {
    return freeBsdIdleBasis(os, machine) == IdleBasis::None ? nullptr : std::make_unique<CxReader>(os, machine);
}

ReaderPtr openFrequencyLevel(Os& os, const Machine& machine) {
    auto reader = std::make_unique<GaugeReader>();
    // Without a table of levels the driver is hwpstate_intel, where each read stalls the CPU and zeroes its counters.
    if (!machine.policies.empty() && !machine.policies.front().levelsMhz.empty()) {
        reader->add(os.open("dev.cpu.0.freq"), machine.online(), &CpuCounters::requestedMhz, 1);
    }
    return GaugeReader::ifAny(std::move(reader));
}

ReaderPtr openCpuTemperatures(Os& os, const CpuSet& cpus) {
    auto reader = std::make_unique<GaugeReader>();
    for (const int cpu : cpus) {
        reader->add(os.open(fmt::format("dev.cpu.{}.temperature", cpu)), {cpu}, &CpuCounters::temperatureC, 1);
    }
    return GaugeReader::ifAny(std::move(reader));
}

} // namespace turboscope
