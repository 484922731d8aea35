#include "monitor/monitor_model.h"

#include "base/quantities.h"
#include "samples/sample_mean.h"
#include "session/stored_clocks.h"
#include "state/qt_text.h"

namespace turboscope {

namespace {

/// At idle only some samples have programs. For a span between two of them, those that cover it, else the last before.
ProgramsPtr programsAround(const History& history, TimeSpan span) {
    constexpr double widestSpacingS = 60;
    ProgramsPtr nearest;
    for (const SamplePtr& sample : history.within({span.fromS - widestSpacingS, span.toS + widestSpacingS})) {
        if (sample->programs && sample->timeS - sample->programs->durationS < span.toS) {
            nearest = sample->programs;
        }
    }
    return nearest;
}

} // namespace

MonitorModel::MonitorModel(const Feed& feed, const ViewState& view, const LiveMachine* live)
    : feed_(feed), view_(view), live_(live) {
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
    programs_.reset();
    judgeProgram();
    chooseVerdict();
}

void MonitorModel::judgeProgram() {
    const auto asked = chosenProgram() || !showsPresent() ? chosenProgram() : pinnedProgram();
    // Whoever has started a test load asks about the machine, and has chosen its cores.
    if (!asked && showsPresent() && live_ != nullptr && !live_->loads.empty()) {
        program_.reset();
    } else if (showsPresent()) {
        program_ = steadyProgram_.update(timeline(), asked, ratedMhz_);
    } else {
        program_ = explainProgramOfSpan(timeline(), view_.markedOrVisible(), asked, ratedMhz_);
    }
}

void MonitorModel::chooseVerdict() {
    verdict_ = verdictOf(*timeline().machine, explanation_);
    programLeads_ = program_ && programLeads(*program_, verdict_);
    const auto pinned = showsPresent() ? pinnedProgram() : std::nullopt;
    if (programLeads_) {
        verdict_ = program_->verdict;
    } else if (pinned && !blamesMachine(verdict_)) {
        programLeads_ = program_ && program_->use.id == *pinned;
        verdict_ = verdictOnPin(live_->pinning.name(), live_->pinning.inForce());
        verdict_.health =
            programLeads_ && program_->verdict.health == Health::Healthy ? Health::Healthy : Health::Unclear;
    }
}

const Programs* MonitorModel::programs() const {
    if (!programs_) {
        const TimeSpan span = showsPresent() ? presentOfPrograms(timeline()) : view_.markedOrVisible();
        programs_ = programsOver(timeline().history.within(span));
        if (!*programs_) {
            programs_ = programsAround(timeline().history, span);
        }
    }
    return programs_->get();
}

std::optional<ProgramId> MonitorModel::chosenProgram() const {
    return view_.chosenPrograms().size() == 1 ? std::optional(view_.chosenPrograms().front()) : std::nullopt;
}

std::optional<ProgramId> MonitorModel::pinnedProgram() const {
    return live_ != nullptr ? live_->pinning.program() : std::nullopt;
}

std::optional<ProgramExplanation> MonitorModel::explain(ProgramId program) const {
    return explainProgram(timeline(), showsPresent() ? recentSpanOf(timeline(), program) : view_.markedOrVisible(),
                          program, ratedMhz_, !showsPresent());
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
    steadyProgram_ = {};
    programs_.reset();
    followFeed();
}

} // namespace turboscope
