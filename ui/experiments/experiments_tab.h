#pragma once

#include "state/live_machine.h"

#include <QDeadlineTimer>
#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;
class QTabBar;

namespace turboscope {

class PlanPanel;
class PresetCards;
class ResultList;
class ResultView;
class TunePage;

/// Three pages: to choose and edit an experiment, for the running one and the kept results, and to start a search.
class ExperimentsTab : public QWidget {
    Q_OBJECT
public:
    /// Without `live`, it only shows results.
    ExperimentsTab(LiveMachine* live, bool readOnly);

    void open(const Plan& plan);
    void runPreset(const std::string& name);
    [[nodiscard]] ResultView& resultView() const { return *result_; }

Q_SIGNALS:
    /// A search's winner has been put in force.
    void winnerTried();

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum Page { EnvironmentPage, ResultsPage, SearchPage };

    void fillEnvironmentPage();
    QWidget* makeResultsPage();
    void follow(ExperimentRun& run);
    void refresh();
    void fillSearchPage();
    void offerWinners();
    void loadPlan();
    void savePlan();
    void start(bool noiseCheck);
    void resume();
    /// Whether the user has seen the lines that a file's experiment would run, and lets them run.
    bool mayRunLinesOf(const Plan& plan);
    void showRunSoFar();
    void showFailure(const QString& text);
    void showChosenResults();
    void setRunning(bool running);
    /// Shows what the action throws.
    void attempt(const std::function<void()>& action);

    LiveMachine* live_;
    bool readOnly_;
    QTabBar* pageBar_;
    QWidget* environmentPage_ = nullptr;
    PresetCards* cards_ = nullptr;
    PlanPanel* panel_ = nullptr;
    QWidget* searchPage_ = nullptr;
    TunePage* tune_ = nullptr;
    ResultView* result_;
    ResultList* results_;
    QLabel* failure_;
    QWidget* progressRow_;
    QProgressBar* progress_;
    QLabel* progressText_;
    QPushButton* cancel_;
    bool planIsFromFile_ = false;
    Strings allowedLines_;
    QDeadlineTimer nextDrawing_;
    std::vector<QWidget*> idleOnly_; ///< Disabled while an experiment runs.
};

} // namespace turboscope
