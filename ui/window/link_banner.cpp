#include "window/link_banner.h"

#include "style/layouts.h"
#include "style/widgets.h"

#include <QLabel>
#include <QPushButton>

namespace turboscope {

LinkBanner::LinkBanner(RemoteFeed& feed) {
    auto* label = makeLabel({}, "badge", true);
    auto* again = makeButton(tr("Connect again"), "connectAgain", tr("Start ssh once more."));
    label->setForegroundRole(QPalette::BrightText); // The theme's colour for warnings.
    label->setObjectName("linkState");
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    makeRow(this, {{label, 1}, again}, {.margins = {10, 6, 10, 0}});
    hide();
    connect(again, &QPushButton::clicked, &feed, &RemoteFeed::connectToHost);
    connect(&feed, &RemoteFeed::linkChanged, this, [this, label, again, &feed](const QString& text, bool failed) {
        const bool stale = !text.isEmpty() && feed.timeline().history.latest();
        label->setText(stale ? tr("%1 The figures below are the last that arrived.").arg(text) : text);
        again->setVisible(failed);
        // A window's least size knows nothing of wrapped text, and a compact one has no room to spare.
        setMinimumHeight(text.isEmpty() ? 0 : heightForWidth(window()->width()));
        setVisible(!text.isEmpty());
    });
}

} // namespace turboscope
