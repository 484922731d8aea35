#include "samples/sample_mean.h"

#include "samples/active_cores.h"
#include "samples/firmware_limits.h"

namespace turboscope {
namespace {

template <std::size_t Count>
void addEach(std::array<Mean, Count>& means, const std::array<float, Count>& values, double weight) {
    // A state that only some CPUs have counts as no time on the others, so that the shares still add up.
    if (std::ranges::any_of(values, known)) {
        for (std::size_t i = 0; i < Count; ++i) {
            means[i].add(values[i], weight);
        }
    }
}

template <std::size_t Count>
void takeEach(const std::array<Mean, Count>& means, std::array<float, Count>& values) {
    const double weight = maxOf(means, &Mean::weight, 0);
    for (std::size_t i = 0; i < Count; ++i) {
        values[i] = static_cast<float>(means[i].sum() / weight);
    }
}

class PackageMean {
public:
    void add(const PackageSample& package, double seconds) {
        labels_.package = package.package;
        labels_.limits = package.limits ? labels_.limits.value_or(0) | *package.limits : labels_.limits;
        for (std::size_t i = 0; i < packageFigures.size(); ++i) {
            figures_[i].add(packageFigures[i].merge, package.*packageFigures[i].value, noCpu, seconds);
        }
        addEach(reached_, package.reachedPct, seconds);
        firmwareLimits_.add(package.firmwareLimits, seconds);
    }

    [[nodiscard]] PackageSample result(double wholeS) const {
        PackageSample package = labels_;
        for (std::size_t i = 0; i < packageFigures.size(); ++i) {
            package.*packageFigures[i].value = static_cast<float>(figures_[i].result(packageFigures[i].merge));
        }
        takeEach(reached_, package.reachedPct);
        package.firmwareLimits = firmwareLimits_.result(wholeS);
        return package;
    }

private:
    static constexpr CpuSample noCpu{};
    PackageSample labels_;
    std::array<FigureMean, packageFigures.size()> figures_;
    std::array<Mean, reachedPackageStates.size()> reached_;
    LimitWeightsMean firmwareLimits_;
};

/// One CPU at a time, so that its mean stays in the cache however many CPUs there are.
std::vector<CpuSample> mergeCpus(std::span<const SamplePtr> samples) {
    std::vector<std::span<const CpuSample>> rests;
    rests.reserve(samples.size());
    for (const SamplePtr& sample : samples) {
        rests.emplace_back(sample->cpus);
    }
    std::vector<CpuSample> merged;
    merged.reserve(rests.empty() ? 0 : rests.back().size());
    for (;;) {
        std::optional<int> lowest;
        for (const auto& rest : rests) {
            lowest = rest.empty() || (lowest && *lowest < rest.front().cpu) ? lowest : rest.front().cpu;
        }
        if (!lowest) {
            return merged;
        }
        CpuMean mean;
        for (std::size_t i = 0; i < rests.size(); ++i) {
            for (auto& rest = rests[i]; !rest.empty() && rest.front().cpu == *lowest; rest = rest.subspan(1)) {
                mean.add(rest.front(), samples[i]->durationS);
            }
        }
        merged.push_back(mean.result());
    }
}

/// Unrolls a loop over the figures, so that each one's rule and place are constants.
template <typename Visit>
void forEachCpuFigure(Visit visit) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        (visit(std::integral_constant<std::size_t, Index>()), ...);
    }(std::make_index_sequence<cpuFigures.size()>());
}

} // namespace

void FigureMean::add(Merge rule, double value, const CpuSample& cpu, double seconds) {
    switch (rule) {
    case Merge::Mean: mean_.add(value, seconds); break;
    case Merge::MeanWhileBusy: mean_.add(value, seconds * cpu.busyWeight()); break;
    case Merge::MeanOfIdleEntries: mean_.add(value, seconds * knownOr(cpu.wakeUpsPerS, 1)); break;
    case Merge::Highest: highest_ = value > highest_ || !known(highest_) ? value : highest_; break;
    case Merge::MeanWithIdleTime:
        mean_.add(value, seconds);
        if (known(cpu.busyPct)) {
            (known(value) ? coveredBusyS_ : uncoveredBusyS_) += seconds * cpu.busyPct / 100;
            uncoveredS_ += known(value) ? 0 : seconds;
        }
        break;
    }
}

double FigureMean::result(Merge rule) const {
    if (uncoveredS_ > 0) {
        // Some sources give a clock only for busy CPUs, and the mean of those alone would be far too high. A little
        // busy time without a clock is taken to run at the clock of the rest; more than that leaves the mean unknown.
        constexpr double mostUncoveredShare = 0.05;
        const double busyS = coveredBusyS_ + uncoveredBusyS_;
        const double scale = uncoveredBusyS_ > 0 ? busyS / coveredBusyS_ : 1;
        return uncoveredBusyS_ <= mostUncoveredShare * busyS ? scale * mean_.sum() / (mean_.weight() + uncoveredS_)
                                                             : missing;
    }
    return rule == Merge::Highest ? highest_ : mean_.value();
}

[[gnu::flatten]] void CpuMean::add(const CpuSample& cpu, double seconds) {
    labels_.cpu = cpu.cpu;
    if (cpu.source != ClockSource::None && (labels_.source == ClockSource::None || cpu.source < labels_.source)) {
        labels_.source = cpu.source;
    }
    labels_.throttled = labels_.throttled || cpu.throttled;
    forEachCpuFigure([&](auto i) { figures_[i].add(cpuFigures[i].merge, cpu.*cpuFigures[i].value, cpu, seconds); });
    labels_.statesShareEntries = labels_.statesShareEntries || cpu.statesShareEntries;
    addEach(states_, cpu.statePct, cpu.statesShareEntries ? seconds * knownOr(cpu.wakeUpsPerS, 1) : seconds);
    addEach(reached_, cpu.reachedPct, seconds);
}

[[gnu::flatten]] CpuSample CpuMean::result() const {
    CpuSample cpu = labels_;
    forEachCpuFigure(
        [&](auto i) { cpu.*cpuFigures[i].value = static_cast<float>(figures_[i].result(cpuFigures[i].merge)); });
    takeEach(states_, cpu.statePct);
    takeEach(reached_, cpu.reachedPct);
    return cpu;
}

CpuSample meanOver(const Sample& sample, const CpuSet& cpus) {
    CpuMean mean;
    auto wanted = cpus.begin();
    for (const CpuSample& cpu : sample.cpus) {
        while (wanted != cpus.end() && *wanted < cpu.cpu) {
            ++wanted;
        }
        if (wanted != cpus.end() && *wanted == cpu.cpu) {
            mean.add(cpu);
        }
    }
    return mean.result();
}

CpuSample meanOverAll(const Sample& sample) {
    CpuMean mean;
    for (const CpuSample& cpu : sample.cpus) {
        mean.add(cpu);
    }
    return mean.result();
}

std::optional<CpuSample> coreSample(const Machine& machine, const Sample& sample, const CpuSet& threads) {
    const auto wakefulness = [&](const CpuSample& cpu) {
        return knownOr(cpu.busyPct, 0) - knownOr(deepSleepPct(machine, cpu), 0);
    };
    std::optional<CpuSample> core;
    FigureMean mhz;
    for (const int id : threads) {
        if (const CpuSample* cpu = sample.find(id)) {
            mhz.add(Merge::MeanWhileBusy, cpu->busyMhz, *cpu, 1);
            if (!core || wakefulness(*cpu) > wakefulness(*core)) {
                core = *cpu;
            }
        }
    }
    if (core) {
        core->busyMhz = static_cast<float>(mhz.result(Merge::MeanWhileBusy));
    }
    return core;
}

CpuSample totalOfCpus(const Machine& machine, const Sample& sample) {
    CpuSample total = meanOverAll(sample);
    for (const CpuFigure& figure : cpuFigures) {
        if (figure.total == Total::Merged || !known(total.*figure.value)) {
            continue;
        }
        Mean sum;
        float highest = missing;
        CpuSet coresCounted;
        for (const CpuSample& cpu : sample.cpus) {
            const Cpu* place = figure.perCore && figure.total == Total::Sum ? machine.find(cpu.cpu) : nullptr;
            if (known(cpu.*figure.value) &&
                (place == nullptr || place->firstSibling < 0 || coresCounted.insert(place->firstSibling).second)) {
                sum.add(cpu.*figure.value);
                highest = highest > cpu.*figure.value ? highest : cpu.*figure.value;
            }
        }
        total.*figure.value = figure.total == Total::Sum ? static_cast<float>(sum.sum()) : highest;
    }
    return total;
}

PackageSample totalOfPackages(const Sample& sample) {
    PackageMean mean;
    for (const PackageSample& package : sample.packages) {
        mean.add(package, 1);
    }
    PackageSample total = mean.result(static_cast<double>(sample.packages.size()));
    for (const PackageFigure& figure : packageFigures) {
        for (std::size_t i = 0; figure.total != Total::Merged && i < sample.packages.size(); ++i) {
            const float part = sample.packages[i].*figure.value;
            float& value = total.*figure.value;
            const float combined = figure.total == Total::Sum ? value + part : std::fmax(value, part);
            value = i == 0 ? part : combined;
        }
    }
    total.temperatureC = static_cast<float>(sample.temperatureC());
    return total;
}

Sample mergeSamples(std::span<const SamplePtr> samples) {
    Sample merged;
    merged.gap = !samples.empty();
    std::map<int, PackageMean> packages;
    Mean batteryW;
    for (const SamplePtr& sample : samples) {
        batteryW.add(sample->batteryW, sample->durationS);
        merged.timeS = sample->timeS;
        merged.durationS += sample->durationS;
        merged.gap = merged.gap && sample->gap;
        merged.busiestInterrupt = sample->busiestInterrupt;
        for (const PackageSample& package : sample->packages) {
            packages[package.package].add(package, sample->durationS);
        }
    }
    merged.batteryW = static_cast<float>(batteryW.value());
    merged.cpus = mergeCpus(samples);
    for (const auto& [id, mean] : packages) {
        merged.packages.push_back(mean.result(merged.durationS));
    }
    merged.wakers = wakersOver(samples);
    merged.programs = programsOver(samples, programsKeptInSamples);
    return merged;
}

WakersPtr wakersOver(std::span<const SamplePtr> samples) {
    std::vector<WakersPtr> parts;
    for (const SamplePtr& sample : samples) {
        if (sample->wakers) {
            parts.push_back(sample->wakers);
        }
    }
    return parts.empty() ? nullptr : mergeWakers(parts, causesKeptInSamples(parts.back()->cpus.size()));
}

ProgramsPtr programsOver(std::span<const SamplePtr> samples, std::size_t most) {
    std::vector<ProgramsPtr> parts = mapped(samples, [](const SamplePtr& sample) { return sample->programs; });
    std::erase(parts, nullptr);
    return mergePrograms(parts, most);
}

double hottestC(const Sample& sample) {
    return maxOf(sample.cpus, &CpuSample::temperatureC, sample.temperatureC());
}

} // namespace turboscope
