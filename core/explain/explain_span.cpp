#include "base/quantities.h"
#include "explain/episode_log.h"
#include "explain/hidden_dips.h"
#include "explain/onset.h"
#include "explain/rules/rules.h"
#include "explain/sleep/explain_sleep.h"
#include "explain/sleep/sleep_situation.h"
#include "explain/verdict.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

/// What the log has of the span, and the rest as the history shows it.
std::vector<Stretch> stretchesOf(const Timeline& timeline, TimeSpan span, double ratedMhz, const EpisodeLog* log) {
    std::vector<Stretch> stretches;
    const auto addPart = [&](TimeSpan part) {
        if (!timeline.history.within(part).empty()) {
            EpisodeLog anew(History::fileCapacity);
            anew.follow(timeline, ratedMhz, part);
            std::ranges::move(anew.inside({}), std::back_inserter(stretches));
        }
    };
    double fromS = span.fromS;
    for (Stretch& logged : log != nullptr ? log->inside(span) : std::vector<Stretch>()) {
        if (logged.span.fromS > fromS) {
            addPart({fromS, logged.span.fromS});
        }
        fromS = logged.span.toS;
        stretches.push_back(std::move(logged));
    }
    addPart({fromS, span.toS});
    return stretches;
}

/// The mean of a few samples from all over the stretch.
Sample meanOfStretch(const History& history, const Stretch& stretch, const ProgramChoice& program) {
    constexpr std::size_t mostSamples = 32;
    auto samples = history.within(stretch.span);
    if (stretch.hasPartialEnds() && samples.size() > 2) {
        samples = samples.subspan(1, samples.size() - 2);
    }
    std::vector<SamplePtr> some;
    for (std::size_t i = 0; i < samples.size(); i += (samples.size() + mostSamples - 1) / mostSamples) {
        some.push_back(samples[i]);
    }
    Sample mean = mergeSamples(some);
    mean.wakers = wakersOver(history.within(stretch.span));
    mean.programs = program ? programsOver(some) : mean.programs; // A merged sample keeps only the busiest.
    return mean;
}

/// A mean has steadier figures than one sample, and all the wakers. It speaks for the stretch if it tells the same
/// story.
void speakFromMean(const Timeline& timeline, double ratedMhz, const ProgramChoice& program, Stretch& stretch) {
    const Sample mean = meanOfStretch(timeline.history, stretch, program);
    Explanation ofMean = explain(*stretch.typical.machine, *stretch.typical.settings, &mean, ratedMhz, program);
    const bool agrees = !stretch.judgedByNeighbour && ofMean.deciding == stretch.verdict().deciding &&
                        ofMean.health == stretch.verdict().health && ofMean.activity == stretch.verdict().activity &&
                        ofMean.busyCores == stretch.verdict().busyCores &&
                        !(std::abs(ofMean.clockMhz / stretch.clockMhz() - 1) > 0.02);
    if (!agrees) {
        ofMean = stretch.verdict();
        ofMean.judged = mean;
    }
    stretch.typical.verdict = std::make_shared<const Explanation>(std::move(ofMean));
}

Prose whyUnsure(const CauseTally& tally, const Check& check) {
    if (tally.showing == Showing::Doubted) {
        return "The clock dipped too briefly for the cause to be read. Sample more often to catch it.";
    }
    return tally.showing == Showing::Glimpsed ? "It showed too briefly to be judged. " + check.evidence
                                              : check.evidence;
}

/// Builds the explanation of a span from its stretches.
class SpanVerdict {
public:
    SpanVerdict(const Timeline& timeline, std::vector<Stretch> stretches, double ratedMhz, const ProgramChoice& program)
        : timeline_(timeline), ratedMhz_(ratedMhz), program_(program),
          lengthS_(stretches.back().span.toS - stretches.front().span.fromS) {
        for (const Stretch& stretch : stretches) {
            tallies_.add(stretch.tallies);
        }
        std::ranges::copy_if(stretches, std::back_inserter(episodes_),
                             [](const Stretch& stretch) { return stretch.verdict().loaded(); });
        fastestMhz_ = maxOf(episodes_, &Stretch::clockMhz);
        for (Stretch& episode : episodes_) {
            Stretch*& leader = leaders_[episode.verdict().deciding];
            leader = leader == nullptr || weightOf(episode) > weightOf(*leader) ? &episode : leader;
        }
        Stretch* first = nullptr;
        for (const auto& [cause, leader] : leaders_) {
            speakFromMean(timeline, ratedMhz, program, *leader);
            first = first == nullptr || weightOf(*leader) > weightOf(*first) ? leader : first;
        }
        if (first == nullptr) {
            first = &*std::ranges::max_element(stretches.rbegin(), stretches.rend(), {}, [](const Stretch& stretch) {
                return stretch.verdict().activity != Activity::Awaited;
            });
            if (stretches.size() > 1) { // No core worked in any of them, so they have one story to tell.
                first->span = {stretches.front().span.fromS, stretches.back().span.toS};
            }
            speakFromMean(timeline, ratedMhz, program, *first);
        }
        whole_ = first->verdict();
    }

    Explanation build() && {
        whole_.originS = timeline_.history.extent().fromS;
        whole_.episodes = mapped(episodes_, &Stretch::episode);
        whole_.spanS = lengthS_;
        whole_.workS = episodes_.empty() ? 0 : episodes_.front().span.lengthS();
        addWhatOtherSamplesShow();
        if (episodes_.size() > 1) {
            rankFindings();
        }
        if (episodes_.size() > 1 || (!episodes_.empty() && isMisstatedByItsVerdict(episodes_.front()))) {
            describeAllEpisodes();
        }
        return std::move(whole_);
    }

private:
    /// Where the mean told another story, one sample speaks for a long episode, and its clock may be far off.
    [[nodiscard]] static bool isMisstatedByItsVerdict(const Stretch& episode) {
        const double meanMhz = episode.hasPartialEnds() ? episode.clockMhz() : episode.allClocksMhz.value();
        return episode.span.lengthS() > 10 && std::abs(episode.verdict().clockMhz / meanMhz - 1) > 0.01;
    }

    /// Where a cause has no price, the fastest episode shows what was to be had.
    [[nodiscard]] double costMhzOf(const Stretch& episode) const {
        return episode.heldBack() ? knownOr(episode.costMhz.value(), fastestMhz_ - episode.clockMhz()) : 0;
    }

    [[nodiscard]] std::tuple<bool, double, Activity, double> weightOf(const Stretch& episode) const {
        const double seconds = episode.span.lengthS();
        return {episode.heldBack(), costMhzOf(episode) * seconds, episode.verdict().activity, seconds};
    }

    void addWhatOtherSamplesShow() {
        for (std::size_t i = 0; i < rules.size(); ++i) {
            const CauseTally& tally = tallies_[i];
            Check& check = whole_.checks[i];
            const auto leader = leaders_.find(check.cause);
            if (tally.showing == Showing::Found || leader != leaders_.end()) {
                const Explanation& source = leader != leaders_.end() ? leader->second->verdict() : *tally.verdict;
                if (leader != leaders_.end() || check.state != CheckState::Found) {
                    setFinding(*findBy(source.findings, &Finding::cause, check.cause));
                    check = source.checks[i];
                }
                addTally(tally, *findBy(whole_.findings, &Finding::cause, check.cause));
            } else if (tally.showing > Showing::RuledOut && check.state == CheckState::RuledOut) {
                check.state = CheckState::NotChecked;
                check.evidence = whyUnsure(tally, tally.verdict->checks[i]);
            }
        }
    }

    void setFinding(const Finding& finding) {
        Finding* held = findBy(whole_.findings, &Finding::cause, finding.cause);
        (held != nullptr ? *held : whole_.findings.emplace_back()) = finding;
    }

    void addTally(const CauseTally& tally, Finding& finding) const {
        finding.seconds = finding.byDesign ? missing : tally.foundS;
        if (ruleFor(finding.cause)->nature != Nature::Setting || tally.settings == timeline_.settings) {
            return;
        }
        // Advice on a setting that has been changed since would mislead.
        const SamplePtr sample = timeline_.history.at(tally.timeS);
        const Explanation today = explain(*timeline_.machine, *timeline_.settings, sample.get(), ratedMhz_, program_);
        const Finding* still = findBy(today.findings, &Finding::cause, finding.cause);
        if (still == nullptr || still->knob != finding.knob) {
            finding.remedy = "That setting was changed later.";
            finding.knob = finding.value = finding.preset = finding.command = "";
        }
    }

    /// The faults by the clock and the time that they cost; then what else decided the clock, by time; then the rest.
    void rankFindings() {
        std::map<Cause, double> lostMegacycles;
        std::map<Cause, double> decidedS;
        std::map<Cause, Mean> costsMhz;
        for (const Stretch& episode : episodes_) {
            const Cause cause = episode.verdict().deciding;
            if (leaders_.at(cause)->heldBack() == episode.heldBack()) {
                lostMegacycles[cause] += costMhzOf(episode) * episode.span.lengthS();
                decidedS[cause] += episode.span.lengthS();
                costsMhz[cause].add(episode.costMhz.value(), episode.costMhz.weight());
            }
        }
        for (std::size_t i = 0; i < rules.size(); ++i) {
            if (rules[i].nature <= Nature::Placement && tallies_[i].costMhz.sum() > 0) {
                lostMegacycles[rules[i].cause] = std::max(lostMegacycles[rules[i].cause], tallies_[i].costMhz.sum());
            }
        }
        chooseConclusions();
        for (Finding& finding : whole_.findings) {
            if (decidedS.contains(finding.cause)) {
                finding.seconds = std::fmax(finding.seconds, decidedS.at(finding.cause));
                finding.costMhz = costsMhz.at(finding.cause).value();
            }
        }
        std::ranges::stable_sort(whole_.findings, std::greater(), [&](const Finding& finding) {
            const auto leader = leaders_.find(finding.cause);
            const bool fault =
                lostMegacycles[finding.cause] > 0 || (leader != leaders_.end() && leader->second->heldBack());
            return std::tuple(fault, lostMegacycles[finding.cause], decidedS[finding.cause]);
        });
    }

    /// "There is no more clock to be had" is untrue of a span with a fault, and light work is no news beside any other.
    void chooseConclusions() {
        std::erase_if(whole_.findings, [](const Finding& finding) { return finding.cause == atMaxTurbo; });
        for (const Cause cause : {atMaxTurbo, unknownCause}) {
            const auto leader = leaders_.find(cause);
            if (leader != leaders_.end() &&
                (leader->second->heldBack() ||
                 (whole_.health != Health::HeldBack && leader->second->verdict().activity == whole_.activity))) {
                setFinding(leader->second->deciding());
            }
        }
        Finding* atTop = findBy(whole_.findings, &Finding::cause, atMaxTurbo);
        if (atTop != nullptr && !atTop->likely && findBy(whole_.findings, &Finding::cause, unknownCause) != nullptr) {
            atTop->remedy = "There was no more clock to be had then.";
        }
    }

    void describeAllEpisodes() {
        Mean clockMhz;
        Mean reachableMhz;
        double heldBackS = 0;
        bool oneKind = true;
        bool allHealthy = true;
        const bool anyBusy = std::ranges::any_of(
            episodes_, [](const Stretch& episode) { return episode.verdict().activity == Activity::Busy; });
        for (const Stretch& episode : episodes_) {
            // Light work does not count beside a real load, unless it was held back.
            if (episode.heldBack() || !anyBusy || episode.verdict().activity == Activity::Busy) {
                clockMhz.add(episode.allClocksMhz.value(), episode.span.lengthS());
                reachableMhz.add(episode.verdict().reachableMhz, episode.span.lengthS());
                heldBackS += episode.heldBack() ? episode.span.lengthS() : 0;
                whole_.top = episode.verdict().top.mhz > whole_.top.mhz ? episode.verdict().top : whole_.top;
                oneKind = oneKind && episode.verdict().kindName == whole_.kindName;
                allHealthy = allHealthy && episode.verdict().health == Health::Healthy;
            }
        }
        const double stepsMore = (clockMhz.value() - whole_.clockMhz) / timeline_.machine->busMhz;
        whole_.turboSteps = oneKind ? std::round(whole_.turboSteps + stepsMore) + 0.0 : missing;
        whole_.kindName = oneKind ? whole_.kindName : "";
        whole_.clockMhz = clockMhz.value();
        whole_.reachableMhz = reachableMhz.value();
        const double gapMhz = roundedClockGap(whole_.gapEndMhz - whole_.clockMhz);
        const bool alwaysAtTop = leaders_.size() == 1 && leaders_.contains(atMaxTurbo);
        whole_.gapMhz = known(whole_.gapMhz) ? std::max(alwaysAtTop ? 0 : gapMhz, 0.0) : missing;
        whole_.activity = anyBusy ? Activity::Busy : Activity::PartlyBusy;
        whole_.health = heldBackS > 0 || allHealthy ? whole_.health : Health::Unclear;
        whole_.headroom.clear();
        whole_.remarks.clear();
        whole_.workS = clockMhz.weight();
        whole_.summary = spanSummaryOf(clockMhz.weight(), heldBackS);
    }

    [[nodiscard]] std::string spanSummaryOf(double workS, double heldBackS) const {
        const std::string when = workS < 0.97 * lengthS_
                                     ? fmt::format("For {} out of {}", formatDuration(workS), formatDuration(lengthS_))
                                     : "Over " + formatDuration(lengthS_);
        std::string outcome = whole_.health == Health::Healthy ? ", which is healthy" : "";
        if (heldBackS > 0) {
            outcome = ", and were held back " + (heldBackS < workS ? "for " + formatDuration(heldBackS) : "throughout");
        }
        return fmt::format("{}, the {} {}cores ran at {} on average{}.", when,
                           whole_.activity == Activity::Busy ? "busy" : "partly busy",
                           whole_.kindName.empty() ? "" : whole_.kindName + ' ', formatClock(whole_.clockMhz), outcome);
    }

    const Timeline& timeline_;
    double ratedMhz_;
    ProgramChoice program_;
    double lengthS_;
    double fastestMhz_ = missing;
    CauseTallies tallies_;
    std::vector<Stretch> episodes_;
    std::map<Cause, Stretch*> leaders_; ///< The weightiest episode of each cause.
    Explanation whole_;
};

Explanation explainStretches(const Timeline& timeline, std::vector<Stretch> stretches, double ratedMhz,
                             const ProgramChoice& program) {
    if (stretches.empty()) {
        return explain(*timeline.machine, *timeline.settings, nullptr, ratedMhz);
    }
    revealHiddenDips(stretches);
    return SpanVerdict(timeline, std::move(stretches), ratedMhz, program).build();
}

bool mayBeIdle(const Timeline& timeline, TimeSpan span, const Explanation& explanation) {
    const auto samples = timeline.history.within(span);
    if (samples.empty()) {
        return isPasteOnSleep(*timeline.machine, *timeline.settings);
    }
    if (explanation.activity == Activity::Idle || (explanation.loaded() && workWasNegligible(explanation))) {
        return true;
    }
    // A log may hold only the whole machine's load, or only its sleep, or one CPU of hundreds at a chore.
    constexpr double mostlyShare = 0.8;
    const auto isIdle = [&](const SamplePtr& sample) { return showsIdleMachine(*timeline.machine, *sample); };
    return explanation.activity != Activity::Busy && explanation.health != Health::HeldBack &&
           static_cast<double>(std::ranges::count_if(samples, isIdle)) >=
               mostlyShare * static_cast<double>(samples.size());
}

} // namespace

Explanation explainSpan(const Timeline& timeline, TimeSpan span, double ratedMhz, const EpisodeLog* log) {
    Explanation explanation =
        explainStretches(timeline, stretchesOf(timeline, span, ratedMhz, log), ratedMhz, std::nullopt);
    OnsetFinder onsets(timeline);
    for (Episode& episode : explanation.episodes) {
        episode.onset = onsets.ofEpisode(episode.span);
    }
    if (mayBeIdle(timeline, span, explanation)) {
        // The light work in an idle log is not what its author asks about.
        if (timeline.machine->logged() && explanation.activity == Activity::PartlyBusy) {
            Explanation ofSettings = explain(*timeline.machine, *timeline.settings, nullptr, ratedMhz);
            ofSettings.activity = Activity::Idle;
            ofSettings.judged = std::move(explanation.judged);
            ofSettings.spanS = explanation.spanS;
            explanation = std::move(ofSettings);
        }
        addSleep(*timeline.machine, explainSleep(timeline, span), explanation);
    }
    return explanation;
}

Explanation explainSpan(const Timeline& timeline, TimeSpan span, double ratedMhz, const JudgedProgram& program) {
    EpisodeLog log(History::fileCapacity, program);
    log.follow(timeline, ratedMhz, span);
    return explainStretches(timeline, log.inside({}), ratedMhz, program);
}

} // namespace turboscope
