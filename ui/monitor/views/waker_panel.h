#pragma once

#include "state/view_state.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace turboscope {

class BarTable;
class FittingLabel;

/// What wakes the selected CPUs, and how long they sleep.
class WakerPanel : public QWidget {
    Q_OBJECT
public:
    WakerPanel(const ViewState& view, bool live);
    void display(const Timeline& timeline);
    /// Counting starts again, so what was counted before this moment is no longer shown as the present.
    void countAnew(const Timeline& timeline);
    void offerAuthentication(bool offer) { authenticationOffered_ = offer; }

Q_SIGNALS:
    void authenticationRequested();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] WakersPtr wakersInView(const History& history) const;
    void presentCauses(const Wakers& wakers, CpuWakers sum);
    void presentSleeps(const Machine& machine, const CpuWakers& sum);

    const ViewState& view_;
    bool live_;
    bool authenticationOffered_ = false;
    double countedFromS_ = 0;
    FittingLabel* title_;
    QPushButton* authenticate_;
    QLabel* note_;
    BarTable* causes_;
    BarTable* sleeps_;
};

} // namespace turboscope
