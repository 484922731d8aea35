#pragma once

#include "machine/core_groups.h"
#include "samples/sample.h"

// Programs as the rows of a list, for the window and for reports.
namespace turboscope {

struct ProgramRow {
    std::vector<ProgramId> ids; ///< Several where processes of one name are folded, and none in the last row.
    std::string name;           ///< Printable.
    int threads = 0;
    double cpuPct = missing;
    RunTime time;

    [[nodiscard]] bool folded() const { return ids.size() > 1; }
    /// "blender", or "cc1plus ×24".
    [[nodiscard]] std::string label() const;
    [[nodiscard]] bool holdsAny(std::span<const ProgramId> programs) const;
    /// Whether it stands for the same as that row of another time. A build's compilers come and go.
    [[nodiscard]] bool sameAs(const ProgramRow& other) const;
};
using ProgramRows = std::vector<ProgramRow>;

/// A row for each process, busiest first.
ProgramRows rowsOfProcesses(const Programs& programs);
/// The same, but three or more processes of one name share a row, except for those that are kept `apart`.
ProgramRows foldedRows(const Programs& programs, std::span<const ProgramId> apart = {});

/// Every process of these samples that has the name of one of `programs`, in rising order.
std::vector<ProgramId> namesakesOf(std::span<const ProgramId> programs, std::span<const SamplePtr> samples);

/// In the order of `before`, in which a row rises only over those that it clearly outdoes.
ProgramRows inSteadyOrder(ProgramRows rows, const ProgramRows& before);
/// Each row of `before` in its place, without figures if it is gone; then the new ones.
ProgramRows inSameOrder(ProgramRows rows, const ProgramRows& before);

/// At most so many rows, with those that are `wanted` among them; then one with all the rest of the busy time.
ProgramRows withOther(ProgramRows rows, const Programs& programs, std::size_t most,
                      std::span<const ProgramId> wanted = {});

enum class ProgramDetail {
    Figures, ///< The name, the share of a CPU and the clock.
    Shares,  ///< Also where it ran.
    All,
};
/// `groups` are the machine's main ones. A share that is not sure has "~" before it.
Table programRowsTable(const ProgramRows& rows, const std::vector<CoreGroup>& groups, ProgramDetail detail);

/// "80% on E cores, 20% on P cores", or without groups, the CPUs that it used most. Empty if that is not known.
std::string describeWhereItRan(const RunTime& time, const std::vector<CoreGroup>& groups);

} // namespace turboscope
