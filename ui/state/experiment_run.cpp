#include "state/experiment_run.h"

#include "experiment/plan/experiment_titles.h"
#include "experiment/plan/plan_summary.h"
#include "experiment/tune/tuning_text.h"
#include "state/qt_text.h"

#include <QDeadlineTimer>
#include <QSemaphore>
#include <QTimer>

namespace turboscope {

ExperimentRun::ExperimentRun(Session& session, LiveFeed& feed, RunningLoads& loads, WhatIf& whatIf)
    : session_(session), feed_(feed), loads_(loads), whatIf_(whatIf) {
    connect(&whatIf, &WhatIf::changed, this, [this] {
        if (!authenticating_ || whatIf_.working()) {
            return;
        }
        authenticating_ = false;
        if (whatIf_.authenticated()) {
            launch();
        } else {
            finish(whatIf_.notice());
        }
    });
}

ExperimentRun::~ExperimentRun() {
    cancel();
    if (thread_.joinable()) {
        thread_.join();
    }
}

void ExperimentRun::start(Result result, ResultFile file) {
    if (running_) {
        return;
    }
    job_.reset();
    result_ = std::move(result);
    file_ = std::move(file);
    savedTo_.clear();
    runningConfiguration_.clear();
    secondsLeft_ = estimateSecondsLeft(result_);
    begin(needsAuthentication(result_, *feed_.timeline().machine));
}

void ExperimentRun::startJob(Job job) {
    if (!running_) {
        const bool needsPrivilege = job.needsPrivilege;
        job_ = std::move(job);
        jobProgressText_ = tr("Starting");
        jobShare_ = 0;
        begin(needsPrivilege);
    }
}

void ExperimentRun::setJobProgress(const QString& text, double share) {
    jobProgressText_ = text;
    jobShare_ = share;
    Q_EMIT progressed();
}

double ExperimentRun::progress() const {
    return job_ ? jobShare_ : shareDone(result_);
}

void ExperimentRun::begin(bool needsPrivilege) {
    running_ = true;
    cancelled_ = false;
    authenticating_ = needsPrivilege && !whatIf_.authenticated();
    Q_EMIT started();
    Q_EMIT progressed();
    if (authenticating_) {
        whatIf_.authenticate();
    } else {
        launch();
    }
}

QString ExperimentRun::progressText() const {
    if (authenticating_) {
        return tr("Waiting for you to unlock");
    }
    if (job_) {
        return jobProgressText_;
    }
    QString text = qs(describeRunsDone(result_));
    if (secondsLeft_ > 0) {
        text += (result_.tuning ? tr(", at most %1 left") : tr(", about %1 left")).arg(qs(roughDuration(secondsLeft_)));
    }
    if (const QString name = qs(printable(runningConfiguration_)); !name.isEmpty()) {
        constexpr qsizetype longestName = 32;
        text += tr("; now %1").arg(name.size() > longestName ? name.left(longestName) + "…" : name);
    }
    return text;
}

void ExperimentRun::launch() {
    Q_EMIT progressed();
    loads_.pause();
    feed_.addEvent(EventKind::Load, job_ ? job_->mark : experimentMark(result_.plan.name));
    feed_.setQuiet(true);
    thread_ = job_ ? std::thread([this] { workOnJob(); }) : std::thread([this, result = result_] { work(result); });
}

void ExperimentRun::showAndWait(const std::function<void()>& show) {
    const auto drawn = std::make_shared<QSemaphore>();
    QMetaObject::invokeMethod(this, [this, show, drawn] {
        show();
        QTimer::singleShot(0, this, [drawn] { drawn->release(); });
    });
    while (!drawn->tryAcquire(1, 100) && !cancelled_) {
    }
}

/// So that the window redraws between two runs, and not during one.
void ExperimentRun::showRunAndWait(const Result& result, double secondsLeft, bool withSamples) {
    showAndWait([this, run = result.runs.back(), plan = result.plan, tuning = result.tuning, secondsLeft, withSamples] {
        result_.plan = plan;
        result_.tuning = tuning;
        result_.runs.push_back(run);
        secondsLeft_ = secondsLeft;
        if (withSamples) {
            feed_.publish();
        }
        Q_EMIT progressed();
        Q_EMIT runEnded();
    });
}

void ExperimentRun::work(Result result) {
    QString failure;
    std::string path;
    std::vector<Update> unshown;
    QDeadlineTimer nextShowing;
    const auto onRun = [&](const Run& /*run*/, double secondsLeft) {
        const bool due = nextShowing.hasExpired();
        if (due) {
            feed_.adopt(std::exchange(unshown, {}));
        }
        showRunAndWait(result, secondsLeft, due);
        if (due) {
            nextShowing.setRemainingTime(500); // Or drawing would take over an experiment of many short runs.
        }
    };
    try {
        auto onTurn = [&, configurations = configurationsOf(result.plan)](ScheduledRun turn) mutable {
            if (result.runs.size() == 1) {
                configurations = configurationsOf(result.plan); // A search picks values from its first run.
            }
            const std::string name = shownConfigurationName(result, configurations[turn.configuration]);
            QMetaObject::invokeMethod(this, [this, name] {
                runningConfiguration_ = name;
                Q_EMIT progressed();
            });
        };
        const auto onNote = [this](const std::string& note) {
            QMetaObject::invokeMethod(this, [this, note] { Q_EMIT noted(sentence(printable(note)) + '.'); });
        };
        const RunEvents events{onNote, [this] { return cancelled_.load(); }, onRun, onTurn,
                               [&](const Update& update) { unshown.push_back(update); }};
        const ResultFile file = prepareResultFile(result.plan, file_, onNote);
        path = file.path;
        runAndSave(session_, result, file, events);
    } catch (const std::exception& error) {
        failure = sentence(error.what());
    }
    feed_.adopt(unshown);
    QMetaObject::invokeMethod(this, [this, path, done = result.tuningDone] {
        result_.tuningDone = done;
        savedTo_ = path;
    });
    endWork(failure);
}

void ExperimentRun::workOnJob() {
    QString failure;
    try {
        if (job_) {
            job_->work();
        }
    } catch (const std::exception& error) {
        failure = sentence(error.what());
    }
    endWork(failure);
}

void ExperimentRun::endWork(const QString& failure) {
    feed_.endAdopting();
    QMetaObject::invokeMethod(this, [this, failure] {
        thread_.join();
        feed_.publish();
        loads_.resume();
        feed_.setQuiet(false);
        whatIf_.refresh();
        finish(failure);
    });
}

void ExperimentRun::finish(const QString& failure) {
    running_ = false;
    Q_EMIT finished(failure);
}

} // namespace turboscope
