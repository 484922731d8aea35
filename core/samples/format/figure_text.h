#pragma once

#include "samples/sample.h"

// Figures in words, for tooltips, legends and reports.
namespace turboscope {

/// "4500 MHz", "12.5 W" or "-".
std::string formatFigure(Unit unit, double value);

template <typename Owner>
bool worthShowing(const Figure<Owner>& figure, double value) {
    return known(value) && (value != 0 || !figure.quietAtZero);
}

/// A line for each figure that any of the CPUs has, such as "busy: 99.0%, 0.4%".
Strings describeCpuFigures(std::span<const CpuSample> cpus);
/// A phrase for each figure that the package has, such as "package power 12.5 W", and for each sleep state it reached.
Strings describePackageFigures(const PackageSample& package);

} // namespace turboscope
