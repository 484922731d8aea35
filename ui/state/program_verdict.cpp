#include "state/program_verdict.h"

namespace turboscope {
namespace {

bool isOwnTrouble(const ProgramExplanation& program) {
    return program.verdict.misplaced || program.verdict.cause == "competition";
}

/// What must change for the line to read otherwise.
std::optional<std::pair<ProgramId, Cause>> troubleOf(const std::optional<ProgramExplanation>& program) {
    return program && isOwnTrouble(*program) ? std::optional(std::pair(program->use.id, program->verdict.cause))
                                             : std::nullopt;
}

/// The program that does most of the work, or else one that waits within a narrow mask. Programs that may
/// run anywhere wait whenever the machine is full, which is no news.
std::optional<ProgramId> programToJudge(const Timeline& timeline, TimeSpan span) {
    constexpr double notableWaitPct = 25;
    if (const auto leading = programWorthJudging(timeline, span)) {
        return leading;
    }
    const auto samples = timeline.history.within(span);
    const ProgramsPtr latest = samples.empty() ? nullptr : samples.back()->programs;
    std::optional<ProgramId> first;
    for (const ProgramUse& use : latest ? latest->programs : std::span<const ProgramUse>()) {
        if (use.all.allowed && !use.all.allowed->isAll() && use.all.waitPct() >= notableWaitPct &&
            latest->cpuPct(use.all) >= workingFromPct) {
            first = std::min(first.value_or(use.id), use.id); // Rivals take turns at being the busier.
        }
    }
    return first;
}

} // namespace

bool programLeads(const ProgramExplanation& program, const Verdict& onMachine) {
    // A fault among the program's own findings has been weighed there, and was found to cost it less.
    return isOwnTrouble(program) && (!blamesMachine(onMachine) ||
                                     findBy(program.explanation.findings, &Finding::cause, onMachine.cause) != nullptr);
}

Verdict verdictOnPin(const std::string& name, const PinInForce& pin) {
    const std::string lead = name + " is pinned to " + pin.place;
    constexpr double notableWaitPoints = 10; // That then matters more than any clock.
    if (const PinRow* wait = findBy(pin.effect.rows, &PinRow::figure, PinFigure::Waiting);
        wait != nullptr && std::abs(wait->after.value - wait->before.value) >= notableWaitPoints) {
        return {lead + ',', "and waits for a CPU " + wait->format(wait->after) + " of the time. Before, it waited " +
                                wait->format(wait->before) + '.'};
    }
    const PinRow* clock = findBy(pin.effect.rows, &PinRow::figure, PinFigure::Clock);
    if (clock == nullptr || !known(clock->after.value)) {
        return {lead + '.'};
    }
    const std::string before = " Before, it ran at " + clock->format(clock->before) + '.';
    const char* price =
        pin.onCacheDie && clock->after.value < clock->before.value ? " That is the price of the cache." : "";
    return {lead + ',',
            "and runs at " + clock->format(clock->after) + '.' + (known(clock->before.value) ? before : "") + price};
}

std::optional<ProgramExplanation> explainProgramOfSpan(const Timeline& timeline, TimeSpan span,
                                                       std::optional<ProgramId> asked, double ratedMhz) {
    const auto program = asked ? asked : programWorthJudging(timeline, span);
    return program ? explainProgram(timeline, span, *program, ratedMhz, true) : std::nullopt;
}

TimeSpan presentOfPrograms(const Timeline& timeline) {
    constexpr double recentS = 5;
    const SamplePtr latest = timeline.history.latest();
    if (!latest) {
        return {};
    }
    double fromS = latest->timeS - recentS;
    for (auto event = timeline.events.rbegin(); event != timeline.events.rend() && event->timeS > fromS; ++event) {
        if (event->kind == EventKind::Pin || event->kind == EventKind::Unpin) {
            fromS = event->timeS;
        }
    }
    return {std::min(fromS, latest->timeS - latest->durationS), latest->timeS};
}

const std::optional<ProgramExplanation>& SteadyProgram::update(const Timeline& timeline, std::optional<ProgramId> asked,
                                                               double ratedMhz) {
    // Judging takes longer the more CPUs there are, and on a large machine would take most of a frame.
    const double spacingS = std::clamp(static_cast<double>(timeline.machine->cpus.size()) / 100, 0.9, 5.0);
    constexpr double holdS = 2.5;
    const double nowS = timeline.history.extent().toS;
    const double eventS = timeline.events.empty() ? 0 : timeline.events.back().timeS;
    const bool isNew = std::pair(asked, eventS) != std::pair(asked_, lastEventS_);
    if (!isNew && nowS - judgedAtS_ < spacingS) {
        return shown_;
    }
    const auto program = asked ? asked : programToJudge(timeline, presentOfPrograms(timeline));
    std::optional<ProgramExplanation> fresh;
    if (program) {
        fresh = explainProgram(timeline, recentSpanOf(timeline, *program), *program, ratedMhz, false);
    }
    // A change that follows the user's choice or a marked event is expected, so it is no blip.
    if (isNew || eventS >= agreedAtS_ - holdS || troubleOf(fresh) == troubleOf(shown_) ||
        !(nowS - agreedAtS_ <= holdS)) {
        shown_ = std::move(fresh);
        agreedAtS_ = nowS;
    }
    asked_ = asked;
    lastEventS_ = eventS;
    judgedAtS_ = nowS;
    return shown_;
}

} // namespace turboscope
