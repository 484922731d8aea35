#pragma once

#include "state/live_machine.h"
#include "state/view_state.h"

#include <QWidget>

class QBoxLayout;
class QCheckBox;
class QLabel;
class QPushButton;
class QScrollArea;

namespace turboscope {

class EffectTable;
class KnobControls;

/// The knobs, what now differs from the start, and before against after.
class WhatIfPanel : public QWidget {
    Q_OBJECT
public:
    WhatIfPanel(LiveMachine& live, ViewState& view);
    void displayEffect();

Q_SIGNALS:
    void measureRequested(const turboscope::Plan& plan);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makeFoot();
    void fitFoot();
    void display();
    void listChanges();
    void keepChanges();
    void measureLastChange();

    LiveMachine& live_;
    ViewState& view_;
    QPushButton* authenticate_;
    QLabel* notice_;
    KnobControls* controls_;
    QCheckBox* selectedOnly_;
    QLabel* obstacles_;
    QWidget* changesBox_;
    QBoxLayout* changeRows_;
    QPushButton* undoAll_;
    EffectTable* effect_;
    QWidget* actions_;
    QScrollArea* foot_ = nullptr;
    double settledAtEventS_ = missing; ///< The last event's time, once the figures around it can change no more.
    QStringList listed_;
};

} // namespace turboscope
