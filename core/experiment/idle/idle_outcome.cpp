#include "experiment/idle/idle_outcome.h"

namespace turboscope {
namespace {

/// `step` is the last digit that is printed, below which no margin is claimed.
template <typename Figure>
IdleEffect effectOn(const Figure& figure, const std::vector<IdleWindow>& without, const std::vector<IdleWindow>& with,
                    double step) {
    Summary before = summarize(mapped(without, figure));
    Summary after = summarize(mapped(with, figure));
    if (before.count < without.size() || after.count < with.size()) {
        return {};
    }
    before.rounding = after.rounding = step / 2;
    return {before.mean, after.mean, welchDifference(before, after)};
}

} // namespace

std::vector<IdleWindow> lastWindowsOf(const IdleSearch& search, IdleStage stage, std::size_t most) {
    std::vector<IdleWindow> windows;
    for (auto window = search.windows.rbegin(); window != search.windows.rend() && windows.size() < most; ++window) {
        if (window->stage == stage && window->disturbance.empty()) {
            windows.insert(windows.begin(), *window);
        }
    }
    return windows;
}

PackageSample meanPackageOf(const std::vector<IdleWindow>& windows) {
    const auto meanOf = [&](const auto& figure) { return static_cast<float>(averageOf(windows, figure)); };
    PackageSample mean{.watts = meanOf([](const IdleWindow& window) { return window.package.watts; })};
    for (std::size_t i = 0; i < mean.reachedPct.size(); ++i) {
        mean.reachedPct.at(i) = meanOf([i](const IdleWindow& window) { return window.package.reachedPct.at(i); });
    }
    return mean;
}

IdleOutcome outcomeOf(IdleSearch search) {
    if (search.windows.empty() && !search.canRun()) {
        search.ending = search.unmeasurable.empty() ? IdleEnding::NothingToTry : IdleEnding::Unmeasurable;
    }
    IdleOutcome outcome{.search = std::move(search)};
    if (outcome.search.ending != IdleEnding::Confirmed) {
        return outcome;
    }
    std::vector<IdleWindow> without;
    std::vector<IdleWindow> with;
    for (const IdleWindow& window : lastWindowsOf(outcome.search, IdleStage::Confirming, 2 * idleConfirmingRounds)) {
        if (window.changes.empty() || window.changes == outcome.search.kept) {
            (window.changes.empty() ? without : with).push_back(window);
        }
    }
    if (with.size() != idleConfirmingRounds || without.size() != idleConfirmingRounds) {
        outcome.search.ending = IdleEnding::Unfinished; // Its file has lost some windows.
        return outcome;
    }
    outcome.watts =
        effectOn([](const IdleWindow& window) -> double { return window.package.watts; }, without, with, 0.01);
    outcome.batteryWatts = effectOn(&IdleWindow::batteryWatts, without, with, 0.01);
    if (const int depth = outcome.search.depth; depth > 0) {
        outcome.deepPct = effectOn([depth](const IdleWindow& window) { return sharePctFrom(window.package, depth); },
                                   without, with, 0.1);
    }
    outcome.before = sleepOf(meanPackageOf(without));
    outcome.after = sleepOf(meanPackageOf(with));
    return outcome;
}

bool IdleOutcome::complete() const {
    return search.ending == IdleEnding::Confirmed || search.ending == IdleEnding::NoGain ||
           (search.ending == IdleEnding::NothingToTry && search.windows.empty());
}

bool IdleOutcome::sleepsDeeper() const {
    return deepPct.rose() && deepPct.difference.difference >= reachedFromPct;
}

bool IdleOutcome::hasWinner() const {
    return (watts.fell() || batteryWatts.fell() || sleepsDeeper()) && !watts.rose() && !batteryWatts.rose();
}

std::vector<Change> IdleOutcome::winningChanges() const {
    std::vector<Change> changes;
    if (hasWinner()) {
        changes = mapped(search.kept, [&](std::size_t index) { return search.candidates[index].change; });
        sortChanges(changes);
    }
    return changes;
}

CandidateVerdict IdleOutcome::verdictOn(std::size_t candidate) const {
    if (search.candidates[candidate].dropped) {
        return CandidateVerdict::Dropped;
    }
    if (std::ranges::none_of(search.windows,
                             [&](const IdleWindow& each) { return each.changes.contains(candidate); })) {
        return CandidateVerdict::NotTried;
    }
    if (!complete()) {
        return CandidateVerdict::Undecided;
    }
    if (!search.kept.contains(candidate)) {
        return CandidateVerdict::NoGain;
    }
    return hasWinner() ? CandidateVerdict::Proven : CandidateVerdict::Unproven;
}

} // namespace turboscope
