#include "experiment/plan/plan.h"

#include "experiment/plan/metric.h"
#include "experiment/plan/shell_line.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

const std::vector<std::pair<std::string, std::string>>& presetTexts() {
    static const std::vector<std::pair<std::string, std::string>> texts{
#include "presets.inc"
    };
    return texts;
}

Strings splitValues(std::string_view text, std::string_view separator) {
    return mapped(words(text, separator), [](std::string_view value) { return std::string(trim(value)); });
}

void checkHeldChangesFactor(const Plan& plan, const Factor& factor) {
    for (const std::string& value : factor.values) {
        if (!contains(heldChangesFactor.values, value)) {
            throw UsageError("{} is no value of {}: choose {}", quote(value), factor.name,
                             join(heldChangesFactor.values, " or "));
        }
    }
    if (std::ranges::any_of(plan.factors, isKnobName, &Factor::name)) {
        throw UsageError("an experiment varies either {} or knobs, not both", factor.name);
    }
}

void checkFactor(const Plan& plan, const Factor& factor) {
    const std::set<std::string> distinct(factor.values.begin(), factor.values.end());
    if (factor.name.empty() || distinct.empty() || distinct.contains("") || distinct.size() != factor.values.size()) {
        throw UsageError("the factor {} needs a name, and values that differ and are not empty", quote(factor.name));
    }
    if (std::ranges::count(plan.factors, factor.name, &Factor::name) > 1) {
        throw UsageError("the factor {} is given twice", quote(factor.name));
    }
    if (factor.name == "workload" && plan.hasCommand()) {
        throw UsageError("an experiment runs built-in workloads or a command, not both");
    }
    if (factor.name == heldChangesFactor.name && plan.variesHeldChanges()) {
        checkHeldChangesFactor(plan, factor);
    } else if (!plan.hasPlaceholder(factor.name) && !isKnobName(factor.name) &&
               !contains(std::array{"cpus", "threads", "workload", "copy"}, factor.name)) {
        throw UsageError("{} is not a knob ({}), cpus, threads or workload, and the command has no {{{}}} to fill in",
                         quote(factor.name), join(knobNames(), ", "), printable(factor.name));
    }
}

/// Throws if the configurations would be too many or too large, or if a value cannot be filled into the shell lines.
/// It makes no configuration, so it is quick for a plan of any size.
void checkPlanLimits(const Plan& plan) {
    constexpr std::size_t maxFactors = 64;
    constexpr std::size_t maxValueBytes = std::size_t{16} << 20U;
    if (plan.factors.size() > maxFactors) {
        throw UsageError("the experiment has more than the limit of {} factors", maxFactors);
    }
    std::size_t configurations = 1;
    for (const Factor& factor : plan.factors) {
        configurations *= factor.values.size();
        if (std::max(configurations, factor.values.size()) > Plan::maxConfigurations) {
            throw UsageError("the experiment has more than the limit of {} configurations", Plan::maxConfigurations);
        }
    }
    std::size_t valueBytes = 0;
    NamedValues hardestToQuote;
    for (const Factor& factor : plan.factors) {
        for (const std::string& value : factor.values) {
            valueBytes += (factor.name.size() + value.size()) * (configurations / factor.values.size());
        }
        const auto special =
            std::ranges::find_if(factor.values, [](const std::string& value) { return shellQuote(value) != value; });
        hardestToQuote.emplace_back(factor.name, special == factor.values.end() ? "plain" : *special);
    }
    if (valueBytes > maxValueBytes) {
        throw UsageError("the values of all configurations together are longer than the limit of {} MiB",
                         maxValueBytes >> 20U);
    }
    fillInShellLine(plan.shellCommand, hardestToQuote);
    fillInShellLine(plan.prepare, hardestToQuote);
}

} // namespace

bool Plan::hasPlaceholder(const std::string& factor) const {
    return contains(join(command, " ") + shellCommand + prepare, '{' + factor + '}');
}

const Factor* Plan::findFactor(std::string_view factor) const {
    return findBy(factors, &Factor::name, factor);
}

Strings Plan::variedKnobs() const {
    Strings knobs = mapped(factors, &Factor::name);
    std::erase_if(knobs, std::not_fn(isKnobName));
    for (const std::string& change : variesHeldChanges() ? held : Strings()) {
        addOnce(knobs, change.substr(0, change.find('=')));
    }
    return knobs;
}

std::size_t Plan::configurationCount() const {
    std::size_t count = 1;
    for (const Factor& factor : factors) {
        count *= factor.values.size();
    }
    return count;
}

void Plan::vary(Factor factor) {
    const auto same = std::ranges::find(factors, factor.name, &Factor::name);
    (same == factors.end() ? factors.emplace_back() : *same) = std::move(factor);
}

bool Plan::takesCommand() const {
    const Factor* workloads = findFactor("workload");
    return view != View::Ladder && (workloads == nullptr || !contains(workloads->values, "wake"));
}

void Plan::useCommand(Strings words, std::string shellLine) {
    if (!takesCommand()) {
        throw UsageError("{} measures with its own workloads, and takes no command", name);
    }
    std::erase_if(factors, [](const Factor& factor) { return factor.name == "workload"; });
    command = std::move(words);
    shellCommand = std::move(shellLine);
    measure = measure == Measure::Clock ? Measure::Work : measure;
}

void Plan::useCommandLine(const std::string& line) {
    if (trim(line) == trim(commandLine())) {
        useCommand(command, shellCommand);
    } else {
        useCommand({}, line);
    }
}

void Plan::useWorkload(std::string workloadName) {
    workload = std::move(workloadName);
    command.clear();
    shellCommand.clear();
    metric.clear();
}

void Plan::makeNoiseCheck() {
    for (Factor& factor : factors) {
        factor.values.resize(std::min<std::size_t>(factor.values.size(), 1));
    }
    vary({"copy", {"A", "B"}});
    view = View::Dots;
    description = "A noise check: one configuration against itself. Any difference is the machine's noise.";
}

void checkPlan(const Plan& plan) {
    if (plan.runs < 2 || plan.runs > Plan::maxRuns || plan.warmUpRuns < 0 || plan.warmUpRuns > 100) {
        throw UsageError("runs must be from 2 to {}, and warm-up runs from 0 to 100", Plan::maxRuns);
    }
    constexpr double dayS = 86400;
    if (!(plan.seconds >= 0.05 && plan.seconds <= dayS) || !(plan.settleS >= 0 && plan.settleS <= dayS) ||
        !(plan.timeoutS >= 0)) {
        throw UsageError(
            "a run must last from 0.05 s to a day, and the settle time and the timeout cannot be negative");
    }
    if (!plan.metric.empty()) {
        if (!plan.hasCommand()) {
            throw UsageError("a metric is picked from a command's output, and there is no command");
        }
        findMetric(plan.metric, "");
    }
    if (!plan.metric.empty() && plan.measure == Measure::Energy) {
        throw UsageError("an experiment compares either a metric or energy, not both");
    }
    checkPlanLimits(plan);
    std::ranges::for_each(plan.held, checkChangeText);
    for (const Factor& factor : plan.factors) {
        checkFactor(plan, factor);
    }
}

Factor parseFactor(std::string_view text) {
    if (!contains(text, "=")) {
        throw UsageError("{} is not NAME=A,B", quote(text));
    }
    const std::string name(trim(takeUntil(text, '=')));
    return {name, splitValues(text, ",")};
}

Factor factorFromField(const std::string& name, std::string_view values) {
    return {name, splitValues(values, name == "cpus" || contains(values, ";") ? ";" : ",")};
}

std::string fieldOfFactor(const Factor& factor) {
    const bool commaInValue = contains(join(factor.values, ""), ",");
    // A lone value with a comma in it needs a semicolon too, or it would be read back as two.
    return join(factor.values, factor.name == "cpus" || commaInValue ? "; " : ", ") +
           (commaInValue && factor.values.size() == 1 && factor.name != "cpus" ? ";" : "");
}

std::vector<Factor> usualFactors(std::optional<Platform> platform) {
    std::vector<Factor> factors;
    for (const std::string& name : knobNames(platform)) {
        factors.push_back({name, findDefinition(name)->usualValues});
    }
    factors.insert(factors.end(),
                   {{"cpus", {"@classes"}}, {"threads", {"@up-to-double"}}, {"workload", {"integer", "vector"}}});
    return factors;
}

Strings presetNames() {
    return keysOf(presetTexts());
}

std::optional<Plan> findPreset(std::string_view name) {
    for (const auto& [presetName, text] : presetTexts()) {
        if (presetName == name) {
            LineReader lines = LineReader::fromText(presetName, text);
            return readPlan(lines);
        }
    }
    return std::nullopt;
}

} // namespace turboscope
