#include "experiment/idle/idle_plan.h"

#include "base/quantities.h"
#include "machine/devices/power_supply.h"
#include "machine/devices/survey.h"
#include "sampling/monitor.h"

#include <ctime>
#include <random>

namespace turboscope {
namespace {

void checkRanges(const IdleRequest& request) {
    constexpr double longestS = 600;
    constexpr double weekS = 7 * 24 * 3600;
    if (!(request.windowS >= 0.05 &&
          request.windowS <= longestIntervalS)) { // In a longer one, the energy counter could wrap unseen.
        throw UsageError("a window must last from 0.05 to {} seconds, not {}", longestIntervalS, request.windowS);
    }
    if (!(request.settleS >= 0 && request.settleS <= longestS)) {
        throw UsageError("the wait before a window must be from 0 to {} seconds, not {}", longestS, request.settleS);
    }
    const double leastS = std::ceil(fewestIdleWindows * (request.windowS + request.settleS));
    if (request.budgetS < leastS || request.budgetS > weekS) {
        throw UsageError("the budget must be at most a week, and at least {} seconds unless the windows are shorter",
                         leastS);
    }
}

/// The deepest state that the kernel would use by itself, on the first CPU that is held above it. Else empty.
std::string stateBeyondLimit(const Machine& machine, const Settings& settings, const Knob& knob) {
    for (const auto& [id, limit] : settings.idleLimit) {
        const Cpu* cpu = machine.find(id);
        if (cpu == nullptr) {
            continue;
        }
        const std::vector<IdleState>& states = cpu->idleStates;
        for (auto state = states.rbegin(); state != states.rend() && state->name != limit; ++state) {
            if (!state->offByDefault && contains(knob.choices, state->name)) {
                return state->name;
            }
        }
    }
    return "";
}

std::optional<IdleCandidate> liftedIdleLimit(const IdleSearch& search, const std::vector<Knob>& knobs) {
    const Knob* knob = findKnob(knobs, "idle-limit");
    if (knob == nullptr || !knob->available()) {
        return std::nullopt;
    }
    const std::string state = stateBeyondLimit(*search.machine, *search.settings, *knob);
    if (state.empty()) {
        return std::nullopt;
    }
    return IdleCandidate{.change = {knob->name, state},
                         .title = fmt::format("letting the cores enter {}", printable(state)),
                         .trial = TrialClass::Safe};
}

IdleCandidate candidateOf(const DeviceGate& gate, const std::vector<Knob>& knobs) {
    IdleCandidate candidate{.change = {gate.knob, gate.value},
                            .title = gate.gate == Gate::LinkPolicy
                                         ? std::string(cureOf(gate.gate))
                                         : fmt::format("{} for {}", cureOf(gate.gate), nameOfDevice(gate)),
                            .trial = gate.knob.empty() ? TrialClass::PrintOnly : gate.trial,
                            .risk = gate.risk,
                            .advice = gate.advice};
    if (const Knob* knob = findKnob(knobs, gate.knob);
        knob != nullptr && !knob->available() && candidate.trial != TrialClass::PrintOnly) {
        candidate.trial = TrialClass::PrintOnly;
        candidate.advice = fmt::format("It cannot be changed now: {}.", knob->reason);
    }
    return candidate;
}

std::vector<IdleCandidate> findCandidates(Os& os, const IdleSearch& search, const DeviceSurvey& survey) {
    const std::vector<Knob> knobs = listKnobs(os, *search.machine, *search.settings);
    std::vector<IdleCandidate> candidates;
    if (const auto lifted = liftedIdleLimit(search, knobs)) {
        candidates.push_back(*lifted);
    }
    std::set<std::string> listed; // Like USB devices share one knob.
    for (const DeviceGate& gate : suspectsOf(survey)) {
        if (gate.knob.empty() || listed.insert(gate.knob).second) {
            candidates.push_back(candidateOf(gate, knobs));
        }
    }
    for (IdleCandidate& candidate : candidates) {
        candidate.allowed = candidate.trial == TrialClass::Safe;
    }
    return candidates;
}

bool isKnobOrItsFamily(const std::string& name, const std::string& knob) {
    return !name.empty() && (knob == name || knob.starts_with(name + ':'));
}

std::string whatCanBeAllowed(const std::vector<IdleCandidate>& candidates) {
    Strings names;
    for (const IdleCandidate& candidate : candidates) {
        if (candidate.trial == TrialClass::Ask) {
            names.push_back(candidate.change.knob);
        }
    }
    return names.empty() ? "nothing on this machine needs --allow" : "what can be allowed here: " + join(names, ", ");
}

void allowByName(std::vector<IdleCandidate>& candidates, const std::string& name) {
    bool any = false;
    const IdleCandidate* barred = nullptr;
    for (IdleCandidate& candidate : candidates) {
        if (!isKnobOrItsFamily(name, candidate.change.knob)) {
            continue;
        }
        if (candidate.trial == TrialClass::PrintOnly) {
            barred = &candidate;
        } else {
            any = candidate.allowed = true;
        }
    }
    if (any) {
        return;
    }
    if (barred != nullptr) {
        throw UsageError("{} is never tried. {} {}", printable(barred->change.knob),
                         printable(trim(barred->risk + ' ' + barred->advice)),
                         capitalized(whatCanBeAllowed(candidates)));
    }
    throw UsageError("{} names no power saving that is off on this machine; {}", quote(name),
                     whatCanBeAllowed(candidates));
}

std::string whyUnmeasurable(Os& os, const Machine& machine) {
    // Only root sees a real CPU's counters, so their absence is known only after authenticating.
    const bool rootMaySeeMore = machine.origin == Origin::Native && !machine.privileged && !machine.virtualMachine &&
                                machine.identity.vendor != Vendor::Other;
    if (machine.sourceUsable("energy") || rootMaySeeMore || known(PowerSupplyReader(os).batteryW())) {
        return "";
    }
    return fmt::format("This {}machine counts neither its package's sleep nor its power",
                       machine.virtualMachine ? "virtual " : "");
}

bool countsPackageSleep(Os& os, const SamplerOptions& sampling) {
    Sampler sampler(os, sampling);
    os.sleep(0.05);
    return packageSleepOf(sampler.take()).counted();
}

} // namespace

IdleSearch planIdleSearch(Os& os, const SamplerOptions& sampling, const IdleRequest& request) {
    checkRanges(request);
    const MachinePtr machine = Sampler(os, sampling).machine();
    IdleSearch search{.request = request,
                      .machine = machine,
                      .settings = std::make_shared<const Settings>(readSettings(os, *machine)),
                      .startedS = static_cast<double>(std::time(nullptr))};
    if (!request.seed) {
        search.request.seed = std::random_device()() % 1000000000;
    }
    const DeviceSurvey survey = surveyDevices(os, *machine);
    search.candidates = findCandidates(os, search, survey);
    for (const std::string& name : request.allowed) {
        allowByName(search.candidates, name);
    }
    if (const std::string reason = whyUnmeasurable(os, *machine);
        !reason.empty() && !countsPackageSleep(os, sampling)) {
        search.unmeasurable = reason + ", so no change could be shown to help.";
        if (machine->virtualMachine) { // Its devices are no suspects, since the host decides how the package sleeps.
            search.candidates.clear();
            return search;
        }
    }
    if (survey.display.on.value_or(false) && search.unmeasurable.empty()) {
        search.notes.emplace_back("A display is on, which keeps the GPU at work and can hide a gain. Let it go off "
                                  "during a search, to see how little this machine can draw.");
    }
    for (const std::string& unread : survey.unread) {
        search.notes.push_back(fmt::format("Not checked: {}.", printable(unread)));
    }
    return search;
}

IdleSearch beginIdleSearch(const Session& session, const IdleRequest& request) {
    if (!session.live()) {
        throw UsageError("a capture's settings cannot be changed");
    }
    // Authenticating puts such changes back, after which the candidates would be others.
    if (session.hasLeftChanges()) {
        throw Error("{}", leftChangesNote);
    }
    IdleSearch search = planIdleSearch(session.os(), session.samplerOptions(), request);
    search.demo = session.demo();
    return search;
}

} // namespace turboscope
