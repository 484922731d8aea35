#include "monitor/programs/program_table.h"
#include "monitor/views/figure_table.h"
#include "monitor/views/monitor_view.h"
#include "monitor/views/picture_view.h"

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
         .number = 1,
         .tip = "The clock chart, and under it a lane for each core.",
         .make = makeView<PictureView, PictureView::Lanes::Shown>},
        {.name = "lines",
         .title = "Line&s",
         .number = 2,
         .tip = "The clock chart with the lanes' room too.",
         .make = makeView<PictureView, PictureView::Lanes::Hidden>},
        {.name = "table",
         .title = "Ta&ble",
         .number = 3,
         .tip = "Every figure of every CPU.",
         .make = makeView<FigureTable>},
        {.name = "programs",
         .title = "P&rograms",
         .number = 7,
         .tip = "Every program, with where it ran and how long it waited.",
         .make = makeView<ProgramTable>},
        {.name = "wakers", .title = "Wa&kers", .number = 4, .page = SidePage::Wakers},
    };
    return views;
}

const ViewDefinition* findView(std::string_view name) {
    return findBy(monitorViews(), &ViewDefinition::name, name);
}

} // namespace turboscope
