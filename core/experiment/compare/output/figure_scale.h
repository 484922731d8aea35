#pragma once

#include "statistics/statistics.h"

namespace turboscope {

/// One figure with its own prefix: "1.21 G ops/s", "12.7 ms".
std::string formatFigure(double value, const std::string& unit);

/// One prefix and one count of decimals for all figures of a column or an axis.
class FigureScale {
public:
    FigureScale() = default;
    /// The smallest mean keeps `digits` significant digits, and more where its margin is finer than that.
    FigureScale(const std::string& unit, const std::vector<Summary>& figures, int digits = 4);

    /// With the prefix: "ms", "M ops/s".
    [[nodiscard]] const std::string& unit() const { return unit_; }
    [[nodiscard]] double divisor() const { return divisor_; }
    /// Without the unit. "-" for an unknown value.
    [[nodiscard]] std::string format(double value) const;

private:
    std::string unit_;
    double divisor_ = 1;
    std::optional<int> decimals_; ///< Nothing where the figures need an exponent.
};

/// "2.66×", and with more digits near 1 or 0.
std::string formatRatio(double ratio);
/// "-2.2%" or "45.0×", with " ±0.2" if `withMargin`, and " *" if it is significant; or "2.66× untested". Empty where it
/// is unknown.
std::string formatChange(const Difference& change, int decimals, bool withMargin = true);
/// Never rounded down to zero.
std::string formatMargin(double margin, int decimals);

} // namespace turboscope
