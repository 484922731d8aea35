#include "machine/detect/detect.h"
#include "machine/detect/detect_steps.h"

#include <fmt/format.h>

namespace turboscope {

std::string l3CacheFolder(Os& os, int cpu) {
    const std::string caches = fmt::format("{}/cpu{}/cache", cpuFolder, cpu);
    for (const std::string& index : os.list(caches)) {
        std::string folder = fmt::format("{}/{}/", caches, index);
        const std::string level = os.text(folder + "level");
        if (level == "3" || (level.empty() && index == "index3")) { // A paste may leave the level out.
            return folder;
        }
    }
    return "";
}

void readLinuxL3Domains(Os& os, Machine& machine) {
    CpuSet unplaced = machine.online();
    while (!unplaced.empty()) {
        const int cpu = unplaced.extract(unplaced.begin()).value();
        const std::string folder = l3CacheFolder(os, cpu);
        const CpuSet sharing = folder.empty() ? CpuSet() : os.cpuList(folder + "shared_cpu_list");
        if (!sharing.contains(cpu)) {
            continue;
        }
        const std::string size = os.text(folder + "size"); // "32768K"
        const double kib = size.ends_with('K') ? parseNumber(size.substr(0, size.size() - 1)) : missing;
        L3Domain domain{{cpu}, kib > 0 ? kib : missing};
        for (const int other : sharing) {
            domain.cpus.insert(unplaced.extract(other));
        }
        machine.l3Domains.push_back(std::move(domain));
    }
}

} // namespace turboscope
