#include "explain/program/program_evidence.h"

#include "base/lists.h"
#include "base/quantities.h"
#include "explain/rules/core_room.h"
#include "samples/active_cores.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// The online CPUs of these kinds, under their own name if they have one.
CoreGroup groupOfKinds(const Machine& machine, std::size_t first, std::size_t end) {
    CoreGroup group{.cpus = cpusWhere(machine.cpus, &Cpu::id, [&](const Cpu& cpu) {
                        return cpu.online && cpu.kind >= first && cpu.kind < end;
                    })};
    Strings names;
    for (std::size_t kind = first; kind < end; ++kind) {
        names.push_back(printable(machine.kinds[kind].name));
    }
    group.phrase = joinWithAnd(names) + " cores";
    return groupOfExactly(machine, group.cpus).value_or(group);
}

void listBetterPlaces(const Machine& machine, ProgramEvidence& evidence) {
    const std::vector<CoreGroup> groups = coreGroups(machine);
    const CoreGroup* stacked = findBy(groups, &CoreGroup::name, "v-cache");
    const CoreGroup* plain = findBy(groups, &CoreGroup::name, "no-v-cache");
    if (stacked != nullptr && plain != nullptr) {
        evidence.cacheDie = {*plain, *stacked};
        return;
    }
    for (std::size_t kind = 1; kind < machine.kinds.size(); ++kind) {
        evidence.fasterKinds.push_back(
            {groupOfKinds(machine, kind, machine.kinds.size()), groupOfKinds(machine, kind - 1, kind)});
    }
}

double secondsOnCpu(const RunTime& time, int cpu) {
    const CpuTime* on = findBy(time.cpus, &CpuTime::cpu, cpu);
    return on != nullptr ? on->runS : 0;
}

/// One sample in which the program worked.
class ProgramSample {
public:
    ProgramSample(const Machine& machine, const std::vector<CpuSet>& cores, const Sample& sample, const ProgramUse& use)
        : machine_(machine), cores_(cores), sample_(sample), use_(use), durationS_(sample.programs->durationS),
          hard_(worksHard(use, durationS_)),
          loadsPct_(mapped(cores, [&](const CpuSet& threads) { return coreLoadPct(sample, threads); })) {}

    void addTo(ProgramEvidence& evidence) const {
        evidence.workS += durationS_;
        evidence.hardWorkS += hard_ ? durationS_ : 0;
        for (BetterPlace& place : evidence.fasterKinds) {
            addTimeAwayFrom(place);
        }
        if (evidence.cacheDie) {
            addTimeAwayFrom(*evidence.cacheDie);
        }
        addSharing(evidence);
        addWaiting(evidence);
        addMasks(evidence);
    }

private:
    /// On the cores that have a CPU in both.
    [[nodiscard]] Room roomOn(const CpuScope& cpus, const CpuScope& mask = CpuScope::all()) const {
        RoomCounter counter;
        for (std::size_t i = 0; i < cores_.size(); ++i) {
            if (std::ranges::any_of(cores_[i], [&](int id) { return cpus.contains(id) && mask.contains(id); })) {
                counter.add(loadsPct_[i]);
            }
        }
        return counter.room();
    }

    /// For time that the room on `cpus` would have saved.
    void addSureLoss(LostTime& lost, double seconds, const RunTime& time, const CpuScope& cpus) const {
        lost.leastS += seconds;
        lost.barredS += seconds > 0 && time.allowed && roomOn(cpus, *time.allowed).most == 0 ? seconds : 0;
    }

    [[nodiscard]] double busySecondsOf(int id) const {
        const CpuSample* cpu = sample_.find(id);
        return cpu != nullptr ? cpu->busyPct / 100 * durationS_ : missing;
    }

    void addTimeAwayFrom(BetterPlace& place) const {
        // Without the waiting, work that was kept from running looks light.
        if (!hard_ && known(use_.all.waitS)) {
            return;
        }
        const Room room = roomOn(place.to.cpus);
        const auto add = [&](LostTime& lost, const RunTime& time) {
            const double awayS = time.secondsOn(place.from.cpus);
            lost.mostS += std::min(awayS, room.most * durationS_);
            addSureLoss(lost, hard_ ? std::min(awayS, room.least * durationS_) : 0, time, place.to.cpus);
        };
        const double beforeS = place.all.leastS;
        add(place.all, use_.all);
        std::size_t cores = 0;
        int idle = 0;
        int sleeping = 0;
        const auto sleeps = [&](int id) { return deepSleepPct(machine_, *sample_.find(id)) >= restfulFromPct; };
        for (std::size_t i = 0; i < cores_.size(); ++i) {
            const bool belongs = place.to.cpus.contains(*cores_[i].begin());
            const bool idles = belongs && loadsPct_[i] < workingFromPct;
            cores += belongs ? 1 : 0;
            idle += idles ? 1 : 0;
            sleeping += idles && std::ranges::all_of(cores_[i], sleeps) ? 1 : 0;
        }
        place.idleCores.add(idle, place.all.leastS - beforeS);
        place.sleepingCores.add(sleeping, place.all.leastS - beforeS);
        // Of more busy threads than the better place has cores, some must run elsewhere, and the busiest may be one.
        if (use_.all.runS <= static_cast<double>(cores) * durationS_) {
            add(place.busiest, use_.busiest);
        }
    }

    struct Overlap {
        double leastS = 0;
        double mostS = 0;
    };

    /// Two CPUs are surely busy at once only for as long as their busy times do not fit end to end.
    [[nodiscard]] double sureOverlapS(const CpuTime& own, int sibling) const {
        return std::fmax(std::fmin(own.runS, busySecondsOf(own.cpu)) + busySecondsOf(sibling) - durationS_, 0);
    }

    [[nodiscard]] Overlap overlapOf(const RunTime& time, const CpuTime& own, int sibling) const {
        // A thread cannot run beside itself.
        const double busiestS = secondsOnCpu(use_.busiest, own.cpu);
        const double siblingS = knownOr(busySecondsOf(sibling), durationS_);
        const double othersS = std::max(siblingS - secondsOnCpu(use_.busiest, sibling), 0.0);
        const double restS = &time == &use_.busiest ? 0 : std::clamp(own.runS - busiestS, 0.0, siblingS);
        const double leastS = sureOverlapS(own, sibling);
        return {leastS, std::max(leastS, std::min(busiestS, othersS) + restS)};
    }

    /// Calls `visit` with each CPU of the time and each of its siblings.
    template <typename Visit>
    void forEachSibling(const RunTime& time, const Visit& visit) const {
        for (const CpuSet& threads : cores_) {
            for (const int id : threads) {
                const CpuTime* own = threads.size() > 1 ? findBy(time.cpus, &CpuTime::cpu, id) : nullptr;
                if (own == nullptr) {
                    continue;
                }
                for (const int sibling : without(threads, {id})) {
                    visit(*own, sibling);
                }
            }
        }
    }

    void addSharing(ProgramEvidence& evidence) const {
        const Room room = roomOn(CpuScope::all());
        // A thread that moves to a free core also frees the one that it leaves.
        const double sureRoomS = hard_ ? 2 * room.least * durationS_ : 0;
        const auto add = [&](LostTime& lost, const RunTime& time) {
            Overlap sum;
            forEachSibling(time, [&](const CpuTime& own, int sibling) {
                const Overlap overlap = overlapOf(time, own, sibling);
                sum = {sum.leastS + overlap.leastS, sum.mostS + overlap.mostS};
            });
            lost.mostS += std::min(sum.mostS, 2 * room.most * durationS_);
            addSureLoss(lost, std::min({sum.leastS, time.runS, sureRoomS}), time, CpuScope::all());
        };
        add(evidence.shared, use_.all);
        add(evidence.busiestShared, use_.busiest);
        forEachSibling(use_.all, [&](const CpuTime& own, int sibling) {
            const double seconds = sureRoomS > 0 ? sureOverlapS(own, sibling) : 0;
            const ProgramUse* other = seconds > 0 ? sample_.programs->busiestOn({sibling}, workingFromPct) : nullptr;
            if (other == &use_) {
                evidence.sharedWithItselfS += seconds;
            } else if (other != nullptr) {
                evidence.siblings.add(*other, seconds);
            }
        });
    }

    void addWaiting(ProgramEvidence& evidence) const {
        evidence.waitRead = evidence.waitRead && known(use_.all.waitS);
        const double placedS = totalOf(use_.all.cpus, &CpuTime::runS);
        Mean busyPct;
        for (const CpuTime& own : use_.all.cpus) {
            busyPct.add(100 * busySecondsOf(own.cpu) / durationS_, own.runS);
        }
        evidence.cpusBusyPct.add(busyPct.value(), use_.all.waitS);
        // Under a quota it waits beside an idle CPU, and more CPUs would not help.
        if (busyPct.value() >= fullyBusyFromPct && roomOn(CpuScope::all()).least > 0) {
            const bool busiestWaits = 2 * use_.busiest.waitS >= use_.all.waitS;
            addSureLoss(evidence.waited, knownOr(use_.all.waitS, 0), busiestWaits ? use_.busiest : use_.all,
                        CpuScope::all());
        } else {
            evidence.waited.leastS += knownOr(use_.all.waitS, 0);
        }
        for (const ProgramUse& other : sample_.programs->programs) {
            if (&other != &use_ && use_.all.waitS > 0.01 * durationS_ && placedS > 0) {
                evidence.rivals.add(other, totalOf(use_.all.cpus, [&](const CpuTime& own) {
                                        return secondsOnCpu(other.all, own.cpu) * own.runS / placedS;
                                    }));
            }
        }
    }

    void addMasks(ProgramEvidence& evidence) const {
        evidence.masksRead = evidence.masksRead && use_.all.allowed && use_.busiest.allowed;
        const auto isNarrow = [&](const std::optional<CpuScope>& mask) {
            return mask && std::ranges::any_of(machine_.cpus,
                                               [&](const Cpu& cpu) { return cpu.online && !mask->contains(cpu.id); });
        };
        for (const RunTime* time : {&use_.busiest, &use_.all}) {
            if (time->allowed && isNarrow(time->allowed)) {
                evidence.heldTo = time->allowed->listed();
                evidence.onlyBusiestHeld = time == &use_.busiest;
            }
        }
    }

    const Machine& machine_;
    const std::vector<CpuSet>& cores_;
    const Sample& sample_;
    const ProgramUse& use_;
    double durationS_;
    bool hard_;
    std::vector<double> loadsPct_;
};

/// A sample keeps only the busiest programs, so one that it leaves out did no more than the last of those.
bool mayHideWork(const Sample& sample) {
    const Programs* programs = sample.programs.get();
    return programs == nullptr
               ? !sample.gap && !sample.nearlyIdle()
               : programs->programs.size() >= programsKeptInSamples &&
                     programs->cpuPct(programs->programs[programsKeptInSamples - 1].all) >= workingFromPct;
}

/// A pin's event names its program only in words. So the pin is this one's if its mask became `mask` just then.
bool wasPinnedTo(const Timeline& timeline, TimeSpan span, ProgramId program, const CpuSet& mask) {
    const auto hasMaskAt = [&](const SamplePtr& sample) {
        const ProgramUse* use = listedUse(*sample, program);
        return use != nullptr && use->all.allowed ? std::optional(*use->all.allowed == CpuScope(mask)) : std::nullopt;
    };
    return std::ranges::any_of(timeline.events, [&](const Event& event) {
        if (event.kind != EventKind::Pin || event.timeS > span.toS) {
            return false;
        }
        const auto samples = timeline.history.all();
        const auto next = std::ranges::upper_bound(samples, event.timeS, {}, &Sample::timeS);
        return next != samples.begin() && next != samples.end() && hasMaskAt(*std::prev(next)) == false &&
               hasMaskAt(*next) == true;
    });
}

} // namespace

void Company::add(const ProgramUse& other, double seconds) {
    if (seconds > 0) {
        Namesakes& namesakes = byLabel_[other.label()];
        namesakes.seconds += seconds;
        namesakes.pids.insert(other.id.pid);
        namesakes.named = !trim(other.name).empty();
    }
}

Strings Company::metFor(double seconds) const {
    constexpr std::size_t mostNamed = 3;
    std::vector<std::pair<double, std::string>> met;
    for (const auto& [label, each] : byLabel_) {
        if (each.seconds >= seconds) {
            const std::string one = each.named ? fmt::format("{} (process {})", label, *each.pids.begin()) : label;
            met.emplace_back(each.seconds,
                             each.pids.size() == 1 ? one : fmt::format("{} processes of {}", each.pids.size(), label));
        }
    }
    std::ranges::sort(met, std::greater());
    met.resize(std::min(met.size(), mostNamed));
    return valuesOf(met);
}

std::optional<ProgramEvidence> gatherEvidence(const Timeline& timeline, TimeSpan span, ProgramId program) {
    auto samples = timeline.history.within(span);
    while (!samples.empty() && listedUse(*samples.front(), program) == nullptr) {
        samples = samples.subspan(1);
    }
    while (!samples.empty() && listedUse(*samples.back(), program) == nullptr) {
        samples = samples.first(samples.size() - 1);
    }
    if (samples.empty()) {
        return std::nullopt;
    }
    const Machine& machine = *timeline.machine;
    const std::vector<CpuSet> cores = machine.cores();
    ProgramEvidence evidence{.span = {samples.front()->timeS - samples.front()->durationS, samples.back()->timeS}};
    listBetterPlaces(machine, evidence);
    std::vector<ProgramsPtr> parts;
    for (const SamplePtr& sample : samples) {
        evidence.durationS += sample->programs ? sample->programs->durationS : 0;
        const ProgramUse* use = listedUse(*sample, program);
        if (use == nullptr) {
            evidence.unseenS += mayHideWork(*sample) ? sample->durationS : 0;
            continue;
        }
        evidence.hidden = sample->programs->hidden;
        parts.push_back(
            std::make_shared<const Programs>(Programs{.durationS = sample->programs->durationS, .programs = {*use}}));
        if (workingUse(*sample, program) != nullptr) {
            ProgramSample(machine, cores, *sample, *use).addTo(evidence);
        }
    }
    evidence.use = mergePrograms(parts)->programs.front();
    evidence.heldByOurPin = evidence.heldTo && wasPinnedTo(timeline, evidence.span, program, *evidence.heldTo);
    return evidence;
}

} // namespace turboscope
