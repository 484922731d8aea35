#include "explain/rules/firmware_rules.h"

#include "base/quantities.h"
#include "machine/gpu_metrics.h"
#include "machine/gpu_metrics_file.h"
#include "machine/tool_reports.h"
#include "samples/firmware_limits.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

using FirmwareLimits = std::vector<FirmwareLimit>;

constexpr EnumNames<FirmwareLimit, 7> firmwareLimitWords{
    {"PROCHOT signal", "temperature limit", "sustained power limit", "fast power limit", "slow power limit",
     "sustained current limit", "peak current limit"}};

/// "the fast power limit and the slow power limit".
std::string nameFirmwareLimits(std::span<const FirmwareLimit> limits) {
    return joinWithAnd(
        mapped(limits, [](FirmwareLimit limit) { return fmt::format("the {}", firmwareLimitWords.of(limit)); }));
}

FirmwareLimits onlyOfKind(FirmwareLimits limits, Limit kind) {
    std::erase_if(limits, [&](FirmwareLimit limit) { return kindOfLimit(limit) != kind; });
    return limits;
}

bool isKindClear(const LimitWeights& weights, Limit kind) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (kindOfLimit(static_cast<FirmwareLimit>(i)) == kind && weights[i] != 0) {
            return false;
        }
    }
    return true;
}

bool hasFirmwareLimits(const Situation& now) {
    return now.package != nullptr && isAnyKnown(now.package->firmwareLimits);
}

bool worksOnFewCores(const Situation& now) {
    return now.workingCores <= 2 && now.hasIdleNeighbours;
}

double socketWattsOf(const PackageSample& package) {
    return knownOr(package.watts, package.firmwareWatts);
}

/// The active limits that the clock bears out, the weightiest first.
FirmwareLimits believableLimits(const Situation& now) {
    if (!now.fallsShort() || now.partlyBusy) {
        return {};
    }
    FirmwareLimits limits = activeLimits(now.package->firmwareLimits);
    if (!isAtRyzensFloor(now) || contains(limits, FirmwareLimit::Thermal)) { // A hot CPU asserts it itself.
        std::erase(limits, FirmwareLimit::Prochot);
    }
    // Some chips always flag the peak current limit, so it counts only where there is nothing else.
    if (contains(limits, FirmwareLimit::PeakCurrent) &&
        (limits.size() > 1 || (worksOnFewCores(now) && hasUsualRyzenClock(now)) || isFound(slowGovernor(now)) ||
         isFound(powerSavingEpp(now)))) {
        std::erase(limits, FirmwareLimit::PeakCurrent);
    }
    return limits;
}

std::string remedyForFirmwareLimit(Limit kind) {
    if (kind == Limit::Prochot) {
        return "Unplug the charger and plug it in again, or try another. If that does not help, switch the machine "
               "off and on, and update its firmware.";
    }
    if (kind == Limit::Thermal) {
        return "Better cooling would raise the clock; under a full load, many Ryzens run at their limit by design.";
    }
    return "The firmware sets the limit by the power source and the profile. Plug in a strong enough charger, and "
           "choose the performance profile; if the limit stays low, plug the charger in anew or restart.";
}

/// "at 1.20 GHz and 9 W".
std::string describeOperatingPoint(const Situation& now, Limit kind) {
    const double celsius = kind == Limit::Thermal ? hottestC(*now.recent) : missing;
    const double watts = socketWattsOf(*now.package);
    Strings figures{formatClock(now.clockMhz), known(celsius) ? fmt::format("{:.0f} °C", celsius) : "",
                    known(watts) ? fmt::format("{:.0f} W", watts) : ""};
    std::erase(figures, "");
    return fmt::format("at {}{}", joinWithAnd(figures),
                       known(watts) && !known(now.package->watts) ? " (reported by firmware)" : "");
}

/// `own` are the believable limits of one kind, and `all` those of every kind.
Finding heldByFirmwareLimit(const Situation& now, const FirmwareLimits& own, const FirmwareLimits& all) {
    const PackageSample& package = *now.package;
    const FirmwareLimit limit = own.front();
    const Limit kind = kindOfLimit(limit);
    const auto weight = [&](FirmwareLimit of) { return weightOf(package.firmwareLimits, of); };
    // Beside another limit of the same weight, PROCHOT may be a flag that has stuck.
    const bool leads = weight(limit) == weight(all.front()) &&
                       (kind != Limit::Prochot || all.size() == 1 || weight(limit) > weight(all[1]));
    Finding finding{
        .remedy = remedyForFirmwareLimit(kind),
        .costMhz = now.shortfallMhz(),
        .likely =
            !leads || limit == FirmwareLimit::PeakCurrent || (kind != Limit::Prochot && isFarBelowFirmwareCeiling(now)),
        .limitName = std::string(kind == Limit::Power || kind == Limit::Current ? firmwareLimitWords.of(limit) : "")};
    finding.evidence =
        fmt::format("The {} {}holds the {} {}.", firmwareLimitWords.of(limit), finding.likely ? "likely " : "",
                    now.busyCores == 1 ? "core" : "cores", describeOperatingPoint(now, kind));
    if (own.size() > 1) {
        finding.evidence +=
            fmt::format(" The firmware also reports {}.", nameFirmwareLimits(std::span(own).subspan(1)));
    }
    if (kind == Limit::Power && graphicsDrawMuch(package)) {
        finding.evidence += fmt::format(" Graphics draw {:.0f} W of that power, and the cores get only the rest.",
                                        package.graphicsWatts);
        finding.remedy = "Lighten the graphics' work, for example by capping the frame rate. " + finding.remedy;
    }
    if (!finding.limitName.empty() && hasUsualRyzenClock(now) && !(now.allowedMhz < now.ceilingMhz - 1)) {
        finding.byDesign = true;
        finding.costMhz = missing;
        finding.remedy = "That is by design: a busy Ryzen speeds up until it meets a limit. The performance profile "
                         "may raise it.";
    }
    return finding;
}

Ruling weighSampledLimits(const Situation& now, Limit kind, Ruling own) {
    const LimitWeights& weights = now.package->firmwareLimits;
    const FirmwareLimits all = believableLimits(now);
    const FirmwareLimits believed = onlyOfKind(all, kind);
    if (!believed.empty() && 2 * weightOf(weights, believed.front()) >= weightOf(weights, all.front())) {
        return heldByFirmwareLimit(now, believed, all);
    }
    // The board has other ways than PROCHOT.
    if (isFound(own) || kind == Limit::Prochot) {
        return own;
    }
    if (now.fullySampled && isKindClear(weights, kind)) {
        constexpr EnumNames<Limit, 4> words{{"", "temperature", "power", "current"}};
        return RuledOut("The firmware reports that no {} limit was reached.", words.of(kind));
    }
    const FirmwareLimits active = onlyOfKind(activeLimits(weights), kind);
    if (active.empty()) {
        return own;
    }
    if (now.getsAllThatIsAllowed()) {
        return RuledOut("The firmware reports {}, yet the clock is as high as is allowed.", nameFirmwareLimits(active));
    }
    if (all.empty()) {
        return NotChecked(fmt::format("The firmware reports {}, as it often does on a healthy Ryzen. Load every core "
                                      "fully, and see whether the clock falls below its base.",
                                      nameFirmwareLimits(active)));
    }
    return NotChecked(fmt::format("The firmware reports {} too, but {} comes first. Lift that, and look again.",
                                  nameFirmwareLimits(active), nameFirmwareLimits(std::span(all).first(1))));
}

/// " at 18.8 W and 80.5 °C"; empty if the reading has no figure.
std::string describeCapturedFigures(const GpuMetrics& metrics) {
    Strings figures{known(metrics.socketWatts) ? fmt::format("{:.1f} W", metrics.socketWatts) : "",
                    known(metrics.hottestCoreC) ? fmt::format("{:.1f} °C", metrics.hottestCoreC) : "",
                    known(metrics.ceilingMhz) ? fmt::format("a ceiling of {:.0f} MHz", metrics.ceilingMhz) : ""};
    std::erase(figures, "");
    return figures.empty() ? "" : ", at " + joinWithAnd(figures);
}

/// The load at that instant is not known, so it rules nothing out. An idle CPU is slow too, and the flags for PROCHOT
/// and current can be set on one, so only those for power and heat make a finding.
Ruling weighCapturedLimits(const Situation& now, Limit kind, const GpuMetrics& metrics, const Prose& step) {
    const FirmwareLimits active = onlyOfKind(activeLimits(metrics.flags), kind);
    const std::string figures = describeCapturedFigures(metrics);
    if (active.empty()) {
        return NotChecked(kind == Limit::Power
                              ? fmt::format("The capture holds one reading of the firmware's limits{}, which cannot "
                                            "show what holds a busy core. ",
                                            figures) +
                                    step
                              : step);
    }
    const std::string evidence =
        fmt::format("When the capture was made, the firmware reported {}{}.", nameFirmwareLimits(active), figures);
    if ((kind == Limit::Power || kind == Limit::Thermal) &&
        metrics.fastestCoreMhz < lowestUsualMhz(now.coreKind(), now.top.mhz, false)) {
        return Finding{.evidence = fmt::format("{} The fastest core ran at only {}.", evidence,
                                               formatClock(metrics.fastestCoreMhz)),
                       .remedy = remedyForFirmwareLimit(kind),
                       .likely = true};
    }
    return NotChecked(evidence + " That alone does not show a slow clock. " + step);
}

/// Puts why the firmware's word is lacking before the step that would show the limit otherwise.
Ruling withWhyUnread(const Situation& now, Limit kind, const NotChecked& open) {
    const SourceStatus* source = findBy(now.machine.sources, &SourceStatus::name, gpuMetricsSource);
    if (source == nullptr || source->reason == noBuiltInRadeon || now.machine.pasted || kind == Limit::Prochot) {
        return open;
    }
    if (!source->usable && !hasFirmwareLimits(now)) {
        return NotChecked(fmt::format("The firmware's limits were not read: {}. ", source->reason) + open.step);
    }
    if (!now.loaded()) {
        return open;
    }
    if (kind == Limit::Current && hasFirmwareLimits(now) &&
        known(weightOf(now.package->firmwareLimits, FirmwareLimit::FastPower))) {
        return NotChecked("This firmware counts no current limit. " + open.step);
    }
    return NotChecked("The firmware's limits are read once a second while a core is busy, and were not known for all "
                      "of this time. Keep a core fully busy for a few seconds.");
}

} // namespace

Ruling weighFirmwareLimits(const Situation& now, Limit limit, Ruling own) {
    if (hasFirmwareLimits(now)) {
        own = weighSampledLimits(now, limit, std::move(own));
        if (!onlyOfKind(activeLimits(now.package->firmwareLimits), limit).empty()) {
            return own;
        }
    }
    const auto* open = std::get_if<NotChecked>(&own);
    if (open == nullptr) {
        return own;
    }
    if (const auto& reports = now.settings.toolReports; reports && !reports->gpuMetricsHex.empty() && !now.loaded()) {
        const GpuMetrics metrics = decodeGpuMetrics(tableFromHex(reports->gpuMetricsHex));
        return metrics.valid()
                   ? weighCapturedLimits(now, limit, metrics, open->step)
                   : NotChecked(fmt::format("The firmware's limits were not read: {}. ", describeFault(metrics)) +
                                open->step);
    }
    return withWhyUnread(now, limit, *open);
}

bool firmwareNamesLimit(const Situation& now) {
    return hasFirmwareLimits(now) && !believableLimits(now).empty();
}

bool hasUsualRyzenClock(const Situation& now) {
    return (hasFirmwareLimits(now) || now.machine.sourceUsable(gpuMetricsSource)) &&
           now.clockMhz >= lowestUsualMhz(now.coreKind(), now.top.mhz, worksOnFewCores(now));
}

bool isAtRyzensFloor(const Situation& now) {
    return hasFirmwareLimits(now) && isNearMinimumClock(*now.machine.find(*now.busy.begin()), now.clockMhz);
}

bool graphicsDrawMuch(const PackageSample& package) {
    return 3 * package.graphicsWatts >= socketWattsOf(package) && package.graphicsWatts <= socketWattsOf(package);
}

bool isFarBelowFirmwareCeiling(const Situation& now) {
    return now.package != nullptr && now.kind == 0 && now.clockMhz < 0.8 * now.package->ceilingMhz;
}

} // namespace turboscope
