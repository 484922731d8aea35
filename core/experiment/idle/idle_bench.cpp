#include "experiment/idle/idle_bench.h"

#include "explain/sleep/sleep_situation.h"
#include "machine/devices/power_supply.h"
#include "samples/active_cores.h"
#include "session/privileged_program.h"

namespace turboscope {
namespace {

constexpr const char* deviceHasGone = "the device has gone";

/// As it is stored, so that a saved search gives the same answer.
float roundedFigure(double value, double scale) {
    return static_cast<float>(std::round(value * scale) / scale);
}

PackageSample storedPackageOf(const Sample& sample) {
    PackageSample stored{.watts = roundedFigure(sample.watts(), 1000)};
    if (const PackageSample* least = leastDeepPackage(sample)) {
        std::ranges::transform(least->reachedPct, stored.reachedPct.begin(),
                               [](float pct) { return roundedFigure(pct, 100); });
    }
    return stored;
}

} // namespace

IdleBench::IdleBench(Os& os, const SamplerOptions& sampling, Control& control, const IdleSearch& search,
                     std::function<bool()> cancelled)
    : os_(os), control_(control), search_(search), cancelled_(std::move(cancelled)), sampler_(os, sampling),
      usersChanges_(control.changes()) {
    const std::vector<LiveGate> gates = gatesWithKnobs(os, *sampler_.machine());
    for (const std::size_t candidate : search.changesToTry()) {
        const LiveGate* gate = findBy(gates, &LiveGate::knob, changeOf(candidate).knob);
        nodes_[candidate] = gate != nullptr ? gate->nodes : std::vector<GateNode>();
    }
}

void IdleBench::takeBack(std::size_t candidate) {
    inForce_.erase(candidate);
    justMade_.erase(candidate);
    settled_ = false;
    const std::string& knob = changeOf(candidate).knob;
    control_.revert(knob);
    for (const ChangeInForce& was : usersChanges_) {
        if (was.change.knob == knob && !hasVanished(candidate)) {
            control_.set(was.change);
        }
    }
}

LostChanges IdleBench::apply(const CandidateSet& changes) {
    for (const std::size_t candidate : CandidateSet(inForce_)) {
        if (!changes.contains(candidate)) {
            takeBack(candidate);
        }
    }
    std::map<std::string, std::size_t> byKnob;
    std::vector<Change> wanted;
    for (const std::size_t candidate : changes) {
        if (!inForce_.contains(candidate)) {
            byKnob[wanted.emplace_back(changeOf(candidate)).knob] = candidate;
        }
    }
    sortChanges(wanted);
    LostChanges lost;
    for (const Change& change : wanted) {
        const std::size_t candidate = byKnob[change.knob];
        settled_ = false;
        try {
            control_.set(change);
            inForce_.insert(candidate);
            justMade_.insert(candidate);
        } catch (const HelperLost&) {
            throw;
        } catch (const Error& failure) {
            lost[candidate] =
                hasVanished(candidate) ? deviceHasGone : fmt::format("it could not be made: {}", failure.what());
            nodes_.erase(candidate);
        }
    }
    return lost;
}

void IdleBench::putBack() {
    // One that is stuck must not keep the others in force.
    std::exception_ptr failure;
    while (!inForce_.empty()) {
        try {
            takeBack(*inForce_.rbegin());
        } catch (const Error&) {
            failure = failure ? failure : std::current_exception();
        }
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

void IdleBench::pause(double seconds) {
    // Each look wakes a CPU, so there are few.
    constexpr double lookEveryS = 1;
    for (int look = 0;; ++look) {
        if (cancelled_ && cancelled_()) {
            throw IdleSearchCancelled();
        }
        if (look * lookEveryS >= seconds) {
            return;
        }
        os_.sleep(std::min(seconds - look * lookEveryS, lookEveryS));
    }
}

std::vector<std::size_t> IdleBench::settle() {
    constexpr double stepS = 1;
    // Without a change, only the drawing of the last line of progress has to pass.
    const double waitS =
        std::exchange(settled_, true) ? std::min(search_.request.settleS, stepS) : search_.request.settleS;
    pause(waitS);
    std::vector<std::size_t> awake(justMade_.begin(), justMade_.end());
    justMade_.clear();
    const auto needsNoWait = [&](std::size_t candidate) {
        return neverSuspend_.contains(candidate) || std::ranges::all_of(nodes_[candidate], [&](const GateNode& node) {
                   return node.statusNode.empty() || os_.read(node.statusNode).value_or("suspended") == "suspended";
               });
    };
    std::erase_if(awake, needsNoWait);
    for (int step = 0; !awake.empty() && waitS + step * stepS < longestSuspendWaitS; ++step) {
        pause(stepS);
        std::erase_if(awake, needsNoWait);
    }
    neverSuspend_.insert(awake.begin(), awake.end());
    return awake;
}

IdleConditions IdleBench::readConditions() {
    const DeviceSurvey survey = surveyDevices(os_, *sampler_.machine());
    return {survey.display.on, PowerSupplyReader(os_).source()};
}

std::map<std::string, std::optional<std::string>> IdleBench::readNodes() {
    std::map<std::string, std::optional<std::string>> values;
    for (const auto& [candidate, nodes] : nodes_) {
        for (const GateNode& node : nodes) {
            values[node.node] = os_.read(node.node);
        }
    }
    return values;
}

bool IdleBench::hasVanished(std::size_t candidate) {
    return std::ranges::any_of(nodes_[candidate], [&](const GateNode& node) { return !os_.read(node.node); });
}

/// Changes that are not in force count too: a daemon that makes one spoils the windows without it.
LostChanges IdleBench::findLost(const std::map<std::string, std::optional<std::string>>& nodesBefore) {
    const std::vector<ChangeInForce> made = control_.changes();
    LostChanges lost;
    for (const auto& entry : nodes_) {
        const std::size_t candidate = entry.first;
        const auto own = std::ranges::find(made, changeOf(candidate), &ChangeInForce::change);
        const bool inForce = inForce_.contains(candidate);
        const auto differs = [&](const GateNode& node) { return os_.read(node.node) != nodesBefore.at(node.node); };
        if (hasVanished(candidate)) {
            lost[candidate] = deviceHasGone;
        } else if (inForce && own != made.end() && !own->overwritten.empty()) {
            lost[candidate] = own->overwritten;
        } else if (inForce && own == made.end()) {
            lost[candidate] = "it did not stay in force";
        } else if (std::ranges::any_of(entry.second, differs)) {
            lost[candidate] = "another program has changed that setting";
        }
    }
    for (const auto& [candidate, reason] : lost) {
        if (inForce_.contains(candidate)) {
            takeBack(candidate);
        }
        nodes_.erase(candidate);
    }
    return lost;
}

IdleReading IdleBench::measure() {
    // All but the counters is read before the wait or after the window.
    const auto nodesBefore = readNodes();
    IdleReading reading{.window = {.changes = inForce_}, .atStart = readConditions()};
    reading.stayedAwake = settle();
    sampler_.take();
    pause(search_.request.windowS);
    const Sample sample = sampler_.take();
    const Machine& machine = *sampler_.machine();
    IdleWindow& window = reading.window;
    window.package = storedPackageOf(sample);
    // A battery's figure lags, so only the one at the end is of this window.
    window.batteryWatts = std::round(1000 * PowerSupplyReader(os_).batteryW()) / 1000;
    window.busyPct = totalOf(sample.cpus, &CpuSample::busyPct);
    window.coresPct = coresDeepSleepPct(machine, sample);
    reading.idle = showsIdleMachine(machine, sample);
    reading.gap = sample.gap;
    reading.atEnd = readConditions();
    reading.lost = findLost(nodesBefore);
    return reading;
}

} // namespace turboscope
