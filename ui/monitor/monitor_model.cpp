#include "monitor/monitor_model.h"

#include "base/quantities.h"
#include "samples/sample_mean.h"
#include "session/stored_clocks.h"
#include "state/qt_text.h"

namespace turboscope {

MonitorModel::MonitorModel(const Feed& feed, const ViewState& view) : feed_(feed), view_(view) {
    forgetEpisodes();
}

void MonitorModel::followFeed() {
    const Machine& machine = *timeline().machine;
    if (!ratedClockWasSet_ && machine.identity.brand != ratedCpu_) {
        ratedCpu_ = machine.identity.brand;
        ratedMhz_ = rememberedRatedClock(machine);
    }
    episodes_.follow(timeline(), ratedMhz_);
    // While nothing is drawn, the incidents need only be taken before the episode log forgets them.
    constexpr int mostChanges = 100;
    if (++changesSinceIncidents_ > mostChanges && !feed_.isFinite()) {
        followIncidents();
    }
}

void MonitorModel::followIncidents() {
    if (std::exchange(changesSinceIncidents_, 0) == 0) {
        return;
    }
    if (feed_.isFinite()) { // What a file says late can change the verdict on all before it.
        fileIncidents_ = incidentsOf(timeline(), explainSpan(timeline(), {}, ratedMhz_, &episodes_).episodes);
    } else {
        incidents_.follow(timeline(), episodes_);
    }
}

const std::vector<Incident>& MonitorModel::incidents() const {
    return feed_.isFinite() ? fileIncidents_ : incidents_.all();
}

void MonitorModel::buildPicture() {
    followIncidents();
    const MachinePtr before = picture().machine;
    builder_.build(timeline(), view_.visible(), view_.chartOptions()).takeIncidents(incidents());
    if (picture().machine != before) {
        summary_ = {}; // Its cores are no longer those of the picture.
    }
}

void MonitorModel::judge() {
    period_.clear();
    if (showsPresent()) {
        explanation_ = steady_.update(timeline(), ratedMhz_);
    } else {
        const auto samples = timeline().history.within(view_.markedOrVisible());
        explanation_ = explainSpan(timeline(), view_.markedOrVisible(), ratedMhz_, &episodes_);
        explanation_.judged = mergeSamples(samples);
        if (!samples.empty()) {
            period_ = qs(formatDuration(explanation_.judged.durationS)) + (view_.marked() ? " marked" : " shown");
        }
    }
    explanation_.timeOfDay = view_.chartOptions().timeOfDay;
    summary_ = builder_.summarise(timeline(), explanation_.judged);
    summary_.span = showsPresent() ? summary_.span : view_.markedOrVisible(); // With any holes.
}

Explanation MonitorModel::fullExplanation() const {
    Explanation full = explanation_;
    if (showsPresent()) {
        full.takeHistoryFrom(explainSpan(timeline(), view_.visible(), ratedMhz_, &episodes_));
    }
    return full;
}

const Column* MonitorModel::readout() const {
    if (picture().span.contains(view_.cursorS())) {
        return picture().at(view_.cursorS());
    }
    if (picture().columns.empty()) {
        return nullptr;
    }
    return summary_.cores.empty() ? picture().columns.back().get() : &summary_;
}

void MonitorModel::setRatedClock(double mhz) {
    ratedMhz_ = mhz;
    ratedClockWasSet_ = true;
    forgetEpisodes();
}

void MonitorModel::forgetEpisodes() {
    episodes_ = EpisodeLog(feed_.isFinite() ? EpisodeLog::fileCapacity : EpisodeLog::liveCapacity);
    incidents_ = {};
    steady_ = {};
    followFeed();
}

} // namespace turboscope
