#pragma once

#include "samples/programs.h"

#include <map>

namespace turboscope {

struct ThreadTally {
    std::string name;
    RunTime time;

    /// Credits the time since the last look to the CPU on which the thread is seen now.
    void credit(double runS, double waitS, int cpu, bool stayedThere) {
        time.add({.runS = runS,
                  .waitS = waitS,
                  .cpus = cpu >= 0 && cpu < maxCpus ? std::vector<CpuTime>{{cpu, static_cast<float>(runS)}}
                                                    : std::vector<CpuTime>(),
                  .guessedS2 = stayedThere ? 0 : runS * runS});
    }
};

struct ProgramTally {
    std::string name;
    int threadCount = 0;
    double runS = 0;
    std::map<int, ThreadTally> threads; ///< Those that ran, by id.
};

using ProgramTallies = std::map<ProgramId, ProgramTally>;

/// Reads how far the machine's threads have run. What ran before it was made does not count.
class ThreadSource {
public:
    virtual ~ThreadSource() = default;
    /// Adds what has run since the last look, at all programs or only at the `wanted`. Those get a tally even if they
    /// slept.
    virtual void look(bool atAll, std::span<const int> wanted, ProgramTallies& tallies) = 0;
};

std::unique_ptr<ThreadSource> openLinuxThreads(Os& os, HiddenTasks hidden);
std::unique_ptr<ThreadSource> openFreeBsdThreads(Os& os);

} // namespace turboscope
