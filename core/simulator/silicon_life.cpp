#include "simulator/noise.h"
#include "simulator/silicon.h"

// What a chip with a life adds: programs, noise, a mix of idle states, and a package that remembers. All of it is a
// function of the step, so a day is the same however often it is looked at.
namespace turboscope {
namespace {

constexpr std::int64_t stepsPerS = 4;
static_assert(stepsPerS * PackageBody::stepS == 1);

constexpr Noise kernelNoise(1);
constexpr Noise clockNoise(2);
constexpr Noise powerNoise(3);
constexpr Noise sleepNoise(4);
constexpr Noise heatNoise(5);

double tooShortForDeepSleep(Noise noise, double busy) {
    return std::min(0.008 + 0.06 * std::pow(noise.share(), 4) + 0.5 * busy, 0.5);
}

/// The shares of an idle time that end too soon for the deeper states.
struct ShortSleeps {
    double nap;
    double middle; ///< Of what is left: in the first of the deep states.

    ShortSleeps(Noise noise, double busy)
        : nap(tooShortForDeepSleep(noise, busy)),
          middle(std::min(0.03 + 0.12 * std::pow(noise.of(0).share(), 3) + 0.6 * busy, 0.6)) {}
};

} // namespace

std::int64_t Silicon::secondOfDay() const {
    return std::max<std::int64_t>(step_ / stepsPerS - static_cast<std::int64_t>(bootS), 0);
}

void Silicon::runPrograms() {
    constexpr std::int64_t hushS = 30;
    const std::int64_t second = secondOfDay();
    if (std::ranges::any_of(threads, [](const Thread& thread) { return thread.load > 0; })) {
        hushedUntilStep_ = step_ + hushS * stepsPerS;
    }
    const bool hushed = step_ < hushedUntilStep_;
    if (hushed) {
        running.clear();
        runningSecond_.reset();
    } else if (std::exchange(runningSecond_, second) != second) {
        running = scheduler_->threadsAt(model.life->story, second, prefersCache);
        tasks.seat(running, *scheduler_, timeS);
        std::erase_if(running, [](const PlacedThread& placed) { return placed.duty == 0; });
    }
    for (std::size_t cpu = 0; cpu < threads.size(); ++cpu) {
        Thread& thread = threads[cpu];
        const Noise noise = kernelNoise.of(cpu).of(second);
        const double chores =
            (0.001 + (hushed ? 0.003 : 0.015) * noise.share() * noise.share()) * (thread.first ? 1 : 0.3);
        thread.busy = thread.online ? std::max({thread.load, chores, burstOn(cpu)}) : 0;
        thread.power = thread.loadPower;
        thread.urge = thread.load > 0 ? 0.2 + 3 * thread.load : noise.of(0).between(0.02, 0.18);
    }
    const double phase = powerNoise.of(-1).of(second).between(0.97, 1.03);
    for (PlacedThread& placed : running) {
        for (std::size_t tried = 0; tried < threads.size() && !threads[placed.cpu].online; ++tried) {
            placed.cpu = (placed.cpu + threads.size() - 1) % threads.size();
        }
        if (Thread& thread = threads[placed.cpu]; thread.online) {
            thread.power = placed.duty > thread.busy ? phase * placed.run.program->power : thread.power;
            thread.busy = std::min(thread.busy + placed.duty, 1.0);
            thread.urge = std::max(thread.urge, placed.urge);
        }
    }
}

/// A core halts for some microseconds at each change of its voltage, so its mean clock is a little short of its ratio.
void Silicon::jitterClocks() {
    for (Thread& thread : threads) {
        const Noise noise = clockNoise.of(thread.core).of(secondOfDay());
        thread.mhz *= 1 - 0.004 * noise.share() - 0.001 * noise.of(step_).share();
    }
}

double Silicon::napShare(const Thread& thread, double coreBusy) const {
    return tooShortForDeepSleep(sleepNoise.of(thread.core).of(secondOfDay()), coreBusy);
}

double Silicon::usualRestingWatts(std::size_t package) const {
    if (!model.life) {
        return model.idleW();
    }
    constexpr double shallowShare = 0.1;
    const std::size_t perPackage = threads.size() / packages.size();
    double watts = model.life->body.idleW * powerNoise.of(package).of(secondOfDay()).between(0.94, 1.1);
    for (const Thread& thread : std::span(threads).subspan(package * perPackage, perPackage)) {
        if (thread.first && thread.online && thread.state < model.firstDeepState) {
            watts += shallowShare * (1 - thread.busy) * model.kinds[thread.kind].wattsAtBase;
        }
    }
    return watts;
}

PackageBody::Budget Silicon::budgetOf(std::size_t package) const {
    PackageBody::Budget budget = packages[package].body->budget(powerLimitW, shortTermLimitW);
    budget.watts *= powerNoise.of(package).of(-1).of(step_).between(0.99, 1.01);
    return budget;
}

double Silicon::coreTemperatureC(std::size_t cpu) const {
    const Thread& thread = threads[cpu];
    const double packageC = packages[thread.package].temperatureC;
    const double busy = std::max(thread.busy, siblingOf(cpu).busy);
    // The package's sensor gives the hottest spot, which is on a busy core of the fastest kind.
    const double cooler = 0.2 * (1 - busy) + (thread.kind == 0 ? 0 : 0.1) + 0.06 * heatNoise.of(thread.core).share();
    return std::lerp(packageC, model.life->body.ambientC, cooler);
}

void Silicon::countMixedSleep(const std::vector<double>& awake, double seconds) {
    const double ticks = seconds * model.tscMhz() * 1e6;
    for (std::size_t cpu = 0; cpu < threads.size(); ++cpu) {
        Thread& thread = threads[cpu];
        const Thread& sibling = siblingOf(cpu);
        const Noise noise = sleepNoise.of(thread.core).of(secondOfDay());
        const double coreBusy = std::max(thread.busy, sibling.busy);
        const ShortSleeps sleeps(noise, coreBusy);

        // What the OS asks for. An idle thread beside a busy one sleeps on.
        const ShortSleeps own = thread.busy < coreBusy ? ShortSleeps(noise, thread.busy) : sleeps;
        const double idleS = (1 - thread.busy) * seconds;
        const double wakeUps = idleS * (noise.of(1).between(20, 70) + 600 * thread.busy + faults.interruptsPerS);
        const auto ask = [&](std::size_t state, double ofTime, double ofEntries) {
            thread.stateS.at(std::min(state, thread.state)) += ofTime * idleS;
            thread.stateEntries.at(std::min(state, thread.state)) += ofEntries * wakeUps;
        };
        const double longSleeps = (1 - own.nap) * (1 - own.middle);
        ask(model.firstDeepState - 1, own.nap, 0.35);
        ask(model.firstDeepState, (1 - own.nap) * own.middle, 0.25);
        ask(model.firstDeepState + 1, 0.15 * longSleeps, 0.1);
        ask(thread.state, 0.85 * longSleeps, 0.3);

        // What its core reaches.
        const double deep = (1 - awake[thread.core]) * (1 - sleeps.nap);
        const bool mayReachC7 = model.hasCoreC7 && thread.state > model.firstDeepState &&
                                (!sibling.online || sibling.state > model.firstDeepState);
        thread.napTicks += (1 - coreBusy - deep) * ticks;
        thread.deepTicks += deep * ticks;
        thread.c7Ticks += mayReachC7 ? deep * (1 - sleeps.middle) * ticks : 0;
    }
}

void Silicon::liveUntil(double seconds) {
    while (timeS < seconds) {
        const double stepEndS = static_cast<double>(step_ + 1) * PackageBody::stepS;
        const double untilS = std::min(seconds, stepEndS);
        runPrograms();
        const std::vector<double> awake = wakeCores();
        setClocks(awake);
        jitterClocks();
        setPackageSleep();
        limitPower();
        count(untilS - timeS);
        countMixedSleep(awake, untilS - timeS);
        timeS = untilS;
        if (untilS < stepEndS) {
            return;
        }
        ++step_;
        for (Package& package : packages) {
            package.body->settle(package.joules);
            const double sensedC = package.body->dieC() + heatNoise.of(-1).of(step_).between(-0.6, 0.6);
            package.temperatureC = faults.overheated ? 100 : std::min(sensedC, model.life->body.throttleC);
        }
    }
}

} // namespace turboscope
