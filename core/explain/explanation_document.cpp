#include "explain/explanation_document.h"

#include "base/lists.h"
#include "base/quantities.h"
#include "explain/onset.h"
#include "explain/sleep/sleep_document.h"
#include "machine/summary.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace turboscope {
namespace {

/// Causes with the same evidence share an item.
Section checksSection(const std::string& heading, const Explanation& explanation, CheckState state) {
    Section section{.heading = heading};
    std::vector<ListItem>& items = section.points;
    for (const Check& check : explanation.checks) {
        if (check.state != state) {
            continue;
        }
        if (check.evidence == notShownWhileIdle) {
            section.smallPrint = notShownWhileIdle;
            continue;
        }
        const auto same = std::ranges::find(items, check.evidence, &ListItem::prose);
        if (same != items.end()) {
            same->subject += ", " + check.subject;
        } else {
            items.push_back({capitalized(check.subject), check.evidence});
        }
    }
    return items.empty() ? Section{.heading = heading} : section;
}

std::string evidenceWithOnset(const Explanation& explanation, const Episode& episode) {
    return episode.evidence + (episode.onset ? ' ' + describeOnset(explanation, *episode.onset) : "");
}

/// Opens a finding that holds for only a part of the span: "For 4 s from 0:50, at 1.20 GHz: ".
std::string whenFound(const Explanation& explanation, const Finding& finding) {
    const double workS = totalOf(explanation.episodes, [](const Episode& episode) { return episode.span.lengthS(); });
    if (!(finding.seconds < 0.9 * workS) && (explanation.episodes.size() < 2 || !known(finding.seconds))) {
        return "";
    }
    std::vector<Episode> own = explanation.episodes;
    std::erase_if(own, [&](const Episode& episode) { return episode.cause != finding.cause; });
    // An unknown cause or a Ryzen's limit may also stand beside clocks that are no fault, and the finding is not about
    // those.
    if (std::ranges::count(own, Health::HeldBack, &Episode::health) > 0 &&
        (finding.cause == unknownCause || !finding.limitName.empty())) {
        std::erase_if(own, [](const Episode& episode) { return episode.health != Health::HeldBack; });
    }
    Mean mhz;
    for (const Episode& episode : own) {
        mhz.add(episode.busyMhz, episode.span.lengthS());
    }
    // A cause can also be at work while another decides the clock.
    if (!(std::abs(mhz.weight() / finding.seconds - 1) < 0.1)) {
        return fmt::format("For {}: ", formatDuration(finding.seconds));
    }
    const Episode& slowest = *std::ranges::min_element(own, {}, &Episode::busyMhz);
    const std::string lowest = slowest.busyMhz < 0.85 * mhz.value()
                                   ? fmt::format(", and at only {} from {}", formatClock(slowest.busyMhz),
                                                 explanation.timeText(slowest.span.fromS))
                                   : "";
    // The summary has just given the mean clock.
    const std::string clock = formatClock(mhz.value());
    return fmt::format("For {} {}{}{}: ", formatDuration(mhz.weight()),
                       own.size() == 1 ? "from " + explanation.timeText(own.front().span.fromS)
                                       : fmt::format("in {} episodes", own.size()),
                       clock == formatClock(explanation.clockMhz) ? "" : ", at " + clock, lowest);
}

std::string whatDecides(const Episode& episode) {
    if (episode.cause == unknownCause && episode.health != Health::HeldBack) {
        return "nothing that was found";
    }
    if (episode.cause == "e-core" && episode.health == Health::Healthy) {
        return "V-Cache, by design";
    }
    if (!episode.limitName.empty()) {
        return fmt::format("the {}{}{}", episode.limitName, episode.health == Health::Healthy ? ", by design" : "",
                           episode.likely ? " (likely)" : "");
    }
    const bool byDesign = episode.cause == "active-cores";
    return fmt::format("{}{}", byDesign ? "many busy cores, by design" : subjectOf(episode.cause),
                       episode.likely ? " (likely)" : "");
}

/// In order of time. Of very many, the costliest faults and then the longest others.
std::vector<Episode> episodesToShow(const Explanation& explanation) {
    constexpr std::size_t mostRows = 20;
    std::vector<Episode> shown = explanation.episodes;
    std::ranges::stable_sort(shown, std::greater(), [](const Episode& episode) {
        const bool fault = episode.health == Health::HeldBack;
        return std::pair(fault, episode.span.lengthS() * (fault ? knownOr(episode.costMhz, 1) : 1));
    });
    shown.resize(std::min(shown.size(), mostRows));
    std::ranges::sort(shown, {}, [](const Episode& episode) { return episode.span.fromS; });
    return shown;
}

Json onsetJson(const Onset& onset) {
    return {{"event", eventKindNames.of(onset.kind)},
            {"time", jsonNumber(onset.timeS, 3)},
            {"power_source", powerSourceNames.of(onset.source)},
            {"at_once", onset.atOnce},
            {"before_mhz", jsonNumber(onset.beforeMhz, 1)}};
}

enum class EpisodeForm { Table, List };

Section episodesSection(const Explanation& explanation, EpisodeForm form) {
    const std::vector<Episode> shown = episodesToShow(explanation);
    if (shown.empty()) {
        return {};
    }
    Section section{.heading = "Episodes", .wrapsCells = true};
    const bool named = std::ranges::any_of(shown, [](const Episode& each) { return !each.programs.leading().empty(); });
    const auto rowOf = [&](Strings cells, const std::string& running) {
        cells.insert(cells.begin() + 2, named ? 1 : 0, running);
        return cells;
    };
    if (form == EpisodeForm::Table) {
        section.table = {rowOf({"From", "To", "Clock", "Held back by", "Evidence"}, "Running"), {}, named ? 6U : 5U};
    }
    for (const Episode& episode : shown) {
        const Strings programs = episode.programs.leading();
        const std::string from = explanation.timeText(episode.span.fromS);
        const std::string to = explanation.timeText(episode.span.toS);
        if (form == EpisodeForm::Table) {
            section.table.rows.push_back(rowOf(
                {from, to, formatClock(episode.busyMhz), whatDecides(episode), evidenceWithOnset(explanation, episode)},
                programs.empty() ? "-" : join(programs, ", ")));
        } else {
            section.points.push_back(
                {fmt::format("{} to {}, {}at {}", from, to, programs.empty() ? "" : joinWithAnd(programs) + ' ',
                             formatClock(episode.busyMhz)),
                 evidenceWithOnset(explanation, episode)});
        }
    }
    if (explanation.episodes.size() > shown.size()) {
        section.smallPrint = fmt::format("These are the {} costliest of {} episodes. explain --format json lists all.",
                                         shown.size(), explanation.episodes.size());
    }
    return section;
}

Section ruledOutSection(const Explanation& explanation) {
    Section section = checksSection("Ruled out", explanation, CheckState::RuledOut);
    if (explanation.episodes.size() > 1 && !section.points.empty()) {
        section.smallPrint = "Every sample in which a core worked rules these out. The figures are from one episode.";
    }
    return section;
}

/// Where max turbo comes from, and what could not be seen.
std::vector<Prose> closingParagraphs(const Explanation& explanation) {
    const Top& top = explanation.top;
    const bool originIsUntold = explanation.headroom.empty() && known(top.mhz) && !top.origin.empty() &&
                                !(explanation.sleep && explanation.sleep->isQuestion);
    const std::string whose =
        !explanation.kindName.empty() && top.mhz < explanation.gapEndMhz ? explanation.kindName + " cores' " : "";
    std::vector<Prose> text{!originIsUntold
                                ? explanation.headroom
                                : fmt::format("The {}{} is {}, from {}{}.", whose, top.name, formatClock(top.mhz),
                                              top.origin, top.estimate ? ", which is only the kernel's estimate" : ""),
                            explanation.unseen};
    std::erase(text, Prose());
    return text;
}

/// How deeply the machine slept, for after the summary; empty if that was not judged.
std::string describeSleep(const Explanation& explanation) {
    const SleepDepth* sleep = explanation.sleep.get();
    if (sleep == nullptr) {
        return "";
    }
    const bool untold = sleep->lead != explanation.summary && sleep->state != SleepState::Uncounted;
    return std::string(trim((untold ? sleep->lead : "") + ' ' + sleep->figures));
}

Section commandsToTry(const Explanation& explanation) {
    Section section{.heading = "Next"};
    const auto add = [&](const char* purpose, const std::string& command) {
        const Prose prose("", command);
        if (std::ranges::count(section.points, prose, &ListItem::prose) == 0) {
            section.points.push_back({purpose, prose});
        }
    };
    for (const Finding& finding : explanation.findings) {
        // A device's change is worth nothing without the measuring that the search does.
        const DeviceGate* gate = explanation.sleep && !finding.knob.empty()
                                     ? findBy(explanation.sleep->suspects, &DeviceGate::knob, finding.knob)
                                     : nullptr;
        if (gate != nullptr && gate->trial == TrialClass::Safe) {
            add("Try it", idleSearchCommand);
        } else if (gate != nullptr) {
            add("Try it, if you accept its risk",
                fmt::format("{} --allow {}", idleSearchCommand, shellQuote(gate->knob)));
        } else if (!finding.knob.empty()) {
            add("Try it", fmt::format("turboscope-cli with {}={} -- COMMAND", finding.knob, shellQuote(finding.value)));
        }
        if (!finding.command.empty()) {
            add("Try it", finding.command);
        }
        if (!finding.preset.empty()) {
            add("Measure it", "turboscope-cli experiment " + finding.preset);
        }
    }
    return section;
}

} // namespace

std::string Explanation::headline() const {
    const Finding& first = findings.front();
    if (first.cause == unknownCause && activity == Activity::Awaited) {
        return summary;
    }
    return fmt::format("{} {}", summary,
                       first.cause == unknownCause && activity == Activity::Idle
                           ? first.remedy.text()
                           : whenFound(*this, first) + first.evidence);
}

std::string Explanation::timeText(double timeS) const {
    if (timeOfDay && isUnixTime(timeS)) {
        return fmt::format("{:%H:%M:%S}", fmt::localtime(std::llround(timeS)));
    }
    const bool fine =
        std::ranges::any_of(episodes, [](const Episode& episode) { return episode.span.lengthS() < 0.9; });
    return formatElapsed(timeS - originS, fine ? 1 : 0);
}

std::string Explanation::evidenceOf(const Finding& finding) const {
    const std::string began = describeOnsetOf(*this, finding.cause);
    const bool priced = roundedClockGap(finding.costMhz) > 0 && finding.cause != unknownCause;
    return whenFound(*this, finding) + finding.evidence +
           (priced ? fmt::format(" This costs up to {}.", formatClockGap(finding.costMhz)) : "") +
           (began.empty() ? "" : ' ' + began);
}

std::vector<Prose> Explanation::paragraphs() const {
    std::vector<Prose> text{summary, describeSleep(*this)};
    for (const Finding& finding : findings) {
        text.push_back(evidenceOf(finding) + (finding.remedy == Prose() ? "" : " ") + finding.remedy);
    }
    append(text, closingParagraphs(*this));
    std::erase(text, Prose());
    return text;
}

std::vector<GapShare> Explanation::gapShares() const {
    constexpr double roundingMhz = 15;
    std::vector<GapShare> shares;
    const double episodesS = totalOf(episodes, [](const Episode& episode) { return episode.span.lengthS(); });
    // A cause that held for a part of the time has that part in the mean gap.
    const auto meanCostMhz = [&](const Finding& finding) {
        return finding.costMhz *
               (episodes.size() > 1 && known(finding.seconds) ? std::fmin(finding.seconds / episodesS, 1) : 1);
    };
    // Causes may overlap, as a cap and a turbo step do, so their prices do not shrink what none of them accounts for.
    const Finding* unknown = findBy(findings, &Finding::cause, unknownCause);
    const double unknownMhz =
        unknown != nullptr ? std::fmin(roundedClockGap(knownOr(meanCostMhz(*unknown), 0)), gapMhz) : 0;
    double leftMhz = gapMhz - unknownMhz;
    for (const Finding& finding : findings) {
        const auto check = std::ranges::find(checks, finding.cause, &Check::cause);
        if (const double costMhz = roundedClockGap(meanCostMhz(finding));
            check != checks.end() && costMhz > 0 && leftMhz > 0) {
            const double mhz = std::fmin(costMhz, leftMhz);
            shares.push_back({finding.cause, check->subject + (finding.likely ? " (likely)" : ""), mhz});
            leftMhz -= mhz;
        }
    }
    leftMhz = shares.empty() || leftMhz >= roundingMhz ? leftMhz : 0;
    if (leftMhz + unknownMhz > 0) {
        shares.push_back({unknownCause, "not accounted for", leftMhz + unknownMhz});
    }
    return shares;
}

Strings Explanation::subjects(CheckState state) const {
    Strings names;
    for (const Check& check : checks) {
        if (check.state == state) {
            names.push_back(check.subject);
        }
    }
    return names;
}

ExplanationParts explanationParts(const Explanation& explanation) {
    ExplanationParts parts{.notChecked = checksSection("Not checked", explanation, CheckState::NotChecked),
                           .ruledOut = ruledOutSection(explanation),
                           .episodes = episodesSection(explanation, EpisodeForm::List)};
    for (const Finding& finding : explanation.findings) {
        const bool conclusion = finding.cause == unknownCause || finding.cause == atMaxTurbo;
        parts.found.push_back(
            {.heading = conclusion ? "" : capitalized(subjectOf(finding.cause)) + (finding.likely ? " (likely)" : ""),
             .paragraphs = {explanation.evidenceOf(finding), finding.remedy}});
    }
    if (explanation.sleep) {
        if (!explanation.sleep->figures.empty()) {
            parts.found.push_back({.heading = "Sleep", .paragraphs = {explanation.sleep->figures}});
        }
        if (Section suspects = suspectsSection(*explanation.sleep); !suspects.empty()) {
            parts.found.push_back(std::move(suspects));
        }
    }
    Section closing{.paragraphs = closingParagraphs(explanation)};
    if (!explanation.remarks.empty()) {
        closing.paragraphs.insert(closing.paragraphs.begin(), explanation.remarks);
    }
    if (!closing.empty()) {
        parts.found.push_back(std::move(closing));
    }
    return parts;
}

Sections explanationSections(const Explanation& explanation) {
    Sections sections =
        mapped(explanation.paragraphs(), [](const Prose& prose) { return Section{.paragraphs = {prose}}; });
    if (explanation.sleep) {
        sections.push_back(suspectsSection(*explanation.sleep));
    }
    sections.push_back(episodesSection(explanation, EpisodeForm::Table));
    sections.push_back(ruledOutSection(explanation));
    sections.push_back(checksSection("Not checked", explanation, CheckState::NotChecked));
    return sections;
}

Document explanationDocument(const Machine& machine, const Explanation& explanation) {
    Document document{.title = machineTitle(machine), .sections = explanationSections(explanation)};
    document.sections.push_back(commandsToTry(explanation));
    return document;
}

Json explanationJson(const Machine& machine, const Explanation& explanation, const Strings& read,
                     const Strings& warnings) {
    Json findings = Json::array();
    for (const Finding& finding : explanation.findings) {
        findings.push_back({{"cause", finding.cause},
                            {"evidence", finding.evidence},
                            {"remedy", finding.remedy.text()},
                            {"cost_mhz", jsonNumber(finding.costMhz, 0)},
                            {"try", jsonText(finding.knob.empty() ? "" : finding.knob + '=' + finding.value)},
                            {"experiment", jsonText(finding.preset)},
                            {"likely", finding.likely},
                            {"command", jsonText(finding.command)},
                            {"seconds", jsonNumber(finding.seconds, 3)}});
    }
    Json episodes = Json::array();
    for (const Episode& episode : explanation.episodes) {
        episodes.push_back({{"start", jsonNumber(episode.span.fromS, 3)},
                            {"end", jsonNumber(episode.span.toS, 3)},
                            {"cause", episode.cause},
                            {"busy_mhz", jsonNumber(episode.busyMhz, 1)},
                            {"evidence", episode.evidence},
                            {"health", healthNames.of(episode.health)},
                            {"cost_mhz", jsonNumber(episode.costMhz, 0)},
                            {"likely", episode.likely},
                            {"after", episode.onset ? onsetJson(*episode.onset) : Json()},
                            {"programs", episode.programs.followed() ? Json(episode.programs.leading()) : Json()}});
    }
    Json checks = Json::array();
    for (const Check& check : explanation.checks) {
        checks.push_back(
            {{"cause", check.cause}, {"state", checkStateNames.of(check.state)}, {"evidence", check.evidence.text()}});
    }
    const Top& top = explanation.top;
    return {{"findings", findings},
            {"standing", explanation.summary},
            {"health", healthNames.of(explanation.health)},
            {"episodes", episodes},
            {"headroom", jsonText(explanation.headroom)},
            {"ruled_out", explanation.subjects(CheckState::RuledOut)},
            {"unseen", jsonText(explanation.unseen)},
            {"simulated", machine.simulated()},
            {"checks", checks},
            {"sleep", explanation.sleep ? sleepJson(*explanation.sleep) : Json()},
            {"read", read},
            {"warnings", warnings},
            {"top", {{"mhz", jsonNumber(top.mhz, 0)}, {"source", jsonText(top.origin)}, {"estimate", top.estimate}}}};
}

Table findingsTable(const Machine& machine, const Explanation& explanation) {
    Table table{{"cause", "evidence", "remedy", "cost_mhz", "machine", "likely"}, {}};
    for (const Finding& finding : explanation.findings) {
        table.rows.push_back({std::string(finding.cause), finding.evidence, finding.remedy.text(),
                              formatFixed(finding.costMhz, 0, ""), machineTitle(machine), finding.likely ? "1" : "0"});
    }
    return table;
}

} // namespace turboscope
