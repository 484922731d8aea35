#pragma once

#include "charts/chart_data.h"
#include "charts/step_tally.h"
#include "state/live_machine.h"
#include "state/view_state.h"

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QPushButton;

namespace turboscope {

class ChartStack;
class CoreTiles;
class FigureTable;
class StepBars;
class WakerPanel;

enum class CoreView { Lanes, Lines, Table, Wakers };
inline constexpr EnumNames<CoreView, 4> coreViewNames{{"lanes", "lines", "table", "wakers"}};

/// The cores as lanes, as lines, as a table or by their wakers, under the buttons that choose the view and select
/// cores.
class CoreViews : public QWidget {
    Q_OBJECT
public:
    /// `loads` is null for a file or a capture.
    CoreViews(const Feed& feed, ViewState& view, const RunningLoads* loads);

    void display();
    /// The figures over the marked span, or over the time in view. For a long span this takes a while.
    void presentSpan();
    void choose(CoreView chosen);
    [[nodiscard]] CoreView chosen() const { return chosen_; }
    void selectOnePerCore();
    [[nodiscard]] ChartStack& charts() const { return *charts_; }
    [[nodiscard]] WakerPanel& wakers() const { return *wakers_; }
    /// Adds a button at the right end of the row.
    void addButton(QPushButton* button);

Q_SIGNALS:
    void viewChanged();
    /// More or fewer charts may fit now.
    void resized();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void addViewButtons();
    void addSelectionButtons();
    void arrange();
    void presentTiles();

    const Feed& feed_;
    ViewState& view_;
    const RunningLoads* loads_;
    CoreView chosen_ = CoreView::Lanes;
    QHBoxLayout* buttons_;
    std::array<QPushButton*, 4> viewButtons_{};
    std::vector<QPushButton*> kindButtons_;
    QWidget* tilesColumn_;
    CoreTiles* tiles_;
    StepBars* steps_;
    ChartStack* charts_;
    FigureTable* table_;
    WakerPanel* wakers_;
    QLabel* spanLine_;
    StepTally stepTally_;
};

} // namespace turboscope
