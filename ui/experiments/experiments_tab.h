#pragma once

#include "state/background.h"
#include "state/live_machine.h"

#include <QDeadlineTimer>
#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;
class QTabBar;

namespace turboscope {

class IdleSearchPage;
class IdleSearchRun;
class PlanPanel;
class PresetCards;
class ResultList;
class ResultView;
class TunePage;

/// Four pages: to choose and edit an experiment, for the running one and the saved results, and to start each search.
class ExperimentsTab : public QWidget {
    Q_OBJECT
public:
    /// Without `live`, it only shows results.
    explicit ExperimentsTab(LiveMachine* live);

    void open(const Plan& plan);
    void runPreset(const std::string& name);
    /// Shows the experiment that runs, or that ran last.
    void showLastRun();
    /// Shows the page that starts the search for deeper sleep.
    void showIdleSearch();
    [[nodiscard]] ResultView& resultView() const { return *result_; }

Q_SIGNALS:
    /// A search's winner has been put in force.
    void winnerTried();
    /// These saved results are check-ups, and the user wants to see them.
    void checkupsRequested(const turboscope::Strings& paths);

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum Page { PlanPage, ResultsPage, SearchPage, IdlePage };

    void fillPlanPage();
    void follow(ExperimentRun& run);
    void refresh();
    void fillSearchPage();
    void fillIdlePage();
    void showIdleSearchSoFar();
    void offerWinners();
    void loadPlan();
    void savePlan();
    void start(bool noiseCheck);
    void resume();
    /// Whether the user has seen the lines that a file's experiment would run, and lets them run.
    bool mayRunLinesOf(const Plan& plan);
    /// Whether the experiment or the idle search that ran last has measured anything.
    [[nodiscard]] bool lastRunHasFigures() const;
    [[nodiscard]] std::string lastRunsPath() const;
    void showRunSoFar();
    void showEndOfRun(const QString& failure);
    void showFailure(const QString& text);
    void showChosenResults();
    void setRunning(bool running);
    /// The pages are disabled while an experiment is prepared or runs.
    void setIdle(bool idle);
    /// Shows what the action throws.
    void attempt(const std::function<void()>& action);
    /// Calls `work` off the window's thread, with the pages disabled, and then `done` with what it returns.
    template <typename Work, typename Done>
    void prepare(Work work, Done done);

    LiveMachine* live_;
    QTabBar* pageBar_;
    QWidget* planPage_;
    PresetCards* cards_ = nullptr;
    PlanPanel* panel_ = nullptr;
    QWidget* searchPage_;
    TunePage* tune_ = nullptr;
    QWidget* idlePage_;
    IdleSearchPage* idle_ = nullptr;
    IdleSearchRun* idleRun_ = nullptr;
    ResultView* result_;
    ResultList* results_;
    QLabel* failure_;
    QLabel* notes_;
    QWidget* progressRow_;
    QProgressBar* progress_;
    QLabel* progressText_;
    QPushButton* cancel_;
    int startedFromPage_ = PlanPage;
    bool planIsFromFile_ = false;
    bool resultsListed_ = false;
    Strings allowedLines_;
    QDeadlineTimer nextDrawing_;
    Background preparing_;
    Background reading_; ///< The results that are chosen in the list.
};

} // namespace turboscope
