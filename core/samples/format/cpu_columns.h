#pragma once

#include "samples/sample.h"

#include <functional>

// The columns of the table of CPUs, as `watch` prints it and the window shows it.
namespace turboscope {

struct CpuColumn {
    std::string title;   ///< turbostat's, where it has the column.
    std::string meaning; ///< In plain words, with the unit.
    int place;
    int decimals;
    std::function<double(const CpuSample&)> value;
    Merge merge = Merge::Mean;

    /// The value in the row for the whole machine. `total` is totalOfCpus() of the sample.
    [[nodiscard]] double totalValue(const Sample& sample, const CpuSample& total) const;
};

/// They refer to `machine`, which must outlive them.
std::vector<CpuColumn> cpuColumns(const Machine& machine);

/// "clock while busy, MHz".
std::string titleWithUnit(std::string_view title, Unit unit);

} // namespace turboscope
