#include "window/status_line.h"

#include "files/redaction.h"
#include "state/last_resort.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QProgressBar>
#include <QPushButton>
#include <QTime>

namespace turboscope {

StatusLine::StatusLine() : message_(new FittingLabel), alertButton_(makeButton("Show that moment", "showAlert", {})) {
    auto* dismiss = makeButton("Dismiss", "dismissMessage", {});
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::AlternateBase);
    message_->setObjectName("message");
    message_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    makeRow(this, {{message_, 1}, alertButton_, dismiss}, {.margins = {14, 2, 12, 2}});
    hide();
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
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
    setVisible(!text.isEmpty());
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
    static_cast<QBoxLayout*>(layout())->insertLayout(1, makeRow(nullptr, {progress, cancel}));
    setHidden(false);
    connect(cancel, &QPushButton::clicked, &file, &FileFeed::cancel);
    connect(&file, &Feed::changed, progress, [progress, &file] { progress->setValue(qRound(100 * file.fraction())); });
    connect(&file, &FileFeed::finished, progress, &QWidget::hide);
    connect(&file, &FileFeed::finished, cancel, &QWidget::hide);
}

} // namespace turboscope
