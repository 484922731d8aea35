#pragma once

#include "base/cpu_set.h"
#include "os/tasks.h"

#include <memory>
#include <span>
#include <vector>

// Which programs ran, and where. A program is a process. Its name, like a thread's, is untrusted text.

namespace turboscope {

/// With fewer looks than this, shares of CPUs are too unsure for a finding.
inline constexpr double fewestSureLooks = 50;

struct CpuTime {
    int cpu = 0;
    float runS = 0;
    float mhz = missing; ///< The CPU's clock while busy in those intervals, whoever kept it busy.
};

/// How a program, or one thread, spent some time.
struct RunTime {
    double runS = 0;           ///< Exact. Threads that ended on the way may make it more than the sum of `cpus`.
    double waitS = missing;    ///< For a CPU. FreeBSD does not count it.
    std::vector<CpuTime> cpus; ///< Rising by number.
    /// The OS tells only a thread's last CPU, so all its time since the look before is credited to that. This is the
    /// sum of the squares of such times, without those in which the thread is known to have stayed where it was.
    double guessedS2 = 0;
    /// Where the threads that worked may run, at the end of the time. Nothing where that was not read.
    std::optional<CpuScope> allowed;

    /// The time on these CPUs, and its share of the time on all; `missing` if no time was placed.
    [[nodiscard]] double secondsOn(const CpuScope& some) const;
    [[nodiscard]] double pctOn(const CpuScope& some) const;
    /// An estimate: the mean of the CPUs' clocks, weighted by the time on each.
    [[nodiscard]] double busyMhz(const CpuScope& some = CpuScope::all()) const;
    /// Of the time in which it wanted a CPU.
    [[nodiscard]] double waitPct() const;
    /// How many equally weighty looks the shares are worth; infinite where they are exact.
    [[nodiscard]] double looks() const;
    [[nodiscard]] bool sure() const { return looks() >= fewestSureLooks; }
    void add(const RunTime& later);
};

/// Ids are used again, so a process is known by its start as well.
struct ProgramId {
    int pid = 0;
    std::uint64_t start = 0;
    auto operator<=>(const ProgramId&) const = default;
};

struct ProgramUse {
    ProgramId id;
    std::string name; ///< Empty where names are hidden.
    int threads = 0;
    /// The mean number of its threads that ran or waited is (runS + waitS) over the duration.
    RunTime all;
    /// The thread that ran most in each interval, which is the same one for as long as no other clearly overtakes it.
    RunTime busiest;
    std::string busiestName;

    /// Its printable name, or "process 4242" where that is hidden.
    [[nodiscard]] std::string label() const;
};

struct Programs {
    double durationS = 0;
    double busyS = missing;           ///< Of all CPUs together.
    std::vector<ProgramUse> programs; ///< Busiest first.
    HiddenTasks hidden = HiddenTasks::None;

    /// In percent of one CPU.
    [[nodiscard]] double cpuPct(const RunTime& time) const { return 100 * time.runS / durationS; }
    /// The busy time that no listed program accounts for: short-lived and hidden programs, interrupts, and the rest.
    [[nodiscard]] double otherPct() const;
    /// Null if it is not listed.
    [[nodiscard]] const ProgramUse* find(ProgramId id) const;
    /// The program that ran most on these CPUs, if that was for at least `leastPct` of the time; else null.
    [[nodiscard]] const ProgramUse* busiestOn(const CpuSet& cpus, double leastPct) const;
};
using ProgramsPtr = std::shared_ptr<const Programs>;

/// How many programs a sample keeps, besides the busiest of each working CPU, so that history stays small.
inline constexpr std::size_t programsKeptInSamples = 8;
inline constexpr std::size_t everyProgram = SIZE_MAX;

/// Sorts them, and keeps the `most` busiest, the busiest of each working CPU, and those that are `wanted`.
void rankPrograms(Programs& programs, std::size_t most, std::span<const int> wanted = {});

/// The sum over time, of parts that are in order of time. Null if there are none.
ProgramsPtr mergePrograms(std::span<const ProgramsPtr> parts, std::size_t most = everyProgram);

/// The labels of the programs that did most of the work, busiest first. Processes of one name count as one, as a
/// build's compilers should. Empty if nothing that is listed did much.
Strings leadingPrograms(const Programs& programs, std::size_t most = 2);

} // namespace turboscope
