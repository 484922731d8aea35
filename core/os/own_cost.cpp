#include "os/own_cost.h"

#include <sys/resource.h>

#include <ctime>

namespace turboscope {
namespace {

Cost costOf(clockid_t clock, int who) {
    timespec time{};
    clock_gettime(clock, &time);
    rusage usage{};
    getrusage(who, &usage);
    return {static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec),
            static_cast<double>(usage.ru_nvcsw)};
}

} // namespace

Cost threadCost() {
    return costOf(CLOCK_THREAD_CPUTIME_ID, RUSAGE_THREAD);
}

Cost processCost() {
    return costOf(CLOCK_PROCESS_CPUTIME_ID, RUSAGE_SELF);
}

} // namespace turboscope
