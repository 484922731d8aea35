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

/// The rated clock, and then the weightiest news.
std::string headlineOf(const Checkup& checkup, const CheckupVerdict& verdict) {
    const auto has = [&](Grade grade) { return findBy(verdict.parts, &PartVerdict::grade, grade) != nullptr; };
    const PartVerdict* oneCore = verdict.find(Part::OneCore);
    Strings told{oneCore != nullptr ? oneCore->gist : ""};
    // A setting that holds one core down holds them all, which is no further news.
    const bool oneCause = checkup.oneCore && isSetting(checkup.oneCore->best.diagnosis) && oneCore != nullptr &&
                          oneCore->grade == Grade::CouldBeBetter;
    for (const Part part : {Part::Sustained, Part::AllCores, Part::Ladder, Part::Latency, Part::Ramp, Part::Idle}) {
        const PartVerdict* each = verdict.find(part);
        const bool ofLoad = part == Part::Sustained || part == Part::AllCores || part == Part::Ladder;
        if (each != nullptr && each->grade == Grade::CouldBeBetter && !each->gist.empty() && told.size() == 1 &&
            !(oneCause && ofLoad)) {
            told.push_back(each->gist);
        }
    }
    if (const PartVerdict* sustained = verdict.find(Part::Sustained);
        told.size() == 1 && sustained != nullptr && !oneCause) {
        told.push_back(sustained->gist);
    }
    if (has(Grade::NotJudged)) {
        told.emplace_back("Other activity spoilt some parts, which are not judged.");
    }
    if (sentences(told).empty() && (has(Grade::AsExpected) || has(Grade::Measured) || has(Grade::CouldBeBetter))) {
        told.emplace_back(has(Grade::CouldBeBetter) ? "Some parts could be better."
                                                    : "Nothing that was measured needs attention.");
    }
    return sentences(told).empty() ? "Nothing was measured." : sentences(told);
}

std::string describeSettings(const Checkup& checkup) {
    const Machine& machine = *checkup.machine;
    Strings facts{machine.kernel + (machine.virtualMachine ? " in a virtual machine" : ""), topologySummary(machine),
                  machine.frequencyDriver};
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
    add(checkup.sustained);
    if (checkup.oneCore) {
        seen.push_back(checkup.oneCore->best.interference);
    }
    const double othersPct = maxOf(seen, &Interference::othersPct);
    const double stolenPct = maxOf(seen, &Interference::stolenPct);
    if (!known(othersPct)) {
        return "";
    }
    const bool several = othersPct > 100;
    const double pct = several ? othersPct / static_cast<double>(checkup.machine->online().size()) : othersPct;
    return fmt::format("Other programs took at most {:.0f}% of {}{}.", std::max(std::ceil(pct), 1.0),
                       several ? "all CPUs" : "one CPU",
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

/// Without the generation and the count of cores, which the model number implies.
std::string shortTitleOf(const Machine& machine) {
    Strings kept;
    const std::string title = machineTitle(machine);
    for (const std::string_view word : words(title)) {
        if (word == "Gen" && kept.size() == 1) {
            kept.clear();
        } else if (!word.ends_with("-Core")) {
            kept.emplace_back(word);
        }
    }
    return join(kept, " ");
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
    CheckupVerdict verdict{.title = "Check-up of " + withArticle(shortTitleOf(*checkup.machine)),
                           .parts = mapped(checkup.request.parts, [&](Part part) { return judgePart(checkup, part); }),
                           .conditions = sentences({describeSettings(checkup), describeClockSource(checkup.source),
                                                    describeWattsSource(checkup), describeOthersLoad(checkup)}),
                           .command = commandToRepeat(checkup)};
    verdict.headline = headlineOf(checkup, verdict);
    return verdict;
}

} // namespace turboscope
