#pragma once

#include "experiment/idle/idle_driver.h"
#include "experiment/idle/idle_plan.h"
#include "machine/devices/survey.h"
#include "support/rig.h"

namespace turboscope {

/// A simulated machine whose devices are `count` shut gates of the safe class.
struct IdleRig {
    IdleRig(const std::string& model, std::size_t count, const std::map<std::size_t, int>& ceilings = {})
        : os(model, Simulator::Clock::Fake, DemoDay::Quiet), knobs(os.setCandidates(count, ceilings)) {}

    IdleSearch plan(IdleRequest request = {}) {
        request.seed = request.seed.value_or(1);
        return planIdleSearch(os, {}, request);
    }

    IdleOutcome run(IdleSearch search) {
        runIdleSearch(os, {}, changer, search, events);
        return outcomeOf(std::move(search));
    }
    IdleOutcome run() { return run(plan()); }

    /// Runs `action` once, as the window of that number ends. The first is 1.
    void afterWindow(std::size_t number, const std::function<void()>& action) {
        events.onWindow = [number, action, seen = std::size_t{0}](const IdleWindow&, double) mutable {
            if (++seen == number) {
                action();
            }
        };
    }

    /// The value of each file that a device's knob writes.
    std::map<std::string, std::string> nodes() {
        std::map<std::string, std::string> values;
        for (const LiveGate& gate : gatesWithKnobs(os, *Sampler(os, {}).machine())) {
            for (const GateNode& node : gate.nodes) {
                values[node.node] = os.text(node.node);
            }
        }
        return values;
    }

    GateNode nodeOf(const std::string& knob) {
        const std::vector<LiveGate> gates = gatesWithKnobs(os, *Sampler(os, {}).machine());
        return findBy(gates, &LiveGate::knob, knob)->nodes.at(0);
    }

    FaultySimulator os;
    Strings knobs;
    Journal journal;
    SettingsChanger changer{os, journal};
    IdleEvents events;
};

inline std::set<std::string> provenKnobsOf(const IdleOutcome& outcome) {
    const Strings knobs = mapped(outcome.winningChanges(), &Change::knob);
    return {knobs.begin(), knobs.end()};
}

/// On one line.
inline std::string idleTextOf(const IdleOutcome& outcome) {
    return join(wordList(toText(documentOf(outcome, {}), 10000)), " ");
}

} // namespace turboscope
