#include "machine/cpu_models.h"
#include "machine/detect/detect_steps.h"

#include <bit>
#include <cstring>

namespace turboscope {
namespace {

/// One CPU's leaves. One that is absent reads as zeros, as it does on a CPU that has nothing to say there.
class Leaves {
public:
    Leaves(Os& os, int cpu) : os_(os), cpu_(cpu) {}
    CpuidLeaf operator()(std::uint32_t leaf, std::uint32_t subleaf = 0) const {
        return os_.cpuid(cpu_, leaf, subleaf).value_or(CpuidLeaf());
    }

private:
    Os& os_;
    int cpu_;
};

int firstUsableCpu(const Machine& machine) {
    const CpuSet usable = machine.usable();
    return usable.empty() ? 0 : *usable.begin();
}

void readIdentity(const Leaves& leaves, CpuIdentity& identity) {
    constexpr std::uint32_t intel = 0x756E6547; // "Genu"
    constexpr std::uint32_t amd = 0x68747541;   // "Auth"
    constexpr std::uint32_t hygon = 0x6F677948; // "Hygo"
    const CpuidLeaf features = leaves(1);
    if (features.eax == 0) {
        return;
    }
    const std::uint32_t maker = leaves(0).ebx;
    identity.vendor = vendorWhere(maker == intel, maker == amd || maker == hygon);
    const auto family = bits(features.eax, 11, 8);
    identity.family = static_cast<int>(family + (family == 0xF ? bits(features.eax, 27, 20) : 0));
    identity.model = static_cast<int>(bits(features.eax, 7, 4) + (family >= 6 ? bits(features.eax, 19, 16) << 4U : 0));
    if (identity.brand.empty()) {
        const std::array text{leaves(0x80000002), leaves(0x80000003), leaves(0x80000004)};
        std::array<char, sizeof text + 1> brand{};
        std::memcpy(brand.data(), text.data(), sizeof text);
        identity.brand = join(wordList(brand.data()), " ");
    }
    for (const auto& [flag, value] : {std::pair("tsc", bits(features.edx, 4, 4)),
                                      {"hypervisor", bits(features.ecx, 31, 31)},
                                      {"ida", bits(leaves(6).eax, 1, 1)},
                                      {"hwp_pkg_req", bits(leaves(6).eax, 11, 11)},
                                      {"pts", bits(leaves(6).eax, 6, 6)},
                                      {"aperfmperf", bits(leaves(6).ecx, 0, 0)},
                                      {"hybrid_cpu", bits(leaves(7).edx, 15, 15)},
                                      {"cpb", bits(leaves(0x80000007).edx, 9, 9)},
                                      {"rapl", bits(leaves(0x80000007).edx, 14, 14)}}) {
        if (value != 0) {
            identity.flags.insert(flag);
        }
    }
}

/// A CPU's APIC id, and how many of its low bits number the threads of a core and of a package.
struct ApicLayout {
    std::uint32_t id = 0;
    std::uint64_t threadBits = 0;
    std::uint64_t packageBits = 0;
};

std::uint64_t bitsToCount(std::uint64_t count) {
    return std::bit_width(std::max<std::uint64_t>(count, 1) - 1);
}

std::optional<ApicLayout> readApicLayout(const Leaves& leaves, const CpuIdentity& identity) {
    if (const CpuidLeaf threads = leaves(0xB); threads.ebx != 0 && leaves(0xB, 1).ebx != 0) {
        return ApicLayout{threads.edx, bits(threads.eax, 4, 0), bits(leaves(0xB, 1).eax, 4, 0)};
    }
    const CpuidLeaf features = leaves(1);
    if (features.edx == 0) {
        return std::nullopt;
    }
    ApicLayout layout{features.ebx >> 24U, 0, bitsToCount(bits(features.ebx, 23, 16))};
    if (identity.vendor == Vendor::Amd) {
        layout.packageBits = std::max(layout.packageBits, bits(leaves(0x80000008).ecx, 15, 12));
        layout.threadBits = identity.family >= 0x17 ? bitsToCount(bits(leaves(0x8000001E).ebx, 15, 8) + 1) : 0;
    } else {
        layout.threadBits = bitsToCount(bits(features.ebx, 23, 16) / (bits(leaves(4).eax, 31, 26) + 1));
    }
    return layout;
}

void placeByApicId(Os& os, Machine& machine) {
    std::map<std::uint32_t, int> firstOfCore;
    for (Cpu& cpu : machine.cpus) {
        const bool unplaced = cpu.online && (cpu.package < 0 || cpu.firstSibling < 0);
        const auto layout = unplaced ? readApicLayout(Leaves(os, cpu.id), machine.identity) : std::nullopt;
        if (!layout) {
            continue;
        }
        cpu.package = static_cast<int>(layout->id >> layout->packageBits & 0xFFFFU);
        if (cpu.firstSibling < 0) {
            cpu.core = static_cast<int>((layout->id & ((1U << layout->packageBits) - 1)) >> layout->threadBits);
            cpu.firstSibling = firstOfCore.try_emplace(layout->id >> layout->threadBits, cpu.id).first->second;
        }
    }
}

/// Intel's leaf 4 and AMD's 0x8000001D have one layout, in which each field is one less than its count.
/// The subleaves are the first level's data and instructions, and then the second and third levels.
double cacheSizeKib(const Leaves& leaves, Vendor vendor, std::uint32_t subleaf) {
    const CpuidLeaf cache = leaves(vendor == Vendor::Amd ? 0x8000001D : 4, subleaf);
    const std::uint64_t setBytes =
        (bits(cache.ebx, 31, 22) + 1) * (bits(cache.ebx, 21, 12) + 1) * (bits(cache.ebx, 11, 0) + 1);
    return bits(cache.eax, 7, 5) == std::max(subleaf, 1U) ? static_cast<double>(setBytes) * (cache.ecx + 1.0) / 1024
                                                          : missing;
}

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

void readCpuid(Os& os, Machine& machine, DetectionNotes& notes) {
    if (machine.identity.flags.empty()) {
        const int cpu = firstUsableCpu(machine);
        readIdentity(Leaves(os, cpu), machine.identity);
        notes.turboFlagRead = os.cpuid(cpu, machine.identity.vendor == Vendor::Amd ? 0x80000007 : 6, 0).has_value();
    }
    placeByApicId(os, machine);
    for (L3Domain& domain : machine.l3Domains) {
        if (!known(domain.kib)) {
            domain.kib = cacheSizeKib(Leaves(os, *domain.cpus.begin()), machine.identity.vendor, 3);
        }
    }
    for (CacheGroup& cache : notes.caches) {
        if (!known(cache.kib)) {
            cache.kib = cacheSizeKib(Leaves(os, *cache.cpus.begin()), machine.identity.vendor,
                                     static_cast<std::uint32_t>(cache.level));
        }
    }
}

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
    const auto mhzIn = [](std::uint32_t field) { return ifSet(bits(field, 15, 0)); };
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
