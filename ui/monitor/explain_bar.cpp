#include "monitor/explain_bar.h"

#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QLabel>
#include <QPushButton>

namespace turboscope {

ExplainBar::ExplainBar(bool live, bool canTry)
    : live_(live), canTry_(canTry), line_(makeLabel({}, "", true)),
      open_(makeButton(tr("Why?"), "whyNotFaster",
                       tr("Show the gap split by cause, what was ruled out, and what could not be checked."))),
      try_(makeButton({}, "tryIt", tr("The change holds until you undo it or quit."))),
      measure_(makeButton(tr("Benchmark this"), "measureIt", tr("Open the experiment that measures this."))) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    open_->setCheckable(true);
    line_->setObjectName("explanation");
    line_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    line_->setFocusPolicy(Qt::NoFocus);
    // Room for two lines from the start, so that the charts do not jump as the sentence changes.
    setMinimumHeight(2 * fontMetrics().height() + 10);
    makeRow(this, {{line_, 1}, try_, measure_, open_}, {.margins = {10, 4, 6, 4}});
    try_->hide();
    measure_->hide();
    connect(open_, &QPushButton::toggled, this, &ExplainBar::detailsToggled);
    connect(try_, &QPushButton::clicked, this, [this] { Q_EMIT tryRequested({first_.knob, first_.value}); });
    connect(measure_, &QPushButton::clicked, this, [this] { Q_EMIT measureRequested(qs(first_.preset)); });
}

void ExplainBar::toggleDetails() {
    open_->toggle();
}

/// The line and both buttons are about the first finding.
void ExplainBar::display(const Explanation& explanation) {
    first_ = explanation.findings.front();
    const bool nothingToSay = !live_ && explanation.activity == Activity::Idle && first_.cause == unknownCause;
    line_->setText(qs(printable(nothingToSay ? explanation.summary : explanation.headline())));
    if (!first_.knob.empty()) {
        try_->setText(qs(printable(describeAction({first_.knob, first_.value}))).replace('&', "&&"));
    }
    try_->setVisible(canTry_ && !first_.knob.empty());
    measure_->setVisible(live_ && !first_.preset.empty());
}

} // namespace turboscope
