#include "experiment/compare/output/comparison_text.h"

#include "base/quantities.h"
#include "experiment/compare/answer.h"
#include "experiment/compare/output/table_columns.h"
#include "experiment/plan/experiment_titles.h"
#include "machine/summary.h"
#include "statistics/ministat.h"

namespace turboscope {
namespace {

constexpr std::size_t fewestMinistatRuns = 3;

/// What can be said of sets that ministat does not take.
std::string figuresInPlaceOfMinistat(const Comparison& comparison, const std::vector<const ComparedSet*>& sets) {
    std::string text = fmt::format("# ministat needs the figures of {} runs of each set\n", fewestMinistatRuns);
    for (const ComparedSet* set : sets) {
        text += fmt::format("{}: {}, {}\n", printable(comparison.displayName(*set).name),
                            printable(trim(fmt::format("{:.8g} {}", set->summary.mean, set->numbers.unit))),
                            countOf(set->summary.count, "run"));
    }
    for (const ComparedSet* set : sets) {
        text += set->change.baseline ? verdictAgainstBaseline(comparison, *set) + '\n' : "";
    }
    return text;
}

/// Every configuration with all its figures. Empty where the main table lists the configurations itself.
Section detailSection(const Comparison& comparison, std::size_t mostRows) {
    if (comparison.options.eachConfiguration || (!comparison.columnDimension && comparison.view != View::Classes)) {
        return {};
    }
    Section section = listTable(comparison, std::string::npos, mostRows);
    section.heading = "Each configuration";
    section.pageOnly = true;
    return section;
}

/// The facts that all the machines share.
Section machineSection(const Comparison& comparison) {
    NamedValues facts = comparison.machines.empty() ? NamedValues() : machineFacts(*comparison.machines.front());
    std::erase_if(facts, [&](const auto& fact) {
        return std::ranges::any_of(comparison.environments, [&](const EnvironmentDifference& difference) {
            return difference.name == fact.first;
        });
    });
    return {.heading = "Machine", .facts = facts};
}

} // namespace

std::string machineNamesOf(const std::vector<MachinePtr>& machines) {
    Strings names;
    for (const MachinePtr& machine : machines) {
        if (!machine->identity.brand.empty()) { // A paste that leaves the name out need not be of another machine.
            addOnce(names, machineTitle(*machine));
        }
    }
    return names.empty() && !machines.empty() ? machineTitle(*machines.front()) : join(names, " and ");
}

/// ministat tests each set against its first, so a block is a baseline and the sets that are compared with it.
std::string ministatOf(const Comparison& comparison) {
    std::map<std::size_t, std::vector<const ComparedSet*>> byBaseline;
    for (std::size_t i = 0; i < comparison.sets.size(); ++i) {
        const ComparedSet& set = comparison.sets[i];
        auto& sets = byBaseline[set.change.baseline.value_or(i)];
        sets.insert(set.change.baseline ? sets.end() : sets.begin(), &set);
    }
    Strings blocks;
    for (const auto& [baseline, sets] : byBaseline) {
        const auto numbers = mapped(sets, [&](const ComparedSet* set) {
            return NumberSet{
                .name = comparison.displayName(*set).name, .values = set->numbers.values, .step = set->numbers.step};
        });
        const bool enough =
            std::ranges::all_of(numbers, [](const NumberSet& set) { return set.values.size() >= fewestMinistatRuns; });
        const std::string row = comparison.nameIn(comparison.sets[baseline], comparison.dimensionsWhere(false));
        // An experiment can be given more runs, which ministatText() asks for.
        blocks.push_back((row.empty() ? "" : fmt::format("# {}\n", printable(row))) +
                         (enough || comparison.hasOnlyResults()
                              ? ministatText(numbers, {.confidencePct = comparison.options.confidencePct})
                              : figuresInPlaceOfMinistat(comparison, sets)));
    }
    if (blocks.empty()) {
        return "";
    }
    return fmt::format("{}{}{}", comparison.simulated() ? "# simulated\n" : "",
                       comparison.provisional ? "# provisional\n" : "", join(blocks, "\n"));
}

Section answerSection(const Strings& sentences) {
    return {.lead = sentences.front(), .paragraphs = {sentences.begin() + 1, sentences.end()}};
}

Section methodSection(const Method& method, const DocumentOptions& options) {
    Section section{.heading = options.forPage ? "Method" : "", .paragraphs = {method.text}};
    if (!options.hideCommands && !method.repeatCommands.empty()) {
        section.smallPrint = "To repeat it:";
        section.commands = method.repeatCommands;
    }
    return section;
}

Document documentOf(const Comparison& comparison, const DocumentOptions& options) {
    constexpr std::size_t mostRowsOnPage = 48;
    const Comparison shown = pooledByClass(comparison);
    const std::string machines = machineNamesOf(comparison.machines);
    const std::string& label = comparison.label;
    const bool severalResults = comparison.hasOnlyResults() && comparison.fileNames.size() > 1;
    Document document{
        .title =
            fmt::format("{}{}{}{}", options.forPage ? experimentTitle(comparison.title) : comparison.title,
                        label.empty() ? "" : fmt::format(" ({})", label), machines.empty() ? "" : " on ", machines),
        .sections = {answerSection(answerOf(shown)),
                     resultTable(shown, options.forPage ? mostRowsOnPage : std::string::npos),
                     severalResults ? environmentTable(comparison.fileNames, comparison.environments) : Section(),
                     listSection(shown.notes), methodSection(comparison.method, options)}};
    if (options.forPage) {
        document.subtitle = comparison.description;
        document.sections.push_back(detailSection(comparison, mostRowsOnPage));
        document.sections.push_back(machineSection(comparison));
    }
    return document;
}

} // namespace turboscope
