#include "samples/programs.h"

#include "samples/figures.h"

#include <fmt/format.h>

#include <map>

namespace turboscope {

double RunTime::secondsOn(const CpuScope& some) const {
    return totalOf(cpus, [&](const CpuTime& time) { return some.contains(time.cpu) ? time.runS : 0.0F; });
}

double RunTime::pctOn(const CpuScope& some) const {
    const double placedS = totalOf(cpus, &CpuTime::runS);
    return placedS > 0 ? 100 * secondsOn(some) / placedS : missing;
}

double RunTime::busyMhz(const CpuScope& some) const {
    Mean mhz;
    for (const CpuTime& time : cpus) {
        mhz.add(time.mhz, some.contains(time.cpu) ? time.runS : 0);
    }
    // A clock that was read for a small part of the time says little of the rest.
    return mhz.weight() >= 0.5 * secondsOn(some) ? mhz.value() : missing;
}

double RunTime::waitPct() const {
    return runS + waitS > 0 ? 100 * waitS / (runS + waitS) : missing;
}

/// Kish's effective sample size. Time that has no place is no surer than a single look at all of it.
double RunTime::looks() const {
    const double placedS = totalOf(cpus, &CpuTime::runS);
    const double unplacedS = std::max(runS - placedS, 0.0);
    return placedS > 0 ? placedS * placedS / (guessedS2 + unplacedS * unplacedS) : 0;
}

void RunTime::add(const RunTime& later) {
    if (runS == 0 && cpus.empty() && !known(waitS)) {
        *this = later;
        return;
    }
    runS += later.runS;
    waitS = known(waitS) ? waitS + knownOr(later.waitS, 0) : later.waitS;
    guessedS2 += later.guessedS2;
    allowed = later.allowed ? later.allowed : allowed;
    for (const CpuTime& more : later.cpus) {
        const auto place = std::ranges::lower_bound(cpus, more.cpu, {}, &CpuTime::cpu);
        if (place == cpus.end() || place->cpu != more.cpu) {
            cpus.insert(place, more);
            continue;
        }
        Mean mhz;
        mhz.add(place->mhz, place->runS);
        mhz.add(more.mhz, more.runS);
        *place = {more.cpu, place->runS + more.runS, static_cast<float>(mhz.value())};
    }
}

std::string ProgramUse::label() const {
    const std::string shown = printable(name);
    return trim(shown).empty() ? fmt::format("process {}", id.pid) : shown;
}

double Programs::otherPct() const {
    const double listedS = totalOf(programs, [](const ProgramUse& program) { return program.all.runS; });
    return known(busyS) ? 100 * std::max(busyS - listedS, 0.0) / durationS : missing;
}

const ProgramUse* Programs::find(ProgramId id) const {
    return findBy(programs, &ProgramUse::id, id);
}

const ProgramUse* Programs::busiestOn(const CpuSet& cpus, double leastPct) const {
    const ProgramUse* busiest = nullptr;
    double mostS = leastPct / 100 * durationS;
    for (const ProgramUse& program : programs) {
        const double seconds =
            totalOf(program.all.cpus, [&](const CpuTime& time) { return cpus.contains(time.cpu) ? time.runS : 0.0F; });
        if (seconds > mostS) {
            std::tie(busiest, mostS) = std::pair(&program, seconds);
        }
    }
    return busiest;
}

void rankPrograms(Programs& programs, std::size_t most, std::span<const int> wanted) {
    auto& list = programs.programs;
    std::ranges::sort(list, {}, [](const ProgramUse& program) { return std::pair(-program.all.runS, program.id); });
    if (list.size() <= most) {
        return;
    }
    std::map<int, std::pair<double, std::size_t>> leaders; // By CPU: the most seconds, and whose they are.
    for (std::size_t i = 0; i < list.size(); ++i) {
        for (const CpuTime& time : list[i].all.cpus) {
            if (100 * time.runS >= workingFromPct * programs.durationS) {
                leaders[time.cpu] = std::max(leaders[time.cpu], std::pair<double, std::size_t>(time.runS, i));
            }
        }
    }
    std::vector<bool> leads(list.size());
    for (const auto& [cpu, leader] : leaders) {
        leads[leader.second] = true;
    }
    std::vector<ProgramUse> kept;
    for (std::size_t i = 0; i < list.size(); ++i) {
        if (i < most || leads[i] || contains(wanted, list[i].id.pid)) {
            kept.push_back(std::move(list[i]));
        }
    }
    kept.shrink_to_fit(); // History keeps it.
    list = std::move(kept);
}

ProgramsPtr mergePrograms(std::span<const ProgramsPtr> parts, std::size_t most) {
    if (parts.empty()) {
        return nullptr;
    }
    Programs merged{.busyS = 0};
    std::map<ProgramId, std::size_t> places;
    for (const ProgramsPtr& part : parts) {
        merged.durationS += part->durationS;
        merged.busyS += part->busyS;
        merged.hidden = part->hidden != HiddenTasks::None ? part->hidden : merged.hidden;
        for (const ProgramUse& use : part->programs) {
            const auto [place, isNew] = places.try_emplace(use.id, merged.programs.size());
            ProgramUse& sum = isNew ? merged.programs.emplace_back(ProgramUse{use.id}) : merged.programs[place->second];
            sum.name = use.name; // It changes when the process runs another program.
            sum.threads = use.threads;
            // The name is that of the thread which has had the most time, as near as a running sum can tell.
            if (isNew || use.busiest.runS / part->durationS >= sum.busiest.runS / merged.durationS) {
                sum.busiestName = use.busiestName;
            }
            sum.all.add(use.all);
            sum.busiest.add(use.busiest);
        }
    }
    rankPrograms(merged, most);
    return std::make_shared<const Programs>(std::move(merged));
}

Strings leadingPrograms(const Programs& programs, std::size_t most) {
    constexpr double leastShare = 0.15;
    std::map<std::string, double> byLabel;
    for (const ProgramUse& program : programs.programs) {
        byLabel[program.label()] += program.all.runS;
    }
    std::vector<std::pair<std::string, double>> ranked(byLabel.begin(), byLabel.end());
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, double>::second);
    const double allS = std::fmax(programs.busyS, totalOf(valuesOf(ranked), std::identity()));
    std::erase_if(ranked, [&](const auto& each) {
        return each.second < leastShare * allS || 100 * each.second < workingFromPct * programs.durationS;
    });
    ranked.resize(std::min(ranked.size(), most));
    return keysOf(ranked);
}

} // namespace turboscope
