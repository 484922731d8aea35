#include "import/machines/sleep/idle_table.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr double powertopIntervalS = 20;
constexpr double mostSummedPct = 110; ///< Counters are not read at one instant, so a sum can pass 100.

template <typename Shares>
double sumOfKnown(const Shares& shares) {
    return totalOf(shares, [](float pct) { return knownOr(pct, 0); });
}

/// powertop puts C1E last where its line is taken. A name without a depth keeps its place at the end.
std::uint64_t depthInName(const std::string& state) {
    if (state == "POLL" || state.empty()) {
        return 0;
    }
    const std::string_view rest = std::string_view(state).substr(1);
    return parseUnsigned(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(UINT64_MAX);
}

Strings statesIn(const IdleTable& table) {
    Strings states;
    for (const IdleTable::Package& package : table.packages) {
        for (const IdleTable::Core& core : package.cores) {
            for (const IdleTable::Thread& thread : core.threads) {
                for (const IdleTable::State& state : thread.states) {
                    if (states.size() < maxIdleStates) {
                        addOnce(states, state.name);
                    }
                }
            }
        }
    }
    std::ranges::stable_sort(states, {}, depthInName);
    return states;
}

/// On an E-core, the counter of C6 includes C7.
auto separateShares(const IdleTable::Core& core) {
    static_assert(reachedCoreStates[2] == 6 && reachedCoreStates[3] == 7);
    auto shares = core.reachedPct;
    if (shares[2] + shares[3] > 101 && shares[2] >= shares[3]) {
        shares[2] -= shares[3];
    }
    if (sumOfKnown(shares) > mostSummedPct) {
        shares.fill(missing);
    }
    return shares;
}

/// The time outside the listed states is busy time, unless rows were cut off.
bool statesAddUp(const IdleTable::Thread& thread) {
    constexpr double widestClockRatio = 8; // Of the TSC's rate to the lowest clock.
    const double sleepPct = totalOf(thread.states, &IdleTable::State::pct);
    return !thread.states.empty() && sleepPct <= mostSummedPct &&
           100 - sleepPct <= knownOr(3 + widestClockRatio * thread.activePct, 50);
}

/// A mean of 0.0 or 0.1 ms is too coarse to divide by, so such a state must have next to no time.
double wakeUpsOf(const IdleTable::Thread& thread) {
    double perS = 0;
    for (const IdleTable::State& state : thread.states) {
        if (state.meanMs < 0.15 && state.pct > 1) {
            return missing;
        }
        perS += state.meanMs > 0.05 ? 10 * state.pct / state.meanMs : 0;
    }
    return perS;
}

CpuSample sampleOfThread(const IdleTable::Thread& thread, const Strings& states, Strings& warnings) {
    CpuSample cpu{.cpu = thread.cpu};
    if (!statesAddUp(thread)) {
        addOnce(warnings, "the idle states of some CPUs do not add up, as if rows were cut off; they are left out");
        return cpu;
    }
    cpu.busyPct = static_cast<float>(std::max(100 - totalOf(thread.states, &IdleTable::State::pct), 0.0));
    cpu.wakeUpsPerS = static_cast<float>(wakeUpsOf(thread));
    for (std::size_t i = 0; i < states.size(); ++i) {
        if (const auto* state = findBy(thread.states, &IdleTable::State::name, states[i])) {
            cpu.statePct.at(i) = static_cast<float>(state->pct);
        }
    }
    return cpu;
}

bool isBelievable(const PackageSample& package, Strings& warnings) {
    static_assert(reachedPackageStates[0] == 2);
    if (std::ranges::none_of(package.reachedPct, known)) {
        return false;
    }
    const double sumPct = sumOfKnown(package.reachedPct);
    if (sumPct > mostSummedPct) {
        addOnce(warnings, "the package's states add up to more than 100%; they are left out");
        return false;
    }
    // For a model that it has no table of, powertop lists PC3 and PC6 alone.
    if (sumPct == 0 && !known(package.reachedPct[0])) {
        addOnce(warnings, "the package's states are all 0 and PC2 is not among them, as when powertop does not know "
                          "the CPU; they are left out, so ask for turbostat");
        return false;
    }
    return true;
}

void addCore(IdleFigures& figures, const IdleTable::Core& core, int package, Strings& warnings) {
    int firstSibling = maxCpus;
    for (const IdleTable::Thread& thread : core.threads) {
        firstSibling = std::min(firstSibling, thread.cpu);
    }
    for (const IdleTable::Thread& thread : core.threads) {
        // A screen does not number its cores.
        figures.cpus.push_back(
            {.id = thread.cpu, .package = package, .core = firstSibling, .firstSibling = firstSibling});
        for (const std::string& state : figures.states) {
            figures.cpus.back().idleStates.push_back({.name = state});
        }
        figures.sample.cpus.push_back(sampleOfThread(thread, figures.states, warnings));
        figures.sample.cpus.back().reachedPct = separateShares(core);
    }
}

/// Without the CPUs' column the cores have no numbers, so they become one series, as a log's summary does.
void addMeanOfCores(const IdleTable& table, Sample& sample) {
    std::array<Mean, reachedCoreStates.size()> means;
    for (const IdleTable::Package& package : table.packages) {
        for (const auto& shares : mapped(package.cores, separateShares)) {
            for (std::size_t i = 0; i < means.size(); ++i) {
                means.at(i).add(shares.at(i));
            }
        }
    }
    CpuSample all{.cpu = -1};
    std::ranges::transform(means, all.reachedPct.begin(),
                           [](const Mean& mean) { return static_cast<float>(mean.value()); });
    if (std::ranges::any_of(all.reachedPct, known)) {
        sample.cpus.push_back(all);
    }
}

} // namespace

bool IdleFigures::empty() const {
    return sample.packages.empty() && std::ranges::none_of(sample.cpus, [](const CpuSample& cpu) {
               return known(cpu.busyPct) || std::ranges::any_of(cpu.reachedPct, known);
           });
}

IdleFigures figuresOf(const IdleTable& table, Strings& warnings) {
    IdleFigures figures{.states = statesIn(table),
                        .sample = {.timeS = powertopIntervalS, .durationS = powertopIntervalS}};
    for (const IdleTable::Package& package : table.packages) {
        if (isBelievable(package.figures, warnings)) {
            figures.sample.packages.push_back(package.figures);
        }
        for (const IdleTable::Core& core : package.cores) {
            addCore(figures, core, package.figures.package, warnings);
        }
    }
    std::ranges::sort(figures.cpus, {}, &Cpu::id);
    std::ranges::sort(figures.sample.cpus, {}, &CpuSample::cpu);
    std::ranges::sort(figures.sample.packages, {}, &PackageSample::package);
    if (figures.cpus.empty()) {
        addMeanOfCores(table, figures.sample);
    } else {
        figures.allCpusListed = table.fromReport && figures.cpus.back().id + 1 == std::ssize(figures.cpus);
    }
    return figures;
}

void describeIn(Machine& machine, const IdleFigures& figures) {
    const std::size_t listedCpus = machine.allCpusListed ? machine.online().size() : 0;
    machine.origin = Origin::Powertop;
    machine.remark = fmt::format("powertop prints no times: its table is taken for {:g} s.", powertopIntervalS);
    machine.allCpusListed = listedCpus > 0 ? listedCpus == figures.cpus.size() : figures.allCpusListed;
    machine.idleStates = figures.states;
    machine.idleBasis = figures.states.empty() ? IdleBasis::None : IdleBasis::Requested;
    for (const Cpu& cpu : figures.cpus) {
        const auto place = std::ranges::lower_bound(machine.cpus, cpu.id, {}, &Cpu::id);
        if (place == machine.cpus.end() || place->id != cpu.id) {
            machine.cpus.insert(place, cpu);
            continue;
        }
        place->idleStates = place->idleStates.empty() ? cpu.idleStates : place->idleStates;
        if (place->core < 0) {
            place->package = cpu.package;
            place->core = cpu.core;
            place->firstSibling = cpu.firstSibling;
        }
    }
}

} // namespace turboscope
