#pragma once

#include "samples/sample.h"

// How much a program asks of the cores, and how much room they have.
namespace turboscope {

/// Null unless the sample lists the program.
const ProgramUse* listedUse(const Sample& sample, ProgramId program);
/// Null unless the program ran or waited for a notable part of the sample.
const ProgramUse* workingUse(const Sample& sample, ProgramId program);

/// The mean number of threads that ran or waited for a CPU. Waiting that was not read is left out.
double runnableThreads(const RunTime& time, double durationS);

/// Whether a thread of it is busy, or many together do the work of two. Lighter work belongs on slow cores.
bool worksHard(const ProgramUse& program, double durationS);

/// The sum over the core's CPUs, since they may have worked in turns. `missing` unless each was read.
double coreLoadPct(const Sample& sample, const CpuSet& threads);

/// For how many more busy threads some cores have room. Room for much less than one counts as none.
struct Room {
    double least = 0; ///< By the loads that were read.
    double most = 0;  ///< If the other cores idled.
};

class RoomCounter {
public:
    void add(double coreLoadPct);
    [[nodiscard]] Room room() const;

private:
    double spareCores_ = 0;
    double unreadCores_ = 0;
};

} // namespace turboscope
