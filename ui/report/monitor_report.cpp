#include "report/monitor_report.h"

#include "base/quantities.h"
#include "experiment/results/redactor.h"
#include "explain/span_figures.h"
#include "explain/verdict.h"
#include "machine/summary.h"
#include "picture/cell_look.h"
#include "picture/package_ribbon.h"
#include "picture/picture.h"
#include "picture/tiles.h"
#include "report/further_parts.h"
#include "samples/sample_mean.h"
#include "state/program_rows.h"

#include <QDateTime>

namespace turboscope {
namespace {

/// What the tiles and the picture are drawn from, for as long as the report lasts.
struct SpanPicture {
    PictureData data;
    Column means;
    std::vector<Tile> tiles;
};

/// A time of day, or a duration that cannot pass for one.
std::string stampOf(const PictureData& data, double timeS) {
    return data.options.timeOfDay ? formatAxisTime(data, timeS).toStdString()
                                  : "after " + formatDuration(std::max(timeS - data.originS, 0.0));
}

/// The day, unless the samples are from a log without timestamps, and for how long.
std::string describeWhen(TimeSpan span) {
    if (!(span.lengthS() > 0)) {
        return "";
    }
    const QDateTime start = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(span.fromS));
    return formatDuration(span.lengthS()) +
           (isUnixTime(span.fromS) ? " on " + start.toString("yyyy-MM-dd").toStdString() : "");
}

Section verdictSection(const WatchedSpan& watched, const Timeline& timeline, TimeSpan span,
                       const Explanation& explanation) {
    const Verdict verdict = verdictOf(*timeline.machine, explanation);
    if (watched.pin && !blamesMachine(verdict)) {
        const ProgramsPtr programs = programsOver(timeline.history.within(presentOfPrograms(timeline)));
        const ProgramUse* use = programs ? programs->find(watched.pin->program) : nullptr;
        return {.lead = verdictOnPin(use != nullptr ? use->label() : "A program", *watched.pin).text()};
    }
    if (const auto program = explainProgramOfSpan(timeline, span, watched.chosenProgram, watched.ratedMhz);
        program && programLeads(*program, verdict)) {
        return {.lead = program->verdict.text(), .paragraphs = {join(program->facts, " ")}};
    }
    Section section{.lead = verdict.text()};
    if (const Finding& first = leadingFinding(explanation, verdict);
        first.cause != unknownCause && first.cause != atMaxTurbo &&
        (verdict.restless || !workWasNegligible(explanation))) {
        section.paragraphs = {first.evidence + ' ' + first.remedy};
    }
    return section;
}

Section tileSection(const std::vector<Tile>& tiles) {
    Section section;
    for (const Tile& tile : tiles) {
        const QString yardstick = tile.yardsticks.value(0);
        section.facts.emplace_back(
            tile.caption.toStdString(),
            (yardstick.isEmpty() ? tile.value : tile.value + " (" + yardstick + ')').toStdString());
    }
    return section;
}

/// What the labels beside the lanes say.
Section coreSection(const SpanPicture& picture) {
    constexpr int mostRows = 16;
    constexpr int rowHeight = 12;
    const PictureData& data = picture.data;
    Section section{.table = {{"Core", "Clock while busy", "Turbo step", "Busy %", "Main sleep"}}};
    for (const LaneRun& run : LaneRows(data.order, (mostRows + 1) * rowHeight, rowHeight, rowHeight).labels) {
        const CoreCell cell = meanOfCells(std::span(picture.means.cores).subspan(run.first, run.count));
        const double steps = data.machine->turboSteps(*data.order.cores[run.first].cpus.begin(), cell.mhz);
        section.table.rows.push_back({data.order.nameOf(run.first, run.count).toStdString(), formatClock(cell.mhz),
                                      known(steps) ? stepName(steps) : "-", formatFixed(cell.busyPct, 0),
                                      mainSleepOf(picture.means.states, cell).toStdString()});
    }
    return section;
}

/// What the package's ribbon says. Of many stretches, the longest.
Section packageSleepSection(const PictureData& data) {
    constexpr std::size_t mostRows = 6;
    std::vector<SleepStretch> stretches = data.sleep;
    std::ranges::stable_sort(stretches, std::greater(), [](const SleepStretch& each) { return each.span.lengthS(); });
    stretches.resize(std::min(stretches.size(), mostRows));
    std::ranges::sort(stretches, {}, [](const SleepStretch& each) { return each.span.fromS; });
    if (stretches.empty()) {
        return {};
    }
    Section section{
        .table = {{"When", "For", data.columns.back()->packageCount > 1 ? "Shallowest package" : "Package"}, {}, 3}};
    for (const SleepStretch& stretch : stretches) {
        section.table.rows.push_back({stampOf(data, stretch.span.fromS), formatDuration(stretch.span.lengthS()),
                                      packageSleepWordings(sleepOf(stretch.mean)).front().toStdString()});
    }
    if (data.sleep.size() > mostRows) {
        section.smallPrint = fmt::format("And {} more, which were shorter.", data.sleep.size() - mostRows);
    }
    return section;
}

/// The changes, the faults and what else held the clock back. Where the page has no room for all, the longest stay.
Section incidentSection(const PictureData& data) {
    constexpr std::size_t mostRows = 8;
    constexpr std::size_t longestText = 90;
    struct Row {
        double timeS;
        std::pair<int, double> weight;
        Strings cells;
    };
    std::vector<Row> rows;
    for (const ListedIncident& row : listIncidents(data.incidents)) {
        rows.push_back({row.span.fromS,
                        {row.fault ? 2 : 0, row.seconds},
                        {stampOf(data, row.span.fromS), (row.fault ? "Held back: " : "By design: ") + row.label,
                         join(row.programs, ", "), row.duration(), formatClock(row.busyMhz)}});
    }
    for (const Event& event : data.events) {
        const QString text = QString::fromStdString(event.text);
        const std::string shown =
            (text.size() > qsizetype{longestText} ? text.left(longestText) + "…" : text).toStdString();
        // Before the incident that it brought about, which begins with the sample that holds it.
        rows.push_back(
            {event.timeS - (data.at(event.timeS) != nullptr ? data.at(event.timeS)->span.lengthS() : 0),
             {event.kind == EventKind::Setting || isPowerEvent(event.kind) ? 3 : 1, event.timeS},
             {stampOf(data, event.timeS),
              isPowerEvent(event.kind) ? capitalized(shown) : capitalized(eventKindNames.of(event.kind)) + ": " + shown,
              "", "", ""}});
    }
    Section section{
        .heading = "Incidents", .table = {{"When", "What", "Running", "For", "Busy clock"}, {}, 3}, .wrapsCells = true};
    if (rows.size() > mostRows) {
        section.smallPrint = fmt::format("And {} more, which were shorter or earlier.", rows.size() - mostRows);
        std::ranges::stable_sort(rows, std::greater(), &Row::weight);
        rows.resize(mostRows);
    }
    std::ranges::stable_sort(rows, {}, &Row::timeS);
    section.table.rows = mapped(rows, &Row::cells);
    constexpr std::ptrdiff_t runningColumn = 2;
    if (std::ranges::all_of(rows, [](const Row& row) { return row.cells[runningColumn].empty(); })) {
        section.table.header.erase(section.table.header.begin() + runningColumn);
        for (Strings& cells : section.table.rows) {
            cells.erase(cells.begin() + runningColumn);
        }
        --section.table.textColumns;
    }
    return rows.empty() ? Section() : section;
}

Section programSection(const Timeline& timeline, TimeSpan span) {
    constexpr std::size_t mostRows = 5;
    const ProgramsPtr programs = programsOver(timeline.history.within(span));
    if (!programs || programs->programs.empty()) {
        return {};
    }
    const ProgramRows rows = withOther(foldedRows(*programs), *programs, mostRows);
    const bool sure =
        std::ranges::all_of(rows, [](const ProgramRow& row) { return row.ids.empty() || row.time.sure(); });
    const std::string_view hidden = describeHiddenTasks(programs->hidden);
    return {.heading = "Programs",
            .table = programRowsTable(rows, mainGroups(*timeline.machine), ProgramDetail::Shares),
            .smallPrint = std::string("Their clocks are estimates.") +
                          (sure ? "" : " A share with ~ rests on few looks.") +
                          (hidden.empty() ? "" : ' ' + capitalized(hidden) + '.')};
}

Section effectSection(const WatchedSpan& watched, const PictureData& data) {
    if (watched.testedEffect) {
        return *watched.testedEffect;
    }
    if (watched.pin && !watched.pin->effect.rows.empty()) {
        return {.heading = "Before the pin and under it",
                .table = pinEffectTable(watched.pin->effect),
                .smallPrint = "The program's own speed is not measured."};
    }
    const auto change = std::find_if(data.events.rbegin(), data.events.rend(),
                                     [](const Event& event) { return event.kind == EventKind::Setting; });
    if (watched.effect.empty() || change == data.events.rend()) {
        return {};
    }
    Section section{.heading = "Before and after: " + change->text,
                    .table = {{"Figure", "Before", "After", "Change"}},
                    .smallPrint = "Means of the seconds on either side of the change. This is no statistical test."};
    for (const BeforeAndAfter& row : watched.effect) {
        section.table.rows.push_back({row.name, row.before, row.after, row.change});
    }
    return section;
}

void addFirstPage(Report& report, const WatchedSpan& watched, const Timeline& timeline, TimeSpan span,
                  const Explanation& explanation) {
    PictureBuilder builder;
    const auto picture = std::make_shared<SpanPicture>();
    picture->data = builder.build(timeline, span, watched.options);
    picture->data.takeIncidents(incidentsOf(timeline, explanation.episodes));
    picture->means = builder.summarise(timeline, explanation.judged);
    picture->means.span = span;
    picture->tiles = tilesOf(picture->data, picture->means, explanation, true);
    report.add(Drawing{"Headline figures",
                       tileHeight() + 6,
                       [picture](QPainter& painter, const QRect& area) {
                           paintTiles(painter, area.adjusted(0, 4, 0, -2), picture->data, picture->tiles, "mean",
                                      false);
                       },
                       {tileSection(picture->tiles)}});
    report.add(Drawing{"Clocks, sleep and power over time",
                       comfortablePictureHeight(picture->data),
                       [picture, picked = watched.cpus.listedOrNone(), compared = watched.compared](QPainter& painter,
                                                                                                    const QRect& area) {
                           const Picture drawn(picture->data, area.adjusted(-cardPadding, 0, cardPadding - 6, 0),
                                               {.picked = picked, .pixelRatio = 2});
                           drawn.paintData(painter);
                           drawn.paintLabels(painter,
                                             {.figures = &picture->means, .isMean = true, .compared = compared});
                       },
                       {coreSection(*picture), packageSleepSection(picture->data)}});
    // The page has room for two of these.
    Sections tables{incidentSection(picture->data), effectSection(watched, picture->data),
                    programSection(timeline, span)};
    std::erase_if(tables, std::mem_fn(&Section::empty));
    tables.resize(2);
    report.addSideBySide(tables[0], tables[1]);
}

} // namespace

std::unique_ptr<Report> monitorReport(const WatchedSpan& watched, const ReportText& text) {
    const Timeline timeline = text.hideTasks ? withoutTasks(watched.timeline) : watched.timeline;
    const Machine& machine = *timeline.machine;
    const TimeSpan extent = timeline.history.extent();
    const TimeSpan span{std::max(watched.span.fromS, extent.fromS), std::min(watched.span.toS, extent.toS)};
    const bool sampled = !timeline.history.within(span).empty();
    // The log's sentences may name tasks.
    Explanation explanation =
        explainSpan(timeline, span, watched.ratedMhz, text.hideTasks ? nullptr : &watched.episodes);
    explanation.judged = mergeSamples(timeline.history.within(span));
    explanation.timeOfDay = watched.options.timeOfDay;

    auto report =
        std::make_unique<Report>(text, machineTitle(machine),
                                 Strings{text.title.empty() ? "" : machineTitle(machine), topologySummary(machine),
                                         clockSummary(machine), describeWhen(span)});
    if (sampled) {
        report->add(Sections{verdictSection(watched, timeline, span, explanation)});
        addFirstPage(*report, watched, timeline, span, explanation);
    }
    for (const ReportPart part : {ReportPart::Cpus, ReportPart::Wakers, ReportPart::Why, ReportPart::Machine}) {
        const Sections sections = furtherSections(part, timeline, span, watched.cpus, explanation);
        // Settings alone have no first page.
        const bool wanted = text.parts ? text.parts->contains(part) : !sampled;
        if (!sections.empty()) {
            report->furtherParts[part] = wanted;
            report->add(wanted ? sections : Sections());
        } else if (wanted && text.parts) {
            report->add(Sections{{.smallPrint = part == ReportPart::Wakers ? "No wakers were counted in this time."
                                                                           : "No CPU was sampled in this time."}});
        }
    }
    return report;
}

} // namespace turboscope
