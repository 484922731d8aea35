#pragma once

#include "picture/column.h"

// Which program a core is named after, and which cores the chosen programs light up. The lanes, the clock chart and the
// chip map agree on both.

namespace turboscope {

/// By CoreOrder::cores: the program that kept it busy, or null. They point into the column's programs.
std::vector<const ProgramUse*> leadersOfCores(const CoreOrder& order, const Column& column);

/// The sum of the chosen programs in that column.
RunTime chosenTimeIn(const Column& column, std::span<const ProgramId> chosen);

/// By CoreOrder::cores: the share of the chosen programs' time that the core had, or 0 where they had no real part in
/// its work.
std::vector<float> litSharesPct(const CoreOrder& order, const Column& column, std::span<const ProgramId> chosen);

/// The name that the chosen programs last had in these columns. Empty if they are in none.
QString nameOfChosen(std::span<const std::shared_ptr<const Column>> columns, std::span<const ProgramId> chosen);

} // namespace turboscope
