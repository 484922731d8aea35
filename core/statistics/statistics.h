#pragma once

#include "base/missing.h"
#include "base/text.h"

#include <span>

namespace turboscope {

enum class Better { Unknown, Lower, Higher };

struct NumberSet {
    std::string name;
    std::vector<double> values;
    std::string unit;
    Better better = Better::Unknown;
    bool pluralName = false; ///< As "4 threads" is, so that a verdict says "are".
    Strings notes;           ///< What the user should know about the file that it came from.
};

/// A figure is `missing` if there are too few values for it.
struct Summary {
    std::size_t count = 0;
    double min = missing;
    double max = missing;
    double median = missing;
    double mean = missing;
    double stddev = missing;
    double margin = missing; ///< Half the width of the mean's confidence interval.
};

struct Difference {
    double difference = missing; ///< The other's mean minus the baseline's.
    double margin = missing;
    double percent = missing; ///< This and its margin are percentages of the baseline's mean.
    double percentMargin = missing;
    bool significant = false;
    /// The other's mean as a multiple of the baseline's. Its margin takes in the baseline's error, which it multiplies.
    double ratio = missing;
    double ratioMargin = missing;

    /// From three times on, a multiple reads better than a percentage.
    [[nodiscard]] bool readsAsMultiple() const { return ratio >= 3 && known(ratioMargin); }
};

/// The t that a share `risk` of Student's distribution lies beyond, both tails together. Infinite `degreesOfFreedom`
/// give the normal distribution.
double criticalT(double degreesOfFreedom, double risk);

Summary summarize(std::span<const double> values, double confidencePct = 95);

/// Welch's interval, widened so that the confidence holds for all `comparisons` together.
Difference welchDifference(std::span<const double> baseline, std::span<const double> other, double confidencePct = 95,
                           std::size_t comparisons = 1);

/// "faster" or "slower" where the set's unit measures speed; else "higher" or "lower".
std::string_view directionWord(const NumberSet& set, bool higher);
/// "2.7% ± 0.2%" or "45.0× ± 0.3×", without a sign.
std::string sizeOf(const Difference& difference, const std::string& unit);

/// "C2 is 2.7% ± 0.2% faster than C1", or "no difference found (within ±1.4%)".
std::string verdict(const NumberSet& baseline, const NumberSet& other, const Difference& difference);

} // namespace turboscope
