#include "experiment/idle/idle_answer.h"

#include "base/quantities.h"
#include "explain/sleep/explain_sleep.h"
#include "explain/sleep/sleep_depth.h"

namespace turboscope {
namespace {

std::string wattsSaved(const IdleEffect& effect) {
    return fmt::format("{:.2f} ± {:.2f} W", std::abs(effect.difference.difference), effect.difference.margin);
}

std::string describeWatts(const std::string& name, const IdleEffect& effect) {
    if (!known(effect.difference.margin)) {
        return "";
    }
    if (!effect.difference.significant) {
        return fmt::format("{} did not clearly differ from {:.2f} W (within {:.2f} W).", name, effect.before,
                           std::abs(effect.difference.difference) + effect.difference.margin);
    }
    return fmt::format("{} {} from {:.2f} W to {:.2f} W.", name, effect.fell() ? "fell" : "rose", effect.before,
                       effect.after);
}

Strings confirmedFigures(const IdleOutcome& outcome) {
    const IdleEffect& deep = outcome.deepPct;
    return {outcome.sleepsDeeper()
                ? fmt::format("The time in {} or deeper rose from {:.1f}% to {:.1f}%, by {:.1f} ± {:.1f} points.",
                              nameOfPackageState(outcome.search.depth), deep.before, deep.after,
                              deep.difference.difference, deep.difference.margin)
                : "",
            describeWatts("Package power", outcome.watts), describeWatts("The battery's drain", outcome.batteryWatts),
            fmt::format("This is at 95% confidence, in {} with and {} without.",
                        countOf(idleConfirmingRounds, "fresh window"), idleConfirmingRounds)};
}

std::string sentencesInOne(Strings sentences) {
    std::erase(sentences, "");
    return join(sentences, " ");
}

std::string keptTitles(const IdleSearch& search) {
    return joinWithAnd(mapped(search.kept, [&](std::size_t index) { return search.candidates[index].title; }));
}

Strings winningAnswer(const IdleOutcome& outcome) {
    const IdleSearch& search = outcome.search;
    const char* verbEnding = search.kept.size() == 1 ? "s" : "";
    Strings gains;
    if (outcome.sleepsDeeper() && search.depth > outcome.before.deepest) {
        gains.push_back(
            fmt::format("let{} the package reach {}{}", verbEnding, nameOfPackageState(search.depth),
                        outcome.before.deepest > 0 ? " instead of " + nameOfPackageState(outcome.before.deepest) : ""));
    } else if (outcome.sleepsDeeper()) {
        gains.push_back(
            fmt::format("let{} the package stay longer in {}", verbEnding, nameOfPackageState(search.depth)));
    }
    Strings savings;
    if (outcome.watts.fell()) {
        savings.push_back(wattsSaved(outcome.watts) + " of package power");
    }
    if (outcome.batteryWatts.fell()) {
        savings.push_back(wattsSaved(outcome.batteryWatts) + " of the battery's");
    }
    if (!savings.empty()) {
        gains.push_back(
            fmt::format("save{} {}{}", verbEnding, join(savings, " and "), outcome.watts.fell() ? "" : " power"));
    }
    return {fmt::format("{}{} {}.", capitalized(keptTitles(search)), search.kept.size() == 1 ? "" : " together",
                        join(gains, ", and ")),
            sentencesInOne(confirmedFigures(outcome)),
            outcome.watts.fell() ? "Package power is only a part of what the machine draws at the wall." : ""};
}

/// "the package stopped at PC2 and drew 6.10 W".
std::string describeRest(const std::vector<IdleWindow>& windows) {
    const PackageSample mean = meanPackageOf(windows);
    Strings ofPackage;
    if (const PackageSleep sleep = sleepOf(mean); sleep.counted()) {
        ofPackage.push_back(fmt::format("{} {}", sleep.deepest > 0 && known(sleep.deeperPct) ? "stopped at" : "reached",
                                        nameOfPackageState(sleep.deepest)));
    }
    if (known(mean.watts)) {
        ofPackage.push_back(fmt::format("drew {:.2f} W", mean.watts));
    }
    Strings parts;
    if (!ofPackage.empty()) {
        parts.push_back("the package " + joinWithAnd(ofPackage));
    }
    if (const double watts = averageOf(windows, &IdleWindow::batteryWatts); known(watts)) {
        parts.push_back(fmt::format("the battery gave {:.2f} W", watts));
    }
    return join(parts, ", and ");
}

/// Where nothing is gained: the limit that the package has reached, else the likeliest change that is left.
std::string nextStepOf(const IdleSearch& search) {
    const PackageSample package = meanPackageOf(lastWindowsOf(search, IdleStage::AllChanges, idleOpeningWindows));
    const PackageSleep sleep = sleepOf(package);
    if (const auto& limit = search.machine->packageLimit;
        limit && known(sleep.deeperPct) && limit->deepest <= std::max(sleep.deepest, 1)) {
        return fmt::format("The firmware allows {}, whatever the devices do. Look for the package C-state limit in its "
                           "setup (BIOS or UEFI).",
                           limit->deepest > 1 ? "nothing deeper than " + nameOfPackageState(limit->deepest)
                                              : nameOfPackageState(0));
    }
    const Sample rest{.packages = {package}};
    if (const auto judged = explainSleep(*search.machine, {}, &rest).sleep; judged->state == SleepState::Normal) {
        return fmt::format("The package reaches {} already. {}", nameOfPackageState(sleep.deepest), judged->rest);
    }
    // Nobody is urged to take a risk before it is known that the package stops short.
    const IdleCandidate* untried = findBy(search.candidates, &IdleCandidate::allowed, false);
    if (untried == nullptr || !sleep.counted()) {
        return "To see how deeply it sleeps, and what stops it, run turboscope-cli explain --idle.";
    }
    return fmt::format("The likeliest change that was not tried is {}. {}", untried->title,
                       untried->trial == TrialClass::Ask
                           ? "If you accept its risk, add --allow " + shellQuote(untried->change.knob)
                           : "The search never makes it, but gives advice below.");
}

Strings noGainAnswer(const IdleSearch& search) {
    const auto start = lastWindowsOf(search, IdleStage::Start, idleOpeningWindows);
    const auto changed = lastWindowsOf(search, IdleStage::AllChanges, idleOpeningWindows);
    return {"Nothing that was tried lets this machine idle better.",
            start.empty() || changed.empty()
                ? ""
                : fmt::format("At the start, {}. With {}, {}.", describeRest(start),
                              countOf(changed.back().changes.size(), "change"), describeRest(changed)),
            nextStepOf(search)};
}

Strings nothingToTryAnswer(const IdleSearch& search) {
    if (!search.windows.empty()) {
        return {"No change is left to try, so no gain is claimed."};
    }
    return {"There is no safe change to try.",
            search.machine->platform == Platform::FreeBsd
                ? "On FreeBSD only the idle limit is tried, and none was found that can be lifted."
                : "No idle limit was found that can be lifted, and no device that could safely save more power.",
            nextStepOf(search)};
}

Strings unfinishedAnswer(const IdleSearch& search) {
    const std::string after = countOf(search.windows.size(), "window");
    const IdleWindow last = search.windows.empty() ? IdleWindow() : search.windows.back();
    switch (search.ending) {
    case IdleEnding::NotIdle:
        return {"This machine is not idle, so nothing was tried.",
                fmt::format("Its CPUs were busy for {}% of one CPU's time. turboscope-cli programs shows what runs.",
                            formatFixed(last.busyPct, 0))};
    case IdleEnding::Disturbed:
        return {fmt::format("The search stopped after {}, since too many were disturbed. No gain is claimed.", after),
                fmt::format("In the last one, {}. Try again while the machine is left alone.", last.disturbance)};
    case IdleEnding::OutOfBudget:
        return {fmt::format("The budget of {} ran out after {}. No gain is claimed.", formatDuration(search.budgetS()),
                            after)};
    default: return {fmt::format("The search was stopped after {}. No gain is claimed.", after)};
    }
}

Strings answerWithGaps(const IdleOutcome& outcome) {
    const IdleSearch& search = outcome.search;
    switch (search.ending) {
    case IdleEnding::Unmeasurable: return {"Nothing was tried, since no gain could be measured.", search.unmeasurable};
    case IdleEnding::NothingToTry: return nothingToTryAnswer(search);
    case IdleEnding::NoGain: return noGainAnswer(search);
    case IdleEnding::Confirmed: break;
    default: return unfinishedAnswer(search);
    }
    if (outcome.hasWinner()) {
        return winningAnswer(outcome);
    }
    return {"No gain is confirmed.", fmt::format("The best candidate was {}.", keptTitles(search)),
            sentencesInOne(confirmedFigures(outcome)), nextStepOf(search)};
}

} // namespace

std::string nameOfPackageState(int depth) {
    return depth > 0 ? fmt::format("PC{}", depth) : "no package state";
}

Strings idleAnswerOf(const IdleOutcome& outcome) {
    Strings sentences = answerWithGaps(outcome);
    std::erase(sentences, "");
    return sentences;
}

} // namespace turboscope
