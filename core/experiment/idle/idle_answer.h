#pragma once

#include "experiment/idle/idle_outcome.h"

namespace turboscope {

/// What an idle search has found, in sentences. The first stands alone.
Strings idleAnswerOf(const IdleOutcome& outcome);
/// "PC8", or "no package state".
std::string nameOfPackageState(int depth);

} // namespace turboscope
