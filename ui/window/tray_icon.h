#pragma once

#include "samples/timeline.h"

#include <QElapsedTimer>
#include <QMenu>
#include <QSystemTrayIcon>

namespace turboscope {

/// An icon in the desktop's tray that shows the clock while busy, in GHz.
class TrayIcon : public QSystemTrayIcon {
    Q_OBJECT
public:
    /// A click shows or hides the window.
    explicit TrayIcon(QWidget& window);
    /// Redraws at most every few seconds, and only if the figure has changed, since each redraw wakes the desktop too.
    void display(const Timeline& timeline);

private:
    QMenu menu_;
    QString shown_;
    QElapsedTimer sinceDrawn_;
};

} // namespace turboscope
