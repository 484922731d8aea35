#include "machine/top_clocks.h"

namespace turboscope {
namespace {

bool hasTurboTable(const CoreKind& kind) {
    return !kind.ladder.empty() && !kind.ladderMeasured;
}

double highestListedMhz(const Machine& machine, std::size_t kind) {
    return maxOf(machine.cpus, [&](const Cpu& cpu) { return cpu.online && cpu.kind == kind ? cpu.maxMhz : missing; });
}

bool isContradicted(const Machine& machine, std::size_t index, bool turboIsOff) {
    constexpr double highestRatedMhz = 6500; // The fastest part sold reaches 6200 MHz.
    constexpr double favouredCoresSpread = 0.08;
    const CoreKind& kind = machine.kinds[index];
    const double listedMhz = highestListedMhz(machine, index);
    if (hasTurboTable(kind)) {
        // With turbo off, the driver lists the base clock as the highest.
        return !turboIsOff && machine.allCpusListed && listedMhz > 1.1 * kind.baseMhz &&
               std::abs(listedMhz / kind.ladder.front().mhz - 1) > favouredCoresSpread;
    }
    const bool belowSlowerKind = index == 0 && listedMhz < 0.99 * highestListedMhz(machine, 1);
    return belowSlowerKind || listedMhz > highestRatedMhz;
}

} // namespace

bool driverListsEveryClock(const Machine& machine) {
    constexpr std::array x86Drivers{"intel",    "amd", "acpi",     "pcc",          "powernow", "p4-",   "speedstep",
                                    "centrino", "est", "longhaul", "e_powersaver", "hwpstate", "ichss", "smist"};
    const std::string& driver = machine.frequencyDriver;
    return machine.identity.vendor == Vendor::Other && !driver.empty() &&
           std::ranges::none_of(x86Drivers, [&](const char* prefix) { return driver.starts_with(prefix); });
}

double highestClockMhz(const Machine& machine, const CoreKind& kind) {
    if (known(kind.turboMhz) || known(kind.discreditedMhz)) {
        return kind.turboMhz;
    }
    if (driverListsEveryClock(machine)) {
        return kind.maxMhz;
    }
    return machine.turbo == TurboSupport::Absent ? kind.baseMhz : missing;
}

bool exceedsListedTop(const Machine& machine, const CoreKind& kind, double measuredMhz) {
    constexpr double measuringError = 0.03;
    return !hasTurboTable(kind) && !kind.topIsRated &&
           measuredMhz > (1 + measuringError) * highestClockMhz(machine, kind);
}

void discreditTop(Machine& machine, std::size_t kind) {
    CoreKind& cores = machine.kinds[kind];
    const bool hasTable = hasTurboTable(cores);
    cores.discreditedMhz = hasTable ? highestListedMhz(machine, kind) : knownOr(cores.maxMhz, cores.baseMhz);
    cores.maxMhz = cores.turboMhz = hasTable ? cores.ladder.front().mhz : missing;
    cores.maxOrigin = hasTable ? cores.maxOrigin : "";
    cores.maxIsEstimate = false;
    for (Cpu& cpu : machine.cpus) {
        if (cpu.online && cpu.kind == kind) {
            cpu.discreditedMhz = std::exchange(cpu.maxMhz, cores.maxMhz);
        }
    }
}

void doubtIntelPstateClocks(Machine& machine, bool turboIsOff) {
    for (std::size_t index = 0; index < machine.kinds.size() && machine.frequencyDriver.starts_with("intel"); ++index) {
        if (!isContradicted(machine, index, turboIsOff)) {
            continue;
        }
        discreditTop(machine, index);
        if (CoreKind& kind = machine.kinds[index]; kind.baseOrigin.starts_with("sysfs")) {
            kind.baseMhz = missing;
            kind.baseOrigin.clear();
            for (Cpu& cpu : machine.cpus) {
                cpu.baseMhz = cpu.kind == index ? missing : cpu.baseMhz;
            }
        }
    }
}

void ignoreUnprovenBoostSwitch(const Machine& machine, Settings& settings) {
    if (settings.turbo == TurboState::Off && machine.turbo == TurboSupport::Unknown && driverListsEveryClock(machine)) {
        settings.turbo = TurboState::Unknown;
        settings.turboEvidence.clear();
        for (PolicySettings& policy : settings.policies) {
            policy.boostOff = policy.boostRead = false;
        }
    }
}

} // namespace turboscope
