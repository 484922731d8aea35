#pragma once

#include "experiment/run/driver.h"
#include "state/running_loads.h"
#include "state/what_if.h"

namespace turboscope {

enum class RunKind { Experiment, IdleSearch, Checkup };

/// Runs one experiment at a time on a thread of its own. Meanwhile the test loads pause, and the feed takes no samples
/// but gets those of the experiment, between two runs.
class ExperimentRun : public QObject {
    Q_OBJECT
public:
    /// Other work that needs the machine to itself. It takes an experiment's place.
    struct Job {
        RunKind kind = RunKind::IdleSearch;
        std::string mark;           ///< For its start on the timeline.
        std::function<void()> work; ///< Runs on the experiment's thread. What it throws is the failure.
        bool needsPrivilege = true;
    };

    ExperimentRun(Session& session, LiveFeed& feed, RunningLoads& loads, WhatIf& whatIf);
    ~ExperimentRun() override;

    /// Starts a new result, or goes on with an incomplete one in its file. Authenticates first if need be.
    void start(Result result, ResultFile file = {});
    void startJob(Job job);
    void setJobProgress(const QString& text, double share);
    /// For the working thread: calls `show` on the window's, and waits until what that sets off has been drawn.
    void showAndWait(const std::function<void()>& show);
    void cancel() { cancelled_ = true; }

    [[nodiscard]] bool cancelled() const { return cancelled_; }
    /// Of what runs, or ran last. Only an experiment has a result().
    [[nodiscard]] RunKind kind() const { return job_ ? job_->kind : RunKind::Experiment; }
    [[nodiscard]] bool running() const { return running_; }
    [[nodiscard]] bool checksUp() const { return running_ && kind() == RunKind::Checkup; }
    [[nodiscard]] const Result& result() const { return result_; }
    /// Empty until it has ended.
    [[nodiscard]] const std::string& resultPath() const { return savedTo_; }
    /// "10 of 300 runs, about 4 min left; now C2".
    [[nodiscard]] QString progressText() const;
    /// From 0 to 1.
    [[nodiscard]] double progress() const;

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
    void begin(bool needsPrivilege);
    void launch();
    void workOnJob();
    void endWork(const QString& failure);
    void work(Result result);
    void showRunAndWait(const Result& result, double secondsLeft, bool withSamples);
    void finish(const QString& failure);

    Session& session_;
    LiveFeed& feed_;
    RunningLoads& loads_;
    WhatIf& whatIf_;
    Result result_;
    ResultFile file_;
    std::optional<Job> job_;
    QString jobProgressText_;
    double jobShare_ = 0;
    std::string savedTo_;
    std::string runningConfiguration_;
    double secondsLeft_ = missing;
    bool running_ = false;
    bool authenticating_ = false;
    std::atomic<bool> cancelled_ = false;
    std::thread thread_;
};

} // namespace turboscope
