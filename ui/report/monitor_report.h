#pragma once

#include "experiment/run/change_effect.h"
#include "explain/episode_log.h"
#include "report/report.h"
#include "state/program_verdict.h"
#include "state/view_state.h"

namespace turboscope {

/// What the Monitor showed when a report was asked for.
struct WatchedSpan {
    Timeline timeline;
    TimeSpan span;
    CpuScope cpus = CpuScope::all();
    double ratedMhz = missing;
    EpisodeLog episodes;
    ChartOptions options;
    std::optional<ProgramId> chosenProgram;
    /// Around the last change of a setting, if the span holds it.
    std::optional<std::pair<TimeSpan, TimeSpan>> compared;
    std::vector<BeforeAndAfter> effect;
    std::optional<Section> testedEffect; ///< Of a benchmark of the changes in force. It replaces the rough table.
    std::optional<PinInForce> pin;
};

/// One page with the verdict, the picture, the incidents, and a before-and-after table or the programs; then the
/// further parts.
std::unique_ptr<Report> monitorReport(const WatchedSpan& watched, const ReportText& text);

} // namespace turboscope
