#include "experiment/results/measured_turbo_limits.h"

#include "explain/explain.h"

namespace turboscope {
namespace {

/// Foreign load keeps more cores active than the configuration says, so clean runs count alone where there are any.
double typicalMhz(const Result& result, std::size_t configuration) {
    std::vector<double> all;
    std::vector<double> clean;
    for (const Run& run : result.runs) {
        if (run.configuration == configuration && run.round >= 0) {
            all.push_back(run.value);
            clean.push_back(run.disturbances.empty() ? run.value : missing);
        }
    }
    return knownOr(summarize(clean).median, summarize(all).median);
}

} // namespace

std::vector<TurboStep> measuredTurboLimitsOf(const Result& result) {
    const auto findings = explain(*result.machine, *result.settings, nullptr).findings;
    const bool heldDown =
        std::ranges::any_of(findings, [](const Finding& finding) { return finding.cause != unknownCause; });
    if (result.plan.view != View::Ladder || result.plan.measure != Measure::Clock || !result.complete() || heldDown) {
        return {};
    }
    std::vector<TurboStep> limits;
    const std::vector<Configuration> configurations = configurationsOf(result.plan);
    for (std::size_t index = 0; index < configurations.size(); ++index) {
        const Configuration& configuration = configurations[index];
        const auto cores = static_cast<int>(tryParseCpuList(configuration.level("cpus")).value_or(CpuSet()).size());
        if (configuration.levels.size() == 2 && configuration.level("workload") == "integer" &&
            cores > (limits.empty() ? 0 : limits.back().activeCores)) {
            // Fewer cores are never allowed less, so a rise is noise. To 25 MHz, the finest step that any CPU takes.
            const double mhz = 25 * std::round(typicalMhz(result, index) / 25);
            limits.push_back({cores, limits.empty() ? mhz : std::min(mhz, limits.back().mhz)});
        }
    }
    // Without the one-core step, they would understate max turbo.
    return limits.empty() || limits.front().activeCores == 1 ? limits : std::vector<TurboStep>();
}

} // namespace turboscope
