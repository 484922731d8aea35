#include "base/quantities.h"
#include "experiment/checkup/verdict/part_verdicts.h"
#include "explain/sleep/sleep_depth.h"

namespace turboscope {
namespace {

/// Published ramps take from 0.5 to 20 ms. One of two frames at 60 Hz can be felt.
constexpr double slowRampMs = 33;

std::string idleFigure(const IdlePart& part) {
    if (known(part.watts)) {
        return fmt::format("{:.{}f} W", part.watts, part.watts < 9.95 ? 1 : 0);
    }
    return known(part.coresAsleepPct) ? fmt::format("{:.0f}% asleep", part.coresAsleepPct)
                                      : formatFixed(part.busyPct, 1) + "% busy";
}

std::string formatMs(double ms) {
    return fmt::format("{:.{}f} ms", ms, ms < 9.95 ? 1 : 0);
}

/// A governor may leave the clock low for all of a trial, which looks like no ramp until the loaded clock is known.
Ramp fastestRamp(const Checkup& checkup, const RampPart& part) {
    Ramp ramp = part.ramps.empty() ? Ramp() : part.ramps.front().ramp;
    if (checkup.oneCore && ramp.finalMhz < 0.8 * checkup.oneCore->best.mhz && !checkup.machine->virtualMachine) {
        ramp.stillRising = true;
        ramp.reachMs = ramp.lostMs = missing;
    }
    return ramp;
}

} // namespace

PartVerdict judgeIdle(const Checkup& checkup) {
    const IdlePart part = checkup.idle.value_or(IdlePart());
    PartVerdict verdict{
        .figure = idleFigure(part),
        .figures = {{"watts", "Power at idle", part.watts, "W", Improves::Lower},
                    {"cores_asleep_pct", "Cores' deep sleep", part.coresAsleepPct, "%", Improves::Higher},
                    {"busy_pct", "Load at idle", part.busyPct, "%"},
                    {"wake_ups_per_s", "Wake-ups at idle", part.wakeUpsPerS, "/s"},
                    {"temperature_c", "Temperature at idle", part.temperatureC, "°C", Improves::Lower}}};
    if (!checkup.idle) {
        return verdict;
    }
    const SleepState state = sleepStateNames.find(part.sleep).value_or(SleepState::Uncounted);
    const std::string load = formatFixed(part.busyPct, 1);
    const std::string measured = known(part.watts) ? fmt::format("Left alone, the package draws {}.", verdict.figure)
                                                   : fmt::format("Left alone, the CPUs work {}% of the time.", load);
    verdict.summary = sentences({measured, part.sentences});
    verdict.detail = part.package.empty() ? "the package's sleep is not counted" : "the " + part.package;
    Interference interference = part.interference;
    if (state == SleepState::NotIdle && !isSetting(part.diagnosis)) {
        interference.spoiltBy = interference.spoiltBy.empty() ? "the machine was not idle" : interference.spoiltBy;
    } else if (part.diagnosis.cause == "wake-ups" && interference.spoiltBy.empty()) {
        interference.spoiltBy = "programs or devices kept waking it";
    }
    if (state == SleepState::Uncounted || state == SleepState::Normal) {
        settleGrade(verdict, state == SleepState::Normal ? Grade::AsExpected : Grade::Measured, {}, interference);
        return verdict;
    }
    verdict.detail = part.package.empty() ? "it is kept from deep sleep" : verdict.detail;
    verdict.summary = state == SleepState::NotIdle ? sentences({measured, part.diagnosis.evidence}) : verdict.summary;
    verdict.gist = fmt::format("At idle, {}.", verdict.detail);
    settleGrade(verdict, Grade::CouldBeBetter, part.diagnosis, interference);
    verdict.advice = {"To see what is in the way: ", "turboscope-cli explain --idle"};
    return verdict;
}

PartVerdict judgeRamp(const Checkup& checkup) {
    const RampPart part = checkup.ramp.value_or(RampPart());
    const Ramp ramp = fastestRamp(checkup, part);
    PartVerdict verdict{.figures = {{"reach_ms", "Time to the full clock", ramp.reachMs, "ms", Improves::Lower},
                                    {"lost_ms", "Time lost on waking", ramp.lostMs, "ms", Improves::Lower},
                                    {"first_mhz", "Clock on waking", ramp.firstMhz, "MHz"},
                                    {"final_mhz", "Clock after 100 ms", ramp.finalMhz, "MHz", Improves::Higher}}};
    if (!known(ramp.finalMhz)) {
        return verdict;
    }
    const std::string top = formatClock(ramp.finalMhz);
    if (!known(ramp.reachMs) && !ramp.stillRising) {
        verdict.figure = "no ramp seen";
        verdict.detail = fmt::format("it wakes near {}", top);
        verdict.summary = fmt::format("A core that wakes from idle runs near its final {} from the start. That is so "
                                      "where the clock is kept high, or shared with a core that works.",
                                      top);
        settleGrade(verdict, Grade::Measured, {}, part.interference);
        return verdict;
    }
    verdict.figure = ramp.stillRising ? "over 100 ms" : formatMs(ramp.reachMs);
    verdict.detail =
        ramp.stillRising ? fmt::format("by then it is only at {}", top) : fmt::format("to reach 95% of {}", top);
    verdict.summary = sentences(
        {fmt::format("A core wakes at {}, and {}.", formatClock(ramp.firstMhz),
                     ramp.stillRising ? fmt::format("after 100 ms it is at {}, which is not yet its full clock", top)
                                      : fmt::format("takes {} to reach 95% of {}", verdict.figure, top)),
         known(ramp.lostMs)
             ? fmt::format("So a click waits {} longer than it would at the full clock.", formatMs(ramp.lostMs))
             : ""});
    Grade grade = ramp.stillRising || ramp.reachMs > slowRampMs ? Grade::CouldBeBetter : Grade::AsExpected;
    grade = checkup.machine->virtualMachine ? Grade::Measured : grade;
    verdict.gist =
        grade == Grade::CouldBeBetter ? fmt::format("From idle, the clock takes {} to rise.", verdict.figure) : "";
    settleGrade(
        verdict, grade,
        {.remedy = "The governor and the energy preference (EPP) decide that. Try one that favours performance."},
        part.interference);
    return verdict;
}

} // namespace turboscope
