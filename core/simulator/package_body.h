#pragma once

#include "base/missing.h"

namespace turboscope {

/// What a simulated package remembers of the power that it drew: a running average for its limits, and heat.
class PackageBody {
public:
    struct Build {
        double idleW;
        double shortTermW; ///< `missing` where the one limit holds at once.
        double averagingS; ///< The time constant of the long-term limit.
        double throttleC;
        double ambientC;
        double dieCPerW;  ///< From the die to the heat sink, which takes a second or two.
        double sinkCPerW; ///< From there to the air.
        double sinkS;     ///< The time constant of the heat sink.
    };
    enum class Bound { None, ShortTerm, LongTerm, Heat };
    struct Budget {
        double watts;
        Bound by;
    };

    /// Budgets hold for this long, so a package must be run in such steps.
    static constexpr double stepS = 0.25;

    /// As after a long idle time, in which it has used so much energy.
    explicit PackageBody(const Build& build, double joules = 0);

    /// Ends a step. `joules` is all the energy since the start.
    void settle(double joules);
    /// What the package may draw in the next step. Either limit may be `missing`.
    [[nodiscard]] Budget budget(double longTermW, double shortTermW) const;
    [[nodiscard]] double dieC() const { return dieC_; }

private:
    Build build_;
    double joules_;
    double averageW_;
    double sinkC_;
    double dieC_;
};

} // namespace turboscope
