#include "sampling/readers.h"

#include <fmt/format.h>

#include <cstring>

namespace turboscope {
namespace {

class CpTimesReader : public CounterReader {
public:
    CpTimesReader(std::unique_ptr<Node> node, std::unique_ptr<Node> idleMethod, CpuSet cpus)
        : node_(std::move(node)), idleMethod_(std::move(idleMethod)), cpus_(std::move(cpus)) {}

    void read(Counters& counters) override {
        counters.idleLoopSpins = idleMethod_ && idleMethod_->read() == "spin";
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
    std::unique_ptr<Node> idleMethod_;
    CpuSet cpus_;
};

/// hw.intrcnt is an array of u_long, and hw.intrnames has a name for each slot, padded and ended by a NUL.
class InterruptCountReader : public CounterReader {
public:
    InterruptCountReader(std::unique_ptr<Node> counts, std::string_view names) : counts_(std::move(counts)) {
        for (std::size_t index = 0; !names.empty() && names.front() != '\0'; ++index) {
            std::string_view name = trim(takeUntil(names, '\0'));
            const std::string_view owner = takeUntil(name, ':'); // "cpu0:timer"; a device's count has no CPU.
            if (const auto cpu = owner.starts_with("cpu") ? parseUnsigned(owner.substr(3)) : std::nullopt) {
                slots_.push_back({index * sizeof(Count), *cpu, name == "timer" || contains(name, "hardclock")});
            }
        }
    }

    void read(Counters& counters) override {
        const std::string_view bytes = counts_->read().value_or("");
        for (const Slot& slot : slots_) {
            if (Count count = 0; slot.cpu < counters.cpus.size() && slot.offset + sizeof count <= bytes.size()) {
                std::memcpy(&count, bytes.data() + slot.offset, sizeof count);
                CpuCounters& cpu = counters.cpus[slot.cpu];
                double& kind = slot.timer ? cpu.timerInterrupts : cpu.ipis;
                kind = knownOr(kind, 0) + static_cast<double>(count);
                cpu.interrupts = knownOr(cpu.interrupts, 0) + static_cast<double>(count);
            }
        }
    }

private:
    using Count = unsigned long;
    struct Slot {
        std::size_t offset;
        std::size_t cpu;
        bool timer;
    };
    std::unique_ptr<Node> counts_;
    std::vector<Slot> slots_;
};

/// "cpuN:timer" is the LAPIC's count. Any other event timer interrupts as a device does, and is passed on by IPIs that
/// most kernels do not count.
class EventTimerCheck : public CounterReader {
public:
    explicit EventTimerCheck(std::unique_ptr<Node> timer) : timer_(std::move(timer)) {}

    void read(Counters& counters) override {
        if (timer_->read() != "LAPIC") {
            for (CpuCounters& cpu : counters.cpus) {
                cpu.interrupts = cpu.timerInterrupts = missing;
            }
        }
    }

private:
    std::unique_ptr<Node> timer_;
};

/// hw.intrs has a line for each device: "irq16: hpet0:31 @cpu0(domain0): 1820".
class TimerDeviceReader : public CounterReader {
public:
    explicit TimerDeviceReader(std::unique_ptr<Node> lines) : lines_(std::move(lines)) {}

    void read(Counters& counters) override {
        for (std::string_view text = lines_->read().value_or(""); !text.empty();) {
            std::string_view line = takeUntil(text, '\n');
            const std::string_view device = takeUntil(line, '@');
            const bool isTimer =
                contains(device, " hpet") || contains(device, " attimer") || contains(device, " atrtc");
            const std::string_view owner = takeUntil(line, ':');
            const auto cpu =
                owner.starts_with("cpu") ? parseUnsigned(owner.substr(3, owner.find('(') - 3)) : std::nullopt;
            if (isTimer && cpu && *cpu < counters.cpus.size()) {
                double& count = counters.cpus[*cpu].timerInterrupts;
                count = knownOr(count, 0) + parseNumber(line);
            }
        }
    }

private:
    std::unique_ptr<Node> lines_;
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
    return node ? std::make_unique<CpTimesReader>(std::move(node), os.open("machdep.idle"), machine.online()) : nullptr;
}

ReaderPtr openInterruptCounts(Os& os) {
    auto counts = os.open("hw.intrcnt");
    const auto names = os.open("hw.intrnames");
    return counts && names ? std::make_unique<InterruptCountReader>(std::move(counts), names->read().value_or(""))
                           : nullptr;
}

ReaderPtr openEventTimerCheck(Os& os) {
    auto node = os.open("kern.eventtimer.timer");
    return node ? std::make_unique<EventTimerCheck>(std::move(node)) : nullptr;
}

ReaderPtr openTimerDevices(Os& os) {
    auto node = os.open("hw.intrs");
    return node ? std::make_unique<TimerDeviceReader>(std::move(node)) : nullptr;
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
