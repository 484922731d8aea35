#pragma once

#include "os/tasks.h"

#include <map>

namespace turboscope {

/// The CPUs that the kernel lets threads have at one moment, whatever they ask for.
class CpuRoom {
public:
    /// `machineCpus` has the offline ones too.
    CpuRoom(Os& os, const CpuSet& machineCpus);

    [[nodiscard]] const CpuSet& online() const { return online_; }
    /// A mask that asks for no limit.
    [[nodiscard]] const CpuSet& everyCpu() const { return everyCpu_; }
    /// The online CPUs of the thread's cpuset. Nothing if it is in none, or that cannot be read, as on FreeBSD.
    std::optional<CpuSet> cpusetOf(const ThreadRecord& thread);
    CpuSet allowedTo(const ThreadRecord& thread) { return cpusetOf(thread).value_or(online_); }

    /// With the offline CPUs, which Os::threadAffinity() leaves out. Nothing if the thread is gone.
    std::optional<CpuSet> wholeMaskOf(const ThreadRecord& thread);
    /// The mask that gives the thread back what it has now. Since 6.2, Linux keeps a thread within the last mask that
    /// was asked for, even when its cpuset grows. So one that has all of its cpuset gets everyCpu().
    std::optional<CpuSet> maskToSave(const ThreadRecord& thread);

private:
    std::optional<CpuSet> readCpuset(std::string_view cgroups);

    Os& os_;
    CpuSet online_;
    CpuSet everyCpu_;
    std::map<std::string, std::optional<CpuSet>> cpusets_; ///< By the text of a thread's cgroup file.
};

} // namespace turboscope
