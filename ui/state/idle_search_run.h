#pragma once

#include "experiment/idle/idle_search.h"
#include "state/live_machine.h"

namespace turboscope {

/// Runs an idle search in an experiment's place, so that all else in the window stands down. The experiment's signals
/// tell of its start, progress and end. The experiment owns it, and so it outlasts the working thread.
class IdleSearchRun : public QObject {
    Q_OBJECT
public:
    explicit IdleSearchRun(LiveMachine& live);

    /// A demo is searched on a twin with the same settings, which runs no programs and whose time costs nothing.
    void start(IdleSearch search);

    /// With the windows so far.
    [[nodiscard]] const IdleSearch& search() const { return search_; }
    /// Empty unless it has ended, and had a window to save.
    [[nodiscard]] const std::string& savedTo() const { return savedTo_; }

Q_SIGNALS:
    /// The next window waits until what this sets off has been drawn.
    void windowEnded();

private:
    void work(IdleSearch search, const std::vector<ChangeInForce>& usersChanges);
    void measure(const Session& session, IdleSearch& search);
    void showProgress(double secondsLeft);

    LiveMachine& live_;
    IdleSearch search_;
    std::string savedTo_;
};

} // namespace turboscope
