#include "workloads/ramp_analysis.h"

#include "base/error.h"
#include "workloads/loads.h"

namespace turboscope {
namespace {

constexpr double firstBinMs = 0.01;
constexpr std::size_t rampBins = 4 * rampBinsPerDecade;

double binStartMs(double bin) {
    return firstBinMs * std::pow(10, bin / rampBinsPerDecade);
}

/// An interruption lengthens a slice or two. A change of clock lasts, so the median of the neighbours follows it.
bool wasInterrupted(const std::vector<double>& slicesNs, std::size_t slice) {
    constexpr std::size_t reach = 3;
    std::array<double, 2 * reach + 1> around{};
    const std::size_t first = std::max(slice, reach + 1) - reach;
    const std::size_t count = std::min(around.size(), slicesNs.size() - first);
    std::copy_n(&slicesNs[first], count, around.begin());
    return slicesNs[slice] > 1.1 * medianByReordering(std::span(around).first(count));
}

/// Adds the trial's clock to each bin that an undisturbed slice reaches into.
void addToBins(const RampTrial& trial, double cycles, std::vector<std::vector<double>>& mhzByBin) {
    const std::vector<double>& slicesNs = trial.slicesNs;
    // The first slice is left out: it runs on cold caches, and reads some percent low without any ramp.
    std::size_t first = 1;
    double firstStartNs = slicesNs.empty() ? 0 : slicesNs.front();
    for (std::size_t bin = 0; bin < rampBins; ++bin) {
        const double fromNs = 1e6 * binStartMs(static_cast<double>(bin));
        const double toNs = 1e6 * binStartMs(static_cast<double>(bin + 1));
        while (first < slicesNs.size() && firstStartNs + slicesNs[first] <= fromNs) {
            firstStartNs += slicesNs[first++];
        }
        std::vector<double> clocks;
        double startNs = firstStartNs;
        for (std::size_t slice = first; slice < slicesNs.size() && startNs < toNs; startNs += slicesNs[slice++]) {
            if (slicesNs[slice] > trial.overheadNs && !wasInterrupted(slicesNs, slice)) {
                clocks.push_back(1000 * cycles / (slicesNs[slice] - trial.overheadNs));
            }
        }
        if (!clocks.empty()) {
            mhzByBin[bin].push_back(medianByReordering(clocks));
        }
    }
}

std::vector<RampPoint> medianCurve(std::span<const RampTrial> trials, double cycles) {
    std::vector<std::vector<double>> mhzByBin(rampBins);
    for (const RampTrial& trial : trials) {
        addToBins(trial, cycles, mhzByBin);
    }
    std::vector<RampPoint> points;
    for (std::size_t bin = 0; bin < rampBins; ++bin) {
        if (3 * mhzByBin[bin].size() >= std::max<std::size_t>(trials.size(), 1)) {
            points.push_back({binStartMs(static_cast<double>(bin) + 0.5), medianByReordering(mhzByBin[bin])});
        }
    }
    return points;
}

double medianMhzOf(std::span<const RampPoint> points) {
    std::vector<double> clocks = mapped(points, &RampPoint::mhz);
    return medianByReordering(clocks);
}

/// When the clock comes up to 95% of `finalMhz`, after it was last well below that for two points in a row. Asking for
/// "well below" keeps a clock that only wanders from passing for a ramp.
double timeToReachMs(const std::vector<RampPoint>& points, double finalMhz) {
    constexpr double settlingMs = 0.1; // Until then a slow slice may be the caches' doing.
    const double lowMhz = 0.9 * finalMhz;
    const double goalMhz = 0.95 * finalMhz;
    // Once it has held the goal for so many points, a dip is no part of the ramp.
    constexpr int holdingPoints = 4;
    const auto held =
        std::search_n(points.begin(), points.end(), holdingPoints, goalMhz,
                      [](const RampPoint& point, double mhz) { return point.atMs > settlingMs && point.mhz >= mhz; });
    const auto lastLow =
        std::adjacent_find(std::make_reverse_iterator(held), points.rend(), [&](const auto& late, const auto& early) {
            return late.mhz < lowMhz && early.mhz < lowMhz;
        });
    if (lastLow == points.rend() || lastLow->atMs < settlingMs) {
        return missing;
    }
    const auto reached = std::find_if(lastLow.base(), points.end(), [&](auto point) { return point.mhz >= goalMhz; });
    if (reached == points.end()) {
        return missing;
    }
    const RampPoint& before = *std::prev(reached);
    return std::lerp(before.atMs, reached->atMs, (goalMhz - before.mhz) / (reached->mhz - before.mhz));
}

/// The sum ends soon after the ramp, since 1% of wander over the rest of the trial would add a millisecond.
double timeLostMs(const Ramp& ramp) {
    double lostMs = 0;
    RampPoint last{0, ramp.firstMhz};
    for (const RampPoint& point : ramp.points) {
        lostMs += (1 - (last.mhz + point.mhz) / 2 / ramp.finalMhz) * (point.atMs - last.atMs);
        last = point;
        if (point.atMs > 2 * ramp.reachMs) {
            break;
        }
    }
    return std::max(lostMs, 0.0);
}

} // namespace

Ramp analyseRamp(std::span<const RampTrial> trials, double cyclesPerSlice) {
    constexpr std::size_t endPoints = 3;
    Ramp ramp{.points = medianCurve(trials, cyclesPerSlice), .trials = static_cast<int>(trials.size())};
    const std::span<const RampPoint> points = ramp.points;
    if (points.size() < rampBins / 2 || points.front().atMs > 0.5 || points.back().atMs < rampLengthMs / 2) {
        throw Error("other work interrupted the measurement too often");
    }
    ramp.firstMhz = medianMhzOf(points.first(endPoints));
    ramp.stillRising = points.back().mhz > 1.04 * points.last(endPoints + 1).front().mhz &&
                       points.back().mhz > 1.04 * points.last(2 * endPoints + 1).front().mhz &&
                       known(timeToReachMs(ramp.points, points.back().mhz));
    ramp.finalMhz = ramp.stillRising ? points.back().mhz : medianMhzOf(points.last(endPoints));
    ramp.reachMs = timeToReachMs(ramp.points, ramp.finalMhz);
    ramp.lostMs = known(ramp.reachMs) ? timeLostMs(ramp) : missing;
    return ramp;
}

} // namespace turboscope
