#include "base/quantities.h"
#include "machine/summary.h"
#include "samples/firmware_limits.h"
#include "samples/format/cpu_columns.h"
#include "samples/format/figure_text.h"
#include "samples/format/sample_fields.h"
#include "samples/format/sample_printer.h"
#include "samples/sample_mean.h"
#include "samples/timeline.h"

#include <fmt/chrono.h>

namespace turboscope {
namespace {

std::string cpuCell(const CpuColumn& column, const CpuSample& cpu) {
    const double value = column.value(cpu);
    const bool thin = column.merge == Merge::MeanWhileBusy && column.place != turboStepsPlace && cpu.thinEvidence();
    const bool stepsUp = column.place == turboStepsPlace && value > 0;
    return std::string(thin ? "~" : "") + (stepsUp ? "+" : "") + formatFixed(value, column.decimals);
}

std::string_view describeIdleColumns(IdleBasis basis) {
    switch (basis) {
    case IdleBasis::Requested: return "shares of time in the states that the OS asked for";
    case IdleBasis::Reached: return "shares of time in the states that the hardware reached";
    case IdleBasis::Entries: return "Idle% is a share of time; the _use% columns are shares of idle entries";
    case IdleBasis::None: break;
    }
    return "the share of time not busy; there are no figures by state";
}

ClockSource firstUsableSource(const Machine& machine) {
    for (const SourceStatus& status : machine.sources) {
        if (const auto source = clockSourceNames.find(status.name); source && status.usable) {
            return *source;
        }
    }
    return ClockSource::None;
}

std::string endOfInterval(const Sample& sample) {
    if (isUnixTime(sample.timeS)) {
        return fmt::format("{:%H:%M:%S} UTC", fmt::gmtime(static_cast<std::time_t>(sample.timeS)));
    }
    return fmt::format("{:.6g} s", sample.timeS);
}

std::string intervalLine(const Sample& sample) {
    return fmt::format("At {}, over {}{}{}\n", endOfInterval(sample), formatDuration(sample.durationS),
                       known(sample.batteryW) ? fmt::format(", with {:.1f} W from the battery", sample.batteryW) : "",
                       sample.gap ? ": no figures, because of a suspend or a hotplug" : "");
}

std::string packageFiguresText(const PackageSample& package) {
    std::multimap<int, std::string> byPlace;
    for (const PackageFigure& figure : packageFigures) {
        if (const float value = package.*figure.value; worthShowing(figure, value)) {
            byPlace.emplace(figure.text.place,
                            fmt::format(fmt::runtime(figure.text.title), formatFixed(value, figure.text.decimals)));
        }
    }
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        if (known(package.reachedPct[i])) {
            byPlace.emplace(idleStatesPlace,
                            fmt::format("PC{} {:.2f}%", reachedPackageStates[i], package.reachedPct[i]));
        }
    }
    Strings parts = valuesOf(byPlace);
    if (const Strings limits = limitList(package); !limits.empty()) {
        parts.push_back("limited by " + join(limits, " and "));
    }
    if (const Strings flagged = activeLimitNames(package.firmwareLimits); !flagged.empty()) {
        parts.push_back("the firmware reports " + join(flagged, " and "));
    }
    return join(parts, ", ");
}

Table sampleTable(const Machine& machine, const Sample& sample, const std::vector<CpuSample>& listed,
                  const std::vector<CpuColumn>& columns) {
    Table table{{}, std::vector<Strings>(listed.size()), 0};
    Strings overall;
    const auto addColumn = [&](const std::string& title, std::string overallCell, const auto& cellOf) {
        table.header.push_back(title);
        overall.push_back(std::move(overallCell));
        for (std::size_t row = 0; row < listed.size(); ++row) {
            table.rows[row].push_back(cellOf(listed[row]));
        }
    };
    const auto addIdColumn = [&](const std::string& title, int Cpu::*id, int above) {
        if (std::ranges::any_of(machine.cpus, [&](const Cpu& cpu) { return cpu.*id > above; })) {
            addColumn(title, "-", [&](const CpuSample& cpu) {
                const Cpu* place = machine.find(cpu.cpu);
                return place == nullptr || place->*id < 0 ? "-" : std::to_string(place->*id);
            });
        }
    };
    addIdColumn("Pkg", &Cpu::package, 0);
    addIdColumn("Core", &Cpu::core, -1);
    addColumn("CPU", "all", [](const CpuSample& cpu) { return cpu.cpu < 0 ? "all" : std::to_string(cpu.cpu); });
    const CpuSample total = totalOfCpus(machine, sample);
    for (const CpuColumn& column : columns) {
        addColumn(column.title, formatFixed(column.totalValue(sample, total), column.decimals),
                  [&](const CpuSample& cpu) { return cpuCell(column, cpu); });
    }
    if (sample.cpus.size() > 1) {
        table.rows.insert(table.rows.begin(), std::move(overall));
    }
    return table;
}

/// A header and one row, in columns so wide that the rows of all intervals line up.
std::pair<std::string, std::string> summaryLines(const Machine& machine, const Sample& sample,
                                                 const CpuSelection& selection, const std::vector<CpuColumn>& columns) {
    const Sample chosen = CpuSelection{selection.cpus}.applyTo(machine, sample);
    const Sample summary = selection.applyTo(machine, sample);
    const CpuSample total = totalOfCpus(machine, chosen);
    std::string header = fmt::format("{:>12}", "Time");
    std::string row = fmt::format("{:>12}", endOfInterval(sample));
    const auto addColumn = [&](const std::string& title, const std::string& cell, std::size_t leastWidth) {
        const std::size_t width = std::max(title.size(), leastWidth);
        header += fmt::format("  {:>{}}", printable(title), width);
        row += fmt::format("  {:>{}}", cell, width);
    };
    const std::string cpus = selection.cpus.isAll() ? "all" : formatCpuList(selection.cpus.listed());
    addColumn("CPU", cpus, cpus.size());
    for (const CpuColumn& column : columns) {
        if (column.place != turboStepsPlace) {
            addColumn(column.title, formatFixed(column.totalValue(chosen, total), column.decimals), 6);
        }
    }
    const std::string packages = summary.packages.empty() ? "" : packageFiguresText(summary.packages.front());
    return {header + (packages.empty() ? "\n" : "  All packages\n"),
            row + (packages.empty() ? "" : "  ") + packages + '\n'};
}

} // namespace

std::string TextPrinter::print(const Machine& machine, const Sample& sample, const CpuSelection& selection) {
    for (const CpuSample& cpu : sample.cpus) {
        sources_.insert(cpu.source);
    }
    sources_.erase(ClockSource::None);
    Strings sources;
    for (const ClockSource source : sources_.empty() ? std::set{firstUsableSource(machine)} : sources_) {
        sources.emplace_back(describeSource(source));
    }
    const std::string heading = fmt::format("{}; clocks from {}\nIdle columns: {}\n{}{}", machineTitle(machine),
                                            join(sources, "; and from "), describeIdleColumns(machine.idleBasis),
                                            printable(machine.remark), machine.remark.empty() ? "" : "\n");
    std::string text;
    if (heading != heading_) {
        text = (heading_.empty() ? "" : "\n") + heading;
        heading_ = heading;
        shown_.clear();
        summaryHeader_.clear();
    }
    if (sample.gap) {
        return text + (selection.summary ? "" : "\n") + intervalLine(sample);
    }

    auto columns = cpuColumns(machine);
    std::erase_if(columns, [&](const CpuColumn& column) {
        if (std::ranges::any_of(sample.cpus, known, std::cref(column.value))) {
            shown_.insert(column.title);
        }
        return !shown_.contains(column.title);
    });
    if (selection.summary) {
        const auto [header, row] = summaryLines(machine, sample, selection, columns);
        text += header == summaryHeader_ ? "" : '\n' + header;
        summaryHeader_ = header;
        return text + row;
    }
    const std::vector<CpuSample> listed = selection.applyTo(machine, sample).cpus;
    text += '\n' + intervalLine(sample) + toText(sampleTable(machine, sample, listed, columns));
    for (const PackageSample& package : sample.packages) {
        const std::string figures = packageFiguresText(package);
        const std::string name = machine.cpus.empty() ? "All packages" : fmt::format("Package {}", package.package);
        text += figures.empty() ? "" : fmt::format("{}: {}\n", name, figures);
    }
    if (!thinExplained_ && std::ranges::any_of(listed, std::mem_fn(&CpuSample::thinEvidence))) {
        thinExplained_ = true;
        text += "~ marks thin evidence: the CPU was hardly busy\n";
    }
    return text;
}

} // namespace turboscope
