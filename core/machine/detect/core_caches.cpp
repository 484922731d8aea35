#include "machine/detect/detect_steps.h"

namespace turboscope {

void groupCaches(Machine& machine, const DetectionNotes& notes) {
    std::map<std::tuple<CacheLevel, std::size_t, double>, CacheGroup> groups;
    for (const CacheGroup& cache : notes.caches) {
        const Cpu& first = *machine.find(*cache.cpus.begin());
        const auto isOnOtherCore = [&](int id) { return machine.find(id)->firstSibling != first.firstSibling; };
        if (cache.level == CacheLevel::L2 && std::ranges::any_of(cache.cpus, isOnOtherCore)) {
            machine.clusters.push_back(cache.cpus);
        }
        if (known(cache.kib)) {
            CacheGroup& group =
                groups.try_emplace({cache.level, first.kind, cache.kib}, CacheGroup{cache.level, cache.kib})
                    .first->second;
            ++group.count;
            group.cpus.insert(cache.cpus.begin(), cache.cpus.end());
        }
    }
    std::ranges::sort(machine.clusters);
    machine.caches = valuesOf(groups);
}

} // namespace turboscope
