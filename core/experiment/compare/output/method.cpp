#include "experiment/compare/output/method.h"

#include "base/quantities.h"
#include "experiment/results/repeat_command.h"
#include "experiment/results/saved_results.h"
#include "machine/summary.h"

namespace turboscope {
namespace {

/// The different texts that the results give, in their order.
template <typename TextOf>
Strings distinctTexts(const std::vector<const Result*>& results, TextOf textOf) {
    Strings texts;
    for (const Result* result : results) {
        if (std::string text = textOf(*result); !text.empty() && !contains(texts, text)) {
            texts.push_back(std::move(text));
        }
    }
    return texts;
}

bool varies(const Plan& plan, std::string_view name) {
    return std::ranges::any_of(plan.factors,
                               [&](const Factor& each) { return each.name == name && each.values.size() > 1; });
}

std::string describeRuns(const Result& result) {
    const Plan& plan = result.plan;
    return fmt::format("{}; {} of each configuration{}, with {} and {} s of rest before each.{}", describeWork(result),
                       countOf(plan.runs, "run"), plan.factors.empty() ? "" : ", shuffled in each round",
                       plan.warmUpRuns == 0 ? "no warm-up" : countOf(plan.warmUpRuns, "warm-up run"), plan.settleS,
                       plan.variesHeldChanges() ? fmt::format(" Changed: {}.", printable(join(plan.held, ", "))) : "");
}

std::string statisticsOf(const Comparison& comparison) {
    if (!comparison.hasOnlyResults() &&
        std::ranges::none_of(comparison.sets, [](const ComparedSet& set) { return known(set.summary.margin); })) {
        return "Each figure is that of one run, so it has no margin, and nothing was tested.";
    }
    const auto count = std::ranges::count_if(comparison.sets, [](const ComparedSet& set) {
        return set.change.baseline && !set.change.difference.isUntested();
    });
    const char* family = comparison.ranked ? "all pairs" : "the number of comparisons";
    return fmt::format("Margins are {:g}% intervals{}{}.", comparison.options.confidencePct,
                       count > 0 ? "; * marks a difference by Welch's test" : "",
                       count > 1 ? fmt::format(", corrected for {}", family) : "");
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
    if (runs == 0) {
        return "";
    }
    return fmt::format("{} of the {} runs {} disturbed.{} Wake-ups are the mean for one CPU.",
                       disturbed == 0 ? "None" : std::to_string(disturbed), runs, disturbed > 1 ? "were" : "was",
                       sources.empty() ? "" : fmt::format(" Clocks are from {}.", join(sources, ", and ")));
}

} // namespace

std::string describePlaceAndTime(const std::vector<const Result*>& results) {
    Strings parts{join(distinctTexts(results, [](const Result& each) { return machineTitle(*each.machine); }), " and "),
                  join(distinctTexts(results, [](const Result& each) { return each.machine->kernel; }), " and ")};
    const auto bootOf = [](const Result* each) { return each->machine->bootArguments.value_or(""); };
    const std::string boot = bootOf(results.front());
    if (!boot.empty() && std::ranges::all_of(results, [&](const Result* each) { return bootOf(each) == boot; })) {
        parts.back() += " booted with " + boot;
    }
    Strings days =
        distinctTexts(results, [](const Result& each) { return localTimeText(each.startedS).substr(0, 10); });
    std::ranges::sort(days);
    parts.push_back(days.size() > 1 ? days.front() + " to " + days.back() : join(days, ""));
    std::erase(parts, "");
    return join(parts, ", ") + '.';
}

std::string describeWork(const Result& result) {
    const Plan& plan = result.plan;
    const Configuration first = configurationsOf(plan).front();
    const std::string workload = first.level("workload").empty() ? plan.workload : first.level("workload");
    const std::string cpus = first.level("cpus").empty() ? plan.cpus : first.level("cpus");
    std::string text;
    if (plan.hasCommand()) {
        text = fmt::format("Command: `{}{}`", plan.shellCommand, shellJoin(plan.command));
    } else if (varies(plan, "workload")) {
        text = fmt::format("Each built-in workload ran for {} s", plan.seconds);
    } else {
        text = fmt::format("The built-in {} workload ran for {} s", workload, plan.seconds);
    }
    if (varies(plan, "cpus")) {
        text += ", pinned to each set of CPUs";
    } else {
        text +=
            cpus == "all" ? ", on all CPUs" : ", pinned to " + describeCpus(tryParseCpuList(cpus).value_or(CpuSet()));
    }
    text += plan.prepare.empty() || result.machine->simulated() ? "" : fmt::format(", after `{}`", plan.prepare);
    return text + (plan.metric.empty() ? "" : fmt::format(", with the figure picked by `{}`", plan.metric));
}

std::string listInWords(const NamedValues& settings) {
    Strings parts;
    for (const auto& [name, value] : settings) {
        parts.push_back(fmt::format("{} {}", name, contains(value, ";") ? '(' + value + ')' : value));
    }
    return join(parts, ", ");
}

Method methodOf(const ComparedFiles& files, const Comparison& comparison) {
    if (!comparison.hasOnlyResults()) {
        return {statisticsOf(comparison), {}};
    }
    std::vector<const Result*> results;
    std::vector<Strings> commands;
    for (const ComparedFile& file : files) {
        results.push_back(file.result());
        if (Strings command = repeatCommandOf(*file.result(), files.size() == 1); !contains(commands, command)) {
            commands.push_back(std::move(command));
        }
    }
    const std::string settings = listInWords(comparison.settings);
    Strings sentences{describePlaceAndTime(results), join(distinctTexts(results, describeRuns), " "),
                      settings.empty() ? "" : fmt::format("Settings: {}.", settings), statisticsOf(comparison),
                      evidenceOf(comparison)};
    std::erase(sentences, "");
    return {join(sentences, " "), commands};
}

} // namespace turboscope
