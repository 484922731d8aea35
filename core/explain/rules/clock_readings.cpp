#include "explain/rules/clock_readings.h"

#include "base/quantities.h"
#include "explain/rules/cap_evidence.h"
#include "explain/rules/rules.h"

namespace turboscope {
namespace {

std::string rangeOfReadings(const Settings& settings) {
    const auto [lowest, highest] = std::ranges::minmax(settings.clockReadings, {}, &ClockReading::mhz);
    return std::round(lowest.mhz) == std::round(highest.mhz)
               ? fmt::format("{:.0f} MHz", lowest.mhz)
               : fmt::format("{:.0f} to {:.0f} MHz", lowest.mhz, highest.mhz);
}

Finding withoutDriver() {
    return {.evidence =
                "No cpufreq driver is active, so the OS does not manage the clock: the firmware or a hypervisor does.",
            .remedy =
                "Turn on SpeedStep, Speed Shift, Cool'n'Quiet or CPPC in the firmware's setup, and see that no boot "
                "argument disables the driver. " +
                askForLogAndSettings()};
}

/// An idle CPU reads as low, so this only says where to look.
std::optional<Finding> readingsFarBelowPolicy(const Situation& now, const std::vector<Finding>& findings) {
    const Settings& settings = now.settings;
    const double mhz = maxOf(settings.clockReadings, &ClockReading::mhz);
    const double allowedMhz = -maxOf(settings.policies, [](const PolicySettings& policy) { return -policy.maxMhz; });
    const double minimumMhz = maxOf(now.machine.cpus, &Cpu::minMhz);
    const bool atMinimum = mhz < 1.05 * minimumMhz && allowedMhz > 1.2 * mhz;
    const bool turboIsOff = findBy(findings, &Finding::cause, causeNamed("turbo-off")) != nullptr;
    const bool othersCouldExplain = std::ranges::any_of(findings, [](const Finding& finding) {
        return finding.cause != causeNamed("turbo-off") && finding.cause != causeNamed("idle-limit");
    });
    // Where the limit includes turbo, the base clock may be little over a quarter of it.
    const bool farBelow = known(now.coreKind().baseMhz) ? mhz < 0.6 * std::min(allowedMhz, now.coreKind().baseMhz)
                                                        : mhz < (turboIsOff ? 0.25 : 0.4) * allowedMhz;
    if (othersCouldExplain || !(atMinimum || farBelow)) {
        return std::nullopt;
    }
    const char* minimum = mhz < 0.95 * minimumMhz ? "below the minimum" : "the minimum";
    const bool one = settings.clockReadings.size() == 1;
    return Finding{.evidence = fmt::format(
                       "The {}, {}, {} {}, and the policy does not ask for that: it allows {:.0f} MHz.{}",
                       one ? "one reading" : "readings", rangeOfReadings(settings), one ? "is" : "are",
                       atMinimum ? minimum : "low", allowedMhz, turboIsOff ? " Missing turbo cannot explain it." : ""),
                   .remedy = "An idle CPU reads so too. If that was under load, something else holds the clock down. " +
                             needsLoad(now).step};
}

bool showsOnlyClocks(const Situation& now) {
    return !now.settings.clockReadings.empty() && now.settings.turbo == TurboState::Unknown &&
           std::ranges::none_of(now.settings.policies,
                                [](const PolicySettings& policy) { return known(policy.maxMhz); });
}

Finding clocksAlone(const Situation& now) {
    return {.evidence = fmt::format(
                "The load is not known, and the limits{} could not be read, so {} may be normal or not.",
                known(now.coreKind().maxMhz) ? "" : " and this CPU's highest clock", rangeOfReadings(now.settings)),
            .remedy = askForLogAndSettings()};
}

} // namespace

std::string describeReadings(const Settings& settings) {
    return fmt::format("{} of the clock, {}", countOf(settings.clockReadings.size(), "reading"),
                       rangeOfReadings(settings));
}

bool addRemarksOnPaste(const Situation& now, std::vector<Finding>& findings) {
    if (now.loaded() || !now.machine.pasted) {
        return false;
    }
    if (now.settings.noFrequencyDriver) {
        findings.insert(findings.begin(), withoutDriver());
    } else if (std::string unenforced = describeUnenforcedCap(now); !unenforced.empty()) {
        findings.push_back({.evidence = std::move(unenforced),
                            .remedy =
                                "If it is meant to hold, set it on every CPU, since cores can share a clock. If the "
                                "driver ignores it even then, turn turbo off or try another kernel."});
    } else if (auto low = readingsFarBelowPolicy(now, findings)) {
        findings.insert(findings.begin(), std::move(*low));
    } else if (findings.empty() && showsOnlyClocks(now)) {
        findings.push_back(clocksAlone(now));
    } else {
        return false;
    }
    return true;
}

} // namespace turboscope
