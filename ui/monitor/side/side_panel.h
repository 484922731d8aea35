#pragma once

#include "monitor/views/monitor_view.h"

class QTabBar;

namespace turboscope {

class Card;
class ChipMap;
class IncidentList;
class ProgramPanel;
class SpanFacts;
class WakerPanel;
class WhatIfPanel;
class WhyPanel;

/// The column beside the charts: the chip map over the pages, or in their place "Why?".
class SidePanel : public QWidget {
    Q_OBJECT
public:
    explicit SidePanel(const ViewContext& context);

    void display();
    void displaySpan();
    void setOpen(bool open);
    void showPage(SidePage page);
    /// Shows the page of knobs, where a risk is stated and the effect is seen.
    void tryDevice(const DeviceGate& gate);
    /// Closing it returns to what was there before.
    void showWhy(bool show);
    [[nodiscard]] bool isOpen() const { return open_ || why_; }
    [[nodiscard]] bool shows(SidePage page) const;
    [[nodiscard]] bool showsWhy() const { return why_; }
    [[nodiscard]] IncidentList& incidents() const { return *incidents_; }
    /// Null where no setting can be changed.
    [[nodiscard]] const WhatIfPanel* whatIf() const { return whatIf_; }

Q_SIGNALS:
    void arranged();
    void ratedClockEntered(double mhz);
    void resultRequested();
    void idleSearchRequested();
    void timingRequested(const turboscope::Plan& plan);
    void message(const QString& text);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();
    void followWhatIf();
    void followPinning();

    ViewContext context_;
    bool open_ = true;
    bool why_ = false;
    QString toldNotice_;
    QString toldPinNotice_;
    ChipMap* chip_;
    Card* pages_;
    QTabBar* tabs_;
    ProgramPanel* programs_;
    IncidentList* incidents_;
    SpanFacts* facts_;
    WakerPanel* wakers_;
    WhatIfPanel* whatIf_ = nullptr;
    WhyPanel* whyPanel_ = nullptr; ///< Made when it is first opened.
};

} // namespace turboscope
