#include "explain/explanation_document.h"

#include "base/quantities.h"
#include "machine/summary.h"

#include <fmt/format.h>

#include <cctype>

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
        const auto same = std::ranges::find(items, check.evidence, &ListItem::prose);
        if (same != items.end()) {
            same->subject += ", " + check.subject;
        } else {
            items.push_back({check.subject, check.evidence});
            char& initial = items.back().subject.front();
            initial = static_cast<char>(std::toupper(static_cast<unsigned char>(initial)));
        }
    }
    return section;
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
        if (!finding.knob.empty()) {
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
                       first.cause == unknownCause && activity == Activity::Idle ? first.remedy.text()
                                                                                 : first.evidence);
}

std::vector<Prose> Explanation::paragraphs() const {
    std::vector<Prose> text{summary};
    for (const Finding& finding : findings) {
        const std::string cost = finding.costMhz >= 1 && finding.cause != unknownCause
                                     ? fmt::format(" This costs up to {:.0f} MHz.", finding.costMhz)
                                     : "";
        text.push_back(finding.evidence + cost + ' ' + finding.remedy);
    }
    const bool originIsUntold = headroom.empty() && known(top.mhz) && !top.origin.empty();
    text.emplace_back(!originIsUntold
                          ? headroom
                          : fmt::format("The {} is {}, from {}{}.", top.name, formatClock(top.mhz), top.origin,
                                        top.estimate ? ", which is only the kernel's estimate" : ""));
    text.emplace_back(unseen);
    std::erase(text, Prose());
    return text;
}

std::vector<GapShare> Explanation::gapShares() const {
    constexpr double roundingMhz = 15;
    std::vector<GapShare> shares;
    // Causes may overlap, as a cap and a turbo step do, so their prices do not shrink what none of them accounts for.
    const double unknownMhz = findings.back().cause == unknownCause
                                  ? std::fmin(10 * std::round(knownOr(findings.back().costMhz, 0) / 10), gapMhz)
                                  : 0;
    double leftMhz = gapMhz - unknownMhz;
    for (const Finding& finding : findings) {
        const auto check = std::ranges::find(checks, finding.cause, &Check::cause);
        if (check != checks.end() && finding.costMhz >= 1 && leftMhz > 0) {
            const double mhz = leftMhz - finding.costMhz < roundingMhz ? leftMhz : finding.costMhz;
            shares.push_back({finding.cause, check->subject + (finding.likely ? " (likely)" : ""), mhz});
            leftMhz -= mhz;
        }
    }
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

Sections explanationSections(const Explanation& explanation) {
    Sections sections =
        mapped(explanation.paragraphs(), [](const Prose& prose) { return Section{.paragraphs = {prose}}; });
    sections.push_back(checksSection("Ruled out", explanation, CheckState::RuledOut));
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
                            {"command", jsonText(finding.command)}});
    }
    Json checks = Json::array();
    for (const Check& check : explanation.checks) {
        checks.push_back(
            {{"cause", check.cause}, {"state", checkStateNames.of(check.state)}, {"evidence", check.evidence.text()}});
    }
    const Top& top = explanation.top;
    return {{"findings", findings},
            {"standing", explanation.summary},
            {"headroom", jsonText(explanation.headroom)},
            {"ruled_out", explanation.subjects(CheckState::RuledOut)},
            {"unseen", jsonText(explanation.unseen)},
            {"simulated", machine.simulated()},
            {"checks", checks},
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
