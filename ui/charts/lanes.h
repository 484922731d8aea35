#pragma once

#include "explain/span_figures.h"

#include <map>

namespace turboscope {

/// One row of the lanes view: a core, a few neighbouring cores on a very large machine, or a whole group.
struct Lane {
    std::vector<CpuSet> cores;
    CpuSet cpus;
    std::size_t firstOrdinal = 0; ///< The number of its first core, counted across the machine.
    std::size_t kind = 0;
    int package = -1;
    std::size_t group = 0; ///< Lanes of one package and kind form a group.
    bool summary = false;  ///< It stands for its whole group, and comes before that group's lanes.
};

/// One lane over one interval.
struct LaneCell {
    float mhz = missing;
    float busyPct = missing;
    bool reached = false;          ///< Which of laneShares()' two lists `pct` follows.
    std::uint8_t longestSleep = 0; ///< The index of the largest share other than the first, which is "busy".
    std::array<float, maxIdleStates + 2> pct{};
};

/// What a heat map needs of a cell. It reads thousands in each frame, and these fit the cache where cells do not.
struct HeatCell {
    std::uint16_t mhz = 0;    ///< 0 if unknown.
    std::int8_t busyPct = -1; ///< -1 if unknown.
    std::uint8_t sleep = 0;   ///< `LaneCell::longestSleep`, counted on through both of laneShares()' lists.

    static constexpr std::size_t sharesInList = std::tuple_size_v<decltype(LaneCell::pct)>;
};

struct ClockRange {
    double lowMhz = missing;
    double highMhz = missing;

    void widenTo(const ClockRange& other) {
        lowMhz = std::fmin(lowMhz, other.lowMhz);
        highMhz = std::fmax(highMhz, other.highMhz);
    }
};

inline constexpr std::size_t mostLanes = 256;

/// Which core each CPU belongs to, counted across the machine. It gives the core its number and its colour.
std::map<int, std::size_t> coreOrdinals(const Machine& machine);

std::vector<Lane> listLanes(const Machine& machine);
/// A cell for each lane.
std::vector<LaneCell> laneCells(const Machine& machine, const std::vector<Lane>& lanes, const Sample& sample);
std::vector<HeatCell> heatCellsOf(const std::vector<LaneCell>& cells);
/// By kind of core. An idle core's clock rests on little, and would squeeze the turbo steps into a few pixels.
std::vector<ClockRange> workingClocksOf(const Machine& machine, const std::vector<Lane>& lanes,
                                        const std::vector<LaneCell>& cells);
/// The names of a cell's shares: the states that the hardware reached where it counts them, else those asked for.
std::vector<ResidencyShare> laneShares(const Machine& machine, bool reached);

} // namespace turboscope
