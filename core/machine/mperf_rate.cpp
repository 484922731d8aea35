#include "machine/mperf_rate.h"

#include "machine/cpu_models.h"
#include "machine/registers.h"

namespace turboscope {

CounterRates readCounterRates(Os& os, const CpuIdentity& identity, int cpu, std::optional<std::uint64_t> platformInfo) {
    const CpuModel* model = findModel(identity);
    if (model == nullptr ||
        (model->reasons != ReasonLayout::Skylake && !contains(std::array{0x96, 0x9C}, identity.model))) {
        return {};
    }
    const auto ifSet = [](std::uint64_t field) { return field != 0 ? static_cast<double>(field) : missing; };
    // CPUID leaves 0x15 and 0x16 are in Intel's SDM, volume 2A. Skylake to Comet Lake leave their crystal out.
    constexpr double skylakeCrystalHz = 24e6;
    const CpuidLeaf tsc = os.cpuid(cpu, 0x15, 0).value_or(CpuidLeaf());
    const double tscMhz =
        knownOr(knownOr(ifSet(tsc.ecx), skylakeCrystalHz) * ifSet(tsc.ebx) / ifSet(tsc.eax) / 1e6, identity.tscMhz);
    // The TSC is the multiple of the crystal that is nearest to the base, which is a multiple of the 100 MHz bus clock.
    const double ratio = ifSet(bits(platformInfo.value_or(0), 15, 8));
    const double mperfMhz = 100 * knownOr(ratio, std::round(tscMhz / 100));
    // A hypervisor may scale the TSC or make up the register.
    return std::abs(mperfMhz / tscMhz - 1) > 0.05 ? CounterRates() : CounterRates{mperfMhz, tscMhz};
}

} // namespace turboscope
