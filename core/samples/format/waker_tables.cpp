#include "samples/format/waker_tables.h"

#include "base/quantities.h"
#include "machine/core_names.h"
#include "samples/format/waker_formats.h"

#include <fmt/format.h>

#include <numeric>

namespace turboscope {
namespace {

/// The causes of one program, or one cause that is no task.
struct WakerGroup {
    Program program;
    double perS = 0;
    std::vector<Waker> causes; ///< Busiest first.

    /// Whether its threads differ in nothing but their ids.
    [[nodiscard]] bool partsAreAlike() const {
        return std::ranges::all_of(causes, [&](const Waker& waker) {
            return waker.cause.name == program.name && waker.cause.kind == causes.front().cause.kind &&
                   waker.cause.senderPid == 0;
        });
    }
};

struct GroupedWakers {
    std::vector<WakerGroup> named; ///< Busiest first.
    double otherPerS = 0;
    double unknownPerS = 0;
    double wakeUpsPerS = missing;

    [[nodiscard]] std::vector<Waker> unnamed() const {
        std::vector<Waker> rest{{{WakeKind::Other}, otherPerS}, {{WakeKind::Unknown}, unknownPerS}};
        std::erase_if(rest, [](const Waker& waker) { return !(waker.perS > 0); });
        std::ranges::stable_sort(rest, std::greater(), &Waker::perS);
        return rest;
    }
};

using ProgramKey = std::pair<std::string, int>;

/// Processes of one name count as one program, as a browser's do.
ProgramKey keyOfProgram(const Program& program) {
    return {program.name, program.name.empty() ? program.pid : 0};
}

GroupedWakers groupByProgram(const Wakers& wakers, const CpuScope& cpus) {
    const CpuWakers sum = sumOfWakers(wakers, cpus, std::numeric_limits<std::size_t>::max());
    GroupedWakers grouped{.wakeUpsPerS = sum.wakeUpsPerS};
    std::map<ProgramKey, std::size_t> places;
    for (const Waker& waker : sum.causes) {
        if (waker.cause.kind == WakeKind::Other || waker.cause.kind == WakeKind::Unknown) {
            (waker.cause.kind == WakeKind::Other ? grouped.otherPerS : grouped.unknownPerS) += waker.perS;
            continue;
        }
        const Program program = wakers.programOf(waker.cause);
        std::size_t place = grouped.named.size();
        if (program.pid != 0) {
            place = places.try_emplace(keyOfProgram(program), place).first->second;
        }
        WakerGroup& group =
            place < grouped.named.size() ? grouped.named[place] : grouped.named.emplace_back(WakerGroup{program});
        group.perS += waker.perS;
        group.causes.push_back(waker);
    }
    std::ranges::stable_sort(grouped.named, std::greater(), &WakerGroup::perS);
    return grouped;
}

/// Those of `among` that list any of the causes: "cores 2-3", or "31 CPUs" where the list is long.
std::string coresWokenBy(const Machine& machine, const Wakers& wakers, const CpuScope& among,
                         std::span<const Waker> causes) {
    constexpr std::size_t longestText = 22;
    const auto same = [&](const Waker& waker) {
        return std::ranges::any_of(causes, [&](const Waker& each) { return each.cause.key() == waker.cause.key(); });
    };
    const CpuSet cpus = cpusWhere(wakers.cpus, &CpuWakers::cpu, [&](const CpuWakers& cpu) {
        return among.contains(cpu.cpu) && std::ranges::any_of(cpu.causes, same);
    });
    if (cpus.empty() || causes.front().cause.kind == WakeKind::Other) {
        return "";
    }
    const std::string cores = describeCores(machine, cpus, CpuNumbers::Never);
    return cores.size() > longestText ? countOf(cpus.size(), "CPU") : cores;
}

WakerRow rowOfCause(const Wakers& wakers, const Waker& waker) {
    const WakerLabel label = labelOf(wakers, waker.cause);
    return {label.name, label.detail, waker.perS, waker.cause};
}

std::string nameOrNumber(const std::string& name, int pid) {
    return name.empty() ? describeTask(name, pid) : printable(name);
}

/// The group's own row; then, if it has several names of threads, a row for each, busiest first.
std::vector<WakerRow> rowsOfGroup(const Wakers& wakers, const WakerGroup& group) {
    WakerRow own = rowOfCause(wakers, group.causes.front());
    if (group.program.pid == 0) {
        return {own};
    }
    std::vector<WakerRow> rows;
    for (const Waker& waker : group.causes) {
        const std::string name = nameOrNumber(waker.cause.name, waker.cause.pid);
        if (WakerRow* same = findBy(rows, &WakerRow::name, name)) {
            same->perS += waker.perS;
            same->detail = "several threads of this name, or several ways of waking";
        } else {
            const WakerLabel label = labelOf(wakers, waker.cause);
            rows.push_back({name, label.name + ": " + label.detail, waker.perS, waker.cause, true});
        }
    }
    std::ranges::stable_sort(rows, std::greater(), &WakerRow::perS);
    own.name = nameOrNumber(group.program.name, group.program.pid);
    own.perS = group.perS;
    if (rows.size() == 1) {
        own.name += contains(rows.front().name, own.name) ? "" : ": " + rows.front().name;
        own.detail = rows.front().detail;
        return {own};
    }
    own.detail = "all its threads together";
    rows.insert(rows.begin(), own);
    return rows;
}

struct WideRow {
    WakerLabel label;
    std::vector<Waker> causes; ///< That it adds up.
};

/// A program's own row, and under it its busiest causes. A sum over several CPUs leaves out threads that are alike.
std::vector<WideRow> wideRowsOfGroup(const Wakers& wakers, const WakerGroup& group, bool severalCpus) {
    constexpr std::size_t mostParts = 4;
    const std::vector<Waker>& causes = group.causes;
    if (causes.size() == 1) {
        return {{labelOf(wakers, causes.front().cause), causes}};
    }
    std::vector<WideRow> rows{{{nameOrNumber(group.program.name, group.program.pid), "all its threads"}, causes}};
    if (severalCpus && group.partsAreAlike()) {
        return rows;
    }
    const auto rest = causes.size() > mostParts ? causes.begin() + (mostParts - 1) : causes.end();
    for (const Waker& waker : std::span(causes.begin(), rest)) {
        const WakerLabel label = labelOf(wakers, waker.cause);
        rows.push_back({{"- " + label.name, label.detail}, {waker}});
    }
    if (rest != causes.end()) {
        rows.push_back({{fmt::format("- {} more", causes.end() - rest), "its rarer causes"}, {rest, causes.end()}});
    }
    return rows;
}

} // namespace

Table wakersTable(const Machine& machine, const Wakers& wakers, const CpuScope& cpus, std::size_t mostRows) {
    GroupedWakers grouped = groupByProgram(wakers, cpus);
    const bool several = cpus.isAll() || cpus.listed().size() != 1;
    std::vector<WideRow> listed;
    for (std::size_t rank = 0; rank < grouped.named.size(); ++rank) {
        if (rank < mostRows) {
            append(listed, wideRowsOfGroup(wakers, grouped.named[rank], several));
        } else {
            grouped.otherPerS += grouped.named[rank].perS;
        }
    }
    for (const Waker& waker : grouped.unnamed()) {
        listed.push_back({labelOf(wakers, waker.cause), {waker}});
    }
    Table table = several ? Table{{"Woken by", "How", "On", "Per second", "Share"}, {}, 3}
                          : Table{{"Woken by", "How", "Per second", "Share"}, {}, 2};
    for (const auto& [label, causes] : listed) {
        const double perS = totalOf(causes, &Waker::perS);
        const double pct = 100 * perS / grouped.wakeUpsPerS;
        const std::string share = pct < 0.5 ? "<1%" : formatFixed(pct, 0) + '%';
        Strings& row =
            table.rows.emplace_back(Strings{label.name, label.detail, formatWakeRate(perS), known(pct) ? share : "-"});
        if (several) {
            row.insert(row.begin() + 2, coresWokenBy(machine, wakers, cpus, causes));
        }
    }
    return table;
}

std::vector<ProgramWakers> wakersByProgram(const Wakers& wakers) {
    std::map<ProgramKey, ProgramWakers> byKey;
    for (const CpuWakers& cpu : wakers.cpus) {
        for (const auto& [cause, perS] : cpu.causes) {
            if (const Program program = wakers.programOf(cause); program.pid != 0) {
                ProgramWakers& sum = byKey[keyOfProgram(program)];
                sum.name = program.name;
                sum.pids.insert(program.pid);
                sum.perS += perS;
                sum.perSByCpu[cpu.cpu] += perS;
            }
        }
    }
    std::vector<ProgramWakers> programs = valuesOf(byKey);
    std::ranges::stable_sort(programs, std::greater(), &ProgramWakers::perS);
    return programs;
}

std::vector<WakerRow> wakerRows(const Wakers& wakers, const CpuScope& cpus, std::size_t mostRows) {
    GroupedWakers grouped = groupByProgram(wakers, cpus);
    std::vector<WakerRow> all;
    for (const WakerGroup& group : grouped.named) {
        append(all, rowsOfGroup(wakers, group));
    }
    // The busiest rows get the room. No thread is busier than its program, so none is left without it.
    std::vector<std::size_t> byRate(all.size());
    std::iota(byRate.begin(), byRate.end(), 0);
    std::ranges::stable_sort(byRate, std::greater(), [&](std::size_t row) { return all[row].perS; });
    if (all.size() + grouped.unnamed().size() > mostRows) {
        const std::size_t room = std::max<std::size_t>(mostRows, 3) - (grouped.unknownPerS > 0 ? 2 : 1);
        for (; byRate.size() > room; byRate.pop_back()) {
            grouped.otherPerS += all[byRate.back()].underProgram ? 0 : all[byRate.back()].perS;
        }
    }
    std::ranges::sort(byRate);
    std::vector<WakerRow> rows = mapped(byRate, [&](std::size_t row) { return all[row]; });
    for (const Waker& waker : grouped.unnamed()) {
        rows.push_back(rowOfCause(wakers, waker));
    }
    return rows;
}

Table narrowWakersTable(const std::vector<WakerRow>& rows) {
    return {{"Woken by", "Per second"}, mapped(rows, [](const WakerRow& row) {
                return Strings{(row.underProgram ? "    " : "") + row.name, formatWakeRate(row.perS)};
            })};
}

} // namespace turboscope
