#pragma once

#include "experiment/plan/plan.h"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLineEdit;
class QSpinBox;
class QVBoxLayout;

namespace turboscope {

class FactorEditor;
struct LiveMachine;

/// Edits an experiment. Keys that have no field here keep their values.
class PlanForm : public QWidget {
    Q_OBJECT
public:
    explicit PlanForm(const LiveMachine& live);
    void setPlan(const Plan& plan);
    /// Throws a UsageError where a field cannot be read.
    [[nodiscard]] Plan plan() const;
    /// Lists again the values that the machine offers.
    void refresh();

Q_SIGNALS:
    void edited();

private:
    template <typename Field>
    Field* addField(const QString& label, const char* name, const QString& tip);
    void addFactorRow(const Factor& factor);
    void offerCommandIfTaken();
    void showFieldsInUse();
    /// The list stays in view while the workload is varied, because it also offers a command in its place.
    void showWorkloadAsVaried(bool varied);
    [[nodiscard]] std::string chosenCpus() const;
    void chooseCpus(const std::string& cpus);

    const LiveMachine& live_;
    Plan base_;
    QFormLayout* form_;
    QVBoxLayout* factorColumn_;
    QLineEdit* name_;
    QComboBox* workload_;
    QLineEdit* command_;
    QLineEdit* prepare_;
    QLineEdit* metric_;
    QLineEdit* unit_;
    QComboBox* better_;
    QDoubleSpinBox* timeout_;
    QDoubleSpinBox* seconds_;
    QComboBox* cpus_;
    QSpinBox* runs_;
    QSpinBox* warmUp_;
    QDoubleSpinBox* settle_;
    std::vector<FactorEditor*> factors_;
};

} // namespace turboscope
