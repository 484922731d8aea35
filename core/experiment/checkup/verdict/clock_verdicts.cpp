#include "base/quantities.h"
#include "experiment/checkup/verdict/part_verdicts.h"
#include "machine/core_names.h"

namespace turboscope {
namespace {

double shortfallShare(const LoadReading& reading) {
    return 1 - reading.mhz / reading.expectedMhz;
}

/// Whether a load on several cores gets clearly less than a healthy machine would give it.
bool fallsShortOnCores(const Checkup& checkup, const LoadReading& reading) {
    const Diagnosis& found = reading.diagnosis;
    if (known(reading.expectedMhz)) {
        const bool isLimit = contains(Strings{"power-limit", "current-limit", "thermal"}, found.cause);
        return shortfallShare(reading) > (isLimit || culpritOf(found).empty() ? costlyFromShare : missedFromShare);
    }
    // Without the CPU's table, only the base clock is promised for many cores.
    const double baseMhz = checkup.machine->kindOf(*checkup.groups.front().cpus.begin()).baseMhz;
    return isSetting(found) || (found.fault && reading.mhz < (1 - costlyFromShare) * baseMhz);
}

std::string whoseClock(const Checkup& checkup) {
    return checkup.machine->virtualMachine ? "In a virtual machine, the host decides the clock." : "";
}

void judgeUnrated(const Checkup& checkup, const OneCorePart& part, const std::string& core, PartVerdict& verdict) {
    const Diagnosis& found = part.best.diagnosis;
    const std::string reached = fmt::format("{}, the best, reaches {}.", capitalized(core), verdict.figure);
    if (!culpritOf(found).empty()) {
        verdict.detail = heldBy(found);
        verdict.summary = sentences({reached, found.evidence});
        verdict.gist = fmt::format("Its best core reaches {}, {}.", verdict.figure, heldBy(found));
        settleGrade(verdict, Grade::CouldBeBetter, found, part.best.interference);
        return;
    }
    const bool guest = checkup.machine->virtualMachine;
    verdict.detail = fmt::format("on {}; {}", core, guest ? "the host decides it" : "its rating is not known");
    verdict.summary = sentences({reached, guest ? whoseClock(checkup) : "This CPU's rated clock is not known."});
    verdict.gist =
        fmt::format("Its best core reaches {}{}.", verdict.figure,
                    guest ? ", which in a virtual machine the host decides" : ", and its rating is not known");
    settleGrade(verdict, Grade::Measured, found, part.best.interference);
    if (!guest && verdict.grade == Grade::Measured) {
        verdict.advice = "Give the rated clock with --rated-mhz, to have it judged.";
    }
}

/// What kept the check-up from the machine's best core.
Interference withCpusLeftOut(const Checkup& checkup, Interference interference) {
    const Machine& machine = *checkup.machine;
    const CpuSet& tried = checkup.groups.front().cpus;
    const bool anyLeftOut = std::ranges::any_of(machine.cores(), [&](const CpuSet& core) {
        return std::ranges::none_of(checkup.groups,
                                    [&](const CheckedGroup& group) { return !intersection(core, group.cpus).empty(); });
    });
    if (anyLeftOut && interference.spoiltBy.empty()) {
        interference.spoiltBy = fmt::format("only {} could be tried", describeCpus(tried));
    }
    return interference;
}

/// A drop is claimed only if every turn at the width was slower than every turn of scalar work.
double provenDropMhz(const LoadReading& scalar, const LoadReading& wide) {
    const double dropMhz = scalar.mhz - wide.mhz;
    return wide.highMhz < scalar.lowMhz && dropMhz > missedFromShare * scalar.mhz ? dropMhz : 0;
}

double mhzAtWidth(const VectorPart& part, int bits) {
    const WidthReading* width = findBy(part.widths, &WidthReading::bits, bits);
    return width != nullptr ? width->oneCore.mhz : missing;
}

std::string describeDropOnAllCores(const WidthReading& scalar, const WidthReading& widest) {
    const double dropMhz = provenDropMhz(scalar.allCores, widest.allCores);
    if (dropMhz == 0) {
        const bool unclear = widest.allCores.mhz < (1 - costlyFromShare) * scalar.allCores.mhz;
        return unclear ? "On all cores, the turns were too uneven to tell." : "";
    }
    const std::string culprit = culpritOf(widest.allCores.diagnosis);
    return fmt::format("On all cores, {}-bit work runs {} lower{}{}.", widest.bits, formatClockGap(dropMhz),
                       known(widest.allCores.watts) ? fmt::format(", at {:.0f} W", widest.allCores.watts) : "",
                       culprit.empty() ? ", which may be a power limit" : ", " + heldBy(widest.allCores.diagnosis));
}

} // namespace

PartVerdict judgeOneCore(const Checkup& checkup) {
    const OneCorePart part = checkup.oneCore.value_or(OneCorePart());
    const double mhz = part.best.highMhz;
    PartVerdict verdict{.figure = formatClock(mhz),
                        .figures = {{"mhz", "Best core's clock", mhz, "MHz", Improves::Higher},
                                    {"rated_mhz", "Rated clock", part.ratedMhz, "MHz"},
                                    {"watts", "Power with one core busy", part.best.watts, "W"}}};
    if (!checkup.oneCore) {
        return verdict;
    }
    const std::string core = describeCores(*checkup.machine, part.best.cpus, CpuNumbers::Never);
    if (!known(part.ratedMhz)) {
        judgeUnrated(checkup, part, core, verdict);
        return verdict;
    }
    const Diagnosis& found = part.best.diagnosis;
    const std::string rated = formatClock(part.ratedMhz);
    const std::string origin =
        part.ratedOrigin.empty() ? "" : fmt::format("That figure is taken from {}.", part.ratedOrigin);
    const bool reaches = mhz >= (1 - missedFromShare) * part.ratedMhz;
    verdict.detail = fmt::format("of {} rated, {}", rated, reaches ? "on " + core : heldBy(found));
    verdict.summary =
        fmt::format("{}, the best, reaches {} of its rated {}.", capitalized(core), verdict.figure, rated);
    if (known(checkup.request.ratedMhz) && mhz > (1 + costlyFromShare) * part.ratedMhz) {
        verdict.summary += " The rating that was given looks too low: it should be the highest turbo or boost clock.";
        verdict.gist = fmt::format("Its best core reaches {}, above the rating that was given.", verdict.figure);
        settleGrade(verdict, Grade::Measured, found, {});
    } else if (reaches) {
        verdict.summary = sentences({verdict.summary, origin});
        verdict.gist = "It reaches its rated clock.";
        settleGrade(verdict, Grade::AsExpected, found, part.best.interference);
    } else {
        verdict.summary = sentences({verdict.summary, origin, evidenceOf(found)});
        verdict.gist = fmt::format("It stays {} below its rated clock{}.", formatClockGap(part.ratedMhz - mhz),
                                   culpritOf(found).empty() ? "" : ", " + heldBy(found));
        verdict.detail =
            checkup.machine->virtualMachine ? fmt::format("of {} rated; the host decides it", rated) : verdict.detail;
        settleGrade(verdict, Grade::CouldBeBetter, found, withCpusLeftOut(checkup, part.best.interference));
        if (verdict.advice.text().empty() && !checkup.machine->virtualMachine) {
            verdict.advice =
                "Look at the cooling and the firmware's settings, and at whether there is a newer firmware.";
        }
    }
    return verdict;
}

PartVerdict judgeLadder(const Checkup& checkup) {
    const std::vector<LadderStep> steps = checkup.ladder.value_or(LadderPart()).steps;
    const LadderStep first = steps.empty() ? LadderStep() : steps.front();
    const LadderStep last = steps.empty() ? LadderStep() : steps.back();
    PartVerdict verdict{.figures = {{"last_mhz", "Lowest turbo step", last.reading.mhz, "MHz", Improves::Higher},
                                    {"first_mhz", "Highest turbo step", first.reading.mhz, "MHz", Improves::Higher}}};
    if (steps.empty()) {
        return verdict;
    }
    const bool fallsWithCores = last.reading.mhz < (1 - missedFromShare) * first.reading.mhz;
    verdict.figure = fallsWithCores
                         ? fmt::format("{:.2f} to {:.2f} GHz", first.reading.mhz / 1000, last.reading.mhz / 1000)
                         : formatClock(averageOf(steps, [](const LadderStep& step) { return step.reading.mhz; }));
    const std::string range = fmt::format("with 1 to {} busy cores", last.cores);
    const std::string measured = fmt::format("The clock is {} with one busy core, and {} with {}.",
                                             formatClock(first.reading.mhz), formatClock(last.reading.mhz), last.cores);
    const auto shortStep =
        std::ranges::find_if(steps, [&](const LadderStep& step) { return fallsShortOnCores(checkup, step.reading); });
    if (shortStep != steps.end()) {
        const LoadReading& reading = shortStep->reading;
        verdict.detail =
            fmt::format("short with {}, {}", countOf(shortStep->cores, "busy core"), heldBy(reading.diagnosis));
        verdict.summary =
            sentences({measured,
                       known(reading.expectedMhz) ? fmt::format("With {}, it is {} below the CPU's own table.",
                                                                countOf(shortStep->cores, "busy core"),
                                                                formatClockGap(reading.expectedMhz - reading.mhz))
                                                  : "",
                       evidenceOf(reading.diagnosis)});
        verdict.gist = fmt::format("With {}, it falls short of its turbo step, {}.",
                                   countOf(shortStep->cores, "busy core"), heldBy(reading.diagnosis));
        settleGrade(verdict, Grade::CouldBeBetter, reading.diagnosis, reading.interference);
    } else if (known(last.reading.expectedMhz)) {
        const bool exact =
            maxOf(steps, [](const LadderStep& step) { return shortfallShare(step.reading); }) <= missedFromShare;
        verdict.detail = range + (exact ? ", as in its table" : ", near its table");
        verdict.summary = sentences({measured, exact ? "Every step is that of the CPU's own table."
                                                     : "Every step is within 5% of the CPU's own table."});
        verdict.grade = Grade::AsExpected;
    } else {
        const auto spoilt = std::ranges::find_if(
            steps, [](const LadderStep& step) { return !step.reading.interference.spoiltBy.empty(); });
        verdict.detail = range;
        verdict.summary =
            sentences({measured, checkup.machine->virtualMachine
                                     ? whoseClock(checkup)
                                     : "No table of this CPU's turbo limits could be read to judge them by."});
        settleGrade(verdict, Grade::Measured, {},
                    spoilt == steps.end() ? Interference() : spoilt->reading.interference);
    }
    return verdict;
}

PartVerdict judgeAllCores(const Checkup& checkup) {
    const LoadReading reading = checkup.allCores.value_or(LoadReading());
    PartVerdict verdict{
        .figure = formatClock(reading.mhz),
        .figures = {{"mhz", "All cores' clock", reading.mhz, "MHz", Improves::Higher},
                    {"expected_mhz", "Turbo limit for all cores", reading.expectedMhz, "MHz"},
                    {"work_per_s", "All cores' integer work", reading.workPerS, "ops/s", Improves::Higher},
                    {"watts", "Power with all cores busy", reading.watts, "W"},
                    {"temperature_c", "Temperature with all cores busy", reading.temperatureC, "°C", Improves::Lower}}};
    if (!checkup.allCores) {
        return verdict;
    }
    const Diagnosis& found = reading.diagnosis;
    const std::string others = otherGroupsAt(checkup, reading.mhzByGroup);
    const std::string watts = known(reading.watts) ? fmt::format(", at {:.0f} W", reading.watts) : "";
    const std::string measured =
        others.empty() ? fmt::format("With every core busy, the clock is {} at first{}.", verdict.figure, watts)
                       : fmt::format("With every core busy, the clock is {} on {} at first ({}){}.", verdict.figure,
                                     groupPhrase(checkup, 0), others, watts);
    verdict.detail = others.empty() ? "in the first seconds" + watts : "at first; " + others;
    const std::string limit = formatClock(reading.expectedMhz);
    if (fallsShortOnCores(checkup, reading)) {
        verdict.detail = (known(reading.expectedMhz) ? fmt::format("of {} allowed, ", limit) : "") + heldBy(found);
        verdict.summary =
            sentences({measured, known(reading.expectedMhz) ? fmt::format("The CPU's own table allows {}.", limit) : "",
                       evidenceOf(found)});
        verdict.gist = fmt::format("With all cores busy it runs at {}, {}.", verdict.figure, heldBy(found));
        settleGrade(verdict, Grade::CouldBeBetter, found, reading.interference);
    } else if (known(reading.expectedMhz)) {
        verdict.summary = sentences(
            {measured, shortfallShare(reading) <= missedFromShare
                           ? "That is all that the CPU's own table allows."
                           : fmt::format("That is within 5% of the {} that the CPU's own table allows.", limit)});
        verdict.grade = Grade::AsExpected;
    } else {
        verdict.summary = sentences({measured, checkup.machine->virtualMachine
                                                   ? whoseClock(checkup)
                                                   : "No figure for all cores is known to judge that by."});
        settleGrade(verdict, Grade::Measured, found, reading.interference);
    }
    return verdict;
}

PartVerdict judgeVector(const Checkup& checkup) {
    const VectorPart part = checkup.vector.value_or(VectorPart());
    const WidthReading scalar = part.widths.empty() ? WidthReading() : part.widths.front();
    const WidthReading widest = part.widths.size() < 2 ? WidthReading() : part.widths.back();
    const double dropMhz = known(widest.oneCore.mhz) ? provenDropMhz(scalar.oneCore, widest.oneCore) : missing;
    PartVerdict verdict{
        .figures = {{"drop_mhz", "Drop under the widest vectors", dropMhz, "MHz", Improves::Lower},
                    {"scalar_mhz", "Clock under scalar work", scalar.oneCore.mhz, "MHz", Improves::Higher},
                    {"mhz_256", "Clock under 256-bit work", mhzAtWidth(part, 256), "MHz", Improves::Higher},
                    {"mhz_512", "Clock under 512-bit work", mhzAtWidth(part, 512), "MHz", Improves::Higher},
                    {"work_per_s", "One core's vector work", widest.oneCore.workPerS, "flop/s", Improves::Higher}}};
    if (!known(dropMhz)) {
        return verdict;
    }
    const std::string onAllCores = describeDropOnAllCores(scalar, widest);
    const char* noDrop = onAllCores.empty() ? "no drop" : "no drop on one core";
    verdict.figure = dropMhz > 0 ? formatClockGap(dropMhz) + " lower" : noDrop;
    verdict.detail = fmt::format("on one core, {} {} bits{}", dropMhz > 0 ? "at" : "up to", widest.bits,
                                 widest.bits == 256 ? "; it has no AVX-512" : "");
    if (dropMhz == 0 && provenDropMhz(scalar.allCores, widest.allCores) > 0) {
        verdict.detail = fmt::format("{} lower on all cores, at {} bits",
                                     formatClockGap(scalar.allCores.mhz - widest.allCores.mhz), widest.bits);
    }
    verdict.summary = sentences(
        {dropMhz > 0
             ? fmt::format("One core runs {}-bit work at {}, against {} for scalar work.", widest.bits,
                           formatClock(widest.oneCore.mhz), formatClock(scalar.oneCore.mhz))
             : fmt::format("One core shows no lower clock under {}-bit work than under scalar work.", widest.bits),
         dropMhz > 0 ? "Many CPUs lower their clock for wide vectors by design." : "", onAllCores,
         part.skipped.empty() ? "" : fmt::format("512-bit work was not run: {}.", part.skipped)});
    // No drop is no finding if other programs kept the turns too uneven to show one.
    const bool clear = dropMhz == 0 && onAllCores.empty() && widest.oneCore.interference.spoiltBy.empty();
    settleGrade(verdict, clear ? Grade::AsExpected : Grade::Measured, {}, widest.oneCore.interference);
    return verdict;
}

} // namespace turboscope
