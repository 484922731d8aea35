#include "experiment/compare/output/figure_scale.h"

#include "base/quantities.h"
#include "workloads/workloads.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// A user's unit may have a prefix of its own.
bool takesPrefix(const std::string& unit) {
    return unit == "s" || unit.ends_with("/J") ||
           (unit != "x" &&
            std::ranges::any_of(builtInWorkloads(), [&](const Workload& each) { return each.unit == unit; }));
}

int leadingPlace(double value) {
    return static_cast<int>(std::floor(std::log10(value)));
}

} // namespace

std::string formatFigure(double value, const std::string& unit) {
    if (unit == "MHz") {
        return known(value) ? formatFixed(value, 0) + " MHz" : "-";
    }
    if (unit == "J" || unit.starts_with("nJ/")) {
        return known(value) ? fmt::format("{:.4g} {}", value, unit) : "-";
    }
    if (unit == "x") {
        return known(value) ? fmt::format("{:.4g} ×", value) : "-";
    }
    return takesPrefix(unit) || !known(value) ? formatQuantity(value, unit)
                                              : std::string(trim(fmt::format("{:.7g} {}", value, unit)));
}

FigureScale::FigureScale(const std::string& unit, const std::vector<Summary>& figures, int digits)
    : unit_(unit == "x" ? "×" : unit), decimals_(0) {
    double least = missing;
    double most = missing;
    double finestMargin = missing;
    for (const Summary& figure : figures) {
        least = std::fmin(least, figure.mean == 0 ? missing : std::abs(figure.mean));
        most = std::fmax(most, std::abs(figure.mean));
        finestMargin = std::fmin(finestMargin, figure.margin > 0 ? figure.margin : missing);
    }
    if (!known(least) || !known(most)) {
        return;
    }
    if (takesPrefix(unit)) {
        const bool time = unit == "s";
        // Of 0.9 s and 20 s, the larger decides.
        const int thousands = static_cast<int>(std::floor(std::log10(time ? std::min(most, 10 * least) : least) / 3));
        const int step = time ? std::clamp(thousands, -3, 0) : std::clamp(thousands, 0, 4);
        divisor_ = std::pow(1000, step);
        unit_ = prefixedUnit(unit, step);
    }
    constexpr int mostDigits = 6;
    int decimals = digits - 1 - leadingPlace(least / divisor_);
    if (digits >= 4 && known(finestMargin)) {
        decimals = std::max(
            decimals, std::min(-leadingPlace(finestMargin / divisor_), mostDigits - 1 - leadingPlace(most / divisor_)));
    }
    decimals = unit == "MHz" ? 0 : std::max(decimals, unit_ == "s" ? 2 : 0);
    decimals_ = decimals > 9 || most / divisor_ > 1e12 ? std::nullopt : std::optional(decimals);
}

std::string FigureScale::format(double value) const {
    return decimals_ || !known(value) ? formatFixed(value / divisor_, decimals_.value_or(0))
                                      : fmt::format("{:.4e}", value / divisor_);
}

std::string formatMargin(double margin, int decimals) {
    const double scale = std::pow(10, decimals);
    return "±" + formatFixed(margin > 0 ? std::max(margin, 1 / scale) : 0, decimals);
}

std::string formatRatio(double ratio) {
    return ratio < 0.1 ? fmt::format("{:.2g}×", ratio) : fmt::format("{:.{}f}×", ratio, ratio < 1.1 ? 3 : 2);
}

std::string formatChange(const Difference& change, int decimals, bool withMargin) {
    if (change.isUntested()) {
        return (known(change.ratio) ? formatRatio(change.ratio) : fmt::format("{:+.3g}", change.difference)) +
               " untested";
    }
    const char* star = change.significant ? " *" : "";
    if (!known(change.percent + change.percentMargin)) {
        return known(change.margin) ? fmt::format("{:+.3g} ±{:.2g}{}", change.difference, change.margin, star) : "";
    }
    if (change.readsAsMultiple()) {
        return fmt::format("{}× {}{}", formatFixed(change.ratio, decimals), formatMargin(change.ratioMargin, decimals),
                           star);
    }
    const double scale = std::pow(10, decimals);
    const double percent = std::round(change.percent * scale) / scale;
    // Zero has no sign.
    const std::string size = percent == 0 ? ' ' + formatFixed(0, decimals) : fmt::format("{:+.{}f}", percent, decimals);
    return fmt::format("{}%{}{}", size, withMargin ? ' ' + formatMargin(change.percentMargin, decimals) : "", star);
}

} // namespace turboscope
