#include "explain/explain.h"

#include "explain/onset.h"
#include "explain/rules/rules.h"
#include "explain/sleep/explain_sleep.h"
#include "explain/sleep/sleep_depth.h"
#include "samples/sample_mean.h"

#include <set>
#include <tuple>

namespace turboscope {
namespace {

constexpr double recentS = 3;

/// What must differ for the live line to count as changed.
auto gistOf(const Explanation& explanation) {
    std::set<Cause> causes;
    for (const Finding& finding : explanation.findings) {
        causes.insert(finding.cause);
    }
    return std::tuple(explanation.activity, explanation.busyCores, causes);
}

/// Always holds `last` itself, however long its interval.
Sample meanUpTo(const History& history, const Sample& last, double earliestS) {
    const double fromS = std::min(std::max(last.timeS - recentS, earliestS), last.timeS - last.durationS);
    return mergeSamples(history.within({fromS, last.timeS}));
}

/// The charts show the newest sample, and the words beside them must not deny it.
void noteBurst(Explanation& explanation, const SamplePtr& last) {
    if (explanation.activity == Activity::Idle) {
        explanation.burst = last && maxOf(last->cpus, &CpuSample::busyPct) >= busyFromPct;
        explanation.summary = explanation.burst ? "No core has been busy for long." : noCoreIsBusy;
    }
}

} // namespace

void Explanation::takeHistoryFrom(const Explanation& span) {
    episodes = span.episodes;
    originS = span.originS;
    for (std::size_t i = 0; i < rules.size(); ++i) { // Those for sleep come after these.
        if (checks[i].state != CheckState::Found && !episodes.empty()) {
            checks[i] = span.checks[i];
        }
    }
}

/// Sleep is judged over a longer time than the clock, and less often, except just after a change.
const Explanation& SteadyExplanation::withSleep(const Timeline& timeline, double changedS) {
    constexpr double windowS = 20;
    constexpr double spacingS = 10;
    constexpr double leastIdleS = 2.5;
    const SamplePtr last = timeline.history.latest();
    noteBurst(shown_, last);
    if (shown_.activity != Activity::Idle) {
        return shown_;
    }
    const bool settled = ofSleep_ && sleepJudgedAtS_ >= std::max(changedS, timeline.history.extent().fromS) + spacingS;
    const double ageS = last->timeS - sleepJudgedAtS_;
    if (!settled || ageS < 0 || ageS >= (ofSleep_->sleep->idleS >= leastIdleS ? spacingS : leastIdleS)) {
        ofSleep_ = std::make_shared<const Explanation>(
            explainSleep(timeline, {last->timeS - std::max(windowS, 3 * last->durationS), last->timeS}));
        sleepJudgedAtS_ = last->timeS;
    }
    if (!(ofSleep_->sleep->idleS >= leastIdleS)) {
        return shown_;
    }
    withSleep_ = shown_;
    addSleep(*timeline.machine, *ofSleep_, withSleep_);
    return withSleep_;
}

const Explanation& SteadyExplanation::update(const Timeline& timeline, double ratedMhz) {
    constexpr double holdS = 1.5;
    const SamplePtr last = timeline.history.latest();
    // Samples from before the last change of load or setting would blur the two states.
    double changedS = timeline.events.empty() ? TimeSpan().fromS : timeline.events.back().timeS;
    changedS = timeline.pastSettings.size() > 1 ? std::max(changedS, timeline.pastSettings.back().first) : changedS;
    // A clock from before a change is no effect of it.
    const SettingsPtr settings = last ? timeline.settingsDuring(*last).back() : timeline.settings;
    const double nowS = last ? last->timeS : 0;
    const auto judgeSince = [&](double fromS) {
        const Sample recent = last ? meanUpTo(timeline.history, *last, std::max(fromS, changedS)) : Sample();
        return explain(*timeline.machine, *settings, &recent, ratedMhz);
    };
    const auto agrees = [&](const Explanation& other) { return gistOf(other) == gistOf(shown_); };
    Explanation fresh = judgeSince(changedS);
    // A change that follows a marked event is expected, so it is no blip.
    const bool expected = last && changedS >= agreedAtS_ - last->durationS;
    if (!shown_.findings.empty() && settings_ == settings && !expected && !agrees(fresh) && nowS >= agreedAtS_) {
        // A short burst stays in the mean for a while, so first see whether the newest sample alone agrees.
        fresh = judgeSince(nowS);
        if (!agrees(fresh)) {
            if (nowS - agreedAtS_ <= holdS) {
                return withSleep(timeline, changedS);
            }
            fresh = judgeSince(agreedAtS_);
        }
    }
    shown_ = std::move(fresh);
    if (shown_.activity == Activity::Busy && shown_.health != Health::Healthy) {
        shown_.onset = OnsetFinder(timeline).ofPresent();
        shown_.originS = timeline.history.extent().fromS;
    }
    settings_ = settings;
    agreedAtS_ = nowS;
    return withSleep(timeline, changedS);
}

} // namespace turboscope
