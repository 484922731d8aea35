#pragma once

#include "experiment/plan/plan_summary.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLineEdit;

namespace turboscope {

struct LiveMachine;

/// Edits one factor: what to vary, a check box for each value that this machine offers, and a field for other values.
class FactorEditor : public QWidget {
    Q_OBJECT
public:
    FactorEditor(const LiveMachine& live, Factor factor);

    /// Until a box is changed, values such as @all stay as they are, so that a saved file suits other machines too.
    [[nodiscard]] Factor factor() const;
    /// Lists the values again, for a plan that runs on `cpus`.
    void refresh(const std::string& cpus);

Q_SIGNALS:
    void edited();

private:
    [[nodiscard]] std::string chosenName() const;
    void startOver(Factor factor);
    void showChoices(std::vector<FactorChoice> choices);

    const LiveMachine& live_;
    std::vector<Factor> usual_;
    Factor given_;
    std::string cpus_ = "all";
    std::vector<FactorChoice> choices_;
    bool boxesChanged_ = false;
    QComboBox* name_;
    QWidget* boxArea_;
    QGridLayout* grid_;
    std::vector<QCheckBox*> boxes_;
    QLineEdit* typed_;
};

} // namespace turboscope
