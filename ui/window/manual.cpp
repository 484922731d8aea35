#include "window/manual.h"

#include "style/layouts.h"
#include "style/widgets.h"

#include <QDialog>
#include <QFile>
#include <QPushButton>
#include <QTextBrowser>

namespace turboscope {
namespace {

constexpr int manualWidth = 900;

/// Shows pictures no wider than the page.
class ManualBrowser : public QTextBrowser {
public:
    QVariant loadResource(int type, const QUrl& name) override {
        QVariant resource = QTextBrowser::loadResource(type, name);
        QImage picture = type == QTextDocument::ImageResource ? QImage::fromData(resource.toByteArray()) : QImage();
        if (picture.isNull()) {
            return resource;
        }
        picture = picture.scaledToWidth(std::min(picture.width(), qRound((manualWidth - 70) * devicePixelRatioF())),
                                        Qt::SmoothTransformation);
        picture.setDevicePixelRatio(devicePixelRatioF());
        return picture;
    }
};

} // namespace

void showManual(QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("The manual");
    auto* page = new ManualBrowser;
    nameWidget(*page, "manual", dialog->windowTitle());
    page->setFrameShape(QFrame::NoFrame);
    page->setOpenLinks(false);
    page->document()->setDocumentMargin(18);
    page->setSource(QUrl("qrc:/manual/docs/first-five-minutes.md"));
    auto* back = makeButton("Back", "manualBack", {});
    auto* contents = makeButton("All pages", "manualContents", {});
    back->setEnabled(false);
    QObject::connect(page, &QTextBrowser::anchorClicked, page, [page](const QUrl& link) {
        // A few links lead into the source tree, which is not built in.
        if (const QUrl target = page->source().resolved(link);
            target.scheme() == "qrc" && QFile::exists(':' + target.path())) {
            page->setSource(target);
        }
    });
    QObject::connect(page, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    QObject::connect(back, &QPushButton::clicked, page, &QTextBrowser::backward);
    QObject::connect(contents, &QPushButton::clicked, page, [page] {
        page->setSource(QUrl("qrc:/manual/README.md"));
        page->moveCursor(QTextCursor::End);
    });
    makeColumn(dialog, {makeRow(nullptr, {back, contents, spareRoom}, {.margins = {8, 8, 8, 0}}), page});
    resizeWithinScreen(*dialog, {manualWidth, 720});
    dialog->show();
}

} // namespace turboscope
