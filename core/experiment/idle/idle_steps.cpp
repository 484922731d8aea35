#include "base/quantities.h"
#include "experiment/idle/idle_bench.h"
#include "experiment/idle/idle_driver.h"
#include "experiment/idle/idle_gauges.h"

#include <random>

// Each blocker hides the gain from the others, so the search makes all changes, and then takes them back one by one.
namespace turboscope {
namespace {

/// Thrown where the windows so far cannot be set beside those to come.
struct StartAgain {};
/// Thrown to end the search early.
struct EndWith {
    IdleEnding ending;
};

enum class Loss { None, Doubtful, Obvious };

constexpr double riskOfSuspecting = 0.1;
constexpr std::size_t windowsForDoubt = 4;
constexpr int mostRepeatsInARow = 5;
constexpr int mostRepeats = 20;
constexpr int mostNewConditions = 2;

std::string describeDifference(const IdleConditions& before, const IdleConditions& after) {
    if (before.displayOn != after.displayOn) {
        return after.displayOn.value_or(false) ? "the display came on" : "the display went off";
    }
    if (before.powerSource != after.powerSource) {
        return after.powerSource == PowerSource::Battery ? "the charger was unplugged" : "the charger was plugged in";
    }
    return "";
}

class IdleSteps {
public:
    IdleSteps(Os& os, IdleBench& bench, IdleSearch& search, const IdleEvents& events)
        : os_(os), bench_(bench), search_(search), events_(events), left_(search.changesToTry()),
          random_(static_cast<std::uint64_t>(search.request.seed.value_or(0))), lastEndS_(os.steadyS()) {}

    IdleEnding run() {
        for (;;) {
            try {
                return attempt();
            } catch (const StartAgain&) {
            } catch (const EndWith& end) {
                return end.ending;
            } catch (const IdleSearchCancelled&) {
                return IdleEnding::Unfinished;
            }
        }
    }

private:
    IdleEnding attempt() {
        if (left_.empty()) {
            return IdleEnding::NothingToTry;
        }
        conditions_.reset();
        start_.clear();
        best_.clear();
        windowsLeft_ = fewestIdleWindows + left_.size() - 1;
        measureStart();
        drop(bench_.apply(left_));
        if (left_.empty()) {
            return IdleEnding::NothingToTry;
        }
        while (best_.size() < idleOpeningWindows) {
            best_.push_back(measure(IdleStage::AllChanges, left_));
        }
        gauges_ = gainsOver(start_, best_);
        if (gauges_.empty()) {
            return IdleEnding::NoGain;
        }
        takeBackOneByOne();
        confirm();
        return IdleEnding::Confirmed;
    }

    void measureStart() {
        while (start_.size() < idleOpeningWindows) {
            start_.push_back(measure(IdleStage::Start, {}));
        }
        // The first had no others to be judged by.
        if (!disturbanceAgainst(start_.front(), {start_.begin() + 1, start_.end()}).empty()) {
            start_.erase(start_.begin());
            start_.push_back(measure(IdleStage::Start, {}));
        }
    }

    /// Where either of two changes would do, the one that is taken back first goes: the riskier, and then the wider or
    /// less likely one.
    [[nodiscard]] std::vector<std::size_t> orderOfTakingBack() const {
        std::vector<std::size_t> order(left_.rbegin(), left_.rend());
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
            const IdleCandidate& candidate = search_.candidates[index];
            return std::pair(candidate.trial, !contains(candidate.change.knob, ':'));
        });
        return order;
    }

    void takeBackOneByOne() {
        const std::vector<std::size_t> order = orderOfTakingBack();
        std::vector<std::size_t> doubtful;
        // Without the last change the machine is as at the start, and the confirming rounds test just that.
        for (std::size_t i = 0; i < order.size() && left_.size() > 1; ++i) {
            windowsLeft_ = order.size() - i + doubtful.size() * windowsForDoubt + 2 * idleConfirmingRounds;
            switch (lossWithout(order[i])) {
            case Loss::None: left_.erase(order[i]); break;
            case Loss::Doubtful: doubtful.push_back(order[i]); break;
            case Loss::Obvious: break;
            }
        }
        // These come last, when the noise is best known.
        for (std::size_t i = 0; i < doubtful.size() && left_.size() > 1; ++i) {
            windowsLeft_ = (doubtful.size() - i) * windowsForDoubt + 2 * idleConfirmingRounds;
            if (!suffersInFreshPairs(allBut(doubtful[i]))) {
                left_.erase(doubtful[i]);
            }
        }
    }

    [[nodiscard]] CandidateSet allBut(std::size_t candidate) const {
        CandidateSet others = left_;
        others.erase(candidate);
        return others;
    }

    Loss lossWithout(std::size_t candidate) {
        constexpr double riskOfObviousLoss = 1e-4;
        IdleWindows without;
        while (without.size() < 2) {
            without.push_back(measure(IdleStage::TakingBack, allBut(candidate)));
            if (!suffers(gauges_, best_, {without.back()}, {&start_, &best_}, riskOfSuspecting)) {
                append(best_, without);
                return Loss::None;
            }
        }
        // The gain must come back with the change, or else the machine has only drifted.
        best_.push_back(measure(IdleStage::TakingBack, left_));
        return suffers(gauges_, {best_.back()}, without, {&start_, &best_, &without}, riskOfObviousLoss)
                   ? Loss::Obvious
                   : Loss::Doubtful;
    }

    /// Among many changes, some look needed by chance, so the windows that raised the doubt are not used again.
    bool suffersInFreshPairs(const CandidateSet& others) {
        constexpr double risk = 0.005;
        constexpr std::size_t mostPairs = 4;
        IdleWindows with;
        IdleWindows without;
        const std::vector<const IdleWindows*> alike{&start_, &best_, &with, &without};
        bool proven = false;
        bool open = true;
        while (open && !proven && with.size() < mostPairs) {
            with.push_back(measure(IdleStage::TakingBack, left_));
            without.push_back(measure(IdleStage::TakingBack, others));
            proven = suffers(gauges_, with, without, alike, risk);
            open = with.size() < 2 || suffers(gauges_, with, without, alike, riskOfSuspecting);
        }
        append(best_, with);
        return proven;
    }

    /// Whether each round has the changes first. About half do, so that drift falls on both sides alike.
    std::array<bool, idleConfirmingRounds> drawOrderOfRounds() {
        // Not std::shuffle, whose order differs between libraries.
        std::array<bool, idleConfirmingRounds> order{};
        const std::size_t odd = random_() % 2;
        for (std::size_t round = 0; round < order.size(); ++round) {
            order.at(round) = round % 2 == odd;
            std::swap(order.at(round), order.at(random_() % (round + 1)));
        }
        return order;
    }

    void confirm() {
        const int depth = gauges_.back().depth;
        windowsLeft_ = 2 * idleConfirmingRounds;
        for (const bool changesFirst : drawOrderOfRounds()) {
            for (const bool withChanges : {changesFirst, !changesFirst}) {
                measure(IdleStage::Confirming, withChanges ? left_ : CandidateSet());
            }
        }
        search_.kept = left_;
        search_.depth = depth;
    }

    void tell(const std::string& note) {
        search_.notes.push_back(note);
        if (events_.onNote) {
            events_.onNote(note);
        }
    }

    /// Returns whether any of them was still in play.
    bool drop(const LostChanges& lost) {
        bool inPlay = false;
        for (const auto& [index, reason] : lost) {
            IdleCandidate& candidate = search_.candidates[index];
            candidate.dropped = true;
            inPlay = left_.erase(index) > 0 || inPlay;
            tell(fmt::format("{} was left out, since {}.", capitalized(candidate.title), printable(reason)));
        }
        return inPlay;
    }

    void tellOfAwakeDevices(const std::vector<std::size_t>& changes) {
        if (!changes.empty()) {
            tell(fmt::format(
                "With {}, the device stayed awake. It is in use or its driver cannot suspend it, so it may still cost "
                "power.",
                joinWithAnd(mapped(changes, [&](std::size_t index) { return search_.candidates[index].title; }))));
        }
    }

    [[nodiscard]] std::string disturbanceOf(const IdleReading& reading) const {
        if (reading.gap) {
            return "the machine was suspended or a CPU was unplugged";
        }
        if (!reading.lost.empty()) {
            return "a device or its setting changed";
        }
        std::string changed = describeDifference(conditions_.value_or(reading.atStart), reading.atEnd);
        changed = changed.empty() ? describeDifference(reading.atStart, reading.atEnd) : changed;
        if (!changed.empty()) {
            return changed;
        }
        if (!reading.idle) {
            return conditions_ ? "a load came" : "the machine is not idle";
        }
        // Lifting the idle limit changes the cores' sleep on purpose.
        const bool lifted = std::ranges::any_of(reading.window.changes, [&](std::size_t index) {
            return search_.candidates[index].change.knob == "idle-limit";
        });
        return disturbanceAgainst(reading.window, lifted && !best_.empty() ? best_ : start_);
    }

    void record(IdleWindow window) {
        const double nowS = os_.steadyS();
        window.elapsedS = std::round(1000 * (nowS - std::exchange(lastEndS_, nowS))) / 1000;
        windowsLeft_ -= window.disturbance.empty() && windowsLeft_ > 0 ? 1 : 0;
        search_.windows.push_back(std::move(window));
        if (events_.onWindow) {
            events_.onWindow(search_.windows.back(), static_cast<double>(windowsLeft_) * windowAndWaitS());
        }
    }

    [[nodiscard]] double windowAndWaitS() const { return search_.request.windowS + search_.request.settleS; }

    void checkMeasurable(const IdleReading& reading) {
        const IdleWindow& window = reading.window;
        if (!reading.gap && search_.windows.empty() && !known(window.package.watts) && !known(window.batteryWatts) &&
            !sleepOf(window.package).counted()) {
            search_.unmeasurable = "Neither the package's sleep nor its power can be read here, even as root, so no "
                                   "change could be shown to help.";
            throw EndWith{IdleEnding::Unmeasurable};
        }
    }

    /// A display that has gone off for good may unmask any device, so all changes are in play again.
    void startAgainIfConditionsLast(const IdleReading& reading) {
        if (!conditions_ || reading.atStart != reading.atEnd || reading.atEnd == *conditions_) {
            return;
        }
        if (++newConditions_ > mostNewConditions) {
            throw EndWith{IdleEnding::Disturbed};
        }
        tell(fmt::format("The search started again, since {}.", describeDifference(*conditions_, reading.atEnd)));
        left_ = search_.changesToTry();
        throw StartAgain();
    }

    /// Measures until a window counts.
    IdleWindow measure(IdleStage stage, const CandidateSet& changes) {
        for (int inARow = 0;; ++inARow) {
            if (search_.spentS() + windowAndWaitS() > search_.budgetS()) {
                throw EndWith{IdleEnding::OutOfBudget};
            }
            if (drop(bench_.apply(CandidateSet(changes)))) {
                throw StartAgain();
            }
            IdleReading reading = bench_.measure();
            checkMeasurable(reading);
            tellOfAwakeDevices(reading.stayedAwake);
            reading.window.stage = stage;
            reading.window.disturbance = disturbanceOf(reading);
            const bool lostOneInPlay = drop(reading.lost);
            record(reading.window);
            if (lostOneInPlay) {
                throw StartAgain();
            }
            if (reading.window.disturbance.empty()) {
                conditions_ = reading.atEnd;
                wasIdle_ = true;
                return reading.window;
            }
            startAgainIfConditionsLast(reading);
            if (!wasIdle_ && !reading.idle && !reading.gap && inARow >= 1) {
                throw EndWith{IdleEnding::NotIdle};
            }
            if (inARow == mostRepeatsInARow || ++repeats_ > mostRepeats) {
                throw EndWith{IdleEnding::Disturbed};
            }
        }
    }

    Os& os_;
    IdleBench& bench_;
    IdleSearch& search_;
    const IdleEvents& events_;
    CandidateSet left_; ///< Neither dropped nor found needless.
    std::mt19937_64 random_;
    double lastEndS_;
    std::optional<IdleConditions> conditions_; ///< Those of this attempt's windows.
    IdleWindows start_;
    IdleWindows best_; ///< Those that lacked no needed change.
    std::vector<IdleGauge> gauges_;
    std::size_t windowsLeft_ = 0;
    bool wasIdle_ = false;
    int repeats_ = 0;
    int newConditions_ = 0;
};

} // namespace

void runIdleSearch(Os& os, const SamplerOptions& sampling, Control& control, IdleSearch& search,
                   const IdleEvents& events) {
    if (!search.canRun()) {
        return;
    }
    IdleBench bench(os, sampling, control, search, events.cancelled);
    try {
        search.ending = IdleSteps(os, bench, search, events).run();
    } catch (...) {
        bench.putBack(); // If this fails too, that is the more urgent news.
        throw;
    }
    bench.putBack();
}

} // namespace turboscope
