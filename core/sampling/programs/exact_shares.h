#pragma once

#include "sampling/programs/thread_source.h"

namespace turboscope {

/// Counts a working thread's time on each CPU through perf, in place of looking where it is. Only some systems let a
/// user do that, and only for their own programs.
class ExactShares {
public:
    explicit ExactShares(Os& os);

    /// Starts to count the threads of the `wanted` programs that have worked in the `seconds` of these tallies, which
    /// must be up to date. Returns whether further looks would add nothing: each of them works, and only in counted
    /// threads.
    bool follow(const ProgramTallies& tallies, std::span<const int> wanted, double seconds);
    /// Puts the counts in place of the looks, and counts afresh. It lets go of threads that no longer work.
    void correct(ProgramTallies& tallies, std::span<const int> wanted);

private:
    struct Counted {
        std::unique_ptr<PerfGroup> clocks;
        std::vector<std::uint64_t> lastNs;
        RunTime earlier; ///< What the thread had in its tally when counting began.
    };

    /// False if the counts do not match the thread's time, as when another thread has taken its id.
    bool correctThread(Counted& counted, RunTime& time) const;

    Os& os_;
    std::vector<int> cpus_;
    std::map<std::pair<ProgramId, int>, Counted> threads_;
    std::set<ProgramId> refused_;
};

} // namespace turboscope
