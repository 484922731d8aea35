#pragma once

#include "base/enum_names.h"
#include "files/line_reader.h"
#include "os/platform.h"
#include "statistics/statistics.h"

namespace turboscope {

/// A knob, "cpus", "threads", "workload", "changes", or any other name, which fills in {name} in the command.
struct Factor {
    std::string name;
    Strings values; ///< One that starts with @ stands for values that depend on the machine.

    bool operator==(const Factor&) const = default;
};

enum class View { Dots, Curve, Classes, Ladder, Ranking };
inline constexpr EnumNames<View, 5> viewNames{{"dots", "curve", "classes", "ladder", "ranking"}};
inline constexpr EnumNames<Better, 3> betterNames{{"", "lower", "higher"}};

enum class Measure { Work, Clock, Energy };
inline constexpr EnumNames<Measure, 3> measureNames{{"work", "clock", "energy"}};

/// As a value of a knob, it leaves the knob as it was found.
inline const std::string presentValue = "present";

/// The factor that compares a plan's held changes, all together, with the settings that they replaced.
inline const Factor heldChangesFactor{"changes", {"undone", "made"}};

/// An experiment, as its TOML file has it. docs/experiments.md describes each key.
struct Plan {
    static constexpr int maxRuns = 10000;
    static constexpr std::size_t maxConfigurations = 2048;

    std::string name = "experiment";
    std::string title; ///< A heading for it, where it is offered among others.
    std::string description;
    std::string workload = "integer";
    Strings command;          ///< A program and its arguments; or
    std::string shellCommand; ///< a line for sh.
    std::string prepare;
    std::string cpus = "all";
    std::string metric; ///< A regular expression that picks the figure from the command's output.
    std::string unit;
    Better better = Better::Unknown;
    Measure measure = Measure::Work;
    View view = View::Dots;
    int runs = 10;
    int warmUpRuns = 1;
    double seconds = 1;
    double settleS = 0.2;
    double timeoutS = 0; ///< 0 for none.
    std::optional<std::int64_t> seed;
    std::vector<Factor> factors; ///< Configurations are compared along the last.
    Strings held;                ///< KNOB=VALUE[@CPUS] for each change that is in force before the first run.
    bool lineWasWords = false;   ///< A Redactor has made `shellCommand` from `command`. No file has this.

    [[nodiscard]] bool hasCommand() const { return !command.empty() || !shellCommand.empty(); }
    /// False where only its own workloads can measure what it asks.
    [[nodiscard]] bool takesCommand() const;
    /// The command as one line for sh.
    [[nodiscard]] std::string commandLine() const { return shellCommand + shellJoin(command); }
    /// Whether the command or the prepare step has a {factor} to fill in.
    [[nodiscard]] bool hasPlaceholder(const std::string& factor) const;
    /// Null if it has no factor of that name.
    [[nodiscard]] const Factor* findFactor(std::string_view factor) const;
    [[nodiscard]] bool varies(std::string_view factor) const { return findFactor(factor) != nullptr; }
    /// Whether it has heldChangesFactor, and not a factor of the user's own with that name.
    [[nodiscard]] bool variesHeldChanges() const {
        return varies(heldChangesFactor.name) && !hasPlaceholder(heldChangesFactor.name);
    }
    /// Those that its factors set, the held ones among them if it varies those.
    [[nodiscard]] Strings variedKnobs() const;
    [[nodiscard]] std::size_t configurationCount() const;
    bool operator==(const Plan&) const = default;

    /// Replaces the values of the factor of that name, or adds it.
    void vary(Factor factor);
    /// The user's command takes the place of the built-in workloads. Throws a UsageError where that makes no sense.
    void useCommand(Strings words, std::string shellLine);
    /// The same for a line that the user has edited. If it is still commandLine(), a list of words stays one.
    void useCommandLine(const std::string& line);
    /// A built-in workload takes the place of the command, and of the metric that was picked from its output.
    void useWorkload(std::string workloadName);
    /// Makes it a test of the noise: its first configuration against itself.
    void makeNoiseCheck();
};

/// In a user's file an unknown key is a typing mistake; in a stored result it is a later release's.
enum class UnknownKeys { Refuse, Skip };

/// Throws an Error that names the file and the line.
Plan readPlan(LineReader& lines, UnknownKeys unknownKeys = UnknownKeys::Refuse);
std::string toToml(const Plan& plan);
/// Throws a UsageError that says what is out of range or at odds.
void checkPlan(const Plan& plan);

/// Reads "NAME=A,B".
Factor parseFactor(std::string_view text);
/// A factor's values as one line of a form: with commas between them, or semicolons where a value may hold a comma.
std::string fieldOfFactor(const Factor& factor);
Factor factorFromField(const std::string& name, std::string_view values);
/// Each thing that can be varied, with the values to start from.
std::vector<Factor> usualFactors(std::optional<Platform> platform);

Strings presetNames();
std::optional<Plan> findPreset(std::string_view name);

} // namespace turboscope
