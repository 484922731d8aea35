#pragma once

#include "base/table.h"
#include "samples/timeline.h"

// Figures for a stretch of time and a set of CPUs.
namespace turboscope {

/// "+2", "base" or "-3".
std::string stepName(double steps);

struct StepShare {
    std::string name;
    double mhz = 0;
    double pct = 0;
};

/// How busy time divides among the turbo steps, fastest first; all below base is one entry. Each interval counts at its
/// mean clock. Where the steps are unknown, or cores differ in base, clocks are grouped by 100 MHz.
std::vector<StepShare> timeAtSteps(const Machine& machine, std::span<const SamplePtr> samples, const CpuScope& cpus);

struct ResidencyShare {
    std::string name;
    double pct = missing;
};

enum class ResidencyView {
    Time,    ///< Busy, then the OS's states where it counts their time, else idle; and stolen.
    Reached, ///< The hardware's own counters.
    Entries, ///< FreeBSD's cx_usage.
};

/// The same names for every sample of a machine, shallow first.
std::vector<ResidencyShare> residencyOf(const Machine& machine, const CpuSample& cpu, ResidencyView view);
/// What those shares are, in a few words.
std::string residencyCaption(const Machine& machine, ResidencyView view);

/// The clocks and the idle states, with a row for each CPU; past `mostRows`, for each run of neighbours.
Table perCpuTable(const Machine& machine, std::span<const SamplePtr> samples, const CpuScope& cpus,
                  std::size_t mostRows);
/// The same rows with the figures that come after the idle states, for which a page has no room beside them. It has no
/// rows where none of those is known.
Table furtherCpuTable(const Machine& machine, std::span<const SamplePtr> samples, const CpuScope& cpus,
                      std::size_t mostRows);

} // namespace turboscope
