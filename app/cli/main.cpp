#include "cli/commands.h"
#include "command_line.h"

#include "files/input_files.h"
#include "knobs/persist/persist.h"
#include "os/process/signals.h"
#include "pinning/pin_guard.h"

#include <CLI/CLI.hpp>

#include <csignal>

namespace {

using namespace turboscope;

/// Declares the subcommands, and remembers which one was chosen.
class Grammar {
public:
    Grammar(CLI::App& app, Arguments& arguments) : app_(app), given_(arguments) {
        declareMachineCommands();
        declareCheckup();
        declareSamplingCommands();
        declareMetrics();
        declareWakers();
        declarePrograms();
        declareSettingCommands();
        declareExperiment();
        declareCompare();
        declareTuneAndKeep();
        app.require_subcommand(0, 1);
        app.allow_extras(); // So that run() can name a mistyped subcommand.
    }

    [[nodiscard]] int run() const {
        if (const Strings extras = app_.remaining(); chosen_ == nullptr || !extras.empty()) {
            throw UsageError("{}: {} (see --help)",
                             extras.empty() ? "name a subcommand"
                                            : quote(extras.front()) + " is not one of the subcommands",
                             join(names_, ", "));
        }
        if (!given_.command.empty() &&
            !contains(Strings{"watch", "record", "load", "with", "experiment", "tune"}, name_)) {
            throw UsageError("{} takes no command after --", name_);
        }
        // These only read files, so a signal may simply end them.
        if (name_ == "export" || name_ == "compare" ||
            ((name_ == "explain" || name_ == "wakers" || name_ == "programs") && !given_.operands.empty())) {
            std::signal(SIGPIPE, SIG_IGN);
        } else {
            catchStopSignals();
        }
        protectInputs();
        try {
            return chosen_(given_);
        } catch (const OutputClosed&) {
            return 0;
        }
    }

private:
    void protectInputs() const {
        // A preset's name is no file.
        Strings inputs = given_.machine.captures;
        for (const std::string& operand : given_.operands) {
            if (name_ != "experiment" || !contains(presetNames(), operand)) {
                inputs.push_back(operand);
            }
        }
        std::ranges::for_each(inputs, protectInput);
    }

    CLI::App& add(const std::string& name, const std::string& purpose, int (*command)(const Arguments&),
                  const Strings& formats = {"text", "json", "csv"}) {
        CLI::App& sub = *app_.add_subcommand(name, purpose);
        names_.push_back(name);
        sub.callback([this, name, command] { std::tie(name_, chosen_) = std::pair(name, command); });
        addDemoOption(sub, given_.machine);
        if (!formats.empty()) {
            sub.add_option("--format", given_.format, "How to print the result")->check(CLI::IsMember(formats));
        }
        return sub;
    }

    CLI::Option* addOutput(CLI::App& sub, const std::string& purpose) {
        sub.add_flag("--force", given_.force, "Replace the output file if it exists");
        return sub.add_option("-o,--output", given_.output, purpose)->type_name("FILE");
    }

    void addSampling(CLI::App& sub) {
        addSamplingOptions(sub, given_.machine, given_.intervalS);
        sub.add_option("-n,--count", given_.count, "Stop after so many samples")->type_name("N");
        sub.footer("With -- COMMAND, it samples while the command runs, and exits with the command's status.");
    }

    void addCpuSelection(CLI::App& sub) {
        sub.add_flag("--summary", given_.summary, "Print one row for the whole machine, or for those of --cpus");
        addRepeatable(sub, "--cpus", given_.cpuLists, "The CPUs to list, such as 0,2-3 or p-cores; all by default",
                      "LIST");
    }

    void addHideTasks(CLI::App& sub) {
        sub.add_flag("--hide-tasks", given_.hideTasks, "Leave out the names of programs, threads and commands");
    }

    CLI::Option* addPid(CLI::App& sub, const std::string& purpose) {
        return sub.add_option("--pid", given_.pid, purpose)
            ->type_name("PID")
            ->check(CLI::Range(1, INT32_MAX).description(""));
    }

    void declareMachineCommands() {
        addCaptureOption(add("info", "What this CPU is, and which sources work", infoCommand), given_.machine);
        addOutput(add("capture", "Write this machine down, for a bug report", captureCommand, {}), "Where to write it")
            ->required();
        CLI::App& explain = add("explain", "Why the busy cores do not run faster, or an idle machine sleep more deeply",
                                explainCommand, {"text", "json", "csv", "markdown"});
        explain.add_option("FILE", given_.operands, "A recording, a capture or pasted output; - for standard input");
        explain
            .add_option("--duration", given_.durationS,
                        "How long to watch this machine; 2 by default, 4 with --pid, 30 with --idle")
            ->type_name("S");
        addPid(explain, "Answer for this one program")
            ->excludes(explain.add_flag("--idle", given_.idle, "Say how deeply it sleeps, and what stops it"));
        addHideTasks(explain);
        addRatedClockOption(explain, given_.ratedMhz);
        addCaptureOption(explain, given_.machine);
    }

    void declareCheckup() {
        CLI::App& sub = add("checkup", "Whether this machine performs as it should, in about three minutes",
                            checkupCommand, {"text", "json", "csv", "markdown"});
        addRepeatable(sub, "--only", given_.parts, "The parts to run; all by default", "PART,...");
        sub.add_option("--sustain", given_.sustainS,
                       fmt::format("Seconds of full load in the last part; {:g} by default", usualSustainS))
            ->type_name("S");
        addRatedClockOption(sub, given_.ratedMhz);
        addNaming(sub);
        addOutput(sub, "The measurements; in your data folder by default");
        // The shell completions read the parts from this.
        sub.footer(fmt::format("Esc or Ctrl-C stops it. Under sudo, it adds watts and the efficiency curve.\nParts: {}",
                               join(Strings(partNames.names.begin(), partNames.names.end()), " ")));
    }

    void declareSamplingCommands() {
        CLI::App& watch = add("watch", "Print each CPU's clock and residency", watchCommand);
        addSampling(watch);
        addCpuSelection(watch);
        watch.add_flag("--programs", given_.programs, "Also print the busiest programs");
        addHideTasks(watch);
        CLI::App& record = add("record", "Keep samples in a .tscope file", recordCommand, {});
        addSampling(record);
        record.add_flag("--wakers", given_.wakers, "Also keep what wakes each CPU");
        record.add_flag("--no-programs", given_.noPrograms, "Do not keep the busiest programs");
        addHideTasks(record);
        addOutput(record, "The recording, or - for standard output")->required();
        CLI::App& exporting = add("export", "Print a recording or another tool's log as watch would, or as a trace",
                                  exportCommand, {"text", "json", "csv", "perfetto"});
        exporting.add_option("FILE", given_.operands, "The file, or - for standard input")->expected(1)->required();
        addCpuSelection(exporting);
        exporting.add_flag("--programs", given_.programs, "Also print the busiest programs");
        addHideTasks(exporting);
        exporting.add_option("--clock", given_.clock, "Of a trace's times; boottime by default")
            ->check(CLI::IsMember(Strings(systemClockNames.names.begin(), systemClockNames.names.end())));
        CLI::App& load = add("load", "Run a workload, or -- COMMAND, pinned to chosen CPUs", loadCommand);
        load.add_option("WORKLOAD", given_.operands,
                        "integer, vector, aes, aes-soft, memory, bursty, clock, wake, shootdown or refill")
            ->expected(0, 1);
        addRepeatable(load, "--cpus", given_.cpuLists, "Such as 0,2-3 or p-cores; all by default", "LIST");
        load.add_option("--duration", given_.durationS, "Seconds; until Ctrl-C by default")->type_name("S");
        load.add_option("--duty", given_.dutyPct, "The share of time that bursty works; 50 by default")
            ->type_name("PERCENT");
    }

    void declareMetrics() {
        CLI::App& sub =
            add("metrics", "Keep a file of Prometheus metrics up to date, for node_exporter", metricsCommand, {});
        sub.preparse_callback([this](std::size_t) { given_.intervalS = 10; });
        sub.add_option("-o,--output", given_.output, "The file, or - for standard output")
            ->type_name("FILE.prom")
            ->required();
        sub.add_flag("--force", given_.force, "Replace the file even if it holds more than Turboscope's metrics");
        addSamplingOptions(sub, given_.machine, given_.intervalS);
        sub.add_option("-n,--count", given_.count, "Stop after so many samples")->type_name("N");
        addRatedClockOption(sub, given_.ratedMhz);
        sub.footer("The interval is 10 seconds by default. No port is opened.");
    }

    void declareWakers() {
        CLI::App& sub = add("wakers", "What ends each CPU's sleep, and how often", wakersCommand);
        sub.add_option("FILE", given_.operands, "A recording that holds wakers")->expected(0, 1);
        sub.add_option("--duration", given_.durationS, "How long to watch; 5 by default")->type_name("S");
        addRepeatable(sub, "--cpus", given_.cpuLists, "The CPUs to list; all by default", "LIST");
        sub.add_option("--method", given_.method, "By default trace where that needs no password, else counts")
            ->check(CLI::IsMember({"trace", "counts"}));
        addHideTasks(sub);
    }

    void declarePrograms() {
        CLI::App& programs = add("programs", "Which programs run, on which cores and at what clock", programsCommand);
        programs.add_option("FILE", given_.operands, "A recording that holds programs")->expected(0, 1);
        programs.add_option("--duration", given_.durationS, "How long to watch; 5 by default")->type_name("S");
        addPid(programs, "List only this program");
        addHideTasks(programs);

        CLI::App& pin =
            add("pin", "Move a running program to chosen CPUs, and undo that", pinCommand, {"text", "json"});
        addPid(pin, "The program")->required();
        pin.add_option("--cpus", given_.cpuLists, "Such as 0,2-3, or a group that info lists, such as p-cores")
            ->type_name("LIST|GROUP")
            ->allow_extra_args(false)
            ->required();
        pin.add_option("--duration", given_.durationS, "Seconds; until Ctrl-C by default")->type_name("S");
        addHideTasks(pin);
    }

    void declareSettingCommands() {
        addCaptureOption(add("knobs", "List the settings that can be changed", knobsCommand), given_.machine);
        add("with", "Change settings, run -- COMMAND, and put them back", withCommand, {})
            .footer("Knobs: " + join(knobNames(), "= ") + '=') // The shell completions read this.
            ->add_option("SETTING", given_.operands, "KNOB=VALUE; add @LIST to keep a change to some CPUs")
            ->required();
        add("restore", "Put back what a killed Turboscope left changed", restoreCommand, {});
    }

    CLI::App& addComparing(const std::string& name, const std::string& purpose, int (*command)(const Arguments&)) {
        return add(name, purpose, command, {comparisonFormatNames.names.begin(), comparisonFormatNames.names.end()});
    }

    void addWork(CLI::App& sub) {
        addRepeatable(sub, "--vary", given_.factors, "A factor: a knob, threads, workload, or a {name} in the command",
                      "NAME=A,B");
        addRepeatable(sub, "--with", given_.held, "A change that holds for all runs, as for the subcommand with",
                      "KNOB=VALUE");
        addRepeatable(sub, "--cpus", given_.cpuLists, "Where to run; repeat it to compare sets", "LIST");
        sub.add_option("--workload", given_.workload, "The built-in workload, where there is no command")
            ->type_name("NAME");
        sub.add_option("--duration", given_.durationS, "Of each run of a built-in workload")->type_name("S");
        sub.add_option("--prepare", given_.prepare, "An untimed shell command before each run")->type_name("COMMAND");
        sub.add_option("--settle", given_.settleS, "The rest before each run")->type_name("S");
        sub.add_option("--timeout", given_.timeoutS, "Stop if a run of the command takes longer")->type_name("S");
        sub.add_option("--seed", given_.seed, "Of the order of runs")->type_name("N");
    }

    void declareExperiment() {
        CLI::App& sub =
            addComparing("experiment", "Change, run pinned, repeat, and test the difference", experimentCommand);
        sub.add_option("PRESET|FILE", given_.operands,
                       join(presetNames(), ", ") + "; a TOML file; or a result to resume")
            ->expected(0, 1);
        addWork(sub);
        sub.add_option("--runs", given_.runs, "For each configuration; 10 by default")->type_name("N");
        sub.add_option("--metric", given_.metric, "Picks the figure from the command's output, in place of wall time")
            ->type_name("REGEX");
        sub.add_option("--unit", given_.unit, "Of that figure")->type_name("UNIT");
        sub.add_option("--better", given_.better, "Which way that figure improves")
            ->check(CLI::IsMember({"lower", "higher"}));
        sub.add_option("--warmup", given_.warmUpRuns, "Uncounted runs at the start; 1 by default")->type_name("N");
        sub.add_option("--measure", given_.measure, "What is compared; the work's own figure by default")
            ->check(CLI::IsMember({"work", "clock", "energy"}));
        sub.add_flag("--noise", given_.noise, "Run the first configuration against itself");
        sub.add_flag("--dry-run", given_.dryRun, "Print the experiment as TOML, and run nothing");
        addNaming(sub);
        addLayoutOptions(sub, given_.comparing);
        addOutput(sub, "The result; in your data folder by default");
        sub.footer("With -- COMMAND, it times that; {threads} and {cpus} in it are filled in.");
    }

    void addNaming(CLI::App& sub) {
        sub.add_option("--label,--name", given_.label, "The result's name in tables and lists")->type_name("NAME");
        sub.add_option("--note", given_.note, "A remark that is shown with the result")->type_name("TEXT");
    }

    void declareCompare() {
        CLI::App& sub = addComparing("compare", "Compare results, check-ups, benchmark output, numbers or recordings",
                                     compareCommand);
        sub.add_option("FILE", given_.operands, "The first is the baseline, unless --baseline names another")
            ->required();
        addCompareOptions(sub, given_.comparing);
        CLI::App& results = add("results", "List the saved results, or give one a label or a note", resultsCommand);
        results.add_option("FILE", given_.operands, "The result to change")->expected(0, 1);
        addNaming(results);
    }

    void declareTuneAndKeep() {
        CLI::App& tune =
            add("tune", "Search the settings for the least time, energy or idle power, and confirm the best",
                tuneCommand, {"text", "json", "csv", "markdown"});
        tune.add_option("RESULT", given_.operands, "A search to resume, or to show again")->expected(0, 1);
        tune.add_option("--goal", given_.goal, "What to make least; edp is energy times time; time by default")
            ->check(CLI::IsMember({"time", "energy", "edp", "idle"}));
        addRepeatable(tune, "--allow", given_.allowed, "For idle: also try a riskier knob or family, such as link-l1",
                      "NAME");
        tune.add_option("--budget", given_.budgetS, "The most that it may take; 300 by default, or what idle needs")
            ->type_name("SECONDS");
        tune.add_option("--within", given_.withinPct, "The least energy at no more than this much more time")
            ->type_name("PERCENT");
        addWork(tune);
        addNaming(tune);
        addOutput(tune, "The result; in your data folder by default");
        tune.footer("With -- COMMAND, it tunes for that. Without --vary, it searches this machine's usual knobs.\n"
                    "With --goal idle, it finds the fewest changes that let the machine sleep; --duration is then the "
                    "length of a window (10), and --settle the wait before it (5).");
        CLI::App& keep = add("keep", "Print settings as a file for the system's own tools; installs nothing",
                             keepCommand, {"text", "json"});
        keep.add_option("SETTING", given_.operands, "KNOB=VALUE, as for with")->required();
        keep.add_option("--as", given_.keepAs, "The kind of file")
            ->check(CLI::IsMember(Strings(keepFormatNames.names.begin(), keepFormatNames.names.end())))
            ->required();
        addCaptureOption(keep, given_.machine);
    }

    CLI::App& app_;
    Arguments& given_;
    Strings names_;
    std::string name_;
    int (*chosen_)(const Arguments&) = nullptr;
};

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): only a mistake in the grammar could throw.
    serveIfPinGuard(argc, argv);
    char** const end = argv + argc;
    char** const dashes = std::find(argv + 1, end, std::string_view("--"));
    Arguments arguments;
    arguments.command.assign(dashes == end ? end : dashes + 1, end);
    CLI::App app("Each core's real clock, why it is not faster, and what a setting changes.", "turboscope-cli");
    const Grammar grammar(app, arguments);
    return runProgram(app, {argv + 1, dashes}, [&] { return grammar.run(); });
}
