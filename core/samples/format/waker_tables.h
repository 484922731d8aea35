#pragma once

#include "base/table.h"
#include "machine/machine.h"
#include "samples/wakers.h"

// The causes of wake-ups in tables, where a program's threads rank together. What has no name comes last.
namespace turboscope {

/// A row for each of the first `mostRows` programs and other causes on `cpus`, and under a program its busiest threads.
/// For several CPUs, a column says on which cores.
Table wakersTable(const Machine& machine, const Wakers& wakers, const CpuScope& cpus, std::size_t mostRows);

/// The wake-ups for all threads of all processes of one name. That name is untrusted text.
struct ProgramWakers {
    std::string name;
    std::set<int> pids;
    double perS = 0;
    std::map<int, double> perSByCpu;
};

/// Busiest first.
std::vector<ProgramWakers> wakersByProgram(const Wakers& wakers);

/// A program, one of its threads, or another cause.
struct WakerRow {
    std::string name;
    std::string detail; ///< For a tooltip.
    double perS = 0;
    WakeCause cause;           ///< Its busiest part.
    bool underProgram = false; ///< A thread, whose rate is a part of the program's above it.
};

/// At most `mostRows`, or three. The rates of those that are not under a program add up to all the causes'.
std::vector<WakerRow> wakerRows(const Wakers& wakers, const CpuScope& cpus, std::size_t mostRows);
/// The name and the rate of each, for a narrow column.
Table narrowWakersTable(const std::vector<WakerRow>& rows);

} // namespace turboscope
