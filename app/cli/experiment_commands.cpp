#include "base/quantities.h"
#include "cli/running.h"
#include "experiment/plan/plan_summary.h"
#include "experiment/run/begin.h"

namespace turboscope {
namespace {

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
    result.plan.held = held;
    return result;
}

std::string describeLength(const Result& result) {
    if (result.machine->simulated()) {
        return "simulated, so nothing is waited for";
    }
    const double estimateS = estimateSeconds(result.plan);
    return known(estimateS) ? "about " + formatDuration(estimateS) : "the time is estimated after the first run";
}

} // namespace

int experimentCommand(const Arguments& arguments) {
    Session session(machineForExperiments(arguments));
    auto start = findStart(arguments);
    const Result* stored = std::get_if<Result>(&start);
    Plan plan = stored != nullptr ? stored->plan : std::get<Plan>(start);
    applyOptions(arguments, plan);
    if (stored != nullptr &&
        (plan != stored->plan || !arguments.output.empty() || arguments.noise || arguments.label || arguments.note)) {
        throw UsageError("a result resumes as it was planned, in its own file: leave out the other options");
    }
    const bool runs = !arguments.dryRun && (stored == nullptr || !stored->complete());
    if (runs && (changesKnobs(plan) || !plan.held.empty() || plan.measure == Measure::Energy)) {
        prepareMachine(session, plan);
    }
    warn(session.startNotes());
    Result result = stored != nullptr ? *stored : newResult(arguments, session, plan);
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
    finishResult(arguments, session, result, stored != nullptr);
    if (result.complete() || arguments.format != "ministat") {
        printComparison(compareConfigurations(result, arguments.comparing), arguments.format, warningsOf(result.plan));
    }
    return result.complete() ? 0 : 1;
}

} // namespace turboscope
