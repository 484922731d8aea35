#include "explain/stretch.h"

#include "explain/rules/rules.h"
#include "machine/gpu_metrics_file.h"
#include "samples/throttling.h"

namespace turboscope {
namespace {

/// A dip of this many samples is always an episode of its own.
constexpr std::size_t samplesInAnEpisode = 3;
/// Clocks that differ by less are of one level.
constexpr double rippleShare = 0.05;
/// An idle desktop does light work for this long every few seconds.
constexpr double longestBurstS = 3.5;

void addMean(Mean& mean, const Mean& more) {
    mean.add(more.value(), more.weight());
}

bool isWithin(double share, double mhz, double otherMhz) {
    return std::abs(mhz / otherMhz - 1) <= share;
}

bool isHardwareLimit(Cause cause) {
    return cause == causeNamed("thermal") || cause == causeNamed("power-limit") || cause == causeNamed("current-limit");
}

Showing showingOf(const Check& check, bool atRest) {
    if (check.state == CheckState::NotChecked) {
        return atRest ? Showing::Untested : Showing::NotChecked;
    }
    return check.state == CheckState::Found ? Showing::Found : Showing::RuledOut;
}

/// Proof comes before likelihood, and then the higher cost.
auto strengthOf(const CauseTally& tally, Cause cause) {
    const Finding* finding =
        tally.showing == Showing::Found ? findBy(tally.verdict->findings, &Finding::cause, cause) : nullptr;
    return std::tuple(tally.showing, tally.verdict && tally.verdict->loaded(), finding != nullptr && !finding->likely,
                      finding != nullptr ? knownOr(finding->costMhz, 0) : 0);
}

} // namespace

CauseTallies::CauseTallies() : tallies_(rules.size()) {}

CauseTallies::CauseTallies(const Moment& moment) : CauseTallies() {
    const Explanation& verdict = *moment.verdict;
    const Sample& sample = *moment.sample;
    const bool atRest =
        verdict.activity == Activity::Awaited ||
        (verdict.activity == Activity::Idle && std::ranges::none_of(sample.cpus, &CpuSample::throttled) &&
         throttlingOf({}, sample.packages) == Throttling::None);
    for (std::size_t i = 0; i < rules.size(); ++i) {
        CauseTally& tally = tallies_[i];
        tally = {showingOf(verdict.checks[i], atRest), moment.verdict, moment.settings,
                 sample.timeS - sample.durationS / 2};
        if (tally.showing == Showing::Found) {
            const Finding& finding = *findBy(verdict.findings, &Finding::cause, rules[i].cause);
            tally.foundS =
                finding.byDesign ? 0 : sample.durationS; // That time is no part of a fault by the same limit.
            tally.costMhz.add(finding.costMhz, verdict.loaded() ? sample.durationS : 0);
        }
    }
}

void CauseTallies::add(const CauseTallies& other) {
    for (std::size_t i = 0; i < rules.size(); ++i) {
        CauseTally& tally = tallies_[i];
        const CauseTally& more = other.tallies_[i];
        if (!tally.verdict || strengthOf(more, rules[i].cause) > strengthOf(tally, rules[i].cause)) {
            tally = {more.showing, more.verdict, more.settings, more.timeS, tally.foundS, tally.costMhz};
        }
        tally.foundS += more.foundS;
        addMean(tally.costMhz, more.costMhz);
    }
}

void CauseTallies::demoteToGlimpses() {
    for (CauseTally& tally : tallies_) {
        tally = {std::min(tally.showing, Showing::Glimpsed), tally.verdict, tally.settings, tally.timeS};
    }
}

void CauseTallies::doubt(Cause cause) {
    Showing& showing = tallies_[ruleFor(cause) - rules.data()].showing;
    showing = std::max(showing, Showing::Doubted);
}

Stretch::Stretch(const Moment& moment)
    : span{moment.sample->timeS - moment.sample->durationS, moment.sample->timeS}, typical(moment), tallies(moment),
      programs(moment.sample->programs), lastSettings_(moment.settings), sampleS_(moment.sample->durationS) {
    allClocksMhz.add(moment.clockMhz, sampleS_);
    ownMhz_ = lastMhz_ = allClocksMhz;
    costMhz.add(deciding().costMhz, sampleS_);
}

const Finding& Stretch::deciding() const {
    return *findBy(verdict().findings, &Finding::cause, verdict().deciding);
}

bool Stretch::hasPartialEnds() const {
    return heldBack() && ownMhz_.value() > 1.01 * innerMhz_.value();
}

double Stretch::clockMhz() const {
    return (hasPartialEnds() ? innerMhz_ : ownMhz_).value();
}

bool Stretch::touches(const Stretch& other) const {
    return std::max(span.fromS, other.span.fromS) - std::min(span.toS, other.span.toS) < sampleS_ / 2;
}

Episode Stretch::episode() const {
    return {span,
            verdict().deciding,
            verdict().health,
            clockMhz(),
            costMhz.value(),
            deciding().likely,
            deciding().evidence,
            deciding().limit,
            verdict().ceilingMhz,
            verdict().kindName,
            programs,
            deciding().limitName};
}

bool Stretch::isBrief() const {
    return verdict().loaded() && ownSamples_ + joinedSamples_ < samplesInAnEpisode;
}

bool Stretch::isContinuedBy(const Stretch& next) const {
    return sharesCauseWith(next) && sharesLevelWith(next);
}

bool Stretch::sharesLevelWith(const Stretch& next) const {
    if (heldBack()) {
        // Heat and power move the clock about by themselves, so there a new level must differ by more.
        const double share = isHardwareLimit(verdict().deciding) ? 2 * dipShare : dipShare;
        const double levelMhz = knownOr(innerMhz_.value(), ownMhz_.value());
        return std::min(levelMhz, next.clockMhz()) >= (1 - share) * std::max(levelMhz, next.clockMhz());
    }
    // The clock of light work wanders, and that means nothing.
    const bool light = verdict().activity == Activity::PartlyBusy && next.verdict().activity == Activity::PartlyBusy;
    return !verdict().loaded() || light || isWithin(rippleShare, next.clockMhz(), clockMhz());
}

bool Stretch::isSettlingInto(const Stretch& next, const std::optional<Stretch>& before) const {
    const bool returns = before && before->sharesCauseWith(*this) && before->sharesLevelWith(next);
    return heldBack() && ownSamples_ < samplesInAnEpisode && sharesCauseWith(next) && !returns;
}

bool Stretch::isEasingOf(const Stretch& before) const {
    return heldBack() && ownSamples_ < samplesInAnEpisode && before.sharesCauseWith(*this) &&
           clockMhz() > before.clockMhz();
}

bool Stretch::isHeatThatLastsInto(const Stretch& next, const Stretch& before) const {
    constexpr Cause heat = causeNamed("thermal");
    return verdict().deciding == heat && !deciding().likely && next.verdict().deciding == unknownCause &&
           next.verdict().activity == Activity::Busy && touches(next) && touches(before) &&
           findBy(next.verdict().checks, &Check::cause, heat)->state == CheckState::NotChecked &&
           next.clockMhz() < (1 - dipShare) * before.clockMhz() && next.clockMhz() < (1 + rippleShare) * clockMhz();
}

bool Stretch::sharesCauseWith(const Stretch& next) const {
    const Explanation& ours = verdict();
    const Explanation& theirs = next.verdict();
    if (!touches(next) || !ours.loaded() || !theirs.loaded()) {
        return touches(next) && ours.activity == theirs.activity;
    }
    if (ours.deciding != theirs.deciding || ours.health != theirs.health) {
        return false;
    }
    if (heldBack() && lastSettings_->powerSource != next.lastSettings_->powerSource) {
        return false; // Its evidence names the source.
    }
    // A second cap is a second episode.
    return !heldBack() || lastSettings_ == next.lastSettings_ || deciding().knob.empty() ||
           next.deciding().knob.empty() || isWithin(0.01, lastMhz_.value(), next.clockMhz()) ||
           deciding().evidence == next.deciding().evidence;
}

void Stretch::cover(const Stretch& other) {
    span = {std::min(span.fromS, other.span.fromS), std::max(span.toS, other.span.toS)};
    tallies.add(other.tallies);
    programs.add(other.programs);
    addMean(allClocksMhz, other.allClocksMhz);
}

void Stretch::extend(const Stretch& next) {
    const auto weight = [](const Stretch& stretch) {
        return std::tuple(!stretch.deciding().likely, stretch.verdict().activity, stretch.typical.settings->weakCharger,
                          stretch.heldBack() ? -stretch.typical.clockMhz : 0);
    };
    if (!verdict().loaded() || weight(next) > weight(*this)) {
        typical = next.typical;
    }
    cover(next);
    addMean(costMhz, next.costMhz);
    addMean(ownMhz_, next.ownMhz_);
    if (ownSamples_ > 1) {
        addMean(innerMhz_, lastMhz_);
    }
    ownSamples_ += next.ownSamples_;
    lastMhz_ = next.lastMhz_;
    lastSettings_ = next.lastSettings_;
    joinedSamples_ += next.joinedSamples_;
}

bool Stretch::awaitsReadingOf(const Stretch& neighbour) const {
    constexpr double longestWaitS = 1.5;
    const Cause cause = neighbour.verdict().deciding;
    return span.lengthS() < longestWaitS && verdict().activity == Activity::Busy && touches(neighbour) &&
           (isHardwareLimit(cause) || cause == causeNamed("platform")) &&
           typical.machine->sourceUsable(gpuMetricsSource) &&
           findBy(verdict().checks, &Check::cause, causeNamed("power-limit"))->state == CheckState::NotChecked &&
           isWithin(dipShare, clockMhz(), neighbour.clockMhz());
}

bool Stretch::isEdgeOf(const Stretch& neighbour) const {
    const bool vague = verdict().deciding == unknownCause || deciding().likely;
    if (vague && awaitsReadingOf(neighbour)) {
        return true;
    }
    return isBrief() && vague && verdict().health != Health::Healthy && touches(neighbour) && neighbour.heldBack() &&
           neighbour.verdict().deciding != unknownCause && clockMhz() >= 0.97 * neighbour.clockMhz() &&
           (heldBack() || verdict().activity == Activity::PartlyBusy);
}

bool Stretch::isRippleIn(const Stretch& neighbour) const {
    if (neighbour.verdict().activity == Activity::Idle) {
        return verdict().activity == Activity::PartlyBusy && !heldBack() && span.lengthS() < longestBurstS &&
               touches(neighbour);
    }
    if (!isBrief() || !touches(neighbour) || neighbour.verdict().activity < verdict().activity) {
        return false;
    }
    if (neighbour.heldBack()) {
        // A load that hovers about the threshold of being busy has one clock and one cause all the same.
        return !heldBack() && verdict().activity == Activity::PartlyBusy &&
               verdict().deciding == neighbour.verdict().deciding &&
               isWithin(rippleShare, clockMhz(), neighbour.clockMhz());
    }
    // Ripples that keep coming are a state of their own.
    if (neighbour.joinedSamples_ + ownSamples_ > std::max<std::size_t>(2, neighbour.ownSamples_ / 3)) {
        return false;
    }
    if (!heldBack()) {
        return verdict().activity == Activity::PartlyBusy ||
               isWithin(2 * rippleShare, clockMhz(), neighbour.clockMhz());
    }
    // What a setting or the hardware itself states is never a mere ripple.
    const bool stated = !deciding().knob.empty() || isHardwareLimit(verdict().deciding);
    return (!stated || deciding().likely) && clockMhz() >= (1 - rippleShare) * neighbour.clockMhz();
}

bool Stretch::isBriefDipFrom(const Stretch& neighbour) const {
    return isBrief() && verdict().activity == Activity::Busy && verdict().deciding == unknownCause &&
           touches(neighbour) && clockMhz() < 0.99 * neighbour.clockMhz();
}

void Stretch::join(Stretch brief) {
    brief.tallies.demoteToGlimpses();
    cover(brief);
    joinedSamples_ += brief.ownSamples_ + brief.joinedSamples_;
}

} // namespace turboscope
