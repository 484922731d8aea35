#include "cli/running.h"

#include "base/quantities.h"
#include "experiment/plan/shown_lines.h"
#include "experiment/results/measured_ladder.h"
#include "experiment/results/redactor.h"
#include "experiment/results/saved_results.h"
#include "experiment/tune/tuning_text.h"
#include "files/input_files.h"
#include "os/process/signals.h"

#include <filesystem>

namespace turboscope {
namespace {

bool varies(const Plan& plan, std::string_view factor) {
    return std::any_of(plan.factors.begin(), plan.factors.end(),
                       [&](const Factor& each) { return each.name == factor; });
}

std::string progressLine(const Result& result, const Configuration& configuration, double leftS) {
    const Run& run = result.runs.back();
    const std::string count =
        run.round < 0 ? "warm-up"
        : result.tuning
            ? fmt::format("{} {}", run.round < firstConfirmingRound ? "run" : "confirming run", result.runsDone())
            : fmt::format("{}/{}", result.runsDone(), result.runsPlanned());
    return fmt::format(
        "{} {}: {}{}{}", count, shownConfigurationName(result, configuration),
        formatFigure(run.value, configuration.unit) +
            (result.tuning && known(run.joules) ? fmt::format(", {:.1f} J", run.joules) : ""),
        run.disturbances.empty()
            ? ""
            : fmt::format(" (disturbed by {})", join(withoutCommands(run.disturbances).texts(), "; ")),
        result.complete() || result.machine->simulated()
            ? ""
            : fmt::format(", {}{} left", result.tuning ? "at most " : "", formatDuration(std::ceil(leftS))));
}

/// An account without a home folder, such as nobody, can still run an experiment.
std::string defaultResultPath(const Plan& plan) {
    try {
        std::string path = newResultPath(plan);
        checkWritable(path);
        return path;
    } catch (const Error&) {
        warn({fmt::format("{} cannot be written, so the result goes to a temporary file", dataFolder())});
        return (std::filesystem::temp_directory_path() /
                fmt::format("turboscope-{}-{}.tscope", std::time(nullptr), getpid()))
            .string();
    }
}

/// A mistyped command must not leave a file without runs, which would block the next try.
struct RemoveIfEmpty {
    const Result& result;
    std::string path;

    ~RemoveIfEmpty() {
        if (std::error_code ignored; result.runs.empty() && stopSignal() == 0 &&
                                     std::filesystem::is_regular_file(std::filesystem::symlink_status(path, ignored))) {
            std::filesystem::remove(path, ignored);
        }
    }
};

void tellWhatRuns(const Arguments& arguments, const Result& result) {
    if (!arguments.machine.demo.empty()) {
        warn(result.plan.prepare.empty() ? Strings()
                                         : Strings{"a demo runs no shell line, so the prepare step is left out"});
    } else if (!arguments.operands.empty()) {
        warn(linesToShow(result.plan));
    }
}

void protectInputsOf(const Plan& plan) {
    Strings texts = plan.command;
    texts.insert(texts.end(), {plan.shellCommand, plan.prepare});
    for (const Factor& factor : plan.factors) {
        texts.insert(texts.end(), factor.values.begin(), factor.values.end());
    }
    std::for_each(texts.begin(), texts.end(), protectInputsNamedIn);
}

void runAndSave(Session& session, Result& result, const std::string& path, IfExists ifExists) {
    const auto configurations = configurationsOf(Redactor().plan(result.plan));
    const std::size_t runsBefore = result.runs.size();
    const auto run = [&](Control* control) {
        // An older file is replaced only once there is a run to put in its place.
        std::optional<ResultWriter> writer;
        if (ifExists != IfExists::Replace || !isPath(path)) {
            writer.emplace(path, ifExists, result);
        }
        const RemoveIfEmpty tidy{result, writer && ifExists != IfExists::Append ? path : ""};
        warn({fmt::format("saving each run to {}", path)});
        const auto onRun = [&](const Run& done, double leftS) {
            if (!writer) {
                writer.emplace(path, ifExists, result);
            }
            writer->add(done);
            if (result.runs.size() == runsBefore + 1) {
                listAmongSaved(path, result.plan);
            }
            warn({progressLine(result, configurations[done.configuration], leftS)});
        };
        runToEnd({session.os(), session.samplerOptions(), control, [] { return stopSignal() != 0; }, onRun}, result);
        if (result.tuningDone && writer) {
            writer->markTuningDone(*result.tuningDone);
        }
    };
    if (session.needsAuthentication(result) || !result.plan.held.empty()) {
        withControl(session, [&](Control& control) {
            run(&control);
            control.revert("");
        });
    } else {
        run(nullptr);
    }
    rememberLadder(result);
    if (result.plan.view == View::Ladder && result.complete() && !result.machine->simulated()) {
        const auto ladder = measuredLadderOf(result);
        warn({ladder.empty()
                  ? "this ladder is not remembered: it lacks the one-core step, or a setting held it down (see explain)"
              : rememberedLadder(*result.machine).empty()
                  ? "this ladder cannot be remembered in " + dataFolder()
                  : "this ladder is remembered, and stands in where the CPU's own cannot be read"});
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
        lists.size() > 1 || (!lists.empty() && (varies(plan, "cpus") || lists[0].starts_with('@')))) {
        plan.vary({"cpus", arguments.cpuLists});
    } else if (!arguments.cpuLists.empty()) {
        plan.cpus = arguments.cpuLists.front();
    }
    if (arguments.workload && (varies(plan, "workload") || plan.hasCommand())) {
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

MachineChoice benchChoice(const Arguments& arguments) {
    if (arguments.output == "-") {
        throw UsageError("the result needs a file, since standard output takes the answer");
    }
    MachineChoice choice = arguments.machine;
    choice.demoClock = Simulator::Clock::Fake;
    return choice;
}

void prepareMachine(Session& session, Plan& plan) {
    warn(session.putBackLeftChanges(Prompt::Terminal));
    if (plan.held.empty()) {
        return;
    }
    std::vector<Change> changes;
    std::transform(plan.held.begin(), plan.held.end(), std::back_inserter(changes), parseChange);
    const MachinePtr machine = session.describe();
    changes = checkChanges(listKnobs(session.os(), *machine, readSettings(session.os(), *machine)), *machine, changes);
    withControl(session, [&](Control& control) {
        for (const Change& change : changes) {
            control.set(change); // If anything fails from here on, the helper puts them back as it ends.
        }
    });
    std::transform(changes.begin(), changes.end(), plan.held.begin(), spellChange);
}

void finishResult(const Arguments& arguments, Session& session, Result& result, bool resumed) {
    if (result.complete()) {
        return;
    }
    const std::string path = resumed                    ? arguments.operands.front()
                             : arguments.output.empty() ? defaultResultPath(result.plan)
                                                        : arguments.output;
    if (resumed) {
        if (isStream(path)) {
            throw Error("cannot resume from {}, which is not a regular file", printable(path));
        }
        session.checkResumable(result);
    }
    // --force is for the file that the user named, and not for one that another machine has just begun.
    const IfExists ifNew = arguments.output.empty() ? IfExists::Refuse : arguments.ifExists();
    const IfExists ifExists = resumed ? IfExists::Append : ifNew;
    protectInputsOf(result.plan);
    checkOutput(path, ifExists);
    tellWhatRuns(arguments, result);
    runAndSave(session, result, path, ifExists);
    if (!result.complete()) {
        const std::string& demo = arguments.machine.demo;
        warn({fmt::format("stopped at {}{} runs; to go on: turboscope-cli {} {}{}", result.runsDone(),
                          result.tuning ? "" : fmt::format(" of {}", result.runsPlanned()),
                          result.tuning ? "tune" : "experiment", shellQuote(path),
                          demo.empty() ? "" : " --demo " + shellQuote(demo))});
    }
}

} // namespace turboscope
