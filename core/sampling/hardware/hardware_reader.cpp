#include "sampling/hardware/hardware_reader.h"

#include "machine/detect/detect.h"
#include "sampling/hardware/package_reader.h"

#include <mutex>

namespace turboscope {
namespace {

std::vector<std::uint32_t> coreResidencyRegisters(const CpuModel* model) {
    std::vector<std::uint32_t> addresses(reachedCoreStates.size());
    for (std::size_t i = 0; model != nullptr && i < addresses.size(); ++i) {
        addresses[i] = contains(model->coreStates, reachedCoreStates[i]) ? msr::coreResidencies[i] : 0;
    }
    return addresses;
}

/// A core's own energy, which only AMD counts: MSR_AMD_CORE_ENERGY_STATUS, or from Linux 6.13 perf's power_core.
class CoreEnergy {
public:
    CoreEnergy(CounterBatch& batch, const Machine& machine, int cpu, bool tryPerf)
        : counter_(batch, CounterSet::CoreEnergy, cpu,
                   {hasAmdEnergyRegisters(machine.identity) ? msr::amdCoreEnergy : 0}, tryPerf) {
        if (hasAmdEnergyRegisters(machine.identity)) {
            units_ = batch.proposeRegister(cpu, msr::amdRaplUnits);
        }
    }

    void choose(CounterBatch& batch) {
        constexpr double mostWatts = 100;
        const CounterGroup::Access access = counter_.choose(batch);
        const auto exponent = units_ ? bits(batch.value(*units_).value_or(0), 12, 8) : 0;
        if (access == CounterGroup::Access::Perf) {
            joules_ = {0x1p-32, missing, mostWatts};
        } else if (access == CounterGroup::Access::Msr && exponent != 0) {
            joules_ = {std::ldexp(1.0, -static_cast<int>(exponent)), range32, mostWatts};
        }
    }

    void take(const CounterBatch& batch, HardwareCpuCounters& counters) {
        if (joules_.counts()) {
            counters.coreJoules = joules_.add(counter_.count(batch), counter_.timeS(batch));
            counters.coreTimeS = known(counters.coreJoules) ? counter_.timeS(batch) : missing;
        }
    }

private:
    CounterGroup counter_;
    std::optional<CounterBatch::Slot> units_;
    RunningTotal joules_;
};

class HardwareReader : public HardwareSource {
public:
    HardwareReader(Os& os, std::shared_ptr<CounterAccess> access, bool tryPerf, bool privileged)
        : os_(os), access_(std::move(access)), tryPerf_(tryPerf), privileged_(privileged),
          onlineNode_(os.open(cpuFolder + "/online")) {}

    void read(const CpuSet& untouched, HardwareCounters& counters) override {
        const std::lock_guard guard(mutex_);
        if (!reopenIfStale(untouched)) {
            for (Package& package : packages_) {
                package.reader.readInstantsOn(package.busiestCpu, batch_);
            }
            batch_.read(*access_);
            takeAll();
        }
        counters = latest_;
    }

    void survey(const CpuSet& untouched, HardwareCounters& counters) override {
        const std::lock_guard guard(mutex_);
        reopenIfStale(untouched);
        counters = latest_;
    }

    ModelRegisters modelRegisters() override {
        const std::lock_guard guard(mutex_);
        return latest_.deviceReadable ? readModelRegisters(*access_, cpus_) : ModelRegisters();
    }

    [[nodiscard]] double shortestIntervalS() const override { return access_->shortestIntervalS(); }

private:
    struct Thread {
        int cpu;
        CounterBatch::Slot clocks;
        double lastMperf = missing;
    };
    struct Core {
        std::vector<Thread> threads;
        CounterGroup residency;
        std::size_t packageIndex;
        CoreEnergy energy;
    };
    struct Package {
        PackageReader reader;
        int busiestCpu; ///< In the last interval, and so the most likely to be awake.
        double mostBusyTicks = 0;
    };

    /// Reopening also takes a reading.
    bool reopenIfStale(const CpuSet& untouched) {
        const std::string_view online = onlineNode_ ? onlineNode_->read().value_or("") : "";
        if (untouched_ == untouched && online == online_ && !moduleWasLoaded()) {
            return false;
        }
        online_ = online;
        untouched_ = untouched;
        openAll(untouched);
        takeAll();
        return true;
    }

    /// Nothing loads the msr or cpuctl module by itself, so the user may do it while we run.
    bool moduleWasLoaded() {
        constexpr double retryS = 2;
        if (latest_.deviceReadable || cpus_.empty() || !privileged_ || os_.steadyS() < deviceTriedS_ + retryS) {
            return false;
        }
        deviceTriedS_ = os_.steadyS();
        const CounterQuery query{CounterSet::ClockRegisters, *cpus_.begin()};
        CounterReading reading;
        access_->read({&query, 1}, {&reading, 1});
        return reading.values.front().has_value();
    }

    /// A way counts only if the counters advance, since a hypervisor may offer them and give zeros.
    void chooseSource(const Machine& machine, int cpu) {
        CounterBatch first;
        const CounterBatch::Slot registers = first.propose({CounterSet::ClockRegisters, cpu});
        const CounterBatch::Slot events = tryPerf_ ? first.propose({CounterSet::Clocks, cpu}) : registers;
        const CounterBatch::Slot platformInfo = first.proposeRegister(cpu, msr::platformInfo);
        first.survey(*access_);
        latest_.deviceReadable = first.value(registers).has_value();
        if (!known(first.number(events, 1)) && !known(first.number(registers, 1))) {
            return;
        }
        os_.sleep(0.002);
        CounterBatch second = first;
        second.survey(*access_);
        const auto advances = [&](CounterBatch::Slot slot) {
            return second.number(slot) > first.number(slot) && second.number(slot, 1) > 0 && second.number(slot, 2) > 0;
        };
        if (tryPerf_ && advances(events)) {
            latest_.source = ClockSource::Perf;
        } else if (advances(registers)) {
            latest_.source = ClockSource::Msr;
        } else {
            return;
        }
        const CounterRates rates = readCounterRates(os_, machine.identity, cpu, first.value(platformInfo));
        latest_.mperfMhz = rates.mperfMhz;
        latest_.tscMhz = rates.tscMhz;
    }

    void proposeCore(const Machine& machine, const CpuSet& threads) {
        const int first = *threads.begin();
        const auto registers = coreResidencyRegisters(findModel(machine.identity));
        Core& core = cores_.emplace_back(Core{{},
                                              CounterGroup(batch_, CounterSet::CoreSleep, first, registers, tryPerf_),
                                              packages_.size() - 1,
                                              CoreEnergy(batch_, machine, first, tryPerf_)});
        const CounterSet clocks = latest_.source == ClockSource::Perf ? CounterSet::Clocks : CounterSet::ClockRegisters;
        for (const int cpu : threads) {
            core.threads.push_back({cpu, batch_.propose({clocks, cpu})});
        }
    }

    void openAll(const CpuSet& untouched) {
        const Machine machine = detectMachine(os_, ModelRegisters());
        cpus_ = without(machine.online(), untouched);
        cores_.clear();
        packages_.clear();
        batch_ = {};
        latest_ = {};
        latest_.cpus.resize(machine.cpus.empty() ? 0 : machine.cpus.back().id + 1);
        lastLatencyUs_ = missing;
        access_->prepare(cpus_);
        deviceTriedS_ = os_.steadyS();
        if (!cpus_.empty()) {
            chooseSource(machine, *cpus_.begin());
        }
        const bool countersWork = latest_.source != ClockSource::None;
        std::set<int> packagesSeen;
        for (const CpuSet& siblings : machine.cores()) {
            const CpuSet threads = without(siblings, untouched);
            if (threads.empty()) {
                continue;
            }
            if (const int first = *threads.begin(); packagesSeen.insert(machine.find(first)->package).second) {
                packages_.push_back({PackageReader(os_, machine, batch_, first, countersWork), first});
            }
            if (countersWork) {
                proposeCore(machine, threads);
            }
        }
        latency_ = batch_.propose({CounterSet::LatencyLimit});
        batch_.survey(*access_);

        // The packages come first, while the cores that the other reads will wake are still asleep.
        for (Package& package : packages_) {
            package.reader.choose(os_, machine, batch_);
        }
        for (Core& core : cores_) {
            core.residency.choose(batch_);
            core.energy.choose(batch_);
            for (const Thread& thread : core.threads) {
                batch_.keepIfRead(thread.clocks);
            }
        }
        batch_.keepIfRead(latency_);
        latest_.packages.resize(packages_.size());
    }

    void takeAll() {
        for (std::size_t i = 0; i < packages_.size(); ++i) {
            latest_.packages[i] = packages_[i].reader.take(batch_);
            packages_[i].mostBusyTicks = 0;
        }
        for (Core& core : cores_) {
            takeCore(core);
        }
        takeLatencyLimit();
        latest_.helperCost = access_->cost();
    }

    void takeCore(Core& core) {
        HardwareCpuCounters ofCore;
        core.residency.fill(batch_, ofCore.reachedTicks);
        core.energy.take(batch_, ofCore);
        for (Thread& thread : core.threads) {
            HardwareCpuCounters& counters = latest_.cpus[thread.cpu];
            // If the clocks' events have died, so have the others, which then only repeat their last counts.
            counters = batch_.value(thread.clocks) ? ofCore : HardwareCpuCounters();
            counters.timeS = batch_[thread.clocks].timeS;
            counters.tsc = batch_.number(thread.clocks, 0);
            counters.aperf = batch_.number(thread.clocks, 1);
            counters.mperf = batch_.number(thread.clocks, 2);
            counters.smis = batch_.number(thread.clocks, 3);
            Package& package = packages_[core.packageIndex];
            if (const double busyTicks = counters.mperf - std::exchange(thread.lastMperf, counters.mperf);
                busyTicks > package.mostBusyTicks) {
                package.mostBusyTicks = busyTicks;
                package.busiestCpu = thread.cpu;
            }
        }
    }

    void takeLatencyLimit() {
        constexpr double noLimitUs = 2e9;
        latest_.latencyRead = known(batch_.number(latency_));
        const double limitUs = knownOr(batch_.number(latency_), noLimitUs);
        if (limitUs == lastLatencyUs_) {
            return;
        }
        lastLatencyUs_ = limitUs;
        Strings holders;
        if (limitUs < noLimitUs) {
            const auto seenByRoot = access_->latencyHolders();
            holders = seenByRoot ? *seenByRoot : os_.processNames(latencyDevice);
        }
        std::erase_if(holders, [](const std::string& name) { return name.starts_with("turboscope"); });
        latest_.latencyLimitUs = limitUs < noLimitUs ? limitUs : missing;
        latest_.latencyHolder = join(holders, ", ");
    }

    Os& os_;
    std::shared_ptr<CounterAccess> access_;
    bool tryPerf_;
    bool privileged_;
    std::mutex mutex_;
    std::unique_ptr<Node> onlineNode_;
    std::string online_;
    std::optional<CpuSet> untouched_;
    CpuSet cpus_; ///< Those that are read.
    double deviceTriedS_ = 0;
    CounterBatch batch_;
    std::vector<Core> cores_;
    std::vector<Package> packages_;
    CounterBatch::Slot latency_ = 0;
    double lastLatencyUs_ = missing;
    HardwareCounters latest_;
};

} // namespace

std::shared_ptr<HardwareSource> openHardware(Os& os, bool tryPerf) {
    return openHardware(os, std::make_shared<RawCounters>(os, EnergyDetail::Exact), tryPerf, os.privileged());
}

std::shared_ptr<HardwareSource> openHardware(Os& os, std::shared_ptr<CounterAccess> access, bool tryPerf,
                                             bool privileged) {
    return std::make_shared<HardwareReader>(os, std::move(access), tryPerf, privileged);
}

unsigned decodeLimitReasons(ReasonLayout layout, std::uint64_t value) {
    struct Masks {
        std::uint64_t thermal;
        std::uint64_t power;
        std::uint64_t current;
        std::uint64_t activeCores;
    };
    // MSR_CORE_PERF_LIMIT_REASONS in Intel's SDM, volume 4, in the order of ReasonLayout. Bit 0 is PROCHOT on all.
    constexpr std::array<Masks, 5> layouts{{{0, 0, 0, 0},
                                            {0x042, 0xE00, 0x100, 0x1000},
                                            {0x042, 0x004, 0x100, 0x400},
                                            {0x062, 0xC00, 0x180, 0x1000},
                                            {0x402, 0x20C, 0x1000, 0x800}}};
    const Masks& masks = layouts.at(static_cast<std::size_t>(layout));
    const auto when = [&](std::uint64_t mask, Limit limit) { return (value & mask) != 0 ? limitBit(limit) : 0U; };
    return when(1, Limit::Prochot) | when(masks.thermal, Limit::Thermal) | when(masks.power, Limit::Power) |
           when(masks.current, Limit::Current) | when(masks.activeCores, Limit::ActiveCores);
}

} // namespace turboscope
