#pragma once

#include "experiment/idle/idle_file.h"
#include "experiment/results/result.h"

#include <variant>

namespace turboscope {

/// What a saved result can be.
using AnyResult = std::variant<Result, IdleSearch>;

/// Throws an Error if the file holds neither.
AnyResult readAnyResult(LineReader& lines);

} // namespace turboscope
