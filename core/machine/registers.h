#pragma once

#include "base/missing.h"
#include "helper/raw_counters.h"
#include "os/msr.h"
#include "os/os.h"

#include <map>

namespace turboscope {

/// Bits `high` down to `low`, as the makers' manuals number them.
constexpr std::uint64_t bits(std::uint64_t value, unsigned high, unsigned low) {
    return value >> low & ~std::uint64_t{0} >> (63 - high + low);
}

/// A field of a register or of a CPUID leaf reads as 0 where the CPU has nothing to say.
inline double ifSet(std::uint64_t field) {
    return field != 0 ? static_cast<double>(field) : missing;
}

/// The registers that describe a model, by CPU and address. They take privilege to read, so they travel as a value.
using ModelRegisters = std::map<std::pair<int, std::uint32_t>, std::uint64_t>;

ModelRegisters readModelRegisters(Os& os, const CpuSet& cpus);
/// The same in one request to a privileged program.
ModelRegisters readModelRegisters(CounterAccess& access, const CpuSet& cpus);

/// A register that is the same on every CPU.
std::optional<std::uint64_t> findSharedRegister(const ModelRegisters& registers, std::uint32_t address);
/// The same with 0 where it was not read, for the fields that are never validly 0.
std::uint64_t sharedRegister(const ModelRegisters& registers, std::uint32_t address);

} // namespace turboscope
