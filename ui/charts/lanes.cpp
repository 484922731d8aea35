#include "charts/lanes.h"

#include "samples/active_cores.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

ResidencyView laneView(bool reached) {
    return reached ? ResidencyView::Reached : ResidencyView::Time;
}

LaneCell cellOf(const Machine& machine, CpuSample core) {
    LaneCell cell{core.busyMhz, core.busyPct, known(core.reachedPct[0]) && machine.idleBasis != IdleBasis::Reached};
    // Stolen time has a share on a virtual machine only, so that every cell has the same list.
    core.stolenPct = machine.virtualMachine ? core.stolenPct : missing;
    const std::size_t count = residencyPcts(machine, core, laneView(cell.reached), cell.pct);
    for (std::size_t i = 1; i < count; ++i) {
        if (i == 1 || cell.pct[i] > cell.pct[cell.longestSleep]) {
            cell.longestSleep = static_cast<std::uint8_t>(i);
        }
    }
    return cell;
}

void addCore(Lane& lane, const CpuSet& threads) {
    lane.cores.push_back(threads);
    lane.cpus.insert(threads.begin(), threads.end());
}

} // namespace

std::map<int, std::size_t> coreOrdinals(const Machine& machine) {
    std::map<int, std::size_t> byCore;
    std::map<int, std::size_t> byCpu;
    for (const Cpu& cpu : machine.cpus) {
        byCpu[cpu.id] =
            byCore.try_emplace(cpu.firstSibling < 0 ? cpu.id : cpu.firstSibling, byCore.size()).first->second;
    }
    return byCpu;
}

std::vector<Lane> listLanes(const Machine& machine) {
    if (machine.cpus.empty()) {
        return {{.cores = {{-1}}, .cpus = {-1}}}; // A log that holds only the whole machine's figures.
    }
    const auto ordinals = coreOrdinals(machine);
    std::map<std::pair<int, std::size_t>, std::map<std::size_t, CpuSet>> groups;
    std::size_t coreCount = 0;
    for (const Cpu& cpu : machine.cpus) {
        // A CPU that has been unplugged keeps its lane, and so its history.
        if (cpu.online || cpu.firstSibling >= 0) {
            CpuSet& threads = groups[{cpu.package, cpu.kind}][ordinals.at(cpu.id)];
            coreCount += threads.empty() ? 1 : 0;
            threads.insert(cpu.id);
        }
    }
    const std::size_t coresPerLane = (coreCount + mostLanes - 1) / mostLanes;
    std::vector<Lane> lanes;
    std::size_t group = 0;
    for (const auto& [place, cores] : groups) {
        const std::size_t summary = lanes.size();
        lanes.push_back({.firstOrdinal = cores.begin()->first,
                         .kind = place.second,
                         .package = place.first,
                         .group = group,
                         .summary = true});
        for (const auto& [ordinal, threads] : cores) {
            if (lanes.back().summary || lanes.back().cores.size() == coresPerLane) {
                lanes.push_back(
                    {.firstOrdinal = ordinal, .kind = place.second, .package = place.first, .group = group});
            }
            addCore(lanes.back(), threads);
            addCore(lanes[summary], threads);
        }
        ++group;
    }
    return lanes;
}

std::vector<LaneCell> laneCells(const Machine& machine, const std::vector<Lane>& lanes, const Sample& sample) {
    std::vector<LaneCell> cells;
    cells.reserve(lanes.size());
    // A summary comes before its group's lanes, and is completed as each core is met in them.
    std::optional<std::size_t> summary;
    CpuMean group;
    for (const Lane& lane : lanes) {
        if (lane.summary) {
            summary = cells.size();
            group = {};
            cells.emplace_back();
            continue;
        }
        std::optional<CpuMean> several;
        CpuSample core;
        for (const CpuSet& threads : lane.cores) {
            if (const auto sampled = coreSample(machine, sample, threads)) {
                core = *sampled;
                group.add(core);
                if (lane.cores.size() > 1) {
                    (several ? *several : several.emplace()).add(core);
                }
            }
        }
        cells.push_back(cellOf(machine, several ? several->result() : core));
        if (summary && (cells.size() == lanes.size() || lanes[cells.size()].summary)) {
            cells[*summary] = cellOf(machine, group.result());
        }
    }
    return cells;
}

std::vector<HeatCell> heatCellsOf(const std::vector<LaneCell>& cells) {
    std::vector<HeatCell> heat(cells.size());
    std::ranges::transform(cells, heat.begin(), [](const LaneCell& cell) {
        return HeatCell{static_cast<std::uint16_t>(known(cell.mhz) ? std::clamp(cell.mhz, 1.F, 65535.F) : 0),
                        static_cast<std::int8_t>(known(cell.busyPct) ? std::clamp(cell.busyPct, 0.F, 100.F) : -1),
                        static_cast<std::uint8_t>((cell.reached ? HeatCell::sharesInList : 0) + cell.longestSleep)};
    });
    return heat;
}

std::vector<ClockRange> workingClocksOf(const Machine& machine, const std::vector<Lane>& lanes,
                                        const std::vector<LaneCell>& cells) {
    std::vector<ClockRange> ranges(machine.kinds.size());
    for (std::size_t i = 0; i < lanes.size(); ++i) {
        if (!(cells[i].busyPct < workingFromPct)) {
            ranges[lanes[i].kind].widenTo({cells[i].mhz, cells[i].mhz});
        }
    }
    return ranges;
}

std::vector<ResidencyShare> laneShares(const Machine& machine, bool reached) {
    return residencyOf(machine, {}, laneView(reached));
}

} // namespace turboscope
