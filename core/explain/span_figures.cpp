#include "explain/span_figures.h"

#include "base/quantities.h"
#include "machine/core_names.h"
#include "samples/sample_mean.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// The base that all of these CPUs share, or `missing`.
double commonBaseMhz(const Machine& machine, const CpuScope& cpus) {
    std::set<std::size_t> kinds;
    for (const Cpu& cpu : machine.cpus) {
        if (cpu.online && cpus.contains(cpu.id)) {
            kinds.insert(cpu.kind);
        }
    }
    return kinds.size() > 1 ? missing : machine.kinds[kinds.empty() ? 0 : *kinds.begin()].baseMhz;
}

std::string leadingSteps(std::vector<StepShare> shares) {
    std::ranges::stable_sort(shares, std::greater(), &StepShare::pct);
    Strings parts;
    for (std::size_t i = 0; i < std::min<std::size_t>(shares.size(), 3) && shares[i].pct >= 0.5; ++i) {
        parts.push_back(fmt::format("{} ({:.0f}%)", shares[i].name, shares[i].pct));
    }
    return parts.empty() ? "-" : join(parts, ", ");
}

/// Runs of at most `size` CPUs that do not cross from one package or kind to another.
std::vector<CpuSet> neighbourRuns(const Machine& machine, const CpuSet& cpus, std::size_t size) {
    std::map<std::pair<int, std::size_t>, std::vector<CpuSet>> byGroup;
    for (const int id : cpus) {
        const Cpu* cpu = size > 1 ? machine.find(id) : nullptr;
        auto& runs = byGroup[cpu != nullptr ? std::pair(cpu->package, cpu->kind) : std::pair<int, std::size_t>()];
        (runs.empty() || runs.back().size() >= size ? runs.emplace_back() : runs.back()).insert(id);
    }
    std::vector<CpuSet> all;
    for (const auto& [group, runs] : byGroup) {
        append(all, runs);
    }
    return all;
}

enum class ReportPart { ClocksAndStates, Further };

Table reportTable(const Machine& machine, std::span<const SamplePtr> samples, const CpuScope& cpus,
                  std::size_t mostRows, ReportPart part) {
    const Sample mean = mergeSamples(samples);
    const CpuSet shown = cpusWhere(mean.cpus, &CpuSample::cpu, [&](const auto& cpu) { return cpus.contains(cpu.cpu); });
    const CpuSample overall = meanOver(mean, shown);
    std::multimap<int, std::pair<std::string, std::function<std::string(const CpuSample&)>>> columns;
    for (const CpuFigure& figure : cpuFigures) {
        // The clocks keep their columns without a value, since their absence is news.
        if (!figure.report.title.empty() && (figure.unit == Unit::Mhz || known(overall.*figure.value))) {
            const auto cell = [&figure](const CpuSample& cpu) {
                return formatFixed(cpu.*figure.value, figure.report.decimals);
            };
            columns.insert({figure.report.place, {std::string(figure.report.title), cell}});
        }
    }
    for (const ResidencyShare& share : residencyOf(machine, overall, ResidencyView::Time)) {
        const auto cell = [&machine, name = share.name](const CpuSample& cpu) {
            const auto shares = residencyOf(machine, cpu, ResidencyView::Time);
            const auto found = std::ranges::find(shares, name, &ResidencyShare::name);
            return formatFixed(found == shares.end() ? missing : found->pct, 1);
        };
        if (known(share.pct)) {
            columns.insert({idleStatesPlace, {share.name + " %", cell}});
        }
    }
    const bool further = part == ReportPart::Further;
    std::erase_if(columns, [&](const auto& column) { return (column.first > idleStatesPlace) != further; });
    Table table = further ? Table{{"CPU"}, {}} : Table{{"CPU", "Time at each clock, while busy"}, {}, 2};
    for (const auto& [place, column] : columns) {
        table.header.push_back(column.first);
    }
    for (const CpuSet& run : neighbourRuns(machine, shown, (shown.size() + mostRows - 1) / mostRows)) {
        const CpuSample cpu = meanOver(mean, run);
        Strings& row = table.rows.emplace_back(Strings{run.contains(-1) ? "all" : describeCoreAndCpus(machine, run)});
        if (!further) {
            row.push_back(leadingSteps(timeAtSteps(machine, samples, run)));
        }
        for (const auto& [place, column] : columns) {
            row.push_back(column.second(cpu));
        }
    }
    return table;
}

template <typename Take>
void forEachShare(const Machine& machine, const CpuSample& cpu, ResidencyView view, Take take) {
    if (view != ResidencyView::Entries) {
        take("busy", cpu.busyPct);
    }
    if (view == ResidencyView::Reached) {
        for (std::size_t i = 0; i < reachedCoreStates.size(); ++i) {
            take('C' + std::to_string(reachedCoreStates[i]), cpu.reachedPct[i]);
        }
        return;
    }
    if (view == ResidencyView::Time && (machine.virtualMachine || cpu.stolenPct > 0)) {
        take("stolen", cpu.stolenPct);
    }
    if (view == ResidencyView::Time &&
        (machine.idleBasis == IdleBasis::None || machine.idleBasis == IdleBasis::Entries)) {
        take("idle", cpu.idlePct());
        return;
    }
    for (std::size_t i = 0; i < std::min(machine.idleStates.size(), maxIdleStates); ++i) {
        take(machine.idleStates[i], cpu.statePct[i]);
    }
}

} // namespace

std::string stepName(double steps) {
    if (steps == 0) {
        return "base";
    }
    return known(steps) ? fmt::format("{:+.0f}", steps) : "";
}

std::vector<StepShare> timeAtSteps(const Machine& machine, std::span<const SamplePtr> samples, const CpuScope& cpus) {
    const double baseMhz = commonBaseMhz(machine, cpus);
    const bool stepped = known(baseMhz + machine.busMhz);
    const double originMhz = stepped ? baseMhz : 0;
    const double stepMhz = stepped ? machine.busMhz : 100;
    std::map<double, double, std::greater<>> busySByStep;
    double allS = 0;
    const auto count = [&](const CpuSample* cpu, double durationS) {
        const double busyS = cpu != nullptr && known(cpu->busyMhz) ? durationS * knownOr(cpu->busyPct, 100) : 0;
        if (cpu != nullptr && busyS > 0) {
            busySByStep[std::max(std::round((cpu->busyMhz - originMhz) / stepMhz), -1.0) + 0.0] += busyS;
            allS += busyS;
        }
    };
    for (const SamplePtr& sample : samples) {
        if (cpus.isAll()) {
            for (const CpuSample& cpu : sample->cpus) {
                count(&cpu, sample->durationS);
            }
        } else {
            for (const int id : cpus.listed()) {
                count(sample->find(id), sample->durationS);
            }
        }
    }
    std::vector<StepShare> shares;
    for (const auto& [step, busyS] : busySByStep) {
        const double mhz = originMhz + step * stepMhz;
        const std::string name = step < 0 ? "below base" : stepName(step);
        shares.push_back({stepped ? name : formatClock(mhz), mhz, 100 * busyS / allS});
    }
    return shares;
}

std::vector<ResidencyShare> residencyOf(const Machine& machine, const CpuSample& cpu, ResidencyView view) {
    std::vector<ResidencyShare> shares;
    forEachShare(machine, cpu, view, [&](std::string_view name, double pct) {
        shares.push_back({std::string(name), pct});
    });
    return shares;
}

std::string residencyCaption(const Machine& machine, ResidencyView view) {
    if (view == ResidencyView::Entries) {
        return "C-states asked for (by count, not time)";
    }
    if (view == ResidencyView::Reached || machine.idleBasis == IdleBasis::Reached) {
        return "C-states reached (share of time)";
    }
    if (machine.idleBasis == IdleBasis::Requested) {
        return "C-states asked for (share of time)";
    }
    return machine.idleBasis == IdleBasis::Entries ? "share of time; the OS does not time its C-states"
                                                   : "share of time; no C-states are counted here";
}

Table perCpuTable(const Machine& machine, std::span<const SamplePtr> samples, const CpuScope& cpus,
                  std::size_t mostRows) {
    return reportTable(machine, samples, cpus, mostRows, ReportPart::ClocksAndStates);
}

Table furtherCpuTable(const Machine& machine, std::span<const SamplePtr> samples, const CpuScope& cpus,
                      std::size_t mostRows) {
    const Table table = reportTable(machine, samples, cpus, mostRows, ReportPart::Further);
    return table.header.size() > table.textColumns ? table : Table();
}

} // namespace turboscope
