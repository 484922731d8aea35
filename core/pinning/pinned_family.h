#pragma once

#include "pinning/cpu_room.h"
#include "pinning/pin_record.h"

#include <functional>

namespace turboscope {

struct UnpinReport {
    Strings notes;
    std::size_t freedThreads = 0;
    bool leftPinned = false;
};

/// A program and the processes that inherit its pin. It moves their threads and gives them their masks back, in the
/// same way for the Turboscope that pinned it, for its guard, and for a later `restore`.
class PinnedFamily {
public:
    using Save = std::function<void(const PinRecord&)>;

    PinnedFamily(Os& os, PinRecord record) : os_(os), record_(std::move(record)) {}

    [[nodiscard]] const PinRecord& record() const { return record_; }
    /// Moves every thread to the CPUs that the record asks for, and fills in the rest of it. `save` is called before
    /// any change. If it throws, call undo().
    void pin(const Save& save);
    /// Looks for new heirs, and forgets those that have ended. True if the record has changed.
    bool findHeirs();
    /// With `guardStays`, someone will call returnAwaitedCpus(), so the report asks nothing of the user for those.
    UnpinReport undo(bool guardStays = false);
    /// Adds those of the record's awaited CPUs that are online again to the masks that lack only them. False once there
    /// is nothing more to wait for.
    bool returnAwaitedCpus();

    /// Those that have not ended; none if the id has passed to another process.
    std::vector<ThreadRecord> livingThreads(ProgramId process);
    /// Whether the thread has the pin's mask, or what the kernel has made of it since.
    bool hasPin(const ThreadRecord& thread, CpuRoom& room);
    /// Whether the process is the program, or an heir that still has the pin.
    bool holds(ProgramId process);
    /// Whether hidepid has come to hide the program, as it does once a program guards its memory from its user.
    bool programIsHidden();

private:
    void markPresentProcesses();
    bool pinNewThreads(const std::vector<ThreadRecord>& threads, const Save& save, std::set<ThreadKey>& seen);
    void move(const ThreadRecord& thread);
    std::vector<ThreadRecord> readUnlistedProcesses();
    /// `processes` need not hold its parent on Linux.
    bool isOrphanOfProgram(const ThreadRecord& process, const std::vector<ThreadRecord>& processes);
    std::vector<ThreadRecord> threadsToFree();
    [[nodiscard]] const CpuSet& ownMaskOf(const ThreadRecord& thread) const;
    void giveBack(const ThreadRecord& thread, CpuRoom& room, UnpinReport& report);
    void reportLostCpus(const ThreadRecord& thread, CpuRoom& room, UnpinReport& report);
    void reportStrays(UnpinReport& report);

    Os& os_;
    PinRecord record_;
    bool guardStays_ = false;
    std::vector<int> listed_; ///< The ids in /proc at the last look, rising.
};

} // namespace turboscope
