#pragma once

#include "machine/cpu_models.h"
#include "sampling/hardware/counter_batch.h"
#include "sampling/hardware/hardware_counters.h"
#include "sampling/hardware/running_total.h"

namespace turboscope {

struct RegisterFigure;

/// A package's energy, temperature, sleep states and limit reasons.
class PackageReader {
public:
    /// Proposes the counters of the package of `cpu`, on which they are read. `registersWork` is false where a
    /// hypervisor makes up the values of the MSR device.
    PackageReader(Os& os, const Machine& machine, CounterBatch& batch, int cpu, bool registersWork);
    /// After the survey.
    void choose(Os& os, const Machine& machine, CounterBatch& batch);

    /// Registers that show the present instant are read on a CPU that is awake, since waking a core would change them.
    void readInstantsOn(int awakeCpu, CounterBatch& batch) const;
    /// From the batch as it was just read.
    HardwarePackageCounters take(const CounterBatch& batch);

private:
    using OptionalSlot = std::optional<CounterBatch::Slot>;
    struct EnergyZone {
        std::string folder;
        CounterBatch::Slot slot;
        RunningTotal joules;
    };

    void chooseEnergy(Os& os, const Machine& machine, CounterBatch& batch);
    void takeEnergy(const CounterBatch& batch, HardwarePackageCounters& counters);
    void takeLimits(const CounterBatch& batch, HardwarePackageCounters& counters) const;

    int cpu_;
    int package_;
    const CpuModel* model_; ///< Null unless the registers are those of an Intel model that we know.
    CounterGroup residency_;
    CounterGroup energy_;
    RunningTotal joules_; ///< Of `energy_`, where no zone is used.
    std::vector<EnergyZone> zones_;
    OptionalSlot units_;
    OptionalSlot temperatureTarget_;
    double maxTemperatureC_ = missing;
    OptionalSlot thermalStatus_;
    OptionalSlot limitReasons_;
    OptionalSlot throttledTime_;
    RunningTotal throttledS_;
    OptionalSlot uncoreKhz_;
    std::vector<std::pair<const RegisterFigure*, CounterBatch::Slot>> registerFigures_;
};

} // namespace turboscope
