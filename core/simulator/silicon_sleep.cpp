#include "simulator/noise.h"
#include "simulator/silicon.h"

// How deeply a package sleeps: no deeper than its shallowest core, the firmware's limit and its least tolerant device.
namespace turboscope {
namespace {

/// The share of its idle draw that a package saves while it is in PCN.
double savingIn(int depth) {
    constexpr std::array saving{0.0, 0.0, 0.1, 0.2, 0.2, 0.2, 0.4, 0.4, 0.62, 0.62, 0.75};
    return saving.at(depth);
}

/// Close to a normal distribution with a standard deviation of 1.
double bellShaped(Noise noise) {
    return 2 * (noise.of(0).share() + noise.of(1).share() + noise.of(2).share() - 1.5);
}

} // namespace

int Silicon::packageDepthUnder(int ceiling) const {
    const SimulatedModel::PackageStates& states = model.packageStates;
    const std::size_t value = packageLimitRegister & 0xFU;
    const int allowed = std::min(ceiling, value < states.limitByValue.size() ? states.limitByValue[value] : noCeiling);
    const auto deeper = std::ranges::upper_bound(states.depths, allowed);
    return deeper == states.depths.begin() ? 0 : *std::prev(deeper);
}

/// A core that asks for C6 allows PC6, and so on.
int Silicon::ceilingOfState(std::size_t state) const {
    if (state + 1 == model.idleStates.size()) {
        return noCeiling;
    }
    const std::string_view number = std::string_view(model.idleStates[state].name).substr(1);
    return state < model.firstDeepState ? 0 : static_cast<int>(parseUnsigned(number).value_or(0));
}

void Silicon::setPackageSleep() {
    constexpr double awakePerInterruptS = 60e-6;
    const std::size_t perPackage = threads.size() / packages.size();
    const double undisturbed = std::exp(-faults.interruptsPerS * static_cast<double>(perPackage) * awakePerInterruptS);
    for (std::size_t i = 0; i < packages.size(); ++i) {
        double allIdle = 1;
        std::size_t shallowest = model.idleStates.size() - 1;
        for (std::size_t cpu = i * perPackage; cpu < (i + 1) * perPackage; ++cpu) {
            const Thread& thread = threads[cpu];
            shallowest = thread.online ? std::min(shallowest, thread.state) : shallowest;
            if (thread.first) {
                const double busy = std::max(thread.busy, siblingOf(cpu).busy);
                // Cores tend to wake together, so a package loses only some of the time in which each one naps.
                allIdle *= (1 - busy) * (model.life ? 1 - 0.2 * napShare(thread, busy) : 1);
            }
        }
        Package& package = packages[i];
        const Noise draw = Noise(addedNoise.seed).of(i).of(static_cast<std::int64_t>(timeS / addedNoise.holdsS));
        const double share = allIdle * (undisturbed + addedNoise.sleepPct / 100 * bellShaped(draw.of(0)));
        package.depth = packageDepthUnder(std::min(boardCeiling_, ceilingOfState(shallowest)));
        package.sleepShare = package.depth > 0 ? std::clamp(share, 0.0, allIdle) : 0;
        const double lostSaving = allIdle * savingIn(usualDepth_) - package.sleepShare * savingIn(package.depth);
        package.restingW =
            std::max(usualRestingWatts(i) + model.idleW() * lostSaving + addedNoise.watts * bellShaped(draw.of(1)),
                     0.1 * model.idleW());
    }
}

/// A package passes some of its sleep in each shallower state on the way.
void Silicon::countPackageSleep(double ticks) {
    for (Package& package : packages) {
        double left = package.sleepShare * ticks;
        for (const int depth : model.packageStates.depths) {
            const double spent = depth >= package.depth ? left : (depth == 2 ? 0.12 : 0.03) * left;
            package.ticksByDepth.at(depth) += spent;
            left -= spent;
        }
    }
}

} // namespace turboscope
