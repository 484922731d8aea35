#include "explain/sample_judge.h"

#include "explain/rules/firmware_rules.h"
#include "explain/rules/rules.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"
#include "samples/throttling.h"

namespace turboscope {
namespace {

/// Two samples of one machine, under the same settings, get the same causes if these are equal.
class Traits {
public:
    void add(double value) { values_.push_back(knownOr(value, -1)); }
    void addFlag(bool flag) { add(flag ? 1 : 0); }
    /// Values within about `share` of each other count as equal.
    void addRoughly(double value, double share) { add(std::round(std::log(value) / share)); }

    std::vector<double> take() { return std::move(values_); }

private:
    std::vector<double> values_;
};

/// Of the weights, the rules look only at their order, and at which are over twice another.
void addFirmwareLimits(const Situation& now, const PackageSample& package, Traits& traits) {
    const LimitWeights& weights = package.firmwareLimits;
    if (std::ranges::none_of(weights, known)) {
        return;
    }
    for (const float weight : weights) {
        traits.add(std::ceil(std::min(weight, 1.0F)));
        for (const float factor : {1.0F, 2.0F}) {
            traits.add(static_cast<double>(
                std::ranges::count_if(weights, [&](float other) { return other > factor * weight; })));
        }
    }
    traits.addFlag(graphicsDrawMuch(package));
    traits.addFlag(isFarBelowFirmwareCeiling(now));
    traits.addFlag(hasUsualRyzenClock(now));
}

void addWhatHardwareReports(const Situation& now, Traits& traits) {
    traits.addFlag(std::ranges::any_of(now.recent->cpus, &CpuSample::throttled));
    for (const PackageSample& package : now.recent->packages) {
        traits.add(package.limits ? static_cast<double>(*package.limits) : missing);
        traits.add(std::floor(package.powerLimitedPct / powerLimitedFromPct));
        traits.addFlag(known(package.watts));
        addFirmwareLimits(now, package, traits);
    }
    // All temperatures far below any limit mean the same.
    const double coolC = std::fmin(70, now.machine.criticalC - now.machine.throttleOffsetC - 10);
    const double celsius = hottestC(*now.recent);
    traits.add(celsius < coolC ? coolC : std::floor(celsius));
}

void addPlacement(const Situation& now, Traits& traits) {
    traits.add(static_cast<double>(now.kind));
    traits.add(now.machine.find(*now.busy.begin())->package);
    traits.add(now.ceilingMhz);
    traits.add(now.allowedMhz);
    traits.add(now.top.mhz);
    traits.addFlag(now.fullySampled);
    traits.addFlag(now.workingCores == 1);
    traits.addFlag(now.hasIdleNeighbours);
    traits.addFlag(static_cast<int>(now.busy.size()) > now.busyCores);
    traits.addFlag(now.reaches(now.ceilingMhz));
    traits.addFlag(now.reaches(now.top.mhz));
    traits.addFlag(now.nearTop());
    traits.addFlag(now.withinSpreadOfCores());
    traits.addFlag(now.coreKind().topIsRated && now.clockMhz > 1.01 * now.top.mhz);
}

/// Where the clock is short of its ceiling, the rules look at much more to find out why.
void addDetails(const Situation& now, Traits& traits) {
    traits.addRoughly(now.clockMhz, 0.005);
    traits.addFlag(now.fallsShort());
    traits.addRoughly(now.package != nullptr ? now.package->watts : missing, 0.01);
    traits.add(std::round(now.package != nullptr ? now.package->firmwareWatts : missing));
    traits.add(now.workingCores);
    const CpuSet judged = now.judged();
    for (const CpuSample& cpu : now.recent->cpus) {
        if (judged.contains(cpu.cpu)) {
            traits.add(cpu.cpu);
        } else if (deepSleepPct(now.machine, cpu) < restfulFromPct) {
            traits.add(maxCpus * (cpu.wakeRatePerS() >= manyWakeUpsPerS ? 2 : 1) + cpu.cpu);
        }
    }
}

void addProgram(const Situation& now, Traits& traits) {
    const Room room = now.roomOnFasterCores();
    traits.addFlag(room.least > 0);
    traits.addFlag(room.most > 0);
    traits.addFlag(worksHard(*now.program, now.recent->programs->durationS));
    traits.add(static_cast<double>(now.programCpus.size()));
    for (const int cpu : now.programCpus) {
        traits.add(cpu);
    }
}

std::vector<double> traitsOf(const Situation& now) {
    Traits traits;
    traits.add(static_cast<double>(activityOf(now)));
    addWhatHardwareReports(now, traits);
    if (now.loaded()) {
        addPlacement(now, traits);
    }
    if (now.program != nullptr) {
        addProgram(now, traits);
    }
    if (now.loaded() && (now.kind != 0 || !now.reaches(now.ceilingMhz))) {
        addDetails(now, traits);
    }
    return traits.take();
}

} // namespace

Moment SampleJudge::judge(const MachinePtr& machine, const SettingsPtr& settings, const SamplePtr& sample) {
    Moment moment{machine, settings, sample};
    if (sample->cpus.size() == 1 && sample->cpus.front().cpu < 0) {
        moment.verdict = ownVerdict(moment); // A summary has no CPUs to take traits from.
        moment.clockMhz = moment.verdict->clockMhz;
        return moment;
    }
    constexpr std::size_t mostVerdicts = 512;
    if (machine != machine_ || settings != settings_ || verdicts_.size() >= mostVerdicts) {
        verdicts_.clear();
    }
    if (machine != machine_) {
        layout_ = std::make_shared<const CoreLayout>(*machine);
    }
    machine_ = machine;
    settings_ = settings;
    const Situation now(*machine, *settings, sample.get(), ratedMhz_, false, layout_, program_);
    ExplanationPtr& verdict = verdicts_[traitsOf(now)];
    if (!verdict) {
        verdict = std::make_shared<const Explanation>(explainSituation(now, ratedMhz_));
    }
    moment.verdict = verdict;
    moment.clockMhz = now.clockMhz;
    return moment;
}

ExplanationPtr SampleJudge::ownVerdict(const Moment& moment) const {
    Explanation explanation = explain(*moment.machine, *moment.settings, moment.sample.get(), ratedMhz_, program_);
    explanation.judged = {}; // A verdict is kept for far longer than its sample.
    return std::make_shared<const Explanation>(std::move(explanation));
}

} // namespace turboscope
