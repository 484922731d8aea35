#include "cli/commands.h"
#include "command_line.h"
#include "import/open_file.h"
#include "os/process/signals.h"
#include "samples/format/waker_formats.h"
#include "samples/task_names.h"
#include "sampling/arithmetic.h"
#include "sampling/wakers/steady_cpus.h"
#include "sampling/wakers/waker_counts.h"
#include "session/waker_trace.h"

namespace turboscope {
namespace {

constexpr std::size_t mostListedCauses = 100;

/// The wakers of a machine, added up as they come.
struct Gathered {
    MachinePtr machine;
    WakersPtr wakers;

    void add(const WakersPtr& more) {
        // A trace is worth more than any estimate.
        if (more && !(wakers && wakers->method == WakerMethod::Trace && more->method != WakerMethod::Trace)) {
            wakers = wakers ? mergeWakers(std::array{wakers, more}, mostListedCauses) : more;
        }
    }
};

CpuScope chosenCpus(const Arguments& arguments, const Machine& machine) {
    CpuScope cpus = arguments.cpus(machine);
    if (const CpuSet absent = cpus.absentFrom(machine.online()); !absent.empty()) {
        throw UsageError("this machine has no {} online", describeCpus(absent));
    }
    return cpus;
}

std::unique_ptr<WakerSource> openChosenWakers(Session& session, const MachinePtr& machine, const std::string& method) {
    if (method == wakerMethodNames.of(WakerMethod::Counts)) {
        return openWakerCounts(session.os(), machine);
    }
    if (method.empty()) {
        return bestWakers(session)(machine, [](const std::string& note) { warn({note}); });
    }
    if (machine->simulated() || machine->platform != Platform::Linux) {
        throw Error("only a real Linux machine can be traced: leave out --method trace");
    }
    warn(session.authenticate(Prompt::Terminal));
    const auto helper = session.helper();
    if (!helper) {
        throw HelperLost();
    }
    return openWakerTrace(session.os(), machine, helper);
}

Gathered watchWakers(const Arguments& arguments) {
    const double durationS = arguments.durationS.value_or(5);
    checkDuration(durationS);
    Session session(arguments.machine);
    warn(session.startNotes());
    Gathered gathered{session.describe(), nullptr};
    const CpuScope cpus = chosenCpus(arguments, *gathered.machine);
    const auto source =
        keptToSteadyCpus(session.os(), *gathered.machine, openChosenWakers(session, gathered.machine, arguments.method),
                         [](const std::string& note) { warn({note}); });
    // Seldom, so that we wake little ourselves; but counts miss a thread that ends between two readings.
    const double longestWaitS = source->method() == WakerMethod::Trace ? 30 : 5;
    constexpr double shortestWaitS = 0.12;
    const long turns = std::lround(std::ceil(durationS / longestWaitS));
    const Instant start = session.os().now();
    for (long turn = 0; turn < turns && stopSignal() == 0; ++turn) {
        sleepUnlessStopped(std::max(durationS / static_cast<double>(turns), shortestWaitS));
        if (wasSuspended(start, session.os().now())) {
            warn({"stopping early, since the machine was suspended"});
            break;
        }
        gathered.add(source->take(mostListedCauses));
    }
    if (!gathered.wakers) {
        throw Error("stopped before anything was counted");
    }
    if (std::ranges::none_of(gathered.wakers->cpus, [&](const CpuWakers& cpu) { return cpus.contains(cpu.cpu); })) {
        throw Error("each chosen CPU went offline before anything was counted");
    }
    if (gathered.wakers->method == WakerMethod::Counts && arguments.method.empty() && !session.os().privileged() &&
        !session.helper() && gathered.machine->platform == Platform::Linux) {
        warn({"this is an estimate; --method trace asks for privilege, and sees each wake-up"});
    }
    return gathered;
}

Gathered readWakers(const Arguments& arguments) {
    if (!arguments.machine.demo.empty() || arguments.durationS || !arguments.method.empty()) {
        throw UsageError("a recording is read as it is: leave out --demo, --duration and --method");
    }
    Gathered gathered;
    const auto gather = [&](const Update& update) {
        if (const auto* machine = std::get_if<MachinePtr>(&update)) {
            gathered.machine = *machine;
        } else if (const auto* sample = std::get_if<SamplePtr>(&update)) {
            gathered.add((*sample)->wakers);
        }
    };
    LineReader lines = LineReader::open(arguments.operands.front());
    warn(openFile(lines, {.updates = gather}).warnings);
    if (!gathered.wakers) {
        throw Error("{} holds no wakers: record with --wakers", quote(arguments.operands.front()));
    }
    return gathered;
}

} // namespace

int wakersCommand(const Arguments& arguments) {
    const Gathered gathered = arguments.operands.empty() ? watchWakers(arguments) : readWakers(arguments);
    const Machine& machine = *gathered.machine;
    const CpuScope cpus = chosenCpus(arguments, machine);
    Wakers wakers = *(arguments.hideTasks ? withoutTaskNames(gathered.wakers) : gathered.wakers);
    std::erase_if(wakers.cpus, [&](const CpuWakers& cpu) { return !cpus.contains(cpu.cpu); });
    if (arguments.format == "json") {
        Json json = wakersToJson(wakers);
        json["programs"] = programWakersToJson(wakers);
        json["simulated"] = machine.simulated();
        print(toLine(json) + '\n');
    } else {
        print(arguments.format == "csv" ? toCsv(wakersCsvTable(machine, wakers)) : wakersText(machine, wakers));
    }
    return 0;
}

} // namespace turboscope
