#include "experiment/plan/plan.h"

#include <toml++/toml.h>

#include <sstream>

namespace turboscope {
namespace {

class PlanParser {
public:
    PlanParser(std::string fileName, UnknownKeys unknownKeys)
        : fileName_(std::move(fileName)), unknownKeys_(unknownKeys) {}

    Plan parse(const toml::table& table) {
        for (const auto& [key, node] : table) {
            key_ = key.str();
            read(node);
        }
        return plan_;
    }

private:
    [[nodiscard]] Error wrong(const toml::node& node, std::string_view expected) const {
        return Error("{}:{}: {} {}", fileName_, node.source().begin.line, quote(key_), expected);
    }

    [[nodiscard]] double number(const toml::node& node) const {
        const double value =
            node.is_string() ? parseNumber(node.value_or(std::string())) : node.value_or(double{missing});
        if (std::isnan(value) || node.is_boolean()) {
            throw wrong(node, "must be a number");
        }
        return value;
    }

    [[nodiscard]] int count(const toml::node& node) const {
        const double value = number(node);
        if (value != std::floor(value) || std::abs(value) > 1e9) {
            throw wrong(node, "must be a whole number");
        }
        return static_cast<int>(value);
    }

    /// Numbers are accepted where text is expected, as in values = [1, 2] and cpus = 0.
    [[nodiscard]] std::string text(const toml::node& node) const {
        if (!node.is_string() && !node.is_number()) {
            throw wrong(node, "must be text in quotes");
        }
        if (node.is_integer()) {
            return std::to_string(node.value_or(std::int64_t{0}));
        }
        return node.is_number() ? fmt::format("{}", number(node)) : node.value_or(std::string());
    }

    [[nodiscard]] Strings texts(const toml::node& node) const {
        if (!node.is_array()) {
            throw wrong(node, "must be a list in [ ]");
        }
        return mapped(*node.as_array(), [&](const toml::node& item) { return text(item); });
    }

    template <typename Enum, std::size_t Count>
    [[nodiscard]] Enum choice(const toml::node& node, const EnumNames<Enum, Count>& names) const {
        const auto found = names.find(lowerCase(trim(text(node))));
        if (!found) {
            Strings valid(names.names.begin(), names.names.end());
            std::erase(valid, "");
            throw wrong(node, "must be one of " + join(valid, ", "));
        }
        return *found;
    }

    void readFactors(const toml::node& node) {
        if (!node.is_array_of_tables()) {
            throw wrong(node, "must be written as [[factor]]");
        }
        for (const toml::node& item : *node.as_array()) {
            const toml::table& table = *item.as_table();
            if (!table.contains("name") || !table.contains("values") ||
                (table.size() != 2 && unknownKeys_ == UnknownKeys::Refuse)) {
                throw wrong(item, "takes a name and values, and other keys belong above the first [[factor]]");
            }
            plan_.factors.push_back({text(table.at("name")), texts(table.at("values"))});
        }
    }

    void read(const toml::node& node) {
        const std::map<std::string_view, std::string*> textKeys{
            {"name", &plan_.name},         {"title", &plan_.title},     {"description", &plan_.description},
            {"workload", &plan_.workload}, {"prepare", &plan_.prepare}, {"cpus", &plan_.cpus},
            {"metric", &plan_.metric},     {"unit", &plan_.unit}};
        const std::map<std::string_view, double*> timeKeys{
            {"seconds", &plan_.seconds}, {"settle", &plan_.settleS}, {"timeout", &plan_.timeoutS}};
        if (textKeys.contains(key_)) {
            *textKeys.at(key_) = text(node);
        } else if (timeKeys.contains(key_)) {
            *timeKeys.at(key_) = number(node);
        } else if (key_ == "runs" || key_ == "warmup") {
            (key_ == "runs" ? plan_.runs : plan_.warmUpRuns) = count(node);
        } else if (key_ == "command" && node.is_array()) {
            plan_.command = texts(node);
        } else if (key_ == "command") {
            plan_.shellCommand = text(node);
        } else if (key_ == "with") {
            plan_.held = texts(node);
        } else if (key_ == "seed") {
            plan_.seed = node.is_integer() ? node.value_or(std::int64_t{0}) : count(node);
        } else if (key_ == "better") {
            plan_.better = choice(node, betterNames);
        } else if (key_ == "view") {
            plan_.view = choice(node, viewNames);
        } else if (key_ == "measure") {
            plan_.measure = choice(node, measureNames);
        } else if (key_ == "factor") {
            readFactors(node);
        } else if (unknownKeys_ == UnknownKeys::Refuse) {
            throw wrong(node, "is not a key of an experiment: use name, title, description, workload, command, "
                              "prepare, cpus, metric, unit, better, measure, view, runs, warmup, seconds, settle, "
                              "timeout, seed, with or [[factor]]");
        }
    }

    std::string fileName_;
    UnknownKeys unknownKeys_;
    std::string key_;
    Plan plan_;
};

/// A hint on what to type, to go with the parser's error message.
std::string_view hintFor(std::string_view text, std::size_t lineNumber) {
    std::string_view line;
    for (std::size_t i = 0; i < lineNumber; ++i) {
        line = takeUntil(text, '\n');
    }
    if (contains(line, "“") || contains(line, "”") || contains(line, "‘") || contains(line, "’")) {
        return "; use straight quotes";
    }
    if (contains(line, "\u00A0")) {
        return "; that is a no-break space, as web pages have them: type a plain one";
    }
    if (line.starts_with("```")) {
        return "; leave out the lines of backticks";
    }
    if (contains(line, "\\")) {
        return "; text with a backslash goes in 'single quotes'";
    }
    return line.find_first_of("\"'") == std::string_view::npos && contains(line, "=")
               ? "; text goes in quotes, and a number has a decimal point and no unit"
               : "";
}

std::string tomlText(const std::string& text) {
    std::ostringstream out;
    out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
    return out.str();
}

std::string tomlList(Strings values) {
    std::ranges::transform(values, values.begin(), tomlText);
    return '[' + join(values, ", ") + ']';
}

} // namespace

Plan readPlan(LineReader& lines, UnknownKeys unknownKeys) {
    constexpr std::size_t maxPlanBytes = std::size_t{1} << 20U;
    // The parser recurses for each part of a dotted key, which no experiment has.
    const std::string text = lines.rest(maxPlanBytes);
    for (const std::string_view line : words(text, "\n")) {
        if (const std::string_view key = line.substr(0, line.find_first_of("=#")); std::ranges::count(key, '.') > 200) {
            throw Error("{}: a key is nested deeper than the limit of 200 levels", lines.name());
        }
    }
    try {
        const toml::table table = toml::parse(text);
        if (table.empty()) {
            throw Error("{}:1: the experiment file is empty", lines.name());
        }
        return PlanParser(lines.name(), unknownKeys).parse(table);
    } catch (const toml::parse_error& failure) {
        throw Error("{}:{}: {}{}", lines.name(), failure.source().begin.line, printable(failure.description()),
                    hintFor(text, failure.source().begin.line));
    }
}

std::string toToml(const Plan& plan) {
    std::string text;
    const auto add = [&](std::string_view key, std::string_view value) {
        text += value.empty() ? "" : fmt::format("{} = {}\n", key, tomlText(std::string(value)));
    };
    add("name", plan.name);
    add("title", plan.title);
    add("description", plan.description);
    add("workload", plan.hasCommand() ? "" : plan.workload);
    add("command", plan.shellCommand);
    text += plan.command.empty() ? "" : fmt::format("command = {}\n", tomlList(plan.command));
    add("prepare", plan.prepare);
    add("cpus", plan.cpus);
    add("metric", plan.metric);
    add("unit", plan.unit);
    add("better", betterNames.of(plan.better));
    add("measure", plan.measure == Measure::Work ? "" : measureNames.of(plan.measure));
    add("view", viewNames.of(plan.view));
    text += fmt::format("runs = {}\nwarmup = {}\nseconds = {}\nsettle = {}\ntimeout = {}\n", plan.runs, plan.warmUpRuns,
                        plan.seconds, plan.settleS, plan.timeoutS);
    text += plan.seed ? fmt::format("seed = {}\n", *plan.seed) : "";
    text += plan.held.empty() ? "" : fmt::format("with = {}\n", tomlList(plan.held));
    for (const Factor& factor : plan.factors) {
        text += fmt::format("\n[[factor]]\nname = {}\nvalues = {}\n", tomlText(factor.name), tomlList(factor.values));
    }
    return text;
}

} // namespace turboscope
