#pragma once

#include "machine/machine.h"

namespace turboscope {

/// The CPU's brand string without trademark signs and the nominal clock, in which its sources differ. May be empty.
std::string plainBrand(const CpuIdentity& identity);

/// Identifies a model of CPU in stored files. It is never shown, and it must not change, and so neither must
/// plainBrand(): what users have stored would no longer be found.
std::string modelKey(const Machine& machine);

/// Whether what was measured or rated on one holds for the other. A simulated CPU is not the real one.
inline bool sameMachine(const Machine& first, const Machine& second) {
    return modelKey(first) == modelKey(second);
}

} // namespace turboscope
