#include "machine/gpu_metrics.h"
#include "fuzz_target.h"

#include <cstdlib>

void turboscope::exercise(const std::string& input) {
    const GpuMetrics metrics = decodeGpuMetrics(input);
    const bool saysSomething = known(metrics.socketWatts) || known(metrics.hottestCoreC) ||
                               std::ranges::any_of(metrics.flags, known) || std::ranges::any_of(metrics.counts, known);
    const bool implausible = metrics.socketWatts <= 0 || metrics.socketWatts > 1000 || metrics.hottestCoreC > 150;
    if (metrics.valid() != describeFault(metrics).empty() || (saysSomething && !metrics.valid()) || implausible ||
        tableFromHex(tableToHex(input)) != input || 2 * tableFromHex(input).size() > input.size()) {
        std::abort();
    }
}
