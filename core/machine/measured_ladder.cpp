#include "machine/measured_ladder.h"

#include "base/quantities.h"

#include <utility>

namespace turboscope {

std::string faultOfMeasuredLadder(const CoreKind& kind, const std::vector<TurboStep>& steps) {
    if (steps.empty() || steps.front().activeCores != 1) {
        return "the one-core step is missing";
    }
    const double firstMhz = steps.front().mhz;
    // Often only the best core reaches the top, and the kernel's estimate of that can be a sixth too high.
    const bool estimated = kind.maxIsEstimate && !kind.topIsRated;
    if (firstMhz < (estimated ? 0.83 : 0.95) * kind.turboMhz) {
        return fmt::format("one core reached only {} of {}{}", formatClock(firstMhz), estimated ? "an estimated " : "",
                           formatClock(kind.turboMhz));
    }
    for (const TurboStep& step : steps) {
        // No turbo limit is as low as the base clock, and none takes much for a second core.
        if (step.mhz <= 1.01 * kind.baseMhz || step.mhz < (step.activeCores == 2 ? 0.85 : 0.65) * firstMhz) {
            return fmt::format("{} with {} busy is too low for a turbo limit", formatClock(step.mhz),
                               countOf(step.activeCores, "core"));
        }
    }
    return "";
}

void adoptMeasuredLadder(Machine& machine, const std::vector<TurboStep>& steps) {
    CoreKind& kind = machine.kinds.front();
    if (kind.ladder.empty() && machine.turbo != TurboSupport::Absent && faultOfMeasuredLadder(kind, steps).empty()) {
        kind.ladder = steps;
        kind.ladderMeasured = true;
    }
}

void restoreListedTop(Machine& machine) {
    CoreKind& kind = machine.kinds.front();
    if (!kind.ladderMeasured || kind.maxOrigin != "the measured turbo limits") {
        return;
    }
    kind.maxMhz = maxOf(machine.cpus, [](const Cpu& cpu) { return cpu.kind == 0 ? cpu.maxMhz : missing; });
    kind.turboMhz = kind.maxMhz > kind.baseMhz + 1.5 ? kind.maxMhz : missing;
    kind.maxOrigin = known(kind.maxMhz) ? "the kernel" : "";
    kind.ladderMeasured = false;
    adoptMeasuredLadder(machine, std::exchange(kind.ladder, {}));
}

} // namespace turboscope
