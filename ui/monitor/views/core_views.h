#pragma once

#include "charts/step_tally.h"
#include "monitor/views/monitor_view.h"

class QHBoxLayout;
class QLabel;
class QPushButton;

namespace turboscope {

class CoreTiles;
class StepBars;

/// The chosen view of the cores, under the buttons that choose a view and select cores.
class CoreViews : public QWidget {
    Q_OBJECT
public:
    explicit CoreViews(const ViewContext& context);

    void display();
    /// The figures over the marked span, or over the time in view. For a long span this takes a while.
    void displaySpan();
    void choose(const ViewDefinition& chosen);
    [[nodiscard]] const ViewDefinition& chosen() const { return *chosen_; }
    /// Adds a button at the right end of the row.
    void addButton(QPushButton* button);

Q_SIGNALS:
    void viewChanged();
    /// More or fewer charts may fit now.
    void resized();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Entry {
        const ViewDefinition* definition;
        QPushButton* button;
        MonitorView* view;
    };

    void addView(const ViewDefinition& definition, const ViewContext& context);
    void addSelectionButtons();
    void arrange();
    void displayTiles();

    const Feed& feed_;
    ViewState& view_;
    const LiveMachine* live_;
    const ViewDefinition* chosen_ = nullptr;
    std::vector<Entry> entries_;
    QHBoxLayout* buttons_;
    QHBoxLayout* views_;
    std::vector<QPushButton*> kindButtons_;
    QWidget* tilesColumn_;
    CoreTiles* tiles_;
    StepBars* steps_;
    QLabel* spanLine_;
    StepTally stepTally_;
};

} // namespace turboscope
