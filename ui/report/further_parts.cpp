#include "report/further_parts.h"

#include "explain/explanation_document.h"
#include "explain/span_figures.h"
#include "files/redaction.h"
#include "knobs/machine_cards.h"
#include "samples/format/figure_text.h"
#include "samples/format/waker_formats.h"
#include "samples/format/waker_tables.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

/// What woke these CPUs, and how long they slept. Empty if the span holds no wakers.
Sections wakerSections(const Timeline& timeline, TimeSpan span, const CpuScope& cpus) {
    constexpr std::size_t mostCauses = 12;
    const WakersPtr wakers = wakersOver(timeline.history.within(span));
    if (!wakers) {
        return {};
    }
    const CpuWakers sum = sumOfWakers(*wakers, cpus, mostCauses);
    if (sum.causes.empty()) {
        return {};
    }
    return {
        {.heading = wakers->method == WakerMethod::Trace ? "What woke the CPUs" : "What woke the CPUs, by an estimate",
         .table = wakersTable(*timeline.machine, *wakers, cpus, mostCauses),
         .smallPrint = wakersTitle(*timeline.machine, *wakers, cpus) + ". " +
                       describeWakerMethod(*timeline.machine, *wakers, cpus)},
        {.heading = "How long they slept", .table = sleepsTable(sum)}};
}

/// What the span's own clocks and shares of time are.
std::string describeSpanSources(const Machine& machine, const Sample& mean) {
    Strings clocks;
    for (const CpuSample& cpu : mean.cpus) {
        if (cpu.source != ClockSource::None) {
            addOnce(clocks, std::string(describeSource(cpu.source)));
        }
    }
    return fmt::format("{}Residency: {}.", clocks.empty() ? "" : "Clocks in this span: " + join(clocks, "; ") + ". ",
                       residencyCaption(machine, ResidencyView::Time));
}

/// The Machine tab's cards, fit to be posted.
Sections machinePart(const Machine& machine, const Settings& settings, const Sample& mean) {
    Sections cards = machineCards(machine, settings);
    for (Section& card : cards) {
        card.heading += card.heading == "Settings" ? " at the start" : "";
        for (auto& fact : card.facts) {
            fact.second = redacted(replaceAll(fact.second, "\n", "; "), TextKind::Prose);
        }
        for (Strings& row : card.table.rows) {
            row = mapped(row, [](const std::string& cell) { return replaceAll(cell, "\n", "; "); });
        }
    }
    if (!mean.cpus.empty()) {
        cards.push_back({.smallPrint = describeSpanSources(machine, mean)});
    }
    return cards;
}

/// The hardware's own counts, where there are any.
Section packageSection(const Sample& mean) {
    Section section{"Packages"};
    for (const PackageSample& package : mean.packages) {
        const Strings parts = describePackageFigures(package);
        if (!parts.empty() && section.facts.size() < 16) {
            section.facts.emplace_back(fmt::format("package {}", package.package), join(parts, ", "));
        }
    }
    return section;
}

Sections cpuSections(const Machine& machine, std::span<const SamplePtr> samples, const CpuScope& cpus) {
    constexpr std::size_t mostRows = 24;
    if (samples.empty()) {
        return {};
    }
    return {{.heading = "Each CPU", .table = perCpuTable(machine, samples, cpus, mostRows)},
            {.heading = "Further figures for each CPU", .table = furtherCpuTable(machine, samples, cpus, mostRows)},
            packageSection(mergeSamples(samples))};
}

} // namespace

Sections furtherSections(ReportPart part, const Timeline& timeline, TimeSpan span, const CpuScope& cpus,
                         const Explanation& explanation) {
    const Machine& machine = *timeline.machine;
    const auto samples = timeline.history.within(span);
    if (part == ReportPart::Why) {
        Sections sections = explanationSections(explanation);
        sections.front().heading = explanation.sleep ? "Why not deeper?" : "Why not faster?";
        return sections;
    }
    if (part == ReportPart::Machine) {
        const Settings& settings = timeline.settingsAt(samples.empty() ? span.toS : samples.front()->timeS);
        return machinePart(machine, settings, mergeSamples(samples));
    }
    return part == ReportPart::Cpus ? cpuSections(machine, samples, cpus) : wakerSections(timeline, span, cpus);
}

} // namespace turboscope
