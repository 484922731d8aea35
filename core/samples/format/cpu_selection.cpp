#include "samples/format/cpu_selection.h"

#include "base/error.h"
#include "samples/format/sample_fields.h"
#include "samples/sample_mean.h"

namespace turboscope {

void CpuSelection::check(const Machine& machine) const {
    CpuSet present;
    for (const Cpu& cpu : machine.cpus) {
        present.insert(cpu.id);
    }
    if (const CpuSet absent = cpus.absentFrom(present); !absent.empty()) {
        throw UsageError("CPU {} does not exist; {}", *absent.begin(),
                         present.empty() ? "the file has only the whole machine's figures"
                                         : "the machine has " + describeCpus(present));
    }
}

Sample CpuSelection::applyTo(const Machine& machine, Sample sample) const {
    if (!summary) {
        std::erase_if(sample.cpus, [&](const CpuSample& cpu) { return !cpus.contains(cpu.cpu); });
        return sample;
    }
    if (sample.packages.size() > 1) {
        sample.packages = {totalOfPackages(sample)};
        sample.packages.front().package = -1;
    }
    sample = CpuSelection{cpus}.applyTo(machine, std::move(sample));
    sample.cpus = {totalOfCpus(machine, sample)};
    sample.cpus.front().cpu = -1;
    return roundedSample(std::move(sample));
}

double turboStepsOf(const Machine& machine, const CpuSample& cpu) {
    return cpu.cpu < 0 && !machine.cpus.empty() ? missing : machine.turboSteps(cpu.cpu, cpu.busyMhz);
}

} // namespace turboscope
