#pragma once

#include "explain/alerts.h"
#include "state/feed.h"
#include "window/tray_icon.h"

namespace turboscope {

/// Watches a live machine for what the user wants to be notified of, and owns the tray icon that notifies.
class AlertCenter : public QObject {
    Q_OBJECT
public:
    AlertCenter(const LiveFeed& feed, QWidget& window);

    /// Returns whether the icon is shown, which it never is on a desktop without a tray.
    bool showTrayIcon(bool show);
    [[nodiscard]] TimeSpan lastSpan() const { return lastSpan_; }

    AlertRules rules;
    bool reportsOutsideChanges = false;

Q_SIGNALS:
    void raised(const QString& text);
    void notificationClicked();

private:
    void followFeed();
    void announce(const Alert& alert);

    const LiveFeed& feed_;
    QWidget& window_;
    AlertWatch watch_;
    TimeSpan lastSpan_;
    std::unique_ptr<TrayIcon> tray_;
};

} // namespace turboscope
