#include "experiment/checkup/run/checkup_bench.h"

#include "experiment/run/run_figures.h"
#include "explain/rules/rules.h"
#include "helper/counter_service.h"
#include "os/process/signals.h"
#include "samples/sample_mean.h"
#include "samples/task_names.h"
#include "statistics/quantile.h"

namespace turboscope {
namespace {

Sample mergeIntervals(std::span<const Interval> intervals) {
    return mergeSamples(mapped(intervals, &Interval::sample));
}

double firstKnown(const std::vector<double>& values) {
    const auto found = std::ranges::find_if(values, known);
    return found == values.end() ? missing : *found;
}

/// The sampler runs on the idle threads of the loaded cores if there are any, since waking another core costs a step.
CpuSet offLimitsToSampler(const Machine& machine, const CpuSet& loaded) {
    CpuSet siblings;
    for (const CpuSet& core : machine.cores()) {
        if (std::ranges::any_of(core, [&](int id) { return loaded.contains(id); })) {
            siblings.insert(core.begin(), core.end());
        }
    }
    siblings = without(intersection(siblings, machine.usable()), loaded);
    return siblings.empty() ? loaded : without(machine.usable(), siblings);
}

} // namespace

CheckupBench::CheckupBench(Os& os, const SamplerOptions& sampling, const Checkup& checkup,
                           std::function<void()> heartbeat)
    : os_(os), checkup_(checkup), heartbeat_(std::move(heartbeat)),
      monitor_(os, sampling, readerSpacingS, true, [this](const Update& update) { take(update); }),
      powerSource_(settings_->powerSource), timesContinued_(timesContinued()) {
    if (monitor_.sampler().source() == ClockSource::Kernel) {
        // Asked for by name, it leaves idle CPUs unprobed, so that they cost the loaded ones no turbo step.
        SamplerOptions kernelAlone = sampling;
        kernelAlone.source = ClockSource::Kernel;
        monitor_.reconfigure(kernelAlone);
    }
}

void CheckupBench::take(const Update& update) {
    if (const auto* settings = std::get_if<SettingsPtr>(&update)) {
        settings_ = std::get<SettingsPtr>(withoutTaskNames(*settings)); // The evidence gets posted.
    } else if (const auto* sample = std::get_if<SamplePtr>(&update)) {
        latest_ = *sample;
    }
}

ClockSource CheckupBench::source() const {
    return monitor_.sampler().source();
}

void CheckupBench::pause(double seconds) {
    for (int whole = 0; whole < seconds; ++whole) {
        heartbeat_();
        os_.sleep(std::min(seconds - whole, 1.0));
    }
}

void CheckupBench::load(LoadSpec spec, double warmUpS) {
    unload();
    spec.probeClock = !coversInterval(source());
    spec_ = std::move(spec);
    monitor_.keepOff(offLimitsToSampler(machine(), spec_.cpus));
    takeInterval();
    load_ = startLoad(os_, machine(), spec_);
    if (warmUpS > 0) {
        pause(warmUpS);
        takeInterval();
    }
}

void CheckupBench::unload() {
    load_.reset();
    tally_.clear();
    monitor_.keepOff({});
}

void CheckupBench::rereadSettings() {
    monitor_.refreshSettings("the check-up");
}

/// A worker probes many times in an interval, and straight after its own work, where the sampler looks once.
void CheckupBench::useWorkersProbes(const Tally& done, Sample& sample) const {
    auto worker = done.begin();
    for (auto id = spec_.cpus.begin(); id != spec_.cpus.end() && worker != done.end(); ++id, ++worker) {
        CpuSample* cpu = findBy(sample.cpus, &CpuSample::cpu, *id);
        if (cpu != nullptr && worker->probes > 0 && (cpu->source != ClockSource::Kernel || !known(cpu->busyMhz))) {
            cpu->busyMhz = cpu->peakMhz = static_cast<float>(worker->probedMhzSum / worker->probes);
            cpu->source = ClockSource::Probe;
        }
    }
}

std::string CheckupBench::findSpoiler(const Sample& sample) {
    const bool stopped = std::exchange(timesContinued_, timesContinued()) != timesContinued();
    const bool replugged = std::exchange(powerSource_, settings_->powerSource) != settings_->powerSource;
    if (sample.gap) {
        return "the machine was suspended, or a CPU went on or off line";
    }
    if (stopped) {
        return "the check-up was paused by a signal";
    }
    if (load_ && load_->leftItsCpus()) {
        return "the load was moved off its CPUs";
    }
    return replugged ? "the charger was plugged in or unplugged" : "";
}

void CheckupBench::followWatts(const Sample& sample) {
    const auto& limits = settings_->powerLimits;
    const double windowS = limits.size() == 1 ? limits.front().longTermWindowS : missing;
    if (const double watts = sample.watts(); known(watts) && windowS > 0) {
        meanW_ = std::lerp(watts, knownOr(meanW_, watts), std::exp(-sample.durationS / windowS));
    }
}

Interval CheckupBench::takeInterval() {
    monitor_.tick();
    const Tally before = std::exchange(tally_, load_ ? load_->tally() : Tally());
    const Tally done = tally_ - before;
    const double costBeforeS = std::exchange(cost_, processCost()).cpuS;
    auto sample = std::make_shared<Sample>(*latest_);
    useWorkersProbes(done, *sample);
    followWatts(*sample);
    coolestC_ = std::fmin(coolestC_, sample->temperatureC());
    return {.sample = sample,
            .workPerS = load_ ? figureOf(findWorkload(spec_.workload), done) : missing,
            .ownCpuS = os_.origin() == Origin::Native ? cost_.cpuS - costBeforeS : total(done).cpuS,
            .spoiltBy = findSpoiler(*sample)};
}

Intervals CheckupBench::measure(int count, double eachS) {
    Intervals intervals;
    for (int i = 0; i < count; ++i) {
        pause(eachS);
        intervals.push_back(takeInterval());
    }
    return intervals;
}

std::vector<double> CheckupBench::mhzByGroup(const CpuSet& loaded, const Sample& sample) const {
    return mapped(checkup_.groups, [&](const CheckedGroup& group) -> double {
        return meanOver(sample, intersection(group.cpus, loaded)).busyMhz;
    });
}

/// By the CPU's own table. Measured limits show only what it once did, faults included.
double CheckupBench::expectedMhz(const CpuSet& cpus) const {
    const CpuSet fastest = intersection(cpus, checkup_.groups.front().cpus);
    const Cpu* first = fastest.empty() ? nullptr : machine().find(*fastest.begin());
    if (first == nullptr) {
        return missing;
    }
    const CoreKind& kind = machine().kinds[first->kind];
    const auto cores = std::ranges::count_if(machine().cores(), [&](const CpuSet& core) {
        return machine().find(*core.begin())->package == first->package &&
               std::ranges::any_of(core, [&](int id) { return fastest.contains(id); });
    });
    return kind.ladder.empty() || kind.ladderMeasured ? missing : kind.ceilingMhz(static_cast<int>(cores));
}

Interference CheckupBench::interferenceIn(const CpuSet& loaded, std::span<const Interval> intervals) const {
    const Sample mean = mergeIntervals(intervals);
    const double ownCpuS = totalOf(intervals, &Interval::ownCpuS);
    const bool polls =
        std::ranges::any_of(settings_->idleLimit, [](const auto& each) { return each.second == "POLL"; });
    Interference seen{.othersPct = polls ? missing : std::max(100 * foreignCpuS(mean, ownCpuS) / mean.durationS, 0.0),
                      .stolenPct = meanOver(mean, loaded).stolenPct};
    // Where every CPU is loaded anyway, a little more work wakes no core and adds no heat.
    const double harmlessPct = loaded.size() == mean.cpus.size() ? 5.0 * static_cast<double>(loaded.size()) : 0;
    if (isForeignLoad(mean, ownCpuS) && seen.othersPct > harmlessPct) {
        seen.spoiltBy = "other programs took " + describeCpuShare(seen.othersPct);
    }
    for (const Interval& interval : intervals) {
        seen.spoiltBy = interval.spoiltBy.empty() ? seen.spoiltBy : interval.spoiltBy;
    }
    return seen;
}

Explanation CheckupBench::explanationOf(std::span<const Interval> intervals) const {
    const Sample mean = mergeIntervals(intervals);
    return explain(machine(), *settings_, &mean, checkup_.request.ratedMhz);
}

LoadReading CheckupBench::readingOf(const CpuSet& cpus, std::span<const Interval> intervals) const {
    const Explanation explanation = explanationOf(intervals);
    const Sample& mean = explanation.judged;
    const std::vector<double> eachMhz =
        mapped(intervals, [&](const Interval& interval) { return firstKnown(mhzByGroup(cpus, *interval.sample)); });
    return {.cpus = cpus,
            .mhzByGroup = mhzByGroup(cpus, mean),
            .mhz = firstKnown(mhzByGroup(cpus, mean)),
            .lowMhz = quantileOf(eachMhz, 0),
            .highMhz = quantileOf(eachMhz, 0.95),
            .expectedMhz = expectedMhz(cpus),
            .workPerS = averageOf(intervals, &Interval::workPerS),
            .watts = packageWattsOf(mean),
            .temperatureC = mean.temperatureC(),
            .diagnosis = diagnosisOf(explanation),
            .interference = interferenceIn(cpus, intervals)};
}

double packageWattsOf(const Sample& sample) {
    return knownOr(sample.watts(), maxOf(sample.packages, &PackageSample::firmwareWatts));
}

Diagnosis diagnosisOf(const Finding& finding, bool fault) {
    return {.cause = std::string(finding.cause),
            .fault = fault,
            .likely = finding.likely,
            .limit = finding.limit,
            .evidence = finding.evidence,
            .remedy = finding.remedy};
}

Diagnosis diagnosisOf(const Explanation& explanation) {
    const Finding* deciding = findBy(explanation.findings, &Finding::cause, explanation.deciding);
    // A setting that costs clock is worth more to know than that some of the gap is left over.
    if (const Finding& first = explanation.findings.front(); explanation.deciding == unknownCause &&
                                                             first.costMhz > 0 && ruleFor(first.cause) != nullptr &&
                                                             ruleFor(first.cause)->nature == Nature::Setting) {
        deciding = &first;
    }
    const Rule* rule = deciding != nullptr ? ruleFor(deciding->cause) : nullptr;
    // The check-up chooses its own cores, so their kind and rank are no fault.
    const bool fault = explanation.health == Health::HeldBack && (rule == nullptr || rule->nature != Nature::Placement);
    if (deciding == nullptr || !(fault || deciding->byDesign || deciding->cause == causeNamed("hypervisor"))) {
        return {};
    }
    Diagnosis diagnosis = diagnosisOf(*deciding, fault);
    if (deciding->preset == "best-core") { // The cores have just been ranked.
        diagnosis.remedy = "Look at the firmware's settings, and at whether there is a newer firmware.";
    } else if (!fault) {
        diagnosis.remedy = {};
    } else if (!deciding->knob.empty() && deciding->remedy.command.empty()) {
        diagnosis.remedy = {deciding->remedy.text() + " To try that: ",
                            fmt::format("turboscope-cli with {} -- turboscope-cli checkup",
                                        shellQuote(deciding->knob + '=' + deciding->value))};
    }
    return diagnosis;
}

} // namespace turboscope
