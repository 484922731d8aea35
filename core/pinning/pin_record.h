#pragma once

#include "base/json.h"
#include "samples/programs.h"

#include <map>

namespace turboscope {

/// A thread's id and start.
using ThreadKey = std::pair<int, std::uint64_t>;

/// All that the undo of a pin needs.
struct PinRecord {
    std::string boot; ///< Ids and starts mean nothing in another boot.
    ProgramId program;
    int group = 0; ///< The program's process group and session, which its orphans keep.
    int session = 0;
    CpuSet machineCpus; ///< Offline ones included.
    CpuSet onlineCpus;  ///< At the start.
    CpuSet asked;
    CpuSet given; ///< As read back.
    std::map<ThreadKey, CpuSet> ownMasks;
    CpuSet newcomersMask; ///< For the threads and processes that inherit the pin.
    /// The latest start of any process before the pin. Starts are coarse, so those that had it are listed.
    std::uint64_t latestStart = 0;
    std::set<int> latestStarted;
    /// The descendants that were born since, and lived at the last look.
    std::set<ProgramId> heirs;
    /// After the undo: CPUs that went offline during the pin, and which the kernel left out of the masks given back.
    CpuSet awaitedCpus;

    [[nodiscard]] bool bornMeanwhile(const ThreadRecord& process) const {
        return process.start > latestStart ||
               (process.start == latestStart && !latestStarted.contains(process.process));
    }
    bool operator==(const PinRecord&) const = default;
};

/// Empty on FreeBSD, whose starts are in microseconds and so do not repeat.
std::string bootOf(Os& os);

Json pinRecordToJson(const PinRecord& record);
/// Nothing for text that is not a whole record.
std::optional<PinRecord> parsePinRecord(std::string_view text);

} // namespace turboscope
