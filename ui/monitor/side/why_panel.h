#pragma once

#include "monitor/views/monitor_view.h"
#include "style/card.h"

class QLabel;
class QLineEdit;
class QPushButton;

namespace turboscope {

class GapBar;

/// What was found comes first. What was not checked, what was ruled out and the rest are folded under it.
class WhyPanel : public Card {
    Q_OBJECT
public:
    explicit WhyPanel(const ViewContext& context);
    void display();

Q_SIGNALS:
    void closeRequested();
    void idleSearchRequested();
    /// `missing` if the field was cleared.
    void ratedClockEntered(double mhz);

private:
    class Fold;

    QLayout* makeRatedClockRow();

    ViewContext context_;
    QLabel* title_;
    GapBar* bar_;
    QLabel* found_;
    QPushButton* search_;
    Fold* notChecked_;
    Fold* ruledOut_;
    Fold* episodes_;
    Fold* steps_;
    QLineEdit* rated_;
};

} // namespace turboscope
