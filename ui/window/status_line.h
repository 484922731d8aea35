#pragma once

#include "state/feed.h"

#include <QStatusBar>

class QLabel;
class QPushButton;

namespace turboscope {

class FittingLabel;

/// The window's last message, the progress of reading a file, and what Turboscope itself costs.
class StatusLine : public QStatusBar {
    Q_OBJECT
public:
    StatusLine();

    void showNotice(const QString& text);
    /// A notice with the time, and a button that leads to its moment.
    void showAlert(const QString& text);
    void showProgressOf(FileFeed& file);
    void displayCost(const LiveFeed& feed);

Q_SIGNALS:
    void alertClicked();

private:
    FittingLabel* message_;
    QPushButton* alertButton_;
    QLabel* cost_;
    QElapsedTimer sinceCost_;
    Cost lastCost_;
};

} // namespace turboscope
