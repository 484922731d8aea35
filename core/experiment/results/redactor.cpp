#include "experiment/results/redactor.h"

#include "experiment/checkup/output/checkup_file.h"
#include "experiment/plan/experiment_titles.h"
#include "experiment/results/repeat_command.h"
#include "files/redaction.h"
#include "samples/task_names.h"
#include "samples/timeline.h"

namespace turboscope {
namespace {

std::string linesOf(const Plan& plan) {
    return join(plan.command, " ") + plan.shellCommand + plan.prepare;
}

/// As it is typed after "--".
std::string typedCommand(Strings command) {
    std::ranges::transform(command, command.begin(), argumentWord);
    return join(command, " ");
}

bool isOwnMark(std::string_view text) {
    const std::string_view subject =
        text.substr(0, std::min({text.find(" on CPU"), text.find(" on core"), text.find(" on all cores")}));
    const auto workloads = builtInWorkloads();
    return subject == "stop" || text == checkupTitle || text.starts_with("command ended with status ") ||
           contains(ownExperimentMarks(), std::string(text)) ||
           (text.starts_with("experiment ") && // As earlier releases recorded it.
            findPreset(text.substr(text.find(' ') + 1))) ||
           (subject != text &&
            std::ranges::any_of(workloads, [&](const Workload& each) { return each.name == subject; }));
}

Event withoutCommand(Event event) {
    if (event.kind == EventKind::Load && !isOwnMark(event.text)) {
        event.text = "command";
    }
    return event;
}

} // namespace

std::string Redactor::shown(const std::string& original, std::string text, bool hidden) {
    Strings& alike = originals_[text];
    const auto place = std::find(alike.begin(), alike.end(), original) - alike.begin();
    if (place == std::ssize(alike)) {
        alike.push_back(original);
    }
    text += place == 0 ? "" : fmt::format(" # variant {}", place + 1); // A comment, so that a line still runs.
    if (hidden) {
        const std::size_t number = hiddenNumbers_.try_emplace(original, hiddenNumbers_.size() + 1).first->second;
        return names_[original] = names_[text] = fmt::format("hidden {}", number);
    }
    return names_[original] = text;
}

std::string Redactor::line(const std::string& original) {
    if (original.empty()) {
        return "";
    }
    // Without {threads}, a note would say that the command ignores the number of threads.
    return shown(original, redacted(original, TextKind::Template), hideCommands_) +
           (hideCommands_ && contains(original, "{threads}") ? " {threads}" : "");
}

Plan Redactor::plan(Plan plan) {
    const std::string before = linesOf(plan);
    plan.prepare = line(plan.prepare);
    plan.shellCommand = line(plan.shellCommand);
    if (const std::string typed = typedCommand(plan.command); line(typed) != typed) {
        plan.shellCommand = names_[join(plan.command, " ")] = line(typed);
        plan.command.clear();
        plan.lineWasWords = true;
    }
    const std::string after = linesOf(plan);
    for (Factor& factor : plan.factors) {
        if (isKnobName(factor.name) || contains(Strings{"cpus", "threads", "workload", "copy"}, factor.name)) {
            continue;
        }
        // A placeholder goes with the secret or the command that it is a part of.
        const std::string placeholder = '{' + factor.name + '}';
        const bool gone = contains(before, placeholder) && !contains(after, placeholder);
        for (std::string& value : factor.values) {
            const bool hidden = gone && !(hideCommands_ && known(parseNumber(value)) && value.size() < 6);
            value = shown(value, redacted(value, TextKind::Command), hidden);
        }
    }
    for (std::string* text : {&plan.name, &plan.title, &plan.description, &plan.metric}) {
        *text = redacted(*text, TextKind::Prose);
    }
    return plan;
}

Result Redactor::result(Result result) {
    result.plan = plan(std::move(result.plan));
    for (std::string* text : {&result.folder, &result.label, &result.note}) {
        *text = redacted(*text, TextKind::Prose);
    }
    for (std::string& warning : result.warnings) {
        warning = redacted(warning, TextKind::Prose);
    }
    for (Run& run : result.runs) {
        run.disturbances = withoutCommands(std::move(run.disturbances));
    }
    return result;
}

std::string Redactor::setName(const std::string& name) {
    return shown(name, redacted(name, TextKind::Command), hideCommands_);
}

std::string Redactor::renamed(const std::string& name) const {
    const std::size_t valueStart = names_.contains(name) ? 0 : name.find('=') + 1;
    const auto found = names_.find(name.substr(valueStart));
    return found == names_.end() ? redacted(name, TextKind::Prose) : name.substr(0, valueStart) + found->second;
}

Disturbances withoutCommands(Disturbances disturbances) {
    for (Disturbance& disturbance : disturbances) {
        if (!disturbance.command.empty()) {
            disturbance.command = "a command";
        }
    }
    return disturbances;
}

Update withoutTasks(const Update& update) {
    const auto* event = std::get_if<Event>(&update);
    return withoutTaskNames(event != nullptr ? Update(withoutCommand(*event)) : update);
}

Timeline withoutTasks(Timeline timeline) {
    timeline.events = mapped(timeline.events, withoutCommand);
    return withoutTaskNames(std::move(timeline));
}

} // namespace turboscope
