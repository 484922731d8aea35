#include "explain/figure_statistics.h"

#include "machine/core_names.h"
#include "samples/format/sample_fields.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

struct PackageColumn {
    std::string name; ///< As in `watch --format csv`.
    std::string meaning;
    int decimals;
    std::function<double(const PackageSample&)> value;
};

const std::vector<PackageColumn>& packageColumns() {
    static const auto columns = [] {
        std::vector<PackageColumn> all;
        all.reserve(packageFigures.size() + reachedPackageStates.size());
        for (const PackageFigure& figure : packageFigures) {
            all.push_back({fmt::format("package_{}", figure.name), titleWithUnit(figure.title, figure.unit),
                           figure.text.decimals, figure.value});
        }
        for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
            all.push_back({fmt::format("reached_pct_PC{}", reachedPackageStates[i]),
                           fmt::format("PC{} reached, %", reachedPackageStates[i]), pctDecimals,
                           [i](const PackageSample& package) { return package.reachedPct[i]; }});
        }
        return all;
    }();
    return columns;
}

std::string rowName(int cpu) {
    return cpu == FigureStatistics::allCpus ? "all" : std::to_string(cpu);
}

constexpr std::size_t addedColumns = 2;

/// The last has no `value`, since it is not the CPU's own.
std::vector<CpuColumn> tableColumns(const Machine& machine) {
    std::vector<CpuColumn> columns = cpuColumns(machine);
    columns.push_back({"peak_mhz", "peak clock, MHz", 0, 0,
                       [](const CpuSample& cpu) { return knownOr(cpu.peakMhz, cpu.busyMhz); }, Merge::Highest});
    columns.push_back({"PkgTmp", "package temperature, °C", 0, 0, nullptr});
    return columns;
}

} // namespace

void FigureStatistics::Cell::add(Merge rule, double value, const CpuSample& cpu, double seconds) {
    now = static_cast<float>(value);
    if (known(value)) {
        minimum = std::min(minimum, now);
        maximum = std::max(maximum, now);
    } else if (rule != Merge::MeanWithIdleTime) {
        return;
    }
    mean.add(rule, value, cpu, seconds);
}

double FigureStatistics::Cell::of(Statistic statistic, Merge rule) const {
    switch (statistic) {
    case Statistic::Minimum: return knownOr(minimum, missing);
    case Statistic::Mean: return mean.result(rule);
    case Statistic::Maximum: return knownOr(maximum, missing);
    case Statistic::Now: break;
    }
    return now;
}

/// A new machine, as after a hotplug or authenticating, may have other columns. Those that stay keep their statistics.
void FigureStatistics::adopt(const MachinePtr& machine) {
    const std::vector<CpuColumn> before = std::exchange(columns_, tableColumns(*machine));
    const auto carryOver = [&](auto& values, const auto& fresh) {
        const auto old = values;
        values.assign(columns_.size(), fresh);
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            for (std::size_t was = 0; was < old.size(); ++was) {
                values[i] = before[was].meaning == columns_[i].meaning ? old[was] : values[i];
            }
        }
    };
    carryOver(largest_, missing);
    if (cpus_.empty()) {
        cpus_.emplace_back(allCpus, std::vector<Cell>());
    }
    for (auto& [cpu, cells] : cpus_) {
        carryOver(cells, Cell());
    }
    const CpuSample onlyBusy{.busyPct = 1};
    for (std::size_t i = 0; i < columns_.size() - addedColumns; ++i) {
        busyColumn_ = columns_[i].value(onlyBusy) == 1 ? i : busyColumn_;
    }
    coreNames_.clear();
    for (const NamedCore& core : machine->coreCount() > 0 ? namedCores(*machine) : std::vector<NamedCore>()) {
        for (const int cpu : core.cpus) {
            coreNames_[cpu] = core.name;
        }
    }
    machine_ = machine;
}

void FigureStatistics::passOver(Rows& rows, std::size_t& next, int untilId) {
    for (; next < rows.size() && rows[next].first < untilId; ++next) {
        for (Cell& cell : rows[next].second) {
            cell.now = missing;
        }
    }
}

std::vector<FigureStatistics::Cell>& FigureStatistics::advanceTo(Rows& rows, std::size_t& next, int id) {
    if (next > 0 && rows[next - 1].first >= id) { // A file may repeat a row, or list them out of order.
        auto row = std::ranges::lower_bound(rows, id, {}, &Rows::value_type::first);
        if (row->first != id) {
            row = rows.emplace(row, id, std::vector<Cell>());
            ++next;
        }
        return row->second;
    }
    passOver(rows, next, id);
    if (next == rows.size() || rows[next].first != id) {
        rows.emplace(rows.begin() + static_cast<std::ptrdiff_t>(next), id, std::vector<Cell>());
    }
    return rows[next++].second;
}

const std::vector<FigureStatistics::Cell>* FigureStatistics::findCpu(int cpu) const {
    const auto row = std::ranges::lower_bound(cpus_, cpu, {}, &Rows::value_type::first);
    return row != cpus_.end() && row->first == cpu ? &row->second : nullptr;
}

double FigureStatistics::valueIn(const Sample& sample, const CpuSample& cpu, int row, std::size_t column) const {
    if (columns_[column].value) {
        return row == allCpus ? columns_[column].totalValue(sample, cpu) : columns_[column].value(cpu);
    }
    if (known(cpu.temperatureC)) {
        return missing; // The package's temperature only stands in for the core's.
    }
    const Cpu* place = machine_->find(row);
    const PackageSample* package =
        place != nullptr ? findBy(sample.packages, &PackageSample::package, std::max(place->package, 0)) : nullptr;
    if (package == nullptr) {
        return row == allCpus ? sample.temperatureC() : missing;
    }
    return package->temperatureC;
}

void FigureStatistics::add(const Sample& sample, double seconds) {
    constexpr int pastAll = std::numeric_limits<int>::max();
    std::size_t next = 0;
    const auto addRow = [&](int id, const CpuSample& cpu) {
        std::vector<Cell>& cells = advanceTo(cpus_, next, id);
        cells.resize(columns_.size());
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            const double value = valueIn(sample, cpu, id, i);
            cells[i].add(columns_[i].merge, value, cpu, seconds);
            if (known(value) && !(value <= largest_[i])) {
                largest_[i] = value;
            }
        }
    };
    addRow(allCpus, totalOfCpus(*machine_, sample));
    for (const CpuSample& cpu : sample.cpus) {
        if (cpu.cpu != allCpus) {
            addRow(cpu.cpu, cpu);
        }
    }
    passOver(cpus_, next, pastAll);
    next = 0;
    for (const PackageSample& package : sample.packages) {
        std::vector<Cell>& cells = advanceTo(packages_, next, package.package);
        cells.resize(packageColumns().size());
        for (std::size_t i = 0; i < cells.size(); ++i) {
            cells[i].add(Merge::Mean, packageColumns()[i].value(package), {}, seconds);
        }
    }
    passOver(packages_, next, pastAll);
    coveredS_ += sample.gap ? 0 : seconds;
}

void FigureStatistics::update(const Timeline& timeline, TimeSpan span) {
    if (timeline.machine != machine_) {
        adopt(timeline.machine);
    }
    const auto samples = timeline.history.within(span);
    const auto taken = [&](const SamplePtr& sample) { return sample->timeS <= lastTimeS_; };
    for (auto next = std::ranges::partition_point(samples, taken); next != samples.end(); ++next) {
        // A merged sample may begin before the last one taken ended.
        add(**next, std::fmin((*next)->durationS, (*next)->timeS - lastTimeS_));
        lastTimeS_ = (*next)->timeS;
    }
}

void FigureStatistics::reset() {
    for (Rows* rows : {&cpus_, &packages_}) {
        for (auto& [id, cells] : *rows) {
            for (Cell& cell : cells) {
                cell = {.now = cell.now};
            }
        }
    }
    coveredS_ = 0;
}

void FigureStatistics::forget() {
    for (Rows* rows : {&cpus_, &packages_}) {
        for (auto& [id, cells] : *rows) {
            std::ranges::fill(cells, Cell());
        }
    }
    coveredS_ = 0;
    lastTimeS_ = missing;
}

std::vector<std::size_t> FigureStatistics::shownColumns() const {
    std::vector<std::size_t> shown;
    for (std::size_t i = 0; i < largest_.size(); ++i) {
        if (known(largest_[i])) {
            shown.push_back(i);
        }
    }
    static const Strings leading{"Busy%", "Bzy_MHz", "peak_mhz", "Steps", "Temp_C", "PkgTmp", "CorWatt"};
    std::ranges::stable_sort(shown, {}, [&](std::size_t i) {
        return std::pair(std::ranges::find(leading, columns_[i].title) - leading.begin(),
                         columns_[i].place < idleStatesPlace);
    });
    return shown;
}

std::string FigureStatistics::packageSummary(Statistic statistic) const {
    constexpr std::size_t mostPackages = 2;
    Strings parts;
    for (const auto& [id, cells] : std::span(packages_).first(packages_.size() > mostPackages ? 0 : packages_.size())) {
        Strings figures;
        for (std::size_t i = 0; i < packageFigures.size(); ++i) {
            const double value = cells[i].of(statistic, Merge::Mean);
            if (const PackageFigure& figure = packageFigures[i];
                known(value) && (figure.unit == Unit::Watts || figure.unit == Unit::Celsius)) {
                const std::string number = formatFixed(value, value < 10 ? 1 : 0);
                figures.push_back(figure.unit == Unit::Watts ? fmt::format(fmt::runtime(figure.text.title), number)
                                                             : number + " °C");
            }
        }
        if (!figures.empty()) {
            parts.push_back(
                fmt::format("package {}{}", packages_.size() > 1 ? fmt::format("{}: ", id) : "", join(figures, ", ")));
        }
    }
    return join(parts, "; ");
}

std::string FigureStatistics::rowTitle(int cpu) const {
    if (cpu == allCpus) {
        return "All";
    }
    const auto core = coreNames_.find(cpu);
    return fmt::format("{}CPU {}", core != coreNames_.end() ? core->second + ", " : "", cpu);
}

double FigureStatistics::value(int cpu, std::size_t column, Statistic statistic) const {
    const auto* cells = findCpu(cpu);
    return cells == nullptr || column >= columns_.size() ? missing
                                                         : (*cells)[column].of(statistic, columns_[column].merge);
}

bool FigureStatistics::unreliable(int cpu, std::size_t column, Statistic statistic) const {
    const double busyPct = value(cpu, busyColumn_, statistic == Statistic::Now ? Statistic::Now : Statistic::Mean);
    const CpuSample seen{.busyMhz = static_cast<float>(value(cpu, column, statistic)),
                         .busyPct = static_cast<float>(busyPct)};
    return cpu != allCpus && seen.thinEvidence() &&
           (columns_[column].merge == Merge::MeanWhileBusy || columns_[column].merge == Merge::Highest);
}

std::vector<int> FigureStatistics::rows() const {
    return keysOf(cpus_);
}

std::vector<int> FigureStatistics::sortedRows(std::size_t column, Statistic statistic, bool descending) const {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    std::vector<std::pair<double, int>> keys;
    keys.reserve(cpus_.size());
    for (const int id : rows()) {
        keys.emplace_back(
            id == allCpus ? -infinity : knownOr((descending ? -1 : 1) * value(id, column, statistic), infinity), id);
    }
    std::sort(keys.begin(), keys.end());
    std::vector<int> ids(keys.size());
    std::transform(keys.begin(), keys.end(), ids.begin(), [](const auto& key) { return key.second; });
    return ids;
}

std::vector<FigureStatistics::Line> FigureStatistics::linesOf(int cpu) const {
    std::vector<Line> lines;
    const auto addLine = [&](std::string title, int decimals, const Cell& cell, Merge rule) {
        if (known(cell.now) || known(cell.maximum)) {
            Line& line = lines.emplace_back(Line{std::move(title), decimals, {}});
            std::ranges::transform(allStatistics, line.values.begin(),
                                   [&](Statistic statistic) { return cell.of(statistic, rule); });
        }
    };
    const auto* row = findCpu(cpu);
    for (std::size_t i = 0; row != nullptr && i < columns_.size() - addedColumns; ++i) {
        addLine(columns_[i].meaning, columns_[i].decimals, (*row)[i], columns_[i].merge);
    }
    for (const auto& [id, cells] : packages_) {
        const std::string owner = packages_.size() > 1 ? fmt::format("package {}", id) : "package";
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const PackageColumn& column = packageColumns()[i];
            addLine(fmt::format("{} {}", owner, replaceAll(column.meaning, "package ", "")), column.decimals, cells[i],
                    Merge::Mean);
        }
    }
    return lines;
}

Table FigureStatistics::table(const std::vector<int>& cpus, Statistic statistic) const {
    const auto shown = shownColumns();
    Table table{{""}, {}};
    for (const std::size_t i : shown) {
        table.header.push_back(columns_[i].meaning);
    }
    for (const int cpu : cpus) {
        Strings& row = table.rows.emplace_back(Strings{rowTitle(cpu)});
        for (const std::size_t i : shown) {
            row.push_back(formatFixed(value(cpu, i, statistic), columns_[i].decimals));
        }
    }
    return table;
}

Table FigureStatistics::detailTable(int cpu) const {
    Table table{{cpu == allCpus ? "all CPUs" : rowTitle(cpu)}, {}};
    append(table.header, statisticNames.names);
    for (const Line& line : linesOf(cpu)) {
        Strings& row = table.rows.emplace_back(Strings{line.title});
        for (const double each : line.values) {
            row.push_back(formatFixed(each, line.decimals));
        }
    }
    return table;
}

std::string FigureStatistics::csv(const std::vector<int>& cpus) const {
    auto shown = shownColumns();
    std::erase_if(shown, [&](std::size_t i) { return i >= columns_.size() - addedColumns; });
    std::ranges::sort(shown);
    Table table{{"CPU", "package", "statistic"}, {}};
    for (const std::size_t i : shown) {
        table.header.push_back(columns_[i].title);
    }
    for (const PackageColumn& column : packageColumns()) {
        table.header.push_back(column.name);
    }
    for (const Statistic statistic : allStatistics) {
        const std::string name(statisticNames.of(statistic));
        for (const int cpu : cpus) {
            Strings& row = table.rows.emplace_back(Strings{rowName(cpu), "", name});
            for (const std::size_t i : shown) {
                row.push_back(formatFixed(value(cpu, i, statistic), columns_[i].decimals, ""));
            }
            row.resize(table.header.size());
        }
        for (const auto& [id, cells] : packages_) {
            Strings& row = table.rows.emplace_back(Strings{"", std::to_string(id), name});
            row.resize(row.size() + shown.size());
            for (std::size_t i = 0; i < cells.size(); ++i) {
                row.push_back(formatFixed(cells[i].of(statistic, Merge::Mean), packageColumns()[i].decimals, ""));
            }
        }
    }
    return toCsv(table);
}

} // namespace turboscope
