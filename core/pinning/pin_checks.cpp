#include "pinning/pin_checks.h"

#include "os/process/identity.h"
#include "os/process/status_file.h"
#include "pinning/pin_journal.h"
#include "pinning/pinned_family.h"

namespace turboscope {
namespace {

/// The rule of cap_safe_nice() in Linux's security/commoncap.c.
bool hasCapabilityWeLack(Os& os, int pid) {
    constexpr std::uint64_t sysNice = std::uint64_t{1} << 23U;
    const auto capabilities = [&](const std::string& process, std::string_view set) {
        return parseUnsigned(statusLine(os.text(fmt::format("/proc/{}/status", process)), set), 16).value_or(0);
    };
    return os.platform() == Platform::Linux && (capabilities("self", "\nCapEff:") & sysNice) == 0 &&
           (capabilities(std::to_string(pid), "\nCapPrm:") & ~capabilities("self", "\nCapPrm:")) != 0;
}

ThreadRecord requireOwnProcess(Os& os, int pid) {
    ThreadRecord process = requireProcess(os, pid);
    if (process.ofKernel) {
        throw Error("process {} is a thread of the kernel, which Turboscope does not move", pid);
    }
    if (os.origin() == Origin::Native) {
        if (pid == getpid()) {
            throw Error("process {} is Turboscope itself", pid);
        }
        if (const auto owner = otherOwnerOf(pid)) {
            throw Error("process {} belongs to another user ({}), and Turboscope pins only your own programs", pid,
                        userName(*owner));
        }
    }
    if (hasCapabilityWeLack(os, pid)) {
        throw Error("process {} holds a capability that Turboscope lacks, so the system lets only root move it", pid);
    }
    return process;
}

void requireOnlineCpus(const Machine& machine, const CpuSet& online, const CpuSet& cpus) {
    if (cpus.empty()) {
        throw UsageError("no CPU was given");
    }
    if (const CpuSet absent = without(cpus, online); !absent.empty()) {
        const int cpu = *absent.begin();
        throw UsageError("CPU {} {}; the online CPUs are {}", cpu,
                         machine.find(cpu) != nullptr ? "is offline" : "does not exist", formatCpuList(online));
    }
}

/// A second pin would take the first one's mask for the program's own, and give that back.
void requireNoOtherPin(Os& os, ProgramId program) {
    for (const std::string& path : os.origin() == Origin::Native ? PinJournal::list() : Strings()) {
        const auto record = PinJournal::read(path);
        if (!record || record->boot != bootOf(os) || !PinnedFamily(os, *record).holds(program)) {
            continue;
        }
        const std::string through =
            record->program == program ? "" : fmt::format(", as a descendant of process {}", record->program.pid);
        throw Error("a Turboscope has already pinned process {} to {}{}: undo that first", program.pid,
                    describeCpus(record->given), through);
    }
}

} // namespace

std::string whyNotPinnable(Os& os, int pid) {
    try {
        requireOwnProcess(os, pid);
        return "";
    } catch (const Error& refusal) {
        return refusal.what();
    }
}

ProgramId requirePinnable(Os& os, const Machine& machine, ProgramId program, const CpuSet& cpus) {
    CpuRoom room(os, machine.online());
    requireOnlineCpus(machine, room.online(), cpus);
    if (const std::string end = program.start != 0 ? describeProgramEnd(os, program) : ""; !end.empty()) {
        throw Error("{}", end);
    }
    const ThreadRecord process = requireOwnProcess(os, program.pid);
    if (const CpuSet allowed = room.allowedTo(process); intersection(allowed, cpus).empty()) {
        throw Error("the cpuset of process {} allows only {}, and not {}", program.pid, describeCpus(allowed),
                    describeCpus(cpus));
    }
    program.start = program.start != 0 ? program.start : process.start;
    requireNoOtherPin(os, program);
    return program;
}

std::string describeProgramEnd(Os& os, ProgramId program) {
    PinnedFamily family(os, {.program = program});
    if (!family.livingThreads(program).empty()) {
        return "";
    }
    if (family.programIsHidden()) {
        return fmt::format("process {} can no longer be seen, since /proc is mounted with hidepid", program.pid);
    }
    const bool reused = std::ranges::any_of(threadsOf(os, program.pid), std::not_fn(&ThreadRecord::ended));
    return fmt::format("process {} has ended{}", program.pid,
                       reused ? ", and its id now belongs to another program, which is left alone" : "");
}

} // namespace turboscope
