#include "explain/headline.h"

#include "explain/rules/situation.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"

namespace turboscope {

double headlineClockMhz(const Explanation& explanation) {
    return explanation.activity == Activity::Busy ? explanation.clockMhz : meanOverAll(explanation.judged).busyMhz;
}

double headlineClockMhz(const Machine& machine, const Settings& settings, const Sample& sample) {
    return knownOr(Situation(machine, settings, &sample).clockMhz, meanOverAll(sample).busyMhz);
}

std::optional<int> headlineActiveCores(const Machine& machine, const std::vector<CpuSet>& cores,
                                       const Explanation& explanation) {
    const Sample& sample = explanation.judged;
    if (sample.cpus.empty() || sample.gap || explanation.activity == Activity::LoadUnknown) {
        return std::nullopt;
    }
    return countActiveCores(machine, sample, cores);
}

} // namespace turboscope
