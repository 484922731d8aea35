#include "state/checkup_job.h"

#include "experiment/checkup/output/checkup_driver.h"
#include "experiment/checkup/output/checkup_file.h"
#include "experiment/checkup/verdict/checkup_verdict.h"
#include "experiment/plan/plan_summary.h"
#include "state/demo_twin.h"
#include "state/qt_text.h"

#include <QDeadlineTimer>
#include <QScopeGuard>

namespace turboscope {

CheckupJob::CheckupJob(LiveMachine& live) : QObject(&live.experiment), live_(live) {
    connect(&live.experiment, &ExperimentRun::finished, this, [this](const QString& failure) {
        if (live_.experiment.kind() == RunKind::Checkup) {
            Q_EMIT finished(live_.whatIf.titled(failure));
        }
    });
}

QString CheckupJob::obstacle() const {
    if (live_.experiment.running()) {
        return running() ? tr("A check-up is running already.")
                         : tr("An experiment or a search is running, and each would spoil the other's figures.");
    }
    if (!live_.loads.empty()) {
        return tr("A test load is running, and would take clock and power from what is measured.");
    }
    return live_.whatIf.working() ? tr("The check-up can start once the password and any change are through.")
                                  : QString();
}

void CheckupJob::start(const CheckupRequest& request, bool unlockFirst) {
    if (const QString reason = obstacle(); !reason.isEmpty()) {
        throw Error("{}", reason.toStdString());
    }
    checkup_ = {};
    progress_ = {};
    savedTo_.clear();
    live_.experiment.startJob({.kind = RunKind::Checkup,
                               .mark = std::string(checkupTitle),
                               .work = [this, request, changes = live_.whatIf.changes()] { work(request, changes); },
                               .needsPrivilege = unlockFirst});
}

void CheckupJob::stop() {
    if (running()) {
        live_.experiment.cancel();
    }
}

bool CheckupJob::hasMeasured() const {
    return std::ranges::any_of(allParts, [this](Part part) { return checkup_.has(part); });
}

QString CheckupJob::timeLeftText() const {
    return (checkup_.demo.empty() ? tr("about %1 left") : tr("%1 of simulated time left"))
        .arg(qs(roughDuration(progress_.secondsLeft)));
}

void CheckupJob::work(const CheckupRequest& request, const std::vector<ChangeInForce>& usersChanges) {
    // The sampler ends its last sample, and the Monitor draws its mark, before anything is measured.
    live_.feed.onMonitorThread([](Monitor& /*monitor*/) {});
    live_.experiment.showAndWait([this] { live_.feed.publish(); });
    if (live_.session.demo().empty()) {
        measure(live_.session, request);
        return;
    }
    const Session twin(choiceForCheckup({.demo = live_.session.demo(), .readOnly = live_.session.readOnly()}));
    repeatChangesOn(twin, usersChanges);
    measure(twin, request);
}

void CheckupJob::measure(const Session& session, const CheckupRequest& request) {
    ExperimentRun& run = live_.experiment;
    Checkup checkup = beginCheckup(session, request);
    const ResultFile file = prepareCheckupFile({}, [&](const std::string& note) {
        run.showAndWait([&run, note] { Q_EMIT run.noted(sentence(printable(note)) + '.'); });
    });
    const auto handOver = qScopeGuard([&] {
        QMetaObject::invokeMethod(this, [this, checkup, path = file.path] {
            checkup_ = checkup;
            savedTo_ = hasMeasured() ? path : "";
        });
    });
    std::optional<Part> shownPart;
    bool warned = false;
    QDeadlineTimer nextShowing;
    const auto onProgress = [&](const CheckupProgress& progress) {
        // A little under a second, or progress that comes each second would be shown only every other time.
        constexpr int spacingMs = 950;
        const bool warns = known(progress.heatInS) && !std::exchange(warned, true);
        if (!progress.quiet && !warns && !nextShowing.hasExpired()) {
            return;
        }
        nextShowing.setRemainingTime(spacingMs);
        const auto showIt = [this, checkup, progress] { show(checkup, progress); };
        if (std::exchange(shownPart, progress.part) != progress.part || progress.quiet || warns) {
            run.showAndWait(showIt);
        } else { // Waiting would delay the part's next sample.
            QMetaObject::invokeMethod(this, showIt);
        }
    };
    runAndSave(session, checkup, file, {.cancelled = [&run] { return run.cancelled(); }, .onProgress = onProgress});
}

void CheckupJob::show(const Checkup& checkup, const CheckupProgress& progress) {
    checkup_ = checkup;
    progress_ = progress;
    live_.experiment.setJobProgress(qs(titleOf(progress.part)) + ", " + timeLeftText(), progress.doneShare);
    Q_EMIT progressed();
}

} // namespace turboscope
