#include "experiment/results/measured_turbo_limits.h"

#include "base/quantities.h"
#include "explain/explain.h"
#include "machine/measured_ladder.h"

namespace turboscope {
namespace {

/// Foreign load keeps more cores active than the configuration says, so only undisturbed runs count.
double undisturbedMhz(const Result& result, std::size_t configuration) {
    std::vector<double> clocks;
    for (const Run& run : result.runs) {
        if (run.configuration == configuration && run.round >= 0 && run.disturbances.empty()) {
            clocks.push_back(run.value);
        }
    }
    return summarize(clocks).median;
}

/// Whether each CPU is another core of the fastest kind, and all are in one package.
bool isStepOfLadder(const Machine& machine, const CpuSet& cpus) {
    CpuSet cores;
    return !cpus.empty() && std::ranges::all_of(cpus, [&](int id) {
        const Cpu* cpu = machine.find(id);
        return cpu != nullptr && cpu->kind == 0 && cpu->package == machine.find(*cpus.begin())->package &&
               cores.insert(cpu->firstSibling < 0 ? id : cpu->firstSibling).second;
    });
}

} // namespace

MeasuredTurboLimits measuredTurboLimitsOf(const Result& result) {
    if (result.plan.view != View::Ladder || result.plan.measure != Measure::Clock || !result.complete()) {
        return {{}, "the experiment did not measure them all"};
    }
    if (std::ranges::any_of(explain(*result.machine, *result.settings, nullptr).findings,
                            [](const Finding& finding) { return finding.cause != unknownCause; })) {
        return {{}, "a setting held the clock down (see explain)"};
    }
    std::vector<TurboStep> steps;
    const std::vector<Configuration> configurations = configurationsOf(result.plan);
    for (std::size_t index = 0; index < configurations.size(); ++index) {
        const Configuration& configuration = configurations[index];
        const CpuSet cpus = tryParseCpuList(configuration.level("cpus")).value_or(CpuSet());
        const auto cores = static_cast<int>(cpus.size());
        if (configuration.levels.size() == 2 && configuration.level("workload") == "integer" &&
            isStepOfLadder(*result.machine, cpus) && cores > (steps.empty() ? 0 : steps.back().activeCores)) {
            // To 25 MHz, the finest step that any CPU takes.
            const double mhz = 25 * std::round(undisturbedMhz(result, index) / 25);
            if (!known(mhz)) {
                return {{}, fmt::format("every run with {} busy was disturbed", countOf(cpus.size(), "core"))};
            }
            // Fewer cores are never allowed less, so a rise is noise.
            steps.push_back({cores, steps.empty() ? mhz : std::min(mhz, steps.back().mhz)});
        }
    }
    const std::string fault = faultOfMeasuredLadder(result.machine->kinds.front(), steps);
    return {fault.empty() ? steps : std::vector<TurboStep>(), fault};
}

} // namespace turboscope
