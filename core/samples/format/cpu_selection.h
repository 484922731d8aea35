#pragma once

#include "samples/sample.h"

namespace turboscope {

/// Which rows of a sample are printed.
struct CpuSelection {
    CpuScope cpus = CpuScope::all();
    bool summary = false; ///< One row, with the CPU number -1, stands for them.
    bool programs = false;

    /// Throws a UsageError that names a CPU which the machine lacks. An offline one may yet come back.
    void check(const Machine& machine) const;
    /// A summary also joins several packages into one, with the number -1.
    [[nodiscard]] Sample applyTo(const Machine& machine, Sample sample) const;
};

/// `missing` in a summary, whose CPUs may differ in their base clock.
double turboStepsOf(const Machine& machine, const CpuSample& cpu);

} // namespace turboscope
