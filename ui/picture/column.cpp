#include "picture/column.h"

#include "base/lists.h"
#include "picture/program_look.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

using Basis = SleepStates::Basis;

/// `all` is the mean of the sample's CPUs.
SleepStates sleepStatesOf(const Machine& machine, const CpuSample& all) {
    SleepStates states;
    if (known(all.reachedPct[0]) && machine.idleBasis != IdleBasis::Reached) {
        states.basis = Basis::Reached;
        for (std::size_t i = 0; i < reachedCoreStates.size(); ++i) {
            if (known(all.reachedPct[i])) {
                states.names.push_back('C' + std::to_string(reachedCoreStates[i]));
            }
        }
    } else if (std::ranges::any_of(all.statePct, known) && !machine.idleStates.empty()) {
        states.names = machine.idleStates;
        states.names.resize(std::min(states.names.size(), maxIdleStates));
        states.basis = machine.idleBasis == IdleBasis::Entries ? Basis::Entries : Basis::Requested;
        states.basis = machine.idleBasis == IdleBasis::Reached ? Basis::Reached : states.basis;
    } else {
        states.names = {"idle"};
    }
    return states;
}

void divideSleep(const Machine& machine, Basis basis, const CpuSample& all, const CpuSample& core, CoreCell& cell) {
    if (basis == Basis::Unknown) {
        cell.sleepPct[0] = static_cast<float>(knownOr(core.idlePct(), 0));
    } else if (basis == Basis::Reached && machine.idleBasis != IdleBasis::Reached) {
        for (std::size_t i = 0, next = 0; i < reachedCoreStates.size(); ++i) {
            if (known(all.reachedPct[i])) {
                cell.sleepPct[next++] = static_cast<float>(knownOr(core.reachedPct[i], 0));
            }
        }
    } else {
        const double scale = basis == Basis::Entries ? core.idlePct() / 100 : 1;
        for (std::size_t i = 0; i < maxIdleStates; ++i) {
            cell.sleepPct[i] = static_cast<float>(knownOr(scale * core.statePct[i], 0));
        }
    }
}

float plottedClockOf(const CpuSample& cpu, ClockFigure figure) {
    const std::array clocks{cpu.busyMhz, cpu.avgMhz, cpu.requestedMhz};
    return clocks.at(static_cast<std::size_t>(figure));
}

double fastestBusyKindMhz(const CoreOrder& order, const Column& column) {
    std::map<std::size_t, Mean> byKind;
    for (std::size_t i = 0; i < order.cores.size(); ++i) {
        if (column.cores[i].busyPct >= busyFromPct) {
            byKind[order.cores[i].kind].add(column.cores[i].mhz);
        }
    }
    return byKind.empty() ? missing : byKind.begin()->second.value();
}

PowerLimits powerLimitsOf(const Settings& settings, const Sample& sample) {
    if (settings.powerLimits.empty()) {
        return {.longTermW = sample.packages.size() == 1 ? settings.powerLimitW : missing};
    }
    return {totalOf(settings.powerLimits, &PackagePowerLimits::longTermW),
            totalOf(settings.powerLimits, &PackagePowerLimits::shortTermW)};
}

} // namespace

CoreCell meanOfCells(std::span<const CoreCell> cells) {
    if (cells.size() == 1) {
        return cells.front();
    }
    CoreCell mean;
    Mean mhz;
    Mean busyPct;
    for (const CoreCell& cell : cells) {
        mhz.add(cell.mhz, std::max(knownOr(cell.busyPct, 100), 0.01));
        busyPct.add(cell.busyPct);
        mean.stolenPct += cell.stolenPct;
        std::ranges::transform(mean.sleepPct, cell.sleepPct, mean.sleepPct.begin(), std::plus());
    }
    const auto count = static_cast<float>(std::max(busyPct.weight(), 1.0));
    mean.mhz = static_cast<float>(mhz.value());
    mean.busyPct = static_cast<float>(busyPct.value());
    mean.stolenPct /= count;
    std::ranges::for_each(mean.sleepPct, [count](float& pct) { pct /= count; });
    return mean;
}

Column columnOf(const Machine& machine, const CoreOrder& order, const Settings& settings, const Sample& sample,
                ClockFigure figure) {
    const CpuSample all = meanOverAll(sample);
    const double firmwareWatts =
        known(sample.watts()) ? missing : maxOf(sample.packages, &PackageSample::firmwareWatts);
    Column column{.span = {sample.timeS - sample.durationS, sample.timeS},
                  .cores = std::vector<CoreCell>(order.cores.size()),
                  .states = sleepStatesOf(machine, all),
                  .meanMhz = plottedClockOf(all, figure),
                  .loadPct = all.busyPct,
                  .packageCount = sample.packages.size(),
                  .watts = knownOr(sample.watts(), firmwareWatts),
                  .wattsFromFirmware = known(firmwareWatts),
                  .ceilingMhz = maxOf(sample.packages, &PackageSample::ceilingMhz),
                  .celsius = hottestC(sample),
                  .limits = powerLimitsOf(settings, sample)};
    Mean deepSleep;
    for (std::size_t i = 0; i < order.cores.size(); ++i) {
        const std::optional<CpuSample> core = coreSample(machine, sample, order.cores[i].cpus);
        if (!core) {
            continue;
        }
        CoreCell& cell = column.cores[i];
        cell = {core->busyMhz, plottedClockOf(*core, figure), core->busyPct,
                static_cast<float>(knownOr(core->stolenPct, 0))};
        divideSleep(machine, column.states.basis, all, *core, cell);
        // The states that a virtual machine asks for say nothing of how the hardware sleeps.
        deepSleep.add(machine.virtualMachine && column.states.basis != Basis::Reached ? missing
                                                                                      : deepSleepPct(machine, *core));
        if (cell.working()) {
            column.anyBusy = column.anyBusy || !(cell.busyPct < busyFromPct);
            column.lowestWorkingMhz = std::fmin(column.lowestWorkingMhz, cell.plottedMhz);
        }
        if (!core->thinEvidence()) {
            column.highestMhz = std::fmax(column.highestMhz, cell.plottedMhz);
            column.peakMhz = std::fmax(column.peakMhz, knownOr(core->peakMhz, cell.mhz));
        }
    }
    if (sample.programs) {
        column.programs = sample.programs;
        column.leaders = leadersOfCores(order, column);
    }
    if (const PackageSample* shallowest = leastDeepPackage(sample)) {
        column.shallowest = *shallowest;
        column.packageSleep = sleepOf(*shallowest);
    }
    column.deepSleepPct = deepSleep.value();
    column.leadingMhz = knownOr(fastestBusyKindMhz(order, column), all.busyMhz);
    return column;
}

} // namespace turboscope
