#include "experiment/run/runner.h"

#include "base/quantities.h"
#include "experiment/plan/metric.h"
#include "experiment/run/run_figures.h"
#include "experiment/run/run_trace.h"
#include "experiment/run/schedule.h"
#include "experiment/run/users_changes.h"
#include "machine/settings_differences.h"
#include "os/native.h"
#include "os/posix_os.h"
#include "os/process/signals.h"
#include "samples/sample_mean.h"
#include "sampling/probe.h"

namespace turboscope {
namespace {

/// Thrown inside the runner, to leave a run half done.
struct Cancelled {};
/// Thrown where a run is to be done again, such as one that a signal stopped, so that its time means nothing.
struct Interrupted {};

/// The energy counter can wrap within minutes, so a long run is read now and then.
constexpr double longestUnreadS = 60;
constexpr double lookEveryS = 0.5;

/// To follow a sentence about a command. Empty if it printed nothing.
std::string lastLines(std::string_view output) {
    const auto lines = words(output, "\r\n");
    std::string text;
    for (std::size_t i = lines.size() - std::min<std::size_t>(lines.size(), 20); i < lines.size(); ++i) {
        text += "\n  " + printable(lines[i].substr(0, 400));
    }
    return text.empty() ? "" : "; its output ended:" + text;
}

std::string noteIfSilent(std::string_view output) {
    return lastLines(output).empty() ? ", and printed nothing" : "";
}

/// A command ended with an error, or took too long.
struct CommandFailed : Error {
    CommandFailed(const std::string& line, const std::string& how, std::string_view output)
        : Error("{} {}{}{}", quote(line), how, noteIfSilent(output), lastLines(output)),
          disturbance{DisturbanceKind::Failed, how + noteIfSilent(output), quote(line)} {}

    Disturbance disturbance;
};

class Runner {
public:
    Runner(const RunContext& context, Result& result, const std::vector<ChangeInForce>& usersChanges)
        : context_(context), os_(context.os), result_(result), plan_(result.plan), usersChanges_(usersChanges),
          configurations_(configurationsOf(plan_)), sampler_(os_, context.sampling), guard_(plan_, currentSettings()),
          supply_(os_, result.settings ? result.settings->powerSource : PowerSource::Unknown),
          clockChoice_(result.runs), trace_(sampler_, context.onUpdate) {}

    [[nodiscard]] const Machine& machine() const { return *sampler_.machine(); }

    const Run& run(ScheduledRun turn, const std::function<double()>& secondsLeft) {
        if (context_.onTurn) {
            context_.onTurn(turn);
        }
        const double startS = os_.now().steadyS;
        Run& done = result_.runs.emplace_back(runUninterrupted(turn));
        done.elapsedS = std::round(1000 * (os_.now().steadyS - startS)) / 1000;
        trace_.flush();
        context_.onRun(done, secondsLeft());
        return done;
    }

private:
    void stopIfCancelled() const {
        if (context_.cancelled()) {
            throw Cancelled();
        }
    }

    /// A run that was stopped is done again. Under a tool that stops programs all the time, it is disturbed instead.
    Run runUninterrupted(ScheduledRun turn) {
        constexpr int mostAttempts = 3;
        for (int attempt = 1;; ++attempt) {
            mayRepeat_ = attempt < mostAttempts;
            try {
                return runOnce(turn);
            } catch (const Interrupted&) {
                stopIfCancelled();
            } catch (const CommandFailed& failure) {
                if (!result_.tuning || turn.configuration == 0) {
                    throw;
                }
                return {.configuration = turn.configuration,
                        .round = turn.round,
                        .value = 0,
                        .disturbances = {failure.disturbance}};
            }
        }
    }

    /// Whether the run that is being timed has been stopped. Leaves it if it can be done again.
    [[nodiscard]] bool checkStopped(bool commandWasStopped = false) const {
        const bool stopped = commandWasStopped || timesContinued() != continuedAtStart_;
        if (stopped && mayRepeat_) {
            throw Interrupted();
        }
        return stopped;
    }

    void pause(double seconds, bool sampling = false) {
        for (int look = 0; look * lookEveryS < seconds; ++look) {
            stopIfCancelled();
            os_.sleep(std::min(seconds - look * lookEveryS, lookEveryS));
            if (sampling) {
                sampleIfDue();
            }
        }
        stopIfCancelled();
    }

    void takeSample() {
        Sample sample = sampler_.take();
        trace_.add(sample);
        for (CpuSample& cpu : sample.cpus) {
            if (!coversInterval(cpu.source)) { // The clock of this one instant says nothing of the run.
                cpu.busyMhz = missing;
                cpu.source = ClockSource::None;
            }
        }
        samples_.push_back(std::make_shared<const Sample>(std::move(sample)));
        sampledAtS_ = os_.now().steadyS;
    }

    void sampleIfDue() {
        supply_.lookIfDue();
        if (coversInterval(sampler_.source()) && os_.now().steadyS - sampledAtS_ > longestUnreadS) {
            takeSample();
        }
    }

    Settings currentSettings() {
        if (!settingsReader_ || settingsMachine_ != sampler_.machine()) {
            settingsReader_.emplace(os_);
            settingsMachine_ = sampler_.machine();
        }
        return settingsReader_->read(*settingsMachine_, sampler_.untouched());
    }

    void startObserving() {
        trace_.addRest(sampler_.take());
        sampledAtS_ = os_.now().steadyS;
        samples_.clear();
        costAtStart_ = processCost();
        continuedAtStart_ = timesContinued();
    }

    void stopObserving(RunObservation& seen) {
        takeSample();
        seen.sample = mergeSamples(samples_);
        seen.hadGap = std::ranges::any_of(samples_, [](const SamplePtr& sample) { return sample->gap; });
    }

    CommandExit await(GuardedCommand& command, const Strings& words, bool timed, CommandClock* clock = nullptr) {
        const double startS = os_.now().steadyS;
        const double timeoutS = timed && plan_.timeoutS > 0 ? plan_.timeoutS : 1e18;
        const std::string line = words.size() == 3 && words[0] == "/bin/sh" ? words[2] : shellJoin(words);
        double lookS = startS + lookEveryS;
        const auto secondsToWait = [&] {
            const double seconds = std::min(lookS, startS + timeoutS) - os_.now().steadyS;
            return clock != nullptr ? std::min(seconds, clock->secondsUntilDue()) : seconds;
        };
        while (!command.wait(secondsToWait())) {
            stopIfCancelled();
            const bool late = os_.now().steadyS - startS >= timeoutS;
            const bool stopped = timed && checkStopped();
            if (late) {
                throw CommandFailed(line,
                                    fmt::format("{} within the timeout of {}",
                                                stopped ? "was stopped, and did not end" : "did not end",
                                                formatDuration(timeoutS)),
                                    command.takeOutput());
            }
            if (clock != nullptr) {
                clock->readIfDue([&] { return !command.wait(0); });
            }
            if (const double nowS = os_.now().steadyS; nowS >= lookS) {
                lookS = nowS + lookEveryS;
                if (timed) {
                    command.leftItsCpus();
                    sampleIfDue();
                }
            }
        }
        stopIfCancelled(); // Ctrl-C reaches the command too.
        const CommandExit exit = *command.wait(0);
        if (exit.startError != 0) {
            throw Error("cannot run {}: {}", quote(words[0]), errnoText(exit.startError));
        }
        if (exit.status != 0) {
            throw CommandFailed(line, fmt::format("failed with status {}", exit.status), command.takeOutput());
        }
        return exit;
    }

    void timeCommand(const LoadSpec& spec, ClockSource source, Run& run, RunObservation& seen) {
        const MachinePtr machine = sampler_.machine();
        std::optional<CommandClock> clock;
        if (!coversInterval(source)) {
            clock.emplace(os_, *machine, spec.cpus, source, sampler_.untouched());
        }
        startObserving();
        if (clock) {
            clock->start();
        }
        const auto load = startLoad(os_, *machine, spec);
        const CommandExit exit = await(*load->command(), spec.command, true, clock ? &*clock : nullptr);
        stopObserving(seen);
        if (clock) {
            trace_.useClocksOf(*clock);
            seen.sampledClock = clock->meanOn(cpusRunOn(seen));
            const bool turned =
                seen.sampledClock->needsProbe && !context_.sampling.source && clockChoice_.turnToProbe();
            if (turned && plan_.measure == Measure::Clock) {
                throw Interrupted();
            }
        }
        seen.ownCpuS = exit.cpuS + processCost().cpuS - costAtStart_.cpuS;
        seen.leftItsCpus = exit.leftItsCpus;
        seen.wasStopped = checkStopped(exit.wasStopped);
        run.value = run.wallS = exit.wallS;
        if (!plan_.metric.empty()) {
            const std::string output = load->command()->takeOutput();
            takeMetric(result_, output, run);
            if (!known(run.value)) {
                throw Error("the command printed no number that matches {}{}{}", quote(plan_.metric),
                            noteIfSilent(output), lastLines(output));
            }
        }
    }

    [[nodiscard]] double probeMeanOf(const CpuSet& cpus) const {
        const std::vector<int> probed(cpus.begin(), cpus.end());
        std::vector<double> readings(probed.size(), missing);
        os_.probe(probed, readings, probeThisCpuMhz);
        return averageOf(readings);
    }

    void timeWorkload(LoadSpec spec, ClockSource source, Run& run, RunObservation& seen) {
        constexpr double rampS = 0.05;
        spec.probeClock = !coversInterval(source);
        const auto load = startLoad(os_, *sampler_.machine(), spec);
        pause(rampS);
        startObserving();
        const Tally before = load->tally();
        const double startS = os_.now().steadyS;
        pause(plan_.seconds, true);
        // A starved worker may not have finished one step yet.
        for (int waits = 0; waits < 100 && total(load->tally() - before).count == 0; ++waits) {
            pause(rampS);
        }
        const Tally done = load->tally() - before;
        run.wallS = os_.now().steadyS - startS;
        stopObserving(seen);
        run.value = figureOf(findWorkload(spec.workload), done);
        seen.ownCpuS = os_.origin() == Origin::Native ? processCost().cpuS - costAtStart_.cpuS : total(done).cpuS;
        if (spec.probeClock) {
            // A run may end before a worker's next probe. The work is steady and still goes on, so one now will do.
            const double mhz = total(done).probedMhzSum / total(done).probes;
            seen.sampledClock = SampledClock{ClockSource::Probe, known(mhz) ? mhz : probeMeanOf(cpusRunOn(seen))};
        }
        seen.leftItsCpus = load->leftItsCpus();
        seen.wasStopped = checkStopped();
    }

    /// An earlier configuration may have displaced a change of the user's, as the performance governor does an EPP. It
    /// comes back in every configuration that leaves room for it.
    void bringBackUsersChanges(const Configuration& configuration, const Machine& machine) {
        for (const ChangeInForce& was : usersChanges_) {
            const std::string level = configuration.level(was.change.knob);
            if ((!level.empty() && level != presentValue) || inForce(*context_.control, was.change)) {
                continue;
            }
            Change change = was.change;
            if (!change.cpus.isAll()) {
                change.cpus = change.cpus.among(machine.online());
            }
            try {
                std::vector<Knob> knobs = listKnobs(os_, machine, currentSettings(), change.knob);
                allowRangesFound(knobs, usersChanges_);
                checkChanges(knobs, machine, {change});
            } catch (const Error&) {
                continue;
            }
            context_.control->set(change);
        }
    }

    void holdUsersChanges(bool held) {
        if (held) {
            makeAgain(*context_.control, usersChanges_);
        } else {
            context_.control->revert("");
        }
    }

    void prepareRun(const Configuration& configuration) {
        for (const auto& [factor, value] : configuration.levels) {
            if (value == presentValue && isKnobName(factor)) {
                context_.control->revert(factor);
            }
        }
        for (const Change& change : changesOf(configuration)) {
            context_.control->set(change);
        }
        if (plan_.variesHeldChanges()) {
            holdUsersChanges(configuration.level(heldChangesFactor.name) == heldChangesFactor.values.back());
        }
        trace_.addRest(sampler_.take()); // It follows a change of SMT.
        const Machine& machine = *sampler_.machine();
        if (!plan_.variesHeldChanges()) {
            bringBackUsersChanges(configuration, machine);
        }
        if (const Strings prepare = prepareCommandOf(plan_, configuration, machine); !prepare.empty()) {
            GuardedCommand command(prepare, os_.origin() == Origin::Native ? machine.usable() : CpuScope::all(),
                                   CommandOutput::Capture);
            await(command, prepare, false);
        }
    }

    Run runOnce(ScheduledRun turn) {
        const Configuration& configuration = configurations_[turn.configuration];
        prepareRun(configuration);
        const MachinePtr machine = sampler_.machine();
        const LoadSpec spec = loadOf(plan_, configuration, *machine);
        if (const CpuSet spare = without(machine->usable(), spec.cpus); os_.origin() == Origin::Native) {
            pinThread(spare.empty() ? machine->usable() : spare);
        }
        Settings before = currentSettings();
        before.powerSource = supply_.beginRun();
        trace_.beginRun(before);
        pause(plan_.settleS);

        Run run{.configuration = turn.configuration, .round = turn.round};
        RunObservation seen{.cpus = spec.cpus};
        const ClockSource source =
            clockChoice_.sourceFor(turn.configuration, spec.cpus, *machine, before, sampler_.source());
        if (spec.command.empty()) {
            timeWorkload(spec, source, run, seen);
        } else {
            timeCommand(spec, source, run, seen);
        }
        seen.sourceChange = supply_.endRun();
        seen.pollsWhenIdle =
            std::ranges::any_of(before.idleLimit, [](const auto& limit) { return limit.second == "POLL"; });
        seen.settingChanges = describeDifferences(listSettings(before), listSettings(currentSettings()));
        if (seen.settingChanges.empty()) {
            seen.settingChanges = guard_.changesSeenBy(turn.configuration, before);
        }
        const bool setsKnobs = !changesOf(configuration).empty() || plan_.variesHeldChanges();
        for (const ChangeInForce& change : setsKnobs ? context_.control->changes() : std::vector<ChangeInForce>()) {
            if (!change.overwritten.empty()) {
                seen.settingChanges = {change.overwritten};
            }
        }
        describeRun(*machine, seen, run);
        clockChoice_.dropClockOfOtherSource(run);
        if (plan_.measure == Measure::Clock) {
            run.value = run.busyMhz;
        } else if (plan_.measure == Measure::Energy) {
            run.value = spec.command.empty() ? 1e9 * run.joules / (run.value * run.wallS) : run.joules;
        }
        if (result_.needsEnergy() && !(run.joules > 0)) {
            throw Error("a run of {} gave no energy; one that is too short for the counter needs more work",
                        configuration.name);
        }
        if (!known(run.value)) {
            throw Error("a run of {} gave no {}", configuration.name,
                        plan_.measure == Measure::Clock ? "clock: " + whyNoClock(source, plan_.hasCommand())
                                                        : "figure");
        }
        return run;
    }

    const RunContext& context_;
    Os& os_;
    Result& result_;
    const Plan& plan_;
    const std::vector<ChangeInForce>& usersChanges_;
    std::vector<Configuration> configurations_;
    Sampler sampler_;
    std::optional<SettingsReader> settingsReader_;
    MachinePtr settingsMachine_; ///< The one whose nodes the reader has opened.
    SettingsGuard guard_;
    SupplyGuard supply_;
    ClockChoice clockChoice_;
    RunTrace trace_;
    bool mayRepeat_ = true;
    int continuedAtStart_ = 0;
    std::vector<SamplePtr> samples_;
    double sampledAtS_ = 0;
    Cost costAtStart_;
};

/// Reverts the experiment's knobs, and brings back what the user had set on them before.
void putKnobsBack(Control& control, const Plan& plan, const std::vector<ChangeInForce>& earlier) {
    for (const Factor& factor : plan.factors) {
        if (isKnobName(factor.name)) {
            control.revert(factor.name);
        }
    }
    makeAgain(control, earlier);
}

} // namespace

void checkEnergyCounter(const Result& result, const Machine& machine) {
    if (result.needsEnergy() && !machine.sourceUsable("energy")) {
        const auto source =
            std::ranges::find_if(machine.sources, [](const SourceStatus& each) { return each.name == "energy"; });
        throw Error("energy cannot be measured here: {}",
                    source == machine.sources.end() ? "there is no counter" : source->reason);
    }
}

void runExperiment(const RunContext& context, Result& result) {
    runChosenTurns(context, result, [&](const RunTurn& runTurn) {
        Schedule schedule(result);
        Mean eachS;
        while (const auto turn = schedule.next()) {
            runTurn(*turn, [&] {
                eachS.add(result.runs.back().elapsedS);
                return eachS.value() * static_cast<double>(schedule.left());
            });
        }
    });
}

void runChosenTurns(const RunContext& context, Result& result, const std::function<void(const RunTurn&)>& choose) {
    const AffinityGuard affinity;
    const bool tunes = changesKnobs(result.plan);
    if (tunes && context.control == nullptr) {
        throw Error("{} changes settings, which needs authentication", result.plan.name);
    }
    const std::vector<ChangeInForce> earlier = tunes ? context.control->changes() : std::vector<ChangeInForce>();
    std::exception_ptr failure;
    try {
        Runner runner(context, result, earlier);
        checkEnergyCounter(result, runner.machine());
        choose([&](ScheduledRun turn, const auto& secondsLeft) -> const Run& { return runner.run(turn, secondsLeft); });
    } catch (const Cancelled&) {
    } catch (const std::exception&) {
        failure = std::current_exception();
    }
    if (tunes) {
        putKnobsBack(*context.control, result.plan, earlier);
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace turboscope
