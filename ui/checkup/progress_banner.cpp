#include "checkup/progress_banner.h"

#include "experiment/checkup/verdict/checkup_verdict.h"
#include "state/checkup_job.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/painting.h"
#include "style/widgets.h"

#include <QProgressBar>
#include <QPushButton>

namespace turboscope {

ProgressBanner::ProgressBanner(CheckupJob& job)
    : job_(job), part_(makeLabel({}, "heading")), timeLeft_(makeLabel({}, "muted")), bar_(new QProgressBar),
      note_(new FittingLabel) {
    part_->setObjectName("checkupPart");
    timeLeft_->setObjectName("checkupTimeLeft");
    note_->setObjectName("checkupNote");
    note_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    nameWidget(*bar_, "checkupProgress", tr("Progress of the check-up"));
    bar_->setRange(0, 1000);
    bar_->setTextVisible(false);
    bar_->setFixedHeight(8);
    auto* stop = makeButton(tr("Stop"), "stopCheckup", tr("Stop now, and keep the parts that are finished (Esc)."));
    auto* words = makeRow(nullptr, {part_, {note_, 1}, timeLeft_}, {.spacing = 14});
    makeRow(this, {{makeColumn(nullptr, {words, bar_}, {.spacing = 6}), 1}, stop},
            {.margins = {cardPadding, 9, cardPadding, 11}, .spacing = 16});
    connect(stop, &QPushButton::clicked, &job, &CheckupJob::stop);
    connect(&job, &CheckupJob::progressed, this, &ProgressBanner::display);
}

void ProgressBanner::showWaiting(const QString& text) {
    part_->setText(text);
    timeLeft_->clear();
    note_->setTexts({""});
    bar_->setValue(0);
}

QStringList ProgressBanner::noteWordings() const {
    const CheckupProgress& progress = job_.progress();
    if (known(progress.heatInS)) {
        const QString countdown = tr("Full load on every core in %1 s").arg(std::ceil(progress.heatInS));
        return {countdown + tr(": the machine will get hot and its fans loud. Esc stops it."),
                countdown + tr(": it will get hot."), countdown};
    }
    if (progress.quiet) {
        return {tr("The window holds still during this part, so that it wakes no core. Leave the machine alone."),
                tr("The window holds still during this part."), tr("Holding still")};
    }
    if (progress.part == Part::Sustained) {
        return {tr("Every core is under full load. Esc stops it, and keeps what has been measured."),
                tr("Every core is under full load."), ""};
    }
    return {tr("Leave the machine alone. Esc stops the check-up, and keeps the finished parts."),
            tr("Leave the machine alone."), ""};
}

void ProgressBanner::display() {
    const CheckupProgress& progress = job_.progress();
    part_->setText(qs(titleOf(progress.part)));
    timeLeft_->setText(job_.timeLeftText());
    bar_->setValue(qRound(bar_->maximum() * progress.doneShare));
    note_->setForegroundRole(known(progress.heatInS) ? QPalette::BrightText : QPalette::WindowText);
    note_->setTexts(noteWordings());
}

} // namespace turboscope
