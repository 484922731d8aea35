#include "state/program_rows.h"

#include "base/quantities.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr std::size_t mostShareColumns = 4;

std::string formatCpuShare(double pct) {
    if (!known(pct)) {
        return "-";
    }
    return pct > 0 && pct < 0.05 ? "<0.1%" : formatFixed(pct, pct > 0 && pct < 0.95 ? 1 : 0) + '%';
}

std::string formatPlaceShare(const RunTime& time, double pct) {
    return known(pct) ? fmt::format("{}{:.0f}%", time.sure() ? "" : "~", pct) : "-";
}

/// The groups, or without any each CPU that it used, the most used first.
std::vector<CoreGroup> placesByUse(const RunTime& time, std::vector<CoreGroup> groups) {
    if (groups.empty()) {
        groups = mapped(time.cpus, [](const CpuTime& on) {
            return CoreGroup{.title = describeCpus({on.cpu}), .phrase = describeCpus({on.cpu}), .cpus = {on.cpu}};
        });
    }
    std::erase_if(groups, [&](const CoreGroup& group) { return !(time.pctOn(group.cpus) >= 0.5); });
    std::ranges::stable_sort(groups, std::greater(), [&](const CoreGroup& each) { return time.secondsOn(each.cpus); });
    return groups;
}

std::string mostUsedPlace(const RunTime& time, const std::vector<CoreGroup>& groups) {
    const std::vector<CoreGroup> places = placesByUse(time, groups);
    constexpr double notablePct = 25;
    if (!places.empty() && time.pctOn(places[0].cpus) < notablePct) {
        return "on " + countOf(time.cpus.size(), "CPU");
    }
    return places.empty() ? "-" : formatPlaceShare(time, time.pctOn(places[0].cpus)) + " on " + places[0].title;
}

/// Takes out the row that stands for the same as `like`.
std::optional<ProgramRow> takeRowLike(ProgramRows& rows, const ProgramRow& like) {
    const auto found = std::ranges::find_if(rows, [&](const ProgramRow& row) { return row.sameAs(like); });
    if (found == rows.end()) {
        return std::nullopt;
    }
    ProgramRow row = std::move(*found);
    rows.erase(found);
    return row;
}

} // namespace

std::string ProgramRow::label() const {
    return folded() ? fmt::format("{} ×{}", name, ids.size()) : name;
}

bool ProgramRow::holdsAny(std::span<const ProgramId> programs) const {
    return std::ranges::find_first_of(ids, programs) != ids.end();
}

bool ProgramRow::sameAs(const ProgramRow& other) const {
    return folded() && other.folded() ? name == other.name : ids == other.ids;
}

ProgramRows rowsOfProcesses(const Programs& programs) {
    return mapped(programs.programs, [&](const ProgramUse& use) {
        return ProgramRow{{use.id}, use.label(), use.threads, programs.cpuPct(use.all), use.all};
    });
}

ProgramRows foldedRows(const Programs& programs, std::span<const ProgramId> apart) {
    constexpr int fewestFolded = 3;
    ProgramRows processes = rowsOfProcesses(programs);
    std::map<std::string, int> counts;
    for (const ProgramRow& process : processes) {
        counts[process.name] += process.holdsAny(apart) ? 0 : 1;
    }
    ProgramRows rows;
    std::map<std::string, std::size_t> folds;
    for (ProgramRow& process : processes) {
        const bool folding = counts[process.name] >= fewestFolded && !process.holdsAny(apart);
        const std::size_t place = folding ? folds.try_emplace(process.name, rows.size()).first->second : rows.size();
        if (place == rows.size()) {
            rows.push_back(std::move(process));
            continue;
        }
        rows[place].ids.push_back(process.ids.front());
        rows[place].threads += process.threads;
        rows[place].cpuPct += process.cpuPct;
        rows[place].time.add(process.time);
    }
    std::ranges::stable_sort(rows, std::greater(), &ProgramRow::cpuPct);
    return rows;
}

std::vector<ProgramId> namesakesOf(std::span<const ProgramId> programs, std::span<const SamplePtr> samples) {
    const std::set<ProgramId> given(programs.begin(), programs.end());
    std::map<std::string_view, std::set<ProgramId>> byName;
    for (const SamplePtr& sample : samples) {
        for (const ProgramUse& use : sample->programs ? sample->programs->programs : std::span<const ProgramUse>()) {
            byName[use.name].insert(use.id);
        }
    }
    byName.erase("");
    // A process takes another name when it runs another program, so the name that most of them have decides.
    const auto matches = [&](const auto& named) {
        return std::ranges::count_if(named.second, [&](ProgramId id) { return given.contains(id); });
    };
    const auto best = std::ranges::max_element(byName, {}, matches);
    return best == byName.end() || matches(*best) == 0 ? std::vector<ProgramId>()
                                                       : std::vector(best->second.begin(), best->second.end());
}

ProgramRows inSteadyOrder(ProgramRows rows, const ProgramRows& before) {
    constexpr double clearFactor = 1.12;
    constexpr double clearPct = 0.3;
    ProgramRows ordered;
    for (const ProgramRow& old : before) {
        if (auto row = takeRowLike(rows, old)) {
            ordered.push_back(std::move(*row));
        }
    }
    std::ranges::move(rows, std::back_inserter(ordered));
    for (auto row = ordered.begin(); row != ordered.end(); ++row) {
        const auto outdone = std::find_if(ordered.begin(), row, [&](const ProgramRow& above) {
            return row->cpuPct > clearFactor * above.cpuPct + clearPct;
        });
        std::rotate(outdone, row, row + 1);
    }
    return ordered;
}

ProgramRows inSameOrder(ProgramRows rows, const ProgramRows& before) {
    ProgramRows ordered;
    for (const ProgramRow& old : before) {
        if (!old.ids.empty()) {
            ordered.push_back(takeRowLike(rows, old).value_or(ProgramRow{old.ids, old.name, old.threads}));
        }
    }
    std::ranges::move(rows, std::back_inserter(ordered));
    return ordered;
}

ProgramRows withOther(ProgramRows rows, const Programs& programs, std::size_t most, std::span<const ProgramId> wanted) {
    ProgramRow other{.name = "all the rest", .cpuPct = programs.otherPct()};
    for (std::size_t i = rows.size(); i-- > 0 && rows.size() > most;) {
        if (!rows[i].holdsAny(wanted)) {
            other.cpuPct += knownOr(rows[i].cpuPct, 0);
            rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(i));
        }
    }
    rows.push_back(std::move(other));
    return rows;
}

Table programRowsTable(const ProgramRows& rows, const std::vector<CoreGroup>& groups, ProgramDetail detail) {
    Table table{.rows = std::vector<Strings>(rows.size())};
    const auto addColumn = [&](const std::string& title, const std::function<std::string(const ProgramRow&)>& cell,
                               bool ofOther = false) {
        table.header.push_back(title);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            table.rows[i].push_back(ofOther || !rows[i].ids.empty() ? cell(rows[i]) : "");
        }
    };
    addColumn("Program", &ProgramRow::label, true);
    if (detail == ProgramDetail::All) {
        addColumn("PID", [](const ProgramRow& row) { return std::to_string(row.ids.front().pid); });
        addColumn("Threads", [](const ProgramRow& row) { return row.threads > 0 ? std::to_string(row.threads) : "-"; });
    }
    addColumn(
        "CPU", [](const ProgramRow& row) { return formatCpuShare(row.cpuPct); }, true);
    addColumn("GHz", [](const ProgramRow& row) { return formatFixed(row.time.busyMhz() / 1000, 2); });
    if (detail == ProgramDetail::All) {
        addColumn("Waiting", [](const ProgramRow& row) { return formatCpuShare(row.time.waitPct()); });
    }
    if (detail == ProgramDetail::Figures) {
        return table;
    }
    if (groups.empty() || groups.size() > mostShareColumns) {
        addColumn("Ran", [&](const ProgramRow& row) { return mostUsedPlace(row.time, groups); });
        return table;
    }
    for (const CoreGroup& group : groups) {
        addColumn(group.title,
                  [&](const ProgramRow& row) { return formatPlaceShare(row.time, row.time.pctOn(group.cpus)); });
    }
    return table;
}

std::string describeWhereItRan(const RunTime& time, const std::vector<CoreGroup>& groups) {
    constexpr std::size_t mostPlaces = 3;
    std::vector<CoreGroup> places = placesByUse(time, groups);
    places.resize(std::min(places.size(), mostPlaces));
    return join(mapped(places,
                       [&](const CoreGroup& place) {
                           return fmt::format("{}{:.0f}% on {}", time.sure() ? "" : "roughly ", time.pctOn(place.cpus),
                                              place.phrase);
                       }),
                ", ");
}

} // namespace turboscope
