#include "experiment/compare/change_verdict.h"

#include "base/quantities.h"
#include "experiment/compare/comparison.h"
#include "experiment/compare/output/figure_scale.h"
#include "experiment/run/what_if.h"
#include "machine/core_names.h"

namespace turboscope {
namespace {

using RunFigures = std::function<std::vector<double>(const ComparedSet&)>;

std::vector<double> wattsOfRuns(const ComparedSet& set) {
    std::vector<double> watts = mapped(set.runs, [](const Run& run) { return run.joules / run.wallS; });
    std::erase_if(watts, [](double value) { return !known(value); });
    return watts;
}

std::vector<BeforeAndAfter> verdictRows(const ComparedSet& found, const ComparedSet& changed) {
    std::vector<BeforeAndAfter> rows;
    const auto add = [&](const std::string& name, const RunFigures& figuresOf,
                         const std::function<std::string(double)>& format) {
        const std::vector<double> was = figuresOf(found);
        const std::vector<double> is = figuresOf(changed);
        if (was.size() > 1 && is.size() > 1) {
            Difference difference = welchDifference(was, is);
            difference.significant = false; // No star: only the headline is a claim.
            rows.push_back(
                {name, format(summarize(was).mean), format(summarize(is).mean), formatChange(difference, 1)});
        }
    };
    const auto inUnit = [](const std::string& unit) {
        return [unit](double value) { return std::string(trim(formatQuantity(value, unit))); };
    };
    const RunFigures ownFigures = [](const ComparedSet& set) { return set.numbers.values; };
    add(
        "Clock, GHz", [](const ComparedSet& set) { return set.valuesOf(&Run::busyMhz); },
        [](double mhz) { return formatFixed(mhz / 1000, 2); });
    if (found.isWorkRate) {
        add("Work, " + found.numbers.unit, ownFigures, inUnit(""));
    } else {
        add(found.timesCommand ? "Time" : "Cost", ownFigures, inUnit(found.numbers.unit));
    }
    add("Power, W", wattsOfRuns, [](double watts) { return formatFixed(watts, 1); });
    add("Work/joule", &ComparedSet::workPerJoule, inUnit(""));
    if (found.timesCommand) {
        add(
            "Energy", [](const ComparedSet& set) { return set.valuesOf(&Run::joules); }, inUnit("J"));
    }
    return rows;
}

std::string verdictMethod(const Result& result, std::size_t disturbedRuns) {
    const Plan& plan = result.plan;
    const bool tooShort = limitsPower(mapped(plan.held, parseChange)) && !plan.hasCommand();
    return fmt::format("{} each of {} on {}; 95% intervals.{}{}", countOf(plan.runs, "run"),
                       plan.hasCommand() ? "your command" : plan.workload,
                       plan.cpus == "all" ? "all CPUs" : describeCores(*result.machine, parseCpuList(plan.cpus)),
                       disturbedRuns > 0 ? fmt::format(" Disturbed: {}.", countOf(disturbedRuns, "run")) : "",
                       tooShort ? fmt::format(" A power limit may bite harder after {:g} s.", plan.seconds) : "");
}

} // namespace

ChangeVerdict verdictOnChanges(const Result& result) {
    const Comparison comparison = compareConfigurations(result);
    const auto setAt = [&](const std::string& value) -> const ComparedSet& {
        return *std::ranges::find_if(comparison.sets, [&](const ComparedSet& set) {
            return comparison.dimensions.front().values[set.levels.front()] == value;
        });
    };
    const ComparedSet& found = setAt(heldChangesFactor.values.front());
    const ComparedSet& changed = setAt(heldChangesFactor.values.back());
    NumberSet without = found.numbers;
    NumberSet with = changed.numbers;
    without.name = "without";
    const bool sole = result.plan.held.size() == 1;
    with.name = sole ? "With the change it" : "With the changes it";
    std::string headline = capitalized(verdict(without, with, welchDifference(found.summary, changed.summary))) + '.';
    std::string brief = headline;
    if (const std::string opening = with.name + " is "; brief.starts_with(opening)) {
        brief = replaceAll(brief.substr(opening.size()), "without", sole ? "without it" : "without them");
    }
    return {headline, verdictRows(found, changed),
            verdictMethod(result, found.disturbedRuns() + changed.disturbedRuns()), brief};
}

} // namespace turboscope
