#include "window/alert_center.h"

#include "state/qt_text.h"

#include <QApplication>

namespace turboscope {

AlertCenter::AlertCenter(const LiveFeed& feed, QWidget& window) : feed_(feed), window_(window) {
    connect(&feed, &Feed::changed, this, &AlertCenter::followFeed);
    connect(&feed, &LiveFeed::changedFromOutside, this, [this](const Event& change) {
        if (reportsOutsideChanges) {
            announce(
                {{change.timeS - 2, change.timeS + 1}, "A setting was changed from outside: " + change.text + '.'});
        }
    });
}

bool AlertCenter::showTrayIcon(bool show) {
    if (!show) {
        tray_.reset();
    } else if (!tray_ && QSystemTrayIcon::isSystemTrayAvailable()) {
        tray_ = std::make_unique<TrayIcon>(window_);
        connect(tray_.get(), &QSystemTrayIcon::messageClicked, this, &AlertCenter::notificationClicked);
        tray_->show();
    }
    return tray_ != nullptr;
}

void AlertCenter::followFeed() {
    for (const Alert& alert : watch_.update(feed_.timeline(), rules)) {
        announce(alert);
    }
    if (tray_) {
        tray_->display(feed_.timeline());
    }
}

void AlertCenter::announce(const Alert& alert) {
    QString text = qs(printable(alert.text));
    lastSpan_ = alert.span;
    Q_EMIT raised(text);
    if (tray_) {
        tray_->showMessage("Turboscope", text.remove('<'), QSystemTrayIcon::Warning);
    } else {
        QApplication::alert(&window_);
    }
}

} // namespace turboscope
