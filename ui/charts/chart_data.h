#pragma once

#include "charts/lanes.h"
#include "state/view_state.h"

namespace turboscope {

/// One interval as the charts draw it: a sample, or several where there are more than the charts can show.
struct Column {
    struct Row {
        float mhz;
        float busyPct;
    };

    double fromS = 0;
    double toS = 0;
    CpuSample mean; ///< Of the chosen CPUs.
    std::vector<Row> rows;
    double ceilingMhz = missing; ///< For the cores that were active; the base clock while turbo was off.
    PackageSample allPackages;
    PackageSample package; ///< That of the first chosen CPU.
    SamplePtr first;       ///< Keeps the cache's key alive.
    std::vector<LaneCell> lanes;
    std::vector<HeatCell> heat;
    std::vector<ClockRange> workingClocks; ///< Of the lanes, by kind of core.
};

/// What one frame of the time charts shows.
struct ChartData {
    static constexpr std::size_t mostLines = 16;
    static constexpr std::size_t mostHeatRows = 64;

    MachinePtr machine = std::make_shared<Machine>();
    TimeSpan span{0, 1};
    double originS = 0;     ///< The axis counts from here.
    bool timeOfDay = false; ///< `originS` is a local midnight, and the axis shows the time of day.
    ClockFigure figure = ClockFigure::Busy;
    std::vector<Lane> lanes;              ///< Every core, whatever is selected. Empty unless lanes are wanted.
    std::vector<double> groupCeilingsMhz; ///< By group of lanes: as `Column::ceilingMhz`, in the last column.
    CpuSet cpus;
    std::vector<CpuSet> rows; ///< One CPU for each line, or a few for each row of the heat map.
    std::map<int, std::size_t> coreOrdinals;
    std::vector<std::shared_ptr<const Column>> columns;
    std::vector<Event> events;

    [[nodiscard]] bool heatMap() const { return cpus.size() > mostLines; }
    /// The number of the CPU's core, which also gives it its colour.
    [[nodiscard]] std::size_t ordinalOf(int cpu) const { return coreOrdinals.contains(cpu) ? coreOrdinals.at(cpu) : 0; }
    /// Whether there is no hole between a column and the one before it.
    [[nodiscard]] bool joinsPrevious(std::size_t column) const;
    /// Where a column is drawn from, so that it meets the one before it.
    [[nodiscard]] double leftEdgeS(std::size_t column) const;
    /// Null in a hole.
    [[nodiscard]] const Column* at(double timeS) const;

    template <typename Figure>
    [[nodiscard]] bool has(Figure figureOf) const {
        return std::ranges::any_of(columns, [&](const auto& column) { return known(figureOf(*column)); });
    }
};

/// Keeps the columns of the last frame, so that a frame costs the same for 512 CPUs as for 8.
class ChartDataBuilder {
public:
    void wantLanes(bool wanted) { wantsLanes_ = wanted; }
    /// A log without timestamps still counts from its start.
    void wantTimeOfDay(bool wanted) { wantsTimeOfDay_ = wanted; }
    const ChartData& build(const Timeline& timeline, TimeSpan span, const CpuScope& selection, ClockFigure figure);

private:
    void arrangeRows(const Timeline& timeline, const CpuScope& selection);
    [[nodiscard]] Column makeColumn(std::span<const SamplePtr> samples, const Settings& settings) const;
    void findGroupCeilings(const Timeline& timeline);

    ChartData data_;
    bool wantsLanes_ = false;
    bool wantsTimeOfDay_ = false;
    CpuScope selection_ = CpuScope::all();
    const Cpu* firstCpu_ = nullptr;   ///< Of the chosen ones.
    std::vector<CpuSet> ladderCores_; ///< Those that share their turbo limits with `firstCpu_`.
    std::map<std::pair<const Sample*, std::size_t>, std::shared_ptr<const Column>> cache_;
};

} // namespace turboscope
