#include "statistics/statistics.h"

#include "base/error.h"

#include <boost/math/distributions/students_t.hpp>

namespace turboscope {
namespace {

double riskOf(double confidencePct) {
    if (!known(confidencePct) || confidencePct <= 0 || confidencePct >= 100) {
        throw UsageError("a confidence of {}% is out of range: give one above 0 and below 100", confidencePct);
    }
    return 1 - confidencePct / 100;
}

double welchMargin(const Summary& first, const Summary& second, double risk) {
    const auto firstCount = static_cast<double>(first.count);
    const auto secondCount = static_cast<double>(second.count);
    const double firstVariance = first.stddev * first.stddev / firstCount;
    const double variance = firstVariance + second.stddev * second.stddev / secondCount;
    if (variance == 0 || !known(variance)) {
        return knownOr(variance, missing);
    }
    const double share = firstVariance / variance;
    const double degreesOfFreedom =
        1 / (share * share / (firstCount - 1) + (1 - share) * (1 - share) / (secondCount - 1));
    return criticalT(degreesOfFreedom, risk) * std::sqrt(variance);
}

} // namespace

double criticalT(double degreesOfFreedom, double risk) {
    // Doubles are ample here, and long double is emulated on Arm.
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return quantile(complement(boost::math::students_t_distribution<double, Policy>(degreesOfFreedom), risk / 2));
}

Summary summarize(std::span<const double> values, double confidencePct) {
    const double risk = riskOf(confidencePct);
    std::vector<double> sorted(values.begin(), values.end());
    std::erase_if(sorted, [](double value) { return !known(value); });
    std::ranges::sort(sorted);
    Summary summary{.count = sorted.size()};
    if (sorted.empty()) {
        return summary;
    }
    const auto count = static_cast<double>(sorted.size());
    summary.min = sorted.front();
    summary.max = sorted.back();
    summary.median = sorted[(sorted.size() - 1) / 2] / 2 + sorted[sorted.size() / 2] / 2;
    // Summing distances from the median avoids rounding error, so equal values get a deviation of exactly 0.
    const double distances = totalOf(sorted, [&](double value) { return value - summary.median; });
    summary.mean = summary.median + distances / count;
    if (sorted.size() > 1) {
        const double squares =
            totalOf(sorted, [&](double value) { return (value - summary.mean) * (value - summary.mean); });
        summary.stddev = std::sqrt(squares / (count - 1));
        summary.margin = criticalT(count - 1, risk) * summary.stddev / std::sqrt(count);
    }
    return summary;
}

Difference welchDifference(std::span<const double> baseline, std::span<const double> other, double confidencePct,
                           std::size_t comparisons) {
    // Bonferroni's correction, which holds although the comparisons share their baseline.
    const double risk = riskOf(confidencePct) / static_cast<double>(std::max<std::size_t>(comparisons, 1));
    const Summary first = summarize(baseline);
    const Summary second = summarize(other);
    Difference result{.difference = second.mean - first.mean, .margin = welchMargin(first, second, risk)};
    if (first.mean > 0 && second.mean > 0) {
        result.ratio = second.mean / first.mean;
        Summary scaled = first;
        scaled.stddev *= result.ratio;
        result.ratioMargin = welchMargin(scaled, second, risk) / first.mean;
    }
    result.percent = knownOr(100 * result.difference / std::abs(first.mean), missing);
    result.percentMargin = knownOr(100 * result.margin / std::abs(first.mean), missing);
    result.significant = std::abs(result.difference) > result.margin;
    return result;
}

} // namespace turboscope
