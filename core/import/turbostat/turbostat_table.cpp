#include "import/turbostat/turbostat_table.h"

#include "base/quantities.h"
#include "samples/format/sample_fields.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr std::size_t maxTurbostatColumns = 1024;

/// Stops past the limit of columns. A cell in double quotes may hold the separator.
std::vector<std::string_view> splitCellsOfLog(std::string_view line, char separator) {
    std::vector<std::string_view> cells;
    while (!line.empty() && cells.size() <= maxTurbostatColumns) {
        if (separator == ' ') {
            cells.push_back(takeWord(line));
        } else if (line.starts_with('"')) {
            line.remove_prefix(1);
            cells.push_back(trim(takeUntil(line, '"')));
            takeUntil(line, separator);
        } else {
            cells.push_back(trim(takeUntil(line, separator)));
        }
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return cells;
}

/// Whether the mark at `at` stands between a digit and exactly three more. In a column of whole numbers, such a
/// mark groups thousands, as a spreadsheet writes them.
bool groupsThousands(std::string_view text, std::size_t at) {
    const auto digit = [&](std::size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '9'; };
    return contains(std::string_view(" .,"), text[at]) && digit(at - 1) && digit(at + 1) && digit(at + 2) &&
           digit(at + 3) && !digit(at + 4);
}

bool hasSpacedThousands(std::string_view line) {
    for (auto at = line.find(' '); at != std::string_view::npos; at = line.find(' ', at + 1)) {
        if (groupsThousands(line, at)) {
            return true;
        }
    }
    return false;
}

/// `missing` for what turbostat prints in place of a figure; nothing for a word.
std::optional<double> cellValue(std::string_view cell, bool mayBeGrouped) {
    // Stars stand for a figure that does not fit, and follow one that is in doubt.
    cell = cell.substr(0, cell.find_last_not_of('*') + 1);
    std::string text;
    for (std::size_t i = 0; i < cell.size(); ++i) {
        if (cell[i] != '"' && !(mayBeGrouped && groupsThousands(cell, i))) {
            text += cell[i] == ',' ? '.' : cell[i];
        }
    }
    if (const double value = parseNumber(text); known(value)) {
        return value;
    }
    constexpr std::array<std::string_view, 6> standIns{"", "-", "nan", "-nan", "inf", "-inf"};
    return contains(standIns, lowerCase(text)) ? std::optional<double>(missing) : std::nullopt;
}

template <typename Owner>
void storeFigure(const Figure<Owner>& figure, double value, Owner& owner) {
    // A clock of 0 is one that turbostat could not measure, unless idle time counts in it.
    const bool zeroIsUnknown = figure.unit == Unit::Mhz && figure.merge != Merge::MeanWithIdleTime;
    const bool possible = figure.unit == Unit::Celsius || value > 0 || (value == 0 && !zeroIsUnknown);
    owner.*figure.value = possible ? toFigure(value) : missing;
}

void storeCell(const TurbostatColumn& column, double value, TurbostatRow& row) {
    const int id = value >= 0 ? static_cast<int>(std::min(value, 1e9)) : -1;
    const float figure = value >= 0 ? toFigure(value) : missing;
    switch (column.meaning) {
        using Holds = TurbostatColumn::Meaning;
    case Holds::Time: row.timeS = value > 0 && value < largestFigure ? value : missing; break;
    case Holds::TscMhz: row.tscMhz = value > 0 && value < 1e5 ? value : missing; break;
    case Holds::TscGhz: row.tscMhz = value > 0 && value < 100 ? 1000 * value : missing; break;
    case Holds::Package: row.package = id; break;
    case Holds::Die: row.die = id; break;
    case Holds::Node: row.node = id; break;
    case Holds::Core: row.core = id; break;
    case Holds::Cpu: row.cpu.cpu = id; break;
    case Holds::OfCpu: storeFigure(cpuFigures.at(column.slot), value, row.cpu); break;
    case Holds::OfPackage: storeFigure(packageFigures.at(column.slot), value, row.packageSample); break;
    case Holds::BusyGhz: row.cpu.busyMhz = value > 0 ? toFigure(value * 1000) : missing; break;
    case Holds::StateEntries: row.cpu.wakeUpsPerS = toFigure(knownOr(row.cpu.wakeUpsPerS, 0) + figure); break;
    case Holds::TooDeepEntries: row.tooDeepEntries = knownOr(row.tooDeepEntries, 0) + figure; break;
    case Holds::TooShallowEntries: row.tooShallowEntries = knownOr(row.tooShallowEntries, 0) + figure; break;
    case Holds::ThrottleEvents: row.throttleEvents = figure; break;
    case Holds::StatePct: row.cpu.statePct.at(column.slot) = figure; break;
    // turbostat's unsigned difference of an E-core's C6 and C7 can underflow.
    case Holds::CoreResidency: row.cpu.reachedPct.at(column.slot) = figure < 1e6 ? figure : missing; break;
    case Holds::PackageResidency: row.packageSample.reachedPct.at(column.slot) = figure; break;
    case Holds::Joules: row.joules = figure; break;
    default: break;
    }
}

/// turbostat prints ids, counts, clocks and temperatures without decimals, and shares and watts with them.
bool isWrittenAs(const TurbostatColumn& column, std::string_view cell) {
    using enum TurbostatColumn::Meaning;
    const bool decimals = cell.find_first_of(".,") != std::string_view::npos;
    const bool celsius = (column.meaning == OfCpu && cpuFigures.at(column.slot).unit == Unit::Celsius) ||
                         (column.meaning == OfPackage && packageFigures.at(column.slot).unit == Unit::Celsius);
    if (column.isId() || column.isWhole() || celsius) {
        return !decimals;
    }
    return decimals || !column.isFigure();
}

} // namespace

bool TurbostatRow::hasPackageFigures() const {
    // turbostat prints a package's counts, such as SMI, on the row of every CPU.
    const auto onlyInFirstRow = [&](const PackageFigure& figure) {
        return figure.unit != Unit::PerSecond && known(packageSample.*figure.value);
    };
    return known(joules) || std::ranges::any_of(packageFigures, onlyInFirstRow) ||
           std::ranges::any_of(packageSample.reachedPct, known);
}

std::string cleanTurbostatLine(std::string_view line) {
    std::string clean = withPlainSpaces(withoutEscapes(line));
    if (contains(clean, "^C")) {
        clean = replaceAll(std::move(clean), "^C", "");
    }
    for (const std::string_view arrow : {"<<", "<-", "<="}) {
        clean.resize(std::min(clean.find(arrow), clean.size()));
    }
    const auto lastMark = clean.substr(0, clean.find_first_not_of(" \t>#")).find_last_of(">#");
    return lastMark == std::string::npos ? clean : clean.substr(lastMark + 1);
}

std::optional<TurbostatTable> TurbostatTable::fromHeader(std::string_view line) {
    TurbostatTable table;
    const auto mark = line.find_first_of(",;|\t");
    table.separator_ = mark == std::string_view::npos ? ' ' : line[mark];
    const bool spaced = table.separator_ == '\t' && !contains(line, "\"");
    std::size_t strangers = 0;
    std::vector<std::string_view> names;
    for (const std::string_view cell : splitCellsOfLog(line, spaced ? ' ' : table.separator_)) {
        append(names, splitJoinedNames(cell));
    }
    for (const std::string_view name : names) {
        if (name.empty() && table.names_.empty()) {
            ++table.leadingCells_;
            continue;
        }
        const TurbostatColumn column = classifyTurbostatColumn(name);
        if (column.meaning == TurbostatColumn::Meaning::Unknown && known(parseNumber(name))) {
            return std::nullopt;
        }
        strangers += column.meaning == TurbostatColumn::Meaning::Unknown ? 1 : 0;
        table.names_.emplace_back(name);
        table.columns_.push_back(column);
        table.fewestCells_ = column.inEveryRow() ? table.columns_.size() + (column.isId() ? 1 : 0) : table.fewestCells_;
    }
    // A remark that mentions a column is mostly other words.
    const bool hasFigure = std::ranges::any_of(
        table.columns_, [](const TurbostatColumn& column) { return column.isFigure() && !column.isEventCount(); });
    if (!hasFigure || strangers * 4 > table.names_.size() || table.names_.size() > maxTurbostatColumns) {
        return std::nullopt;
    }
    table.fewestCells_ = std::min(table.fewestCells_, table.columns_.size());
    table.listIdleStates();
    table.dropPackageWideCoreWatts();
    return table;
}

/// On AMD, CorWatt is each core's and comes before the package's columns. On Intel it follows them, and is the sum of
/// all cores.
void TurbostatTable::dropPackageWideCoreWatts() {
    using enum TurbostatColumn::Meaning;
    bool pastPackage = false;
    for (TurbostatColumn& column : columns_) {
        if (pastPackage && column.meaning == OfCpu && cpuFigures.at(column.slot).value == &CpuSample::coreWatts) {
            column = {Unused};
        }
        pastPackage = pastPackage || column.meaning == Joules ||
                      (column.meaning == OfPackage && packageFigures.at(column.slot).unit == Unit::Watts);
    }
}

void TurbostatTable::listIdleStates() {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (columns_[i].meaning == TurbostatColumn::Meaning::StatePct) {
            const std::string state = names_[i].substr(0, names_[i].size() - 1);
            if (idleStates_.size() == maxIdleStates || contains(idleStates_, state)) {
                columns_[i] = {TurbostatColumn::Meaning::Unused};
            } else {
                columns_[i].slot = idleStates_.size();
                idleStates_.push_back(state);
                idleBasis_ = IdleBasis::Requested;
            }
        }
    }
    for (std::size_t slot = 0; idleBasis_ != IdleBasis::Requested && slot < reachedCoreStates.size(); ++slot) {
        if (std::ranges::any_of(columns_, [&](const TurbostatColumn& column) {
                return column.meaning == TurbostatColumn::Meaning::CoreResidency && column.slot == slot;
            })) {
            idleStates_.push_back(fmt::format("C{}", reachedCoreStates[slot]));
            idleBasis_ = IdleBasis::Reached;
        }
    }
}

bool TurbostatTable::continuedBy(std::string_view line) const {
    const auto rest = splitCellsOfLog(line, ' ');
    const auto strangers = std::ranges::count_if(rest, [](std::string_view name) {
        return classifyTurbostatColumn(name).meaning == TurbostatColumn::Meaning::Unknown;
    });
    return (separator_ == ' ' || separator_ == '\t') && names_.size() > 4 && !rest.empty() &&
           strangers * 4 <= std::ssize(rest) && std::ranges::none_of(rest, [&](std::string_view name) {
               return contains(names_, name) || known(parseNumber(name));
           });
}

bool TurbostatTable::couldStartRow(std::string_view line) const {
    const auto cells = splitJoinedFigures(splitCellsOfLog(line, ' '));
    if (cells.size() > columns_.size()) {
        return false;
    }
    TurbostatRow row;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const auto value = cellValue(cells[i], false);
        if (!value || (known(*value) && !isWrittenAs(columns_[i], cells[i]))) {
            return false;
        }
        storeCell(columns_[i], *value, row);
    }
    // Loosely, since the summary's figures are means of their own.
    const CpuSample& cpu = row.cpu;
    return !(std::abs(cpu.busyMhz * cpu.busyPct / 100 - cpu.avgMhz) > 2 + 0.05 * cpu.avgMhz);
}

std::vector<std::string_view> TurbostatTable::cellsOf(std::string_view line) const {
    if (separator_ == '\t' || separator_ == ' ') {
        // Between tabs a cell can be empty, unless the tabs were doubled to line the columns up.
        const std::string_view row = columns_.front().inEveryRow() ? trim(line) : line;
        if (separator_ == '\t' && (contains(row, "\t\t") || row.starts_with('\t') || hasSpacedThousands(row))) {
            if (auto cells = splitCellsOfLog(row, '\t');
                cells.size() >= fewestCells_ && cells.size() <= columns_.size()) {
                return cells;
            }
        }
        return splitCellsOfLog(line, ' ');
    }
    auto cells = splitCellsOfLog(line, separator_);
    cells.erase(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(std::min(leadingCells_, cells.size())));
    return cells;
}

/// A terminal may lose the tab behind a figure that fills its column. turbostat prints two decimals, which shows where
/// such a figure ends.
std::vector<std::string_view> TurbostatTable::splitJoinedFigures(const std::vector<std::string_view>& cells) const {
    constexpr std::size_t shortestHead = 6;
    std::vector<std::string_view> figures;
    for (std::string_view cell : cells) {
        while (figures.size() + 1 < columns_.size() && cells.size() < columns_.size() &&
               columns_[figures.size()].meaning != TurbostatColumn::Meaning::Time) {
            const std::size_t end = std::min(cell.find('.'), cell.size()) + 3;
            if (end >= cell.size() || cell.find_first_not_of("0123456789.") != std::string_view::npos ||
                columns_[figures.size()].isWhole() || (end < shortestHead && !contains(cell.substr(end), "."))) {
                break;
            }
            figures.push_back(cell.substr(0, end));
            cell.remove_prefix(end);
        }
        figures.push_back(cell);
    }
    return figures;
}

void TurbostatTable::restoreBlankIds(std::vector<double>& values) const {
    // Early releases leave the ids of the summary row blank, so that a percentage stands where an id should.
    const auto ids = static_cast<std::size_t>(
        std::ranges::find_if(columns_, [](const auto& column) { return !column.isId(); }) - columns_.begin());
    if (values.size() + ids <= columns_.size()) {
        values.insert(values.begin(), ids, missing);
    }
}

std::optional<TurbostatRow> TurbostatTable::readRow(std::string_view line, std::string& fault) const {
    const auto cells = splitJoinedFigures(cellsOf(line));
    std::vector<double> values;
    for (const std::string_view cell : cells) {
        const auto value = cellValue(cell, values.size() < columns_.size() && columns_[values.size()].isWhole());
        if (!value) {
            break;
        }
        values.push_back(*value);
    }
    const auto figures = static_cast<std::size_t>(std::ranges::count_if(values, known));
    const bool prose = values.size() < cells.size() && cells[values.size()].front() >= 'A';
    if (figures == 0 || (prose && figures == 1) || contains(line, " * ")) {
        return std::nullopt;
    }
    if (values.size() < cells.size() && cells.size() <= columns_.size() && figures > 1 &&
        cellValue(cells.back(), true)) {
        fault = fmt::format("{} is not a number", quote(cells[values.size()]));
        return std::nullopt;
    }
    if (columns_.front().isId() && known(values.front()) &&
        cells.front().find_first_of(".,") != std::string_view::npos) {
        restoreBlankIds(values);
    }
    if (values.size() < fewestCells_ || values.size() > columns_.size()) {
        fault = figures < 2 ? ""
                            : fmt::format("the row has {} for {}", countOf(values.size(), "figure"),
                                          countOf(columns_.size(), "column"));
        return std::nullopt;
    }
    return rowOf(values, fault);
}

bool TurbostatTable::hasColumn(float CpuSample::*figure) const {
    return std::ranges::any_of(columns_, [&](const TurbostatColumn& column) {
        return column.meaning == TurbostatColumn::Meaning::OfCpu && cpuFigures.at(column.slot).value == figure;
    });
}

/// Avg_MHz is Bzy_MHz times the busy share, so two of the three give the other.
void TurbostatTable::deriveHiddenColumn(TurbostatRow& row) const {
    constexpr double leastTellingPct = 5;
    CpuSample& cpu = row.cpu;
    if (!known(cpu.busyPct) && known(cpu.avgMhz) && hasColumn(&CpuSample::busyMhz) && !hasColumn(&CpuSample::busyPct)) {
        const double pct = cpu.avgMhz == 0 ? 0 : 100.0 * cpu.avgMhz / cpu.busyMhz;
        cpu.busyPct = pct < 105 ? toFigure(std::min(pct, 100.0)) : missing;
        row.busyErrorPct = knownOr(100.0 / cpu.busyMhz, 0);
    } else if (!known(cpu.busyMhz) && cpu.avgMhz > 0 && cpu.busyPct >= leastTellingPct &&
               !hasColumn(&CpuSample::busyMhz)) {
        cpu.busyMhz = toFigure(std::round(100.0 * cpu.avgMhz / cpu.busyPct));
    }
}

std::optional<TurbostatRow> TurbostatTable::rowOf(const std::vector<double>& values, std::string& fault) const {
    TurbostatRow row{.full = values.size() == columns_.size()};
    for (std::size_t i = 0; i < values.size(); ++i) {
        storeCell(columns_[i], values[i], row);
        // Decimals under a name that has none show that the figures have slipped from their columns.
        const bool whole = columns_[i].isId() || (columns_[i].isWhole() && !row.full);
        if (whole && known(values[i]) && values[i] != std::trunc(values[i])) {
            fault = fmt::format("{} is not a number for the column {}", values[i], quote(names_[i]));
            return std::nullopt;
        }
        if (columns_[i].isId() && row.kind != TurbostatRow::Kind::Listed) {
            row.kind = known(values[i]) ? TurbostatRow::Kind::Listed : TurbostatRow::Kind::Summary;
        }
    }
    if (!row.full && row.cpu.busyPct > 200) {
        fault = "the row's figures have slipped from their columns";
        return std::nullopt;
    }
    deriveHiddenColumn(row);
    return row;
}

} // namespace turboscope
