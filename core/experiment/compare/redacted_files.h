#pragma once

#include "experiment/compare/comparison.h"

namespace turboscope {

/// The files as they may be posted. The baselines in `options` follow the names that change.
ComparedFiles redactedFiles(ComparedFiles files, CompareOptions& options);

} // namespace turboscope
