#include "base/quantities.h"
#include "cli/commands.h"
#include "experiment/plan/plan_summary.h"
#include "experiment/results/any_result.h"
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
    if (result.machine->simulated()) {
        warn(result.plan.prepare.empty() ? Strings()
                                         : Strings{"a demo runs no shell line, so the prepare step is left out"});
    } else if (!arguments.operands.empty()) {
        warn(linesToShow(result.plan));
    }
}

void runWithProgress(Session& session, Result& result, const ResultFile& file) {
    std::vector<Configuration> configurations; // Those of a search are final only after its first run.
    const auto showRun = [&](const Run& run, double leftS) {
        if (configurations.empty()) {
            configurations = configurationsOf(Redactor().plan(result.plan));
        }
        warnOf(progressLine(result, configurations[run.configuration], leftS));
    };
    const RunEvents events{.onNote = warnOf, .cancelled = [] { return stopSignal() != 0; }, .onRun = showRun};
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

/// Also false for text that cannot be a file name, such as a long command line.
bool isPath(const std::string& text) {
    std::error_code ignored;
    return std::filesystem::exists(text, ignored);
}

/// The flags override the plan's own values.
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

/// A demo runs on simulated time.
MachineChoice machineForExperiments(const Arguments& arguments) {
    if (arguments.output == "-") {
        throw UsageError("the result needs a file, since standard output takes the answer");
    }
    MachineChoice choice = arguments.machine;
    choice.demoClock = SimulatorClock::Fake;
    return choice;
}

/// An unfinished result goes on with its own demo, unless a machine is named. The first session comes before the file
/// is read, since it gives up root.
void turnToMachineOf(const Result& stored, const Arguments& arguments, std::unique_ptr<Session>& session) {
    if (stored.complete()) {
        return;
    }
    if (MachineChoice choice = machineForExperiments(arguments);
        choice.demo.empty() && choice.captures.empty() && !stored.demo.empty()) {
        choice.demo = stored.demo;
        session = std::make_unique<Session>(choice);
    }
    checkSameMachine(stored, *session->describe());
}

/// Comes before the settings are read for a result: puts back what a killed helper left, and makes the plan's held
/// changes.
void prepareMachine(Session& session, Plan& plan) {
    warn(session.putBackLeftChanges(Prompt::Terminal));
    if (plan.held.empty()) {
        return;
    }
    const MachinePtr machine = session.describe();
    const std::vector<Knob> knobs = listKnobs(session.os(), *machine, readSettings(session.os(), *machine));
    const std::vector<Change> changes = checkChanges(knobs, *machine, parseChanges(knobs, *machine, plan.held));
    withControl(session, [&](Control& control) {
        for (const Change& change : changes) {
            control.set(change); // If anything fails from here on, the helper puts them back as it ends.
        }
    });
    std::ranges::transform(changes, plan.held.begin(), spellChange);
}

/// Does the runs that the result lacks, and saves each. `resumed` is for one that was read from the file named first.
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
    const MachinePtr machine = session.describe();
    warn(knobWarningsOf(result.plan, describeKnobs(session.os(), *machine, readSettings(session.os(), *machine))));
    runWithProgress(session, result, file);
    if (result.tuning && result.tuning->awaitsFirstRun) {
        warn({"stopped during the first run, so nothing is saved"});
    } else if (!result.complete()) {
        const std::string& demo = session.demo();
        warn({fmt::format("stopped at {}; to go on: turboscope-cli {} {}{}", describeRunsDone(result),
                          result.tuning ? "tune" : "experiment", shellQuote(file.path),
                          demo.empty() ? "" : " --demo " + shellQuote(demo))});
    }
}

/// The plan that was named; or, for a result file, the result that is to be resumed.
std::variant<Plan, Result> findStart(const Arguments& arguments) {
    if (arguments.operands.empty()) {
        if (arguments.command.empty() && arguments.factors.empty() && arguments.cpuLists.empty() &&
            !arguments.workload && !arguments.noise) {
            throw UsageError("name a preset ({}) or a file, or give --vary or a command", join(presetNames(), ", "));
        }
        return Plan();
    }
    const std::string& name = arguments.operands.front();
    if (auto preset = findPreset(name)) {
        return *preset;
    }
    if (name != "-" && !isPath(name) && name.find_first_of("./") == std::string::npos) {
        throw UsageError("{} is neither a file nor a preset: choose {}", quote(name), join(presetNames(), ", "));
    }
    LineReader lines = LineReader::open(name);
    if (startsRecording(lines)) {
        return readResult(lines);
    }
    return readPlan(lines);
}

Result newResult(const Arguments& arguments, const Session& session, Plan plan) {
    if (!arguments.dryRun) {
        return beginExperiment(session, plan, arguments.noise);
    }
    // A dry run changes nothing, so the held changes are not in force.
    const Strings held = std::exchange(plan.held, {});
    Result result = describeExperiment(session, plan, arguments.noise);
    const std::vector<Knob> knobs = describeKnobs(session.os(), *result.machine, *result.settings);
    result.plan.held = mapped(parseChanges(knobs, *result.machine, held), spellChange);
    return result;
}

std::string describeLength(const Result& result) {
    if (result.machine->simulated()) {
        return "simulated, so nothing is waited for";
    }
    const double estimateS = estimateSeconds(result.plan);
    return known(estimateS) ? "about " + formatDuration(estimateS) : "the time is estimated after the first run";
}

AnyResult storedSearch(const Arguments& arguments, std::unique_ptr<Session>& session) {
    LineReader lines = LineReader::open(arguments.operands.front());
    AnyResult any = readAnyResult(lines);
    if (std::holds_alternative<Checkup>(any)) {
        throw UsageError("{} is no search but a check-up, which turboscope-cli compare shows", quote(lines.name()));
    }
    const Result* result = std::get_if<Result>(&any);
    if (result != nullptr && !result->tuning) {
        throw UsageError("{} is no search: go on with it by turboscope-cli experiment", quote(lines.name()));
    }
    const Plan planned = result != nullptr ? result->plan : Plan();
    Plan plan = planned;
    applyOptions(arguments, plan);
    if (plan != planned || !arguments.output.empty() || !arguments.goal.empty() || arguments.budgetS ||
        arguments.withinPct || arguments.label || arguments.note) {
        throw UsageError("a search {}: leave out the other options", result != nullptr
                                                                         ? "resumes as it was planned, in its own file"
                                                                         : "for idle is only shown again");
    }
    if (result != nullptr && !result->complete()) {
        turnToMachineOf(*result, arguments, session);
        prepareMachine(*session, plan);
    }
    return any;
}

Result newSearch(const Arguments& arguments, Session& session) {
    if (arguments.withinPct && !known(*arguments.withinPct)) {
        throw UsageError("--within takes a number of percent");
    }
    TuneRequest request{.goal = goalNames.find(arguments.goal), .withinPct = arguments.withinPct.value_or(missing)};
    request.budgetS = arguments.budgetS.value_or(request.budgetS);
    applyOptions(arguments, request.plan);
    prepareMachine(session, request.plan);
    Result result = beginSearch(session, request);
    result.label = arguments.label.value_or("");
    result.note = arguments.note.value_or("");
    return result;
}

std::string describeSearch(const Result& result) {
    const Strings names = mapped(result.plan.factors, &Factor::name);
    const std::size_t combinations =
        configurationsOf(result.plan).size() - result.tuning->excludedConfigurations.size();
    return fmt::format("searching {}{} of {} for at most {}{}, seed {}", result.tuning->awaitsFirstRun ? "about " : "",
                       countOf(combinations, "combination"), join(names, ", "), formatDuration(result.tuning->budgetS),
                       result.machine->simulated() ? " of simulated time" : "", result.plan.seed.value_or(0));
}

} // namespace

int experimentCommand(const Arguments& arguments) {
    auto session = std::make_unique<Session>(machineForExperiments(arguments));
    auto start = findStart(arguments);
    const Result* stored = std::get_if<Result>(&start);
    Plan plan = stored != nullptr ? stored->plan : std::get<Plan>(start);
    applyOptions(arguments, plan);
    if (stored != nullptr &&
        (plan != stored->plan || !arguments.output.empty() || arguments.noise || arguments.label || arguments.note)) {
        throw UsageError("a result resumes as it was planned, in its own file: leave out the other options");
    }
    if (stored != nullptr && !arguments.dryRun) {
        turnToMachineOf(*stored, arguments, session);
    }
    const bool runs = !arguments.dryRun && (stored == nullptr || !stored->complete());
    if (runs && (changesKnobs(plan) || !plan.held.empty() || plan.measure == Measure::Energy)) {
        prepareMachine(*session, plan);
    }
    warn(session->startNotes());
    Result result = stored != nullptr ? *stored : newResult(arguments, *session, plan);
    if (result.tuning) {
        throw UsageError("{} is a search: go on with it by turboscope-cli tune", quote(arguments.operands.front()));
    }
    result.label = arguments.label.value_or(result.label);
    result.note = arguments.note.value_or(result.note);
    if (arguments.comparing.choosesLayout()) {
        compareConfigurations(result, arguments.comparing); // A mistyped baseline must not show only after the runs.
    }
    if (arguments.format == "ministat" && plan.runs < 3) {
        throw UsageError("ministat's format needs at least 3 runs");
    }
    warn({fmt::format("{}: {} of {}, seed {}; {}", result.plan.name,
                      countOf(configurationsOf(result.plan).size(), "configuration"), countOf(plan.runs, "run"),
                      result.plan.seed.value_or(0), describeLength(result))});
    warn(warningsOf(result.plan));
    if (arguments.dryRun) {
        print(toToml(result.plan));
        return 0;
    }
    finishResult(arguments, *session, result, stored != nullptr);
    if (result.complete() || arguments.format != "ministat") {
        printComparison(compareConfigurations(result, arguments.comparing), arguments.format, warningsOf(result.plan));
    }
    return result.complete() ? 0 : 1;
}

int tuneCommand(const Arguments& arguments) {
    const bool resumed = !arguments.operands.empty();
    if (arguments.goal == idleGoalName && !resumed) {
        return tuneIdleCommand(arguments, machineForExperiments(arguments));
    }
    if (!arguments.allowed.empty()) {
        throw UsageError("--allow is for a new search with --goal idle");
    }
    auto session = std::make_unique<Session>(machineForExperiments(arguments));
    AnyResult any = resumed ? storedSearch(arguments, session) : newSearch(arguments, *session);
    if (const auto* idle = std::get_if<IdleSearch>(&any)) {
        return showIdleSearch(*idle, arguments.format);
    }
    auto& result = std::get<Result>(any);
    warn(session->startNotes());
    if (!result.complete()) {
        warn({describeSearch(result)});
    }
    finishResult(arguments, *session, result, resumed);
    const AnyComparison outcome = compareAny({comparedFileOf(result)});
    printComparison(outcome, arguments.format);
    return std::get<TuningOutcome>(outcome).stage == SearchStage::Done ? 0 : 1;
}

} // namespace turboscope
