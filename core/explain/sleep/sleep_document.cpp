#include "explain/sleep/sleep_document.h"

#include "base/quantities.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// A weak suspect gets only its class, or the risks of harmless settings would fill the page.
std::string howToOpen(const DeviceGate& gate) {
    const bool canBeTried = !gate.knob.empty() && gate.trial != TrialClass::PrintOnly;
    if (canBeTried && gate.trial == TrialClass::Safe) {
        return "Safe to try.";
    }
    if (gate.suspicion == Suspicion::Weak && gate.knob.empty()) {
        return "";
    }
    if (gate.suspicion == Suspicion::Weak) {
        return canBeTried ? "Risky to try." : "Too risky to try.";
    }
    const std::string demand = gate.gate == Gate::Latency ? gate.reading + ". " : "";
    return canBeTried ? "Risky to try. " + gate.risk : demand + gate.advice + ' ' + gate.risk;
}

} // namespace

Section suspectsSection(const SleepDepth& depth) {
    constexpr std::size_t mostListed = 6;
    if (depth.suspects.empty() && depth.unread.empty()) {
        return {};
    }
    Section section{.heading = "Suspects"};
    for (const DeviceGate& gate : std::span(depth.suspects).first(std::min(depth.suspects.size(), mostListed))) {
        section.points.push_back({"", std::string(trim(fmt::format("{}, {}. {}", capitalized(nameOfDevice(gate)),
                                                                   faultOf(gate.gate), howToOpen(gate))))});
    }
    Strings remarks;
    if (!depth.suspects.empty()) {
        remarks.emplace_back(
            "The likeliest comes first. Most machines have some such settings, and most are harmless.");
    }
    if (depth.suspects.size() > mostListed) {
        remarks.push_back(fmt::format("With --format json, explain lists all {}.", depth.suspects.size()));
    }
    for (const std::string& subject : depth.unread) {
        section.points.push_back({"Not checked", subject + (subject.ends_with('.') ? "" : ".")});
    }
    section.smallPrint = join(remarks, " ");
    return section;
}

Json packageSharesJson(const PackageSample& package) {
    Json shares = Json::object();
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        if (const float pct = package.reachedPct.at(i); known(pct)) {
            shares[fmt::format("PC{}", reachedPackageStates.at(i))] = jsonNumber(pct, 2);
        }
    }
    return shares;
}

Json sleepJson(const SleepDepth& depth) {
    Json suspects = Json::array();
    for (const DeviceGate& gate : depth.suspects) {
        suspects.push_back({{"device", nameOfDevice(gate)},
                            {"address", jsonText(gate.device.address)},
                            {"gate", gateNames.of(gate.gate)},
                            {"suspicion", suspicionNames.of(gate.suspicion)},
                            {"evidence", gate.reading},
                            {"class", trialClassNames.of(gate.trial)},
                            {"try", jsonText(gate.knob.empty() ? "" : gate.knob + '=' + gate.value)},
                            {"risk", jsonText(gate.risk)},
                            {"advice", jsonText(gate.advice)}});
    }
    const bool ofTime = depth.package.counted() && !depth.packageSharesAreRatios;
    return {{"state", sleepStateNames.of(depth.state)},
            {"summary", std::string(trim(depth.lead + ' ' + depth.figures))},
            {"seconds", jsonNumber(depth.idleS, 3)},
            {"cores_deep_pct", jsonNumber(depth.coresPct, 2)},
            {"wake_ups_per_s", jsonNumber(depth.wakeUpsPerS, 1)},
            {"package_state", jsonText(depth.package.counted() ? fmt::format("PC{}", depth.package.deepest) : "")},
            {"package_pct", ofTime ? packageSharesJson(depth.shares) : Json()},
            {"watts", jsonNumber(depth.watts, 2)},
            {"suspects", suspects},
            {"not_checked", depth.unread}};
}

} // namespace turboscope
