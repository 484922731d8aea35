#include "monitor/span_buttons.h"

#include "style/layouts.h"
#include "style/widgets.h"

#include <QPushButton>

namespace turboscope {

SpanButtons::SpanButtons(ViewState& view, bool ofFile) {
    auto* row = makeRow(this, {}, {.spacing = 4});
    const auto add = [&](QPushButton* button, double seconds) {
        const auto follow = [button, &view, seconds] {
            button->setChecked(view.following() &&
                               (view.widthS() == seconds || (seconds == liveSpanS && view.widthS() < seconds)));
        };
        button->setCheckable(true);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, &view, [&view, seconds] { view.showLatest(seconds); });
        connect(&view, &ViewState::changed, button, follow);
        follow();
    };
    add(makeButton(tr("2 min"), "spanLive", tr("Show the last two minutes (1).")), liveSpanS);
    add(makeButton(tr("1 hour"), "spanHour",
                   tr("Show the last hour. The tiles and the verdict then cover it too (2).")),
        hourSpanS);
    if (ofFile) {
        add(makeButton(tr("All"), "spanDay", tr("Show the whole file (3).")), wholeHistoryS);
    } else {
        add(makeButton(tr("Day"), "spanDay",
                       tr("Show the last 24 hours. The tiles and the verdict then cover them too (3).")),
            daySpanS);
    }
}

} // namespace turboscope
