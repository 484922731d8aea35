#include "base/units.h"
#include "statistics/statistics.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// As many decimals as show `digits` significant digits of `value`.
int decimalsToShow(double value, int digits) {
    constexpr double mostDecimals = 9;
    return value > 0 ? static_cast<int>(std::clamp(digits - 1 - std::floor(std::log10(value)), 0.0, mostDecimals)) : 0;
}

/// A baseline of zero has no percentages.
bool hasPercentages(const Difference& difference) {
    return known(difference.percent) && known(difference.percentMargin);
}

bool isEnergyPerWork(const NumberSet& set) {
    return set.unit.starts_with("nJ/");
}

bool showsSpeed(const NumberSet& set) {
    return set.better != Better::Unknown && !isEnergyPerWork(set) && measuresSpeed(set.unit);
}

bool isFaster(const NumberSet& set, bool higher) {
    return higher == (set.better == Better::Higher);
}

std::string suffixOf(const Difference& difference, const std::string& unit) {
    if (hasPercentages(difference)) {
        return "%";
    }
    return unit.empty() ? "" : ' ' + unit;
}

/// Only a margin of zero reads as zero.
std::string marginText(double margin, int decimals) {
    return margin == 0 ? "0" : formatFixed(std::max(margin, std::pow(10.0, -decimals)), decimals);
}

std::string withItsMargin(double size, double margin, const std::string& suffix) {
    // A margin that is only rounding error must not stretch the figure to nine digits.
    const int most = decimalsToShow(size, 5);
    const int decimals = margin == 0 ? decimalsToShow(size, 3)
                                     : std::max(std::min(decimalsToShow(margin, 1), most), decimalsToShow(size, 2));
    return fmt::format("{0}{2} ± {1}{2}", formatFixed(size, decimals), marginText(margin, decimals), suffix);
}

/// "is 2.7% ± 0.2% faster than", or "takes 45.0× ± 0.3× as long as".
std::string claimFor(const NumberSet& set, const Difference& difference) {
    const std::string size = sizeOf(difference, set.unit);
    return difference.readsAsMultiple() ? claimOfMultiple(set, size)
                                        : fmt::format("{} {} {} than", set.pluralName ? "are" : "is", size,
                                                      directionWord(set, difference.difference > 0));
}

} // namespace

std::string claimOfMultiple(const NumberSet& set, const std::string& size) {
    const std::string_view is = set.pluralName ? "are" : "is";
    if (!showsSpeed(set)) {
        return fmt::format("{} {} as high as", is, size);
    }
    if (set.better == Better::Higher) {
        return fmt::format("{} {} as fast as", is, size);
    }
    return fmt::format("take{} {} as long as", set.pluralName ? "" : "s", size);
}

std::string_view directionWord(const NumberSet& set, bool higher) {
    if (isEnergyPerWork(set)) {
        return higher ? "higher in energy" : "lower in energy";
    }
    if (!showsSpeed(set)) {
        return higher ? "higher" : "lower";
    }
    return isFaster(set, higher) ? "faster" : "slower";
}

std::string sizeOf(const Difference& difference, const std::string& unit) {
    if (difference.readsAsMultiple()) {
        return withItsMargin(difference.ratio, difference.ratioMargin, "×");
    }
    const bool relative = hasPercentages(difference);
    return withItsMargin(std::abs(relative ? difference.percent : difference.difference),
                         relative ? difference.percentMargin : difference.margin, suffixOf(difference, unit));
}

std::string verdict(const NumberSet& baseline, const NumberSet& other, const Difference& difference) {
    if (!known(difference.margin)) {
        return "too few runs to compare";
    }
    if (!difference.significant) {
        const double margin = hasPercentages(difference) ? difference.percentMargin : difference.margin;
        return margin == 0
                   ? "no difference: every run gave the same value"
                   : fmt::format("no difference found (within ±{}{}{})", marginText(margin, decimalsToShow(margin, 2)),
                                 suffixOf(difference, other.unit),
                                 difference.marginIsRounding ? ", which is the last digit that was printed" : "");
    }
    return fmt::format("{} {} {}", printable(other.name), claimFor(other, difference), printable(baseline.name));
}

} // namespace turboscope
