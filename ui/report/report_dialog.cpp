#include "report/report_dialog.h"

#include "state/qt_text.h"
#include "style/dialogs.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QTimer>

namespace turboscope {
namespace {

constexpr int previewWidth = 760;

} // namespace

ReportDialog::ReportDialog(ReportMaker make, QWidget* parent)
    : QDialog(parent), make_(std::move(make)), title_(new QLineEdit), note_(new QPlainTextEdit),
      nameHost_(new QCheckBox(tr("Name this user and host"))),
      hideTasks_(new QCheckBox(tr("Leave out tasks and commands"))), preview_(new QLabel),
      status_(makeLabel({}, "muted", true)) {
    setWindowTitle(tr("Report"));
    setAttribute(Qt::WA_DeleteOnClose);
    nameWidget(*title_, "reportTitle", tr("Title"));
    title_->setPlaceholderText(tr("Title"));
    note_->setAccessibleName(tr("Note"));
    note_->setPlaceholderText(tr("A note: what you did, and what to look at"));
    note_->setTabChangesFocus(true);
    preview_->setAccessibleName(tr("Preview"));
    auto* page = new QScrollArea;
    page->setWidget(preview_);
    page->setFrameShape(QFrame::NoFrame);
    page->setMaximumWidth(previewWidth + 18);
    page->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    page->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn); // Or its coming and going would change the page's height.
    page->viewport()->installEventFilter(this);
    auto* saveButton = makeButton(tr("Save…"), "saveReport", tr("As PNG, PDF, SVG, one HTML file, or plain text."));
    auto* copyImage = makeButton(tr("Copy as image"), "copyReportImage", {});
    auto* copyText = makeButton(tr("Copy as text"), "copyReportText", tr("In 72 columns, for a mailing list."));
    auto* side = makeColumn(nullptr, {title_, note_, nameHost_, hideTasks_, status_, saveButton, copyImage, copyText});
    makeRow(this, {side, {page, 1}}, {.margins = dialogMargins});
    resizeWithinScreen(*this, {previewWidth + 320, 660});

    auto* typingPause = new QTimer(this);
    typingPause->setSingleShot(true);
    typingPause->setInterval(400);
    connect(typingPause, &QTimer::timeout, this, &ReportDialog::showPreview);
    connect(title_, &QLineEdit::textChanged, typingPause, qOverload<>(&QTimer::start));
    connect(note_, &QPlainTextEdit::textChanged, typingPause, qOverload<>(&QTimer::start));
    connect(nameHost_, &QCheckBox::toggled, this, &ReportDialog::showPreview);
    connect(hideTasks_, &QCheckBox::toggled, this, &ReportDialog::showPreview);
    connect(saveButton, &QPushButton::clicked, this, &ReportDialog::save);
    connect(copyImage, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setImage(report()->image());
        status_->setText(tr("Copied the image."));
    });
    connect(copyText, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(qs(report()->plainText()));
        status_->setText(tr("Copied the text."));
    });
    showPreview();
}

std::unique_ptr<Report> ReportDialog::report() const {
    return make_({title_->text().toStdString(), note_->toPlainText().toStdString(), nameHost_->isChecked(),
                  hideTasks_->isChecked()});
}

void ReportDialog::showPreview() {
    page_ = report()->image();
    fitPreview();
}

bool ReportDialog::eventFilter(QObject* watched, QEvent* event) {
    if (watched == preview_->parent() && event->type() == QEvent::Resize) {
        fitPreview();
    }
    return QDialog::eventFilter(watched, event);
}

void ReportDialog::fitPreview() {
    const int pixels = static_cast<int>(preview_->parentWidget()->width() * devicePixelRatioF());
    QPixmap page = QPixmap::fromImage(page_.scaledToWidth(pixels, Qt::SmoothTransformation));
    page.setDevicePixelRatio(devicePixelRatioF());
    preview_->setPixmap(page);
    preview_->adjustSize();
}

void ReportDialog::save() {
    try {
        if (const std::string path =
                askWhereToSave(this, tr("Save the report"), datedName(), {"png", "pdf", "svg", "html", "txt"});
            !path.empty()) {
            report()->save(path);
            status_->setText(tr("Saved %1").arg(qs(path)));
        }
    } catch (const Error& failure) {
        status_->setText(sentence(failure.what()));
    }
}

} // namespace turboscope
