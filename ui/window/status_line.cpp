#include "window/status_line.h"

#include "files/redaction.h"
#include "state/last_resort.h"
#include "state/qt_text.h"
#include "style/widgets.h"

#include <QProgressBar>
#include <QPushButton>
#include <QTime>

namespace turboscope {

StatusLine::StatusLine()
    : message_(new FittingLabel), alertButton_(makeButton("Show that moment", "showAlert", {})),
      cost_(makeLabel({}, "muted")) {
    message_->setObjectName("message");
    message_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    message_->setIndent(8);
    cost_->setObjectName("ownCost");
    cost_->setContentsMargins(0, 0, 8, 0);
    cost_->setToolTip(
        plainTip("What the window, the sampler and the helper cost together. Workloads are not counted."));
    setSizeGripEnabled(false);
    addWidget(message_, 1);
    addPermanentWidget(alertButton_);
    addPermanentWidget(cost_);
    alertButton_->hide();
    connect(alertButton_, &QPushButton::clicked, this, &StatusLine::alertClicked);
    // Queued, since the failure may come from the middle of a layout or a paint.
    connect(
        &LastResort::instance(), &LastResort::caught, this,
        [this](const QString& failure) { showNotice(sentence(failure.toStdString())); }, Qt::QueuedConnection);
}

void StatusLine::showNotice(const QString& text) {
    alertButton_->hide();
    message_->setTexts({qs(printable(redacted(text.toStdString(), TextKind::Prose)))});
    message_->setToolTip(plainTip(text));
}

void StatusLine::showAlert(const QString& text) {
    showNotice(QTime::currentTime().toString("HH:mm:ss  ") + text);
    alertButton_->show();
}

void StatusLine::showProgressOf(FileFeed& file) {
    auto* progress = new QProgressBar;
    auto* cancel = makeButton("Cancel", "cancelOpen", "Stop reading, and keep what has been read.");
    progress->setAccessibleName("Reading the file");
    progress->setFixedWidth(200);
    addPermanentWidget(progress);
    addPermanentWidget(cancel);
    connect(cancel, &QPushButton::clicked, &file, &FileFeed::cancel);
    connect(&file, &Feed::changed, progress, [progress, &file] { progress->setValue(qRound(100 * file.fraction())); });
    connect(&file, &FileFeed::finished, progress, &QWidget::hide);
    connect(&file, &FileFeed::finished, cancel, &QWidget::hide);
}

void StatusLine::displayCost(const LiveFeed& feed) {
    constexpr qint64 periodMs = 2900;
    if (feed.timeline().history.all().empty() || (sinceCost_.isValid() && sinceCost_.elapsed() < periodMs)) {
        return;
    }
    const Cost before = std::exchange(lastCost_, threadCost() + feed.cost());
    if (sinceCost_.isValid() && lastCost_.cpuS >= before.cpuS) {
        const double seconds = static_cast<double>(sinceCost_.elapsed()) / 1000;
        cost_->setText(tr("Turboscope uses %1% of a CPU, and wakes %2 times a second")
                           .arg(100 * (lastCost_.cpuS - before.cpuS) / seconds, 0, 'f', 1)
                           .arg((lastCost_.wakeUps - before.wakeUps) / seconds, 0, 'f', 0));
    }
    sinceCost_.start();
}

} // namespace turboscope
