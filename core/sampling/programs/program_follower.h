#pragma once

#include "samples/sample.h"
#include "sampling/programs/exact_shares.h"

namespace turboscope {

/// The programs that are looked at between samples too. One look a second cannot tell where a thread that moves about
/// spends its time.
struct ProgramFocus {
    std::vector<int> pids; ///< A sample lists these even while they sleep.
    bool all = false;      ///< Every program is looked at, which costs more.
    double looksPerS = 10;
    std::size_t most = programsKeptInSamples; ///< How many programs a sample keeps; see rankPrograms().
    /// While the machine is nearly idle and there are no `pids`, a sample carries programs only this often.
    double idleSpacingS = 0;

    bool operator==(const ProgramFocus&) const = default;
};

/// Tells which programs ran on which CPUs from one sample to the next. It needs no privilege. For one thread.
class ProgramFollower {
public:
    /// Takes the first reading.
    ProgramFollower(Os& os, ProgramFocus focus);

    void setFocus(ProgramFocus focus);
    /// On the steady clock; infinite while there is nothing to look at.
    [[nodiscard]] double glanceDueS() const { return glanceDueS_; }
    /// Looks at the programs in focus, and counts their time exactly from then on where perf allows it.
    void glance();
    /// Looks at all programs, and returns what they did since the last sample that had any. Give it each sample as that
    /// is taken. Null for a gap, between two turns at idle, and where the sample began long before the first reading.
    ProgramsPtr take(const Machine& machine, const Sample& sample);
    /// Forgets what has been counted since the last sample.
    void restart();

private:
    void scheduleGlance(double costS);
    void addLoadAndClocks(const Sample& sample);
    /// Fills in its busiest thread, which it notes in `busiestThreads`, and where its threads may run.
    void describeThreads(const Machine& machine, const ProgramTally& tally, double durationS, ProgramUse& use,
                         std::map<ProgramId, int>& busiestThreads);

    Os& os_;
    ProgramFocus focus_;
    HiddenTasks hidden_;
    std::unique_ptr<ThreadSource> source_;
    ExactShares exact_;
    ProgramTallies tallies_;                  ///< Since the last sample.
    std::map<ProgramId, int> busiestThreads_; ///< In the last sample.
    std::vector<Mean> clocksMhz_;             ///< By CPU, since the last sample that had programs, like the next.
    double busyS_ = 0;
    double sampledS_ = 0;
    double takenAtS_ = 0;
    double glanceDueS_ = 0;
    unsigned glances_ = 0;
};

} // namespace turboscope
