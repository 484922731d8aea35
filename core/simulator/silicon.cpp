#include "simulator/silicon.h"

namespace turboscope {
namespace {

/// From 0 to 1, the same for the same CPU and second.
double wander(std::size_t cpu, double timeS) {
    std::uint64_t mixed = (cpu + 1) * 0x9E3779B97F4A7C15U + static_cast<std::uint64_t>(timeS) * 0xD1B54A32D192ED03U;
    mixed = (mixed ^ mixed >> 31U) * 0xBF58476D1CE4E5B9U;
    return static_cast<double>((mixed ^ mixed >> 29U) % 1000) / 1000;
}

/// Cores come and go within an interval, so a count between two whole ones gives a ratio between their steps.
double ladderRatio(const SimulatedModel::Kind& kind, double activeCores) {
    const auto step = [&](double cores) {
        const auto found = std::ranges::find_if(kind.ladder, [&](auto entry) { return cores <= entry.first; });
        return static_cast<double>((found == kind.ladder.end() ? kind.ladder.back() : *found).second);
    };
    return std::lerp(step(std::floor(activeCores)), step(std::ceil(activeCores)),
                     activeCores - std::floor(activeCores));
}

} // namespace

Silicon::Silicon(SimulatedModel description)
    : model(std::move(description)), packages(model.packages), board(model.board),
      packageLimitRegister(model.packageStates.limitRegister), powerLimitW(model.powerLimitW),
      shortTermLimitW(model.life ? model.life->body.shortTermW : missing) {
    std::vector<SimulatedScheduler::Seat> seats;
    int core = 0;
    for (int package = 0; package < model.packages; ++package) {
        for (std::size_t kind = 0; kind < model.kinds.size(); ++kind) {
            for (int i = 0; i < model.kinds[kind].coresPerPackage; ++i, ++core) {
                for (int thread = 0; thread < model.kinds[kind].threads; ++thread) {
                    seats.push_back({package, core, kind, thread == 0});
                    threads.push_back({seats.back(), {}, model.topRatio(kind, core) * model.busMhz});
                }
            }
        }
    }
    if (model.life) {
        scheduler_.emplace(model, seats);
    }
    usualDepth_ = packageDepthUnder(board.ceilingAt(0));
    restart();
}

void Silicon::restart() {
    for (Counts& counts : threads) {
        counts = {};
    }
    for (Package& package : packages) {
        package = {};
        if (model.life) {
            package.body.emplace(model.life->body);
        }
    }
    tasks = SimulatedTasks(threads.size(), !model.life);
    reschedule();
    timeS = tsc = board.gpuSleepS = 0;
    step_ = hushedUntilStep_ = 0;
}

CpuSet Silicon::online() const {
    CpuSet cpus;
    for (std::size_t cpu = 0; cpu < threads.size(); ++cpu) {
        if (threads[cpu].online) {
            cpus.insert(cpus.end(), static_cast<int>(cpu));
        }
    }
    return cpus;
}

const Silicon::Thread& Silicon::siblingOf(std::size_t cpu) const {
    const std::size_t other = threads[cpu].first ? cpu + 1 : cpu - 1;
    return threads[model.kinds[threads[cpu].kind].threads == 1 ? cpu : other];
}

std::size_t Silicon::deepestState(const Thread& thread) const {
    std::size_t state = model.idleStates.size() - 1;
    while (state > 0 &&
           ((thread.disabledStates >> state & 1U) != 0 || model.idleStates[state].latencyUs > faults.latencyRequestUs ||
            (faults.interruptsPerS > 5000 && state >= model.firstDeepState))) {
        --state;
    }
    return state;
}

double Silicon::burstOn(std::size_t cpu) const {
    double duty = 0;
    for (const SimulatedBurst& burst : bursts) {
        duty = cpu == 0 && burst.fromS <= timeS && timeS < burst.toS ? std::max(duty, burst.duty) : duty;
    }
    return duty;
}

void Silicon::takeLoads() {
    for (std::size_t cpu = 0; cpu < threads.size(); ++cpu) {
        Thread& thread = threads[cpu];
        const double background =
            (0.002 + 0.02 * std::pow(wander(cpu, timeS), 4)) * std::min(1.0, 8.0 / static_cast<double>(threads.size()));
        thread.busy = thread.online ? std::max({thread.load, background, burstOn(cpu)}) : 0;
        thread.power = thread.loadPower;
        thread.urge = 0.2 + 3 * thread.busy;
    }
}

/// The share of the time that each core counts as active.
std::vector<double> Silicon::wakeCores() {
    std::vector<double> awake(threads.back().core + 1);
    for (Thread& thread : threads) {
        thread.state = deepestState(thread);
        const bool shallow = thread.online && thread.state < model.firstDeepState;
        awake[thread.core] = std::max(awake[thread.core], shallow ? 1 : thread.busy);
    }
    return awake;
}

void Silicon::setClocks(const std::vector<double>& awake) {
    std::vector<double> active(packages.size() * model.kinds.size());
    const auto activeBeside = [&](const Thread& thread) -> double& {
        return active[thread.package * model.kinds.size() + thread.kind];
    };
    std::vector<double> coreUrge(awake.size());
    for (const Thread& thread : threads) {
        activeBeside(thread) += thread.first ? awake[thread.core] : 0;
        coreUrge[thread.core] = std::max(coreUrge[thread.core], thread.urge);
    }
    for (Thread& thread : threads) {
        double mhz =
            std::min(topMhz(thread), model.busMhz * ladderRatio(model.kinds[thread.kind],
                                                                1 + activeBeside(thread) - awake[thread.core]));
        if (faults.onlyFastCore >= 0 && threads[faults.onlyFastCore].core != thread.core) {
            mhz = std::min(mhz, topMhz(thread) - 2 * model.busMhz);
        }
        if (model.platform == Platform::Linux && thread.governor != "performance") {
            const double demand = std::min(coreUrge[thread.core], thread.epp == "power" ? 0.6 : 1);
            mhz = std::min(mhz, std::max(std::lerp(model.minMhz, mhz, demand), thread.minMhz));
        }
        mhz = std::fmin(std::min(mhz, thread.maxMhz), faults.overheated ? 0.8 * mhz : faults.platformClampMhz);
        thread.mhz = std::max(mhz, model.minMhz);
    }
}

void Silicon::limitPower() {
    std::vector<double> drawn(packages.size());
    for (Thread& thread : threads) {
        thread.watts = thread.busy * thread.power * model.kinds[thread.kind].wattsAtBase *
                       (thread.first ? 1 : SimulatedModel::siblingPower) *
                       std::pow(thread.mhz / baseMhz(thread), SimulatedModel::powerExponent);
        drawn[thread.package] += thread.watts;
    }
    const std::size_t perPackage = threads.size() / packages.size();
    for (std::size_t i = 0; i < packages.size(); ++i) {
        const double restingW = packages[i].restingW;
        const auto [allowedW, by] =
            model.life ? budgetOf(i) : PackageBody::Budget{powerLimitW, PackageBody::Bound::LongTerm};
        const bool limited = restingW + drawn[i] > allowedW;
        packages[i].bound = limited ? by : PackageBody::Bound::None;
        packages[i].watts = std::fmin(restingW + drawn[i], allowedW);
        if (!limited) {
            continue;
        }
        const double share = std::max(allowedW - restingW, 0.0) / drawn[i];
        const double slowing = std::pow(share, 1 / SimulatedModel::powerExponent);
        for (Thread& thread : std::span(threads).subspan(i * perPackage, perPackage)) {
            thread.mhz = std::max(thread.mhz * slowing, model.minMhz);
            thread.watts *= share;
        }
    }
}

void Silicon::countPlainSleep(const std::vector<double>& awake, double seconds) {
    const double ticks = seconds * model.tscMhz() * 1e6;
    for (std::size_t cpu = 0; cpu < threads.size(); ++cpu) {
        Thread& thread = threads[cpu];
        const double idleS = (1 - thread.busy) * seconds;
        const double wakeUps = idleS * (25 + 30 * wander(cpu, timeS) + faults.interruptsPerS);
        const std::size_t nap = std::min(thread.state, model.firstDeepState - 1);
        thread.deepTicks += (1 - awake[thread.core]) * ticks;
        thread.stateS.at(thread.state) += 0.97 * idleS;
        thread.stateS.at(nap) += 0.03 * idleS;
        thread.stateEntries.at(thread.state) += 0.7 * wakeUps;
        thread.stateEntries.at(nap) += 0.3 * wakeUps;
    }
}

void Silicon::count(double seconds) {
    const double ticks = seconds * model.tscMhz() * 1e6;
    tsc += ticks;
    countPackageSleep(ticks);
    for (std::size_t cpu = 0; cpu < threads.size(); ++cpu) {
        Thread& thread = threads[cpu];
        const double idleS = (1 - thread.busy) * seconds;
        thread.aperf += thread.busy * seconds * thread.mhz * 1e6;
        thread.mperf += thread.busy * ticks;
        thread.joules += thread.watts * seconds;
        thread.busyS += seconds - idleS;
        thread.idleS += idleS;
        thread.timerInterrupts += 250 * thread.busy * seconds + 20 * idleS;
        thread.deviceInterrupts += (2 + faults.interruptsPerS) * seconds;
        // A busy sibling takes its share, and each level of sleep slows the answers to shootdowns a little.
        const Thread& sibling = siblingOf(cpu);
        const double pace =
            (&sibling == &thread ? 1 : 1 - 0.38 * sibling.busy) * (1 - 0.005 * static_cast<double>(thread.state));
        thread.work += thread.load * seconds * thread.mhz * 1e6 * pace * (1 - 0.003 * wander(cpu, 7 * timeS));
    }
    tasks.count(running,
                mapped(threads,
                       [](const Thread& thread) {
                           return SimulatedTasks::CpuUse{thread.busy, std::min(thread.load, thread.busy)};
                       }),
                seconds);
    for (Package& package : packages) {
        package.joules += package.watts * seconds;
        package.powerLimitedS += package.powerLimited() ? seconds : 0;
    }
}

/// In one step, however long: nothing in a plain model changes by itself.
void Silicon::runUntil(double seconds) {
    takeLoads();
    const std::vector<double> awake = wakeCores();
    setClocks(awake);
    setPackageSleep();
    limitPower();
    count(seconds - timeS);
    countPlainSleep(awake, seconds - timeS);
    for (Package& package : packages) {
        const double steadyC = faults.overheated ? 100 : 36 + 45 * package.watts / knownOr(model.powerLimitW, 73);
        package.temperatureC = std::lerp(steadyC, package.temperatureC, std::exp(-(seconds - timeS) / 4));
    }
    timeS = seconds;
}

double Silicon::nextChangeS() const {
    double nextS = board.nextChangeAfter(timeS);
    const auto consider = [&](double atS) { nextS = atS > timeS ? std::min(nextS, atS) : nextS; };
    for (const SimulatedBurst& burst : bursts) {
        consider(burst.fromS);
        consider(burst.toS);
    }
    if (addedNoise.watts > 0 || addedNoise.sleepPct > 0) {
        const double draw = std::floor(timeS / addedNoise.holdsS);
        consider((draw + 1) * addedNoise.holdsS);
        consider((draw + 2) * addedNoise.holdsS); // In case rounding put the first at the present.
    }
    return nextS;
}

void Silicon::advanceTo(double seconds) {
    while (timeS < seconds) {
        const double fromS = timeS;
        const double fromJoules = totalOf(packages, &Package::joules);
        const double untilS = std::min(seconds, nextChangeS());
        boardCeiling_ = board.ceilingAt(timeS);
        if (model.life) {
            liveUntil(untilS);
        } else {
            runUntil(untilS);
        }
        board.run(fromS, untilS, totalOf(packages, &Package::joules) - fromJoules);
    }
}

} // namespace turboscope
