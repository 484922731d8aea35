#pragma once

#include "experiment/run/driver.h"
#include "state/running_loads.h"
#include "state/what_if.h"

namespace turboscope {

/// Runs one experiment at a time on a thread of its own. Meanwhile the test loads pause, and the feed takes no samples
/// but gets those of the experiment, between two runs.
class ExperimentRun : public QObject {
    Q_OBJECT
public:
    ExperimentRun(Session& session, LiveFeed& feed, RunningLoads& loads, WhatIf& whatIf);
    ~ExperimentRun() override;

    /// Starts a new result, or goes on with an incomplete one in its file. Authenticates first if need be.
    void start(Result result, ResultFile file = {});
    void cancel() { cancelled_ = true; }

    [[nodiscard]] bool running() const { return running_; }
    [[nodiscard]] const Result& result() const { return result_; }
    /// Empty until it has ended.
    [[nodiscard]] const std::string& resultPath() const { return savedTo_; }
    /// "10 of 300 runs, about 4 min left; now C2".
    [[nodiscard]] QString progressText() const;

Q_SIGNALS:
    void started();
    /// progressText() has changed: at the start, after authenticating, and around each run.
    void progressed();
    /// result() has another run, and the feed may have more samples. The next one waits until what this sets off has
    /// been drawn.
    void runEnded();
    /// Something that the user should be told, as a sentence.
    void noted(const QString& note);
    /// `failure` is empty if it was completed or cancelled.
    void finished(const QString& failure);

private:
    void launch();
    void work(Result result);
    void showRunAndWait(const Result& result, double secondsLeft, bool withSamples);
    void finish(const QString& failure);

    Session& session_;
    LiveFeed& feed_;
    RunningLoads& loads_;
    WhatIf& whatIf_;
    Result result_;
    ResultFile file_;
    std::string savedTo_;
    std::string runningConfiguration_;
    double secondsLeft_ = missing;
    bool running_ = false;
    bool authenticating_ = false;
    std::atomic<bool> cancelled_ = false;
    std::thread thread_;
};

} // namespace turboscope
