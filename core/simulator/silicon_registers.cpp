#include "simulator/silicon_registers.h"

#include "machine/counter_terms.h"
#include "machine/registers.h"

namespace turboscope {
namespace {

using RegisterValue = std::optional<std::uint64_t>;

std::uint64_t whole(double value) {
    return static_cast<std::uint64_t>(value);
}

RegisterValue onlyIf(bool exists, std::uint64_t value) {
    return exists ? RegisterValue(value) : std::nullopt;
}

/// The kind's ratios, or the core counts that they hold for, a byte each.
std::uint64_t packLadder(const SimulatedModel& model, std::size_t kind, bool counts) {
    std::uint64_t packed = 0;
    for (std::size_t i = 0; kind < model.kinds.size() && i < model.kinds[kind].ladder.size(); ++i) {
        const auto [cores, ratio] = model.kinds[kind].ladder[i];
        packed |= static_cast<std::uint64_t>(counts ? cores : ratio) << (8 * i);
    }
    return packed;
}

std::uint64_t limitReasonsFor(PackageBody::Bound bound) {
    switch (bound) {
    case PackageBody::Bound::Heat: return 0x2;
    case PackageBody::Bound::LongTerm: return 0x400;
    case PackageBody::Bound::ShortTerm: return 0x800;
    case PackageBody::Bound::None: break;
    }
    return 0;
}

RegisterValue packageResidency(const SimulatedModel& model, const Silicon::Package& package, std::uint32_t address) {
    const auto* found = std::ranges::find(msr::packageResidencies, address);
    if (found == msr::packageResidencies.end() || !model.packageStates.counted) {
        return std::nullopt;
    }
    return whole(package.ticksByDepth.at(reachedPackageStates.at(found - msr::packageResidencies.begin())));
}

RegisterValue intelRegister(const Silicon& chip, const Silicon::Thread& thread, std::uint32_t address) {
    const SimulatedModel& model = chip.model;
    const Silicon::Package& package = chip.packages[thread.package];
    const std::uint64_t baseRatio = model.kinds.front().baseRatio;
    const bool metered = known(model.powerLimitW);
    const bool hot = chip.faults.overheated || package.bound == PackageBody::Bound::Heat;
    switch (address) {
    case msr::smiCount: return 0;
    case msr::coreResidencies[0]: return onlyIf(model.hasCoreC7, whole(thread.napTicks));
    // An E-core's C6 counter runs on in C7.
    case msr::coreResidencies[2]: return whole(thread.deepTicks - (thread.kind == 0 ? thread.c7Ticks : 0));
    case msr::coreResidencies[3]: return onlyIf(model.hasCoreC7, whole(thread.c7Ticks));
    case msr::platformInfo: return baseRatio << 8U;
    case msr::packageStateLimit: return chip.packageLimitRegister;
    case msr::nominalTdpRatio: return baseRatio;
    case msr::turboRatios: return packLadder(model, 0, false);
    case msr::turboRatios1: return packLadder(model, 0, true);
    case msr::efficientTurboRatios: return packLadder(model, 1, false);
    case msr::efficientTurboCounts: return packLadder(model, 1, true);
    case msr::temperatureTarget: return 100U << 16U;
    case msr::packageThermStatus: return whole(100.5 - std::min(package.temperatureC, 100.0)) << 16U | (hot ? 1U : 0U);
    case msr::limitReasons: return limitReasonsFor(package.bound);
    case msr::raplUnits: return onlyIf(metered, 0xA0E03);
    case msr::packageEnergy: return onlyIf(metered, bits(whole(package.joules * 16384), 31, 0));
    case msr::packageThrottledTime: return onlyIf(metered, bits(whole(package.powerLimitedS * 1024), 31, 0));
    case msr::uncoreRatio: return onlyIf(metered, baseRatio);
    default: return packageResidency(model, package, address);
    }
}

RegisterValue amdRegister(const Silicon& chip, std::size_t cpu, std::uint32_t address) {
    const Silicon::Thread& thread = chip.threads[cpu];
    const auto energy = [](double joules) { return bits(whole(joules * 65536), 31, 0); };
    switch (address) {
    case msr::amdConfiguration: return 0x9000011;
    case msr::amdPState0: return std::uint64_t{1} << 63U | 8U << 8U | whole(chip.baseMhz(thread) / 25);
    case msr::amdRaplUnits: return 0xA1003;
    case msr::amdCoreEnergy: return energy(thread.joules + chip.siblingOf(cpu).joules);
    case msr::amdPackageEnergy: return energy(chip.packages[thread.package].joules);
    default: return std::nullopt;
    }
}

} // namespace

std::optional<std::uint64_t> readRegister(const Silicon& chip, std::size_t cpu, std::uint32_t address) {
    const Silicon::Thread& thread = chip.threads.at(cpu);
    if (!thread.online) {
        return std::nullopt;
    }
    switch (address) {
    case msr::tsc: return whole(chip.tsc);
    case msr::aperf: return whole(thread.aperf);
    case msr::mperf: return whole(thread.mperf);
    default: return chip.model.isAmd ? amdRegister(chip, cpu, address) : intelRegister(chip, thread, address);
    }
}

} // namespace turboscope
