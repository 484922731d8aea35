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

std::string suffixOf(const Difference& difference, const std::string& unit) {
    return hasPercentages(difference) ? "%" : unit.empty() ? "" : ' ' + unit;
}

} // namespace

std::string_view directionWord(const NumberSet& set, bool higher) {
    if (set.unit.starts_with("nJ/")) {
        return higher ? "higher in energy" : "lower in energy";
    }
    if (set.better == Better::Unknown || !measuresSpeed(set.unit)) {
        return higher ? "higher" : "lower";
    }
    return higher == (set.better == Better::Higher) ? "faster" : "slower";
}

std::string sizeOf(const Difference& difference, const std::string& unit) {
    const bool multiple = difference.readsAsMultiple();
    const bool relative = hasPercentages(difference);
    const double size = std::abs(multiple ? difference.ratio : relative ? difference.percent : difference.difference);
    const double margin = multiple ? difference.ratioMargin : relative ? difference.percentMargin : difference.margin;
    // A margin that is only rounding error must not stretch the figure to nine digits.
    const int decimals =
        std::max(std::min(decimalsToShow(margin, 1), decimalsToShow(size, 5)), decimalsToShow(size, 2));
    return fmt::format("{0}{2} ± {1}{2}", formatFixed(size, decimals), formatFixed(margin, decimals),
                       multiple ? "×" : suffixOf(difference, unit));
}

std::string verdict(const NumberSet& baseline, const NumberSet& other, const Difference& difference) {
    if (!known(difference.margin)) {
        return "too few runs to compare";
    }
    if (!difference.significant) {
        const double margin = hasPercentages(difference) ? difference.percentMargin : difference.margin;
        return margin == 0
                   ? "no difference: every run gave the same value"
                   : fmt::format("no difference found (within ±{}{})", formatFixed(margin, decimalsToShow(margin, 2)),
                                 suffixOf(difference, other.unit));
    }
    const std::string_view direction = directionWord(other, difference.difference > 0);
    const std::string size = sizeOf(difference, other.unit);
    const std::string_view is = other.pluralName ? "are" : "is";
    const std::string claim = !difference.readsAsMultiple() ? fmt::format("{} {} {} than", is, size, direction)
                              : direction == "slower"
                                  ? fmt::format("take{} {} as long as", other.pluralName ? "" : "s", size)
                                  : fmt::format("{} {} as {} as", is, size, direction == "faster" ? "fast" : "high");
    return fmt::format("{} {} {}", printable(other.name), claim, printable(baseline.name));
}

} // namespace turboscope
