#include "samples/format/program_formats.h"

#include "base/quantities.h"
#include "machine/core_groups.h"
#include "machine/core_names.h"
#include "machine/summary.h"
#include "samples/format/sample_fields.h"

#include <fmt/format.h>

namespace turboscope {

namespace {

/// A server's many L3 domains would not fit as columns.
std::vector<CoreGroup> groupsAsColumns(const Machine& machine) {
    constexpr std::size_t mostColumns = 4;
    std::vector<CoreGroup> groups = mainGroups(machine);
    return groups.size() <= mostColumns ? groups : std::vector<CoreGroup>();
}

/// The fewest CPUs that had four fifths of the time.
std::string mainCpusCell(const RunTime& time) {
    constexpr std::size_t longestList = 14;
    std::vector<CpuTime> ranked = time.cpus;
    std::ranges::stable_sort(ranked, std::greater(), &CpuTime::runS);
    CpuSet cpus;
    double leftS = 0.8 * totalOf(ranked, &CpuTime::runS);
    for (auto on = ranked.begin(); on != ranked.end() && (leftS > 0 || on->runS > 0.8 * ranked.front().runS); ++on) {
        cpus.insert(on->cpu);
        leftS -= on->runS;
    }
    const std::string list = formatCpuList(cpus);
    return list.size() <= longestList ? list : countOf(cpus.size(), "CPU");
}

Strings runTimeRow(std::string label, std::string pid, const Programs& programs, const RunTime& time,
                   const std::vector<CoreGroup>& groups) {
    const std::string unsure = time.sure() ? "" : "~";
    const bool placed = known(time.pctOn(CpuScope::all()));
    const double mhz = time.busyMhz();
    Strings row{std::move(label), std::move(pid), formatFixed(programs.cpuPct(time), 1), formatFixed(mhz, 0),
                formatFixed(time.waitPct(), 1)};
    for (const CoreGroup& group : groups) {
        row.push_back(placed ? unsure + formatFixed(time.pctOn(group.cpus), 0) + '%' : "-");
    }
    row.push_back(placed ? unsure + mainCpusCell(time) : "-");
    return row;
}

/// One hot thread on a slow core vanishes in the sum of many.
bool busiestThreadTellsMore(const Programs& programs, const ProgramUse& use) {
    return programs.cpuPct(use.busiest) >= workingFromPct && use.busiest.runS < 0.95 * use.all.runS;
}

Table cpuSharesTable(const Machine& machine, const RunTime& time) {
    Table table{{"Ran on", "Share%", "MHz"}, {}};
    for (const CpuTime& on : time.cpus) {
        table.rows.push_back({describeCoreAndCpus(machine, {on.cpu}),
                              (time.sure() ? "" : "~") + formatFixed(time.pctOn(CpuSet{on.cpu}), 1),
                              formatFixed(on.mhz, 0)});
    }
    return table;
}

Json runTimeJson(const Programs& programs, const RunTime& time, const std::vector<CoreGroup>& groups) {
    const double placedS = totalOf(time.cpus, &CpuTime::runS);
    Json cpus = Json::array();
    for (const CpuTime& on : time.cpus) {
        cpus.push_back({{"cpu", on.cpu}, {"pct", jsonNumber(100 * on.runS / placedS, pctDecimals)}});
    }
    Json shares = Json::array();
    for (const CoreGroup& group : groups) {
        shares.push_back({{"name", group.name}, {"pct", jsonNumber(time.pctOn(group.cpus), pctDecimals)}});
    }
    constexpr double asGoodAsExact = 1e6;
    return {{"cpu_pct", jsonNumber(programs.cpuPct(time), pctDecimals)},
            {"busy_mhz", jsonNumber(time.busyMhz(), 0)},
            {"wait_pct", jsonNumber(time.waitPct(), pctDecimals)},
            {"cpus", cpus},
            {"groups", shares},
            {"looks", jsonNumber(time.looks() < asGoodAsExact ? std::floor(time.looks()) : missing, 0)},
            {"thin_evidence", !time.sure()},
            {"allowed_cpus", jsonText(allowedCpusText(time))}};
}

} // namespace

Table programsTable(const Machine& machine, const Programs& programs, std::size_t most) {
    constexpr double leastListedPct = 0.05;
    const std::vector<CoreGroup> groups = groupsAsColumns(machine);
    Table table{{"Program", "PID", "CPU%", "MHz", "Wait%"}, {}};
    append(table.header, mapped(groups, &CoreGroup::title));
    table.header.emplace_back("Mostly on CPU");
    Programs listed{.durationS = programs.durationS, .busyS = programs.busyS};
    for (const ProgramUse& use : programs.programs) {
        if (listed.programs.size() == most || (!listed.programs.empty() && programs.cpuPct(use.all) < leastListedPct)) {
            break;
        }
        listed.programs.push_back(use);
        table.rows.push_back(runTimeRow(use.label(), std::to_string(use.id.pid), programs, use.all, groups));
        if (busiestThreadTellsMore(programs, use)) {
            table.rows.push_back(runTimeRow("  busiest thread", "", programs, use.busiest, groups));
        }
    }
    if (known(listed.otherPct())) {
        Strings& other = table.rows.emplace_back(Strings{"other", "", formatFixed(listed.otherPct(), 1)});
        other.resize(table.header.size());
    }
    return table;
}

std::string programsText(const Machine& machine, const Programs& programs, bool alone) {
    constexpr std::size_t mostRows = 20;
    constexpr std::size_t width = 80;
    const Table table = programsTable(machine, programs, mostRows);
    std::string text = fmt::format(
        "{}; programs over {}\n\n{}", machineTitle(machine),
        formatDuration(programs.durationS < 0.5 ? programs.durationS : std::round(10 * programs.durationS) / 10),
        toText(table));
    Strings notes{
        "CPU% is of one CPU, and Wait% is of the time in which the program wanted one. MHz is an estimate from "
        "the clocks of the CPUs that it ran on."};
    if (alone && !programs.programs.empty()) {
        const ProgramUse& use = programs.programs.front();
        text += use.all.cpus.empty() ? "" : '\n' + toText(cpuSharesTable(machine, use.all));
        const std::string confined = use.all.allowed && !use.all.allowed->isAll()
                                         ? ", and its work is confined to " + describeScope(*use.all.allowed)
                                         : "";
        notes.insert(notes.begin(), fmt::format("It has {}{}.", countOf(use.threads, "thread"), confined));
    }
    if (std::ranges::any_of(table.rows, [](const Strings& row) { return row.back().starts_with('~'); })) {
        notes.push_back(
            fmt::format("~ marks shares that rest on fewer than {} samples, so they may be far off.", fewestSureLooks));
    }
    if (!alone) {
        notes.emplace_back("Other is the busy time of interrupts, and of programs too brief or too light to list.");
    }
    if (!alone && programs.hidden != HiddenTasks::None) {
        notes.push_back(fmt::format("Not every program can be seen: {}.", describeHiddenTasks(programs.hidden)));
    }
    if (machine.platform == Platform::FreeBsd) {
        notes.emplace_back("FreeBSD does not count the time spent waiting for a CPU.");
    }
    return text + '\n' + wrapText(join(notes, " "), width);
}

Json programListJson(const Machine& machine, const Programs& programs) {
    const std::vector<CoreGroup> groups = coreGroups(machine);
    Json list = Json::array();
    for (const ProgramUse& use : programs.programs) {
        Json program{{"pid", use.id.pid}, {"name", jsonText(printable(use.name))}};
        program.update(runTimeJson(programs, use.all, groups));
        Json busiest{{"name", jsonText(printable(use.busiestName))}};
        busiest.update(runTimeJson(programs, use.busiest, groups));
        program["threads"] = use.threads;
        program["busiest_thread"] = use.busiest.runS > 0 ? busiest : Json();
        list.push_back(std::move(program));
    }
    return list;
}

Json programsJson(const Machine& machine, const Programs& programs) {
    return {{"duration", jsonNumber(programs.durationS, timeDecimals)},
            {"programs", programListJson(machine, programs)},
            {"other_pct", jsonNumber(programs.otherPct(), pctDecimals)},
            {"hidden", programs.hidden == HiddenTasks::None ? Json() : Json(hiddenTasksNames.of(programs.hidden))},
            {"simulated", machine.simulated()}};
}

Table programsCsvTable(const Machine& machine, const Programs& programs) {
    Table table{{"pid", "name", "cpu_pct", "busy_mhz", "wait_pct", "thin_evidence", "cpu", "pct", "origin"}, {}, 2};
    const auto cell = [](double value, int decimals = pctDecimals) { return formatFixed(value, decimals, ""); };
    for (const ProgramUse& use : programs.programs) {
        const auto addRow = [&](std::string cpu, double pct) {
            table.rows.push_back({std::to_string(use.id.pid), use.name, cell(programs.cpuPct(use.all)),
                                  cell(use.all.busyMhz(), 0), cell(use.all.waitPct()), use.all.sure() ? "0" : "1",
                                  std::move(cpu), cell(pct), std::string(originName(machine))});
        };
        for (const CpuTime& on : use.all.cpus) {
            addRow(std::to_string(on.cpu), use.all.pctOn(CpuSet{on.cpu}));
        }
        if (use.all.cpus.empty()) {
            addRow("", missing);
        }
    }
    return table;
}

} // namespace turboscope
