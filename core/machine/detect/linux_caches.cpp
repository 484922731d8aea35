#include "machine/detect/detect.h"
#include "machine/detect/detect_steps.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// A paste may leave out the level and the type, which the kernel numbers alike on most machines.
std::string cacheLevelIn(Os& os, const std::string& folder) {
    const std::string level = os.text(folder + "level");
    const char index = folder[folder.size() - 2];
    return level.empty() ? std::string(1, std::max(index, '1')) : level;
}

std::optional<CacheLevel> coreCacheIn(Os& os, const std::string& folder) {
    const std::string level = cacheLevelIn(os, folder);
    if (level != "1") {
        return level == "2" ? std::optional(CacheLevel::L2) : std::nullopt;
    }
    const std::string type = os.text(folder + "type");
    const bool instructions = type.empty() ? folder.ends_with("index1/") : type == "Instruction";
    return instructions ? CacheLevel::L1Instructions : CacheLevel::L1Data;
}

double cacheKibIn(Os& os, const std::string& folder) {
    const std::string size = os.text(folder + "size"); // "32768K"
    const double kib = size.ends_with('K') ? parseNumber(size.substr(0, size.size() - 1)) : missing;
    return kib > 0 ? kib : missing;
}

/// Takes the CPUs that share the cache with `cpu` out of `unplaced`. Empty if the folder does not list `cpu`.
CpuSet takeSharers(Os& os, const std::string& folder, int cpu, CpuSet& unplaced) {
    const CpuSet sharing = os.cpuList(folder + "shared_cpu_list");
    CpuSet taken;
    for (const int other : sharing.contains(cpu) ? sharing : CpuSet()) {
        taken.insert(unplaced.extract(other));
    }
    return taken;
}

} // namespace

Strings cacheFolders(Os& os, int cpu) {
    const std::string caches = fmt::format("{}/cpu{}/cache", cpuFolder, cpu);
    Strings folders;
    for (const std::string& name : os.list(caches)) {
        if (name.starts_with("index")) {
            folders.push_back(fmt::format("{}/{}/", caches, name));
        }
    }
    return folders;
}

void readLinuxL3Domains(Os& os, Machine& machine) {
    CpuSet unplaced = machine.online();
    for (const int cpu : machine.online()) {
        for (const std::string& folder : unplaced.contains(cpu) ? cacheFolders(os, cpu) : Strings()) {
            if (CpuSet cpus = cacheLevelIn(os, folder) == "3" ? takeSharers(os, folder, cpu, unplaced) : CpuSet();
                !cpus.empty()) {
                machine.l3Domains.push_back({std::move(cpus), cacheKibIn(os, folder)});
            }
        }
        unplaced.erase(cpu);
    }
}

void readLinuxCoreCaches(Os& os, const Machine& machine, DetectionNotes& notes) {
    const CpuSet online = machine.online();
    std::array unplaced{online, online, online}; // By level.
    for (const int cpu : online) {
        for (const std::string& folder : unplaced.front().contains(cpu) ? cacheFolders(os, cpu) : Strings()) {
            const auto level = coreCacheIn(os, folder);
            if (!level) {
                continue;
            }
            CpuSet& rest = unplaced.at(static_cast<std::size_t>(*level));
            if (CpuSet cpus = rest.contains(cpu) ? takeSharers(os, folder, cpu, rest) : CpuSet(); !cpus.empty()) {
                notes.caches.push_back({*level, cacheKibIn(os, folder), 1, std::move(cpus)});
            }
        }
    }
}

} // namespace turboscope
