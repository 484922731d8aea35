#include "cli/running.h"

#include "base/quantities.h"
#include "experiment/plan/plan_summary.h"
#include "experiment/results/redactor.h"
#include "experiment/run/driver.h"
#include "experiment/tune/tuning_text.h"
#include "os/process/signals.h"

#include <filesystem>

namespace turboscope {
namespace {

/// "warm-up", "3/30", or for a search "run 3".
std::string lastRunName(const Result& result) {
    const int round = result.runs.back().round;
    if (round < 0) {
        return "warm-up";
    }
    if (!result.tuning) {
        return fmt::format("{}/{}", result.runsDone(), result.runsPlanned());
    }
    return fmt::format("{} {}", round < firstConfirmingRound ? "run" : "confirming run", result.runsDone());
}

std::string progressLine(const Result& result, const Configuration& configuration, double leftS) {
    const Run& run = result.runs.back();
    std::string line = fmt::format("{} {}: {}", lastRunName(result), shownConfigurationName(result, configuration),
                                   formatFigure(run.value, configuration.unit));
    if (result.tuning && known(run.joules)) {
        line += fmt::format(", {:.1f} J", run.joules);
    }
    if (!run.disturbances.empty()) {
        line += fmt::format(" (disturbed by {})", join(withoutCommands(run.disturbances).texts(), "; "));
    }
    if (!result.complete() && !result.machine->simulated()) {
        line += fmt::format(", {}{} left", result.tuning ? "at most " : "", formatDuration(std::ceil(leftS)));
    }
    return line;
}

void warnOf(const std::string& note) {
    warn({note});
}

void tellWhatRuns(const Arguments& arguments, const Result& result) {
    if (!arguments.machine.demo.empty()) {
        warn(result.plan.prepare.empty() ? Strings()
                                         : Strings{"a demo runs no shell line, so the prepare step is left out"});
    } else if (!arguments.operands.empty()) {
        warn(linesToShow(result.plan));
    }
}

void runWithProgress(Session& session, Result& result, const ResultFile& file) {
    const auto configurations = configurationsOf(Redactor().plan(result.plan));
    const RunEvents events{
        .onNote = warnOf,
        .cancelled = [] { return stopSignal() != 0; },
        .onRun = [&](const Run& run,
                     double leftS) { warnOf(progressLine(result, configurations[run.configuration], leftS)); }};
    const auto run = [&] {
        warnOf("saving each run to " + file.path);
        runAndSave(session, result, file, events);
    };
    if (!result.plan.held.empty() || needsAuthentication(result, *session.describe())) {
        withControl(session, [&](Control& control) {
            run();
            control.revert("");
        });
    } else {
        run();
    }
}

} // namespace

bool isPath(const std::string& text) {
    std::error_code ignored;
    return std::filesystem::exists(text, ignored);
}

void applyOptions(const Arguments& arguments, Plan& plan) {
    if (const Strings& words = arguments.command; !words.empty()) {
        const bool shellLine = words.size() == 1 && contains(words[0], " ") && !isPath(words[0]);
        plan.useCommand(shellLine ? Strings() : words, shellLine ? words[0] : "");
    }
    if (const Strings& lists = arguments.cpuLists;
        lists.size() > 1 || (!lists.empty() && (plan.varies("cpus") || lists[0].starts_with('@')))) {
        plan.vary({"cpus", arguments.cpuLists});
    } else if (!arguments.cpuLists.empty()) {
        plan.cpus = arguments.cpuLists.front();
    }
    if (arguments.workload && (plan.varies("workload") || plan.hasCommand())) {
        plan.vary({"workload", {*arguments.workload}}); // Together with a command, checkPlan() refuses it.
    }
    for (const std::string& factor : arguments.factors) {
        plan.vary(parseFactor(factor));
    }
    plan.held = arguments.held.empty() ? plan.held : arguments.held;
    plan.workload = arguments.workload.value_or(plan.workload);
    plan.runs = arguments.runs.value_or(plan.runs);
    plan.warmUpRuns = arguments.warmUpRuns.value_or(plan.warmUpRuns);
    plan.seconds = arguments.durationS.value_or(plan.seconds);
    plan.settleS = arguments.settleS.value_or(plan.settleS);
    plan.timeoutS = arguments.timeoutS.value_or(plan.timeoutS);
    plan.seed = arguments.seed ? arguments.seed : plan.seed;
    plan.prepare = arguments.prepare.value_or(plan.prepare);
    plan.metric = arguments.metric.value_or(plan.metric);
    plan.unit = arguments.unit.value_or(plan.unit);
    plan.measure = measureNames.find(arguments.measure).value_or(plan.measure);
    plan.better = betterNames.find(arguments.better.value_or("-")).value_or(plan.better);
}

MachineChoice machineForExperiments(const Arguments& arguments) {
    if (arguments.output == "-") {
        throw UsageError("the result needs a file, since standard output takes the answer");
    }
    MachineChoice choice = arguments.machine;
    choice.demoClock = SimulatorClock::Fake;
    return choice;
}

void prepareMachine(Session& session, Plan& plan) {
    warn(session.putBackLeftChanges(Prompt::Terminal));
    if (plan.held.empty()) {
        return;
    }
    std::vector<Change> changes;
    std::ranges::transform(plan.held, std::back_inserter(changes), parseChange);
    const MachinePtr machine = session.describe();
    changes = checkChanges(listKnobs(session.os(), *machine, readSettings(session.os(), *machine)), *machine, changes);
    withControl(session, [&](Control& control) {
        for (const Change& change : changes) {
            control.set(change); // If anything fails from here on, the helper puts them back as it ends.
        }
    });
    std::ranges::transform(changes, plan.held.begin(), spellChange);
}

void finishResult(const Arguments& arguments, Session& session, Result& result, bool resumed) {
    if (result.complete()) {
        return;
    }
    ResultFile file{arguments.output, arguments.ifExists()};
    if (resumed) {
        file = {arguments.operands.front(), IfExists::Append};
        if (isStream(file.path)) {
            throw Error("cannot resume from {}, which is not a regular file", printable(file.path));
        }
        checkResumable(session, result);
    }
    file = prepareResultFile(result.plan, file, warnOf);
    tellWhatRuns(arguments, result);
    runWithProgress(session, result, file);
    if (!result.complete()) {
        const std::string& demo = arguments.machine.demo;
        warn({fmt::format("stopped at {}; to go on: turboscope-cli {} {}{}", describeRunsDone(result),
                          result.tuning ? "tune" : "experiment", shellQuote(file.path),
                          demo.empty() ? "" : " --demo " + shellQuote(demo))});
    }
}

} // namespace turboscope
