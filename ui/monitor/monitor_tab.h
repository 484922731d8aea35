#pragma once

#include "monitor/monitor_model.h"
#include "monitor/side/side_panel.h"

class QBoxLayout;
class QPushButton;
class QTimer;

namespace turboscope {

class LoadBar;
class TileRow;
class VerdictBar;

/// The tiles, the verdict, the chosen view beside the side panel, and under them the loads and the spans.
class MonitorTab : public QWidget {
    Q_OBJECT
public:
    explicit MonitorTab(const ViewContext& context);
    /// Its widgets draw from the model, so they go first.
    ~MonitorTab() override;

    /// Draws nothing while it cannot be seen.
    void display();
    void choose(const ViewDefinition& view);
    [[nodiscard]] const ViewDefinition& chosen() const { return *chosen_; }
    [[nodiscard]] MonitorModel& model() { return model_; }
    [[nodiscard]] SidePanel& sidePanel() const { return *side_; }
    /// Null unless the machine is live.
    [[nodiscard]] LoadBar* loadBar() const { return loadBar_; }
    void showWhatIf(bool show) { side_->showPage(show ? SidePage::WhatIf : SidePage::Programs); }
    /// Sets the clock that the explainer judges against, without saving it.
    void setRatedClock(double mhz);

Q_SIGNALS:
    void measureRequested(const turboscope::Plan& plan);
    void resultRequested();
    void idleSearchRequested();
    void message(const QString& text);

protected:
    bool event(QEvent* event) override;

private:
    struct ViewEntry {
        const ViewDefinition* definition;
        QPushButton* button;
        MonitorView* view;
    };

    QLayout* makeBottomRow();
    void connectParts();
    void connectLiveParts();
    void saveRatedClock(double mhz);
    [[nodiscard]] bool canBeSeen() const;
    void followChosenName();
    void focusPrograms();
    void displayJudgement();

    MonitorModel model_;
    ViewContext context_;
    const ViewDefinition* chosen_ = nullptr;
    std::vector<ViewEntry> views_;
    TileRow* tiles_;
    VerdictBar* verdict_;
    SidePanel* side_;
    LoadBar* loadBar_ = nullptr;
    QPushButton* panelButton_;
    bool exposedOnce_ = false;
    bool viewMoved_ = false;
    QTimer* judgeTimer_;
    QTimer* displayTimer_;
};

} // namespace turboscope
