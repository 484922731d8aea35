#include "base/table.h"
#include "machine/machine.h"
#include "samples/firmware_limits.h"
#include "samples/format/sample_fields.h"
#include "samples/format/sample_printer.h"

#include <map>

namespace turboscope {
namespace {

/// The columns for CpuSample::statePct.
Strings stateColumnNames(const Machine& machine) {
    const std::string prefix = statesShareTime(machine) ? "idle_pct_" : "cx_usage_pct_";
    return mapped(sampledStates(machine), [&](const std::string& state) { return prefix + state; });
}

// The first figures of each table have their columns among the fixed ones. The others end the row, the packages' first.
// The last pair is for new rows, so that no released column moves. The firmware's limits come just before it.
struct FigureColumns {
    std::span<const PackageFigure> ofPackage;
    std::span<const CpuFigure> ofCpu;
};
constexpr FigureColumns firstColumns{std::span(packageFigures).first(3), std::span(cpuFigures).first(11)};
constexpr std::array lastColumns{
    FigureColumns{std::span(packageFigures).subspan(3, 2), std::span(cpuFigures).subspan(11, 3)},
    FigureColumns{std::span(packageFigures).subspan(5, 4), {}},
    FigureColumns{std::span(packageFigures).subspan(9), std::span(cpuFigures).subspan(14)}};

template <typename Owner>
void addColumnNames(Strings& names, const std::string& prefix, std::span<const Figure<Owner>> figures) {
    for (const auto& figure : figures) {
        names.push_back(prefix + std::string(figure.name));
    }
}

std::string csvHeader(const Strings& stateColumns) {
    Strings names{"time", "interval", "cpu", "package", "core"};
    addColumnNames(names, "", firstColumns.ofCpu);
    names.insert(names.end(), {"turbo_steps", "frequency_source", "thin_evidence", "throttled", "idle_pct"});
    append(names, stateColumns);
    names.emplace_back("other_states");
    for (const int depth : reachedCoreStates) {
        names.push_back("reached_pct_C" + std::to_string(depth));
    }
    addColumnNames(names, "package_", firstColumns.ofPackage);
    for (const int depth : reachedPackageStates) {
        names.push_back("reached_pct_PC" + std::to_string(depth));
    }
    names.insert(names.end(), {"package_limits", "gap", "idle_basis", "origin"});
    for (const FigureColumns& columns : lastColumns) {
        if (&columns == &lastColumns.back()) {
            names.emplace_back("package_firmware_limits");
        }
        addColumnNames(names, "package_", columns.ofPackage);
        addColumnNames(names, "", columns.ofCpu);
    }
    return csvLine(names);
}

void appendCell(std::string& text, double value, int decimals) {
    appendFigure(text += ',', value, decimals, "");
}

template <typename Owner>
void appendFigureCells(std::string& text, const Owner& owner, std::span<const Figure<Owner>> figures) {
    for (const auto& figure : figures) {
        appendCell(text, owner.*figure.value, figure.decimals);
    }
}

void appendIdCell(std::string& text, int id) {
    appendCell(text, id < 0 ? missing : static_cast<double>(id), 0);
}

void appendStateCells(std::string& text, const Strings& columns, const Strings& states, const CpuSample& cpu) {
    for (const std::string& column : columns) {
        const auto index = static_cast<std::size_t>(std::find(states.begin(), states.end(), column) - states.begin());
        appendCell(text, index < states.size() ? cpu.statePct[index] : missing, pctDecimals);
    }
    Strings others;
    for (std::size_t i = 0; i < states.size(); ++i) {
        if (known(cpu.statePct[i]) && !contains(columns, states[i])) {
            appendFigure(others.emplace_back(states[i] + '='), cpu.statePct[i], pctDecimals);
        }
    }
    text.append(",").append(csvCell(join(others, " ")));
}

std::string firmwareLimitsCell(const LimitWeights& weights) {
    const Strings names = activeLimitNames(weights);
    return names.empty() && isAnyKnown(weights) ? "none" : join(names, " ");
}

std::string packageCells(const PackageSample& package) {
    std::string text;
    appendFigureCells(text, package, firstColumns.ofPackage);
    for (const float pct : package.reachedPct) {
        appendCell(text, pct, pctDecimals);
    }
    return text + ',' + (package.limits == 0U ? "none" : join(limitList(package), " "));
}

} // namespace

std::string CsvPrinter::print(const Machine& machine, const Sample& sample) {
    const Strings states = stateColumnNames(machine);
    std::string text;
    if (!idleColumns_) {
        idleColumns_ = states;
        text = csvHeader(states);
    }
    const auto withCells = [](const PackageSample& package) { return std::pair(package, packageCells(package)); };
    const auto noPackage = withCells({});
    // A CPU whose package is unknown belongs to the only one there is.
    std::map<int, std::pair<PackageSample, std::string>> packages{
        {-1, sample.packages.size() == 1 ? withCells(sample.packages.front()) : noPackage}};
    for (const PackageSample& package : sample.packages) {
        packages.emplace(package.package, withCells(package));
    }

    for (const CpuSample& cpu : sample.cpus) {
        const Cpu* place = machine.find(cpu.cpu);
        const int package = place != nullptr ? place->package : -1;
        appendFigure(text, sample.timeS, timeDecimals, "");
        appendCell(text, sample.durationS, durationDecimals);
        appendIdCell(text, cpu.cpu);
        appendIdCell(text, package);
        appendIdCell(text, place != nullptr ? place->core : -1);
        appendFigureCells(text, cpu, firstColumns.ofCpu);
        appendCell(text, turboStepsOf(machine, cpu), 0);
        text.append(",").append(clockSourceNames.of(cpu.source));
        text.append(cpu.thinEvidence() ? ",1" : ",0").append(cpu.throttled ? ",1" : ",0");
        appendCell(text, cpu.idlePct(), pctDecimals);
        appendStateCells(text, *idleColumns_, states, cpu);
        for (const float pct : cpu.reachedPct) {
            appendCell(text, pct, pctDecimals);
        }
        const auto found = packages.find(package);
        const auto& [packageSample, cells] = found == packages.end() ? noPackage : found->second;
        text += cells;
        text.append(sample.gap ? ",1," : ",0,").append(idleBasisNames.of(machine.idleBasis));
        text.append(",").append(originName(machine));
        for (const FigureColumns& columns : lastColumns) {
            if (&columns == &lastColumns.back()) {
                text.append(",").append(firmwareLimitsCell(packageSample.firmwareLimits));
            }
            appendFigureCells(text, packageSample, columns.ofPackage);
            appendFigureCells(text, cpu, columns.ofCpu);
        }
        text += '\n';
    }
    return text;
}

} // namespace turboscope
