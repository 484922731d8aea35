#include "samples/format/waker_formats.h"

#include "base/quantities.h"
#include "machine/core_names.h"
#include "machine/summary.h"
#include "samples/format/waker_tables.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

std::string formatSleepUs(double us) {
    if (!known(us) || us < 999.5) {
        return known(us) ? formatFixed(us, 0) + " µs" : "-";
    }
    return us < 999500 ? formatFixed(us / 1000, us < 99950 ? 1 : 0) + " ms" : formatFixed(us / 1e6, 1) + " s";
}

std::string indented(const Table& table) {
    std::string text;
    const std::string lines = table.rows.empty() ? "" : toText(table);
    for (const std::string_view line : words(lines, "\n")) {
        text += fmt::format("  {}\n", line);
    }
    return text;
}

/// Its pid is 0 where none was recorded.
Program recordedProgram(const Wakers& wakers, const WakeCause& cause) {
    return wakers.programs.contains(cause.pid) ? wakers.programOf(cause) : Program();
}

Json cpuWakersToJson(const Wakers& wakers, const CpuWakers& cpu) {
    Json causes = Json::array();
    for (const auto& [cause, perS] : cpu.causes) {
        const Program program = recordedProgram(wakers, cause);
        causes.push_back({{"kind", wakeKindNames.of(cause.kind)},
                          {"name", jsonText(printable(cause.name))},
                          {"pid", jsonId(cause.pid, 1)},
                          {"per_s", jsonNumber(perS, 2)},
                          {"sender", jsonText(printable(cause.sender))},
                          {"sender_pid", jsonId(cause.senderPid, 1)},
                          {"irq", jsonId(cause.irq)},
                          {"program", jsonText(printable(program.name))},
                          {"program_pid", jsonId(program.pid, 1)}});
    }
    Json sleeps = Json::array();
    for (const StateSleeps& state : cpu.sleeps) {
        sleeps.push_back({{"state", state.state},
                          {"target_us", jsonNumber(state.targetUs, 0)},
                          {"per_s", jsonNumber(state.perS, 2)},
                          {"mean_us", jsonNumber(state.meanUs, 1)},
                          {"long_enough_pct", jsonNumber(state.longEnoughPct, 1)}});
    }
    return {{"cpu", cpu.cpu},
            {"wakeups_per_s", jsonNumber(cpu.wakeUpsPerS, 2)},
            {"causes", causes},
            {"sleeps", sleeps},
            {"lost_events", jsonNumber(cpu.lostEvents, 0)}};
}

WakerLabel labelWithoutSender(const WakeCause& cause, WakerMethod method) {
    const std::string name = printable(cause.name);
    const bool traced = method == WakerMethod::Trace;
    switch (cause.kind) {
    case WakeKind::Task: return {describeTask(cause.name, cause.pid), "task"};
    case WakeKind::Timer:
        if (cause.pid != 0) {
            return {describeTask(cause.name, cause.pid), "its timer"};
        }
        return name.empty() ? WakerLabel{"timers", traced ? "no owner seen" : "the tick included"}
                            : WakerLabel{name, "kernel timer"};
    case WakeKind::Interrupt:
        return {name, cause.irq < 0 ? "interrupt" : fmt::format("device interrupt, IRQ {}", cause.irq)};
    case WakeKind::Tick: return {"the tick", "the scheduler's timer"};
    case WakeKind::Work: return {name, "kernel work"};
    case WakeKind::Ipi: return {name.empty() ? "another CPU" : name, name.empty() ? "request" : "request between CPUs"};
    case WakeKind::Other: return {"others", "rarer causes together"};
    case WakeKind::Unknown: break;
    }
    return {"not attributed", traced ? "no cause was seen" : "the counts do not say"};
}

std::string wakerCaveat(const Machine& machine, const Wakers& wakers, const CpuScope& cpus) {
    if (wakers.method == WakerMethod::Counts) {
        return " A thread counts on the CPU where it last ran.";
    }
    CpuSet lossy;
    double lost = 0;
    for (const CpuWakers& cpu : wakers.cpus) {
        if (cpu.lostEvents > 0 && cpus.contains(cpu.cpu)) {
            lossy.insert(cpu.cpu);
            lost += cpu.lostEvents;
        }
    }
    return lossy.empty() ? ""
                         : fmt::format(" The trace lost at least {} on {}, so the rates there are too low.",
                                       countOf(static_cast<std::size_t>(lost), "event"), describeCores(machine, lossy));
}

} // namespace

std::string describeTask(const std::string& name, int pid) {
    if (pid <= 0) {
        return printable(name);
    }
    return name.empty() ? fmt::format("task {}", pid) : fmt::format("{} ({})", printable(name), pid);
}

std::string ofProgram(const Wakers& wakers, const WakeCause& cause) {
    const Program program = recordedProgram(wakers, cause);
    if (program.pid == 0 || program.pid == cause.pid || (!program.name.empty() && program.name == cause.name)) {
        return "";
    }
    return " of " + (program.name.empty() ? describeTask("", program.pid) : printable(program.name));
}

WakerLabel labelOf(const Wakers& wakers, const WakeCause& cause) {
    WakerLabel label = labelWithoutSender(cause, wakers.method);
    label.name += ofProgram(wakers, cause);
    if (cause.senderPid != 0) {
        label.detail += fmt::format(", {} by {}", cause.kind == WakeKind::Task ? "woken" : "sent",
                                    describeTask(cause.sender, cause.senderPid));
    }
    return label;
}

std::string formatWakeRate(double perS) {
    return perS > 0 && perS < 0.05 ? "<0.1" : formatFixed(perS, perS > 0 && perS < 9.95 ? 1 : 0);
}

std::string describeWakeRate(const CpuWakers& cpu, WakerMethod method) {
    if (!known(cpu.wakeUpsPerS)) {
        return "exits from idle are not counted here";
    }
    return fmt::format("{}{} wake-ups a second", method == WakerMethod::Trace && cpu.lostEvents > 0 ? "at least " : "",
                       formatWakeRate(cpu.wakeUpsPerS));
}

std::string wakersTitle(const Machine& machine, const Wakers& wakers, const CpuScope& cpus) {
    const CpuSet listed = cpus.isAll() ? machine.online() : cpus.listed();
    return fmt::format("{}: {}", capitalized(describeCores(machine, listed)),
                       describeWakeRate(sumOfWakers(wakers, cpus, 0), wakers.method));
}

std::string describeWakerMethod(const Machine& machine, const Wakers& wakers, const CpuScope& cpus) {
    const std::string span =
        wakers.durationS < 10 ? formatFixed(wakers.durationS, 1) + " s" : formatDuration(wakers.durationS);
    return fmt::format("{} {}{}.{}", wakers.method == WakerMethod::Trace ? "Traced for" : "Estimated from counts over",
                       span, machine.simulated() ? " (simulated)" : "", wakerCaveat(machine, wakers, cpus));
}

Table sleepsTable(const CpuWakers& cpu) {
    Table table{{"Idle state"}, {}};
    for (const StateSleeps& state : cpu.sleeps) {
        table.rows.push_back({printable(state.state)});
    }
    const auto addColumn = [&](const char* title, double StateSleeps::*figure, std::string (*format)(double)) {
        if (std::ranges::any_of(cpu.sleeps, known, figure)) {
            table.header.emplace_back(title);
            for (std::size_t row = 0; row < cpu.sleeps.size(); ++row) {
                table.rows[row].push_back(format(cpu.sleeps[row].*figure));
            }
        }
    };
    addColumn("Sleeps/s", &StateSleeps::perS, formatWakeRate);
    addColumn("Mean sleep", &StateSleeps::meanUs, formatSleepUs);
    addColumn("Target", &StateSleeps::targetUs, formatSleepUs);
    addColumn("All sleeps that long", &StateSleeps::longEnoughPct,
              [](double pct) { return known(pct) ? formatFixed(pct, 0) + '%' : "-"; });
    return table;
}

std::string wakersText(const Machine& machine, const Wakers& wakers) {
    constexpr std::size_t mostRows = 8;
    constexpr std::size_t width = 80;
    std::string text = printable(machineTitle(machine)) + '\n' +
                       wrapText(describeWakerMethod(machine, wakers, CpuScope::all()), width);
    const char* remark = wakers.method == WakerMethod::Counts ? "; the causes are estimated" : "";
    if (wakers.cpus.size() > 1) {
        const CpuSet cpus = cpusWhere(wakers.cpus, &CpuWakers::cpu, [](const CpuWakers&) { return true; });
        text += fmt::format("\n{}{}\n{}", wakersTitle(machine, wakers, cpus), remark,
                            indented(wakersTable(machine, wakers, cpus, mostRows)));
    }
    for (const CpuWakers& cpu : wakers.cpus) {
        text += fmt::format("\n{}: {}{}\n", capitalized(describeCores(machine, {cpu.cpu}, CpuNumbers::Always)),
                            describeWakeRate(cpu, wakers.method),
                            cpu.wakeUpsPerS == 0 ? "; no sleep ended, as on a CPU that is always busy" : remark);
        if (!cpu.causes.empty()) {
            text += indented(wakersTable(machine, wakers, CpuSet{cpu.cpu}, mostRows)) +
                    (cpu.sleeps.empty() ? "" : "\n") + indented(sleepsTable(cpu));
        }
    }
    return text;
}

Table wakersCsvTable(const Machine& machine, const Wakers& wakers) {
    const auto idText = [](int id, int none) { return id == none ? "" : std::to_string(id); };
    Table table{{"cpu", "kind", "name", "pid", "per_s", "sender", "sender_pid", "irq", "wakeups_per_s", "lost_events",
                 "method", "machine", "program", "program_pid", "program_per_s"},
                {}};
    const std::vector<ProgramWakers> programs = wakersByProgram(wakers);
    const auto rateOfProgram = [&](const Program& program, int cpu) {
        const auto sum = std::ranges::find_if(programs, [&](const ProgramWakers& each) {
            return each.name == program.name && each.pids.contains(program.pid);
        });
        return sum == programs.end() ? "" : formatFixed(sum->perSByCpu.at(cpu), 2);
    };
    for (const CpuWakers& cpu : wakers.cpus) {
        // A CPU that never woke keeps a row, for its method and its lost events.
        for (const auto& [cause, perS] :
             cpu.causes.empty() ? std::vector<Waker>{{{.kind = WakeKind::Unknown}, 0}} : cpu.causes) {
            const Program program = recordedProgram(wakers, cause);
            table.rows.push_back(
                {std::to_string(cpu.cpu), std::string(wakeKindNames.of(cause.kind)), printable(cause.name),
                 idText(cause.pid, 0), formatFixed(perS, 2), printable(cause.sender), idText(cause.senderPid, 0),
                 idText(cause.irq, -1), formatFixed(cpu.wakeUpsPerS, 2, ""), formatFixed(cpu.lostEvents, 0),
                 std::string(wakerMethodNames.of(wakers.method)), machineTitle(machine), printable(program.name),
                 idText(program.pid, 0), rateOfProgram(wakers.programOf(cause), cpu.cpu)});
        }
    }
    return table;
}

Json wakersToJson(const Wakers& wakers) {
    const Json cpus = mapped(wakers.cpus, [&](const CpuWakers& cpu) { return cpuWakersToJson(wakers, cpu); });
    return {
        {"method", wakerMethodNames.of(wakers.method)}, {"duration", jsonNumber(wakers.durationS, 3)}, {"cpus", cpus}};
}

Json programWakersToJson(const Wakers& wakers) {
    return mapped(wakersByProgram(wakers), [](const ProgramWakers& program) {
        const Json cpus = mapped(program.perSByCpu, [](const auto& each) {
            return Json{{"cpu", each.first}, {"per_s", jsonNumber(each.second, 2)}};
        });
        return Json{{"name", jsonText(printable(program.name))},
                    {"pids", program.pids},
                    {"per_s", jsonNumber(program.perS, 2)},
                    {"cpus", cpus}};
    });
}

} // namespace turboscope
