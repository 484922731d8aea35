#include "cli/commands.h"
#include "experiment/measured_ladder.h"
#include "experiment/runner.h"
#include "os/signals.h"

#include <filesystem>

namespace turboscope {
namespace {

void applyOptions(const Arguments& arguments, Plan& plan) {
    if (const Strings& words = arguments.command; !words.empty()) {
        const bool shellLine = words.size() == 1 && hasText(words[0], " ") && !std::filesystem::exists(words[0]);
        plan.useCommand(shellLine ? Strings() : words, shellLine ? words[0] : "");
    }
    const bool sweepsCpus =
        std::any_of(plan.factors.begin(), plan.factors.end(), [](const Factor& each) { return each.name == "cpus"; });
    if (arguments.cpuLists.size() > 1 || (sweepsCpus && !arguments.cpuLists.empty())) {
        plan.vary({"cpus", arguments.cpuLists});
    } else if (!arguments.cpuLists.empty()) {
        plan.cpus = arguments.cpuLists.front();
    }
    for (const std::string& factor : arguments.factors) {
        plan.vary(parseFactor(factor));
    }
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
    plan.better = betterNames.find(arguments.better.value_or("-")).value_or(plan.better);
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
    if (!std::filesystem::exists(name) && name.find_first_of("./") == std::string::npos) {
        throw UsageError("{} is neither a file nor a preset: choose {}", quote(name), join(presetNames(), ", "));
    }
    LineReader lines = LineReader::open(name);
    if (startsRecording(lines)) {
        return readResult(lines);
    }
    return readPlan(lines);
}

void checkFormat(const Arguments& arguments) {
    if (!(arguments.confidencePct >= 50 && arguments.confidencePct < 100)) {
        throw UsageError("the confidence must be from 50 to below 100 percent");
    }
}

void printComparison(const Comparison& comparison, const std::string& format) {
    print(formatComparison(comparison, comparisonFormatNames.find(format).value_or(ComparisonFormat::Text)));
    if (format != "text" && format != "markdown") {
        tell(comparison.notes);
    }
}

void runAndSave(Session& session, Result& result, const std::string& path, IfExists ifExists) {
    const auto arms = armsOf(result.plan);
    const auto run = [&](Control* control) {
        ResultWriter writer(path, ifExists, result);
        tell({fmt::format("saving each run to {}", path)});
        const auto onRun = [&](const Run& done, double leftS) {
            writer.add(done);
            const Arm& arm = arms[done.arm];
            tell(
                {fmt::format("{} {}: {}{}{}, {} left",
                             done.round < 0 ? "warm-up" : fmt::format("{}/{}", result.runsDone(), result.runsPlanned()),
                             arm.name(), formatFigure(done.value, arm.unit), done.taints.empty() ? "" : ", tainted by ",
                             join(done.taints, " and "), formatDuration(std::ceil(leftS)))});
        };
        runExperiment({session.os(), session.samplerOptions(), control, [] { return stopSignal() != 0; }, onRun},
                      result);
    };
    if (changesKnobs(result.plan)) {
        withControl(session, [&](Control& control) { run(&control); });
    } else {
        run(nullptr);
    }
    rememberLadder(result);
}

} // namespace

int experimentCommand(const Arguments& arguments) {
    checkFormat(arguments);
    if (arguments.output == "-") {
        throw UsageError("the result needs a file, since standard output takes the comparison");
    }
    MachineChoice choice = arguments.machine;
    choice.demoClock = Simulator::Clock::Fake; // Nothing real is waited for.
    Session session(choice);
    tell(session.startNotes());
    auto start = findStart(arguments);
    const Result* stored = std::get_if<Result>(&start);
    Plan plan = stored != nullptr ? stored->plan : std::get<Plan>(start);
    applyOptions(arguments, plan);
    if (stored != nullptr && (plan != stored->plan || !arguments.output.empty() || arguments.noise)) {
        throw UsageError("a result resumes as it was planned, in its own file: leave out the other options");
    }
    Result result = stored != nullptr ? *stored : session.begin(plan, arguments.noise);
    if (arguments.format == "ministat" && plan.runs < 3) {
        throw UsageError("ministat's format needs at least 3 runs");
    }
    const double estimateS = estimateSeconds(result.plan);
    tell({fmt::format("{}: {} of {}, seed {}; {}", result.plan.name, countOf(armsOf(result.plan).size(), "arm"),
                      countOf(plan.runs, "run"), result.plan.seed.value_or(0),
                      known(estimateS) ? "about " + formatDuration(estimateS)
                                       : "the time is estimated after the first run")});
    if (arguments.dryRun) {
        print(toToml(result.plan));
        return 0;
    }
    const std::string path = stored != nullptr          ? arguments.operands.front()
                             : arguments.output.empty() ? newResultPath(plan)
                                                        : arguments.output;
    if (!result.complete()) {
        if (stored != nullptr) {
            session.checkResumable(result);
        }
        runAndSave(session, result, path, stored != nullptr ? IfExists::Append : arguments.ifExists());
    }
    if (!result.complete()) {
        tell({fmt::format("stopped at {} of {} runs; to go on: turboscope-cli experiment {}", result.runsDone(),
                          result.runsPlanned(), shellQuote(path))});
    }
    if (result.complete() || arguments.format != "ministat") {
        printComparison(compareArms(result, arguments.confidencePct), arguments.format);
    }
    return result.complete() ? 0 : 1;
}

int compareCommand(const Arguments& arguments) {
    checkFormat(arguments);
    const DecimalMark mark = arguments.decimal.empty()      ? DecimalMark::Detect
                             : arguments.decimal == "comma" ? DecimalMark::Comma
                                                            : DecimalMark::Point;
    printComparison(compareFiles(arguments.operands, {arguments.column, mark}, arguments.confidencePct),
                    arguments.format);
    return 0;
}

} // namespace turboscope
