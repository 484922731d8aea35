#pragma once

#include "explain/explain.h"
#include "knobs/knobs.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace turboscope {

/// The sentence on why the cores are not faster, in full, with buttons that act on it.
class ExplainBar : public QWidget {
    Q_OBJECT
public:
    /// `live` is false for a file or a capture, where nothing can be loaded, tried or measured.
    ExplainBar(bool live, bool canTry);
    void display(const Explanation& explanation);
    void toggleDetails();

Q_SIGNALS:
    void tryRequested(const turboscope::Change& change);
    void measureRequested(const QString& preset);
    void detailsToggled(bool open);

private:
    bool live_;
    bool canTry_;
    Finding first_;
    QLabel* line_;
    QPushButton* open_;
    QPushButton* try_;
    QPushButton* measure_;
};

} // namespace turboscope
