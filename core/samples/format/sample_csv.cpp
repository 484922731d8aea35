#include "base/table.h"
#include "machine/machine_queries.h"
#include "samples/format/sample_fields.h"
#include "samples/format/sample_formats.h"

#include <map>

namespace turboscope {
namespace {

/// The columns for CpuSample::statePct.
Strings stateColumnNames(const Machine& machine) {
    Strings names;
    for (const std::string& state : sampledStates(machine)) {
        names.push_back((statesShareTime(machine) ? "idle_pct_" : "cx_usage_pct_") + state);
    }
    return names;
}

/// A column for a figure that came after the first release. One of the two is set.
struct AddedColumn {
    const CpuFigure* cpu = nullptr;
    const PackageFigure* package = nullptr;
};

std::map<int, AddedColumn> addedColumns() {
    std::map<int, AddedColumn> columns;
    for (const CpuFigure& figure : cpuFigures) {
        columns[figure.added].cpu = &figure;
    }
    for (const PackageFigure& figure : packageFigures) {
        columns[figure.added].package = &figure;
    }
    columns.erase(0);
    return columns;
}

std::string packageColumnName(const PackageFigure& figure) {
    return "package_" + std::string(figure.name);
}

std::string csvHeader(const Strings& stateColumns) {
    Strings names{"time", "interval", "cpu", "package", "core"};
    for (const auto& figure : cpuFigures) {
        if (figure.added == 0) {
            names.emplace_back(figure.name);
        }
    }
    names.insert(names.end(), {"turbo_steps", "frequency_source", "thin_evidence", "throttled", "idle_pct"});
    names.insert(names.end(), stateColumns.begin(), stateColumns.end());
    names.emplace_back("other_states");
    for (const int depth : reachedCoreStates) {
        names.push_back("reached_pct_C" + std::to_string(depth));
    }
    for (const auto& figure : packageFigures) {
        if (figure.added == 0) {
            names.push_back(packageColumnName(figure));
        }
    }
    for (const int depth : reachedPackageStates) {
        names.push_back("reached_pct_PC" + std::to_string(depth));
    }
    names.insert(names.end(), {"package_limits", "gap", "idle_basis", "origin"});
    for (const auto& [order, column] : addedColumns()) {
        names.push_back(column.cpu != nullptr ? std::string(column.cpu->name) : packageColumnName(*column.package));
    }
    return csvLine(names);
}

void appendCell(std::string& text, double value, int decimals) {
    appendFigure(text += ',', value, decimals, "");
}

template <typename Owner, std::size_t Count>
void appendFirstReleaseCells(std::string& text, const Owner& owner, const std::array<Figure<Owner>, Count>& figures) {
    for (const auto& figure : figures) {
        if (figure.added == 0) {
            appendCell(text, owner.*figure.value, figure.decimals);
        }
    }
}

void appendAddedCells(std::string& text, const CpuSample& cpu, const PackageSample& package) {
    static const auto columns = addedColumns();
    for (const auto& [order, column] : columns) {
        if (column.cpu != nullptr) {
            appendCell(text, cpu.*column.cpu->value, column.cpu->decimals);
        } else {
            appendCell(text, package.*column.package->value, column.package->decimals);
        }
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

std::string packageCells(const PackageSample& package) {
    std::string text;
    appendFirstReleaseCells(text, package, packageFigures);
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
        appendFirstReleaseCells(text, cpu, cpuFigures);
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
        appendAddedCells(text, cpu, packageSample);
        text += '\n';
    }
    return text;
}

} // namespace turboscope
