#pragma once

#include "simulator/silicon.h"

namespace turboscope {

/// A model-specific register of the simulated chip. Nothing if it has no such one, or the CPU is offline.
std::optional<std::uint64_t> readRegister(const Silicon& chip, std::size_t cpu, std::uint32_t address);

} // namespace turboscope
