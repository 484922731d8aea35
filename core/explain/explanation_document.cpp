#include "explain/explanation_document.h"

#include "base/json_text.h"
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
        const auto same = std::find_if(items.begin(), items.end(),
                                       [&](const ListItem& item) { return item.prose == check.evidence; });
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
        if (std::none_of(section.points.begin(), section.points.end(),
                         [&](auto& item) { return item.prose == prose; })) {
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

Sections explanationSections(const Explanation& explanation) {
    Sections sections;
    for (const Prose& paragraph : explanation.paragraphs()) {
        sections.push_back({.paragraphs = {paragraph}});
    }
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
