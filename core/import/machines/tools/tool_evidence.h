#pragma once

#include "machine/settings.h"
#include "machine/tool_reports.h"
#include "samples/sample.h"

namespace turboscope {

/// Adds up what the readers in this folder find, over all of a tool's readings and all files.
class ToolEvidence {
public:
    /// Of several readings of one limit, the worst holds, with the latest figures.
    void add(LimitReport report);
    /// Of several levels, the lowest holds.
    void add(const LevelReport& report);
    /// A second of auto-cpufreq's. The CPUs rise by number.
    void add(std::vector<CpuSample> cpus);

    /// Throws if a report cannot be of that machine.
    void applyTo(const Machine& machine, Settings& settings) const;

    [[nodiscard]] bool isOfFreeBsd() const { return reports_.level.has_value(); }
    [[nodiscard]] bool hasSamples() const { return !tables_.empty(); }
    /// Marks the machine as their origin, and leaves out the CPUs that it lacks.
    [[nodiscard]] std::vector<SamplePtr> samplesFor(Machine& machine) const;

private:
    ToolReports reports_;
    std::vector<std::vector<CpuSample>> tables_;
    std::size_t rows_ = 0;
};

} // namespace turboscope
