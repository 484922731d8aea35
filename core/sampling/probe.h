#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace turboscope {

/// The clock of the CPU that the calling thread is on, at this instant, in about 40 µs. `missing` where the
/// measurement was disturbed, and on architectures other than x86-64 and arm64.
double probeThisCpuMhz();

/// The clock from repeated timings of chains of `cycles`, less the cost of reading the time. An interruption only
/// lengthens a timing, so the two shortest count, and only if they agree. Reorders `timingsNs`.
double clockFromTimings(std::span<double> timingsNs, double overheadNs, double cycles);

/// The probe's chains are made of laps of this length.
inline constexpr double cyclesPerLap = 132;

/// Runs the probe's chain of additions again and again, until `forNs` have passed or `timingsNs` is full, and returns
/// how many it timed. No time is lost between them, so each includes one reading of the time. 0 on architectures
/// other than x86-64 and arm64.
std::size_t timeChainsBackToBack(std::span<double> timingsNs, std::uint64_t laps, double forNs);

/// A time that is quick to read whichever clock the kernel uses, for short spans on one CPU. The first use of anything
/// here sleeps for some milliseconds to calibrate it, so call this before a measurement that must not be broken.
double counterNs();

} // namespace turboscope
