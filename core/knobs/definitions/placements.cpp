#include "knobs/definitions/placements.h"

#include "helper/node_table.h"
#include "os/process/status_file.h"

#include <unistd.h>

namespace turboscope {
namespace {

/// Where the cpuset controller is mounted.
struct CpusetMount {
    std::string folder;
    bool firstVersion = false;
    std::string prefix = "cpuset."; ///< Of its files' names.
};

CpusetMount findCpusetMount(Os& os) {
    CpusetMount unified;
    const std::string mounts = os.text("/proc/self/mounts");
    for (const std::string_view line : words(mounts, "\n")) {
        const auto fields = words(line);
        if (fields.size() < 4) {
            continue;
        }
        const auto options = words(fields[3], ",");
        if (fields[2] == "cpuset" || (fields[2] == "cgroup" && contains(options, "cpuset"))) {
            return {std::string(fields[1]), true, contains(options, "noprefix") ? "" : "cpuset."};
        }
        if (fields[2] == "cgroup2") {
            unified.folder = fields[1];
        }
    }
    return unified;
}

/// The file of CPUs of each cpuset below the root, children first. Version 1 takes an offline CPU out of them for good
/// (hotplug_update_tasks_legacy in kernel/cgroup/cpuset.c); version 2 does not.
void listLegacyCpusets(Os& os, const CpusetMount& mount, const std::string& parent, Strings& files) {
    for (const std::string& name : mount.firstVersion ? os.list(parent) : Strings()) {
        const std::string folder = fmt::format("{}/{}", parent, name);
        if (std::string file = fmt::format("{}/{}cpus", folder, mount.prefix); os.open(file)) {
            listLegacyCpusets(os, mount, folder, files);
            files.push_back(std::move(file));
        }
    }
}

/// Turboscope places its own threads and commands again.
bool belongsToUs(Os& os, std::string process) {
    const std::string self = os.origin() == Origin::Native ? std::to_string(getpid()) : "";
    while (process != self && parseUnsigned(process).value_or(0) > 1) {
        process = std::string(statusLine(os.text(fmt::format("/proc/{}/status", process)), "\nPPid:"));
    }
    return !self.empty() && process == self;
}

/// The kernel does that for its threads of one CPU, and an IRQ's thread follows its IRQ.
bool isPlacedByKernel(Os& os, const std::string& task) {
    constexpr std::uint64_t kernelThread = 0x00200000;    // PF_KTHREAD in include/linux/sched.h.
    constexpr std::uint64_t affinityIsFixed = 0x04000000; // PF_NO_SETAFFINITY.
    const std::string stat = os.text(task + "stat");
    const auto fields = words(std::string_view(stat).substr(stat.rfind(')') + 1));
    const std::uint64_t flags = fields.size() > 6 ? parseUnsigned(fields[6]).value_or(0) : 0;
    return (flags & affinityIsFixed) != 0 || ((flags & kernelThread) != 0 && contains(stat, " (irq/"));
}

class PinnedTasks {
public:
    PinnedTasks(const KnobContext& context, const CpusetMount& mount, const CpuSet& leaving)
        : os_(context.os), mount_(mount), leaving_(leaving), online_(context.machine.online()),
          cpusetsResetPins_(kernelVersion(context.machine).value_or(std::pair(0, 0)) < std::pair(6, 2)) {}

    /// One for each process: "jackd (pid 812) to CPU 3".
    Strings list() {
        Strings found;
        for (const std::string& process : os_.list("/proc")) {
            const std::string tasks = fmt::format("/proc/{}/task", process);
            for (const std::string& thread : parseUnsigned(process) ? os_.list(tasks) : Strings()) {
                const std::string task = fmt::format("{}/{}/", tasks, thread);
                const std::string status = os_.text(task + "status");
                const CpuSet pinned = intersection(
                    tryParseCpuList(statusLine(status, "\nCpus_allowed_list:")).value_or(CpuSet()), online_);
                if (wouldLosePin(task, pinned) && !isPlacedByKernel(os_, task) && !belongsToUs(os_, process)) {
                    found.push_back(fmt::format("{} (pid {}) to {}", printable(statusLine(status, "Name:")), process,
                                                describeCpus(pinned)));
                    break;
                }
            }
        }
        return found;
    }

private:
    bool wouldLosePin(const std::string& task, const CpuSet& pinned) {
        if (pinned.empty() || pinned == online_) {
            return false;
        }
        if (without(pinned, leaving_).empty()) {
            return true; // See select_fallback_rq in kernel/sched/core.c.
        }
        // Before Linux 6.2, each task of a cpuset whose CPUs change is given all of them (update_tasks_cpumask).
        const std::string cpuset = cpusetsResetPins_ ? os_.text(task + "cpuset") : "";
        if (cpuset.empty() || cpuset == "/") {
            return false;
        }
        const CpuSet ofCpuset = os_.cpuList(fmt::format("{}{}/{}{}", mount_.folder, cpuset, mount_.prefix,
                                                        mount_.firstVersion ? "cpus" : "cpus.effective"));
        const bool changes = leaving_.empty() ? !mount_.firstVersion : !intersection(ofCpuset, leaving_).empty();
        return changes && !ofCpuset.empty() && pinned != ofCpuset;
    }

    Os& os_;
    const CpusetMount& mount_;
    const CpuSet& leaving_;
    CpuSet online_;
    bool cpusetsResetPins_;
};

void addNamed(Strings& descriptions, std::string_view what, Strings names) {
    constexpr std::size_t mostNamed = 4;
    if (names.size() > mostNamed + 1) {
        const std::size_t others = names.size() - mostNamed;
        names.resize(mostNamed);
        names.push_back(fmt::format("{} more", others));
    }
    if (!names.empty()) {
        descriptions.push_back(fmt::format("{} {}", what, join(names, ", ")));
    }
}

} // namespace

void savePlacements(WritePlan& plan) {
    const CpusetMount mount = findCpusetMount(plan.os);
    Strings files;
    listLegacyCpusets(plan.os, mount, mount.folder, files);
    // An IRQ that loses all its CPUs is given every other one (migrate_one_irq in kernel/irq/cpuhotplug.c).
    for (const std::string& irq : plan.os.list("/proc/irq")) {
        files.push_back(fmt::format("/proc/irq/{}/smp_affinity_list", irq));
    }
    for (const std::string& file : files) {
        if (findRule(Platform::Linux, file) != nullptr) {
            plan.save(file);
        }
    }
}

Strings placementsInTheWay(const KnobContext& context, const CpuSet& leaving) {
    Os& os = context.os;
    if (os.origin() == Origin::Native && os.text("/proc/2/comm") != "kthreadd") {
        return {"the pinning of any task that hidepid or a container hides from this program"};
    }
    const CpusetMount mount = findCpusetMount(os);
    Strings descriptions;
    addNamed(descriptions, "the pinning of", PinnedTasks(context, mount, leaving).list());

    const auto keepsItsCpus = [&](const std::string& file) { return intersection(os.cpuList(file), leaving).empty(); };
    Strings files;
    listLegacyCpusets(os, mount, mount.folder, files);
    // A cache allocation group forgets an offline CPU too (clear_childcpus in the kernel's resctrl).
    for (const std::string& group : os.list("/sys/fs/resctrl")) {
        files.push_back(fmt::format("/sys/fs/resctrl/{}/cpus_list", group));
    }
    std::erase_if(files, [&](const std::string& file) {
        return findRule(Platform::Linux, file) != nullptr || keepsItsCpus(file);
    });
    std::ranges::transform(files, files.begin(), printable);
    addNamed(descriptions, "the choice of CPUs in", files);
    return descriptions;
}

} // namespace turboscope
