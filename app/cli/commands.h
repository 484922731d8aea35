#pragma once

#include "experiment/compare/any_comparison.h"
#include "machine/core_groups.h"
#include "session/session.h"

namespace turboscope {

/// All that turboscope-cli was given. Each subcommand fills in and reads its own part.
struct Arguments {
    MachineChoice machine;
    std::string format = "text";
    Strings operands;
    Strings command; ///< What follows "--".
    std::string output;
    bool force = false;
    std::optional<double> durationS;
    std::optional<double> ratedMhz;

    double intervalS = 1;
    std::optional<long> count;
    bool wakers = false;
    bool programs = false;
    bool noPrograms = false;
    bool hideTasks = false;
    std::optional<int> pid;
    bool idle = false;
    bool summary = false;
    std::string clock;
    std::string method;

    Strings cpuLists;
    double dutyPct = 50;

    Strings factors;
    Strings held;
    std::optional<int> runs;
    std::optional<int> warmUpRuns;
    std::optional<double> settleS;
    std::optional<double> timeoutS;
    std::optional<std::int64_t> seed;
    std::optional<std::string> prepare;
    std::optional<std::string> metric;
    std::optional<std::string> unit;
    std::optional<std::string> better;
    std::optional<std::string> workload;
    std::string measure;
    bool noise = false;
    bool dryRun = false;

    std::string goal;
    std::optional<double> budgetS;
    std::optional<double> withinPct;
    Strings allowed;
    std::string keepAs;

    Strings parts;
    std::optional<double> sustainS;

    std::optional<std::string> label;
    std::optional<std::string> note;
    CompareRequest comparing;

    [[nodiscard]] IfExists ifExists() const { return force ? IfExists::Replace : IfExists::Refuse; }
    [[nodiscard]] CpuScope cpus(const Machine& of) const {
        return cpuLists.empty() ? CpuScope::all() : parseCpuScope(of, join(cpuLists, ","));
    }
};

// Each returns the exit status.
int infoCommand(const Arguments& arguments);
int captureCommand(const Arguments& arguments);
int knobsCommand(const Arguments& arguments);
int explainCommand(const Arguments& arguments);
int checkupCommand(const Arguments& arguments);
int watchCommand(const Arguments& arguments);
int wakersCommand(const Arguments& arguments);
int programsCommand(const Arguments& arguments);
int pinCommand(const Arguments& arguments);
int recordCommand(const Arguments& arguments);
int exportCommand(const Arguments& arguments);
int metricsCommand(const Arguments& arguments);
int loadCommand(const Arguments& arguments);
int withCommand(const Arguments& arguments);
int restoreCommand(const Arguments& arguments);
int experimentCommand(const Arguments& arguments);
int compareCommand(const Arguments& arguments);
int resultsCommand(const Arguments& arguments);
int tuneCommand(const Arguments& arguments);
int keepCommand(const Arguments& arguments);
/// The part of `tune` for --goal idle.
int tuneIdleCommand(const Arguments& arguments, MachineChoice choice);
/// Prints it, and returns the exit status.
int showIdleSearch(const IdleSearch& search, const std::string& format, const Strings& told = {});

/// Samples the machine for `explain --idle`, waking it as seldom as can be.
Timeline observeIdleMachine(const Arguments& arguments);

/// For formats without a place for notes, they go to standard error, except those that were `told` already.
void printComparison(const AnyComparison& comparison, const std::string& format, const Strings& told = {});

/// For a file that lacks this program, or without a `pid`, all programs.
Error programsAbsent(const std::string& path, std::optional<int> pid);

/// Data, to standard output. Ends the program quietly if the reader has gone.
void print(std::string_view text);
/// Progress and warnings, to standard error.
void warn(const Strings& lines);

/// Waits up to `seconds` for the command, and passes a stop signal on to it. Gives its status once it has ended.
std::optional<int> awaitStatus(GuardedCommand& command, const Strings& words, double seconds);

/// Runs `work` once the user has authenticated. If the helper is killed meanwhile, says so and has a new one restore.
void withControl(Session& session, const std::function<void(Control&)>& work);

/// Thrown by print() when nobody reads any more, so that `watch | head` ends well.
struct OutputClosed {};

} // namespace turboscope
