#include "base/quantities.h"
#include "cli/commands.h"
#include "experiment/idle/idle_answer.h"
#include "experiment/idle/idle_driver.h"
#include "experiment/idle/idle_plan.h"
#include "os/process/signals.h"

namespace turboscope {
namespace {

void refuseOptionsOfWork(const Arguments& arguments) {
    const std::vector<std::pair<std::string, bool>> options{{"--within", arguments.withinPct.has_value()},
                                                            {"--vary", !arguments.factors.empty()},
                                                            {"--with", !arguments.held.empty()},
                                                            {"--cpus", !arguments.cpuLists.empty()},
                                                            {"--workload", arguments.workload.has_value()},
                                                            {"--prepare", arguments.prepare.has_value()},
                                                            {"--timeout", arguments.timeoutS.has_value()},
                                                            {"the command", !arguments.command.empty()}};
    Strings given;
    for (const auto& [name, isGiven] : options) {
        if (isGiven) {
            given.push_back(name);
        }
    }
    if (!given.empty()) {
        throw UsageError("--goal idle runs no work, and picks its own changes: leave out {}", joinWithAnd(given));
    }
}

IdleRequest idleRequestOf(const Arguments& arguments) {
    if (arguments.budgetS && !known(*arguments.budgetS)) {
        throw UsageError("--budget takes a number of seconds");
    }
    IdleRequest request{.allowed = arguments.allowed, .seed = arguments.seed};
    request.windowS = arguments.durationS.value_or(request.windowS);
    request.settleS = arguments.settleS.value_or(request.settleS);
    request.budgetS = arguments.budgetS.value_or(request.budgetS);
    return request;
}

void tellWhatIsTried(const IdleSearch& search) {
    for (const IdleCandidate& candidate : search.candidates) {
        if (candidate.allowed && candidate.trial == TrialClass::Ask) {
            warn({fmt::format("allowed: {}. {}", candidate.title, candidate.risk)});
        }
    }
    warn({fmt::format("trying {} in about {}{}, seed {}{}", countOf(search.changesToTry().size(), "change"),
                      formatDuration(std::ceil(search.expectedS())),
                      search.machine->simulated() ? " of simulated time" : "", search.request.seed.value_or(0),
                      search.machine->simulated() ? "" : "; leave the machine alone meanwhile")});
    if (search.budgetS() < search.expectedS()) {
        warn({fmt::format("the budget of {} may run out before that", formatDuration(search.budgetS()))});
    }
    warn(search.notes);
}

void runIdleSearchWithProgress(Session& session, IdleSearch& search, const ResultFile& wanted) {
    const auto showNote = [](const std::string& note) { warn({note}); };
    const auto showWindow = [&](const IdleWindow& window, double leftS) {
        const bool waits = leftS > 0 && !search.machine->simulated();
        warn(
            {describeWindow(window) + (waits ? fmt::format(", about {} left", formatDuration(std::ceil(leftS))) : "")});
    };
    const ResultFile file = prepareIdleFile(wanted, showNote);
    tellWhatIsTried(search);
    withControl(session, [&](Control& /*control*/) {
        warn({"saving each window to " + file.path});
        runAndSave(session, search, file, {showNote, [] { return stopSignal() != 0; }, showWindow});
    });
}

} // namespace

int showIdleSearch(const IdleSearch& search, const std::string& format, const Strings& told) {
    const AnyComparison shown = compareAny({comparedFileOf(search)});
    printComparison(shown, format, told);
    const auto& outcome = std::get<IdleOutcome>(shown);
    if (format == "csv") {
        warn(idleAnswerOf(outcome));
    }
    return outcome.complete() ? 0 : 1;
}

int tuneIdleCommand(const Arguments& arguments, MachineChoice choice) {
    refuseOptionsOfWork(arguments);
    choice.demoDay = DemoDay::Quiet;
    Session session(choice);
    warn(session.putBackLeftChanges(Prompt::Terminal));
    warn(session.startNotes());
    IdleSearch search = beginIdleSearch(session, idleRequestOf(arguments));
    search.label = arguments.label.value_or("");
    search.note = arguments.note.value_or("");
    if (!search.canRun()) {
        return showIdleSearch(search, arguments.format, {});
    }
    runIdleSearchWithProgress(session, search, {arguments.output, arguments.ifExists()});
    return showIdleSearch(search, arguments.format, search.notes);
}

} // namespace turboscope
