#include "window/tray_icon.h"

#include "explain/explain.h"
#include "machine/summary.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QApplication>
#include <QPainter>

namespace turboscope {
namespace {

/// On a ground of its own, since a tray may be light or dark.
QIcon iconWithText(const QString& text) {
    constexpr int side = 48;
    QPixmap picture(side, side);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(0x0B, 0x4F, 0x7C));
    painter.drawRoundedRect(picture.rect(), 8, 8);
    QFont font = scaledFont(1, true);
    font.setPixelSize(25);
    painter.setFont(font);
    painter.setPen(Qt::white);
    painter.drawText(picture.rect(), Qt::AlignCenter, text);
    return picture;
}

} // namespace

TrayIcon::TrayIcon(QWidget& window) : QSystemTrayIcon(iconWithText("-")) {
    const auto toggleWindow = [&window] {
        if (window.isVisible() && !window.isMinimized()) {
            window.hide();
        } else {
            window.showNormal();
        }
    };
    menu_.addAction("Show or hide the window", toggleWindow);
    menu_.addAction("Quit", [] { QApplication::exit(); });
    setContextMenu(&menu_);
    connect(this, &QSystemTrayIcon::activated, this, [toggleWindow](ActivationReason reason) {
        if (reason == Trigger) {
            toggleWindow();
        }
    });
}

void TrayIcon::display(const Timeline& timeline) {
    constexpr qint64 spacingMs = 4500;
    const SamplePtr latest = timeline.history.latest();
    if (!latest || (sinceDrawn_.isValid() && sinceDrawn_.elapsed() < spacingMs)) {
        return;
    }
    const QString ghz = qs(formatFixed(headlineClockMhz(*timeline.machine, *timeline.settings, *latest) / 1000, 1));
    if (ghz != shown_) {
        shown_ = ghz;
        sinceDrawn_.start();
        setIcon(iconWithText(ghz));
        setToolTip(tr("%1: %2 GHz while busy").arg(qs(machineTitle(*timeline.machine)).remove('<'), ghz));
    }
}

} // namespace turboscope
