#include "base/quantities.h"
#include "explain/sleep/sleep_rules.h"

namespace turboscope {
namespace {

std::string describeCounts(const PackageCounts& counts) {
    Strings moved;
    for (std::size_t i = 0; i < counts.seconds.size(); ++i) {
        if (counts.seconds.at(i) > 0) {
            moved.push_back(fmt::format("{:.1f} s in PC{}", counts.seconds.at(i), reachedPackageStates.at(i)));
        }
    }
    return fmt::format("{}, the package spent {}.", counts.sinceBoot ? "Since boot" : "Between the listings",
                       moved.empty() ? "no time asleep" : joinWithAnd(moved) + ", and no time in any other state");
}

/// The N of the PCN that has the most time, and its share.
std::pair<int, double> commonestState(const SleepDepth& depth) {
    const auto& shares = depth.shares.reachedPct;
    const auto* most = std::ranges::max_element(shares, {}, [](float pct) { return knownOr(pct, -1); });
    return {reachedPackageStates.at(static_cast<std::size_t>(most - shares.begin())), *most};
}

/// It reaches a deep state, but hardly ever.
bool isMostlyShallow(const SleepSituation& now) {
    return now.packageRests() && !now.packageReaches(now.depth.package.deepest);
}

/// "PC2 71.0% of the time and never deeper". The package must have reached a state.
std::string describePackageShare(const SleepSituation& now) {
    const PackageSleep& package = now.depth.package;
    const auto [commonest, commonestPct] = commonestState(now.depth);
    if (commonest < package.deepest) {
        return fmt::format("PC{} {:.1f}% of the time, and in PC{} {:.1f}%", commonest, commonestPct, package.deepest,
                           package.deepestPct);
    }
    const bool neverDeeper = package.deeperPct < 0.05 && !now.packageReaches(now.wantedDepth);
    const bool muchElsewhere = package.totalPct - package.deepestPct >= reachedFromPct;
    return fmt::format("PC{} {:.1f}% of the time{}{}", package.deepest, package.deepestPct,
                       neverDeeper ? " and never deeper" : "",
                       muchElsewhere ? fmt::format(", and it sleeps {:.0f}% in all", package.totalPct) : "");
}

std::string describeCoresSleep(const SleepDepth& depth) {
    if (!known(depth.coresPct)) {
        return "";
    }
    return depth.coresCounted
               ? fmt::format("The cores spend {:.0f}% of the time in {}.", depth.coresPct, depth.coreStates)
               : fmt::format("The OS asks for {} {:.0f}% of the time.", depth.coreStates, depth.coresPct);
}

std::string describePackagesSleep(const SleepSituation& now) {
    const PackageSleep& package = now.depth.package;
    if (now.counts != nullptr) {
        return describeCounts(*now.counts);
    }
    if (!package.counted()) {
        return "";
    }
    const std::string which = now.recent->packages.size() > 1
                                  ? fmt::format("Package {}, which sleeps least,", now.depth.shares.package)
                                  : "The package";
    return package.deepest == 0 ? fmt::format("{} sleeps {:.1f}% of the time.", which, package.totalPct)
                                : fmt::format("{} is in {}.", which, describePackageShare(now));
}

std::string describeFigures(const SleepSituation& now) {
    const SleepDepth& depth = now.depth;
    const bool several = now.recent != nullptr && now.recent->packages.size() > 1;
    Strings sentences{describeCoresSleep(depth), describePackagesSleep(now),
                      known(depth.watts) ? fmt::format("{} {:.1f} W, which is only a part of what the machine draws.",
                                                       several ? "The packages draw" : "The package draws", depth.watts)
                                         : ""};
    std::erase(sentences, "");
    return join(sentences, " ");
}

/// Why a package that sleeps as usual is not in its deepest state.
std::string whyNoDeeper(const SleepSituation& now) {
    const int reached = now.depth.package.deepest;
    if (now.isHeldByGraphicsCard()) {
        return "That is normal while a graphics card drives a display.";
    }
    if (reached >= now.possibleDepth && (now.possibleDepth > 0 || reached == reachedPackageStates.back())) {
        return "That is its deepest state.";
    }
    if (reached < 8) {
        return now.wantedDepth > reached
                   ? "That is normal for many CPUs, but the newer ones of desktops and laptops can reach PC8."
                   : "That is normal.";
    }
    if (now.devices != nullptr && now.devices->builtInEthernetInUse) {
        return "That is normal with a cable in the built-in Ethernet port.";
    }
    return now.wantedDepth > reached ? fmt::format("PC{} would save only a little more.", now.wantedDepth)
                                     : "That is normal while a display is on.";
}

std::string leadOnShallowSleep(const SleepSituation& now, const Finding& first) {
    const SleepDepth& depth = now.depth;
    const char* opening = depth.coresPct >= sleepsWellFromPct ? "The cores sleep well, but the" : "The";
    if (isMostlyShallow(now)) {
        return fmt::format("{} package mostly stops at PC{}.", opening, commonestState(depth).first);
    }
    if (now.packageRests()) {
        return fmt::format("{} package stops at PC{}.", opening, depth.package.deepest);
    }
    if (now.packageIsCounted()) {
        return fmt::format("{} package {}.", opening,
                           depth.package.totalPct < usedFromPct
                               ? "never sleeps"
                               : fmt::format("sleeps only {:.0f}% of the time", depth.package.totalPct));
    }
    if (first.cause == sleepCauseNamed("wake-ups")) {
        return "Frequent wake-ups keep the machine from deep sleep.";
    }
    if (first.cause == sleepCauseNamed("device")) {
        return "A device may keep the package from deep sleep.";
    }
    return first.cause == sleepCauseNamed("package-limit") ? "The firmware keeps the package from deep sleep."
                                                           : "The cores are kept from their deepest sleep.";
}

std::string restOnShallowSleep(const Finding& first, const SleepDepth& depth) {
    if (first.cause == sleepCauseNamed("device")) {
        const DeviceGate* chief = chiefSuspect(depth.suspects);
        return chief != nullptr ? fmt::format("Likely {}, {}.", shortNameOfDevice(*chief), faultOf(chief->gate))
                                : "Likely a device, but none stands out.";
    }
    return first.evidence;
}

std::string briefOnPackage(const SleepSituation& now, SleepState state) {
    const PackageSleep& package = now.depth.package;
    if (!package.counted()) {
        return "";
    }
    if (!now.packageRests()) {
        return fmt::format("package sleeps {:.0f}%", package.totalPct);
    }
    if (isMostlyShallow(now)) {
        return fmt::format("package mostly in PC{}", commonestState(now.depth).first);
    }
    return fmt::format("package {} PC{}", state == SleepState::Shallow ? "stops at" : "reaches", package.deepest);
}

Finding onUnexplainedShallowSleep(const SleepSituation& now) {
    const bool coresUnknown = !known(now.coresTogetherPct());
    Strings open{coresUnknown ? "one core that stays awake" : "",
                 now.depth.shares.gpuSleepPct >= sleepsWellFromPct ? "" : "a GPU that stays awake",
                 now.machine.packageLimit ? "" : "a limit in the firmware"};
    std::erase(open, "");
    return {.evidence = open.empty() ? "Nothing that was checked accounts for that."
                                     : fmt::format("It may be {}.", join(open, ", or ")),
            .remedy = now.fromOtherTools() && !open.empty() ? stepToPackageCounters(now) : stepToPackageLimit(now)};
}

Finding onUncountedPackage(const SleepSituation& now) {
    if (now.lacksStates) {
        return {.evidence = "Some of the package's states are left out, and it may have slept in those.",
                .remedy = stepToPackageCounters(now)};
    }
    if (now.isOfSuspend && now.counts == nullptr) {
        return {.evidence = "This run holds a suspend, so it does not show how the machine sleeps while it is on.",
                .remedy = stepToPackageCounters(now)};
    }
    if (now.counts != nullptr) {
        return {.evidence = "Counts since boot include suspend, in which any package sleeps deeply.",
                .remedy = {"List them twice, and paste both: ",
                           "f=/sys/kernel/debug/pmc_core/package_cstate_show; sudo cat $f; sleep 60; sudo cat $f"}};
    }
    if (now.machine.identity.vendor == Vendor::Amd && !now.machine.virtualMachine) {
        const bool anySuspect = now.devices != nullptr && !suspectsOf(*now.devices).empty();
        const std::string usual = contains(now.machine.identity.brand, "Ryzen")
                                      ? " A desktop Ryzen of several chiplets idles at 15 to 30 W without any fault."
                                      : "";
        return {
            .evidence =
                "AMD's CPUs have no counters for the package's sleep, so only its watts can show what a change saves." +
                usual,
            .remedy = anySuspect ? stepToDevices(now) : Prose()};
    }
    return {.evidence =
                now.recent == nullptr ? "No cause was found in it." : "It is not known how deeply the package sleeps.",
            .remedy = stepToPackageCounters(now)};
}

} // namespace

Finding concludeOnSleep(const SleepSituation& now, SleepState state) {
    if (state == SleepState::Normal) {
        return {.evidence = whyNoDeeper(now),
                .remedy = now.packageReaches(now.wantedDepth) || now.isHeldByGraphicsCard()
                              ? "Nothing is wrong with its sleep."
                              : ""};
    }
    return state == SleepState::Shallow ? onUnexplainedShallowSleep(now) : onUncountedPackage(now);
}

void putSleepInWords(const SleepSituation& now, const Finding& first, SleepDepth& depth) {
    depth.figures = now.isOfSuspend && now.counts == nullptr ? "" : describeFigures(now);
    depth.brief = briefOnPackage(now, depth.state);
    if (depth.state == SleepState::Shallow) {
        depth.lead = leadOnShallowSleep(now, first);
        depth.rest = restOnShallowSleep(first, depth);
    } else if (depth.state == SleepState::Normal) {
        depth.lead = fmt::format("The machine sleeps well, and its package reaches PC{}.", depth.package.deepest);
        depth.rest = first.evidence;
    } else if (now.recent == nullptr || now.isOfSuspend) {
        depth.lead = "What was read does not show how deeply the machine sleeps.";
    } else {
        depth.lead =
            !(depth.coresPct >= sleepsWellFromPct)
                ? "The machine is idle."
                : fmt::format("The machine is idle, and its cores {}sleep well.", depth.coresCounted ? "" : "likely ");
    }
}

} // namespace turboscope
