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
        constexpr std::size_t fewestBefore = 3;
        constexpr std::size_t fewestAfter = 4;
        std::vector<FoundStep> found;
        for (std::size_t first = fewestBefore; first + fewestAfter <= points_.size(); ++first) {
            if (!fallsAt(first)) {
                continue;
            }
            std::size_t last = first;
            while (last + fewestAfter < points_.size() && fallsAt(last + 1)) {
                ++last;
            }
            if (auto step = between(before(first), first, last, after(last))) {
                step->step.gradual = last - first > 3 * levelPoints;
                found.push_back(*step);
            }
            first = last;
        }
        return found;
    }

    /// A slow fall within a range that has no sudden one.
    [[nodiscard]] std::optional<FoundStep> slide(std::size_t from, std::size_t to) const {
        if (to < from + 4 * levelPoints) {
            return std::nullopt;
        }
        auto found = between(from, from + levelPoints, to - levelPoints, to);
        if (!found) {
            return std::nullopt;
        }
        // It began when the clock last stood at its old level.
        const double oldLevelMhz = found->step.fromMhz * (1 - leastFall / 6);
        std::size_t began = to - levelPoints;
        while (began > from && !(mhz(began, began + levelPoints) >= oldLevelMhz)) {
            --began;
        }
        found->step.atS = points_[began + levelPoints / 2].atS;
        found->step.gradual = true;
        found->settled = to - 1;
        return found;
    }

    [[nodiscard]] std::size_t indexAt(double timeS) const {
        return std::ranges::lower_bound(points_, timeS, {}, &SustainedPoint::atS) - points_.begin();
    }

private:
    static std::size_t before(std::size_t index) { return index - std::min(index, levelPoints); }
    [[nodiscard]] std::size_t after(std::size_t index) const { return std::min(index + levelPoints, points_.size()); }

    [[nodiscard]] double mhz(std::size_t from, std::size_t to, double share = 0.5) const {
        const auto fastest = [](const SustainedPoint& point) { return point.mhzByGroup.front(); };
        return quantileOf(mapped(points_.subspan(from, to - from), fastest), share);
    }
    [[nodiscard]] double watts(std::size_t from, std::size_t to) const {
        return quantileOf(mapped(points_.subspan(from, to - from), &SustainedPoint::watts), 0.5);
    }
    [[nodiscard]] bool fallsAt(std::size_t index) const {
        return mhz(index, after(index)) < (1 - leastFall) * mhz(before(index), index);
    }

    /// From the level of [from, first) to that of [last, to), unless the fall is small or the clock comes back.
    [[nodiscard]] std::optional<FoundStep> between(std::size_t from, std::size_t first, std::size_t last,
                                                   std::size_t to) const {
        StepDown step{
            .fromMhz = mhz(from, first), .toMhz = mhz(last, to), .fromW = watts(from, first), .toW = watts(last, to)};
        const double fallMhz = step.fromMhz - step.toMhz;
        const bool lasts = mhz(last, points_.size(), 0.9) < step.fromMhz - fallMhz / 2;
        // Falling back from a moment's peak is no step either.
        const bool isNewLow = step.toMhz < mhz(0, first, 0.25) - fallMhz / 2;
        if (!(fallMhz > leastFall * step.fromMhz && lasts && isNewLow)) {
            return std::nullopt;
        }
        std::size_t onset = std::max<std::size_t>(before(first + levelPoints / 2), 1);
        while (onset < last && !(mhz(onset, onset + 2, 1) < step.fromMhz - fallMhz / 4)) {
            ++onset;
        }
        // An interval that holds the step has a clock between the two levels.
        const double lowShare = std::clamp(knownOr((step.fromMhz - mhz(onset, onset + 1)) / fallMhz, 1), 0.0, 1.0);
        step.atS = std::lerp(points_[onset].atS, points_[onset - 1].atS, lowShare);
        return FoundStep{step, std::max(onset + 1, last - std::min(last, levelPoints / 2))};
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
    return loadW > limitW ? windowS * std::log((loadW - std::min(beforeW, limitW)) / (loadW - limitW)) : missing;
}

} // namespace turboscope
