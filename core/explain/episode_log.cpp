#include "explain/episode_log.h"

#include "explain/rules/rules.h"

namespace turboscope {
namespace {

/// The longest that the monitor goes without reading the settings.
constexpr double longestSettingsLagS = 30;

bool isSetting(Cause cause) {
    return ruleFor(cause) != nullptr && ruleFor(cause)->nature == Nature::Setting;
}

/// The rules blame the platform for a clock that no setting asks for, so a setting that was not read looks like that.
bool couldBeUnreadSetting(const Stretch& stretch) {
    const Cause cause = stretch.verdict().deciding;
    return stretch.verdict().loaded() &&
           (cause == unknownCause || cause == causeNamed("platform") || stretch.deciding().likely);
}

/// Settings and the CPU's flags are read at instants, and a dip this brief may have fallen between two.
void doubtIfBriefDip(std::optional<Stretch>& stretch, const Stretch* neighbour) {
    if (!stretch || neighbour == nullptr || !stretch->isBriefDipFrom(*neighbour)) {
        return;
    }
    for (const Rule& rule : rules) {
        if (rule.nature <= Nature::Fault) {
            stretch->tallies.doubt(rule.cause);
        }
    }
}

} // namespace

bool EpisodeLog::Tail::extendCurrent(Stretch& next) {
    if (previous && current->isHeatThatLastsInto(next, *previous)) {
        next.typical = current->typical;
    } else if (!current->isContinuedBy(next) && !current->isSettlingInto(next, previous)) {
        return false;
    }
    current->extend(next);
    return true;
}

bool EpisodeLog::Tail::mergeCurrentBack() {
    if (current->isEdgeOf(*previous) || current->isRippleIn(*previous)) {
        previous->join(std::move(*current));
    } else if (current->isEasingOf(*previous)) {
        previous->extend(*current);
    } else {
        return false;
    }
    current.reset();
    return true;
}

std::optional<Stretch> EpisodeLog::Tail::add(Stretch next) {
    if (current && extendCurrent(next)) {
        return std::nullopt;
    }
    const bool mergedBack =
        current && previous && (current->isEdgeOf(*previous) || !current->isEdgeOf(next)) && mergeCurrentBack();
    if (current && (current->isEdgeOf(next) || current->isRippleIn(next))) {
        next.join(std::move(*current));
    } else if (!mergedBack) {
        doubtIfBriefDip(current, previous ? &*previous : nullptr);
        doubtIfBriefDip(current, &next);
        return std::exchange(previous, std::exchange(current, std::move(next)));
    }
    // What stood between the two is gone.
    if (previous && previous->isContinuedBy(next)) {
        previous->extend(next);
        current = std::exchange(previous, std::nullopt);
    } else {
        current = std::move(next);
    }
    return std::nullopt;
}

std::vector<Stretch> EpisodeLog::Tail::end() && {
    if (current && previous) {
        mergeCurrentBack();
    }
    std::vector<Stretch> stretches;
    if (previous) {
        stretches.push_back(std::move(*previous));
    }
    if (current) {
        doubtIfBriefDip(current, stretches.empty() ? nullptr : stretches.data());
        stretches.push_back(std::move(*current));
    }
    return stretches;
}

void EpisodeLog::follow(const Timeline& timeline, double ratedMhz, TimeSpan span) {
    forgetIfOutdated(timeline, ratedMhz);
    for (const SamplePtr& sample : timeline.history.within({std::max(span.fromS, seenUntilS_), span.toS})) {
        if (sample->timeS > seenUntilS_) {
            take(timeline, sample);
            seenUntilS_ = sample->timeS;
        }
    }
}

void EpisodeLog::forgetIfOutdated(const Timeline& timeline, double ratedMhz) {
    const bool otherRating = knownOr(ratedMhz, 0) != knownOr(judge_.ratedMhz(), 0);
    // What a paste says after its samples holds for them too.
    const bool told = (timeline.machine != machine_ && (timeline.machine->pasted || timeline.machine->logged())) ||
                      (timeline.settings != settings_ && timeline.settings->heldThroughout);
    const auto discreditedMhz = [](const Machine& machine) {
        return totalOf(machine.kinds, [](const CoreKind& kind) { return knownOr(kind.discreditedMhz, 0); });
    };
    const bool otherTop = machine_ && discreditedMhz(*timeline.machine) != discreditedMhz(*machine_);
    if (otherRating || otherTop || told) {
        // A paste may tell something new after each sample, so its past is judged again only when it is asked for.
        const double fromS = otherRating ? TimeSpan().fromS : seenUntilS_;
        const SampleJudge judge(ratedMhz, judge_.program());
        *this = EpisodeLog(capacity_);
        judge_ = judge;
        seenUntilS_ = fromS;
    }
    machine_ = timeline.machine;
    settings_ = timeline.settings;
}

void EpisodeLog::take(const Timeline& timeline, const SamplePtr& sample) {
    if (const ProgramChoice& program = judge_.program(); program && workingUse(*sample, program->id) == nullptr) {
        return;
    }
    const auto held = timeline.settingsDuring(*sample);
    const Moment now = judge_.judge(timeline.machine, held.back(), sample);
    Stretch stretch(now);
    for (const SettingsPtr& passed : std::span(held).first(held.size() - 1)) {
        Moment glimpse{now.machine, passed, sample};
        glimpse.verdict = std::make_shared<const Explanation>(explain(*now.machine, *passed, nullptr));
        CauseTallies tallies(glimpse);
        tallies.demoteToGlimpses();
        stretch.tallies.add(tallies);
    }
    if (!waiting_.empty() && waiting_.back().typical.settings != now.settings) {
        applyLateSettings(now);
        release(waiting_.size());
    }
    const bool waits = couldBeUnreadSetting(stretch);
    waiting_.push_back(std::move(stretch));
    const auto fresh = std::ranges::find_if(
        waiting_, [&](const Stretch& each) { return waits && each.span.toS > sample->timeS - longestSettingsLagS; });
    release(fresh - waiting_.begin());
}

/// Settings are read less often than clocks, so a change shows in the clock first.
void EpisodeLog::applyLateSettings(const Moment& now) {
    for (auto stretch = waiting_.rbegin(); stretch != waiting_.rend(); ++stretch) {
        const Stretch again(judge_.judge(now.machine, now.settings, stretch->typical.sample));
        if (!isSetting(again.verdict().deciding) || !(std::abs(again.clockMhz() / now.clockMhz - 1) < 0.02)) {
            return;
        }
        *stretch = again;
    }
}

void EpisodeLog::release(std::size_t count) {
    for (; count > 0; --count) {
        if (auto closed = tail_.add(std::move(waiting_.front()))) {
            final_.push_back(finished(std::move(*closed)));
        }
        waiting_.pop_front();
    }
    while (final_.size() > capacity_) {
        const auto recent = final_.end() - static_cast<std::ptrdiff_t>(capacity_ / 4);
        const auto harmless = std::find_if_not(final_.begin(), recent, std::mem_fn(&Stretch::heldBack));
        final_.erase(harmless != recent ? harmless : final_.begin());
    }
}

Stretch EpisodeLog::finished(Stretch stretch) const {
    if (stretch.verdict().loaded() && stretch.verdict().clockMhz != stretch.typical.clockMhz) {
        // On the very threshold of a rule, the sample's own verdict may differ from the shared one.
        const ExplanationPtr own = judge_.ownVerdict(stretch.typical);
        stretch.typical.verdict = own->deciding == stretch.verdict().deciding ? own : stretch.typical.verdict;
    }
    stretch.typical.sample.reset();
    return stretch;
}

std::vector<Stretch> EpisodeLog::unfinished() const {
    std::vector<Stretch> stretches;
    Tail tail = tail_;
    for (const Stretch& stretch : waiting_) {
        if (auto closed = tail.add(stretch)) {
            stretches.push_back(std::move(*closed));
        }
    }
    append(stretches, std::move(tail).end());
    return stretches;
}

std::vector<Stretch> EpisodeLog::inside(TimeSpan span) const {
    const auto isInside = [&](const Stretch& each) {
        return each.span.fromS >= span.fromS && each.span.toS <= span.toS;
    };
    std::vector<Stretch> stretches;
    std::ranges::copy_if(final_, std::back_inserter(stretches), isInside);
    for (Stretch& stretch : unfinished()) {
        if (isInside(stretch)) {
            stretches.push_back(finished(std::move(stretch)));
        }
    }
    return stretches;
}

std::vector<Stretch> EpisodeLog::endingAfter(double timeS, std::size_t earlier) const {
    auto first = std::ranges::partition_point(final_, [&](const Stretch& each) { return each.span.toS <= timeS; });
    first -= std::min(first - final_.begin(), static_cast<std::ptrdiff_t>(earlier));
    std::vector<Stretch> stretches(first, final_.end());
    append(stretches, unfinished());
    return stretches;
}

} // namespace turboscope
