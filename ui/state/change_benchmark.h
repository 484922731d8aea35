#pragma once

#include "experiment/compare/change_verdict.h"
#include "state/live_machine.h"
#include "state/view_state.h"

namespace turboscope {

/// Tests all the changes in force against the settings as they were found, and holds the verdict.
class ChangeBenchmark : public QObject {
    Q_OBJECT
public:
    ChangeBenchmark(LiveMachine& live, const ViewState& view);

    /// Waits for changes that are still being made. Does nothing if there is then none, or if an experiment runs.
    void start();
    void cancel();

    /// Those that differ from what was found.
    [[nodiscard]] std::vector<Change> changes() const;
    /// From start() to the end.
    [[nodiscard]] bool running() const { return stage_ != Stage::Idle; }
    /// Null unless the last experiment was a whole benchmark of just the changes that are now in force.
    [[nodiscard]] const ChangeVerdict* verdict() const;
    /// Why the last benchmark of these changes has no verdict. May be empty.
    [[nodiscard]] QString failure() const { return tested_ == changes() ? failure_ : QString(); }

Q_SIGNALS:
    void changed();
    void ended();

private:
    enum class Stage { Idle, AwaitingChanges, Preparing, Running };

    void prepareWhenChangesAreMade();
    void end(const QString& failure);

    LiveMachine& live_;
    const ViewState& view_;
    Stage stage_ = Stage::Idle;
    std::vector<Change> tested_;
    std::optional<ChangeVerdict> verdict_;
    QString failure_;
    Background preparing_;
};

} // namespace turboscope
