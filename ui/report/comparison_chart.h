#pragma once

#include "charts/panel_chart.h"
#include "experiment/compare/any_comparison.h"

namespace turboscope {

/// Shows the comparison on `reusable` if that is the right kind of chart, or else on a new one, which the caller owns.
/// Null for an idle search, which has no chart.
PanelChart* showOnChart(const AnyComparison& comparison, QWidget* reusable = nullptr);

} // namespace turboscope
