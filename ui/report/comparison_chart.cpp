#include "report/comparison_chart.h"

#include "charts/overlay_chart.h"
#include "charts/result_chart.h"
#include "charts/trade_off_chart.h"

namespace turboscope {
namespace {

template <typename Kind, typename Shown>
PanelChart* showOn(QWidget* reusable, const Shown& shown) {
    auto* chart = qobject_cast<Kind*>(reusable);
    if (chart == nullptr) {
        chart = new Kind;
    }
    chart->display(shown);
    return chart;
}

} // namespace

PanelChart* showOnChart(const AnyComparison& comparison, QWidget* reusable) {
    if (const auto* recordings = std::get_if<RecordingComparison>(&comparison)) {
        return showOn<OverlayChart>(reusable, *recordings);
    }
    if (const auto* search = std::get_if<TuningOutcome>(&comparison)) {
        return showOn<TradeOffChart>(reusable, *search);
    }
    const auto* sets = std::get_if<Comparison>(&comparison);
    return sets != nullptr ? showOn<ResultChart>(reusable, *sets) : nullptr;
}

} // namespace turboscope
