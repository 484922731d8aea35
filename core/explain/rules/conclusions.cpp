#include "base/quantities.h"
#include "explain/rules/rules.h"
#include "machine/top_clocks.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

constexpr const char* giveRatedClock = "Give the rated clock with --rated-mhz.";

bool isUnchecked(const Explanation& explanation, Cause cause) {
    return std::ranges::any_of(explanation.checks, [&](const Check& check) {
        return check.cause == cause && check.state == CheckState::NotChecked;
    });
}

/// Users mistake the base clock, which the CPU's name often holds, for the rated one.
bool ratingIsTooLow(const Situation& now, double ratedMhz) {
    // A Ryzen boosts up to 150 MHz past its rating, and its firmware's boost override adds up to 200.
    const double overshootMhz = now.machine.identity.vendor == Vendor::Amd ? 350 : 0;
    return now.clockMhz > std::max(1.03 * ratedMhz, ratedMhz + overshootMhz) ||
           (ratedMhz < 1.01 * now.coreKind().baseMhz && now.machine.turbo != TurboSupport::Absent &&
            !(ratedMhz >= highestClockMhz(now.machine, now.coreKind())));
}

/// For a log that shows a clock far below the nominal one, and too little else.
Finding farBelowNominal(const Situation& now) {
    const double mhz = nominalMhz(now.machine, now.coreKind());
    const char* meaning = "something holds the clock down, and nothing that was read shows what";
    if (now.partlyBusy) {
        meaning = "either something holds the clock down, or the load is too light to raise it";
    } else if (now.turboIsOff()) {
        meaning = "more than turbo being off holds the clock down, and nothing that was read shows what";
    }
    return {.evidence =
                fmt::format("Cause unknown: {:.0f} MHz while busy is only {:.0f}% of the nominal {:.0f} MHz{}, so {}.",
                            now.clockMhz, 100 * now.clockMhz / mhz, mhz,
                            known(now.coreKind().baseMhz) ? "" : " (the TSC's rate)", meaning),
            .remedy = askForLogAndSettings(),
            .costMhz = mhz - now.clockMhz};
}

Finding nothingInSettings(const Situation& now, const Explanation& explanation) {
    const bool pasted = now.machine.pasted;
    const bool capUnchecked = isUnchecked(explanation, causeNamed("frequency-cap"));
    const bool turboUnchecked = isUnchecked(explanation, causeNamed("turbo-off"));
    const auto& policies = now.settings.policies;
    const auto unjudged = std::ranges::find_if(
        policies, [](const PolicySettings& policy) { return known(policy.maxMhz) && !known(policy.uncappedMhz); });
    if (pasted && capUnchecked && unjudged != policies.end()) {
        return {.evidence =
                    fmt::format("The limit is {:.0f} MHz, and what was read does not show whether that is a cap.",
                                unjudged->maxMhz),
                .remedy = needsSetting(now, "").step};
    }
    if (now.settings.turboInDoubt && turboUnchecked) {
        return {.evidence = "What was read does not show for certain whether turbo is on.",
                .remedy = needsSetting(now, "").step};
    }
    const bool anyLimitRead = std::ranges::any_of(
        policies, [](const PolicySettings& policy) { return known(policy.maxMhz + policy.uncappedMhz); });
    const bool pasteShowsSome = pasted && (now.settings.turbo == TurboState::On || anyLimitRead);
    const bool blind = turboUnchecked && capUnchecked && now.settings.idleLimit.empty() && !pasteShowsSome;
    Finding finding{.evidence = blind ? "The settings that matter could not be read here, so nothing can be said yet."
                                      : "No setting that was read holds the clock back.",
                    .remedy = needsLoad(now).step};
    if (explanation.activity == Activity::Idle && !now.machine.logged()) {
        finding.remedy = "Load a core to see how fast it gets.";
    } else if (pasted && now.recent == nullptr && (turboUnchecked || capUnchecked)) {
        finding.remedy = needsSetting(now, "").step;
    }
    return finding;
}

/// Governors and CPUs raise the clock with the load, so a low one proves no fault.
Finding lightLoad(const Situation& now) {
    return {.evidence =
                fmt::format("The work keeps {} {:.0f}% busy, which may be too light a load to raise the clock.",
                            now.busyCores == 1 ? "the core" : "the cores", meanOver(*now.recent, now.busy).busyPct),
            .remedy = now.machine.logged() ? askForLogAndSettings()
                                           : "Work that waits so much gains little from a higher clock. Load a core "
                                             "fully to see how fast it gets."};
}

/// Where the clock to judge against is unknown, estimated or at odds with the user's rating.
std::optional<Finding> doubtAboutHighestClock(const Situation& now) {
    const CoreKind& kind = now.coreKind();
    if (now.machine.logged() && !known(now.top.mhz) && !known(nominalMhz(now.machine, kind))) {
        return Finding{
            .evidence = "Neither this CPU's base clock nor its highest was read, so that clock cannot be judged yet.",
            .remedy = askForLogAndSettings()};
    }
    if (kind.ladderMeasured && (!known(now.top.mhz) || now.top.estimate)) {
        const std::string measured =
            fmt::format("It was measured at {} with {} busy", formatClock(kind.ceilingMhz(now.workingCores)),
                        countOf(now.workingCores, "core"));
        if (!now.reaches(kind.ceilingMhz(now.workingCores))) {
            return Finding{.evidence = measured + ", and nothing that was checked accounts for the gap.",
                           .remedy = "Look at what has changed since: the cooling, the firmware, or the kind of work.",
                           .costMhz = now.shortfallMhz()};
        }
        return Finding{.evidence = measured + " too, but only the rated clock can show whether it boosts as it should.",
                       .remedy = giveRatedClock};
    }
    if (known(now.discreditedMhz) && !known(now.top.mhz)) {
        return Finding{.evidence =
                           fmt::format("The listed top of {} is wrong, so this CPU's highest clock is not known. "
                                       "Nothing that was checked limits it.",
                                       formatClock(now.discreditedMhz)),
                       .remedy = giveRatedClock};
    }
    const bool aboveBase = !(now.clockMhz < kind.baseMhz * 1.01);
    if ((!known(now.top.mhz) || now.top.estimate) && aboveBase) {
        return Finding{.evidence = fmt::format("This CPU's rated clock {}, and nothing that was checked limits it.",
                                               now.top.estimate ? "is only estimated" : "cannot be read"),
                       .remedy = giveRatedClock};
    }
    if (!now.fallsShort() && now.ceilingMhz < now.top.mhz) {
        return Finding{
            .evidence = fmt::format("This CPU's turbo limits end at {}, below the rated clock that you gave.",
                                    formatClock(kind.ceilingMhz(1))),
            .remedy = "Check the rating, which may need a boost feature that those limits leave out, and the "
                      "firmware's ratio limits."};
    }
    const double listedMhz = highestClockMhz(now.machine, kind);
    if (kind.topIsRated && listedMhz < now.top.mhz && now.reaches(listedMhz)) {
        return Finding{.evidence = fmt::format("AMD rates this model for {}, below the rated clock that you gave.",
                                               formatClock(listedMhz)),
                       .remedy = "Check the clock that you gave, and the firmware's boost override."};
    }
    if (!kind.topIsEstimate() && listedMhz < now.top.mhz && now.reaches(listedMhz) &&
        !exceedsListedTop(now.machine, kind, now.clockMhz)) {
        return Finding{.evidence =
                           fmt::format("This CPU lists {} as its highest clock, below the rated clock that you gave.",
                                       formatClock(listedMhz)),
                       .remedy = "Check the rating, and the firmware's ratio limits."};
    }
    return std::nullopt;
}

Strings uncheckedSuspects(const Explanation& explanation) {
    Strings suspects{isUnchecked(explanation, causeNamed("thermal")) ? "heat" : "",
                     isUnchecked(explanation, causeNamed("power-limit")) ? "the power limit" : ""};
    std::erase(suspects, "");
    return suspects;
}

Finding unexplainedGap(const Situation& now, const Explanation& explanation) {
    // The turbo step of so many cores is the yardstick, and so no part of the gap.
    const bool alone = std::ranges::none_of(explanation.findings, [](const Finding& finding) {
        return finding.costMhz > 0 && finding.cause != causeNamed("active-cores");
    });
    Finding finding{.evidence = alone ? "Cause unknown: nothing that was checked accounts for it."
                                      : "Nothing that was checked accounts for the rest of the gap.",
                    .costMhz = now.top.estimate ? missing : now.shortfallMhz()};
    if (alone && now.withinSpreadOfCores()) {
        finding.evidence = "That may be normal: only the best core is rated for the max turbo, and only under a light "
                           "load.";
        finding.remedy = "Rank the cores, to see whether the best one reaches it.";
        finding.preset = "best-core";
    } else if (now.machine.pasted && isUnchecked(explanation, causeNamed("frequency-cap"))) {
        finding.remedy = "Start with a frequency cap, which could not be checked. " + needsSetting(now, "").step;
    } else if (!uncheckedSuspects(explanation).empty() || now.clockMhz < 0.9 * now.allowedMhz) {
        finding.remedy = whereToLookForWideGap(explanation);
    } else {
        finding.remedy =
            "Rank the cores, since often only the best reaches the rated clock; then look at the firmware's settings.";
        finding.preset = "best-core";
    }
    return finding;
}

} // namespace

std::string whereToLookForWideGap(const Explanation& explanation) {
    const Strings suspects = uncheckedSuspects(explanation);
    return suspects.empty() ? "Check the power supply or charger, and the firmware's settings."
                            : fmt::format("Start with {}, which could not be checked.", join(suspects, " and "));
}

Finding atHighestClock(const Situation& now, double ratedMhz) {
    if (ratingIsTooLow(now, ratedMhz)) {
        return {.evidence = fmt::format("The rated clock that you gave, {}, looks too low for this CPU.",
                                        formatClock(ratedMhz)),
                .remedy = "Give the highest turbo or boost clock from the maker's specification, not the base clock."};
    }
    if (now.coreKind().topIsRated && !now.reaches(now.top.mhz)) {
        return {.cause = atMaxTurbo,
                .evidence =
                    "That is within 5% of the rated clock, which holds only for the best core under a light load.",
                .remedy = "Nothing is wrong. Ranking the cores shows which of them is the best.",
                .preset = "best-core"};
    }
    if (now.coreKind().topIsRated && now.clockMhz > 1.01 * now.top.mhz) {
        return {.cause = atMaxTurbo,
                .evidence =
                    fmt::format("That is above the rated {}, which many Ryzens boost past.", formatClock(now.top.mhz)),
                .remedy = "Nothing is wrong."};
    }
    if (now.top.estimate) {
        return {.cause = atMaxTurbo,
                .evidence = "That is within 5% of the kernel's estimate of the max turbo, which is often too high.",
                .remedy = giveRatedClock,
                .likely = true};
    }
    if (now.machine.turbo == TurboSupport::Unknown && driverListsEveryClock(now.machine)) {
        return {.cause = atMaxTurbo,
                .evidence = "That is the highest clock that the driver lists.",
                .remedy = "There is no more clock to be had, unless scaling_boost_frequencies lists a higher one."};
    }
    return {.cause = atMaxTurbo,
            .evidence = now.machine.turbo == TurboSupport::Absent ? "That is the highest clock: this CPU has no turbo."
                                                                  : "That is the max turbo.",
            .remedy = "Nothing is wrong. There is no more clock to be had."};
}

Finding nothingFound(const Situation& now, const Explanation& explanation) {
    if (!now.loaded()) {
        return nothingInSettings(now, explanation);
    }
    if (now.isFarBelowNominal() && now.fallsShort() &&
        (now.partlyBusy || !known(now.top.mhz) || !known(now.coreKind().baseMhz))) {
        return farBelowNominal(now);
    }
    if (now.partlyBusy && now.fallsShort()) {
        return lightLoad(now);
    }
    return doubtAboutHighestClock(now).value_or(unexplainedGap(now, explanation));
}

} // namespace turboscope
