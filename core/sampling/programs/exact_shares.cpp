#include "sampling/programs/exact_shares.h"

#include "machine/machine.h"

namespace turboscope {

ExactShares::ExactShares(Os& os) : os_(os) {
    const CpuSet present = os.cpuList(cpuFolder + "/present");
    cpus_.assign(present.begin(), present.end());
}

bool ExactShares::follow(const ProgramTallies& tallies, std::span<const int> wanted, double seconds) {
    constexpr double workingShare = 0.05;
    constexpr std::size_t mostDescriptors = 512; // A thread takes one for each CPU.
    bool allCounted = true;
    std::size_t covered = 0;
    for (const auto& [id, program] : tallies) {
        if (!contains(wanted, id.pid)) {
            continue;
        }
        bool works = false;
        for (const auto& [thread, tally] : program.threads) {
            if (tally.time.runS < workingShare * seconds) {
                continue;
            }
            works = true;
            const bool affordable = (threads_.size() + 1) * cpus_.size() <= mostDescriptors;
            if (!threads_.contains({id, thread}) && !refused_.contains(id) && affordable) {
                if (auto clocks = os_.openThreadClocks(thread, cpus_)) {
                    threads_[{id, thread}] = {std::move(clocks), std::vector<std::uint64_t>(cpus_.size()), tally.time};
                } else {
                    refused_.insert(id);
                }
            }
            allCounted = allCounted && threads_.contains({id, thread});
        }
        covered += works ? 1 : 0;
    }
    return allCounted && covered == wanted.size();
}

bool ExactShares::correctThread(Counted& counted, RunTime& time) const {
    std::vector<std::uint64_t> ns(cpus_.size());
    if (!counted.clocks->read(ns)) {
        return false;
    }
    RunTime exact{.runS = time.runS - counted.earlier.runS};
    for (std::size_t i = 0; i < cpus_.size(); ++i) {
        if (ns[i] > counted.lastNs[i]) {
            exact.cpus.push_back({cpus_[i], static_cast<float>(1e-9 * static_cast<double>(ns[i] - counted.lastNs[i]))});
        }
    }
    // perf also counts stolen time and interrupts, so it gives the shares, and the scheduler gives the sum.
    const double countedS = exact.secondsOn(CpuScope::all());
    if (!(countedS > 0.8 * exact.runS && exact.runS > 0)) {
        return false;
    }
    for (CpuTime& on : exact.cpus) {
        on.runS *= static_cast<float>(exact.runS / countedS);
    }
    const double waitS = time.waitS;
    time = std::exchange(counted.earlier, {});
    time.add(exact);
    time.waitS = waitS;
    counted.lastNs = std::move(ns);
    return true;
}

void ExactShares::correct(ProgramTallies& tallies, std::span<const int> wanted) {
    for (auto entry = threads_.begin(); entry != threads_.end();) {
        const auto& [id, thread] = entry->first;
        const bool ran = contains(wanted, id.pid) && tallies.contains(id) && tallies.at(id).threads.contains(thread);
        const bool kept = ran && correctThread(entry->second, tallies.at(id).threads.at(thread).time);
        entry = kept ? std::next(entry) : threads_.erase(entry);
    }
    std::erase_if(refused_, [&](ProgramId id) { return !contains(wanted, id.pid); });
}

} // namespace turboscope
