#include "explain/explain.h"

#include "explain/rules/rules.h"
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
const Explanation& noteBurst(Explanation& explanation, const SamplePtr& last) {
    if (explanation.activity == Activity::Idle) {
        explanation.burst = last && maxOf(last->cpus, &CpuSample::busyPct) >= busyFromPct;
        explanation.summary = explanation.burst ? "No core has been busy for long." : noCoreIsBusy;
    }
    return explanation;
}

} // namespace

void Explanation::takeHistoryFrom(const Explanation& span) {
    episodes = span.episodes;
    originS = span.originS;
    for (std::size_t i = 0; i < checks.size(); ++i) {
        if (checks[i].state != CheckState::Found && !episodes.empty()) {
            checks[i] = span.checks[i];
        }
    }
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
                return noteBurst(shown_, last);
            }
            fresh = judgeSince(agreedAtS_);
        }
    }
    shown_ = std::move(fresh);
    settings_ = settings;
    agreedAtS_ = nowS;
    return noteBurst(shown_, last);
}

} // namespace turboscope
