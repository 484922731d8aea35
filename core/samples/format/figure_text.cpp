#include "samples/format/figure_text.h"

#include <fmt/format.h>

namespace turboscope {

std::string formatFigure(Unit unit, double value) {
    const bool whole = unit == Unit::Mhz || unit == Unit::Celsius || value >= 100;
    return known(value) ? formatFixed(value, whole ? 0 : 1).append(unitSuffixes.of(unit)) : "-";
}

Strings describeCpuFigures(std::span<const CpuSample> cpus) {
    Strings lines;
    for (const CpuFigure& figure : cpuFigures) {
        Strings values;
        bool shown = false;
        for (const CpuSample& cpu : cpus) {
            shown = shown || worthShowing(figure, cpu.*figure.value);
            values.push_back(formatFigure(figure.unit, cpu.*figure.value));
        }
        if (figure.perCore) {
            values.erase(std::unique(values.begin(), values.end()), values.end());
        }
        if (shown) {
            lines.push_back(fmt::format("{}: {}", figure.title, join(values, ", ")));
        }
    }
    return lines;
}

Strings describePackageFigures(const PackageSample& package) {
    Strings phrases;
    for (const PackageFigure& figure : packageFigures) {
        if (worthShowing(figure, package.*figure.value)) {
            phrases.push_back(fmt::format("{} {}", figure.title, formatFigure(figure.unit, package.*figure.value)));
        }
    }
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        if (package.reachedPct[i] >= 0.05) {
            phrases.push_back(fmt::format("PC{} {:.1f}%", reachedPackageStates[i], package.reachedPct[i]));
        }
    }
    return phrases;
}

} // namespace turboscope
