#include "experiment/checkup/run/checkup_parts.h"
#include "experiment/checkup/run/steps_down.h"
#include "explain/rules/rules.h"

namespace turboscope {
namespace {

constexpr double pointS = 0.25;
constexpr std::size_t pointsOfBlock = 8;
/// The end of the rest has a fixed length, so that the warning of the heat can count down.
constexpr std::size_t lastRestS = 3;

/// The explainer judges the load in blocks of two seconds, so that its samples need not be kept.
struct Block {
    std::size_t firstPoint = 0;
    Diagnosis diagnosis;
    bool powerLimitUnchecked = false;
    Interference interference;
};

class SustainedLoad {
public:
    SustainedLoad(CheckupBench& bench, const Checkup& checkup, SustainedPart& part)
        : bench_(bench), cpus_(allCheckedCpus(checkup)), part_(part) {}

    void run(double seconds) {
        bench_.load({.workload = "vector", .cpus = cpus_}, 0);
        part_.meanBeforeW = bench_.meanWatts();
        const double startS = bench_.os().steadyS();
        for (double atS = 0; atS < seconds - pointS / 2;) {
            // Points keep to their grid, unless a sample took so long that the next would be too short.
            bench_.pause(pointS * std::ceil(atS / pointS + 0.5) - atS);
            const Interval& interval = open_.emplace_back(bench_.takeInterval());
            atS = bench_.os().steadyS() - startS;
            part_.points.push_back({.atS = atS,
                                    .mhzByGroup = bench_.mhzByGroup(cpus_, *interval.sample),
                                    .workPerS = interval.workPerS,
                                    .watts = packageWattsOf(*interval.sample),
                                    .temperatureC = interval.sample->temperatureC()});
            if (open_.size() == pointsOfBlock) {
                closeBlock();
            }
        }
    }

    void conclude() {
        if (blocks_.empty() || open_.size() >= pointsOfBlock / 2) {
            closeBlock();
        }
        part_.diagnosis = blocks_.back().diagnosis;
        part_.interference = interference();
        for (FoundStep& found : findStepsDown(part_.points)) {
            found.step.diagnosis = diagnose(found);
            addStep(found.step);
        }
        // What the last step was inferred from holds until the end.
        if (!part_.steps.empty() && (!part_.diagnosis.fault || part_.diagnosis.cause == unknownCause)) {
            part_.diagnosis = part_.steps.back().diagnosis;
        }
        const auto first = std::span(part_.points).first(std::min(part_.points.size(), pointsOfBlock)).subspan(1);
        const PackagePowerLimits limits = onlyLimits();
        part_.predictedStepS = secondsUntilLongTermLimit(limits.longTermW, limits.longTermWindowS,
                                                         averageOf(first, &SustainedPoint::watts), part_.meanBeforeW);
    }

private:
    /// Heat often takes hold with a small drop, and then goes on as a slide. That is one step.
    void addStep(const StepDown& step) {
        StepDown* last = part_.steps.empty() ? nullptr : &part_.steps.back();
        const bool goesOn = last != nullptr && step.gradual && step.atS < last->atS + 5;
        if (goesOn && step.diagnosis.cause == last->diagnosis.cause) {
            *last = {last->atS, last->fromMhz, step.toMhz, last->fromW, step.toW, true, step.diagnosis};
        } else {
            part_.steps.push_back(step);
        }
    }

    void closeBlock() {
        const Explanation explanation = bench_.explanationOf(open_);
        const LoadReading reading = bench_.readingOf(cpus_, open_);
        const Check* power = findBy(explanation.checks, &Check::cause, causeNamed("power-limit"));
        part_.expectedMhz = reading.expectedMhz;
        blocks_.push_back({part_.points.size() - open_.size(), reading.diagnosis,
                           power != nullptr && power->state == CheckState::NotChecked, reading.interference});
        for (const Interval& interval : open_) {
            upset_ = interval.spoiltBy.empty() ? upset_ : interval.spoiltBy;
        }
        open_.clear();
    }

    [[nodiscard]] PackagePowerLimits onlyLimits() const {
        const auto& limits = bench_.settings()->powerLimits;
        return limits.size() == 1 ? limits.front() : PackagePowerLimits();
    }

    /// Other programs spoil a long load only if they go on for a good part of it.
    [[nodiscard]] Interference interference() const {
        Interference all{
            .othersPct = averageOf(blocks_, [](const Block& block) { return block.interference.othersPct; }),
            .stolenPct = averageOf(blocks_, [](const Block& block) { return block.interference.stolenPct; }),
            .spoiltBy = upset_};
        const auto spoilt = static_cast<std::size_t>(
            std::ranges::count_if(blocks_, [](const Block& block) { return !block.interference.spoiltBy.empty(); }));
        if (upset_.empty() && 4 * spoilt > blocks_.size()) {
            all.spoiltBy = "other programs took " + describeCpuShare(all.othersPct);
        }
        return all;
    }

    [[nodiscard]] Diagnosis diagnose(const FoundStep& found) const {
        const auto next = std::ranges::lower_bound(blocks_, found.settled, {}, &Block::firstPoint);
        // After the end of a slide comes the next step, whose cause may be another.
        const auto inSlide = std::ranges::upper_bound(
            blocks_, found.settled - std::min(found.settled, pointsOfBlock - 1), {}, &Block::firstPoint);
        const auto chosen = found.step.gradual ? std::prev(inSlide) : next;
        const Block& block = chosen == blocks_.end() ? blocks_.back() : *chosen;
        if (!block.diagnosis.cause.empty() && block.diagnosis.cause != unknownCause) {
            Diagnosis named = block.diagnosis;
            // A limit that a healthy Ryzen meets by design is still what took this step.
            named.fault = named.cause != causeNamed("hypervisor");
            return named;
        }
        // Without privilege the watts cannot be read, but the limit and its window can.
        const PackagePowerLimits limits = onlyLimits();
        if (block.powerLimitUnchecked && !found.step.gradual && !known(found.step.toW) && known(limits.longTermW) &&
            found.step.atS < 4 * limits.longTermWindowS) {
            return {.cause = std::string(causeNamed("power-limit")),
                    .fault = true,
                    .likely = true,
                    .limit = limits.longTermW,
                    .evidence = "The clock fell at once, as it does when the mean power reaches the long-term limit. "
                                "The watts were not read.",
                    .remedy = {"To see the watts: ", "sudo turboscope-cli checkup"}};
        }
        return {.cause = std::string(unknownCause),
                .fault = true,
                .evidence = "Nothing that was checked accounts for it.",
                .remedy = block.diagnosis.remedy};
    }

    CheckupBench& bench_;
    CpuSet cpus_;
    SustainedPart& part_;
    Intervals open_;
    std::vector<Block> blocks_;
    std::string upset_; ///< Spoils the whole load, however short it was.
};

} // namespace

double restBeforeSustainedS(const Checkup& checkup) {
    const auto runs = [&](Part part) {
        return checkup.request.parts.contains(part) && !checkup.obstacles.contains(part);
    };
    if (runs(Part::Efficiency)) {
        return 30;
    }
    return runs(Part::Ladder) || runs(Part::AllCores) || runs(Part::Vector) ? 20 : 3;
}

void restBeforeSustained(CheckupBench& bench, const Checkup& checkup, const std::function<void(double)>& onExtra) {
    constexpr std::size_t longestS = 150;
    constexpr double warmFromC = 5;
    constexpr std::size_t spanS = 10;
    const auto leastS = static_cast<std::size_t>(restBeforeSustainedS(checkup)) - lastRestS;
    std::vector<double> eachC;
    const auto stillCools = [&] {
        return eachC.size() > spanS && eachC.back() > bench.coolestC() + warmFromC &&
               eachC.back() < eachC[eachC.size() - 1 - spanS];
    };
    while (eachC.size() < leastS || (eachC.size() < longestS && stillCools())) {
        if (eachC.size() >= leastS) {
            onExtra(1);
        }
        eachC.push_back(bench.measure(1, 1).front().sample->temperatureC());
    }
}

void measureSustained(CheckupBench& bench, Checkup& checkup) {
    constexpr double leastWorthKeepingS = 10;
    const Intervals rest = bench.measure(1, lastRestS);
    SustainedPart& part = checkup.sustained.emplace(
        SustainedPart{.restW = rest.front().sample->watts(), .restC = rest.front().sample->temperatureC()});
    SustainedLoad load(bench, checkup, part);
    try {
        load.run(checkup.request.sustainS);
    } catch (const CheckupCancelled&) {
        if (part.points.empty() || part.points.back().atS < leastWorthKeepingS) {
            checkup.sustained.reset();
        } else {
            load.conclude();
        }
        throw;
    } catch (const Error&) {
        checkup.sustained.reset();
        throw;
    }
    if (std::ranges::none_of(part.points,
                             [](const SustainedPoint& point) { return known(point.mhzByGroup.front()); })) {
        checkup.sustained.reset();
        throw Error("no source gave the clock of the loaded cores");
    }
    load.conclude();
}

} // namespace turboscope
