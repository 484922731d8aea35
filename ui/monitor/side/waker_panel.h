#pragma once

#include "monitor/views/monitor_view.h"

class QLabel;
class QPushButton;

namespace turboscope {

class BarTable;

/// What wakes the selected CPUs, and how long they sleep.
class WakerPanel : public QWidget {
    Q_OBJECT
public:
    explicit WakerPanel(const ViewContext& context);
    void display();
    /// Wakers are counted only while this page is open.
    void setCounting(bool counting);

private:
    [[nodiscard]] bool showsPresent() const { return live_ != nullptr && view_.showsPresent(); }
    [[nodiscard]] WakersPtr wakersInView(const History& history) const;
    void displayCauses(const Wakers& wakers, double wakeUpsPerS);
    void displaySleeps(const Machine& machine, const CpuWakers& sum);

    const Feed& feed_;
    const ViewState& view_;
    LiveMachine* live_;
    bool counting_ = false;
    double countedFromS_ = 0; ///< What an earlier visit counted is not shown as the present.
    QLabel* title_;
    QPushButton* unlock_;
    QLabel* note_;
    BarTable* causes_;
    BarTable* sleeps_;
};

} // namespace turboscope
