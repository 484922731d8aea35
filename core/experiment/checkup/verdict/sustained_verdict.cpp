#include "base/quantities.h"
#include "experiment/checkup/verdict/part_verdicts.h"
#include "statistics/quantile.h"

namespace turboscope {
namespace {

using Points = std::span<const SustainedPoint>;

/// Shorter loads do not reach most long-term limits.
constexpr double tellingFromS = 60;

double fastestMhz(const SustainedPoint& point) {
    return point.mhzByGroup.empty() ? missing : point.mhzByGroup.front();
}

/// The two seconds with the highest clock, among the first ten. A later peak is the clock's own wandering.
Points bestStart(Points points) {
    constexpr std::size_t length = 8;
    constexpr std::size_t latest = 32;
    Points best = points.first(std::min(points.size(), length));
    for (std::size_t from = 1; from <= latest && from + length <= points.size(); ++from) {
        const Points window = points.subspan(from, length);
        best = averageOf(window, fastestMhz) > knownOr(averageOf(best, fastestMhz), 0) ? window : best;
    }
    return best;
}

/// The last quarter, or what is left of it after a sudden step: a mean across that would be of neither level.
Points lastLevel(const SustainedPart& part) {
    Points level = Points(part.points).last((part.points.size() + 3) / 4);
    for (const StepDown& step : part.steps) {
        while (!step.gradual && level.size() > 1 && level.front().atS < step.atS + 0.5) {
            level = level.subspan(1);
        }
    }
    return level;
}

bool stillFalls(Points quarter) {
    const std::size_t third = quarter.size() / 3;
    const auto level = [](Points some) { return quantileOf(mapped(some, fastestMhz), 0.5); };
    // The middles of the outer thirds are two thirds of the quarter apart.
    return third >= 4 && level(quarter.last(third)) < (1 - 0.01 * 2 / 3) * level(quarter.first(third));
}

std::string atTime(double seconds) {
    return fmt::format("{:.0f} s", seconds);
}

std::string describeStep(const StepDown& step) {
    const std::string watts = known(step.fromW + step.toW)
                                  ? fmt::format(", and the power from {:.0f} to {:.0f} W", step.fromW, step.toW)
                                  : "";
    const std::string culprit = culpritOf(step.diagnosis);
    const std::string unexplained =
        step.diagnosis.cause == "hypervisor" ? "as the host decides" : "for no cause that was seen";
    return fmt::format("{} {}, the clock {} from {} to {}{}, {}.", step.gradual ? "From" : "At", atTime(step.atS),
                       step.gradual ? "slides" : "falls", formatClock(step.fromMhz), formatClock(step.toMhz), watts,
                       culprit.empty() ? unexplained : heldBy(step.diagnosis));
}

/// The sentence on a step says it all where it gives the limit's watts, or no cause.
bool needsEvidence(const SustainedPart& part) {
    const Diagnosis& found = part.diagnosis;
    return part.steps.empty() || (!culpritOf(found).empty() && (found.likely || !known(found.limit)));
}

/// Sets the first step against the time that the long-term limit should allow.
std::string describePrediction(const SustainedPart& part) {
    if (part.steps.empty() || !known(part.predictedStepS) || part.steps.front().diagnosis.cause != "power-limit") {
        return "";
    }
    const double offS = std::abs(part.steps.front().atS - part.predictedStepS);
    return offS > std::max(3.0, part.predictedStepS / 3)
               ? fmt::format(
                     "The limits predict {}, so the firmware or a daemon such as thermald may have changed them.",
                     atTime(part.predictedStepS))
               : "";
}

std::string describeLength(const Checkup& checkup, double lengthS, bool fell) {
    if (lengthS < checkup.request.sustainS - 1) {
        return fmt::format("The load was stopped after {}.", atTime(lengthS));
    }
    if (!fell && lengthS < tellingFromS) {
        return "So short a load may not reach the long-term limits.";
    }
    // Its sustained limit is a mean over minutes.
    const bool ryzenLaptop = checkup.machine->identity.vendor == Vendor::Amd &&
                             checkup.settings->powerSource != PowerSource::Unknown && lengthS < longSustainS;
    return ryzenLaptop ? "A Ryzen laptop may step down again after five minutes, which only the long load shows." : "";
}

std::string describePackages(const Machine& machine, double watts) {
    return machine.packageCount() > 1 && known(watts)
               ? fmt::format("The watts are of all {} packages, and each has its own limit.", machine.packageCount())
               : "";
}

/// The figures of the start and of the end.
struct SustainedFigures {
    explicit SustainedFigures(const SustainedPart& part) {
        const Points start = bestStart(part.points);
        const Points end = lastLevel(part);
        const auto mean = [](Points points) {
            return LoadReading{.mhz = averageOf(points, fastestMhz),
                               .workPerS = averageOf(points, &SustainedPoint::workPerS),
                               .watts = averageOf(points, &SustainedPoint::watts),
                               .temperatureC = averageOf(points, &SustainedPoint::temperatureC)};
        };
        peak = mean(start);
        last = mean(end);
        lengthS = part.points.empty() ? missing : part.points.back().atS;
        settled = !stillFalls(end);
        const double riseW = last.watts - part.restW;
        coolingCPerW = riseW > 5 && lengthS >= tellingFromS ? (last.temperatureC - part.restC) / riseW : missing;
    }

    LoadReading peak;
    LoadReading last;
    double lengthS = missing;
    bool settled = true;
    double coolingCPerW = missing;
};

std::vector<PartFigure> listFigures(const SustainedPart& part, const SustainedFigures& of) {
    using enum Improves;
    return {{"mhz", "Sustained clock", of.last.mhz, "MHz", Higher},
            {"peak_mhz", "Clock at the start of the load", of.peak.mhz, "MHz", Higher},
            {"kept_pct", "Share of that clock kept", 100 * of.last.mhz / of.peak.mhz, "%", Higher},
            {"work_per_s", "Sustained vector work", of.last.workPerS, "flop/s", Higher},
            {"peak_work_per_s", "Vector work at the start", of.peak.workPerS, "flop/s", Higher},
            {"watts", "Sustained power", of.last.watts, "W"},
            {"peak_watts", "Power at the start of the load", of.peak.watts, "W"},
            {"temperature_c", "Sustained temperature", of.last.temperatureC, "°C", Lower},
            {"first_step_s", "First step down", part.steps.empty() ? missing : part.steps.front().atS, "s", Higher},
            {"predicted_step_s", "Step that the limits predict", part.predictedStepS, "s"},
            {"cooling_c_per_w", "Heat for each watt", of.coolingCPerW, "°C/W", Lower, true},
            {"duration_s", "Length of the load", std::round(of.lengthS), "s"}};
}

/// Each known cause once, in the order in which they took hold.
std::vector<Diagnosis> causesInTurn(const SustainedPart& part) {
    std::vector<Diagnosis> all = mapped(part.steps, &StepDown::diagnosis);
    all.push_back(part.diagnosis);
    std::vector<Diagnosis> causes;
    for (const Diagnosis& each : all) {
        if (!culpritOf(each).empty() && !contains(mapped(causes, culpritOf), culpritOf(each))) {
            causes.push_back(each);
        }
    }
    return causes;
}

/// "Under long loads, the 28 W limit and heat cost 40%." That is of the clock at the start.
std::string describeCost(const SustainedPart& part, const SustainedFigures& figures) {
    const std::vector<Diagnosis> causes = causesInTurn(part);
    const std::string when = figures.lengthS < tellingFromS
                                 ? fmt::format("Within {} of full load", atTime(figures.lengthS))
                                 : "Under long loads";
    const double lostPct = 100 - 100 * figures.last.mhz / figures.peak.mhz;
    return causes.empty() ? fmt::format("{}, it loses {:.0f}% of its clock.", when, lostPct)
                          : fmt::format("{}, {} {}cost{} {:.0f}%.", when, joinWithAnd(mapped(causes, culpritOf)),
                                        std::ranges::any_of(causes, &Diagnosis::likely) ? "likely " : "",
                                        causes.size() == 1 ? "s" : "", lostPct);
}

/// "falls at 13 s, held by the 28 W limit, then heat".
std::string describeHold(const SustainedPart& part) {
    const std::vector<Diagnosis> causes = causesInTurn(part);
    if (part.steps.empty()) {
        return heldBy(part.diagnosis);
    }
    const StepDown& first = part.steps.front();
    const bool another = !causes.empty() && culpritOf(causes.back()) != culpritOf(first.diagnosis);
    return fmt::format("falls {} {}, {}{}", first.gradual ? "from" : "at", atTime(first.atS), heldBy(first.diagnosis),
                       another ? ", then " + culpritOf(causes.back()) : "");
}

/// Where the last clock stands against the CPU's table, or else its base clock.
struct Mark {
    std::string sentence; ///< Empty unless it is clearly below.
    bool missedByFault = false;
};

/// A limit that binds from the first moment shows no fall, so only this finds it.
Mark markOf(const Checkup& checkup, const SustainedPart& part, double mhz) {
    constexpr double leastUnderVectorsShare = 0.6; // Of the base clock. Some Xeons go nearly that low by design.
    const double baseMhz = checkup.machine->kindOf(*checkup.groups.front().cpus.begin()).baseMhz;
    if (!(mhz < (1 - costlyFromShare) * knownOr(part.expectedMhz, baseMhz))) {
        return {};
    }
    const bool byFault = !culpritOf(part.diagnosis).empty() || mhz < leastUnderVectorsShare * baseMhz;
    const std::string mark = known(part.expectedMhz) ? "The CPU's own table allows " + formatClock(part.expectedMhz)
                                                     : "Its base clock is " + formatClock(baseMhz);
    return {mark + (byFault ? "." : ", but some CPUs run wide vectors lower by design."), byFault};
}

/// The first sentence of the summary.
std::string describeEnd(const Checkup& checkup, const SustainedFigures& figures) {
    const LoadReading& last = figures.last;
    const double fallShare = 1 - last.mhz / figures.peak.mhz;
    Strings readings{formatClock(last.mhz), known(last.watts) ? fmt::format("{:.0f} W", last.watts) : "",
                     known(last.temperatureC) ? fmt::format("{:.0f} °C", last.temperatureC) : ""};
    std::erase(readings, "");
    return fmt::format("After {} of vector work on all cores, {} run at {}, {}.",
                       formatDuration(std::round(figures.lengthS)),
                       checkup.groups.size() == 1 ? "they" : "the fastest cores", joinWithAnd(readings),
                       fallShare > missedFromShare ? fmt::format("{:.0f}% below the {} of the start", 100 * fallShare,
                                                                 formatClock(figures.peak.mhz))
                                                   : "no slower than at the start");
}

/// Words the tile and the headline's sentence of a load that could be better, and grades it.
void blameSustained(const SustainedPart& part, const SustainedFigures& figures, PartVerdict& verdict) {
    const bool fell = figures.last.mhz < (1 - costlyFromShare) * figures.peak.mhz;
    verdict.detail = describeHold(part);
    verdict.gist =
        fell ? describeCost(part, figures)
             : fmt::format("Under vector work on all cores it runs at {}, {}.", verdict.figure, heldBy(part.diagnosis));
    settleGrade(verdict, Grade::CouldBeBetter, part.diagnosis, part.interference);
    const std::vector<Diagnosis> causes = causesInTurn(part);
    if (verdict.grade == Grade::CouldBeBetter && causes.size() > 1 && causes.front().cause != part.diagnosis.cause) {
        verdict.advice = (adviceOn(causes.front()).text() + ' ') + verdict.advice;
    }
}

} // namespace

std::string labelOf(const StepDown& step) {
    const char* verb = step.gradual ? "slides" : "falls";
    const std::string when = (step.gradual ? "from " : "at ") + atTime(step.atS);
    return step.toW < 0.97 * step.fromW
               ? fmt::format("{:.0f} W {} to {:.0f} W {}", step.fromW, verb, step.toW, when)
               : fmt::format("{:.2f} GHz {} to {:.2f} {}", step.fromMhz / 1000, verb, step.toMhz / 1000, when);
}

PartVerdict judgeSustained(const Checkup& checkup) {
    const SustainedPart part = checkup.sustained.value_or(SustainedPart());
    const SustainedFigures figures(part);
    const LoadReading& last = figures.last;
    PartVerdict verdict{.figure = formatClock(last.mhz), .figures = listFigures(part, figures)};
    if (!known(last.mhz)) {
        return verdict;
    }
    const bool guest = checkup.machine->virtualMachine && culpritOf(part.diagnosis).empty();
    const double fallShare = 1 - last.mhz / figures.peak.mhz;
    const Mark mark = markOf(checkup, part, last.mhz);
    const bool poor = !guest && (fallShare > costlyFromShare || mark.missedByFault || isSetting(part.diagnosis));
    const bool fell = fallShare > missedFromShare;
    Strings told{describeEnd(checkup, figures), guest || !part.steps.empty() ? "" : mark.sentence};
    append(told, mapped(part.steps, describeStep));
    append(told, {describePrediction(part), poor && needsEvidence(part) ? evidenceOf(part.diagnosis) : "",
                  figures.settled || guest ? "" : "It has not settled: the clock was still falling at the end.",
                  describePackages(*checkup.machine, last.watts), describeLength(checkup, figures.lengthS, fell),
                  guest ? "In a virtual machine, the host decides the clock." : ""});
    verdict.summary = sentences(told);
    if (poor) {
        blameSustained(part, figures, verdict);
    } else {
        const bool telling = !guest && figures.lengthS >= tellingFromS && mark.sentence.empty();
        const std::string holds =
            fell ? fmt::format("Under long loads, it keeps {:.0f}% of its clock.", 100 - 100 * fallShare)
                 : "It holds its clock under a long load.";
        verdict.detail = "after " + formatDuration(std::round(figures.lengthS));
        verdict.gist = telling ? holds : "";
        settleGrade(verdict, telling ? Grade::AsExpected : Grade::Measured, part.diagnosis, part.interference);
    }
    verdict.detail += known(last.temperatureC) ? fmt::format("; {:.0f} °C", last.temperatureC) : "";
    return verdict;
}

} // namespace turboscope
