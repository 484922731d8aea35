#pragma once

#include "state/live_machine.h"
#include "style/card.h"

class QLabel;
class QPushButton;

namespace turboscope {

class PlanForm;

/// The experiment that is open: its form, what it comes to on this machine, and the buttons that run, load and save it.
class PlanPanel : public Card {
    Q_OBJECT
public:
    explicit PlanPanel(const LiveMachine& live);

    void open(const Plan& plan);
    /// Throws a UsageError if a field cannot be read.
    [[nodiscard]] Plan plan() const;
    /// Follows a change of the machine or its knobs.
    void refresh();

Q_SIGNALS:
    void runRequested(bool noiseCheck);
    void loadRequested();
    void saveRequested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void estimate();
    void orderFocus();

    const LiveMachine& live_;
    QLabel* description_;
    PlanForm* form_;
    QLabel* estimate_;
    QPushButton* run_;
    QPushButton* noise_;
};

} // namespace turboscope
