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
    auto* saveButton =
        makeButton(tr("Save…"), "saveReport", tr("As PNG, PDF, SVG, one HTML file, Markdown or plain text."));
    auto* copyImage = makeButton(tr("Copy as picture"), "copyReportImage", {});
    auto* copyText = makeButton(tr("Copy as text"), "copyReportText", tr("In 72 columns, for a mailing list."));
    auto* copyMarkdown =
        makeButton(tr("Copy as Markdown"), "copyReportMarkdown", tr("For a forum or an issue tracker."));
    makePrimary(*copyImage);
    note_->setMinimumHeight(2 * fontMetrics().height());
    auto* side = makeColumn(nullptr, {title_, note_, makePartBoxes(*make_({})), nameHost_, hideTasks_, status_,
                                      copyImage, copyMarkdown, copyText, saveButton});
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
        status_->setText(tr("Copied the picture."));
    });
    connect(copyText, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(qs(report()->plainText()));
        status_->setText(tr("Copied the text."));
    });
    connect(copyMarkdown, &QPushButton::clicked, this, [this] {
        QApplication::clipboard()->setText(qs(report()->markdown()));
        status_->setText(tr("Copied the Markdown."));
    });
    showPreview();
}

QLayout* ReportDialog::makePartBoxes(const Report& first) {
    constexpr std::array titles{"Add every cause that was checked", "Add each CPU's figures", "Add what woke the cores",
                                "Add the machine and its settings"};
    auto* column = makeColumn(nullptr, {});
    for (const auto& [part, shown] : first.furtherParts) {
        auto* box = new QCheckBox(titles.at(static_cast<std::size_t>(part)));
        box->setObjectName("part-" + qs(reportPartNames.of(part)));
        box->setChecked(shown);
        connect(box, &QCheckBox::toggled, this, &ReportDialog::showPreview);
        column->addWidget(box);
        partBoxes_[part] = box;
    }
    return column;
}

std::unique_ptr<Report> ReportDialog::report() const {
    std::set<ReportPart> parts;
    for (const auto& [part, box] : partBoxes_) {
        if (box->isChecked()) {
            parts.insert(part);
        }
    }
    return make_({title_->text().toStdString(),
                  note_->toPlainText().toStdString(),
                  nameHost_->isChecked(),
                  hideTasks_->isChecked(),
                  {},
                  parts});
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
                askWhereToSave(this, tr("Save the report"), datedName(), {"png", "pdf", "svg", "html", "md", "txt"});
            !path.empty()) {
            report()->save(path);
            status_->setText(tr("Saved %1").arg(qs(path)));
        }
    } catch (const Error& failure) {
        status_->setText(sentence(failure.what()));
    }
}

} // namespace turboscope
