#include "analysis/rules.h"
#include "sampling/sample_mean.h"

namespace turboscope {
namespace {

constexpr double busyFromPct = 60;

} // namespace

Situation::Situation(const Machine& of, const Settings& with, const Sample* during)
    : machine(of), settings(with), recent(during) {
    std::map<std::pair<std::size_t, int>, CpuSet> groups;
    for (const CpuSample& sample : recent != nullptr ? std::span(recent->cpus) : std::span<const CpuSample>()) {
        if (const Cpu* cpu = machine.find(sample.cpu);
            cpu != nullptr && sample.busyPct >= busyFromPct && known(sample.busyMhz)) {
            groups[{cpu->kind, cpu->package}].insert(cpu->id);
        }
    }
    int packageId = 0;
    for (const auto& [group, cpus] : groups) {
        if (group.first == groups.begin()->first.first && cpus.size() > busy.size()) {
            std::tie(kind, packageId) = group;
            busy = cpus;
        }
    }
    const CoreKind& coreKind = machine.kinds[kind];
    topMhz = knownOr(coreKind.turboMhz, machine.turbo == TurboSupport::Absent ? coreKind.baseMhz : missing);
    if (!loaded()) {
        bystanders = machine.online();
        return;
    }
    for (const CpuSet& core : machine.cores()) {
        if (const Cpu& cpu = *machine.find(*core.begin());
            cpu.kind == kind && cpu.package == packageId && without(core, busy) == core) {
            bystanders.insert(core.begin(), core.end());
        }
    }
    activeCores = coresOf(busy);
    clockMhz = meanOver(*recent, busy).busyMhz;
    ceilingMhz = knownOr(coreKind.ceilingMhz(activeCores), topMhz);
    for (const PackageSample& each : recent->packages) {
        package = each.package == std::max(packageId, 0) ? &each : package;
    }
}

bool Situation::reaches(double mhz) const {
    // Under half a step, so that a missing step always shows; a measured ladder is itself less sure.
    return clockMhz >= mhz - (machine.kinds[kind].ladderMeasured
                                  ? 0.02 * mhz
                                  : std::max(0.45 * knownOr(machine.busMhz, 100), 0.01 * mhz));
}

int Situation::coresOf(const CpuSet& cpus) const {
    CpuSet cores;
    for (const int id : cpus) {
        const Cpu* cpu = machine.find(id);
        cores.insert(cpu != nullptr && cpu->firstSibling >= 0 ? cpu->firstSibling : id);
    }
    return static_cast<int>(cores.size());
}

} // namespace turboscope
