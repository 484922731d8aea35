#pragma once

#include "base/document.h"
#include "state/change_benchmark.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QScrollArea;

namespace turboscope {

class ChangeList;
class DeviceGroup;
class EffectTable;
class FittingLabel;
class KnobControls;

/// The knobs, the changes in force, what they did, and below these the way from a benchmark to keeping them.
class WhatIfPanel : public QWidget {
    Q_OBJECT
public:
    WhatIfPanel(LiveMachine& live, ViewState& view);
    /// Works out before against after again, from the feed's samples.
    void displayEffect();
    [[nodiscard]] DeviceGroup& devices() const { return *devices_; }
    /// The benchmark's verdict for a report, while the panel shows it.
    [[nodiscard]] std::optional<Section> testedEffect() const;

public Q_SLOTS:
    /// Starts at once, with all the changes in force and those that are being made.
    void benchmarkChanges() { benchmark_.start(); }

Q_SIGNALS:
    /// The user wants to see the whole result of the benchmark, which is the last experiment.
    void resultRequested();

private:
    QWidget* makeUnlockRow();
    QLayout* makeFoot();
    [[nodiscard]] const ChangeVerdict* shownVerdict() const;
    void display();
    void displayProgress();
    void revealOutcome();
    void afterLayout(const std::function<void()>& action);

    LiveMachine& live_;
    ViewState& view_;
    ChangeBenchmark benchmark_;
    QPushButton* unlock_;
    QWidget* unlockRow_;
    KnobControls* controls_;
    QCheckBox* selectedOnly_;
    QLabel* notice_;
    DeviceGroup* devices_;
    ChangeList* changes_;
    EffectTable* effect_;
    QWidget* effectBox_;
    EffectTable* verdict_;
    QScrollArea* scroller_;
    QWidget* actions_;
    QPushButton* measure_;
    QPushButton* showResult_;
    QWidget* progressRow_;
    QProgressBar* progress_;
    FittingLabel* progressText_;
    bool revealsEffect_ = false;      ///< A device has been tried, and its effect has yet to be brought into view.
    double settledChangeS_ = missing; ///< The last change's time, once the figures around it can change no more.
};

} // namespace turboscope
