#pragma once

#include "base/missing.h"
#include "base/text.h"

#include <span>

namespace turboscope {

enum class Better { Unknown, Lower, Higher };

/// A figure is `missing` if there are too few values for it.
struct Summary {
    std::size_t count = 0;
    double min = missing;
    double max = missing;
    double median = missing;
    double mean = missing;
    double stddev = missing;
    double margin = missing; ///< Half the width of the mean's confidence interval.
    double rounding = 0;     ///< How far the mean may be off because the figures were printed with few digits.
};

struct NumberSet {
    std::string name;
    std::vector<double> values;
    std::string unit;
    Better better = Better::Unknown;
    bool pluralName = false; ///< As "4 threads" is, so that a verdict says "are".
    Strings notes;           ///< What the user should know about the file that it came from.
    double step = 0;         ///< What the last printed digit of a value is worth. 0 for exact values.
    /// In place of `values`, from a program that prints no single runs.
    std::optional<Summary> stated;
    /// What it counts, where the unit does not say. Sets that differ in this are not compared.
    std::string counted;
    /// The two halves of its name, where a file's headings divide a benchmark's runs. Else empty.
    std::string benchmark;
    std::string part;

    void multiplyBy(double factor);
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
    bool marginIsRounding = false; ///< The last printed digit says more of the doubt than the spread of the runs.

    /// Both means are known, but one is of a single run.
    [[nodiscard]] bool isUntested() const { return known(difference) && !known(margin); }
    /// From three times on, a multiple reads better than a percentage.
    [[nodiscard]] bool readsAsMultiple() const { return ratio >= 3 && known(ratioMargin); }
};

/// The t that a share `risk` of Student's distribution lies beyond, both tails together. Infinite `degreesOfFreedom`
/// give the normal distribution.
double criticalT(double degreesOfFreedom, double risk);

Summary summarize(std::span<const double> values, double confidencePct = 95);
/// Also knows what the set states, and its rounding.
Summary summarizeSet(const NumberSet& set, double confidencePct = 95);

/// Whether the last printed digits can account for all that lies between the two means.
bool isWithinRounding(const Summary& first, const Summary& second);

/// Welch's interval, widened so that the confidence holds for all `comparisons` together.
Difference welchDifference(std::span<const double> baseline, std::span<const double> other, double confidencePct = 95,
                           std::size_t comparisons = 1);
/// The margin is at least what rounding can account for.
Difference welchDifference(const Summary& baseline, const Summary& other, double confidencePct = 95,
                           std::size_t comparisons = 1);

/// "faster" or "slower" where the set's unit measures speed; else "higher" or "lower".
std::string_view directionWord(const NumberSet& set, bool higher);
/// "2.7% ± 0.2%" or "45.0× ± 0.3×", without a sign.
std::string sizeOf(const Difference& difference, const std::string& unit);

/// "takes 2.66× as long as" or "is 1.86× as fast as", for a `size` such as "2.66×".
std::string claimOfMultiple(const NumberSet& set, const std::string& size);

/// "C2 is 2.7% ± 0.2% faster than C1", or "no difference found (within ±1.4%)".
std::string verdict(const NumberSet& baseline, const NumberSet& other, const Difference& difference);

} // namespace turboscope
