#pragma once

#include "explain/episode_log.h"
#include "monitor/views/monitor_view.h"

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
    explicit MonitorTab(const ViewContext& context);

    /// Draws nothing while it cannot be seen.
    void display();
    [[nodiscard]] CoreViews& views() const { return *views_; }
    [[nodiscard]] ExplainBar& explainBar() const { return *explainBar_; }
    /// Divides the width between the views and the what-if panel.
    [[nodiscard]] QSplitter& splitter() const { return *splitter_; }
    /// On a live machine, does what the workload's button does.
    void startWorkload(const std::string& name);
    /// In a narrow window the panel stays folded until its button is pressed.
    void showWhatIf(bool show);
    /// Sets the clock that the explainer judges against, without saving it.
    void setRatedClock(double mhz);
    /// The one that was set, else the one saved for this CPU, else `missing`.
    [[nodiscard]] double ratedMhz();
    /// Its sentences may name tasks that the timeline no longer has.
    void forgetEpisodes() { episodes_ = EpisodeLog(); }
    [[nodiscard]] const EpisodeLog& episodes() const { return episodes_; }

Q_SIGNALS:
    void measureRequested(const turboscope::Plan& plan);
    void resultRequested();
    void message(const QString& text);

protected:
    bool event(QEvent* event) override;

private:
    void addWhatIfPanel();
    QWidget* makeExperimentBanner();
    void arrange();
    void followEpisodes();
    void displaySpan();
    void displayPresent();
    void displayPast();
    void saveRatedClock(double mhz);

    const Feed& feed_;
    ViewState& view_;
    LiveMachine* live_;
    SteadyExplanation explanation_;
    EpisodeLog episodes_;
    double ratedMhz_ = missing;
    bool ratedClockWasSet_ = false;
    std::string ratedCpu_; ///< The CPU whose saved clock `ratedMhz_` is, unless one was set.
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
    QTimer* displayTimer_;
};

} // namespace turboscope
