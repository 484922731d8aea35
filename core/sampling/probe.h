#pragma once

#include <span>

namespace turboscope {

/// The clock of the CPU that the calling thread is on, at this instant, in about 40 µs. `missing` where the
/// measurement was disturbed, and on architectures other than x86-64 and arm64.
double probeThisCpuMhz();

/// The clock from repeated timings of chains of `cycles`, less the cost of reading the time. An interruption only
/// lengthens a timing, so the two shortest count, and only if they agree. Reorders `timingsNs`.
double clockFromTimings(std::span<double> timingsNs, double overheadNs, double cycles);

} // namespace turboscope
