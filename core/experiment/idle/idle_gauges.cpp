#include "experiment/idle/idle_gauges.h"

#include "statistics/statistics.h"

namespace turboscope {
namespace {

/// Student's margin for the difference of two means, with the variance pooled over the groups.
double chanceMargin(const IdleGauge& gauge, std::size_t firstCount, std::size_t secondCount,
                    const std::vector<const IdleWindows*>& alike, double risk) {
    Mean variance;
    for (const IdleWindows* group : alike) {
        const Summary summary = summarize(mapped(*group, gauge.cost));
        variance.add(summary.stddev * summary.stddev, static_cast<double>(summary.count) - 1);
    }
    const double shares = 1 / static_cast<double>(firstCount) + 1 / static_cast<double>(secondCount);
    return variance.weight() > 0 ? criticalT(variance.weight(), risk) * std::sqrt(variance.value() * shares) : missing;
}

} // namespace

bool suffers(const std::vector<IdleGauge>& gauges, const IdleWindows& with, const IdleWindows& without,
             const std::vector<const IdleWindows*>& alike, double risk) {
    return std::ranges::any_of(gauges, [&](const IdleGauge& gauge) {
        const double loss = averageOf(without, gauge.cost) - averageOf(with, gauge.cost);
        return loss >= gauge.leastLoss && loss > chanceMargin(gauge, with.size(), without.size(), alike, risk);
    });
}

std::vector<IdleGauge> gainsOver(const IdleWindows& start, const IdleWindows& changed) {
    // A gain that is mere chance costs only time, since the confirming rounds decide.
    constexpr double risk = 0.1;
    constexpr double leastPackageWatts = 0.05;
    constexpr double leastBatteryWatts = 0.1;
    std::vector<IdleGauge> gauges{{[](const IdleWindow& window) { return window.package.watts; }, 0, leastPackageWatts},
                                  {[](const IdleWindow& window) { return window.batteryWatts; }, 0, leastBatteryWatts}};
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        if (const int depth = reachedPackageStates.at(i); known(start.front().package.reachedPct.at(i))) {
            gauges.push_back({[depth](const IdleWindow& window) { return -sharePctFrom(window.package, depth); }, depth,
                              reachedFromPct});
        }
    }
    std::erase_if(gauges, [&](const IdleGauge& gauge) {
        return !suffers({gauge}, changed, start, {&start, &changed}, risk);
    });
    for (IdleGauge& gauge : gauges) {
        // A blocker takes away all of a state's share, but only a part of the watts.
        const double gain = averageOf(start, gauge.cost) - averageOf(changed, gauge.cost);
        gauge.leastLoss =
            gauge.depth > 0 ? std::max(gauge.leastLoss / 2, gain / 4) : std::max(gauge.leastLoss, gain / 20);
    }
    return gauges;
}

std::string disturbanceAgainst(const IdleWindow& window, const IdleWindows& usual) {
    constexpr double leastLoadPct = 10;
    constexpr double leastFallPct = 5;
    const double busyPct = summarize(mapped(usual, &IdleWindow::busyPct)).median;
    if (window.busyPct > busyPct + std::max(leastLoadPct, busyPct)) {
        return "a load came";
    }
    const double coresPct = summarize(mapped(usual, &IdleWindow::coresPct)).median;
    return window.coresPct < coresPct - std::max(leastFallPct, (100 - coresPct) / 2) ? "the cores slept less" : "";
}

} // namespace turboscope
