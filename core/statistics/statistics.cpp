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

double marginOfMean(const Summary& summary, double risk) {
    const auto count = static_cast<double>(summary.count);
    return summary.count > 1 ? criticalT(count - 1, risk) * summary.stddev / std::sqrt(count) : missing;
}

/// An unknown margin stays unknown.
double widenedTo(double margin, double least) {
    return margin < least ? least : margin;
}

} // namespace

void NumberSet::multiplyBy(double factor) {
    for (double& value : values) {
        value *= factor;
    }
    step *= factor;
    if (stated) {
        for (const auto figure : {&Summary::min, &Summary::max, &Summary::median, &Summary::mean, &Summary::stddev}) {
            *stated.*figure *= factor;
        }
    }
}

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
        summary.margin = marginOfMean(summary, risk);
    }
    return summary;
}

Summary summarizeSet(const NumberSet& set, double confidencePct) {
    Summary summary = set.stated ? *set.stated : summarize(set.values, confidencePct);
    // Runs that scatter over several steps average their rounding away. A stated mean is rounded itself.
    const bool coarse = set.stated || summary.max - summary.min < 1.5 * set.step;
    summary.rounding = coarse ? set.step / 2 : 0;
    summary.margin = widenedTo(marginOfMean(summary, riskOf(confidencePct)), summary.rounding);
    return summary;
}

bool isWithinRounding(const Summary& first, const Summary& second) {
    // In binary, a difference of exactly one step can come out just above the step.
    return std::abs(second.mean - first.mean) < (first.rounding + second.rounding) * (1 + 1e-4);
}

Difference welchDifference(std::span<const double> baseline, std::span<const double> other, double confidencePct,
                           std::size_t comparisons) {
    return welchDifference(summarize(baseline), summarize(other), confidencePct, comparisons);
}

Difference welchDifference(const Summary& baseline, const Summary& other, double confidencePct,
                           std::size_t comparisons) {
    // Bonferroni's correction, which holds although the comparisons share their baseline.
    const double risk = riskOf(confidencePct) / static_cast<double>(std::max<std::size_t>(comparisons, 1));
    const double rounding = baseline.rounding + other.rounding;
    const double chance = welchMargin(baseline, other, risk);
    Difference result{.difference = other.mean - baseline.mean,
                      .margin = widenedTo(chance, rounding),
                      .marginIsRounding = chance < rounding};
    if (baseline.mean > 0 && other.mean > 0) {
        result.ratio = other.mean / baseline.mean;
        Summary scaled = baseline;
        scaled.stddev *= result.ratio;
        result.ratioMargin =
            widenedTo(welchMargin(scaled, other, risk), result.ratio * baseline.rounding + other.rounding) /
            baseline.mean;
    }
    result.percent = knownOr(100 * result.difference / std::abs(baseline.mean), missing);
    result.percentMargin = knownOr(100 * result.margin / std::abs(baseline.mean), missing);
    result.significant = std::abs(result.difference) > result.margin && !isWithinRounding(baseline, other);
    return result;
}

} // namespace turboscope
