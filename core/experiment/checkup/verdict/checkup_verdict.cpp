#include "experiment/checkup/verdict/checkup_verdict.h"

#include "base/quantities.h"
#include "experiment/checkup/verdict/part_verdicts.h"
#include "machine/summary.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

struct PartDefinition {
    std::string_view title;
    PartVerdict (&judge)(const Checkup&);
    std::string_view method;
};

/// In the order of Part.
constexpr std::array<PartDefinition, allParts.size()> partDefinitions{{
    {"At idle", judgeIdle, "The machine is left alone for 10 s, and its counters are read only at both ends."},
    {"From idle", judgeRamp, "A core is woken 15 times, and times short chains of additions for 100 ms."},
    {"One core", judgeOneCore,
     "The fastest cores take integer work in turn, and the best is measured again: its 95th percentile over 2 s."},
    {"Turbo steps", judgeLadder, "More and more of the fastest cores take integer work, one thread each."},
    {"All cores", judgeAllCores, "Every CPU takes integer work for 1.5 s."},
    {"Vector work", judgeVector, "Scalar and vector work take five turns each, on one core and then on all."},
    {"Core to core", judgeLatency, "Two pinned threads pass a cache line back and forth; the time is for one way."},
    {"Efficiency", judgeEfficiency, "Every CPU takes integer work for 3 s under each clock cap, in a shuffled order."},
    {"Sustained", judgeSustained,
     "After a rest, every CPU takes the widest vector work; the figure is the mean of the last quarter."},
}};

const PartDefinition& definitionOf(Part part) {
    return partDefinitions.at(static_cast<std::size_t>(part));
}

PartVerdict judgePart(const Checkup& checkup, Part part) {
    PartVerdict verdict = definitionOf(part).judge(checkup);
    verdict.part = part;
    verdict.title = titleOf(part);
    if (verdict.grade != Grade::NotRun) {
        return verdict;
    }
    const auto obstacle = checkup.obstacles.find(part);
    const char* otherwise =
        checkup.finished || checkup.has(part) ? "nothing was measured" : "the check-up was stopped first";
    verdict.figure = "not run";
    verdict.detail = obstacle != checkup.obstacles.end() ? obstacle->second : otherwise;
    verdict.summary = fmt::format("This part did not run: {}.", verdict.detail);
    if (verdict.detail.starts_with("it needs privilege")) {
        verdict.advice = {"To include it: ", "sudo turboscope-cli checkup"};
    }
    return verdict;
}

/// A setting that holds one core down holds them all, which is no further news.
bool repeatsOneCore(const Checkup& checkup, Part part) {
    if (!checkup.oneCore || !isSetting(checkup.oneCore->best.diagnosis)) {
        return false;
    }
    const std::string& cause = checkup.oneCore->best.diagnosis.cause;
    return part == Part::Ladder ||
           (part == Part::AllCores && checkup.allCores && checkup.allCores->diagnosis.cause == cause) ||
           (part == Part::Sustained && checkup.sustained && checkup.sustained->diagnosis.cause == cause);
}

/// The weightiest thing that could be better, else how a long load goes.
std::string secondSentenceOf(const Checkup& checkup, const CheckupVerdict& verdict) {
    for (const Part part : {Part::Sustained, Part::AllCores, Part::Ladder, Part::Latency, Part::Ramp, Part::Idle}) {
        const PartVerdict* each = verdict.find(part);
        if (each != nullptr && each->grade == Grade::CouldBeBetter && !repeatsOneCore(checkup, part)) {
            return each->gist;
        }
    }
    const PartVerdict* sustained = verdict.find(Part::Sustained);
    return sustained != nullptr && sustained->grade == Grade::AsExpected ? sustained->gist : "";
}

std::string headlineOf(const Checkup& checkup, const CheckupVerdict& verdict) {
    const auto has = [&](Grade grade) { return findBy(verdict.parts, &PartVerdict::grade, grade) != nullptr; };
    const PartVerdict* oneCore = verdict.find(Part::OneCore);
    std::string told =
        sentences({oneCore != nullptr ? oneCore->gist : "", secondSentenceOf(checkup, verdict),
                   has(Grade::NotJudged) ? "Other activity spoilt some parts, which are not judged." : ""});
    if (!told.empty()) {
        return told;
    }
    if (has(Grade::AsExpected)) {
        return "The parts that could be judged are as expected.";
    }
    return has(Grade::Measured) ? "What was measured has no mark to be judged by." : "Nothing was measured.";
}

std::string describeSettings(const Checkup& checkup) {
    const Machine& machine = *checkup.machine;
    Strings facts{machine.kernel + (machine.virtualMachine ? " in a virtual machine" : ""), topologySummary(machine),
                  machine.frequencyDriver.empty() ? "" : "driver " + machine.frequencyDriver};
    for (const auto& [name, value] : listSettings(*checkup.settings)) {
        if (name == "governor" || name == "epp" || name == "platform-profile") {
            facts.push_back(fmt::format("{} {}", name == "epp" ? "EPP" : replaceAll(name, "-", " "), value));
        }
    }
    if (checkup.settings->powerSource != PowerSource::Unknown) {
        facts.push_back(fmt::format("on {}", powerSourceNames.of(checkup.settings->powerSource)));
    }
    std::erase(facts, "");
    return capitalized(join(facts, ", ")) + '.';
}

std::string describeClockSource(ClockSource source) {
    switch (source) {
    case ClockSource::Perf:
    case ClockSource::Msr: return "The clocks are from APERF/MPERF.";
    case ClockSource::Cppc: return "The clocks are from the CPPC counters.";
    case ClockSource::Kernel: return "The clocks are the kernel's own measurements.";
    case ClockSource::Probe: return "The clocks are timed by the loaded threads themselves.";
    default: return "";
    }
}

std::string describeWattsSource(const Checkup& checkup) {
    const bool anyWatts = (checkup.oneCore && known(checkup.oneCore->best.watts)) ||
                          (checkup.allCores && known(checkup.allCores->watts)) ||
                          (checkup.sustained && known(maxOf(checkup.sustained->points, &SustainedPoint::watts)));
    return anyWatts && !checkup.machine->sourceUsable("energy") ? "The watts are reported by firmware." : "";
}

std::string describeOthersLoad(const Checkup& checkup) {
    std::vector<Interference> seen;
    const auto add = [&](const auto& part) {
        if (part) {
            seen.push_back(part->interference);
        }
    };
    add(checkup.idle);
    add(checkup.ramp);
    add(checkup.allCores);
    add(checkup.latency);
    add(checkup.sustained);
    if (checkup.oneCore) {
        seen.push_back(checkup.oneCore->best.interference);
    }
    const double othersPct = maxOf(seen, &Interference::othersPct);
    const double stolenPct = maxOf(seen, &Interference::stolenPct);
    if (!known(othersPct)) {
        return "";
    }
    return fmt::format("Other programs took at most {}{}.", describeCpuShare(std::max(std::ceil(othersPct), 1.0)),
                       stolenPct >= 1 ? fmt::format(", and the host {:.0f}% of the time", stolenPct) : "");
}

Strings commandToRepeat(const Checkup& checkup) {
    const CheckupRequest& request = checkup.request;
    Strings words{"turboscope-cli", "checkup"};
    if (checkup.machine->privileged && checkup.demo.empty() && !checkup.machine->virtualMachine) {
        words.insert(words.begin(), "sudo");
    }
    if (!checkup.demo.empty()) {
        append(words, {"--demo", shellQuote(checkup.demo)});
    }
    if (request.parts.size() < allParts.size()) {
        const auto name = [](Part part) { return std::string(partNames.of(part)); };
        append(words, {"--only", join(mapped(request.parts, name), ",")});
    }
    if (request.sustainS != usualSustainS && request.parts.contains(Part::Sustained)) {
        append(words, {"--sustain", fmt::format("{:g}", request.sustainS)});
    }
    if (known(request.ratedMhz)) {
        append(words, {"--rated-mhz", fmt::format("{:g}", request.ratedMhz)});
    }
    return words;
}

/// By its sound: "a Core i7", "an EPYC", "an FX-8350".
std::string withArticle(const std::string& name) {
    const bool spelt = name.size() > 1 && !(name[1] >= 'a' && name[1] <= 'z');
    const std::string_view vowelSounds = spelt ? "AEIOFHLMNRSX" : "AEIOaeiou";
    return (name.find_first_of(vowelSounds) == 0 ? "an " : "a ") + name;
}

} // namespace

PartState PartVerdict::state() const {
    if (grade == Grade::NotRun || excused) {
        return PartState::NotRun;
    }
    return grade == Grade::CouldBeBetter ? PartState::Attention : PartState::Ok;
}

const PartVerdict* CheckupVerdict::find(Part part) const {
    return findBy(parts, &PartVerdict::part, part);
}

std::string_view titleOf(Part part) {
    return definitionOf(part).title;
}

std::string_view methodOf(Part part) {
    return definitionOf(part).method;
}

CheckupVerdict judgeCheckup(const Checkup& checkup) {
    CheckupVerdict verdict{.title = "Check-up of " + withArticle(briefMachineName(*checkup.machine)),
                           .parts = mapped(checkup.request.parts, [&](Part part) { return judgePart(checkup, part); }),
                           .conditions = sentences({describeSettings(checkup), describeClockSource(checkup.source),
                                                    describeWattsSource(checkup), describeOthersLoad(checkup)}),
                           .command = commandToRepeat(checkup)};
    verdict.headline = headlineOf(checkup, verdict);
    return verdict;
}

} // namespace turboscope
