#include "experiment/checkup/run/checkup_parts.h"
#include "explain/sleep/explain_sleep.h"
#include "explain/sleep/sleep_depth.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

/// A governor that follows the load needs this long to raise the clock.
constexpr double warmUpS = 0.2;
constexpr double idleSettleS = 1;
constexpr double idleWatchS = 10;
constexpr std::size_t mostCoresTried = 16;
constexpr std::size_t mostRamps = 3;

/// So many intervals of one length.
struct Stint {
    int count;
    double eachS;

    [[nodiscard]] constexpr double seconds() const { return warmUpS + count * eachS; }
};
constexpr Stint coreTrial{1, 0.25};
constexpr Stint bestCoreStint{16, 0.125};
constexpr Stint ladderStint{2, 0.3};
constexpr Stint allCoresStint{6, 0.25};
constexpr int widthRounds = 5;
constexpr double widthWarmUpS = 0.1;
constexpr double widthTurnS = 0.2;

/// Integer work on these CPUs. A passing disturbance gets a second try.
Intervals holdLoad(CheckupBench& bench, const CpuSet& cpus, Stint stint) {
    bench.load({.workload = "integer", .cpus = cpus}, warmUpS);
    Intervals intervals = bench.measure(stint.count, stint.eachS);
    if (!bench.interferenceIn(cpus, intervals).spoiltBy.empty()) {
        intervals = bench.measure(stint.count, stint.eachS);
    }
    return intervals;
}

LoadReading withClock(LoadReading reading) {
    if (!known(reading.mhz)) {
        throw Error("no source gave the clock of the loaded cores");
    }
    return reading;
}

std::vector<int> coresToTry(const Checkup& checkup) {
    std::vector<int> cores = rankedCores(checkup, checkup.groups.front().cpus);
    cores.resize(std::min(cores.size(), mostCoresTried));
    return cores;
}

/// One and two, which have the highest steps, and then every eighth of the cores.
std::set<std::size_t> countsOfLadder(std::size_t cores) {
    constexpr std::size_t slices = 8;
    std::set<std::size_t> counts{1, std::min<std::size_t>(2, cores)};
    for (std::size_t slice = 1; slice <= slices; ++slice) {
        counts.insert(std::max<std::size_t>(cores * slice / slices, 1));
    }
    return counts;
}

/// Scalar work, and the widths that can lower a clock. 128 bits count only where there is nothing wider.
std::vector<int> widthsToCompare(Os& os) {
    std::vector<int> widths = vectorWidths(os);
    if (widths.size() > 1) {
        widths.erase(widths.begin());
    }
    widths.insert(widths.begin(), 0);
    return widths;
}

/// The widths take turns, so that rising heat and a wandering clock fall on all alike.
std::vector<LoadReading> compareWidths(CheckupBench& bench, const std::vector<int>& widths, const CpuSet& cpus) {
    std::vector<Intervals> seen(widths.size());
    for (int round = 0; round < widthRounds; ++round) {
        for (std::size_t turn = 0; turn < widths.size(); ++turn) {
            const std::size_t i = (turn + round) % widths.size();
            bench.load({.workload = widths[i] == 0 ? "integer" : "vector", .cpus = cpus, .vectorBits = widths[i]},
                       widthWarmUpS);
            append(seen[i], bench.measure(1, widthTurnS));
        }
    }
    return mapped(seen, [&](const Intervals& intervals) { return withClock(bench.readingOf(cpus, intervals)); });
}

/// Runs a measurement that has threads of its own on these CPUs, and tells what else went on.
Interference whileUnsampled(CheckupBench& bench, const CpuSet& cpus, const std::function<void()>& measure) {
    bench.unload();
    bench.takeInterval();
    measure();
    Interval interval = bench.takeInterval();
    if (bench.machine().simulated() && !cpus.empty()) { // Its simulated work costs this process nothing.
        const double busyShare = meanOver(*interval.sample, cpus).busyPct / 100;
        interval.ownCpuS = busyShare * static_cast<double>(cpus.size()) * interval.sample->durationS;
    }
    return bench.interferenceIn({}, Intervals{interval});
}

template <typename Measured>
Measured unlessCancelled(std::optional<Measured> measured) {
    if (!measured) {
        throw CheckupCancelled();
    }
    return std::move(*measured);
}

} // namespace

std::vector<int> rankedCores(const Checkup& checkup, const CpuSet& cpus) {
    const Machine& machine = *checkup.machine;
    std::vector<int> cores;
    for (const CpuSet& core : machine.cores()) {
        if (const auto first = std::ranges::find_if(core, [&](int id) { return cpus.contains(id); });
            first != core.end()) {
            cores.push_back(*first);
        }
    }
    std::ranges::stable_sort(cores, std::greater(), [&](int id) {
        const bool measuredBest = checkup.oneCore && checkup.oneCore->best.cpus.contains(id);
        return std::tuple(measuredBest, knownOr(machine.find(id)->maxMhz, 0), knownOr(machine.find(id)->preference, 0));
    });
    return cores;
}

CpuSet allCheckedCpus(const Checkup& checkup) {
    CpuSet cpus;
    for (const CheckedGroup& group : checkup.groups) {
        cpus.insert(group.cpus.begin(), group.cpus.end());
    }
    return cpus;
}

std::vector<int> coresOfLadder(const Checkup& checkup) {
    std::vector<int> cores = rankedCores(checkup, checkup.groups.front().cpus);
    const int package = checkup.machine->find(cores.front())->package;
    std::erase_if(cores, [&](int id) { return checkup.machine->find(id)->package != package; });
    return cores;
}

double secondsOfShortPart(const Checkup& checkup, Part part) {
    constexpr double usualWidths = 3;
    const auto times = [](std::size_t count, double seconds) { return static_cast<double>(count) * seconds; };
    switch (part) {
    case Part::Idle: return idleSettleS + idleWatchS;
    case Part::Ramp: return times(std::min(checkup.groups.size(), mostRamps), rampTakesS);
    case Part::OneCore: return times(coresToTry(checkup).size(), coreTrial.seconds()) + bestCoreStint.seconds();
    case Part::Ladder: return times(countsOfLadder(coresOfLadder(checkup).size()).size(), ladderStint.seconds());
    case Part::AllCores: return allCoresStint.seconds();
    case Part::Vector: return 2 * usualWidths * widthRounds * (widthWarmUpS + widthTurnS);
    default: return 1;
    }
}

IdlePart measureIdle(CheckupBench& bench) {
    bench.pause(idleSettleS);
    bench.takeInterval(); // Our own start is in this one.
    const Intervals intervals = bench.measure(1, idleWatchS);
    const Sample& sample = *intervals.front().sample;
    if (sample.gap) {
        throw Error("{}", intervals.front().spoiltBy);
    }
    Timeline timeline;
    timeline.apply(std::make_shared<const Machine>(bench.machine()));
    timeline.apply(bench.settings());
    timeline.apply(intervals.front().sample);
    const Explanation explanation = explainSleep(timeline, {});
    const SleepDepth& sleep = *explanation.sleep;
    const Finding& first = explanation.findings.front();
    const bool stopsShort = sleep.state == SleepState::Shallow || first.cause != unknownCause;
    Interference interference = bench.interferenceIn({}, intervals);
    if (sleep.state != SleepState::NotIdle) { // The rules for sleep know how much background work they can stand.
        interference.spoiltBy = intervals.front().spoiltBy;
    }
    return {.seconds = sample.durationS,
            .watts = sample.watts(),
            .temperatureC = sample.temperatureC(),
            .busyPct = meanOverAll(sample).busyPct,
            .coresAsleepPct = sleep.coresPct,
            .wakeUpsPerS = sleep.wakeUpsPerS,
            .sleep = std::string(sleepStateNames.of(sleep.state)),
            .package = sleep.brief,
            .sentences = std::string(trim(sleep.lead + ' ' + sleep.rest)),
            .diagnosis = stopsShort ? diagnosisOf(first, true) : Diagnosis(),
            .interference = interference};
}

RampPart measureRamps(CheckupBench& bench, const Checkup& checkup, const CancelCheck& cancelled) {
    RampPart part;
    CpuSet cpus;
    for (std::size_t group = 0; group < std::min(checkup.groups.size(), mostRamps); ++group) {
        const std::vector<int> cores = rankedCores(checkup, checkup.groups[group].cpus);
        // CPU 0 takes the most interrupts, so it sleeps least.
        part.ramps.push_back({group, cores.front() == 0 && cores.size() > 1 ? cores[1] : cores.front()});
        cpus.insert(part.ramps.back().cpu);
    }
    part.interference = whileUnsampled(bench, cpus, [&] {
        for (GroupRamp& each : part.ramps) {
            each.ramp = unlessCancelled(measureRamp(bench.os(), each.cpu, cancelled));
        }
    });
    return part;
}

OneCorePart measureOneCore(CheckupBench& bench, const Checkup& checkup) {
    // A core that is ranked lower must be clearly faster to win.
    constexpr double clearLead = 1.003;
    const std::vector<int> cores = coresToTry(checkup);
    OneCorePart part;
    int best = cores.front();
    for (const int cpu : cores) {
        part.mhzByCpu[cpu] = bench.readingOf({cpu}, holdLoad(bench, {cpu}, coreTrial)).mhz;
        best = part.mhzByCpu[cpu] > clearLead * knownOr(part.mhzByCpu[best], 0) ? cpu : best;
    }
    // The winner is measured anew, so that its figure is not the luckiest of many.
    const Intervals intervals = holdLoad(bench, {best}, bestCoreStint);
    part.best = withClock(bench.readingOf({best}, intervals));
    if (const Top top = bench.explanationOf(intervals).top; !top.estimate) {
        part.ratedMhz = top.mhz;
        part.ratedOrigin = top.origin;
    }
    return part;
}

LadderPart measureLadder(CheckupBench& bench, const Checkup& checkup) {
    const std::vector<int> cores = coresOfLadder(checkup);
    LadderPart part;
    for (const std::size_t count : countsOfLadder(cores.size())) {
        const CpuSet cpus(cores.begin(), cores.begin() + static_cast<std::ptrdiff_t>(count));
        part.steps.push_back(
            {static_cast<int>(count), withClock(bench.readingOf(cpus, holdLoad(bench, cpus, ladderStint)))});
    }
    return part;
}

LoadReading measureAllCores(CheckupBench& bench, const Checkup& checkup) {
    const CpuSet cpus = allCheckedCpus(checkup);
    return withClock(bench.readingOf(cpus, holdLoad(bench, cpus, allCoresStint)));
}

VectorPart measureVectorWidths(CheckupBench& bench, const Checkup& checkup) {
    const std::vector<int> widths = widthsToCompare(bench.os());
    const auto onOne = compareWidths(bench, widths, {coresOfLadder(checkup).front()});
    const auto onAll = compareWidths(bench, widths, allCheckedCpus(checkup));
    VectorPart part;
    for (std::size_t i = 0; i < widths.size(); ++i) {
        part.widths.push_back({widths[i], onOne[i], onAll[i]});
    }
    if (widths.back() < 512) {
        part.skipped = widths.back() == 256 ? "this CPU has no AVX-512" : "this CPU runs the work in 128 bits at most";
    }
    return part;
}

LatencyPart measureLatency(CheckupBench& bench, const Checkup& checkup, const CancelCheck& cancelled) {
    const CpuSet checked = allCheckedCpus(checkup);
    Machine machine = bench.machine();
    for (Cpu& cpu : machine.cpus) {
        cpu.allowed = checked.contains(cpu.id);
    }
    LatencyPart part;
    part.interference = whileUnsampled(
        bench, {}, [&] { part.pairs = unlessCancelled(measureCoreLatency(bench.os(), machine, cancelled)); });
    return part;
}

} // namespace turboscope
