#pragma once

#include "explain/explain.h"
#include "state/live_machine.h"
#include "state/view_state.h"

#include <QWidget>

class QPushButton;
class QSplitter;
class QTimer;

namespace turboscope {

class CoreViews;
class ExplainBar;
class ExplanationDetails;
class HeadlineFigures;
class LoadBar;
class WhatIfPanel;

class MonitorTab : public QWidget {
    Q_OBJECT
public:
    /// `live` is null for a file or a capture.
    MonitorTab(const Feed& feed, ViewState& view, LiveMachine* live, bool readOnly);

    /// Draws nothing while it cannot be seen.
    void display();
    /// In a narrow window the panel stays folded until its button is pressed.
    void showWhatIf(bool show);
    /// Sets the clock that the explainer judges against, without keeping it.
    void setRatedClock(double mhz);
    /// The one that was set, else the one kept for this CPU, else `missing`.
    [[nodiscard]] double ratedMhz();

    [[nodiscard]] CoreViews& views() const { return *views_; }
    [[nodiscard]] QSplitter& splitter() const { return *splitter_; }
    /// Null for a file or a capture; the panel also in a read-only window.
    [[nodiscard]] LoadBar* loadBar() const { return loadBar_; }
    [[nodiscard]] WhatIfPanel* whatIfPanel() const { return whatIf_; }

Q_SIGNALS:
    void measureRequested(const turboscope::Plan& plan);
    void message(const QString& text);

protected:
    bool event(QEvent* event) override;

private:
    void addControls(bool readOnly);
    QWidget* makeExperimentBanner();
    void arrange();
    void presentSoon();
    void presentSpan();
    void keepRatedClock(double mhz);

    const Feed& feed_;
    ViewState& view_;
    LiveMachine* live_;
    SteadyExplanation explanation_;
    double ratedMhz_ = missing;
    bool ratedClockWasSet_ = false;
    std::string ratedCpu_; ///< The CPU whose kept clock `ratedMhz_` is, unless one was set.
    QSplitter* splitter_;
    HeadlineFigures* headline_;
    ExplainBar* explainBar_;
    ExplanationDetails* details_;
    CoreViews* views_;
    LoadBar* loadBar_ = nullptr;
    WhatIfPanel* whatIf_ = nullptr;
    QPushButton* whatIfButton_ = nullptr;
    bool whatIfWanted_ = true;
    bool narrow_ = false;
    bool detailsOpen_ = false;
    bool exposedOnce_ = false;
    QTimer* spanTimer_;
    QTimer* presentTimer_;
};

} // namespace turboscope
