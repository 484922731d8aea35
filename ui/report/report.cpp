#include "report/report.h"

#include "base/quantities.h"
#include "charts/clock_chart.h"
#include "charts/lane_chart.h"
#include "charts/line_charts.h"
#include "experiment/results/redactor.h"
#include "explain/explanation_document.h"
#include "explain/span_figures.h"
#include "files/redaction.h"
#include "knobs/machine_document.h"
#include "machine/summary.h"
#include "os/process/identity.h"
#include "report/comparison_chart.h"
#include "samples/format/figure_text.h"
#include "samples/format/waker_formats.h"
#include "samples/sample_mean.h"

#include <QDateTime>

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
         .table = causesTable(sum, *wakers, cpus),
         .smallPrint =
             fmt::format("{}: {}. {}", cpus.isAll() ? "All CPUs" : describeScope(cpus),
                         describeWakeRate(sum, wakers->method), describeWakerMethod(*timeline.machine, *wakers, cpus))},
        {.heading = "How long they slept", .table = sleepsTable(sum)}};
}

/// A mean across a change of setting would describe neither side of it, so each side has its own.
Section periodsSection(const Timeline& timeline, TimeSpan span, const CpuScope& cpus) {
    constexpr std::size_t mostPeriods = 8;
    const std::string scope = cpus.isAll() ? "" : describeScope(cpus) + ", ";
    Section section;
    std::size_t periods = 0;
    const auto addPeriod = [&](TimeSpan period) {
        const auto samples = timeline.history.within(period);
        if (!samples.empty() && ++periods <= mostPeriods) {
            const double fromS = samples.front()->timeS - samples.front()->durationS - timeline.history.extent().fromS;
            section.points.push_back({"From " + formatElapsed(fromS), scope + spanSummary(samples, cpus) + '.'});
        }
    };
    double fromS = span.fromS;
    for (const Event& event : timeline.events) {
        if (event.kind == EventKind::Setting && event.timeS > fromS && event.timeS < span.toS) {
            addPeriod({std::exchange(fromS, event.timeS), event.timeS});
        }
    }
    addPeriod({fromS, span.toS});
    if (periods == 1) {
        return {.paragraphs = {section.points.front().prose}};
    }
    section.paragraphs = {"Settings changed in this time, so each period between the changes has its own figures."};
    if (periods > mostPeriods) {
        section.smallPrint = fmt::format("And {} more.", periods - mostPeriods);
    }
    return section;
}

Section eventSection(const ChartData& data) {
    constexpr std::size_t mostEvents = 30;
    Section section{"What was changed, and when"};
    for (const Event& event : data.events) {
        if (section.facts.size() < mostEvents) {
            section.facts.emplace_back(formatElapsed(event.timeS - data.originS, 1), event.text.substr(0, 300));
        }
    }
    if (data.events.size() > mostEvents) {
        section.smallPrint = fmt::format("And {} more.", data.events.size() - mostEvents);
    }
    return section;
}

Section sourceSection(const Machine& machine, const Sample& mean) {
    Section section{"Where the figures come from"};
    std::set<ClockSource> sources;
    for (const CpuSample& cpu : mean.cpus) {
        sources.insert(cpu.source);
    }
    sources.erase(ClockSource::None);
    for (const ClockSource source : sources) {
        section.facts.emplace_back("clock", describeSource(source));
    }
    section.facts.emplace_back("residency", residencyCaption(machine, ResidencyView::Time));
    for (const SourceStatus& source : machine.sources) {
        if (source.usable && !clockSourceNames.find(source.name)) {
            section.facts.emplace_back(source.name, source.reason);
        }
    }
    return section;
}

std::string stepBars(const std::vector<StepShare>& shares) {
    std::string text;
    for (const StepShare& share : shares) {
        text += fmt::format("{:>9} {:5.1f}% {}\n", share.name, share.pct,
                            std::string(static_cast<std::size_t>(std::ceil(share.pct / 2)), '#'));
    }
    return text.empty() ? text : "Time at each clock, while busy\n" + text;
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

/// Empty for a log without timestamps, which counts from 0.
std::string startTimeOf(TimeSpan span) {
    if (!isUnixTime(span.fromS)) {
        return "";
    }
    const QDateTime start = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(span.fromS));
    return start.toUTC().toString("yyyy-MM-dd HH:mm 'UTC'").toStdString();
}

} // namespace

Report::Report(const Timeline& timeline, TimeSpan span, const CpuScope& cpus, const ReportText& text, double ratedMhz,
               const EpisodeLog* episodes) {
    constexpr std::size_t mostCpuRows = 24;
    const Timeline shared = text.hideTasks ? withoutTasks(timeline) : timeline;
    const Machine& machine = *timeline.machine;
    const auto samples = timeline.history.within(span);
    const Sample mean = mergeSamples(samples);
    begin(text, "Clocks and residency",
          {machineTitle(machine), topologySummary(machine), clockSummary(machine), startTimeOf(span)}, "; ");
    // The log's sentences may name tasks.
    const Explanation explanation = explainSpan(shared, span, ratedMhz, text.hideTasks ? nullptr : episodes);
    if (!samples.empty()) {
        // The explainer judges the whole machine, so it does not lead a report on a few CPUs.
        add({{.lead = cpus.isAll() && explanation.loaded() ? explanation.headline() : ""},
             periodsSection(timeline, span, cpus)});
        chartData_.wantLanes(true);
        const ChartData& data = chartData_.build(shared, span, cpus, ClockFigure::Busy);
        addTimeCharts(data, stepBars(timeAtSteps(machine, samples, cpus)));
        add({eventSection(data),
             {.heading = "Each CPU", .table = perCpuTable(machine, samples, cpus, mostCpuRows)},
             {.heading = "Further figures for each CPU", .table = furtherCpuTable(machine, samples, cpus, mostCpuRows)},
             packageSection(mean)});
    }
    add(wakerSections(shared, span, cpus));
    Sections whyNotFaster = explanationSections(explanation);
    whyNotFaster.front().heading = "Why not faster?";
    add(whyNotFaster);
    const Settings& settings = timeline.settingsAt(samples.empty() ? span.toS : samples.front()->timeS);
    add({{.heading = "Machine", .facts = machineFacts(machine)},
         {.heading = "Settings at the start", .facts = settingFacts(settings)},
         sourceSection(machine, mean)});
}

Report::Report(const AnyComparison& comparison, const ReportText& text) {
    const auto [title, subtitle, sections] =
        comparisonDocument(comparison, {.forPage = true, .hideCommands = text.hideTasks});
    begin(text, title, {subtitle, text.title.empty() ? "" : title}, " · ");
    add({sections.front()});
    std::unique_ptr<PanelChart> chart(showOnChart(comparison));
    if (const int height = chart->wantedHeight(); height > 0) {
        addChart(std::move(chart), height);
    }
    add({sections.begin() + 1, sections.end()});
}

Report::~Report() = default;

void Report::begin(const ReportText& text, const std::string& fallbackTitle, Strings facts,
                   std::string_view separator) {
    if (text.nameHost) {
        facts.push_back(text.otherHost.empty() ? userAtHost() : text.otherHost);
    }
    facts.emplace_back("Turboscope " TURBOSCOPE_VERSION);
    std::erase(facts, "");
    document_.title = text.title.empty() ? fallbackTitle : redacted(text.title, TextKind::Prose);
    document_.subtitle = join(facts, separator);
    const std::string note = redacted(text.note, TextKind::Prose);
    Section& section = document_.sections.emplace_back();
    for (const std::string_view line : words(note, "\n")) {
        section.paragraphs.emplace_back(std::string(line));
    }
}

void Report::add(const Sections& sections) {
    append(document_.sections, sections);
}

void Report::addChart(std::unique_ptr<Chart> chart, int height, const std::string& textChart) {
    charts_[document_.sections.size()] = {std::move(chart), height};
    document_.sections.push_back({.textChart = textChart});
}

void Report::addTimeCharts(const ChartData& data, const std::string& clocksAsText) {
    auto charts = makeTimeCharts();
    std::erase_if(charts, [&](const auto& chart) { return !chart->hasData(data); });
    for (std::size_t i = 0; i < charts.size(); ++i) {
        const bool last = i + 1 == charts.size();
        charts[i]->display(data, i == 0, last);
        // The lanes come first, and the clock chart's text stands for both.
        if (i == 0) {
            addChart(std::move(charts[i]), LaneChart::comfortableHeight(data));
        } else if (qobject_cast<ClockChart*>(charts[i].get()) != nullptr) {
            addChart(std::move(charts[i]), 220, clocksAsText);
        } else {
            addChart(std::move(charts[i]), last ? 135 : 120);
        }
    }
}

} // namespace turboscope
