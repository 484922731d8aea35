#pragma once

#include "monitor/views/monitor_view.h"

class QLabel;
class QPushButton;

namespace turboscope {

class BarTable;
class FittingLabel;

/// What wakes the selected CPUs, and how long they sleep.
class WakerPanel : public MonitorView {
    Q_OBJECT
public:
    explicit WakerPanel(const ViewContext& context);
    void displaySpan() override;
    /// Wakers are counted only while this view is chosen.
    void setChosen(bool chosen) override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] bool showsPresent() const { return live_ != nullptr && view_.following() && !view_.marked(); }
    [[nodiscard]] WakersPtr wakersInView(const History& history) const;
    void displayCauses(const Wakers& wakers, CpuWakers sum);
    void displaySleeps(const Machine& machine, const CpuWakers& sum);

    const Feed& feed_;
    const ViewState& view_;
    LiveMachine* live_;
    double countedFromS_ = 0; ///< What an earlier visit counted is not shown as the present.
    FittingLabel* title_;
    QPushButton* authenticate_;
    QLabel* note_;
    BarTable* causes_;
    BarTable* sleeps_;
};

} // namespace turboscope
