#include "state/experiment_run.h"

#include "base/quantities.h"
#include "experiment/plan/plan_summary.h"
#include "experiment/results/measured_ladder.h"
#include "experiment/tune/tuning_text.h"
#include "state/qt_text.h"

#include <QSemaphore>
#include <QTimer>

namespace turboscope {

ExperimentRun::ExperimentRun(Session& session, LiveFeed& feed, RunningLoads& loads, WhatIf& whatIf)
    : session_(session), feed_(feed), loads_(loads), whatIf_(whatIf) {
    connect(&whatIf, &WhatIf::changed, this, [this] {
        if (authenticating_ && !whatIf_.working()) {
            authenticating_ = false;
            whatIf_.authenticated() ? launch() : finish(whatIf_.notice());
        }
    });
}

ExperimentRun::~ExperimentRun() {
    cancel();
    if (thread_.joinable()) {
        thread_.join();
    }
}

void ExperimentRun::start(Result result, std::string path, IfExists ifExists) {
    if (std::exchange(running_, true)) {
        return;
    }
    result_ = std::move(result);
    path_ = std::move(path);
    ifExists_ = ifExists;
    cancelled_ = false;
    runningConfiguration_.clear();
    secondsLeft_ = (result_.tuning ? result_.tuning->budgetS : estimateSeconds(result_.plan)) * (1 - shareDone());
    authenticating_ = session_.needsAuthentication(result_) && !whatIf_.authenticated();
    Q_EMIT started();
    Q_EMIT progressed();
    authenticating_ ? whatIf_.authenticate() : launch();
}

double ExperimentRun::shareDone() const {
    if (!result_.tuning) {
        return static_cast<double>(result_.runsDone()) / static_cast<double>(result_.runsPlanned());
    }
    double spentS = 0;
    for (const Run& run : result_.runs) {
        spentS += knownOr(run.elapsedS, 0);
    }
    return std::min(spentS / result_.tuning->budgetS, 1.0);
}

QString ExperimentRun::progressText() const {
    if (authenticating_) {
        return tr("Waiting for permission to change settings");
    }
    const QString runs = result_.tuning ? qs(countOf(result_.runsDone(), "run"))
                                        : tr("%1 of %2 runs").arg(result_.runsDone()).arg(result_.runsPlanned());
    const QString progress = secondsLeft_ > 0 ? (result_.tuning ? tr("%1, at most %2 left") : tr("%1, about %2 left"))
                                                    .arg(runs, qs(roughDuration(secondsLeft_)))
                                              : runs;
    constexpr qsizetype longestName = 32;
    const QString configuration = qs(printable(runningConfiguration_));
    return configuration.isEmpty()
               ? progress
               : tr("%1; now %2")
                     .arg(progress,
                          configuration.size() > longestName ? configuration.left(longestName) + "…" : configuration);
}

void ExperimentRun::launch() {
    Q_EMIT progressed();
    loads_.stop(CpuScope::all());
    feed_.addEvent(EventKind::Load, "experiment " + result_.plan.name);
    feed_.setQuiet(true);
    thread_ = std::thread([this, result = result_] { work(result); });
}

void ExperimentRun::work(Result result) {
    QString failure;
    try {
        ResultWriter writer(path_, ifExists_, result);
        const auto onRun = [&](const Run& run, double secondsLeft) {
            writer.add(run);
            const auto drawn = std::make_shared<QSemaphore>();
            QMetaObject::invokeMethod(this, [this, run, secondsLeft, drawn] {
                result_.runs.push_back(run);
                secondsLeft_ = secondsLeft;
                Q_EMIT progressed();
                Q_EMIT runEnded();
                QTimer::singleShot(0, this, [drawn] { drawn->release(); });
            });
            // The window redraws now, between two runs and not during one.
            while (!drawn->tryAcquire(1, 100) && !cancelled_) {
            }
        };
        const auto onTurn = [&, configurations = configurationsOf(result.plan)](ScheduledRun turn) {
            QMetaObject::invokeMethod(
                this, [this, name = shownConfigurationName(result, configurations[turn.configuration])] {
                    runningConfiguration_ = name;
                    Q_EMIT progressed();
                });
        };
        const auto control = session_.control();
        runToEnd({session_.os(), session_.samplerOptions(), control.get(), [this] { return cancelled_.load(); }, onRun,
                  onTurn},
                 result);
        if (result.tuningDone) {
            writer.markTuningDone(*result.tuningDone);
        }
        rememberLadder(result);
    } catch (const std::exception& error) {
        failure = sentence(error.what());
    }
    QMetaObject::invokeMethod(this, [this, failure, done = result.tuningDone] {
        thread_.join();
        result_.tuningDone = done;
        feed_.reconfigure();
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
