#include "picture/clock_scale.h"

#include "base/lists.h"
#include "machine/summary.h"
#include "state/qt_text.h"

namespace turboscope {
namespace {

QString levelLabel(const Machine& machine, std::size_t kind, double mhz, const QString& what) {
    const QString prefix = machine.kinds.size() > 1 ? qs(corePrefix(machine, kind)) : "GHz";
    return QString("%1 %2, %3").arg(inGigahertz(mhz), prefix, what);
}

/// The top and the all-core step go to `main`, and those between them to `lesser`.
void addTurboLevels(const Machine& machine, std::size_t index, std::vector<ClockLevel>& main,
                    std::vector<ClockLevel>& lesser) {
    const CoreKind& kind = machine.kinds[index];
    const std::vector<TurboStep> steps = distinctSteps(machine, index);
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const bool last = i + 1 == steps.size();
        QString cores = qs(stepCores(steps, i));
        if (last && !kind.ladderMeasured) {
            cores = i == 0 ? "max" : "all cores";
        }
        (i == 0 || last ? main : lesser)
            .push_back({steps[i].mhz, levelLabel(machine, index, steps[i].mhz, cores), index, i > 0});
    }
    if ((steps.empty() || kind.ladderMeasured) && known(kind.turboMhz)) {
        const char* name = kind.topIsRated ? "rated" : "max";
        main.push_back({kind.turboMhz,
                        levelLabel(machine, index, kind.turboMhz, kind.topIsEstimate() ? "estimate" : name), index});
    }
}

} // namespace

QString inGigahertz(double mhz, int decimals) {
    return QString::number(mhz / 1000, 'f', decimals);
}

std::vector<ClockLevel> clockLevelsOf(const Machine& machine) {
    std::vector<ClockLevel> levels;
    std::vector<ClockLevel> lesser;
    for (std::size_t kind = 0; kind < machine.kinds.size(); ++kind) {
        addTurboLevels(machine, kind, levels, lesser);
        if (const double baseMhz = machine.kinds[kind].baseMhz; known(baseMhz)) {
            levels.push_back({baseMhz, levelLabel(machine, kind, baseMhz, "base"), std::nullopt, kind > 0});
        }
    }
    append(levels, lesser);
    return levels;
}

ClockScale clockScaleOf(const PictureData& data, const std::vector<ClockLevel>& levels) {
    double lowMhz = data.machine->kinds.front().baseMhz;
    double highMhz = std::fmax(data.highest(&Column::highestMhz), data.highest(&Column::meanMhz));
    highMhz = data.options.figure == ClockFigure::Busy ? std::fmax(highMhz, data.highest(&Column::peakMhz)) : highMhz;
    for (const ClockLevel& level : levels) {
        highMhz = std::fmax(highMhz, level.mhz);
        lowMhz = level.kind ? std::fmin(lowMhz, level.mhz) : lowMhz;
    }
    const double turboFromMhz = lowMhz;
    std::vector<double> idleMhz;
    for (const ColumnPtr& column : data.columns) {
        lowMhz = std::fmin(lowMhz, column->lowestWorkingMhz);
        if (!column->anyBusy && known(column->meanMhz)) {
            idleMhz.push_back(column->meanMhz);
        }
    }
    const double lowestIdleMhz = idleMhz.empty() ? missing : std::ranges::min(idleMhz);
    const bool mostlyIdle = 3 * idleMhz.size() > 2 * data.columns.size();
    lowMhz = mostlyIdle ? std::fmin(lowMhz, lowestIdleMhz) : lowMhz;
    lowMhz = data.options.magnifyTurbo ? knownOr(turboFromMhz, lowMhz) : lowMhz;
    highMhz = knownOr(highMhz, 3000);
    lowMhz = std::min(knownOr(lowMhz, 1000), highMhz - 200); // A narrower range would magnify the noise.
    // In coarse steps, so that the scale does not twitch with each sample.
    const double stepMhz = highMhz - lowMhz > 1200 ? 500 : 100;
    const ClockRange range{std::max(stepMhz * std::floor(lowMhz / stepMhz - 0.15), 0.0),
                           100 * std::ceil(highMhz / 100 + 0.3)};
    return {range, mostlyIdle, mostlyIdle || lowestIdleMhz >= range.lowMhz};
}

} // namespace turboscope
