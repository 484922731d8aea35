#include "experiment/tune/tuning_text.h"

#include "base/quantities.h"
#include "experiment/compare/output/method.h"
#include "experiment/compare/steps.h"
#include "experiment/results/repeat_command.h"
#include "machine/core_groups.h"
#include "machine/summary.h"

namespace turboscope {
namespace {

std::string costName(Goal goal) {
    constexpr EnumNames<Goal, 3> names{{"time", "energy", "energy × time"}};
    return std::string(names.of(goal));
}

/// "3.1% ± 0.2% less time".
std::string changeIn(const Difference& difference, const std::string& cost) {
    if (!difference.significant) {
        return fmt::format("no clearly different {} (within {}%)", cost,
                           formatMargin(std::abs(difference.percent) + difference.percentMargin, 1));
    }
    if (difference.readsAsMultiple()) {
        return fmt::format("{} the {}", sizeOf(difference, ""), cost);
    }
    return fmt::format("{} {} {}", sizeOf(difference, ""), difference.difference < 0 ? "less" : "more", cost);
}

Strings contributionSentences(const std::vector<Contribution>& contributions) {
    Strings sentences;
    Strings measured;
    Strings unproven;
    Strings untested;
    for (const Contribution& each : contributions) {
        const Difference& change = each.difference;
        const std::string name = describeSettings({{each.knob, each.value}});
        if (each.needed && !known(change.percent)) {
            sentences.push_back(fmt::format("The other changes do not work without {}.", name));
        } else if (!known(change.percent)) {
            untested.push_back(name);
        } else if (!change.significant || change.percent >= 0) {
            unproven.push_back(name);
        } else {
            measured.push_back(
                fmt::format("{} saves {:.1f}% ± {:.1f}%", name, -change.percent, std::max(change.percentMargin, 0.1)));
        }
    }
    if (!measured.empty()) {
        sentences.push_back(fmt::format(
            "With the other changes in force, {}. The effects overlap, so they need not add up to the total.",
            join(measured, "; ")));
    }
    if (!unproven.empty()) {
        sentences.push_back(
            fmt::format("These changes were not shown to help, and may be needless: {}.", join(unproven, ", ")));
    }
    if (!untested.empty()) {
        sentences.push_back(fmt::format("The budget was too small to test these changes one by one: {}. A larger "
                                        "budget would show which are needed.",
                                        join(untested, ", ")));
    }
    return sentences;
}

Strings winnerSentences(const TuningOutcome& outcome) {
    const TuningSpec& spec = outcome.spec();
    Strings sentences{fmt::format("{} takes {} than your present settings, at 95% confidence in {} of each.",
                                  describeSettings(outcome.candidate->settings),
                                  changeIn(outcome.cost, costName(spec.goal)),
                                  countOf(outcome.confirmingRuns, "fresh run"))};
    Strings others;
    for (const auto& [goal, difference] : {std::pair(Goal::Time, outcome.time), {Goal::Energy, outcome.energy}}) {
        if (goal != spec.goal && known(difference.percentMargin)) {
            others.push_back(changeIn(difference, costName(goal)));
        }
    }
    if (!others.empty()) {
        const bool mayExceed = outcome.time.percent + outcome.time.percentMargin > spec.withinPct;
        sentences.push_back(fmt::format(
            "It takes {}{}.", join(others, " and "),
            mayExceed ? fmt::format("; within that margin, it may exceed the {:g}% allowed", spec.withinPct) : ""));
    }
    if (outcome.contributions.size() > 1) {
        append(sentences, contributionSentences(outcome.contributions));
    }
    return sentences;
}

Strings answerTo(const TuningOutcome& outcome) {
    const TuningSpec& spec = outcome.spec();
    if (outcome.stage != SearchStage::Done) {
        return {fmt::format("The search is unfinished: after {} it is {}. No gain is confirmed yet.",
                            countOf(outcome.result.runsDone(), "run"), describeStage(outcome.stage))};
    }
    if (outcome.hasWinner()) {
        return winnerSentences(outcome);
    }
    Strings sentences{outcome.untriedConfigurations == 0
                          ? "Nothing beats your present settings."
                          : fmt::format("Nothing that was tried beats your present settings, but "
                                        "the budget had no room for {} of the {} combinations.",
                                        outcome.untriedConfigurations, outcome.possibleConfigurations)};
    if (outcome.candidate) {
        sentences.push_back(fmt::format(
            "The best candidate, {}, took {} in {} of each{}.", describeSettings(outcome.candidate->settings),
            changeIn(outcome.cost, costName(spec.goal)), countOf(outcome.confirmingRuns, "fresh run"),
            outcome.savesCost()
                ? fmt::format(", but {:.1f}% more time, where {:g}% is allowed", outcome.time.percent, spec.withinPct)
                : ""));
    } else {
        sentences.push_back(fmt::format("They took the least {}{}.", costName(spec.goal),
                                        known(spec.withinPct) ? " of all that were fast enough" : ""));
    }
    return sentences;
}

std::string percentCell(double percent) {
    return known(percent) ? fmt::format("{:+.1f}%", std::round(10 * percent) / 10 + 0.0) : "-";
}

std::string remarkOn(const TuningOutcome& outcome, const TunedConfiguration& configuration) {
    if (outcome.candidate && outcome.candidate->configuration == configuration.configuration) {
        return outcome.hasWinner() ? "winner" : "candidate";
    }
    if (configuration.timePct > outcome.spec().withinPct) {
        return "too slow";
    }
    return configuration.bestTradeOff ? "trade-off" : "";
}

/// The first few, the candidate, the present settings, and some of the best trade-offs from end to end.
std::set<std::size_t> configurationsToList(const TuningOutcome& outcome) {
    constexpr std::size_t mostOfEach = 5;
    std::set<std::size_t> configurations{0, outcome.candidate ? outcome.candidate->configuration : 0};
    std::multimap<double, std::size_t> tradeOffs;
    for (std::size_t place = 0; place < outcome.ranking.size(); ++place) {
        const TunedConfiguration& configuration = outcome.ranking[place];
        configurations.insert(place < mostOfEach ? configuration.configuration : 0);
        if (configuration.bestTradeOff) {
            tradeOffs.emplace(configuration.timePct, configuration.configuration);
        }
    }
    for (std::size_t i = 0; i < mostOfEach && !tradeOffs.empty(); ++i) {
        configurations.insert(
            std::next(tradeOffs.begin(), static_cast<std::ptrdiff_t>(i * (tradeOffs.size() - 1) / (mostOfEach - 1)))
                ->second);
    }
    return configurations;
}

Section rankingTable(const TuningOutcome& outcome) {
    const bool energy = !outcome.ranking.empty() && known(outcome.ranking.front().energyPct);
    const std::set<std::size_t> listed = configurationsToList(outcome);
    Table table{{"Settings", "", "Runs", "Time", "Energy"}, {}, 2};
    table.header.resize(energy ? 5 : 4);
    for (const TunedConfiguration& configuration : outcome.ranking) {
        if (listed.contains(configuration.configuration)) {
            table.rows.push_back({describeSettings(configuration.settings), remarkOn(outcome, configuration),
                                  std::to_string(configuration.runs), percentCell(configuration.timePct),
                                  percentCell(configuration.energyPct)});
            table.rows.back().resize(table.header.size());
        }
    }
    if (table.rows.empty()) {
        return {};
    }
    return {.table = table,
            .smallPrint =
                fmt::format("Against the present settings, best first. The candidate was picked from these runs, so "
                            "they tend to overstate its gain, and prove nothing.{}",
                            energy ? " A trade-off is a combination that no other beat in both time and energy." : ""),
            .wrapsCells = true};
}

Method searchMethodOf(const TuningOutcome& outcome) {
    const Result& result = outcome.result;
    const std::string settings = listInWords(listSettings(*result.settings));
    Strings sentences{describePlaceAndTime({&result}),
                      describeWork(result) + '.',
                      result.plan.hasCommand() ? "" : "Costs are for each unit of its work.",
                      fmt::format("In all, {} in {} tried {} of {} combinations in shuffled rounds.",
                                  countOf(result.runsDone(), "run"), formatDuration(std::round(outcome.spentS)),
                                  outcome.ranking.size(), outcome.possibleConfigurations),
                      "The gain is taken from the confirming runs alone, by Welch's test.",
                      result.needsEnergy() ? "Energy is that of all packages, other work included." : "",
                      settings.empty() ? "" : fmt::format("Present settings: {}.", settings)};
    std::erase(sentences, "");
    return {join(sentences, " "), {repeatCommandOf(result, true)}};
}

Json settingsToJson(const NamedValues& settings) {
    Json object = Json::object();
    for (const auto& [knob, value] : settings) {
        object[knob] = value;
    }
    return object;
}

Json differenceToJson(const Difference& difference) {
    return {{"percent", difference.percent},
            {"percent_margin", difference.percentMargin},
            {"significant", difference.significant}};
}

} // namespace

Strings notesOf(const TuningOutcome& outcome) {
    const Result& result = outcome.result;
    Strings notes = result.warnings;
    Result counted = result;
    const std::vector<Configuration> configurations = configurationsOf(result.plan);
    std::erase_if(counted.runs, [&](const Run& run) {
        constexpr std::size_t mostNotes = 8;
        if (run.failed() && notes.size() < mostNotes) {
            notes.push_back(fmt::format("{} was dropped, since {}.",
                                        shownConfigurationName(result, configurations[run.configuration]),
                                        run.disturbances.front().description()));
        }
        return run.failed();
    });
    append(notes, disturbanceNotesOf(counted));
    if (!result.note.empty()) {
        notes.push_back(printable(result.note));
    }
    return notes;
}

Json jsonOf(const TuningOutcome& outcome) {
    Json ranking = Json::array();
    for (const TunedConfiguration& configuration : outcome.ranking) {
        ranking.push_back({{"settings", settingsToJson(configuration.settings)},
                           {"runs", configuration.runs},
                           {"percent", configuration.costPct},
                           {"time_percent", configuration.timePct},
                           {"energy_percent", configuration.energyPct},
                           {"best_trade_off", configuration.bestTradeOff}});
    }
    Json winner;
    if (outcome.hasWinner()) {
        winner = {{"settings", settingsToJson(outcome.candidate->settings)}, {"contributions", Json::object()}};
        for (const Contribution& each : outcome.contributions) {
            winner["contributions"][each.knob] = differenceToJson(each.difference);
        }
    }
    const bool done = outcome.stage == SearchStage::Done;
    Json confirmation = differenceToJson(done ? outcome.cost : Difference());
    confirmation.update({{"settings", done && outcome.candidate ? settingsToJson(outcome.candidate->settings) : Json()},
                         {"runs", outcome.confirmingRuns},
                         {"time", differenceToJson(done ? outcome.time : Difference())},
                         {"energy", differenceToJson(done ? outcome.energy : Difference())}});
    return {{"goal", goalNames.of(outcome.spec().goal)},
            {"runs", outcome.result.runsDone()},
            {"winner", winner},
            {"confirmation", confirmation},
            {"ranking", ranking},
            {"within_pct", outcome.spec().withinPct},
            {"budget_s", outcome.spec().budgetS},
            {"spent_s", jsonNumber(outcome.spentS, 3)},
            {"provisional", !done},
            {"simulated", outcome.result.machine->simulated()},
            {"answer", answerTo(outcome)},
            {"notes", notesOf(outcome)}};
}

Table csvTableOf(const TuningOutcome& outcome) {
    const Plan& plan = outcome.result.plan;
    Table table{{"runs", "percent", "time_percent", "energy_percent", "best_trade_off", "winner", "remark"}, {}};
    for (const Factor& factor : plan.factors) {
        table.header.push_back(factor.name);
    }
    const std::vector<Configuration> configurations = configurationsOf(plan);
    for (const TunedConfiguration& configuration : outcome.ranking) {
        Strings& row = table.rows.emplace_back(Strings{
            std::to_string(configuration.runs), formatFixed(configuration.costPct, 3, ""),
            formatFixed(configuration.timePct, 3, ""), formatFixed(configuration.energyPct, 3, ""),
            fmt::format("{}", configuration.bestTradeOff),
            fmt::format("{}", outcome.hasWinner() && outcome.candidate->configuration == configuration.configuration),
            outcome.result.machine->simulated() ? "simulated" : ""});
        for (const auto& [factor, value] : configurations[configuration.configuration].levels) {
            row.push_back(value);
        }
    }
    return table;
}

std::string describeSettings(const NamedValues& settings) {
    Strings parts;
    for (const auto& [knob, value] : settings) {
        parts.push_back(printable(fmt::format("{}={}", knob, value)));
    }
    return parts.empty() ? "the present settings" : join(parts, " ");
}

std::string shownConfigurationName(const Result& result, const Configuration& configuration) {
    NamedValues changed = configuration.levels;
    std::erase_if(changed, [](const auto& level) { return level.second == presentValue; });
    if (result.tuning) {
        return describeSettings(changed);
    }
    const CpuSet cpus = tryParseCpuList(configuration.level("cpus")).value_or(CpuSet());
    const auto group = groupOfExactly(*result.machine, cpus);
    return group ? replaceAll(configuration.name, describeCpus(cpus), group->title) : configuration.name;
}

std::string_view describeStage(SearchStage stage) {
    constexpr EnumNames<SearchStage, 5> texts{{"trying each combination", "narrowing down the best",
                                               "dropping changes that make no difference",
                                               "confirming the best with fresh runs", "done"}};
    return texts.of(stage);
}

Document documentOf(const TuningOutcome& outcome, const DocumentOptions& options) {
    const Result& result = outcome.result;
    const TuningSpec& spec = outcome.spec();
    return {
        .title =
            fmt::format("The least {}{}{} on {}", costName(spec.goal),
                        known(spec.withinPct) ? fmt::format(" within {:g}% more time", spec.withinPct) : "",
                        result.label.empty() ? "" : fmt::format(" ({})", result.label), machineTitle(*result.machine)),
        .sections = {answerSection(answerTo(outcome)),
                     rankingTable(outcome),
                     listSection(notesOf(outcome)),
                     methodSection(searchMethodOf(outcome), options),
                     {.heading = "Machine", .facts = options.forPage ? machineFacts(*result.machine) : NamedValues()}}};
}

} // namespace turboscope
