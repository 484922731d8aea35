#include "charts/overlay_chart.h"
#include "charts/result_chart.h"
#include "charts/trade_off_chart.h"
#include "machine/summary.h"
#include "report/report.h"

namespace turboscope {
namespace {

template <typename Kind, typename Shown>
std::unique_ptr<PanelChart> chartOf(const Shown& shown) {
    auto chart = std::make_unique<Kind>();
    chart->display(shown);
    return chart;
}

} // namespace

Section answerSection(const Writeup& writeup) {
    return {.paragraphs = {writeup.answer.begin() + 1, writeup.answer.end()}, .lead = writeup.answer.front()};
}

Sections figureSections(const Writeup& writeup) {
    return {{.table = writeup.result.table, .smallPrint = writeup.result.legend},
            {.table = writeup.environments.table, .smallPrint = writeup.environments.legend},
            {.paragraphs = writeup.notes}};
}

Section methodSection(const Writeup& writeup, bool hideCommands) {
    const Method method = hideCommands ? Method{writeup.method.text, {}} : writeup.method;
    return {.heading = Report::tr("Method").toStdString(),
            .paragraphs = {method.text},
            .smallPrint = method.repeatCommands.empty() ? "" : Report::tr("To repeat it:").toStdString(),
            .commands = method.repeatCommands};
}

Section detailSection(const Comparison& comparison) {
    if (comparison.options.eachConfiguration || (!comparison.columnDimension && comparison.view != View::Classes)) {
        return {};
    }
    const ResultTable details = detailTable(comparison, mostResultRows);
    return {.heading = Report::tr("Each configuration").toStdString(),
            .table = details.table,
            .smallPrint = details.legend};
}

Report::Report(const Comparison& comparison, const ReportText& text) {
    constexpr std::size_t mostSetsForMinistat = 9;
    const Writeup writeup = writeupOf(comparison, mostResultRows);
    setHeading(text, writeup.heading, nullptr, {comparison.description, text.title.empty() ? "" : writeup.heading});
    addWriteup(writeup, chartOf<ResultChart>(comparison));
    if (comparison.sets.size() <= mostSetsForMinistat) {
        blocks_.push_back({.textOnly = ministatOfGrid(comparison, 70)});
    }
    add(methodSection(writeup, text.hideTasks));
    if (const Section details = detailSection(comparison); !details.empty()) {
        blocks_.push_back({.section = details, .notInText = true});
    }
    if (!comparison.machines.empty()) {
        NamedValues facts = machineFacts(*comparison.machines.front());
        std::erase_if(facts, [&](const auto& fact) {
            return std::any_of(comparison.environments.begin(), comparison.environments.end(),
                               [&](const EnvironmentDifference& difference) { return difference.name == fact.first; });
        });
        add({tr("Machine").toStdString(), facts});
    }
}

Report::Report(const RecordingComparison& comparison, const ReportText& text) {
    const Writeup writeup = writeupOf(comparison);
    setHeading(text, writeup.heading, nullptr, {text.title.empty() ? "" : writeup.heading});
    addWriteup(writeup, chartOf<OverlayChart>(comparison));
    add(methodSection(writeup, text.hideTasks));
}

Report::Report(const TuningOutcome& outcome, const ReportText& text) {
    const Writeup writeup = writeupOf(outcome);
    setHeading(text, writeup.heading, nullptr, {text.title.empty() ? "" : writeup.heading});
    addWriteup(writeup, chartOf<TradeOffChart>(outcome));
    add(methodSection(writeup, text.hideTasks));
    add({tr("Machine").toStdString(), machineFacts(*outcome.result.machine)});
}

void Report::addWriteup(const Writeup& writeup, std::unique_ptr<PanelChart> chart) {
    add(answerSection(writeup));
    if (const int height = chart->wantedHeight(); height > 0) {
        blocks_.push_back({{}, std::move(chart), height});
    }
    for (const Section& section : figureSections(writeup)) {
        add(section);
    }
}

} // namespace turboscope
