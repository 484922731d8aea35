#pragma once

#include "files/warnings.h"
#include "import/pasted_line.h"
#include "samples/timeline.h"

#include <map>

namespace turboscope {

/// Reads the tables of cpupower monitor. Each is one interval, with a group of columns for each of its monitors.
class CpupowerMonitor {
public:
    explicit CpupowerMonitor(Warnings& warnings) : warnings_(warnings) {}

    /// Returns whether the line is of this format.
    bool take(const PastedLine& line);
    void startOutput(const PastedCommand& next);

    [[nodiscard]] bool empty() const { return cpus_.empty(); }
    /// The machine, and then its samples.
    void send(const UpdateSink& sink) const;

private:
    enum class Meaning { Unused, Package, Core, Cpu, Busy, Clock, Requested, Reached, PackageReached };
    struct Column {
        Meaning meaning = Meaning::Unused;
        std::size_t slot = 0;
    };
    struct Interval {
        double durationS = 0;
        std::map<int, CpuSample> cpus;
        std::map<int, PackageSample> packages;
    };

    bool takeHeader(std::string_view text);
    Column classify(const std::string& name, bool ofIdleStats);
    void takeRow(const std::vector<std::string_view>& cells);

    Warnings& warnings_;
    std::vector<Column> columns_;
    Strings states_;
    double durationS_ = 1;
    std::vector<Interval> intervals_;
    std::map<int, Cpu> cpus_;
};

} // namespace turboscope
