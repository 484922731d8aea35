#include "base/quantities.h"
#include "cli/commands.h"
#include "command_line.h"
#include "os/process/signals.h"
#include "pinning/pin_effect.h"
#include "pinning/pin_guard.h"
#include "pinning/program_pin.h"
#include "sampling/monitor.h"

namespace turboscope {
namespace {

constexpr double beforePinS = 2;

/// Measures one program in samples that end when we say, so that none holds time from both sides of the pin.
class PinWatch {
public:
    PinWatch(const Session& session, ProgramId program)
        : os_(session.os()), program_(program),
          monitor_(os_, session.samplerOptions(), longestIntervalS, false, [this](const Update& update) {
              if (const auto* sample = std::get_if<SamplePtr>(&update)) {
                  latest_ = *sample;
              }
          }) {
        monitor_.followPrograms(ProgramFocus{.pids = {program.pid}, .looksPerS = 30});
    }

    /// Until the time is up, a stop signal arrives or `goesOn`, which is asked every second, says no.
    PinSide measure(double durationS, const std::function<bool()>& goesOn) {
        constexpr double closeWatchS = 5;
        PinSide side;
        const double endS = os_.steadyS() + durationS;
        for (bool last = false; !last;) {
            const double fromS = os_.steadyS();
            last = endS - fromS < 1.25;
            last = !glanceUntil(last ? endS : fromS + 1) || last;
            monitor_.tick();
            if (!goesOn()) {
                break; // That sample holds time without the program, or without the pin.
            }
            if (latest_->durationS >= shortestIntervalS) {
                side.add(*latest_, program_);
            }
            if (side.durationS > closeWatchS) { // By now fewer looks are enough, and wake less.
                monitor_.followPrograms(ProgramFocus{.pids = {program_.pid}});
            }
        }
        return side;
    }

    /// Leaves out the time since the last sample, and that in which the threads move.
    void skip(double seconds) {
        glanceUntil(os_.steadyS() + seconds);
        monitor_.tick();
    }

private:
    /// False after a stop signal.
    bool glanceUntil(double endS) {
        while (os_.steadyS() < endS) {
            if (!sleepUnlessStopped(std::min(monitor_.secondsUntilStep(), endS - os_.steadyS()))) {
                return false;
            }
            if (monitor_.secondsUntilStep() == 0) {
                monitor_.step();
            }
        }
        return true;
    }

    Os& os_;
    ProgramId program_;
    SamplePtr latest_;
    Monitor monitor_;
};

struct PinOutcome {
    ProgramUse program;
    CpuSet cpus;
    bool pinned = false;
    bool leftPinned = false;
    PinSide before;
    PinSide after;
    Strings notes;

    void tell(const Strings& news) {
        warn(news);
        append(notes, news);
    }
};

/// Such as "blender (process 4242) to P cores (CPUs 0-15)".
std::string describePin(const Machine& machine, const PinOutcome& outcome) {
    const std::string process = fmt::format("process {}", outcome.program.id.pid);
    const std::string label = outcome.program.label();
    const std::string cpus = describeCpus(outcome.cpus);
    const auto group = groupOfExactly(machine, outcome.cpus);
    return fmt::format("{} to {}", label == process ? process : fmt::format("{} ({})", label, process),
                       group ? fmt::format("{} ({})", group->phrase, cpus) : cpus);
}

void pinAndWatch(const Session& session, const Machine& machine, const Arguments& arguments, PinOutcome& outcome) {
    const std::optional<double> durationS = arguments.durationS;
    Os& os = session.os();
    const ProgramId program = outcome.program.id;
    PinWatch watch(session, program);
    std::string end;
    outcome.before = watch.measure(beforePinS, [&] { return (end = describeProgramEnd(os, program)).empty(); });
    if (!end.empty() || stopSignal() != 0) {
        outcome.tell({fmt::format("{}; nothing was pinned", end.empty() ? "stopped" : end)});
        return;
    }
    // Only now, since a program that has just been started may have run another meanwhile.
    outcome.program.name = arguments.hideTasks ? "" : requireProcess(os, program.pid).name;
    ProgramPin pin(os, machine, program, outcome.cpus);
    const double endS = os.steadyS() + durationS.value_or(std::numeric_limits<double>::infinity());
    outcome.pinned = true;
    outcome.cpus = pin.cpus();
    warn({fmt::format("pinned {}{} {}", describePin(machine, outcome), machine.simulated() ? ", simulated," : "",
                      durationS ? "for " + formatDuration(*durationS) : "until Ctrl-C")});
    outcome.tell(pin.warnings());
    watch.skip(shortestIntervalS);
    outcome.after = watch.measure(endS - os.steadyS(), [&] {
        outcome.tell(pin.check());
        return !pin.ended();
    });
    outcome.tell(pin.undo());
    outcome.leftPinned = pin.leftPinned();
}

std::string pinText(const Machine& machine, const PinOutcome& outcome) {
    const PinEffect effect = comparePinSides(machine, outcome.cpus, outcome.before, outcome.after);
    const std::string lead =
        fmt::format("Pinned {}{}. {}", describePin(machine, outcome), machine.simulated() ? ", simulated" : "",
                    outcome.leftPinned ? "Not all of that could be undone." : "That is undone.");
    constexpr std::size_t width = 80;
    return fmt::format("{}\n{}\n{}  {}\n", wrapText(lead, width), toText(pinEffectTable(effect)),
                       wrapText(trim(join(effect.notes, " ") + ' ' + effect.speed.before), width),
                       effect.speed.command);
}

Json pinJson(const Machine& machine, const PinOutcome& outcome) {
    return {{"pid", outcome.program.id.pid},
            {"name", jsonText(printable(outcome.program.name))},
            {"cpus", outcome.cpus},
            {"pinned", outcome.pinned},
            {"left_pinned", outcome.leftPinned},
            {"before", pinSideToJson(outcome.before)},
            {"after", pinSideToJson(outcome.after)},
            {"notes", outcome.notes},
            {"simulated", machine.simulated()}};
}

} // namespace

int pinCommand(const Arguments& arguments) {
    if (arguments.durationS) {
        checkDuration(*arguments.durationS);
    }
    const Session session(arguments.machine);
    Os& os = session.os();
    const MachinePtr machine = session.describe();
    PinOutcome outcome{.cpus = parseCpus(*machine, join(arguments.cpuLists, ","))};
    warn(session.startNotes());
    outcome.tell(restoreLeftPins(os));
    outcome.program.id = requirePinnable(os, *machine, {*arguments.pid}, outcome.cpus);
    pinAndWatch(session, *machine, arguments, outcome);
    if (arguments.format == "json") {
        print(toLine(pinJson(*machine, outcome)) + '\n');
    } else if (outcome.pinned) {
        print(pinText(*machine, outcome));
    }
    return outcome.leftPinned ? 1 : 0;
}

} // namespace turboscope
