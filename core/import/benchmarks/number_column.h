#pragma once

#include "import/benchmarks/cell_rows.h"

namespace turboscope {

/// The values of the chosen column, or of the only one that holds numbers. There may be none.
NumberSet readNumberColumn(const CellRows& table, const NumberFileOptions& options);

} // namespace turboscope
