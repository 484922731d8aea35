#pragma once

#include "explain/explain.h"
#include "machine/core_groups.h"

// What the samples of a span show of one program's place among the others. It is gathered sample by sample, since a
// mean over time hides what happened at once.
namespace turboscope {

/// Running time that something may have cost. What was not read widens the bounds.
struct LostTime {
    double leastS = 0;
    double mostS = 0;
    double barredS = 0; ///< The part of `leastS` in which only CPUs outside its mask had room.
};

/// The time that it ran on some cores while others had room for it.
struct BetterPlace {
    CoreGroup from;
    CoreGroup to;
    LostTime all;
    LostTime busiest;
    Mean idleCores;     ///< Of `to`, meanwhile.
    Mean sleepingCores; ///< Those of them that were seen in deep sleep.
};

/// Whom the program met, by name.
class Company {
public:
    void add(const ProgramUse& other, double seconds);
    /// Those met for at least so long, longest first, as "make (process 12)" or "8 processes of cc1plus".
    [[nodiscard]] Strings metFor(double seconds) const;

private:
    struct Namesakes {
        double seconds = 0;
        std::set<int> pids;
        bool named = false;
    };
    std::map<std::string, Namesakes> byLabel_;
};

struct ProgramEvidence {
    ProgramUse use;
    TimeSpan span; ///< From the first sample that lists it to the last.
    double durationS = 0;
    double workS = 0;     ///< Of the samples in which it worked,
    double hardWorkS = 0; ///< and worked hard.
    double unseenS = 0;   ///< Of those that may have left it out although it worked.
    HiddenTasks hidden = HiddenTasks::None;

    /// On a hybrid, one for each kind that is faster than some other, the fastest first.
    std::vector<BetterPlace> fasterKinds;
    std::optional<BetterPlace> cacheDie;

    /// Beside a busy sibling, while a whole core had room.
    LostTime shared;
    LostTime busiestShared;
    double sharedWithItselfS = 0;
    Company siblings;

    bool waitRead = true;
    LostTime waited;
    Company rivals; ///< The time that they ran on its CPUs.
    Mean cpusBusyPct;

    bool masksRead = true;
    std::optional<CpuSet> heldTo; ///< The last mask that left a CPU out.
    bool onlyBusiestHeld = false;
    bool heldByOurPin = false;
};

/// Nothing if no sample of the span lists the program.
std::optional<ProgramEvidence> gatherEvidence(const Timeline& timeline, TimeSpan span, ProgramId program);

} // namespace turboscope
