#include "base/quantities.h"
#include "experiment/compare/steps.h"
#include "experiment/results/repeat_command.h"
#include "experiment/results/saved_results.h"
#include "machine/summary.h"

namespace turboscope {
namespace {

/// The different texts that the results give, in their order.
template <typename TextOf>
Strings distinctTexts(const ComparedFiles& files, TextOf textOf) {
    Strings texts;
    for (const ComparedFile& file : files) {
        if (std::string text = textOf(*file.result()); !text.empty() && !contains(texts, text)) {
            texts.push_back(std::move(text));
        }
    }
    return texts;
}

bool varies(const Plan& plan, std::string_view name) {
    return std::any_of(plan.factors.begin(), plan.factors.end(),
                       [&](const Factor& each) { return each.name == name && each.values.size() > 1; });
}

std::string whereAndWhen(const ComparedFiles& files) {
    Strings parts{join(distinctTexts(files, [](const Result& each) { return machineTitle(*each.machine); }), " and "),
                  join(distinctTexts(files, [](const Result& each) { return each.machine->kernel; }), " and ")};
    const Strings boots =
        distinctTexts(files, [](const Result& each) { return ' ' + each.machine->bootArguments.value_or(""); });
    parts.back() += boots.size() == 1 && boots.front() != " " ? " booted with" + boots.front() : "";
    Strings days = distinctTexts(files, [](const Result& each) { return localTimeText(each.startedS).substr(0, 10); });
    std::sort(days.begin(), days.end());
    parts.push_back(days.size() > 1 ? days.front() + " to " + days.back() : join(days, ""));
    std::erase(parts, "");
    return join(parts, ", ") + '.';
}

std::string workOf(const Result& result) {
    const Plan& plan = result.plan;
    const Configuration configuration = configurationsOf(plan).front();
    const std::string workload =
        configuration.level("workload").empty() ? plan.workload : configuration.level("workload");
    const std::string cpus = configuration.level("cpus").empty() ? plan.cpus : configuration.level("cpus");
    std::string text = plan.hasCommand() ? fmt::format("Command: `{}{}`", plan.shellCommand, shellJoin(plan.command))
                       : varies(plan, "workload")
                           ? fmt::format("Each built-in workload ran for {} s", plan.seconds)
                           : fmt::format("The built-in {} workload ran for {} s", workload, plan.seconds);
    text += varies(plan, "cpus") ? ", pinned to each set of CPUs"
            : cpus == "all"      ? ", on all CPUs"
                                 : ", pinned to " + describeCpus(tryParseCpuList(cpus).value_or(CpuSet()));
    text += plan.prepare.empty() || result.machine->simulated() ? "" : fmt::format(", after `{}`", plan.prepare);
    text += plan.metric.empty() ? "" : fmt::format(", with the figure picked by `{}`", plan.metric);
    return fmt::format("{}; {} of each configuration{}, with {} and {} s of rest before each.", text,
                       countOf(plan.runs, "run"), plan.factors.empty() ? "" : ", shuffled in each round",
                       plan.warmUpRuns == 0 ? "no warm-up" : countOf(plan.warmUpRuns, "warm-up run"), plan.settleS);
}

std::string settingsOf(const Comparison& comparison) {
    Strings parts;
    for (const auto& [name, value] : comparison.settings) {
        parts.push_back(fmt::format("{} {}", name, contains(value, ";") ? '(' + value + ')' : value));
    }
    return parts.empty() ? "" : fmt::format("Settings: {}.", join(parts, ", "));
}

std::string statisticsOf(const Comparison& comparison) {
    const auto count = std::count_if(comparison.sets.begin(), comparison.sets.end(),
                                     [](const ComparedSet& set) { return set.change.baseline; });
    return fmt::format("Margins are {:g}% intervals{}{}.", comparison.options.confidencePct,
                       count > 0 ? "; * marks a difference by Welch's test" : "",
                       count < 2           ? ""
                       : comparison.ranked ? ", corrected for all pairs"
                                           : ", corrected for the number of comparisons");
}

std::string evidenceOf(const Comparison& comparison) {
    std::size_t runs = 0;
    std::size_t disturbed = 0;
    Strings sources;
    for (const ComparedSet& set : comparison.sets) {
        runs += set.runs.size();
        disturbed += set.disturbedRuns();
        for (const Run& run : set.runs) {
            if (run.source != ClockSource::None && !contains(sources, describeSource(run.source))) {
                sources.emplace_back(describeSource(run.source));
            }
        }
    }
    return runs == 0
               ? ""
               : fmt::format("{} of the {} runs {} disturbed.{} Wake-ups are the mean for one CPU.",
                             disturbed == 0 ? "None" : std::to_string(disturbed), runs, disturbed > 1 ? "were" : "was",
                             sources.empty() ? "" : fmt::format(" Clocks are from {}.", join(sources, ", and ")));
}

} // namespace

Method methodOf(const ComparedFiles& files, const Comparison& comparison) {
    if (comparison.machines.size() != files.size()) {
        return {statisticsOf(comparison), {}};
    }
    Strings sentences = distinctTexts(files, workOf);
    sentences.insert(sentences.begin(), whereAndWhen(files));
    sentences.insert(sentences.end(), {settingsOf(comparison), statisticsOf(comparison), evidenceOf(comparison)});
    std::erase(sentences, "");
    Method method{join(sentences, " "), {}};
    for (const ComparedFile& file : files) {
        if (Strings command = repeatCommandOf(*file.result(), files.size() == 1);
            !contains(method.repeatCommands, command)) {
            method.repeatCommands.push_back(std::move(command));
        }
    }
    return method;
}

} // namespace turboscope
