#pragma once

#include "experiment/checkup/run/checkup_run.h"
#include "state/live_machine.h"

namespace turboscope {

/// Runs a check-up in an experiment's place, so that all else in the window stands down. The experiment owns it, and so
/// it outlasts the working thread.
class CheckupJob : public QObject {
    Q_OBJECT
public:
    explicit CheckupJob(LiveMachine& live);

    /// Why none can start now, as a sentence. Empty if one can.
    [[nodiscard]] QString obstacle() const;
    /// A demo is checked on an idle twin with the same settings, whose time costs nothing. Throws the obstacle.
    void start(const CheckupRequest& request, bool unlockFirst);
    /// Leaves an experiment alone.
    void stop();

    [[nodiscard]] bool running() const { return live_.experiment.checksUp(); }
    /// With the parts so far. It has no machine until the first progress.
    [[nodiscard]] const Checkup& checkup() const { return checkup_; }
    [[nodiscard]] bool hasMeasured() const;
    [[nodiscard]] const CheckupProgress& progress() const { return progress_; }
    /// "about 2 min left".
    [[nodiscard]] QString timeLeftText() const;
    /// Empty unless it has ended, and had a part to save.
    [[nodiscard]] const std::string& savedTo() const { return savedTo_; }

Q_SIGNALS:
    /// Before a quiet part and before the heat, and otherwise at most once a second. A new part waits until what this
    /// sets off has been drawn.
    void progressed();
    /// `failure` is empty if it was completed or stopped.
    void finished(const QString& failure);

private:
    void work(const CheckupRequest& request, const std::vector<ChangeInForce>& usersChanges);
    void measure(const Session& session, const CheckupRequest& request);
    void show(const Checkup& checkup, const CheckupProgress& progress);

    LiveMachine& live_;
    Checkup checkup_;
    CheckupProgress progress_;
    std::string savedTo_;
};

} // namespace turboscope
