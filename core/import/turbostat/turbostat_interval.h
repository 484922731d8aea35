#pragma once

#include "import/turbostat/turbostat_table.h"

namespace turboscope {

/// The rows that turbostat printed for one interval.
class TurbostatInterval {
public:
    std::optional<TurbostatRow> summary;
    double elapsedS = missing;   ///< Printed after a run of a command.
    bool endsInOmission = false; ///< A mark such as "..." follows one of its rows.

    /// Fills in what the row leaves to the first row of its core and package.
    void addCpu(TurbostatRow row);

    [[nodiscard]] bool empty() const { return !summary && cpus_.empty(); }
    [[nodiscard]] const std::map<int, TurbostatRow>& cpus() const { return cpus_; }
    /// The log's own timestamp, if it has one.
    [[nodiscard]] double timeS() const;

    /// The rate of the time-stamp counter, if the table has that column.
    [[nodiscard]] double tscMhz() const;
    /// False where the summary, the numbering or a mark of omission shows that some CPUs have no row.
    [[nodiscard]] bool listsEveryCpu() const;

    /// Adds the CPUs that `topology` lacks, and says whether there were any.
    bool extendTopology(std::map<int, Cpu>& topology) const;
    /// `states` name the rows' shares of time, which the sample has in the machine's order.
    [[nodiscard]] Sample toSample(const Machine& machine, const Strings& states, double timeS, double durationS) const;

private:
    using CoreKey = std::array<int, 4>;
    static CoreKey coreOf(const TurbostatRow& row) { return {row.package, row.die, row.node, row.core}; }

    std::map<int, TurbostatRow> cpus_;
    std::map<CoreKey, int> firstRowOfCore_;
    int unnamedPackages_ = 0;
};

} // namespace turboscope
