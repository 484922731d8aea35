#include "sampling/programs/program_follower.h"

#include "os/own_cost.h"

#include <numbers>

namespace turboscope {

namespace {

/// Where these threads may run. A mask that has every CPU but the isolated ones is what all programs start with.
std::optional<CpuScope> allowedCpusOf(Os& os, const Machine& machine, std::span<const int> threads) {
    CpuSet allowed;
    const auto isCovered = [&](const Cpu& cpu) { return !cpu.online || cpu.isolated || allowed.contains(cpu.id); };
    for (const int thread : threads) {
        auto own = os.threadAffinity(thread);
        if (!own) {
            return std::nullopt;
        }
        allowed.merge(*own);
        if (std::ranges::all_of(machine.cpus, isCovered)) {
            return CpuScope::all();
        }
    }
    return allowed;
}

/// Of equally busy threads, another would lead in each interval, and their sum would be busier than any of them. So the
/// last one stays until it is clearly overtaken. Of new equals the slowest leads, since the others may wait for it.
int busiestThreadOf(const ProgramTally& tally, int last) {
    constexpr double clearLead = 1.1;
    const double mostS = maxOf(tally.threads, [](const auto& thread) { return thread.second.time.runS; });
    const auto rank = [&](const auto& thread) {
        const RunTime& time = thread.second.time;
        return std::tuple(clearLead * time.runS < mostS, thread.first != last, knownOr(time.busyMhz(), 0), -time.runS);
    };
    return tally.threads.empty() ? 0 : std::ranges::min_element(tally.threads, {}, rank)->first;
}

ProgramUse useOf(ProgramId id, const ProgramTally& tally) {
    ProgramUse use{id, tally.name, tally.threadCount};
    for (const auto& [thread, own] : tally.threads) {
        use.all.add(own.time);
    }
    use.all.runS = tally.runS;
    return use;
}

void takeClocks(const std::vector<Mean>& clocksMhz, RunTime& time) {
    for (CpuTime& on : time.cpus) {
        on.mhz = std::cmp_less(on.cpu, clocksMhz.size()) ? static_cast<float>(clocksMhz[on.cpu].value()) : missing;
    }
}

} // namespace

ProgramFollower::ProgramFollower(Os& os, ProgramFocus focus)
    : os_(os), hidden_(findHiddenTasks(os)),
      source_(os.platform() == Platform::Linux ? openLinuxThreads(os, hidden_) : openFreeBsdThreads(os)), exact_(os) {
    setFocus(std::move(focus));
    restart(); // The first reading takes long, and this quick one gives all programs the same start.
}

void ProgramFollower::setFocus(ProgramFocus focus) {
    focus_ = std::move(focus);
    scheduleGlance(0);
}

void ProgramFollower::restart() {
    takenAtS_ = os_.now().steadyS;
    source_->look(true, {}, tallies_);
    tallies_.clear();
    clocksMhz_.clear();
    busyS_ = sampledS_ = 0;
    exact_.correct(tallies_, {});
}

void ProgramFollower::scheduleGlance(double costS) {
    // Uneven, so that the looks do not fall in step with a game's frames; and for at most a twentieth of a CPU.
    const double spacingS = (0.75 + 0.5 * std::fmod(++glances_ * std::numbers::phi, 1)) / focus_.looksPerS;
    glanceDueS_ = focus_.all || !focus_.pids.empty() ? os_.now().steadyS + std::max(spacingS, 20 * costS)
                                                     : std::numeric_limits<double>::infinity();
}

void ProgramFollower::glance() {
    const double startS = os_.now().steadyS;
    const double beforeS = threadCost().cpuS;
    source_->look(focus_.all, focus_.pids, tallies_);
    const double costS = std::min(threadCost().cpuS - beforeS, os_.now().steadyS - startS);
    if (exact_.follow(tallies_, focus_.pids, startS - takenAtS_) && !focus_.all) {
        glanceDueS_ = std::numeric_limits<double>::infinity(); // Until the next sample.
    } else {
        scheduleGlance(costS);
    }
}

void ProgramFollower::describeThreads(const Machine& machine, const ProgramTally& tally, double durationS,
                                      ProgramUse& use, std::map<ProgramId, int>& busiestThreads) {
    constexpr double workingShare = 0.02;
    const auto last = busiestThreads_.find(use.id);
    const int busiest = busiestThreadOf(tally, last != busiestThreads_.end() ? last->second : 0);
    if (busiest == 0) {
        return;
    }
    busiestThreads[use.id] = busiest;
    use.busiest = tally.threads.at(busiest).time;
    use.busiestName = tally.threads.at(busiest).name;
    std::vector<int> working;
    for (const auto& [thread, own] : tally.threads) {
        if (own.time.runS >= workingShare * durationS) {
            working.push_back(thread);
        }
    }
    if (!working.empty()) {
        use.all.allowed = allowedCpusOf(os_, machine, working);
        use.busiest.allowed = allowedCpusOf(os_, machine, std::array{busiest});
    }
}

void ProgramFollower::addLoadAndClocks(const Sample& sample) {
    sampledS_ += sample.durationS;
    busyS_ += sample.cpus.empty() ? missing : totalOf(sample.cpus, &CpuSample::busyPct) / 100 * sample.durationS;
    clocksMhz_.resize(std::max<std::size_t>(clocksMhz_.size(), sample.cpus.empty() ? 0 : sample.cpus.back().cpu + 1));
    for (const CpuSample& cpu : sample.cpus) {
        clocksMhz_[cpu.cpu].add(cpu.busyMhz, cpu.busyWeight() * sample.durationS);
    }
}

ProgramsPtr ProgramFollower::take(const Machine& machine, const Sample& sample) {
    addLoadAndClocks(sample);
    if (sampledS_ + sample.durationS / 2 < focus_.idleSpacingS && focus_.pids.empty() && sample.nearlyIdle()) {
        return nullptr;
    }
    const std::vector<Mean> clocksMhz = std::exchange(clocksMhz_, {});
    const double busyCpus = std::exchange(busyS_, 0) / std::exchange(sampledS_, 0);
    const double nowS = os_.now().steadyS;
    Programs programs{.durationS = nowS - std::exchange(takenAtS_, nowS), .hidden = hidden_};
    source_->look(true, focus_.pids, tallies_);
    exact_.correct(tallies_, focus_.pids);
    ProgramTallies tallies = std::exchange(tallies_, {});
    scheduleGlance(0);
    if (sample.gap || !(programs.durationS > 0.5 * sample.durationS)) {
        return nullptr;
    }
    programs.busyS = busyCpus * programs.durationS;
    programs.programs = mapped(tallies, [](const auto& each) { return useOf(each.first, each.second); });
    rankPrograms(programs, focus_.most, focus_.pids);
    std::map<ProgramId, int> busiestThreads;
    for (ProgramUse& use : programs.programs) {
        for (auto& [id, thread] : tallies.at(use.id).threads) {
            takeClocks(clocksMhz, thread.time);
        }
        describeThreads(machine, tallies.at(use.id), programs.durationS, use, busiestThreads);
        takeClocks(clocksMhz, use.all);
    }
    busiestThreads_ = std::move(busiestThreads);
    return std::make_shared<const Programs>(std::move(programs));
}

} // namespace turboscope
