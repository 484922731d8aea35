#pragma once

#include "samples/sample.h"

namespace turboscope {

/// Merges the values of one figure by its rule.
class FigureMean {
public:
    /// `cpu` gives the weights that some rules need.
    void add(Merge rule, double value, const CpuSample& cpu, double seconds);
    [[nodiscard]] double result(Merge rule) const;

private:
    Mean mean_;
    double highest_ = missing;
    // For MeanWithIdleTime: the busy time with and without a value, and the whole time without one.
    double coveredBusyS_ = 0;
    double uncoveredBusyS_ = 0;
    double uncoveredS_ = 0;
};

/// The mean of one CPU over time, or of many CPUs.
class CpuMean {
public:
    void add(const CpuSample& cpu, double seconds = 1);
    [[nodiscard]] CpuSample result() const;

private:
    CpuSample labels_;
    std::array<FigureMean, cpuFigures.size()> figures_;
    std::array<Mean, maxIdleStates> states_;
    std::array<Mean, reachedCoreStates.size()> reached_;
};

/// The mean of some CPUs in one sample. That of no CPU has only missing figures.
CpuSample meanOver(const Sample& sample, const CpuSet& cpus);
CpuSample meanOverAll(const Sample& sample);

/// A core as one CPU. A core is only as idle as its most wakeful thread, so it has that thread's figures, and the mean
/// clock of all its threads. Nothing if none of them was sampled.
std::optional<CpuSample> coreSample(const Machine& machine, const Sample& sample, const CpuSet& threads);

/// The whole machine as one CPU or as one package, with each figure by its rule for a total.
CpuSample totalOfCpus(const Machine& machine, const Sample& sample);
/// A sum is missing unless every package has its part.
PackageSample totalOfPackages(const Sample& sample);

/// One sample that stands for all of these, with their peaks kept.
Sample mergeSamples(std::span<const SamplePtr> samples);

/// The wakers of those samples that have any, merged; else null.
WakersPtr wakersOver(std::span<const SamplePtr> samples);
/// The same for their programs.
ProgramsPtr programsOver(std::span<const SamplePtr> samples, std::size_t most = everyProgram);

/// The highest reading of any package or core.
double hottestC(const Sample& sample);

} // namespace turboscope
