#pragma once

#include "state/feed.h"

#include <QWidget>

class QPushButton;

namespace turboscope {

class FittingLabel;

/// The window's last message, and the progress of reading a file. It takes no room while it has neither.
class StatusLine : public QWidget {
    Q_OBJECT
public:
    StatusLine();

    void showNotice(const QString& text);
    /// A notice with the time, and a button that leads to its moment.
    void showAlert(const QString& text);
    void showProgressOf(FileFeed& file);

Q_SIGNALS:
    void alertClicked();

private:
    FittingLabel* message_;
    QPushButton* alertButton_;
};

} // namespace turboscope
