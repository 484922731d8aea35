#include "samples/format/cpu_columns.h"

#include "samples/format/sample_fields.h"
#include "samples/format/sample_printer.h"

#include <fmt/format.h>

namespace turboscope {

double CpuColumn::totalValue(const Sample& sample, const CpuSample& total) const {
    if (place != idleStatesPlace) {
        return place == turboStepsPlace ? missing : value(total);
    }
    Mean share; // Of the CPUs that have the state.
    for (const CpuSample& cpu : sample.cpus) {
        share.add(value(cpu));
    }
    return share.value();
}

std::string titleWithUnit(std::string_view title, Unit unit) {
    return fmt::format("{}, {}", title, unit == Unit::PerSecond ? "per s" : trim(unitSuffixes.of(unit)));
}

std::vector<CpuColumn> cpuColumns(const Machine& machine) {
    std::vector<CpuColumn> columns{{"Steps", "turbo steps over base", turboStepsPlace, 0,
                                    [&](const CpuSample& cpu) { return machine.turboSteps(cpu.cpu, cpu.busyMhz); },
                                    Merge::MeanWhileBusy}};
    for (const CpuFigure& figure : cpuFigures) {
        if (!figure.text.title.empty() && (figure.value != &CpuSample::stolenPct || machine.virtualMachine)) {
            columns.push_back({std::string(figure.text.title), titleWithUnit(figure.title, figure.unit),
                               figure.text.place, figure.text.decimals, figure.value, figure.merge});
        }
    }
    const bool ofTime = statesShareTime(machine);
    if (!ofTime) {
        columns.push_back({"Idle%", "idle, %", idleStatesPlace, pctDecimals, &CpuSample::idlePct});
    }
    const auto states = sampledStates(machine);
    const bool reached = machine.idleBasis == IdleBasis::Reached;
    for (std::size_t i = 0; i < states.size(); ++i) {
        columns.push_back(
            {states[i] + (ofTime ? "%" : "_use%"),
             fmt::format("{} {}, {}", states[i], reached ? "reached" : "asked for", ofTime ? "%" : "% by count"),
             idleStatesPlace, pctDecimals, [i](const CpuSample& cpu) { return cpu.statePct[i]; },
             ofTime ? Merge::Mean : Merge::MeanOfIdleEntries});
    }
    for (std::size_t i = 0; !reached && i < reachedCoreStates.size(); ++i) {
        columns.push_back({fmt::format("CPU%c{}", reachedCoreStates[i]),
                           fmt::format("C{} reached, %", reachedCoreStates[i]), idleStatesPlace, pctDecimals,
                           [i](const CpuSample& cpu) { return cpu.reachedPct[i]; }});
    }
    std::ranges::stable_sort(columns, {}, &CpuColumn::place);
    return columns;
}

} // namespace turboscope
