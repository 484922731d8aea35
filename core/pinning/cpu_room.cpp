#include "pinning/cpu_room.h"

#include "os/process/status_file.h"

#include <fmt/format.h>

namespace turboscope {

CpuRoom::CpuRoom(Os& os, const CpuSet& machineCpus) : os_(os) {
    const auto listed = [&](const char* name) {
        const CpuSet cpus = os.platform() == Platform::Linux ? os.cpuList(cpuFolder + name) : CpuSet();
        return cpus.empty() ? machineCpus : cpus;
    };
    online_ = listed("/online");
    everyCpu_ = listed("/possible");
}

std::optional<CpuSet> CpuRoom::readCpuset(std::string_view cgroups) {
    std::string_view mount = "/sys/fs/cgroup";
    std::string_view file = "cpuset.cpus.effective";
    std::string_view path;
    for (std::string_view line : words(cgroups, "\n")) {
        takeUntil(line, ':');
        const std::string_view controllers = takeUntil(line, ':');
        if (contains(words(controllers, ","), "cpuset")) { // The first version of cgroups.
            mount = "/sys/fs/cgroup/cpuset";
            file = "cpuset.effective_cpus";
            path = line;
            break;
        }
        path = controllers.empty() ? line : path;
    }
    // A cgroup without the controller is in the cpuset of the nearest one above it.
    for (; path.starts_with('/'); path = path.substr(0, std::max<std::size_t>(path.rfind('/'), 1))) {
        const bool top = path == "/";
        CpuSet cpus = intersection(os_.cpuList(fmt::format("{}{}/{}", mount, top ? "" : path, file)), online_);
        if (top) { // In a container, the top is the container's own cpuset.
            return cpus.empty() || cpus == online_ ? std::nullopt : std::optional(cpus);
        }
        if (!cpus.empty()) {
            return cpus;
        }
    }
    return std::nullopt;
}

std::optional<CpuSet> CpuRoom::cpusetOf(const ThreadRecord& thread) {
    if (os_.platform() != Platform::Linux) {
        return std::nullopt;
    }
    const auto [place, isNew] = cpusets_.try_emplace(os_.text(linuxThreadFile(thread.process, thread.id, "cgroup")));
    if (isNew) {
        place->second = readCpuset(place->first);
    }
    return place->second;
}

std::optional<CpuSet> CpuRoom::wholeMaskOf(const ThreadRecord& thread) {
    if (os_.platform() == Platform::Linux) {
        const std::string status = os_.text(linuxThreadFile(thread.process, thread.id, "status"));
        if (auto cpus = tryParseCpuList(statusLine(status, "\nCpus_allowed_list:")); cpus && !cpus->empty()) {
            return cpus;
        }
    }
    return os_.threadAffinity(thread.id);
}

std::optional<CpuSet> CpuRoom::maskToSave(const ThreadRecord& thread) {
    auto mask = wholeMaskOf(thread);
    if (const auto cpuset = cpusetOf(thread); mask && cpuset && without(*cpuset, *mask).empty()) {
        return everyCpu_;
    }
    return mask;
}

} // namespace turboscope
