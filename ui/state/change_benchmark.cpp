#include "state/change_benchmark.h"

#include "experiment/run/what_if.h"
#include "state/qt_text.h"

namespace turboscope {

ChangeBenchmark::ChangeBenchmark(LiveMachine& live, const ViewState& view) : live_(live), view_(view) {
    connect(&live.whatIf, &WhatIf::changed, this, &ChangeBenchmark::prepareWhenChangesAreMade);
    connect(&live.experiment, &ExperimentRun::started, this, [this] {
        verdict_.reset();
        failure_.clear();
        if (stage_ != Stage::Running) { // Another experiment has come first.
            preparing_.cancel();
            stage_ = Stage::Idle;
        }
        Q_EMIT changed();
    });
    connect(&live.experiment, &ExperimentRun::finished, this, [this](const QString& failure) {
        if (stage_ != Stage::Running) {
            return;
        }
        if (failure.isEmpty() && live_.experiment.result().complete()) {
            verdict_ = verdictOnChanges(live_.experiment.result());
        }
        end(failure);
    });
}

std::vector<Change> ChangeBenchmark::changes() const {
    return mapped(changesThatDiffer(live_.whatIf.changes()), &ChangeInForce::change);
}

const ChangeVerdict* ChangeBenchmark::verdict() const {
    return verdict_ && tested_ == changes() ? &*verdict_ : nullptr;
}

void ChangeBenchmark::start() {
    if (!running() && !live_.experiment.running()) {
        stage_ = Stage::AwaitingChanges;
        Q_EMIT changed();
        prepareWhenChangesAreMade();
    }
}

void ChangeBenchmark::cancel() {
    if (live_.experiment.running()) {
        live_.experiment.cancel();
    } else {
        preparing_.cancel();
        end({});
    }
}

void ChangeBenchmark::prepareWhenChangesAreMade() {
    if (stage_ != Stage::AwaitingChanges || live_.whatIf.working()) {
        return;
    }
    verdict_.reset();
    tested_ = changes();
    if (tested_.empty()) {
        end({});
        return;
    }
    stage_ = Stage::Preparing;
    const Plan plan = planForChanges(tested_, *live_.feed.timeline().machine, view_.picked(), live_.loads.specs());
    preparing_.run([&session = live_.session, plan] { return beginExperiment(session, plan); },
                   [this](const Result& result) {
                       stage_ = Stage::Running;
                       live_.experiment.start(result);
                   },
                   [this](const QString& cause) { end(sentence(cause.toStdString()) + '.'); });
}

void ChangeBenchmark::end(const QString& failure) {
    stage_ = Stage::Idle;
    failure_ = failure;
    Q_EMIT changed();
    Q_EMIT ended();
}

} // namespace turboscope
