#include "window/compact_strip.h"

#include "monitor/headline_figures.h"
#include "state/qt_text.h"
#include "style/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace turboscope {

CompactStrip::CompactStrip() : headline_(new HeadlineFigures), cause_(makeLabel({}, "", true)) {
    auto* expand = makeButton(tr("Full window"), "fullWindow", tr("Back to the charts (Ctrl+M)."));
    cause_->setObjectName("compactCause");
    cause_->setMinimumHeight(3 * fontMetrics().height());
    headline_->setMinimumWidth(headline_->sizeHint().width());
    auto* row = new QHBoxLayout;
    row->addWidget(cause_, 1);
    row->addWidget(expand);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 8, 8, 4);
    layout->setSpacing(4);
    layout->addWidget(headline_);
    layout->addLayout(row, 1);
    connect(expand, &QPushButton::clicked, this, &CompactStrip::fullWindowRequested);
}

void CompactStrip::display(const Timeline& timeline, double ratedMhz, bool live) {
    const Explanation explanation =
        live ? explanation_.update(timeline, ratedMhz) : explainSpan(timeline, {}, ratedMhz);
    headline_->display(timeline.machine, explanation);
    const std::string cause =
        explanation.activity == Activity::Busy ? explanation.findings.front().evidence : explanation.summary;
    cause_->setText((timeline.machine->simulated() ? tr("Demo, not this machine. ") : QString()) +
                    qs(printable(cause)));
}

} // namespace turboscope
