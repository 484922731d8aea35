#include "experiment/results/repeat_command.h"

#include "files/shell_tokens.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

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
        const bool lists = factor.name == "cpus";
        if (!sweepsTheSame(preset, factor, result)) {
            for (const std::string& value :
                 lists ? factor.values : Strings{factor.name + '=' + join(factor.values, ",")}) {
                words.push_back(flagWord(lists ? "--cpus" : "--vary", value));
                if (lists ? factor.values.size() == 1 : parseFactor(value) != factor) {
                    return false;
                }
            }
        }
        base.vary(factor);
    }
    return base.factors == result.plan.factors;
}

void addValueFlags(const Plan& base, const Plan& plan, Strings& words) {
    const auto add = [&](const char* flag, const auto& value, const auto& usual) {
        if (value != usual) {
            words.push_back(flagWord(flag, fmt::format("{}", value)));
        }
    };
    add("--cpus", plan.varies("cpus") ? base.cpus : plan.cpus, base.cpus);
    if (!plan.hasCommand()) {
        add("--workload", plan.workload, plan.factors.empty() ? "" : base.workload);
        add("--duration", plan.seconds, base.seconds);
    }
    for (const std::string& change : plan.held) {
        add("--with", change, "");
    }
    add("--runs", plan.runs, base.runs);
    add("--warmup", plan.warmUpRuns, base.warmUpRuns);
    add("--settle", plan.settleS, base.settleS);
    add("--timeout", plan.timeoutS, base.timeoutS);
    add("--prepare", plan.prepare, base.prepare);
    add("--metric", plan.metric, base.metric);
    add("--unit", plan.unit, base.unit);
    add("--measure", measureNames.of(plan.measure), measureNames.of(base.measure));
    add("--better", betterNames.of(plan.better), betterNames.of(base.better));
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
    if (plan.hasCommand()) {
        words.emplace_back("--");
        const Strings command = commandWords(plan);
        words.insert(words.end(), command.begin(), command.end());
    }
    const std::string line = join(words, " ");
    return printable(line) == line ? std::optional(words) : std::nullopt;
}

} // namespace

std::string argumentWord(const std::string& text) {
    const std::string plain = replaceAll(text, "=", "");
    return shellQuote(plain) == plain && !text.starts_with('=') ? text : shellQuote(text);
}

std::string flagWord(const std::string& flag, const std::string& value) {
    std::string word = argumentWord(value);
    if (flag == "--vary") {
        // A value reaches the command as plain text, so the shell that takes this word has to expand a home folder.
        word = replaceAll(replaceAll(word, "=~/", R"(='"$HOME"'/)"), ",~/", R"(,'"$HOME"'/)");
    }
    return flag + (value.starts_with('-') ? '=' : ' ') + word;
}

Strings commandWords(const Plan& plan) {
    Strings words = plan.command.empty() ? Strings{plan.shellCommand} : plan.command;
    if (!plan.lineWasWords) {
        std::transform(words.begin(), words.end(), words.begin(), argumentWord);
        return words;
    }
    words.clear();
    for (const ShellToken& token : shellTokens(plan.shellCommand)) {
        if (token.source == "#") {
            break;
        }
        if (token.kind == ShellToken::Kind::Word) {
            words.push_back(token.source);
        }
    }
    return words;
}

Strings repeatCommandOf(const Result& result, bool withSeed) {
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
