#include "monitor/views/chart_stack.h"
#include "monitor/views/figure_table.h"
#include "monitor/views/monitor_view.h"
#include "monitor/views/waker_panel.h"

namespace turboscope {
namespace {

template <typename View, auto... Arguments>
MonitorView* makeView(const ViewContext& context) {
    return new View(context, Arguments...);
}

} // namespace

const std::vector<ViewDefinition>& monitorViews() {
    static const std::vector<ViewDefinition> views{
        {.name = "lanes",
         .title = "La&nes",
         .tip = "A lane for each core, with its clock and its sleep over time.",
         .make = makeView<ChartStack, ChartStack::Clocks::AsLanes>,
         .showsAllCpus = true,
         .besideWhenWide = "table"},
        {.name = "lines",
         .title = "Line&s",
         .tip = "The selected CPUs' clocks on one axis, and their mean sleep.",
         .make = makeView<ChartStack, ChartStack::Clocks::AsLines>,
         .hasTiles = true},
        {.name = "table",
         .title = "Ta&ble",
         .tip = "turbostat's columns, now and since a reset.",
         .make = makeView<FigureTable>},
        {.name = "wakers",
         .title = "Wa&kers",
         .tip = "What ends the selected cores' sleep, and how often.",
         .make = makeView<WakerPanel>,
         .hasTiles = true,
         .costly = true},
    };
    return views;
}

const ViewDefinition* findView(std::string_view name) {
    return findBy(monitorViews(), &ViewDefinition::name, name);
}

} // namespace turboscope
