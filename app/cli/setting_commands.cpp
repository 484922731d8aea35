#include "base/json.h"
#include "cli/commands.h"
#include "knobs/persist/persist.h"
#include "knobs/registry.h"
#include "os/process/signals.h"
#include "pinning/pin_guard.h"

namespace turboscope {

void withControl(Session& session, const std::function<void(Control&)>& work) {
    warn(session.authenticate(Prompt::Terminal));
    try {
        work(*session.control());
    } catch (const HelperLost& loss) {
        if (!changesWereLeft()) {
            if (stopSignal() != 0) {
                return; // The signal that stops us has reached the helper too.
            }
            throw Error("{}, and has put the settings back", loss.what());
        }
        warn({fmt::format("{}; starting another to put the settings back", loss.what())});
        try {
            warn(session.authenticate(Prompt::Terminal));
        } catch (const Error& failure) {
            throw Error("{}; the settings are still changed: run turboscope-cli restore", failure.what());
        }
        throw Error("stopped, since the settings did not hold");
    }
}

int withCommand(const Arguments& arguments) {
    std::ranges::for_each(arguments.operands, checkChangeText);
    if (arguments.command.empty()) {
        throw UsageError("with needs a command after --");
    }
    Session session(arguments.machine);
    warn(session.putBackLeftChanges(Prompt::Terminal));
    warn(session.startNotes());
    const MachinePtr machine = session.describe();
    const std::vector<Knob> knobs = listKnobs(session.os(), *machine, readSettings(session.os(), *machine));
    const std::vector<Change> changes =
        checkChanges(knobs, *machine, parseChanges(knobs, *machine, arguments.operands));
    for (const Change& change : changes) {
        if (const std::string& warning = findKnob(knobs, change.knob)->warning; !warning.empty()) {
            warn({warning});
        }
    }
    const bool checkingWakesCpus = std::ranges::any_of(
        changes, [](const Change& change) { return findDefinition(change.knob)->readingWakesCpus; });
    if (machine->simulated()) {
        warn({"the settings change on the simulated machine only"});
    }
    std::optional<int> status;
    withControl(session, [&](Control& control) {
        for (const Change& change : changes) {
            control.set(change); // If one fails, the helper puts the others back as it ends.
        }
        if (stopSignal() != 0) {
            control.revert("");
            return;
        }
        std::set<std::string> told;
        for (GuardedCommand command(arguments.command, CpuScope::all(), CommandOutput::Inherit); !status;) {
            status = awaitStatus(command, arguments.command, 1);
            // Such a check would disturb the command, so it waits for the end, unless the helper has gone.
            if (!status && checkingWakesCpus && changesInForce()) {
                continue;
            }
            for (const ChangeInForce& change : control.changes()) {
                if (!change.overwritten.empty() && told.insert(change.change.knob).second) {
                    warn({change.overwritten + "; that value stays"});
                }
            }
        }
        control.revert("");
    });
    return status.value_or(128 + stopSignal());
}

int restoreCommand(const Arguments& arguments) {
    Session session(arguments.machine);
    const Strings freed = restoreLeftPins(session.os());
    warn(freed);
    // Only the helper's lock tells for certain whether the changes still have an owner.
    const bool journalled = arguments.machine.demo.empty() && (changesWereLeft() || changesInForce());
    const Strings notes = journalled ? session.authenticate(Prompt::Terminal) : session.startNotes();
    if (arguments.machine.demo.empty() && changesInForce()) {
        throw Error("a running Turboscope has changes in force, and puts them back when it ends");
    }
    warn(notes.empty() && freed.empty() ? Strings{"there is nothing to put back"} : notes);
    return 0;
}

int keepCommand(const Arguments& arguments) {
    const Session session(arguments.machine);
    const MachinePtr machine = session.describe();
    const Settings settings = readSettings(session.os(), *machine);
    const auto changes = parseChanges(describeKnobs(session.os(), *machine, settings), *machine, arguments.operands);
    const PersistentSettings file = keepSettings(session.os(), *machine, settings, changes,
                                                 keepFormatNames.find(arguments.keepAs).value_or(KeepFormat::Tmpfiles));
    warn(file.warnings);
    print(arguments.format != "json" ? file.text
                                     : toLine({{"as", arguments.keepAs},
                                               {"path", jsonText(file.path)},
                                               {"text", file.text},
                                               {"warnings", file.warnings},
                                               {"simulated", machine->simulated()}}) +
                                           '\n');
    return 0;
}

} // namespace turboscope
