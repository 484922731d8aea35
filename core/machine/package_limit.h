#pragma once

#include "machine/machine.h"

namespace turboscope {

/// What a value of MSR 0xE2 means. Nothing for a model whose coding is not known, or for a reserved value.
std::optional<PackageLimit> decodePackageLimit(const CpuIdentity& identity, std::uint64_t value);

/// The N of the deepest PCN that the model has, which may be less than it has counters for. 0 if none is known.
int deepestPackageState(const CpuIdentity& identity);

/// How deep the package may go: "PC2, by the firmware's limit; it has PC10". Empty where that was not read.
std::string describePackageLimit(const Machine& machine);

} // namespace turboscope
