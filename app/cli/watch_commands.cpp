#include "base/quantities.h"
#include "cli/commands.h"
#include "command_line.h"
#include "experiment/results/redactor.h"
#include "export/metrics.h"
#include "export/metrics_file.h"
#include "export/perfetto_trace.h"
#include "files/input_files.h"
#include "files/redaction.h"
#include "import/open_file.h"
#include "os/process/signals.h"
#include "samples/format/sample_printer.h"
#include "sampling/monitor.h"
#include "session/recorded_clocks.h"
#include "session/stored_clocks.h"
#include "session/waker_trace.h"

namespace turboscope {
namespace {

CpuSelection selectionOf(const Arguments& arguments, const Machine& machine) {
    if (arguments.programs && arguments.format != "text" && arguments.format != "json") {
        throw UsageError("--programs goes only with text or JSON; the subcommand programs prints CSV");
    }
    CpuSelection selection{arguments.cpus(machine), arguments.summary, arguments.programs};
    selection.check(machine);
    return selection;
}

/// Passes updates on, and tells the selection just before the first sample: groups of CPUs are known only with the
/// machine, and a log may list its CPUs that late.
UpdateSink selectingCpus(const Arguments& arguments, std::function<void(CpuSelection)> select, UpdateSink sink) {
    return [&arguments, select = std::move(select), sink = std::move(sink),
            machine = MachinePtr()](const Update& update) mutable {
        if (const auto* described = std::get_if<MachinePtr>(&update)) {
            machine = *described;
        } else if (std::holds_alternative<SamplePtr>(update) && select) {
            std::exchange(select, nullptr)(selectionOf(arguments, *machine));
        }
        sink(arguments.hideTasks ? withoutTasks(update) : update);
    };
}

/// Prints samples as data, and events as remarks.
UpdateSink printingSink(const Arguments& arguments) {
    const SampleFormat format = sampleFormatNames.find(arguments.format).value_or(SampleFormat::Text);
    const auto printer = std::make_shared<SamplePrinter>(format);
    const auto select = [=](CpuSelection selection) { *printer = SamplePrinter(format, std::move(selection)); };
    return selectingCpus(arguments, select, [printer, machine = MachinePtr()](const Update& update) mutable {
        if (const auto* described = std::get_if<MachinePtr>(&update)) {
            machine = *described;
        } else if (const auto* sample = std::get_if<SamplePtr>(&update)) {
            print(printer->print(*machine, **sample));
        } else if (const auto* event = std::get_if<Event>(&update)) {
            warn({event->text});
        }
    });
}

/// Samples until the count is reached, the command ends or we are told to stop.
int sampleUntilDone(Monitor& monitor, const Arguments& arguments, CommandOutput output) {
    long left = arguments.count.value_or(-1);
    if (arguments.command.empty()) {
        for (; left != 0 && sleepUnlessStopped(monitor.secondsUntilDue()); --left) {
            monitor.tick();
        }
        return 0;
    }
    GuardedCommand command(arguments.command, CpuScope::all(), output);
    for (;;) {
        // Past the count, the command is still left to finish.
        const auto status =
            awaitStatus(command, arguments.command, left == 0 ? longestIntervalS : monitor.secondsUntilDue());
        // The last interval is shorter; one too short to count in is left out, unless it is the only one.
        const bool sliver = arguments.intervalS - monitor.secondsUntilDue() < shortestIntervalS / 2;
        if (left != 0 && !(status && sliver && left != arguments.count.value_or(-1))) {
            monitor.tick();
            --left;
        }
        if (status) {
            return *status;
        }
    }
}

void checkSampling(const Arguments& arguments) {
    checkInterval(arguments.intervalS);
    if (arguments.count && *arguments.count < 1) {
        throw UsageError("the count must be 1 or more, not {}", *arguments.count);
    }
}

} // namespace

int watchCommand(const Arguments& arguments) {
    checkSampling(arguments);
    const Session session(arguments.machine);
    warn(session.startNotes());
    Monitor monitor(session.os(), session.samplerOptions(), arguments.intervalS, false, printingSink(arguments));
    selectionOf(arguments, *monitor.sampler().machine()); // A mistake is refused before the first interval.
    if (arguments.programs) {
        monitor.followPrograms(ProgramFocus());
    }
    return sampleUntilDone(monitor, arguments,
                           arguments.format == "text" ? CommandOutput::Inherit : CommandOutput::ToStandardError);
}

int recordCommand(const Arguments& arguments) {
    checkSampling(arguments);
    const Session session(arguments.machine);
    warn(session.startNotes());
    if (const int code = arguments.command.empty() ? 0 : checkRunnable(arguments.command); code != 0) {
        // Before the file is opened, so that an earlier recording survives a mistyped command. The statuses are a
        // shell's.
        warn({fmt::format("cannot run {}: {}", quote(arguments.command[0]), errnoText(code))});
        return code == ENOENT ? 127 : 126;
    }
    std::ranges::for_each(arguments.command, protectInputsNamedIn);
    const SamplerOptions options = session.samplerOptions();
    const Sampler trial(session.os(), options); // A source that does not work must leave no empty file.
    std::optional<RecordingWriter> writer(std::in_place, arguments.output, arguments.ifExists());
    Monitor monitor(session.os(), options, arguments.intervalS, true, [&](const Update& update) {
        try {
            if (writer) {
                writer->write(arguments.hideTasks ? withoutTasks(update) : update);
            }
        } catch (const Error& failure) {
            if (arguments.command.empty()) {
                throw;
            }
            writer.reset(); // A full disk is no reason to kill the user's command.
            warn({fmt::format("{}; the recording ends here, and the command goes on", failure.what())});
        }
    });
    if (writer) {
        recordClockOffsets(*writer, session.os(), monitor.sampler());
    }
    if (!arguments.noPrograms) {
        monitor.followPrograms(ProgramFocus());
    }
    if (arguments.wakers) {
        monitor.followWakers(bestWakers(session), arguments.intervalS);
    }
    if (!arguments.command.empty()) {
        monitor.addEvent(EventKind::Load, redacted(shellJoin(arguments.command), TextKind::Command));
    }
    const int status = sampleUntilDone(
        monitor, arguments, arguments.output == "-" ? CommandOutput::ToStandardError : CommandOutput::Inherit);
    return status == 0 && !writer ? 1 : status;
}

int exportCommand(const Arguments& arguments) {
    const bool perfetto = arguments.format == "perfetto";
    if (!perfetto && !arguments.clock.empty()) {
        throw UsageError("--clock goes only with --format perfetto");
    }
    PerfettoTrace trace(systemClockNames.find(arguments.clock));
    const UpdateSink traceSink = selectingCpus(
        arguments, [&](CpuSelection selection) { trace.select(std::move(selection)); },
        [&](const Update& update) { print(trace.print(update)); });
    LineReader lines = LineReader::open(arguments.operands.front());
    const UpdateSink sink = perfetto ? traceSink : printingSink(arguments);
    const auto readRecord = [&](const Json& record) {
        refuseCheckup(record);
        trace.read(record);
    };
    const OpenedFile opened = openFile(lines, {.updates = sink, .records = readRecord});
    if (!opened.hasSamples && !opened.read.empty()) {
        throw Error("{}. That has settings but no samples to print: use explain, or info --machine",
                    opened.read.front());
    }
    if (perfetto) {
        print(trace.finish());
        warn(trace.notes());
    }
    warn(opened.notes());
    return 0;
}

int loadCommand(const Arguments& arguments) {
    if (arguments.operands.empty() == arguments.command.empty()) {
        throw UsageError("load takes a workload, or a command after --");
    }
    const double durationS = arguments.durationS.value_or(3.2e7);
    checkDuration(durationS);
    const Session session(arguments.machine);
    const MachinePtr machine = session.describe();
    const LoadSpec spec{.workload = arguments.operands.empty() ? "" : arguments.operands.front(),
                        .command = arguments.command,
                        .output = CommandOutput::Inherit,
                        .cpus = arguments.cpuLists.empty() ? machine->usable()
                                                           : parseCpus(*machine, join(arguments.cpuLists, ",")),
                        .duty = arguments.dutyPct / 100};
    const auto load = startLoad(session.os(), *machine, spec);
    const double startS = session.os().now().steadyS;
    std::optional<int> status;
    Tally last;
    for (double leftS = durationS; leftS > 0 && !status && stopSignal() == 0;
         leftS = startS + durationS - session.os().now().steadyS) {
        if (load->command() != nullptr) {
            status = awaitStatus(*load->command(), spec.command, std::min(leftS, 1.0));
            load->leftItsCpus();
        } else if (sleepUnlessStopped(std::min(leftS, 1.0)) && leftS > 1 && isatty(STDERR_FILENO) != 0) {
            const Tally before = std::exchange(last, load->tally());
            warn({formatQuantity(figureOf(findWorkload(spec.workload), last - before),
                                 findWorkload(spec.workload).unit)});
        }
    }
    if (load->leftItsCpus()) {
        warn({fmt::format("the load did not stay on {}", describeCpus(spec.cpus))});
    }
    if (load->command() != nullptr) {
        return status.value_or(0);
    }
    const Workload& workload = findWorkload(spec.workload);
    const Tally tally = load->tally();
    const std::string name = spec.workload + (machine->simulated() ? " (simulated)" : "");
    Table table{{"workload", "cpu", "value", "unit"}, {}};
    Json workers = Json::array();
    auto cpu = spec.cpus.begin();
    for (const WorkerTally& worker : tally) {
        table.rows.push_back({name, std::to_string(*cpu), fmt::format("{:.6g}", figureOf(workload, {worker})),
                              std::string(workload.unit)});
        workers.push_back({{"cpu", *cpu++}, {"value", figureOf(workload, {worker})}});
    }
    const double total = figureOf(workload, tally);
    if (arguments.format == "json") {
        print(toLine({{"workload", spec.workload},
                      {"value", total},
                      {"unit", workload.unit},
                      {"cpus", workers},
                      {"simulated", machine->simulated()}}) +
              '\n');
    } else if (arguments.format == "csv") {
        print(toCsv(table));
    } else {
        print(fmt::format("{} on {}: {}\n", name, describeCpus(spec.cpus), formatQuantity(total, workload.unit)));
    }
    return 0;
}

int metricsCommand(const Arguments& arguments) {
    checkSampling(arguments);
    const Session session(arguments.machine);
    warn(session.startNotes());
    std::optional<MetricsFile> file;
    if (arguments.output != "-") {
        file.emplace(arguments.output, arguments.ifExists());
    }
    const MachinePtr machine = session.describe();
    if (arguments.ratedMhz) {
        checkRatedClock(*machine, *arguments.ratedMhz);
    }
    Metrics metrics(arguments.ratedMhz.value_or(rememberedRatedClock(*machine)));
    Monitor monitor(session.os(), session.samplerOptions(), arguments.intervalS, true, [&](const Update& update) {
        metrics.apply(update);
        if (const auto* event = std::get_if<Event>(&update)) {
            warn({event->text});
        }
    });
    for (long left = arguments.count.value_or(-1); left != 0 && sleepUnlessStopped(monitor.secondsUntilDue()); --left) {
        monitor.tick();
        const std::string text = metrics.text(session.os().now().unixS);
        if (file) {
            file->replace(text);
        } else {
            print(text);
        }
    }
    return 0;
}

} // namespace turboscope
