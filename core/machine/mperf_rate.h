#pragma once

#include "machine/machine.h"
#include "os/os.h"

namespace turboscope {

struct CounterRates {
    double mperfMhz = missing;
    double tscMhz = missing;
};

/// On Intel's clients from Skylake on, and on Tremont, the TSC is a multiple of the crystal (2419.2 MHz, say), while
/// MPERF and the residency counters run at the base clock (2400 MHz). See `enable_tsc_tweak` in turbostat.c.
/// Both rates are `missing` on other models, and either is where `cpu` does not tell.
CounterRates readCounterRates(Os& os, const CpuIdentity& identity, int cpu, std::optional<std::uint64_t> platformInfo);

} // namespace turboscope
