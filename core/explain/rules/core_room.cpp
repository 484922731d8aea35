#include "explain/rules/core_room.h"

#include "base/lists.h"

namespace turboscope {

const ProgramUse* listedUse(const Sample& sample, ProgramId program) {
    return sample.programs ? sample.programs->find(program) : nullptr;
}

const ProgramUse* workingUse(const Sample& sample, ProgramId program) {
    const ProgramUse* use = listedUse(sample, program);
    return use != nullptr && 100 * runnableThreads(use->all, sample.programs->durationS) >= thinEvidenceBelowPct
               ? use
               : nullptr;
}

double runnableThreads(const RunTime& time, double durationS) {
    return durationS > 0 ? (time.runS + knownOr(time.waitS, 0)) / durationS : 0;
}

bool worksHard(const ProgramUse& program, double durationS) {
    return 100 * runnableThreads(program.busiest, durationS) >= busyFromPct || program.all.runS >= 2 * durationS;
}

double coreLoadPct(const Sample& sample, const CpuSet& threads) {
    return totalOf(threads, [&](int id) {
        const CpuSample* cpu = sample.find(id);
        return cpu != nullptr ? cpu->busyPct : missing;
    });
}

void RoomCounter::add(double coreLoadPct) {
    spareCores_ += coreLoadPct < busyFromPct ? 1 - coreLoadPct / 100 : 0;
    unreadCores_ += known(coreLoadPct) ? 0 : 1;
}

Room RoomCounter::room() const {
    const auto counted = [](double cores) { return 100 * cores >= 100 - workingFromPct ? cores : 0; };
    return {counted(spareCores_), counted(spareCores_ + unreadCores_)};
}

} // namespace turboscope
