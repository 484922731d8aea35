#include "machine/cpu_models.h"
#include "machine/detect/detect_steps.h"

namespace turboscope {
namespace {

std::uint64_t byteOf(std::uint64_t value, unsigned index) {
    return bits(value, 8 * index + 7, 8 * index);
}

double decodeBusMhz(BusCoding coding, const ModelRegisters& registers) {
    if (coding == BusCoding::Mhz100 || coding == BusCoding::Mhz133) {
        return coding == BusCoding::Mhz100 ? 100 : 400.0 / 3;
    }
    if (registers.empty() || !registers.contains({registers.begin()->first.first, msr::busFrequency})) {
        return missing;
    }
    const auto code = bits(sharedRegister(registers, msr::busFrequency), coding == BusCoding::Airmont ? 3 : 2, 0);
    static const std::vector<double> frontSide{800.0 / 3, 400.0 / 3, 200, 500.0 / 3, 1000.0 / 3, 100, 400};
    static const std::vector<double> atom{250.0 / 3, 100, 400.0 / 3, 350.0 / 3, 80, 280.0 / 3, 90, 800.0 / 9, 87.5};
    const auto& table = coding == BusCoding::FrontSideBus ? frontSide : atom;
    return code < (coding == BusCoding::Silvermont ? 5 : table.size()) ? table[code] : missing;
}

double decodeBaseRatio(const CpuModel& model, const ModelRegisters& registers) {
    const auto field = [&](std::uint32_t address, unsigned high, unsigned low) {
        return ifSet(bits(sharedRegister(registers, address), high, low));
    };
    if (model.bus == BusCoding::FrontSideBus) {
        return field(msr::perfStatus, 44, 40);
    }
    // On a hybrid PLATFORM_INFO holds the TSC's ratio; the advertised base is that of the nominal TDP.
    if (model.ladder == LadderLayout::Hybrid) {
        return field(msr::nominalTdpRatio, 7, 0);
    }
    const double preferred =
        model.ladder == LadderLayout::Atom ? field(msr::atomRatios, 21, 16) : field(msr::nominalTdpRatio, 7, 0);
    return knownOr(preferred, field(msr::platformInfo, 15, 8));
}

void appendPlain(std::vector<TurboStep>& ladder, std::uint64_t ratios, unsigned slots, int coresBefore, double busMhz) {
    for (unsigned i = 0; i < slots; ++i) {
        if (byteOf(ratios, i) != 0) {
            ladder.push_back({coresBefore + static_cast<int>(i) + 1, static_cast<double>(byteOf(ratios, i)) * busMhz});
        }
    }
}

/// Falls back on one slot a core where the counts are unread or do not rise.
std::vector<TurboStep> decodeGrouped(std::uint64_t ratios, std::uint64_t counts, double busMhz) {
    std::vector<TurboStep> ladder;
    bool rising = true;
    for (unsigned i = 0; i < 8; ++i) {
        const int cores = static_cast<int>(byteOf(counts, i));
        if (byteOf(ratios, i) == 0 || cores == 0 || (!ladder.empty() && cores == ladder.back().activeCores)) {
            continue;
        }
        rising = rising && (ladder.empty() || cores > ladder.back().activeCores);
        ladder.push_back({cores, static_cast<double>(byteOf(ratios, i)) * busMhz});
    }
    if (!rising || ladder.empty()) {
        ladder.clear();
        appendPlain(ladder, ratios, 8, 0, busMhz);
    }
    return ladder;
}

std::vector<TurboStep> decodeLadder(const Machine& machine, const CpuModel& model, const ModelRegisters& registers) {
    const std::uint64_t ratios = sharedRegister(registers, msr::turboRatios);
    const std::uint64_t second = sharedRegister(registers, msr::turboRatios1);
    std::vector<TurboStep> ladder;
    switch (model.ladder) {
    case LadderLayout::NoTurbo:
    case LadderLayout::Unreadable: break;
    case LadderLayout::Plain: appendPlain(ladder, ratios, 8, 0, machine.busMhz); break;
    case LadderLayout::Atom:
        appendPlain(ladder, sharedRegister(registers, msr::atomTurboRatios) & 0x3F3F3F3FU, 4, 0, machine.busMhz);
        break;
    case LadderLayout::Extended:
        appendPlain(ladder, ratios, 8, 0, machine.busMhz);
        appendPlain(ladder, second, machine.identity.model == 0x3E ? 7 : 8, 8,
                    machine.busMhz); // There, bit 63 is a flag.
        if (machine.identity.model == 0x3F) {
            appendPlain(ladder, sharedRegister(registers, msr::turboRatios2), 2, 16, machine.busMhz);
        }
        break;
    case LadderLayout::Grouped:
    case LadderLayout::Hybrid:
        // A server's groups mean nothing without their counts.
        if (second != 0 || model.reasons != ReasonLayout::None) {
            ladder = decodeGrouped(ratios, second, machine.busMhz);
        }
        break;
    }
    return ladder;
}

double decodeAmdBaseMhz(int family, std::uint64_t state) {
    if (bits(state, 63, 63) == 0) {
        return missing;
    }
    switch (family) {
    case 0x17:
    case 0x18:
    case 0x19: return 200 * ifSet(bits(state, 7, 0)) / ifSet(bits(state, 13, 8));
    case 0x1A: return 5 * ifSet(bits(state, 11, 0));
    default: return missing; // Before Zen, the first states may be boost states.
    }
}

void decodeEfficientLadder(const ModelRegisters& registers, Machine& machine) {
    const auto ladder = decodeGrouped(sharedRegister(registers, msr::efficientTurboRatios),
                                      sharedRegister(registers, msr::efficientTurboCounts), machine.busMhz);
    if (machine.kinds.size() == 1 && machine.coreCount() == 0 && !ladder.empty()) {
        machine.kinds.front().name = "P"; // A dump of one CPU still shows that there are two kinds.
        machine.kinds.emplace_back().name = "E";
    }
    if (machine.kinds.size() > 1) {
        machine.kinds[1].ladder = ladder;
    }
}

void offerBase(CoreKind& kind, double mhz, const char* origin) {
    // A frequency table lists the clock rounded, so the register refines it.
    if (known(mhz) &&
        (!known(kind.baseMhz) || (contains(kind.baseOrigin, "table") && std::abs(kind.baseMhz - mhz) < 2))) {
        kind.baseMhz = mhz;
        kind.baseOrigin = origin;
    }
}

/// The base that the OS lists follows the configured TDP, so it may rightly differ from the nominal one. It then stands
/// to max turbo as the CPU's guaranteed level stands to its highest.
bool hwpLevelsConfirmBase(const ModelRegisters& registers, const Machine& machine) {
    const CoreKind& kind = machine.kinds.front();
    return std::ranges::any_of(machine.cpus, [&](const Cpu& cpu) {
        const auto levels = registers.find({cpu.id, msr::hwpCapabilities});
        if (cpu.kind != 0 || levels == registers.end()) {
            return false;
        }
        const double topMhz = kind.ladder.empty() ? cpu.maxMhz : kind.ladder.front().mhz;
        const double guaranteedMhz = topMhz * ifSet(byteOf(levels->second, 1)) / ifSet(byteOf(levels->second, 0));
        return std::abs(guaranteedMhz / kind.baseMhz - 1) < 0.1;
    });
}

/// Null where the registers are not understood, or a hypervisor makes them up.
const CpuModel* modelOfRegisters(const ModelRegisters& registers, const Machine& machine) {
    const bool madeUp = machine.virtualMachine && sharedRegister(registers, msr::turboRatios) == 0;
    return known(machine.busMhz) && !madeUp ? findModel(machine.identity) : nullptr;
}

} // namespace

void readHybridLevels(const ModelRegisters& registers, Machine& machine, DetectionNotes& notes) {
    const CpuModel* model = findModel(machine.identity);
    if (model == nullptr || model->ladder != LadderLayout::Hybrid) {
        return;
    }
    for (Cpu& cpu : machine.cpus) {
        const auto levels = registers.find({cpu.id, msr::hwpCapabilities});
        const auto coreClass = notes.coreClass.find(cpu.id);
        if (levels == registers.end() || coreClass == notes.coreClass.end() || known(cpu.maxMhz)) {
            continue;
        }
        const bool performance = coreClass->second == performanceClass;
        const double mhzPerLevel = performance ? model->mhzPerHwpLevel : 100;
        cpu.maxMhz = 100 * std::floor(ifSet(byteOf(levels->second, 0)) * mhzPerLevel / 100);
        // The P-cores' base has a register of its own.
        cpu.baseMhz = performance ? missing : 100 * ifSet(byteOf(levels->second, 1));
        notes.maxOrigin = notes.baseOrigin = "the CPU's HWP levels";
    }
}

void decodeClockRegisters(const ModelRegisters& registers, Machine& machine) {
    CoreKind& fastest = machine.kinds.front();
    if (isZen(machine.identity)) {
        machine.busMhz = 100;
        offerBase(fastest, decodeAmdBaseMhz(machine.identity.family, sharedRegister(registers, msr::amdPState0)),
                  "the CPU's P-state 0");
    }
    const CpuModel* model = findModel(machine.identity);
    if (model == nullptr) {
        return;
    }
    machine.busMhz = decodeBusMhz(model->bus, registers);
    if (modelOfRegisters(registers, machine) == nullptr) {
        return;
    }
    offerBase(fastest, decodeBaseRatio(*model, registers) * machine.busMhz, "the CPU's base ratio");
    fastest.ladder = decodeLadder(machine, *model, registers);
    if (model->ladder == LadderLayout::Hybrid) {
        decodeEfficientLadder(registers, machine);
    }
}

void correctBaseClock(const ModelRegisters& registers, Machine& machine) {
    const CpuModel* model = modelOfRegisters(registers, machine);
    const double mhz = model != nullptr ? decodeBaseRatio(*model, registers) * machine.busMhz : missing;
    CoreKind& fastest = machine.kinds.front();
    const bool contradicted = fastest.baseOrigin == "sysfs base_frequency" && std::abs(fastest.baseMhz - mhz) > 1 &&
                              !hwpLevelsConfirmBase(registers, machine);
    if (contradicted) {
        fastest.baseMhz = missing;
        for (Cpu& cpu : machine.cpus) {
            cpu.baseMhz = cpu.kind == 0 ? missing : cpu.baseMhz;
        }
    }
    offerBase(fastest, mhz, "the CPU's base ratio");
}

} // namespace turboscope
