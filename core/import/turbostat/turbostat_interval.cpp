#include "import/turbostat/turbostat_interval.h"

#include "samples/format/sample_fields.h"

namespace turboscope {
namespace {

template <typename Owner, std::size_t Count>
void countsToRates(Owner& owner, const std::array<Figure<Owner>, Count>& figures, double durationS) {
    for (const auto& figure : figures) {
        if (figure.unit == Unit::PerSecond) {
            owner.*figure.value = toFigure(owner.*figure.value / durationS);
        }
    }
}

CpuSample cpuOfRow(const TurbostatRow& row, const Machine& machine, const Strings& states, double durationS) {
    CpuSample cpu = row.cpu;
    cpu.source = known(cpu.busyMhz) || known(cpu.avgMhz) ? ClockSource::Turbostat : ClockSource::None;
    cpu.peakMhz = cpu.busyMhz;
    cpu.avgMhz = toFigure(knownOr(cpu.avgMhz, static_cast<double>(cpu.busyMhz) * cpu.busyPct / 100));
    cpu.idleTooDeepPct = toFigure(std::min(100 * row.tooDeepEntries / row.cpu.wakeUpsPerS, 100.0));
    cpu.idleTooShallowPct = toFigure(std::min(100 * row.tooShallowEntries / row.cpu.wakeUpsPerS, 100.0));
    countsToRates(cpu, cpuFigures, durationS);
    cpu.statePct.fill(missing);
    const auto place = [&](const std::string& state, float pct) {
        const auto found = std::ranges::find(machine.idleStates, state);
        if (found != machine.idleStates.end()) {
            cpu.statePct.at(static_cast<std::size_t>(found - machine.idleStates.begin())) = pct;
        }
    };
    for (std::size_t i = 0; machine.idleBasis == IdleBasis::Requested && i < states.size(); ++i) {
        place(states[i], row.cpu.statePct.at(i));
    }
    for (std::size_t i = 0; machine.idleBasis == IdleBasis::Reached && i < reachedCoreStates.size(); ++i) {
        place("C" + std::to_string(reachedCoreStates[i]), cpu.reachedPct[i]);
    }
    return cpu;
}

PackageSample packageOfRow(const TurbostatRow& row, double durationS) {
    PackageSample package = row.packageSample;
    package.package = std::max(row.package, 0);
    package.watts = toFigure(knownOr(package.watts, row.joules / durationS));
    countsToRates(package, packageFigures, durationS);
    // The summary row adds up every CPU's count of the same SMIs.
    package.smisPerS = row.cpu.cpu < 0 ? missing : package.smisPerS;
    return package;
}

} // namespace

void TurbostatInterval::addCpu(TurbostatRow row) {
    if (row.package < 0 && (row.core >= 0 || row.hasPackageFigures() || unnamedPackages_ > 0)) {
        // Without a Package column, each row that has a package's figures starts one.
        unnamedPackages_ += row.hasPackageFigures() ? 1 : 0;
        row.package = std::max(unnamedPackages_ - 1, 0);
    }
    if (const auto [first, fresh] = firstRowOfCore_.emplace(coreOf(row), row.cpu.cpu); !fresh && row.core >= 0) {
        const CpuSample& sibling = cpus_.at(first->second).cpu;
        for (const CpuFigure& figure : cpuFigures) {
            if (figure.perCore && !known(row.cpu.*figure.value)) {
                row.cpu.*figure.value = sibling.*figure.value;
            }
        }
        row.throttleEvents = knownOr(row.throttleEvents, cpus_.at(first->second).throttleEvents);
        // From 1, since C1 is each thread's own.
        for (std::size_t i = 1; i < reachedCoreStates.size(); ++i) {
            row.cpu.reachedPct[i] = toFigure(knownOr(row.cpu.reachedPct[i], sibling.reachedPct[i]));
        }
    }
    cpus_.emplace(row.cpu.cpu, row);
}

double TurbostatInterval::timeS() const {
    return maxOf(
        cpus_, [](const auto& cpu) { return cpu.second.timeS; }, summary ? summary->timeS : missing);
}

double TurbostatInterval::tscMhz() const {
    const double mhz = averageOf(cpus_, [](const auto& cpu) { return cpu.second.tscMhz; });
    return std::round(knownOr(mhz, summary ? summary->tscMhz : missing));
}

bool TurbostatInterval::listsEveryCpu() const {
    const double busyPct = averageOf(cpus_, [](const auto& cpu) { return cpu.second.cpu.busyPct; });
    // The summary is weighted by each CPU's own interval, so it is not quite the mean.
    if (summary && std::abs(summary->cpu.busyPct - busyPct) >= 0.5 + 0.03 * busyPct) {
        return false;
    }
    // Under an even load any few rows have the summary's mean, but only all of them add up to its counts.
    bool countsAddUp = false;
    for (const CpuFigure& figure : cpuFigures) {
        if (!summary || figure.unit != Unit::PerSecond) {
            continue;
        }
        const double sum = totalOf(cpus_, [&](const auto& cpu) { return cpu.second.cpu.*figure.value; });
        const double total = summary->cpu.*figure.value;
        if (sum < 0.9 * total) {
            return false;
        }
        countsAddUp = countsAddUp || (total > 0 && std::abs(sum / total - 1) < 0.001);
    }
    return countsAddUp ||
           (!endsInOmission && !cpus_.empty() && static_cast<std::size_t>(cpus_.rbegin()->first) + 1 == cpus_.size());
}

bool TurbostatInterval::extendTopology(std::map<int, Cpu>& topology) const {
    if (std::ranges::all_of(cpus_, [&](const auto& entry) { return topology.contains(entry.first); })) {
        return false;
    }
    std::map<CoreKey, int> lowestOfCore;
    for (const auto& [id, row] : cpus_) {
        const int lowest = lowestOfCore.emplace(coreOf(row), id).first->second;
        topology[id] = {.id = id, .package = row.package, .core = row.core, .firstSibling = row.core < 0 ? -1 : lowest};
    }
    return true;
}

Sample TurbostatInterval::toSample(const Machine& machine, const Strings& states, double timeS,
                                   double durationS) const {
    Sample sample{.timeS = timeS, .durationS = durationS};
    std::map<int, PackageSample> packages;
    bool anyPackageFigures = false;
    for (const auto& [id, row] : cpus_) {
        sample.cpus.push_back(cpuOfRow(row, machine, states, durationS));
        // A package whose first row was left out stays in the list, so that the others do not pass for the total.
        if (row.hasPackageFigures() || !packages.contains(std::max(row.package, 0))) {
            packages[std::max(row.package, 0)] = packageOfRow(row, durationS);
        }
        anyPackageFigures = anyPackageFigures || row.hasPackageFigures() || known(row.packageSample.smisPerS);
    }
    if (cpus_.empty() && summary) {
        sample.cpus.push_back(cpuOfRow(*summary, machine, states, durationS));
        packages[0] = packageOfRow(*summary, durationS);
        anyPackageFigures = summary->hasPackageFigures();
    }
    for (const auto& [id, package] : anyPackageFigures ? packages : std::map<int, PackageSample>()) {
        sample.packages.push_back(package);
    }
    // Without the package's watts beside it, only the vendor tells that CorWatt is one core's. A summary's is a sum.
    const bool hasWatts =
        std::ranges::any_of(sample.packages, [](const PackageSample& package) { return known(package.watts); });
    if (cpus_.empty() || (!hasWatts && machine.identity.vendor != Vendor::Amd)) {
        for (CpuSample& cpu : sample.cpus) {
            cpu.coreWatts = missing;
        }
    }
    return sample;
}

} // namespace turboscope
