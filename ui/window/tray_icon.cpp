#include "window/tray_icon.h"

#include "explain/rules/situation.h"
#include "machine/summary.h"
#include "samples/sample_mean.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QApplication>
#include <QMenu>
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

TrayIcon::TrayIcon(QWidget* window) : QSystemTrayIcon(iconWithText("-"), window) {
    auto* menu = new QMenu(window);
    connect(this, &QObject::destroyed, menu, &QObject::deleteLater);
    connect(menu->addAction(tr("Show or hide the window")), &QAction::triggered, this, &TrayIcon::toggleRequested);
    connect(menu->addAction(tr("Quit")), &QAction::triggered, qApp, [] { QApplication::exit(); });
    setContextMenu(menu);
    connect(this, &QSystemTrayIcon::activated, this, [this](ActivationReason reason) {
        if (reason == Trigger) {
            Q_EMIT toggleRequested();
        }
    });
}

void TrayIcon::display(const Timeline& timeline) {
    constexpr qint64 spacingMs = 4500;
    const SamplePtr latest = timeline.history.latest();
    if (!latest || (sinceDrawn_.isValid() && sinceDrawn_.elapsed() < spacingMs)) {
        return;
    }
    // The same cores as in the headline.
    const double mhz = Situation(*timeline.machine, *timeline.settings, latest.get()).clockMhz;
    const QString ghz = qs(formatFixed(knownOr(mhz, meanOverAll(*latest).busyMhz) / 1000, 1));
    if (ghz != std::exchange(shown_, ghz)) {
        sinceDrawn_.start();
        setIcon(iconWithText(ghz));
        setToolTip(tr("%1: %2 GHz while busy").arg(qs(machineTitle(*timeline.machine)).remove('<'), ghz));
    }
}

} // namespace turboscope
