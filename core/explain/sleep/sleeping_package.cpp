#include "base/quantities.h"
#include "explain/sleep/sleep_rules.h"

namespace turboscope {
namespace {

const DeviceGate* gpuWithoutDriver(const SleepSituation& now) {
    if (now.devices == nullptr) {
        return nullptr;
    }
    const auto found = std::ranges::find_if(now.devices->gates, [](const DeviceGate& gate) {
        return gate.gate == Gate::NoDriver && gate.device.role == Role::Graphics && !gate.saving;
    });
    return found == now.devices->gates.end() ? nullptr : &*found;
}

/// The cause that is found to stop the package before any device could; null if there is none.
const SleepRule* causeAheadOfDevices(const SleepSituation& now) {
    for (const SleepRule& rule : std::span(sleepRules).first(sleepRules.size() - 1)) {
        const Ruling ruling = rule.judge(now);
        // Wake-ups shorten the package's sleep. They do not explain one that is long, and yet never deep.
        const bool shortensOnly = rule.cause == sleepCauseNamed("wake-ups") && now.packageRests() &&
                                  now.depth.package.deeperPct < usedFromPct;
        if (const auto* found = std::get_if<Finding>(&ruling);
            found != nullptr && now.isStoppedAt(found->limit) && !shortensOnly) {
            return &rule;
        }
    }
    return nullptr;
}

Finding blameSuspects(const SleepSituation& now, const std::vector<DeviceGate>& suspects) {
    Finding finding{.remedy = stepToDevices(now), .likely = true};
    if (const DeviceGate* chief = chiefSuspect(suspects)) {
        finding.evidence = fmt::format("The {} is {}, {}.", now.packageIsCounted() ? "likely cause" : "first suspect",
                                       nameOfDevice(*chief), faultOf(chief->gate));
        if (!chief->knob.empty() && chief->trial != TrialClass::PrintOnly) {
            finding.knob = chief->knob;
            finding.value = chief->value;
        }
        if (!finding.knob.empty() && chief->trial == TrialClass::Ask) {
            finding.remedy.command += " --allow " + shellQuote(chief->knob);
            finding.remedy.after = " makes that trial, which has a risk.";
        }
    } else if (!suspects.empty()) {
        finding.evidence = fmt::format("The likely cause is a device. {} settings of devices save no power, and none "
                                       "stands out.",
                                       suspects.size());
    } else if (now.devices != nullptr && now.devices->complete) {
        finding.evidence = "The likely cause is a device, although each one whose setting could be read saves power.";
    } else {
        finding.evidence = "The likely cause is outside the cores: a device, or a link whose power saving is off.";
    }
    if (!now.machine.packageLimit && now.packageIsCounted()) {
        finding.evidence += " A limit in the firmware would look the same, and was not read.";
    }
    if (now.packageIsCounted() && now.depth.package.deepest <= 3 &&
        !(now.devices != nullptr && now.devices->complete)) {
        finding.evidence += " Where a graphics card drives a display, PC2 or PC3 is normal.";
    }
    return finding;
}

} // namespace

const DeviceGate* chiefSuspect(const std::vector<DeviceGate>& suspects) {
    const bool standsOut = suspects.size() == 1 || (!suspects.empty() && suspects.front().suspicion != Suspicion::Weak);
    return standsOut ? &suspects.front() : nullptr;
}

RuledOut packageSleepsDeeply(const SleepSituation& now) {
    return RuledOut("The package reaches PC{}.", now.depth.package.deepest);
}

Ruling limitedPackage(const SleepSituation& now) {
    if (now.packageReaches(now.wantedDepth)) {
        return packageSleepsDeeply(now);
    }
    const std::optional<PackageLimit>& limit = now.machine.packageLimit;
    if (!limit || now.machine.virtualMachine) {
        return NotChecked(stepToPackageLimit(now));
    }
    if (limit->deepest == PackageLimit::none) {
        return RuledOut("The firmware sets no limit on the package's sleep.");
    }
    if (limit->deepest >= now.wantedDepth) {
        return RuledOut("The firmware allows PC{}.", limit->deepest);
    }
    if (now.depth.package.deepest > limit->deepest) {
        return RuledOut("The package reaches PC{}, although the firmware's limit reads PC{}.",
                        now.depth.package.deepest, limit->deepest);
    }
    return Finding{.evidence = fmt::format("The firmware allows {}{}.",
                                           limit->deepest < 2
                                               ? "the package no sleep"
                                               : fmt::format("no package state deeper than PC{}", limit->deepest),
                                           limit->locked ? ", and has locked that limit" : ""),
                   .remedy = "Raise the package C-state limit in the firmware's setup (BIOS or UEFI). \"Auto\" often "
                             "means a low limit.",
                   .limit = limit->deepest < 2 ? 0.0 : limit->deepest};
}

Ruling awakeGpu(const SleepSituation& now) {
    // Its own counter reads 0 under some drivers, whereas no package sleeps while its GPU is awake.
    if (now.packageRests() && !now.depth.packageSharesAreRatios) {
        return RuledOut("The package sleeps {:.0f}% of the time, which it can only while its GPU does.",
                        now.depth.package.totalPct);
    }
    if (!now.packageIsCounted() || now.packageRests()) {
        return NotChecked(stepToPackageCounters(now));
    }
    const double asleepPct = now.depth.shares.gpuSleepPct;
    if (asleepPct < restfulFromPct && asleepPct + reachedFromPct >= now.depth.package.totalPct) {
        return Finding{.evidence = fmt::format("The CPU's own GPU sleeps only {:.0f}% of the time, and the package "
                                               "cannot sleep while it is awake.",
                                               asleepPct),
                       .remedy = "Close what draws or decodes video, and let the display go off. If it stays awake, "
                                 "look for errors of its driver in the kernel's log.",
                       .likely = asleepPct == 0};
    }
    if (const DeviceGate* gpu = gpuWithoutDriver(now); gpu != nullptr && !(asleepPct >= restfulFromPct)) {
        return Finding{.evidence = fmt::format("The likely cause is {}, {}.", nameOfDevice(*gpu), faultOf(gpu->gate)),
                       .remedy = "Load its driver, even if no display is attached.",
                       .likely = true};
    }
    if (asleepPct >= sleepsWellFromPct) {
        return RuledOut("The CPU's own GPU sleeps {:.0f}% of the time.", std::min(asleepPct, 100.0));
    }
    return NotChecked(now.fromOtherTools() ? stepToPackageCounters(now)
                                           : Prose("Where its driver counts its sleep, ",
                                                   "turboscope-cli explain --idle", " reads that."));
}

Ruling deviceInTheWay(const SleepSituation& now) {
    if (now.packageReaches(now.wantedDepth)) {
        return packageSleepsDeeply(now);
    }
    if (now.isHeldByGraphicsCard()) {
        return NotChecked("Let the displays go off: the graphics card that drives them hides any other device.");
    }
    const std::vector<DeviceGate> suspects =
        now.devices != nullptr ? suspectsOf(*now.devices) : std::vector<DeviceGate>();
    const bool pastedSuspect = now.machine.pasted && !suspects.empty() && suspects.front().suspicion != Suspicion::Weak;
    if (now.packageReaches(now.usualDepth) && !pastedSuspect) {
        return NotChecked(stepToDevices(now));
    }
    if (!now.packageIsCounted()) {
        // Whoever pastes a list of devices has seen the package stop. Of a live machine, that is not known.
        if (pastedSuspect && now.recent == nullptr) {
            return blameSuspects(now, suspects);
        }
        return NotChecked(now.machine.identity.vendor == Vendor::Amd && !now.machine.virtualMachine
                              ? stepToDevices(now)
                              : stepToPackageCounters(now));
    }
    if (const SleepRule* ahead = causeAheadOfDevices(now)) {
        return NotChecked(fmt::format("Deal with {} first, which hides what a device would cost.", ahead->subject));
    }
    if (!now.packageRests()) {
        return NotChecked("A device shows only once the package sleeps for much of the time.");
    }
    return blameSuspects(now, suspects);
}

} // namespace turboscope
