#include "import/turbostat/turbostat_hwp.h"

#include "machine/cpu_models.h"

namespace turboscope {
namespace {

int levelInByte(std::uint64_t value, unsigned byte) {
    return static_cast<int>(value >> 8 * byte & 0xFFU);
}

/// A level is 100 MHz, except on the P-cores of a hybrid.
double mhzOfHwpLevel(const Machine& machine, int cpu, bool hybrid, int level, int highestLevel) {
    const CpuModel* model = findModel(machine.identity);
    const double topMhz = machine.kindOf(cpu).turboMhz;
    if (!hybrid && !(100 * highestLevel > 1.15 * topMhz)) {
        return model != nullptr || known(topMhz) ? 100.0 * level : missing;
    }
    const double mhzPerLevel = model != nullptr ? model->mhzPerHwpLevel : missing;
    if (known(mhzPerLevel)) {
        return 100 * std::floor(level * mhzPerLevel / 100);
    }
    return hybrid || model == nullptr ? 100 * std::round(level * topMhz / highestLevel / 100) : 100.0 * level;
}

} // namespace

bool TurbostatHwp::take(int cpu, std::string_view line) {
    // The register itself is read, since releases print its fields in hex or in decimal, and mail wraps them away.
    takeWord(line);
    const std::string_view name = takeWord(line);
    const std::string_view digits = takeWord(line);
    const auto value = digits.size() >= 10 ? parseUnsigned(digits, 16) : std::nullopt;
    for (const auto& [label, field] : {std::pair("MSR_HWP_CAPABILITIES:", &Registers::capabilities),
                                       {"MSR_HWP_REQUEST:", &Registers::request},
                                       {"MSR_HWP_REQUEST_PKG:", &Registers::packageRequest}}) {
        if (value && name == label) {
            byCpu_[cpu].*field = *value;
            return true;
        }
    }
    return false;
}

std::vector<HwpCap> TurbostatHwp::caps(const Machine& machine, TurboState turbo, bool hybrid) const {
    constexpr std::uint64_t packageControl = std::uint64_t{1} << 42U;
    constexpr std::uint64_t ownMaximum = std::uint64_t{1} << 62U;
    std::vector<HwpCap> caps;
    for (const auto& [cpu, registers] : byCpu_) {
        const bool ofPackage = (registers.request & (packageControl | ownMaximum)) == packageControl;
        const int level = levelInByte(ofPackage ? registers.packageRequest : registers.request, 1);
        const int highestLevel = levelInByte(registers.capabilities, 0);
        // intel_pstate turns turbo off by asking for no more than the guaranteed level.
        const bool turboIsOff = turbo != TurboState::On && turbo != TurboState::Unknown;
        if (level == 0 || level >= highestLevel || (turboIsOff && level >= levelInByte(registers.capabilities, 1))) {
            continue;
        }
        const double mhz = mhzOfHwpLevel(machine, cpu, hybrid, level, highestLevel);
        if (!(mhz >= machine.kindOf(cpu).turboMhz)) {
            caps.push_back({cpu, level, highestLevel, mhz});
        }
    }
    return caps;
}

} // namespace turboscope
