#include "experiment/checkup/run/checkup_run.h"

#include "experiment/checkup/run/checkup_parts.h"
#include "experiment/run/users_changes.h"
#include "machine/core_groups.h"
#include "machine/l3_domains.h"
#include "os/posix_os.h"

namespace turboscope {
namespace {

/// A check-up has to wake the CPUs that it loads, and stays off those that must not be woken.
SamplerOptions samplingForCheckup(SamplerOptions sampling) {
    sampling.passive = false;
    return sampling;
}

std::vector<CheckedGroup> groupsToCheck(const Machine& machine, const CpuSet& cpus) {
    const CpuSet cacheDie = findCacheDie(machine).cpus;
    std::vector<CheckedGroup> groups;
    if (machine.kinds.size() > 1 || !cacheDie.empty()) {
        for (const CoreGroup& group : mainGroups(machine)) {
            groups.push_back({group.title, intersection(group.cpus, cpus)});
        }
    }
    std::erase_if(groups, [](const CheckedGroup& group) { return group.cpus.empty(); });
    std::ranges::stable_partition(groups,
                                  [&](const CheckedGroup& group) { return !cacheDie.contains(*group.cpus.begin()); });
    const double grouped = totalOf(groups, [](const CheckedGroup& group) { return group.cpus.size(); });
    return grouped == static_cast<double>(cpus.size()) ? groups : std::vector<CheckedGroup>{{"Cores", cpus}};
}

std::string obstacleTo(Part part, const CheckupContext& context, const Checkup& checkup) {
    const bool needsClock = part != Part::Idle && part != Part::Latency;
    if (needsClock && checkup.source == ClockSource::None) {
        return "no source can measure the clock here";
    }
    if (part == Part::Ladder && coresOfLadder(checkup).size() < 2) {
        return "only one core may be used";
    }
    if (part == Part::Latency && allCheckedCpus(checkup).size() < 2) {
        return "only one CPU may be used";
    }
    return part == Part::Efficiency ? obstacleToEfficiency(context.os, checkup, context.control) : "";
}

double secondsOfPart(const Checkup& checkup, Part part) {
    if (!checkup.request.parts.contains(part) || checkup.obstacles.contains(part)) {
        return 0;
    }
    if (part == Part::Sustained) {
        return restBeforeSustainedS(checkup) + checkup.request.sustainS;
    }
    return part == Part::Efficiency ? efficiencyTakesS : secondsOfShortPart(checkup, part);
}

class CheckupRunner {
public:
    CheckupRunner(const CheckupContext& context, Checkup& checkup, const CheckupEvents& events)
        : context_(context), checkup_(checkup), events_(events), totalS_(expectedSeconds(checkup)),
          bench_(context.os, samplingForCheckup(context.sampling), checkup, [this] { heartbeat(); }) {
        checkup_.source = bench_.source();
    }

    /// False if it was cancelled.
    bool run(Part part) {
        part_ = part;
        partBeganS_ = context_.os.steadyS();
        const double partS = secondsOfPart(checkup_, part);
        bool cancelled = false;
        if (partS > 0) {
            tellProgress();
            cancelled = !(part == Part::Efficiency ? measureUnderCaps() : tryToMeasure());
            doneS_ += partS;
        }
        if (events_.onPart && (!cancelled || checkup_.has(part))) {
            events_.onPart(part);
        }
        return !cancelled;
    }

private:
    [[nodiscard]] bool isCancelled() const { return events_.cancelled && events_.cancelled(); }
    [[nodiscard]] bool isQuiet() const { return part_ == Part::Idle || part_ == Part::Ramp || part_ == Part::Latency; }

    void heartbeat() {
        if (isCancelled()) {
            throw CheckupCancelled();
        }
        if (!isQuiet() && context_.os.steadyS() - toldAtS_ >= 0.99) {
            tellProgress();
        }
    }

    void tellProgress() {
        toldAtS_ = context_.os.steadyS();
        const double inPartS = toldAtS_ - partBeganS_;
        const double doneS = doneS_ + std::min(inPartS, secondsOfPart(checkup_, part_));
        const double heatInS = part_ == Part::Sustained ? restBeforeSustainedS(checkup_) - inPartS : missing;
        if (events_.onProgress) {
            events_.onProgress({.part = part_,
                                .doneShare = std::min(doneS / totalS_, 1.0),
                                .secondsLeft = std::max(totalS_ - doneS, 0.0),
                                .quiet = isQuiet(),
                                .heatInS = heatInS > 0 && !checkup_.sustained ? heatInS : missing});
        }
    }

    bool tryToMeasure() {
        bool cancelled = isCancelled();
        try {
            if (!cancelled) {
                measure();
            }
        } catch (const CheckupCancelled&) {
            cancelled = true;
        } catch (const Error& error) {
            checkup_.obstacles[part_] = error.what();
        }
        bench_.unload();
        return !cancelled;
    }

    bool measureUnderCaps() {
        Control& control = *context_.control;
        const std::vector<ChangeInForce> earlier = control.changes();
        const auto putBack = [&] {
            control.revert("max-mhz");
            makeAgain(control, earlier);
            bench_.rereadSettings();
        };
        bool ended = false;
        try {
            ended = tryToMeasure();
        } catch (const std::exception&) {
            putBack();
            throw;
        }
        putBack();
        return ended;
    }

    void measure() {
        const CancelCheck cancelled = [this] { return isCancelled(); };
        switch (part_) {
        case Part::Idle: checkup_.idle = measureIdle(bench_); break;
        case Part::Ramp: checkup_.ramp = measureRamps(bench_, checkup_, cancelled); break;
        case Part::OneCore: checkup_.oneCore = measureOneCore(bench_, checkup_); break;
        case Part::Ladder: checkup_.ladder = measureLadder(bench_, checkup_); break;
        case Part::AllCores: checkup_.allCores = measureAllCores(bench_, checkup_); break;
        case Part::Vector: checkup_.vector = measureVectorWidths(bench_, checkup_); break;
        case Part::Latency: checkup_.latency = measureLatency(bench_, checkup_, cancelled); break;
        case Part::Efficiency: checkup_.efficiency = measureEfficiency(bench_, checkup_, *context_.control); break;
        case Part::Sustained:
            restBeforeSustained(bench_, checkup_, [this](double extraS) { partBeganS_ += extraS; });
            measureSustained(bench_, checkup_);
            break;
        }
    }

    const CheckupContext& context_;
    Checkup& checkup_;
    const CheckupEvents& events_;
    double totalS_;
    double doneS_ = 0; ///< By the parts' expected times.
    Part part_ = Part::Idle;
    double partBeganS_ = 0;
    double toldAtS_ = 0;
    CheckupBench bench_;
};

/// The control must outlive the context.
CheckupContext checkupContextOf(const Session& session, const std::shared_ptr<Control>& control) {
    return {session.os(), session.samplerOptions(), control.get()};
}

} // namespace

MachineChoice choiceForCheckup(MachineChoice choice) {
    choice.demoClock = SimulatorClock::Fake;
    choice.demoDay = DemoDay::Quiet;
    return choice;
}

Checkup beginCheckup(const CheckupContext& context, const CheckupRequest& request) {
    checkRequest(request);
    const Sampler sampler(context.os, samplingForCheckup(context.sampling));
    const Machine& machine = *sampler.machine();
    const CpuSet cpus = without(machine.usable(), sampler.untouched());
    if (cpus.empty()) {
        throw UsageError("a check-up needs a CPU that it may load, and all are isolated or to be left untouched");
    }
    Checkup checkup{.request = request,
                    .machine = sampler.machine(),
                    .settings = std::make_shared<const Settings>(readSettings(context.os, machine)),
                    .startedS = std::floor(context.os.now().unixS),
                    .source = sampler.source(),
                    .groups = groupsToCheck(machine, cpus)};
    for (const Part part : request.parts) {
        if (std::string obstacle = obstacleTo(part, context, checkup); !obstacle.empty()) {
            checkup.obstacles[part] = std::move(obstacle);
        }
    }
    return checkup;
}

Checkup beginCheckup(const Session& session, const CheckupRequest& request) {
    if (!session.live()) {
        throw UsageError("a check-up needs a running machine, and a capture is none");
    }
    const auto control = session.helperLost() ? nullptr : session.control();
    Checkup checkup = beginCheckup(checkupContextOf(session, control), request);
    checkup.demo = session.demo();
    return checkup;
}

double expectedSeconds(const Checkup& checkup) {
    return totalOf(allParts, [&](Part part) { return secondsOfPart(checkup, part); });
}

void runCheckup(const CheckupContext& context, Checkup& checkup, const CheckupEvents& events) {
    if (checkup.request.parts.contains(Part::Efficiency) && context.control == nullptr) {
        checkup.obstacles.try_emplace(Part::Efficiency, obstacleToEfficiency(context.os, checkup, nullptr));
    }
    const AffinityGuard affinity;
    CheckupRunner runner(context, checkup, events);
    checkup.finished = std::ranges::all_of(checkup.request.parts, [&](Part part) { return runner.run(part); });
}

void runCheckup(const Session& session, Checkup& checkup, const CheckupEvents& events) {
    const auto control = session.helperLost() ? nullptr : session.control();
    runCheckup(checkupContextOf(session, control), checkup, events);
}

} // namespace turboscope
