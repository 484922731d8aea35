#include "machine/cpu_models.h"
#include "machine/detect/cpuid_leaves.h"
#include "machine/detect/detect_steps.h"

namespace turboscope {
namespace {

/// "Intel(R) Core(TM) i5 CPU 650 @ 3.20GHz"
double mhzInBrand(std::string_view brand) {
    const auto unit = brand.rfind("GHz");
    if (unit == std::string_view::npos) {
        return missing;
    }
    const std::string_view head = trim(brand.substr(0, unit));
    return 1000 * parseNumber(head.substr(head.find_last_not_of("0123456789.") + 1));
}

} // namespace

void readHybridClasses(Os& os, const Machine& machine, DetectionNotes& notes) {
    if (notes.coreClass.empty() && machine.identity.has("hybrid_cpu")) {
        for (const Cpu& cpu : machine.cpus) {
            if (const auto type = bits(Leaves(os, cpu.id)(0x1A).eax, 31, 24); type != 0) {
                notes.coreClass[cpu.id] = type == 0x20 ? efficientClass : performanceClass;
            }
        }
    }
}

void readNominalClocks(Os& os, Machine& machine) {
    const CpuidLeaf nominal =
        machine.identity.vendor == Vendor::Intel ? Leaves(os, firstUsableCpu(machine))(0x16) : CpuidLeaf();
    const auto mhzIn = [](std::uint32_t field) -> double {
        return bits(field, 15, 0) != 0 ? bits(field, 15, 0) : missing;
    };
    machine.busMhz = knownOr(machine.busMhz, mhzIn(nominal.ecx));
    // On a hybrid, each of these is the TSC's rate, which is no core's base.
    const CpuModel* model = findModel(machine.identity);
    if (machine.kinds.size() > 1 ||
        (model != nullptr && model->ladder == LadderLayout::Hybrid && !machine.virtualMachine)) {
        return;
    }
    CoreKind& kind = machine.kinds.front();
    for (const auto& [mhz, origin] : {std::pair(mhzIn(nominal.eax), "CPUID leaf 0x16"),
                                      {mhzInBrand(machine.identity.brand), "the brand string"},
                                      {machine.identity.tscMhz, "the TSC rate"}}) {
        if (!known(kind.baseMhz) && mhz > 0) {
            kind.baseMhz = mhz;
            kind.baseOrigin = origin;
        }
    }
    if (!(kind.maxMhz > kind.baseMhz + 1.5) && mhzIn(nominal.ebx) > kind.baseMhz) {
        kind.maxMhz = mhzIn(nominal.ebx);
        kind.maxOrigin = "CPUID leaf 0x16";
    }
}

} // namespace turboscope
