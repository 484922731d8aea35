#pragma once

#include "base/cpu_set.h"
#include "base/missing.h"
#include "helper/wake_cause.h"

#include <map>
#include <memory>
#include <span>
#include <vector>

namespace turboscope {

enum class WakerMethod {
    Trace,  ///< Each wake-up was seen, through the kernel's tracepoints.
    Counts, ///< An estimate from the counts of interrupts and of each thread's sleeps.
};
inline constexpr EnumNames<WakerMethod, 2> wakerMethodNames{{"trace", "counts"}};

struct Waker {
    WakeCause cause;
    double perS = 0;
};

/// The sleeps in one idle state.
struct StateSleeps {
    std::string state;
    double targetUs = missing; ///< A shorter sleep in this state costs more than it saves.
    double perS = 0;
    double meanUs = missing;
    double longEnoughPct = missing; ///< Of all the CPU's sleeps, those that lasted for this state's target.
};

struct CpuWakers {
    int cpu = 0;
    double wakeUpsPerS = missing;
    std::vector<Waker> causes;       ///< Busiest first.
    std::vector<StateSleeps> sleeps; ///< Shallow first.
    double lostEvents = 0;           ///< If above 0, the rates are too low.
};

/// The process that a thread belongs to. Its name is untrusted text.
struct Program {
    std::string name;
    int pid = 0;
};

/// What ended each CPU's sleeps over some seconds.
struct Wakers {
    WakerMethod method = WakerMethod::Counts;
    double durationS = 0;
    std::vector<CpuWakers> cpus; ///< Rising by number.
    /// By WakeCause::pid. A task that is not listed stands for itself, as a program's first thread does.
    std::map<int, Program> programs;

    /// Its pid is 0 for a cause that is no task.
    [[nodiscard]] Program programOf(const WakeCause& cause) const;
};

using WakersPtr = std::shared_ptr<const Wakers>;

/// The ids of the tasks that are among the causes.
std::set<int> listedTasks(const Wakers& wakers);

/// Joins equal causes and sorts them. Past the `most` busiest, the rest become one of kind Other.
void rankCauses(std::vector<Waker>& causes, std::size_t most);
/// How many causes a sample keeps for each CPU, so that history stays small.
std::size_t causesKeptInSamples(std::size_t cpuCount);

/// The mean over time of those parts that have the last one's method, as estimates must not blend with a trace. Null
/// if there are no parts.
WakersPtr mergeWakers(std::span<const WakersPtr> parts, std::size_t mostCauses);
/// Several CPUs as one.
CpuWakers sumOfWakers(const Wakers& wakers, const CpuScope& cpus, std::size_t mostCauses);

} // namespace turboscope
