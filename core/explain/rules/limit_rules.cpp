#include "base/quantities.h"
#include "explain/rules/cap_evidence.h"
#include "explain/rules/firmware_rules.h"
#include "explain/rules/reported_limits.h"
#include "explain/rules/rules.h"
#include "machine/top_clocks.h"
#include "samples/sample_mean.h"
#include "samples/throttling.h"

namespace turboscope {
namespace {

/// Whatever the model, no CPU throttles for heat below this unless its throttle point was lowered.
constexpr double alwaysCoolBelowC = 80;
constexpr double nearLimitC = 5;

/// A Ryzen's limits come from its firmware instead, and firmware_rules.cpp weighs those.
bool hasRegisterFlags(const Situation& now) {
    return now.package != nullptr && now.package->limits && now.machine.identity.vendor != Vendor::Amd;
}

bool hardwareSays(const Situation& now, Limit limit) {
    return hasRegisterFlags(now) && now.package->limitedBy(limit);
}

/// Whether a log's banner has the flag. It was read once, before the intervals that are judged.
bool bannerSays(const Situation& now, Limit limit) {
    const auto& limits = now.settings.limitsAtStart;
    return std::ranges::any_of(limits, [&](const auto& entry) {
        return (entry.second & limitBit(limit)) != 0 && (now.package == nullptr || now.package->package == entry.first);
    });
}

/// Whether the CPU's own flags were read, and this one is clear.
bool hardwareDenies(const Situation& now, Limit limit) {
    return hasRegisterFlags(now) && !now.package->limitedBy(limit);
}

/// The busy package's limits; with nothing busy, the first package's. Null where the zones were not all read.
const PackagePowerLimits* powerLimitsOf(const Situation& now) {
    const auto& all = now.settings.powerLimits;
    const auto found = std::ranges::find_if(all, [&](const PackagePowerLimits& limits) {
        return !now.loaded() || limits.package == std::max(now.machine.find(*now.busy.begin())->package, 0);
    });
    return found == all.end() ? nullptr : &*found;
}

std::string packageName(const Situation& now) {
    return now.machine.packageCount() > 1 && now.package != nullptr ? fmt::format("Package {}", now.package->package)
                                                                    : "The package";
}

/// The limit that the package draws, if any.
double reachedLimitW(double watts, const PackagePowerLimits& limits) {
    for (const double limitW : {limits.longTermW, limits.unsureLongTermW, limits.shortTermW}) {
        if (std::abs(watts / limitW - 1) < 0.04) {
            return limitW;
        }
    }
    return missing;
}

/// A limit that the evidence shows to be binding, in words; empty if there is none.
std::string provenPowerLimit(const Situation& now, double watts, const PackagePowerLimits& limits) {
    if (const double limitW = reachedLimitW(watts, limits); known(limitW)) {
        const bool longTerm = limitW == limits.longTermW || limitW == limits.unsureLongTermW;
        return fmt::format("{} draws {:.0f} W, and its {}limit is {:.0f} W.", packageName(now), watts,
                           longTerm ? "" : "short-term ", limitW);
    }
    return hardwareSays(now, Limit::Power) ? "The CPU reports that its power limit holds the clock down." : "";
}

/// The share of the time in which the power limit throttled the package, where that is worth naming.
double throttledForPowerPct(const Situation& now) {
    // Some models count throttling for heat in the same register.
    return now.fallsShort() && now.package != nullptr && now.package->powerLimitedPct >= powerLimitedFromPct &&
                   !isFound(heat(now))
               ? now.package->powerLimitedPct
               : missing;
}

std::string likelyPowerLimit(const Situation& now, double watts, const PackagePowerLimits& limits) {
    if (bannerSays(now, Limit::Power)) {
        return fmt::format("When turbostat started, the CPU reported that its power limit held the clock down.{}",
                           watts < 0.9 * limits.longTermW
                               ? fmt::format(" It draws {:.0f} W, under the {:.0f} W in the log, so the firmware may "
                                             "have set a lower limit elsewhere.",
                                             watts, limits.longTermW)
                               : "");
    }
    if (watts > limits.longTermW && !known(limits.shortTermW) && known(now.allowedMhz)) {
        return fmt::format("{} draws {:.0f} W, above its long-term limit of {:.0f} W, so the short-term limit "
                           "likely holds it.",
                           packageName(now), watts, limits.longTermW);
    }
    if (!known(watts) && limits.longTermW < 0.6 * limits.ratedW) {
        return fmt::format("The power limit is {:g} W, far below the {:g} W that this CPU is rated for, so it likely "
                           "holds the clock down. The watts were not checked, and heat can look the same.",
                           limits.longTermW, limits.ratedW);
    }
    return "";
}

std::string remedyForPower(const Situation& now) {
    if (now.settings.powerLimitLocked) {
        return "The firmware has locked the limit. Load fewer cores, or raise it in the firmware's setup.";
    }
    return fmt::format("Load fewer cores, or raise the limit if the cooling allows; the firmware {}sets it.",
                       now.machine.platform == Platform::Linux ? "or a daemon such as thermald " : "");
}

/// Ryzens give the OS no limit, so it is AMD's published figure: 95 °C on most desktop parts, and less on these.
/// The first Threadrippers and the parts before Zen have far lower limits, which differ by model.
double throttlePointC(const Machine& machine) {
    if (machine.identity.vendor != Vendor::Amd) {
        return knownOr(machine.criticalC - machine.throttleOffsetC,
                       driverListsEveryClock(machine) ? alwaysCoolBelowC : 100);
    }
    const auto named = [&](const char* part) { return contains(machine.identity.brand, part); };
    if ((machine.identity.family > 0 && machine.identity.family < 0x17) || named("Threadripper 19") ||
        named("Threadripper 29")) {
        return missing;
    }
    if (named("X3D") && (named(" 5") || named(" 7")) && machine.identity.family == 0x19) {
        return 89;
    }
    return named("5700X") || named("5800X") || named("5900X") || named("5950X") ? 90 : 95;
}

bool isAtThrottlePoint(const Machine& machine, double celsius) {
    const bool exact = machine.identity.vendor == Vendor::Amd || driverListsEveryClock(machine);
    return celsius >= throttlePointC(machine) - (exact ? 1 : nearLimitC);
}

/// Of the package that is judged: a hot neighbour does not slow it.
double ownTemperatureC(const Situation& now) {
    if (now.machine.packageCount() < 2) {
        return hottestC(*now.recent);
    }
    const double packageC = now.package != nullptr ? now.package->temperatureC : missing;
    return maxOf(
        now.busy, [&](int id) { return now.recent->find(id)->temperatureC; }, packageC);
}

std::string remedyForHeat(const Machine& machine, double celsius) {
    if (driverListsEveryClock(machine)) {
        return "Fit a heat sink or a fan, and let air reach the board.";
    }
    if (machine.throttleOffsetC > 2 * nearLimitC || celsius < knownOr(machine.criticalC, 95) - 15) {
        return "That is well below the CPU's rated limit, so its throttle point was likely lowered: look at the "
               "firmware's thermal profile and its TCC offset.";
    }
    return machine.identity.vendor == Vendor::Amd
               ? "Better cooling would raise the clock; under a full load, many Ryzens run at their limit by design."
               : "Check the fan, the heat sink and its paste.";
}

RuledOut coolEnough(const Situation& now, double celsius, double limitC) {
    if (now.machine.identity.vendor == Vendor::Amd) {
        return RuledOut("The CPU is at {:.0f} °C, and its limit is about {:.0f} °C.", celsius, limitC);
    }
    return RuledOut("The CPU is at {:.0f} °C, and {}.", celsius,
                    hardwareDenies(now, Limit::Thermal) ? "reports no thermal throttling"
                                                        : "its clock is as high as is allowed");
}

Finding tooHot(const Situation& now, bool throttled, double celsius, double limitC) {
    const std::string reported = fmt::format("The CPU reports thermal throttling{}.",
                                             known(celsius) ? fmt::format(", at {:.0f} °C", celsius) : "");
    const char* limit = known(now.machine.criticalC) ? "its limit is" : "its limit is about";
    if (driverListsEveryClock(now.machine)) {
        limit = known(now.machine.criticalC) ? "it throttles from" : "many boards throttle from";
    }
    const std::string inferred = fmt::format(
        "The CPU is at {:.0f} °C and {} {:.0f} °C, so heat likely holds the clock down.", celsius, limit, limitC);
    return {.evidence = throttled ? reported : inferred,
            .remedy = remedyForHeat(now.machine, celsius),
            .costMhz = now.shortfallMhz(),
            .likely = !throttled};
}

NotChecked needsTemperature(const Situation& now, double celsius) {
    const Machine& machine = now.machine;
    const bool amd = machine.identity.vendor == Vendor::Amd;
    if (amd && !known(celsius) && !machine.virtualMachine && !machine.logged()) {
        return NotChecked(machine.platform == Platform::FreeBsd ? "Load the sensor's module: sudo kldload amdtemp."
                                                                : "Load the sensor's module: sudo modprobe k10temp.");
    }
    const char* coolIt = "Run the fans at full speed, and see whether the clock rises.";
    return amd && known(celsius) ? NotChecked(coolIt) : needsRegisters(now, coolIt);
}

std::optional<Finding> powerSavingPlatformProfile(const Situation& now) {
    const auto profile = now.settings.tunables.find("platform-profile");
    if (profile == now.settings.tunables.end() ||
        !contains(std::array{"low-power", "quiet", "cool"}, profile->second) || (now.loaded() && !now.fallsShort())) {
        return std::nullopt;
    }
    return Finding{.evidence = fmt::format(
                       "The platform profile is {}, in which the firmware likely lowers the limits on power and heat.",
                       profile->second),
                   .remedy = "Choose the performance profile.",
                   .knob = "platform-profile",
                   .value = "performance",
                   .likely = true};
}

Ruling powerLimitInReadings(const Situation& now) {
    const double watts = now.package != nullptr ? now.package->watts : missing;
    const PackagePowerLimits* all = powerLimitsOf(now);
    const PackagePowerLimits limits = all != nullptr ? *all : PackagePowerLimits{.longTermW = now.settings.powerLimitW};
    if (known(watts + limits.longTermW) && now.getsAllThatIsAllowed()) {
        return RuledOut("{} draws {:.0f} W with a limit of {:.0f} W, and the clock is as high as is allowed.",
                        packageName(now), watts, limits.longTermW);
    }
    const double stepMhz = now.coreKind().ladderMeasured ? missing : now.coreKind().ceilingMhz(now.activeCores());
    if (known(watts) && now.fullySampled && hardwareDenies(now, Limit::Power) && hardwareDenies(now, Limit::Current) &&
        now.reaches(std::fmin(now.allowedMhz, stepMhz))) {
        return RuledOut("{} draws {:.0f} W, and the clock is as high as is allowed with {}.", packageName(now), watts,
                        countOf(now.activeCores(), "active core"));
    }
    const double lowestW = std::fmin(limits.longTermW, std::fmin(limits.shortTermW, limits.unsureLongTermW));
    // A turbostat log has only the limits in the MSRs, and a laptop's firmware may have set lower ones elsewhere.
    if (now.fullySampled && all != nullptr && !now.machine.logged() && known(limits.longTermW) &&
        watts < 0.9 * lowestW && hardwareDenies(now, Limit::Power) && hardwareDenies(now, Limit::Current)) {
        return RuledOut("{} draws {:.0f} W, well under its lowest limit of {:.0f} W.", packageName(now), watts,
                        lowestW);
    }
    std::string proven = now.fallsShort() ? provenPowerLimit(now, watts, limits) : "";
    double costMhz = now.shortfallMhz();
    if (const double pct = throttledForPowerPct(now); proven.empty() && known(pct)) {
        proven = fmt::format("The power limit throttled the package {:.0f}% of the time{}.", pct,
                             known(watts) ? fmt::format(", at {:.0f} W", watts) : "");
        costMhz = std::fmin(costMhz, now.allowedMhz * pct / 100); // As if the clock stopped for all of that time.
    }
    const std::string likely = now.fallsShort() || !now.loaded() ? likelyPowerLimit(now, watts, limits) : "";
    if (!proven.empty() || !likely.empty()) {
        return Finding{.evidence = proven.empty() ? likely : proven,
                       .remedy = remedyForPower(now),
                       .costMhz = costMhz,
                       .likely = proven.empty(),
                       .limit = reachedLimitW(watts, limits)};
    }
    if (now.machine.identity.vendor == Vendor::Amd && known(watts)) {
        return NotChecked(fmt::format("Compare the package's {:.0f} W with the limit (PPT) in the firmware's setup: "
                                      "an AMD CPU does not report it.",
                                      watts));
    }
    // The reader gives the registers, but no energy.
    const bool wattsNeedPrivilege = now.machine.origin == Origin::Native && !now.machine.privileged && !known(watts) &&
                                    now.machine.identity.vendor != Vendor::Other;
    return needsRegisters(now, wattsNeedPrivilege
                                   ? "Unlock, or use sudo, to read the package's watts."
                                   : "Compare the package's watts with the limits in the firmware's setup.");
}

Ruling currentLimitInReadings(const Situation& now) {
    if (now.getsAllThatIsAllowed()) {
        return RuledOut("The clock is as high as is allowed.");
    }
    if (now.fullySampled && hardwareDenies(now, Limit::Current)) {
        return RuledOut("The CPU reports no current limit.");
    }
    if (now.fallsShort() && hardwareSays(now, Limit::Current)) {
        if (isFound(powerLimit(now)) || isFound(heat(now))) { // Intel's flag for it often comes along with those.
            return NotChecked("The CPU reports its current limit too. Lift the other limit, and look again.");
        }
        return Finding{.evidence = "The CPU reports that its current limit holds the clock down.",
                       .remedy = "Load fewer cores, or raise the limit (IccMax) in the firmware's setup if the board "
                                 "allows.",
                       .costMhz = now.shortfallMhz()};
    }
    if (now.machine.identity.vendor == Vendor::Amd && now.loaded() && !now.machine.virtualMachine) {
        return NotChecked("Compare the currents with their limits (TDC and EDC), which ryzenadj shows on a laptop.");
    }
    return needsRegisters(now, "Look at the current limit in the firmware's setup, if it has one.");
}

Ruling heatInReadings(const Situation& now) {
    if (bannerSays(now, Limit::Thermal) && (now.fallsShort() || !now.loaded())) {
        return Finding{.evidence = "When turbostat started, the CPU reported thermal throttling.",
                       .remedy = remedyForHeat(now.machine, missing),
                       .costMhz = now.shortfallMhz(),
                       .likely = true};
    }
    if (!now.loaded()) {
        return needsLoad(now);
    }
    const Machine& machine = now.machine;
    const bool amd = machine.identity.vendor == Vendor::Amd;
    const double celsius = ownTemperatureC(now);
    const double limitC = throttlePointC(machine);
    const bool throttled = throttlingOf(meanOver(*now.recent, now.busy),
                                        {now.package, hasRegisterFlags(now) ? 1U : 0U}) == Throttling::Heat;
    const bool cool =
        known(celsius + limitC) &&
        hottestC(*now.recent) < (known(machine.criticalC) && !amd ? limitC - nearLimitC : alwaysCoolBelowC);
    // An Intel CPU's throttle point can be lowered at will, so being cool proves nothing there by itself.
    if (now.fullySampled && cool && !throttled &&
        (amd || hardwareDenies(now, Limit::Thermal) || now.getsAllThatIsAllowed())) {
        return coolEnough(now, celsius, limitC);
    }
    if (now.fallsShort() && (throttled || isAtThrottlePoint(machine, celsius))) {
        return tooHot(now, throttled, celsius, limitC);
    }
    return needsTemperature(now, celsius);
}

Ruling platformInReadings(const Situation& now) {
    if (now.getsAllThatIsAllowed()) {
        return RuledOut("The clock is as high as the settings and the turbo ratio limits allow.");
    }
    const Ruling thermal = heat(now);
    const Ruling power = powerLimit(now);
    const Ruling current = currentLimit(now);
    if (now.fallsShort() && !isFound(thermal) && !isFound(power) && !isFound(current) && !isFound(slowGovernor(now))) {
        const Cpu& cpu = *now.machine.find(*now.busy.begin());
        const bool prochot = hardwareSays(now, Limit::Prochot) || bannerSays(now, Limit::Prochot);
        const bool atFloor = (now.clockMhz < 1.1 * cpu.minMhz || isAtRyzensFloor(now)) &&
                             now.clockMhz < 0.8 * cpu.baseMhz && !now.machine.virtualMachine && !now.partlyBusy &&
                             !(now.machine.pasted && runsAtSomeLimit(now) && isFound(frequencyCap(now)));
        const bool alone =
            std::holds_alternative<RuledOut>(thermal) &&
            (prochot || (std::holds_alternative<RuledOut>(power) && std::holds_alternative<RuledOut>(current)));
        // A hot CPU asserts PROCHOT itself, so there it points to the board only if heat is ruled out.
        if ((atFloor || prochot) && (!(ownTemperatureC(now) > 85) || (prochot && alone))) {
            return Finding{
                .evidence = fmt::format(
                    "No setting that was read asks for so low a clock{}: the firmware or the board {}holds it there.",
                    prochot ? ", and PROCHOT is asserted" : "", alone ? "" : "likely "),
                .remedy = "Check the power supply or charger, the battery and the firmware's power profile.",
                .costMhz = now.shortfallMhz(),
                .likely = !alone};
        }
    }
    if (!now.loaded() && bannerSays(now, Limit::Prochot) && !isFound(thermal)) {
        return Finding{.evidence =
                           "When turbostat started, PROCHOT was asserted: the board likely holds the clock down.",
                       .remedy = "Check the power supply or charger, the battery and the cooling.",
                       .likely = true};
    }
    if (auto finding = powerSavingPlatformProfile(now)) {
        return *finding;
    }
    return now.fullySampled
               ? needsRegisters(
                     now, "Remove the other causes, then try another charger or the firmware's performance profile.")
               : needsLoad(now);
}

Ruling withAllReports(const Situation& now, Limit limit, Ruling own) {
    return weighLimitReports(now, limit, weighFirmwareLimits(now, limit, std::move(own)));
}

} // namespace

Ruling powerLimit(const Situation& now) {
    return withAllReports(now, Limit::Power, powerLimitInReadings(now));
}

Ruling currentLimit(const Situation& now) {
    return withAllReports(now, Limit::Current, currentLimitInReadings(now));
}

bool powerLimitAccountsForGap(const Situation& now, const Finding& finding) {
    return !known(finding.costMhz + now.allowedMhz) || now.reaches(now.allowedMhz - finding.costMhz);
}

Ruling heat(const Situation& now) {
    return withAllReports(now, Limit::Thermal, heatInReadings(now));
}

bool mayBeForcedIdle(const Machine& machine, const Sample& sample) {
    return machine.logged() && isAtThrottlePoint(machine, hottestC(sample));
}

Ruling platformClamp(const Situation& now) {
    return withAllReports(now, Limit::Prochot, platformInReadings(now));
}

} // namespace turboscope
