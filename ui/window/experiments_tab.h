#pragma once

#include "model/live_machine.h"

#include <QWidget>

class QLabel;
class QListWidget;
class QProgressBar;
class QPushButton;

namespace turboscope {

class PlanForm;
class ResultView;

class ExperimentsTab : public QWidget {
    Q_OBJECT
public:
    /// Without `live`, it only shows results.
    ExperimentsTab(LiveMachine* live, bool readOnly);

    void open(const Plan& plan);
    void runPreset(const std::string& name);
    [[nodiscard]] ResultView& resultView() const { return *result_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeLibrary();
    QWidget* makePlanColumn();
    void follow(ExperimentRun& run);
    [[nodiscard]] Plan checkedPlan() const;
    void estimate();
    void start(bool noiseCheck);
    void resume();
    void listResults();
    void showChosenResults();
    void setRunning(bool running);
    /// Shows what the action throws.
    void attempt(const std::function<void()>& action);

    LiveMachine* live_;
    bool readOnly_;
    ResultView* result_;
    QListWidget* results_;
    PlanForm* form_ = nullptr;
    QLabel* description_;
    QLabel* estimate_;
    QLabel* failure_;
    QWidget* progressRow_;
    QProgressBar* progress_;
    QPushButton* run_;
    QPushButton* cancel_;
    QPushButton* resume_;
    std::vector<QWidget*> idleOnly_; ///< Disabled while an experiment runs.
};

} // namespace turboscope
