#pragma once

#include "picture/core_order.h"
#include "samples/package_sleep.h"
#include "state/view_state.h"

namespace turboscope {

/// What idle time is divided into, shallow first.
struct SleepStates {
    enum class Basis {
        Reached,   ///< The hardware counted them.
        Requested, ///< The OS timed them.
        Entries,   ///< The OS only counted how often it asked for each.
        Unknown,   ///< There is one state, "idle".
    };
    Basis basis = Basis::Unknown;
    Strings names;
};

/// A core over one interval. It is only as idle as its most wakeful thread, whose shares these are.
struct CoreCell {
    float mhz = missing;        ///< While busy.
    float plottedMhz = missing; ///< The figure that the user has chosen for the clock chart.
    float busyPct = missing;
    float stolenPct = 0;
    std::array<float, maxIdleStates> sleepPct{}; ///< By Column::states.

    /// A log may give a clock without a load.
    [[nodiscard]] bool working() const { return !(busyPct < workingFromPct) && known(mhz); }
};

/// As one core. The clock is weighted by busy time.
CoreCell meanOfCells(std::span<const CoreCell> cells);

/// Of all packages together.
struct PowerLimits {
    double longTermW = missing;
    double shortTermW = missing;
};

/// One interval as the picture draws it: a sample, or several where there are more than it can show.
struct Column {
    TimeSpan span;
    std::vector<CoreCell> cores; ///< By CoreOrder::cores.
    SleepStates states;
    double meanMhz = missing;    ///< Of the plotted clocks.
    double leadingMhz = missing; ///< Of the busy cores of the fastest kind that has any; with none, of all cores.
    double peakMhz = missing;    ///< Of any core that was busy enough to trust, in any of the samples.
    double lowestWorkingMhz = missing;
    double highestMhz = missing; ///< Of those plotted clocks that get a line or a dot.
    bool anyBusy = false;        ///< Some core did more than a burst of work.
    double loadPct = missing;    ///< The mean over all CPUs.
    double deepSleepPct = missing;
    PackageSample shallowest;  ///< The package that slept least deeply.
    PackageSleep packageSleep; ///< Of that one.
    std::size_t packageCount = 0;
    double watts = missing;
    bool wattsFromFirmware = false;
    double ceilingMhz = missing; ///< What a Ryzen's firmware enforces.
    double celsius = missing;
    PowerLimits limits;
    ProgramsPtr programs;
    std::vector<const ProgramUse*> leaders; ///< See leadersOfCores(). Empty without `programs`.

    [[nodiscard]] double middleS() const { return (span.fromS + span.toS) / 2; }
    /// An unknown load counts as work.
    [[nodiscard]] bool worked() const { return anyBusy || !(loadPct < 10); }
};

Column columnOf(const Machine& machine, const CoreOrder& order, const Settings& settings, const Sample& sample,
                ClockFigure figure);

/// Where throttling starts.
inline double throttlePointC(const Machine& machine) {
    return machine.criticalC - machine.throttleOffsetC;
}

} // namespace turboscope
