#include "report/report.h"

#include "charts/clock_chart.h"
#include "charts/lane_chart.h"
#include "charts/line_charts.h"
#include "experiment/results/redactor.h"
#include "explain/explain.h"
#include "explain/span_figures.h"
#include "files/redaction.h"
#include "machine/summary.h"
#include "os/process/identity.h"
#include "report/waker_sections.h"
#include "samples/format/figure_text.h"
#include "samples/sample_mean.h"

#include <QDateTime>

namespace turboscope {
namespace {

std::string translated(const char* text) {
    return Report::tr(text).toStdString();
}

Section eventSection(const ChartData& data) {
    constexpr std::size_t mostEvents = 30;
    Section section{translated(QT_TRANSLATE_NOOP("Report", "What was changed, and when"))};
    for (const Event& event : data.events) {
        if (section.facts.size() < mostEvents) {
            section.facts.emplace_back(formatElapsed(event.timeS - data.originS, 0.1).toStdString(),
                                       event.text.substr(0, 300));
        }
    }
    section.smallPrint = data.events.size() > mostEvents
                             ? Report::tr("And %1 more.").arg(data.events.size() - mostEvents).toStdString()
                             : "";
    return section;
}

Section sourceSection(const Machine& machine, const Sample& mean) {
    Section section{translated(QT_TRANSLATE_NOOP("Report", "Where the figures come from"))};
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
    return text.empty() ? text
                        : translated(QT_TRANSLATE_NOOP("Report", "Time at each clock, while busy")) + '\n' + text;
}

/// The hardware's own counts, where there are any.
Section packageSection(const Sample& mean) {
    Section section{translated(QT_TRANSLATE_NOOP("Report", "Packages"))};
    for (const PackageSample& package : mean.packages) {
        const Strings parts = describePackageFigures(package);
        if (!parts.empty() && section.facts.size() < 16) {
            section.facts.emplace_back(fmt::format("package {}", package.package), join(parts, ", "));
        }
    }
    return section;
}

} // namespace

Sections explanationSections(const Explanation& explanation, const std::string& heading) {
    Sections sections{{.heading = heading}};
    for (const Prose& paragraph : explanation.paragraphs()) {
        sections.front().paragraphs.push_back(paragraph.text());
    }
    for (const auto& [state, title] : {std::pair(CheckState::RuledOut, QT_TRANSLATE_NOOP("Report", "Ruled out")),
                                       {CheckState::NotChecked, QT_TRANSLATE_NOOP("Report", "Not checked")}}) {
        NamedValues checks;
        for (const auto& [subjects, evidence] : explanation.evidenceFor(state)) {
            checks.emplace_back(subjects, evidence.text());
        }
        if (!checks.empty()) {
            sections.push_back({.heading = translated(title), .points = std::move(checks)});
        }
    }
    return sections;
}

Report::~Report() = default;

void Report::add(Section section) {
    if (!section.empty()) {
        blocks_.push_back({std::move(section), nullptr});
    }
}

void Report::setHeading(const ReportText& text, const std::string& fallbackTitle, const Machine* machine,
                        Strings facts) {
    title_ = text.title.empty() ? fallbackTitle : redacted(text.title, TextKind::Prose);
    if (machine != nullptr) {
        facts.insert(facts.begin(), {machineTitle(*machine), topologySummary(*machine), clockSummary(*machine)});
    }
    facts.push_back(!text.nameHost ? "" : text.otherHost.empty() ? userAtHost() : text.otherHost);
    facts.emplace_back("Turboscope " TURBOSCOPE_VERSION);
    std::erase(facts, "");
    subtitle_ = join(facts, machine != nullptr ? "; " : " · ");
    const std::string note = redacted(text.note, TextKind::Prose);
    const auto lines = words(note, "\n");
    add({.paragraphs = {lines.begin(), lines.end()}});
}

void Report::addMachine(const Machine& machine, const Settings& settings) {
    add({translated(QT_TRANSLATE_NOOP("Report", "Machine")), machineFacts(machine)});
    add({translated(QT_TRANSLATE_NOOP("Report", "Settings at the start")), settingFacts(settings)});
}

Report::Report(const Timeline& timeline, TimeSpan span, const CpuScope& cpus, const ReportText& text, double ratedMhz) {
    const Timeline shared = text.hideTasks ? withoutTasks(timeline) : timeline;
    const Machine& machine = *timeline.machine;
    const auto samples = timeline.history.within(span);
    const Sample mean = mergeSamples(samples);
    const bool dated = span.fromS > 1e8 && span.fromS < 1e11; // A log without timestamps counts from 0.
    setHeading(text, translated(QT_TRANSLATE_NOOP("Report", "Clocks and residency")), &machine,
               {dated ? QDateTime::fromSecsSinceEpoch(static_cast<qint64>(span.fromS))
                            .toUTC()
                            .toString("yyyy-MM-dd HH:mm 'UTC'")
                            .toStdString()
                      : ""});
    if (!samples.empty()) {
        add({.paragraphs = {(cpus.isAll() ? "" : describeScope(cpus) + ", ") + spanSummary(samples, cpus) + '.'}});
        chartData_.wantLanes(true);
        const ChartData& data = chartData_.build(shared, span, cpus, ClockFigure::Busy);
        auto charts = makeTimeCharts();
        std::erase_if(charts, [&](const auto& chart) { return !chart->hasData(data); });
        for (std::size_t i = 0; i < charts.size(); ++i) {
            charts[i]->display(data, i == 0, i + 1 == charts.size());
            // The lanes come first, and the clock chart's text stands for both.
            const bool clock = qobject_cast<ClockChart*>(charts[i].get()) != nullptr;
            const int height = i == 0                   ? LaneChart::comfortableHeight(data)
                               : clock                  ? 220
                               : i + 1 == charts.size() ? 135
                                                        : 120;
            blocks_.push_back(
                {{}, std::move(charts[i]), height, clock ? stepBars(timeAtSteps(machine, samples, cpus)) : ""});
        }
        add(eventSection(data));
        add({.heading = translated(QT_TRANSLATE_NOOP("Report", "Each CPU")),
             .table = perCpuTable(machine, samples, cpus, 24)});
        if (Section further{.table = furtherCpuTable(machine, samples, cpus, 24)}; !further.empty()) {
            further.heading = translated(QT_TRANSLATE_NOOP("Report", "Further figures for each CPU"));
            add(further);
        }
        add(packageSection(mean));
    }
    for (const Section& section : wakerSections(shared, span, cpus)) {
        add(section);
    }
    for (const Section& section : explanationSections(explainSpan(shared, span, ratedMhz),
                                                      translated(QT_TRANSLATE_NOOP("Report", "Why not faster?")))) {
        add(section);
    }
    addMachine(machine, timeline.settingsAt(samples.empty() ? span.toS : samples.front()->timeS));
    add(sourceSection(machine, mean));
}

} // namespace turboscope
