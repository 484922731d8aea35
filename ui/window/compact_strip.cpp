#include "window/compact_strip.h"

#include "monitor/headline_figures.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QLabel>
#include <QPushButton>

namespace turboscope {

CompactStrip::CompactStrip() : headline_(new HeadlineFigures), cause_(makeLabel({}, "", true)) {
    auto* expand = makeButton(tr("Full window"), "fullWindow", tr("Back to the charts (Ctrl+M)."));
    cause_->setObjectName("compactCause");
    cause_->setMinimumHeight(3 * fontMetrics().height());
    headline_->setMinimumWidth(headline_->sizeHint().width());
    auto* row = makeRow(nullptr, {{cause_, 1}, expand});
    makeColumn(this, {headline_, {row, 1}}, {.margins = {8, 8, 8, 4}, .spacing = 4});
    connect(expand, &QPushButton::clicked, this, &CompactStrip::fullWindowRequested);
}

void CompactStrip::display(const Timeline& timeline, double ratedMhz, bool live) {
    const Explanation explanation =
        live ? explanation_.update(timeline, ratedMhz) : explainSpan(timeline, {}, ratedMhz);
    headline_->display(timeline.machine, explanation);
    const std::string cause = explanation.loaded() ? explanation.findings.front().evidence : explanation.summary;
    cause_->setText((timeline.machine->simulated() ? tr("Demo, not this machine. ") : QString()) +
                    qs(printable(cause)));
}

} // namespace turboscope
