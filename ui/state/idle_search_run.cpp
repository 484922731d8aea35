#include "state/idle_search_run.h"

#include "base/quantities.h"
#include "experiment/idle/idle_driver.h"
#include "experiment/plan/experiment_titles.h"
#include "experiment/plan/plan_summary.h"
#include "state/demo_twin.h"
#include "state/qt_text.h"

#include <QScopeGuard>

namespace turboscope {

IdleSearchRun::IdleSearchRun(LiveMachine& live) : QObject(&live.experiment), live_(live) {}

void IdleSearchRun::start(IdleSearch search) {
    if (live_.experiment.running()) {
        return;
    }
    search_ = std::move(search);
    if (!search_.demo.empty()) {
        search_.request.seed = 1; // A demo is the same each time.
    }
    savedTo_.clear();
    live_.experiment.startJob(
        {RunKind::IdleSearch, experimentMark(std::string(idleSearchName)),
         [this, planned = search_, changes = live_.whatIf.changes()] { work(planned, changes); }});
    showProgress(search_.expectedS());
}

void IdleSearchRun::showProgress(double secondsLeft) {
    QString text = qs(countOf(search_.windows.size(), "idle measurement"));
    if (search_.machine->simulated()) {
        text += tr(" in simulated time");
    } else if (secondsLeft > 0) {
        text += tr(", about %1 left").arg(qs(roughDuration(secondsLeft)));
    }
    const double spentS = search_.spentS();
    live_.experiment.setJobProgress(text, spentS > 0 ? spentS / (spentS + secondsLeft) : 0);
}

void IdleSearchRun::work(IdleSearch search, const std::vector<ChangeInForce>& usersChanges) {
    if (search.demo.empty()) {
        measure(live_.session, search);
        return;
    }
    const Session twin({.demo = search.demo, .demoClock = SimulatorClock::Fake, .demoDay = DemoDay::Quiet});
    repeatChangesOn(twin, usersChanges);
    measure(twin, search);
}

void IdleSearchRun::measure(const Session& session, IdleSearch& search) {
    ExperimentRun& run = live_.experiment;
    // The search's own notes are in its result, and drawing one as it comes could fall into a window.
    const ResultFile file = prepareIdleFile({}, [&](const std::string& note) {
        run.showAndWait([&run, note] { Q_EMIT run.noted(sentence(printable(note)) + '.'); });
    });
    const auto onWindow = [&](const IdleWindow& /*window*/, double secondsLeft) {
        run.showAndWait([this, search, secondsLeft] {
            search_ = search;
            showProgress(secondsLeft);
            Q_EMIT windowEnded();
        });
    };
    const auto handOver = qScopeGuard([&] {
        QMetaObject::invokeMethod(this, [this, search, path = file.path] {
            search_ = search;
            savedTo_ = search.windows.empty() ? "" : path;
        });
    });
    runAndSave(session, search, file, {.cancelled = [&run] { return run.cancelled(); }, .onWindow = onWindow});
}

} // namespace turboscope
