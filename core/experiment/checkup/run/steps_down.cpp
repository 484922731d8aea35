#include "experiment/checkup/run/steps_down.h"

#include "statistics/quantile.h"

namespace turboscope {
namespace {

/// Levels are medians of so many points, which is two seconds.
constexpr std::size_t levelPoints = 8;
constexpr double leastFall = 0.03;

/// The points of a sustained load, by ranges of their indexes.
class Trace {
public:
    explicit Trace(std::span<const SustainedPoint> points) : points_(points) {}

    /// The sudden falls.
    [[nodiscard]] std::vector<FoundStep> drops() const {
        constexpr std::size_t fewestBeside = 4;
        std::vector<FoundStep> found;
        for (std::size_t at = fewestBeside; at + fewestBeside <= points_.size(); ++at) {
            const std::optional<FoundStep> drop = fallsAt(at) && isSteepestAt(at) ? dropAt(at) : std::nullopt;
            if (drop) {
                found.push_back(*drop);
                at += levelPoints;
            }
        }
        return found;
    }

    /// A slow fall within a range that has no sudden one.
    [[nodiscard]] std::optional<FoundStep> slide(std::size_t from, std::size_t to) const {
        if (to < from + 4 * levelPoints) {
            return std::nullopt;
        }
        std::optional<StepDown> step = between(from, from + levelPoints, to - levelPoints, to);
        if (!step) {
            return std::nullopt;
        }
        // It began when the clock last stood at its old level.
        const double oldLevelMhz = step->fromMhz * (1 - leastFall / 6);
        std::size_t began = to - levelPoints;
        while (began > from && !(mhz(began, began + levelPoints) >= oldLevelMhz)) {
            --began;
        }
        step->atS = points_[began + levelPoints / 2].atS;
        step->gradual = true;
        return FoundStep{*step, to - 1};
    }

    [[nodiscard]] std::size_t indexAt(double timeS) const {
        return std::ranges::lower_bound(points_, timeS, {}, &SustainedPoint::atS) - points_.begin();
    }

private:
    static std::size_t before(std::size_t index) { return index - std::min(index, levelPoints); }
    [[nodiscard]] std::size_t after(std::size_t index) const { return std::min(index + levelPoints, points_.size()); }

    static double fastestOf(const SustainedPoint& point) { return point.mhzByGroup.front(); }
    [[nodiscard]] double mhz(std::size_t from, std::size_t to, double share = 0.5) const {
        return quantileOf(mapped(points_.subspan(from, to - from), fastestOf), share);
    }
    [[nodiscard]] double watts(std::size_t from, std::size_t to) const {
        return quantileOf(mapped(points_.subspan(from, to - from), &SustainedPoint::watts), 0.5);
    }
    [[nodiscard]] bool fallsAt(std::size_t index) const {
        return mhz(index, after(index)) < (1 - leastFall) * mhz(before(index), index);
    }

    /// Means show where within a fall it is steepest, which medians do not.
    [[nodiscard]] bool isSteepestAt(std::size_t index) const {
        const auto steepness = [this](std::size_t at) {
            return averageOf(points_.subspan(before(at), at - before(at)), fastestOf) -
                   averageOf(points_.subspan(at, after(at) - at), fastestOf);
        };
        for (std::size_t other = index + 1; other < after(index); ++other) {
            if (steepness(other) > steepness(index) && fallsAt(other)) {
                return false;
            }
        }
        return true;
    }

    /// From the level of [from, first) to that of [last, to), unless the fall is small or the clock comes back.
    [[nodiscard]] std::optional<StepDown> between(std::size_t from, std::size_t first, std::size_t last,
                                                  std::size_t to) const {
        const StepDown step{
            .fromMhz = mhz(from, first), .toMhz = mhz(last, to), .fromW = watts(from, first), .toW = watts(last, to)};
        const double fallMhz = step.fromMhz - step.toMhz;
        const bool lasts = mhz(last, points_.size(), 0.9) < step.fromMhz - fallMhz / 2;
        // Falling back from a moment's peak is no step either.
        const bool isNewLow = step.toMhz < mhz(0, first, 0.25) - fallMhz / 2;
        return fallMhz > leastFall * step.fromMhz && lasts && isNewLow ? std::optional(step) : std::nullopt;
    }

    [[nodiscard]] std::optional<FoundStep> dropAt(std::size_t index) const {
        // A real step takes up to a second.
        const std::size_t first = index - 2;
        const std::size_t last = index + 2;
        std::optional<StepDown> step = between(before(first), first, last, after(last));
        if (!step) {
            return std::nullopt;
        }
        const double fallMhz = step->fromMhz - step->toMhz;
        const double driftMhz = std::fmax(mhz(before(before(first)), before(first)) - step->fromMhz,
                                          step->toMhz - mhz(after(last), after(after(last))));
        if (driftMhz > 0.4 * fallMhz) { // It is a piece of a slide.
            return std::nullopt;
        }
        std::size_t onset = first;
        while (onset < last && !(mhz(onset, onset + 2, 1) < step->fromMhz - fallMhz / 4)) {
            ++onset;
        }
        // An interval that holds the step has a clock between the two levels.
        const double lowShare = std::clamp(knownOr((step->fromMhz - mhz(onset, onset + 1)) / fallMhz, 1), 0.0, 1.0);
        step->atS = std::lerp(points_[onset].atS, points_[onset - 1].atS, lowShare);
        return FoundStep{*step, last};
    }

    std::span<const SustainedPoint> points_;
};

} // namespace

std::vector<FoundStep> findStepsDown(std::span<const SustainedPoint> points) {
    const Trace trace(points);
    std::vector<FoundStep> steps;
    std::size_t from = 0;
    const auto addSlideUntil = [&](std::size_t to) {
        if (const auto slide = trace.slide(from, to)) {
            steps.push_back(*slide);
        }
    };
    for (const FoundStep& drop : trace.drops()) {
        addSlideUntil(trace.indexAt(drop.step.atS));
        steps.push_back(drop);
        from = drop.settled;
    }
    addSlideUntil(points.size());
    return steps;
}

double secondsUntilLongTermLimit(double limitW, double windowS, double loadW, double beforeW) {
    constexpr double measuringError = 1.02;
    return loadW > measuringError * limitW ? windowS * std::log((loadW - std::min(beforeW, limitW)) / (loadW - limitW))
                                           : missing;
}

} // namespace turboscope
