#pragma once

#include "machine/machine.h"
#include "os/os.h"

namespace turboscope {

/// How a model codes its bus clock.
enum class BusCoding { Mhz100, Mhz133, FrontSideBus, Silvermont, Airmont };

/// Where a model keeps its turbo ratios.
enum class LadderLayout {
    NoTurbo,
    Unreadable,
    Plain,    ///< 0x1AD: byte i holds the ratio with i + 1 active cores.
    Extended, ///< Plain, continued in 0x1AE and 0x1AF.
    Grouped,  ///< 0x1AD: ratios; 0x1AE: up to how many cores each holds for.
    Hybrid,   ///< Grouped for P-cores; 0x650 and 0x651 for E-cores.
    Atom,     ///< 0x66C.
};

/// The same bit of the limit-reason register means different things by model.
enum class ReasonLayout { None, Haswell, HaswellXeon, Skylake, Goldmont };

struct CpuModel {
    std::string_view name;
    std::vector<int> numbers; ///< Outside family 6, the family is the second byte.
    BusCoding bus;
    LadderLayout ladder;
    ReasonLayout reasons;
    std::vector<int> coreStates; ///< The C-states that have a residency counter.
    std::vector<int> packageStates;
    double mhzPerHwpLevel = missing; ///< On the P-cores of a hybrid.
};

/// Null for anything but an Intel model that we know.
const CpuModel* findModel(const CpuIdentity& identity);

bool isZen(const CpuIdentity& identity);

/// Says that an x86 model is not in the tables, so that only what CPUID announces is read of it. Empty for all others.
std::string describeUnknownModel(const CpuIdentity& identity);
/// Whether it has Intel's registers for the throttle point and the package's thermal status.
bool hasTemperatureTarget(const CpuIdentity& identity);
bool hasAmdEnergyRegisters(const CpuIdentity& identity);

struct CounterRates {
    double mperfMhz = missing;
    double tscMhz = missing;
};

/// On Intel's clients from Skylake on, and on Tremont, the TSC is a multiple of the crystal (2419.2 MHz, say), while
/// MPERF and the residency counters run at the base clock (2400 MHz). See `enable_tsc_tweak` in turbostat.c.
/// Both rates are `missing` on other models, and either is where `cpu` does not tell.
CounterRates readCounterRates(Os& os, const CpuIdentity& identity, int cpu, std::optional<std::uint64_t> platformInfo);

} // namespace turboscope
