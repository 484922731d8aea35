#include "experiment/plan/plan_summary.h"

#include "base/quantities.h"
#include "experiment/plan/cpu_choices.h"
#include "machine/core_groups.h"
#include "machine/core_names.h"

#include <cmath>

namespace turboscope {
namespace {

/// The plain values that one value of a factor stands for. Empty if this machine cannot take it.
Strings spellOut(const std::string& factor, const std::string& value, const std::string& cpus, const Machine& machine,
                 const std::vector<Knob>& knobs) {
    try {
        return resolvePlan({.cpus = cpus, .seed = 0, .factors = {{factor, {value}}}}, machine, knobs).factors[0].values;
    } catch (const Error&) {
        return {};
    }
}

Strings usualValuesOf(const std::string& factor, const std::string& cpus, const Machine& machine,
                      const std::vector<Knob>& knobs) {
    if (factor == "threads") {
        return spellOut(factor, "@up-to-double", cpus, machine, knobs);
    }
    if (factor == "workload") {
        return mapped(builtInWorkloads(), [](const Workload& workload) { return std::string(workload.name); });
    }
    const Knob* knob = findKnob(knobs, factor);
    return knob != nullptr && knob->available() ? knob->choices : Strings();
}

std::string sweepLabel(const std::string& sweep, std::size_t count) {
    static const std::map<std::string, std::string> labels{{"@all", "each choice"},
                                                           {"@top", "no cap"},
                                                           {"@below-base", "just below the base clock"},
                                                           {"@classes", "each kind of CPU set"},
                                                           {"@each-core", "each core in turn"},
                                                           {"@core-counts", "more and more cores"},
                                                           {"@up-to-double", "up to twice the CPUs"}};
    const auto found = labels.find(sweep);
    const std::string label = found == labels.end() ? sweep : found->second;
    return count == 0 ? label : fmt::format("{} ({})", label, count);
}

std::string valueLabel(const std::string& factor, const std::string& value, const Machine& machine, const Knob* knob) {
    for (const Workload& workload : builtInWorkloads()) {
        if (factor == "workload" && workload.name == value) {
            return std::string(workload.title);
        }
    }
    if (factor == "cpus") {
        return describeCpuChoice(value, machine);
    }
    return knob != nullptr && !knob->unit.empty() && known(parseNumber(value)) ? value + ' ' + knob->unit : value;
}

/// printable() would show a line break as a blank, which hides where a comment ends and the next command starts.
std::string withControlsSpelledOut(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        std::size_t length = 1;
        while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) {
            ++length;
        }
        const std::string_view character = text.substr(0, length);
        if (printable(character) == character) {
            shown += character;
        } else {
            for (const unsigned char byte : character) {
                shown += byte == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte);
            }
        }
        text.remove_prefix(length);
    }
    return shown;
}

} // namespace

Strings warningsOf(const Plan& plan) {
    constexpr int advisedRuns = 8;
    Strings warnings;
    if (plan.runs < advisedRuns && plan.view != View::Ladder) {
        warnings.push_back(
            fmt::format("With fewer than {} runs of each, only a large difference can show.", advisedRuns));
    }
    if (plan.varies("threads") && plan.hasCommand() && !plan.hasPlaceholder("threads")) {
        warnings.emplace_back(
            "The command has no {threads} to fill in, so it is the same for every number of threads.");
    }
    return warnings;
}

Strings knobWarningsOf(const Plan& plan, const std::vector<Knob>& knobs) {
    Strings changed = mapped(plan.held, [](const std::string& text) { return text.substr(0, text.find('=')); });
    append(changed, mapped(plan.factors, &Factor::name));
    Strings warnings;
    for (const Knob& knob : knobs) {
        if (!knob.warning.empty() && contains(changed, knob.name)) {
            warnings.push_back(knob.warning);
        }
    }
    return warnings;
}

PlanSummary summarizePlan(const Plan& plan, const Machine& machine, const std::vector<Knob>& knobs) {
    PlanSummary summary;
    for (const Factor& factor : plan.factors) {
        const Knob* knob = findKnob(knobs, factor.name);
        if (knob != nullptr && !knob->available()) {
            summary.obstacle = fmt::format("{} cannot be changed: {}", knob->title, knob->reason);
            return summary;
        }
        if (knob != nullptr) {
            summary.changedKnobs.push_back(knob->title);
        }
    }
    try {
        const Plan resolved = resolvePlan(plan, machine, knobs);
        summary.configurations = configurationsOf(resolved).size();
        summary.seconds = estimateSeconds(resolved);
        summary.warnings = warningsOf(resolved);
        append(summary.warnings, knobWarningsOf(resolved, knobs));
        if (machine.simulated() && !plan.prepare.empty()) {
            summary.warnings.emplace_back("A demo runs no shell line, so the prepare step is left out.");
        }
    } catch (const Error& obstacle) {
        summary.obstacle = obstacle.what();
    }
    return summary;
}

std::vector<FactorChoice> factorChoices(const Factor& factor, const std::string& cpus, const Machine& machine,
                                        const std::vector<Knob>& knobs) {
    constexpr std::size_t mostListed = 32;
    const Knob* knob = findKnob(knobs, factor.name);
    std::vector<FactorChoice> choices;
    const auto add = [&](const std::string& value, bool chosen) {
        if (std::ranges::none_of(choices, [&](const auto& each) { return each.value == value; })) {
            choices.push_back({value, valueLabel(factor.name, value, machine, knob), chosen});
        }
    };
    for (const std::string& given : factor.values) {
        const Strings values =
            given.starts_with('@') ? spellOut(factor.name, given, cpus, machine, knobs) : Strings{given};
        if (values.empty() || values.size() > mostListed) {
            choices.push_back({given, sweepLabel(given, values.size()), true});
            continue;
        }
        for (const std::string& value : values) {
            add(value, true);
        }
    }
    const Strings others = usualValuesOf(factor.name, cpus, machine, knobs);
    for (const std::string& value : others.size() > mostListed ? Strings() : others) {
        add(value, false);
    }
    return choices;
}

std::string describeCpuChoice(const std::string& cpus, const Machine& machine) {
    const Strings lists = spellOut("cpus", cpus, "all", machine, {});
    if (lists.size() != 1) {
        return cpus;
    }
    constexpr std::size_t longestLabel = 36;
    const CpuSet set = parseCpuList(lists[0]);
    const auto group = groupOfExactly(machine, set);
    std::string kind = group ? group->title : describeClass(machine, set);
    kind = cpus == "all" ? "all" : kind;
    for (const std::string& which : {describeCoreAndCpus(machine, set), describeCpus(set)}) {
        if (std::string whole = fmt::format("{} ({})", kind, which); whole.size() <= longestLabel) {
            return whole;
        }
    }
    return kind;
}

std::string roughDuration(double seconds) {
    double stepS = 1;
    for (const auto& [fromS, step] : {std::pair(10, 5), {55, 30}, {150, 60}, {3600, 600}}) {
        stepS = seconds >= fromS ? step : stepS;
    }
    return formatDuration(std::max(1.0, stepS * std::round(seconds / stepS)));
}

Strings linesToShow(const Plan& plan) {
    Strings lines;
    if (!plan.prepare.empty()) {
        lines.push_back("prepare: " + plan.prepare);
    }
    if (plan.hasCommand()) {
        lines.push_back("command: " + plan.commandLine());
    }
    const std::string commands = join(lines, "\n");
    for (const Factor& factor : plan.factors) {
        if (contains(commands, '{' + factor.name + '}')) {
            lines.push_back(fmt::format("{{{}}} is each of: {}", factor.name, shellJoin(factor.values)));
        }
    }
    std::ranges::transform(lines, lines.begin(), withControlsSpelledOut);
    return lines;
}

} // namespace turboscope
