#include "machine/detect/detect.h"

#include "machine/cpu_models.h"
#include "machine/detect/detect_steps.h"
#include "machine/package_limit.h"
#include "machine/rated_clocks.h"
#include "machine/top_clocks.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

void markAllowedCpus(Os& os, Machine& machine) {
    if (const auto allowed = os.allowedCpus()) {
        for (Cpu& cpu : machine.cpus) {
            cpu.allowed = allowed->contains(cpu.id);
        }
    }
}

bool turboDisableBitIsSet(const CpuIdentity& identity, const ModelRegisters& registers) {
    return identity.vendor == Vendor::Amd ? bits(sharedRegister(registers, msr::amdConfiguration), 25, 25) != 0
                                          : bits(sharedRegister(registers, msr::miscEnable), 38, 38) != 0;
}

TurboSupport supportByBoostRanges(const Machine& machine) {
    if (known(maxOf(machine.kinds, &CoreKind::turboMhz))) {
        return TurboSupport::Present;
    }
    return std::ranges::all_of(machine.policies, &FrequencyPolicy::lacksBoost) ? TurboSupport::Absent
                                                                               : TurboSupport::Unknown;
}

/// Firmware that switches turbo off also clears its CPUID flag, so a missing flag alone does not prove that the CPU has
/// none. intel_pstate and amd-pstate then show their switch as off, and refuse to turn it on.
void settleTurboSupport(Machine& machine, const ModelRegisters& registers, const DetectionNotes& notes) {
    const CpuIdentity& identity = machine.identity;
    const CpuModel* model = findModel(identity);
    const bool marker = !machine.policies.empty() && hasTurboMarker(machine.policies.front().levelsMhz);
    const bool offered = identity.has("ida") || identity.has("cpb") || marker;
    const bool flagIsClear = !offered && notes.turboFlagRead && machine.bareMetal;
    const bool barred = turboDisableBitIsSet(identity, registers);
    const bool topIsAboveBase = known(machine.kinds.front().turboMhz);
    const bool beforeZen = identity.family >= 0 && identity.family < 0x17;
    const bool firmwareIsInnocent =
        identity.vendor == Vendor::Amd ? beforeZen : sharedRegister(registers, msr::miscEnable) != 0;
    const bool knownToLackIt =
        !offered && ((model != nullptr && model->ladder == LadderLayout::NoTurbo) || notes.turboTableIsFlat);
    const bool seemsToLackIt = flagIsClear && firmwareIsInnocent && !barred && !topIsAboveBase;

    if (notes.switchSetsDisableBit && !knownToLackIt) {
        machine.turbo = TurboSupport::Present;
        return;
    }
    if (knownToLackIt || seemsToLackIt) {
        machine.turbo = TurboSupport::Absent;
    } else if (barred && (offered || topIsAboveBase || (isZen(identity) && machine.bareMetal))) {
        machine.turbo = TurboSupport::DisabledByFirmware;
        machine.turboEvidence = "the CPU's turbo-disable bit is set";
    } else if (flagIsClear && notes.turboSwitchOn == false) {
        machine.turbo = TurboSupport::DisabledByFirmware;
        machine.turboEvidence =
            fmt::format("the CPU lacks the {} flag", identity.vendor == Vendor::Amd ? "cpb" : "ida");
    } else if (offered || topIsAboveBase || (notes.turboSwitchOn == true && identity.vendor != Vendor::Intel)) {
        machine.turbo = TurboSupport::Present;
    }
}

void decodePowerLimits(Machine& machine, const ModelRegisters& registers) {
    const std::uint64_t limits = sharedRegister(registers, msr::packagePowerLimit);
    if (limits == 0) {
        return;
    }
    machine.powerLimitLocked = bits(limits, 63, 63) != 0;
    machine.lockedLimitEnabled = *machine.powerLimitLocked && bits(limits, 15, 15) != 0;
    // The early Atoms, which have other buses, count in another unit.
    const CpuModel* model = findModel(machine.identity);
    const std::uint64_t units = sharedRegister(registers, msr::raplUnits);
    if (units != 0 && model != nullptr && model->bus == BusCoding::Mhz100) {
        const auto wattsFrom = [&](unsigned low) -> double {
            const bool enabled = bits(limits, low + 15, low + 15) != 0;
            return enabled ? std::ldexp(ifSet(bits(limits, low + 14, low)), -static_cast<int>(bits(units, 3, 0)))
                           : missing;
        };
        machine.registerLongTermW = wattsFrom(0);
        machine.registerShortTermW = wattsFrom(32);
    }
}

void settlePackageLimit(Machine& machine, const ModelRegisters& registers) {
    const auto value = findSharedRegister(registers, msr::packageStateLimit);
    // A hypervisor answers 0 for a register that it does not model.
    if (value && (*value != 0 || !machine.virtualMachine)) {
        machine.packageLimit = decodePackageLimit(machine.identity, *value);
    }
}

void settleTopClocks(Machine& machine, DetectionNotes& notes) {
    for (CoreKind& kind : machine.kinds) {
        if (!kind.ladder.empty() && !(kind.ladder.front().mhz > kind.baseMhz) && known(kind.baseMhz)) {
            kind.ladder.clear(); // A part without turbo fills its table with the base ratio.
            notes.turboTableIsFlat = machine.kinds.size() == 1;
        }
        if (!kind.ladder.empty()) {
            kind.maxMhz = kind.ladder.front().mhz;
            kind.maxOrigin = "the CPU's turbo table";
        }
        // A turbo marker is 1 MHz above base.
        kind.turboMhz = kind.maxMhz > kind.baseMhz + 1.5 || !kind.ladder.empty() ? kind.maxMhz : missing;
        kind.maxIsEstimate = machine.identity.vendor == Vendor::Amd && known(kind.turboMhz) && !notes.maxIsTheCpusOwn;
    }
}

void fillCpusFromKinds(Machine& machine) {
    for (Cpu& cpu : machine.cpus) {
        if (cpu.online) {
            cpu.baseMhz = knownOr(cpu.baseMhz, machine.kinds[cpu.kind].baseMhz);
            cpu.maxMhz = knownOr(cpu.maxMhz, machine.kinds[cpu.kind].maxMhz);
        }
    }
}

void listIdleStates(Machine& machine) {
    std::size_t deepest = 0;
    for (const Cpu& cpu : machine.cpus) {
        deepest = std::max(deepest, cpu.idleStates.size());
    }
    for (std::size_t depth = 0; depth < deepest; ++depth) {
        for (const Cpu& cpu : machine.cpus) {
            if (depth < cpu.idleStates.size() && !contains(machine.idleStates, cpu.idleStates[depth].name)) {
                machine.idleStates.push_back(cpu.idleStates[depth].name);
            }
        }
    }
}

} // namespace

Machine detectMachine(Os& os, const std::optional<ModelRegisters>& registers) {
    Machine machine;
    machine.platform = os.platform();
    machine.origin = os.origin();
    DetectionNotes notes;
    if (os.origin() == Origin::Capture && os.text(captureNotes + "/origin") == originNames.of(Origin::Simulator)) {
        machine.remark = "captured from a simulated machine";
    }
    if (os.platform() == Platform::Linux) {
        readLinuxMachine(os, machine, notes);
    } else {
        readFreeBsdMachine(os, machine, notes);
    }
    markAllowedCpus(os, machine);
    readCpuid(os, machine, notes);
    readHybridClasses(os, machine, notes);
    machine.virtualMachine = machine.virtualMachine || machine.identity.has("hypervisor");
    machine.bareMetal = !machine.virtualMachine && (machine.bareMetal || !machine.identity.flags.empty());

    const ModelRegisters values = registers ? *registers : readModelRegisters(os, machine.online());
    readHybridLevels(values, machine, notes);
    classifyLowPowerCores(machine, notes);
    sortIntoKinds(machine, notes);
    groupCaches(machine, notes);
    decodeClockRegisters(values, machine);
    doubtIntelPstateClocks(machine, notes.turboSwitchOn == false);
    correctBaseClock(values, machine);
    decodeThrottlePoint(values, machine);
    readNominalClocks(os, machine);
    settleTopClocks(machine, notes);
    if (driverListsEveryClock(machine)) {
        machine.turbo = supportByBoostRanges(machine);
    } else {
        settleTurboSupport(machine, values, notes);
    }
    decodePowerLimits(machine, values);
    settlePackageLimit(machine, values);
    if (CoreKind& kind = machine.kinds.front(); machine.turbo == TurboSupport::Absent && !known(kind.maxMhz)) {
        kind.maxMhz = kind.baseMhz;
        kind.maxOrigin = kind.baseOrigin;
    }
    fillCpusFromKinds(machine);
    settleRatedClock(machine);
    listIdleStates(machine);
    return machine;
}

Machine withPresentTops(Os& os, Machine machine) {
    for (const FrequencyPolicy& policy :
         machine.platform == Platform::Linux ? machine.policies : std::vector<FrequencyPolicy>()) {
        const double topMhz = os.number(policy.folder + "cpuinfo_max_freq") / 1000;
        for (const int id : policy.cpus) {
            machine.find(id)->maxMhz = std::fmax(machine.find(id)->maxMhz, topMhz);
        }
    }
    return machine;
}

std::optional<Machine> withNewRanking(Os& os, const Machine& machine) {
    std::optional<Machine> ranked;
    for (const FrequencyPolicy& policy : machine.policies) {
        const double ranking = os.number(policy.folder + amdRankingFile);
        for (const int id : policy.cpus) {
            if (known(ranking) && ranking != machine.find(id)->preference) {
                (ranked ? *ranked : ranked.emplace(machine)).find(id)->preference = ranking;
            }
        }
    }
    return ranked;
}

} // namespace turboscope
