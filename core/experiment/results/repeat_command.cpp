#include "experiment/results/repeat_command.h"

#include "files/shell_tokens.h"

namespace turboscope {
namespace {

/// A flag and its value stay together, so that no line ends between them.
std::string flagWord(const std::string& flag, const std::string& value) {
    std::string word = argumentWord(value);
    if (flag == "--vary") {
        // A value reaches the command as plain text, so the shell that takes this word has to expand a home folder.
        word = replaceAll(replaceAll(word, "=~/", R"(='"$HOME"'/)"), ",~/", R"(,'"$HOME"'/)");
    }
    return flag + (value.starts_with('-') ? '=' : ' ') + word;
}

template <typename Value, typename Usual>
void addUnlessUsual(Strings& words, const char* flag, const Value& value, const Usual& usual) {
    if (value != usual) {
        words.push_back(flagWord(flag, fmt::format("{}", value)));
    }
}

/// False if the flags would be read as another factor.
bool addFactor(const Factor& factor, Strings& words) {
    if (factor.name == "cpus") {
        for (const std::string& cpus : factor.values) {
            words.push_back(flagWord("--cpus", cpus));
        }
        return factor.values.size() != 1;
    }
    const std::string values = factor.name + '=' + join(factor.values, ",");
    words.push_back(flagWord("--vary", values));
    return parseFactor(values) == factor;
}

void addCommand(const Plan& plan, Strings& words) {
    if (!plan.hasCommand()) {
        return;
    }
    words.emplace_back("--");
    if (!plan.lineWasWords) {
        const Strings command = plan.command.empty() ? Strings{plan.shellCommand} : plan.command;
        std::transform(command.begin(), command.end(), std::back_inserter(words), argumentWord);
        return;
    }
    for (const ShellToken& token : shellTokens(plan.shellCommand)) {
        if (token.source == "#") {
            break;
        }
        if (token.kind == ShellToken::Kind::Word) {
            words.push_back(token.source);
        }
    }
}

/// Whether the preset's sweep stands for just these values on that machine.
bool sweepsTheSame(const Plan& preset, const Factor& factor, const Result& result) {
    const Factor* own = preset.findFactor(factor.name);
    if (own == nullptr || isKnobName(factor.name) || factor.name == "threads") {
        return false;
    }
    try {
        return resolvePlan({.seed = 0, .factors = {*own}}, *result.machine, {}).factors.front() == factor;
    } catch (const Error&) {
        return false;
    }
}

/// Follows the order in which the command line applies its flags. False if they cannot give the plan's factors.
bool addFactorFlags(Plan base, const Result& result, Strings& words) {
    std::vector<Factor> factors = result.plan.factors;
    std::stable_partition(factors.begin(), factors.end(), [](const Factor& each) { return each.name == "cpus"; });
    const Plan preset = base;
    for (const Factor& factor : factors) {
        if (!sweepsTheSame(preset, factor, result) && !addFactor(factor, words)) {
            return false;
        }
        base.vary(factor);
    }
    return base.factors == result.plan.factors;
}

void addValueFlags(const Plan& base, const Plan& plan, Strings& words) {
    addUnlessUsual(words, "--cpus", plan.varies("cpus") ? base.cpus : plan.cpus, base.cpus);
    if (!plan.hasCommand()) {
        addUnlessUsual(words, "--workload", plan.workload, plan.factors.empty() ? "" : base.workload);
        addUnlessUsual(words, "--duration", plan.seconds, base.seconds);
    }
    for (const std::string& change : plan.held) {
        addUnlessUsual(words, "--with", change, "");
    }
    addUnlessUsual(words, "--runs", plan.runs, base.runs);
    addUnlessUsual(words, "--warmup", plan.warmUpRuns, base.warmUpRuns);
    addUnlessUsual(words, "--settle", plan.settleS, base.settleS);
    addUnlessUsual(words, "--timeout", plan.timeoutS, base.timeoutS);
    addUnlessUsual(words, "--prepare", plan.prepare, base.prepare);
    addUnlessUsual(words, "--metric", plan.metric, base.metric);
    addUnlessUsual(words, "--unit", plan.unit, base.unit);
    addUnlessUsual(words, "--measure", measureNames.of(plan.measure), measureNames.of(base.measure));
    addUnlessUsual(words, "--better", betterNames.of(plan.better), betterNames.of(base.better));
    if (plan.seed) {
        words.push_back(flagWord("--seed", std::to_string(*plan.seed)));
    }
}

std::optional<Strings> asFlags(const Result& result, const Plan& plan, const Strings& program) {
    const auto preset = findPreset(plan.name);
    Plan base = preset.value_or(Plan());
    Strings words = program;
    words.front() += preset ? ' ' + plan.name : "";
    try {
        if (plan.hasCommand()) {
            base.useCommand(plan.command, plan.shellCommand);
        }
    } catch (const UsageError&) {
        return std::nullopt;
    }
    // After "--", one word with a space in it is a line for sh, and any other is a program.
    const bool commandSurvives = plan.shellCommand.empty() ? plan.command.size() != 1 || !contains(plan.command[0], " ")
                                                           : plan.lineWasWords || contains(plan.shellCommand, " ");
    if (base.view != plan.view || !commandSurvives || !addFactorFlags(base, result, words)) {
        return std::nullopt;
    }
    addValueFlags(base, plan, words);
    addCommand(plan, words);
    const std::string line = join(words, " ");
    return printable(line) == line ? std::optional(words) : std::nullopt;
}

Strings searchCommandOf(const Result& result) {
    const Plan& plan = result.plan;
    const TuningSpec& spec = *result.tuning;
    Strings words{"turboscope-cli tune", flagWord("--goal", std::string(goalNames.of(spec.goal)))};
    addUnlessUsual(words, "--demo", result.demo, "");
    addUnlessUsual(words, "--within", knownOr(spec.withinPct, -1), -1);
    addUnlessUsual(words, "--budget", spec.budgetS, TuningSpec().budgetS);
    for (Factor factor : plan.factors) {
        std::erase(factor.values, presentValue);
        addFactor(factor, words);
    }
    // The search sets these itself, and takes no flags for them.
    Plan usual;
    usual.runs = plan.runs;
    usual.warmUpRuns = plan.warmUpRuns;
    usual.measure = plan.measure;
    usual.better = plan.better;
    usual.timeoutS = plan.hasCommand() ? spec.budgetS / 4 : usual.timeoutS;
    addValueFlags(usual, plan, words);
    addCommand(plan, words);
    return words;
}

} // namespace

std::string argumentWord(const std::string& text) {
    const std::string plain = replaceAll(text, "=", "");
    return shellQuote(plain) == plain && !text.starts_with('=') ? text : shellQuote(text);
}

Strings repeatCommandOf(const Result& result, bool withSeed) {
    if (result.tuning) {
        return searchCommandOf(result);
    }
    Plan plan = result.plan;
    plan.seed = withSeed ? plan.seed : std::nullopt;
    Strings program{"turboscope-cli experiment"};
    if (!result.demo.empty()) {
        program.push_back(flagWord("--demo", result.demo));
    }
    if (const auto words = asFlags(result, plan, program)) {
        return *words;
    }
    Strings piped{"printf '%s\\n'"};
    const std::string file = toToml(plan);
    for (const std::string_view line : words(file, "\n")) {
        piped.push_back(shellQuote(line));
    }
    piped.push_back(fmt::format("| {} -", join(program, " ")));
    return piped;
}

} // namespace turboscope
