#include "explain/program/program_document.h"

#include "base/lists.h"
#include "explain/explanation_document.h"
#include "samples/format/program_formats.h"

#include <fmt/format.h>

namespace turboscope {

Document programDocument(const Machine& machine, const ProgramExplanation& program) {
    Document document = explanationDocument(machine, program.explanation);
    if (program.explanation.episodes.size() == 1) { // It would only repeat the findings.
        std::erase_if(document.sections, [](const Section& section) { return !section.table.rows.empty(); });
    }
    if (program.tryOn && program.tryOn->name != "all") {
        document.sections.back().points.push_back(
            {"Measure a command",
             {"", fmt::format("turboscope-cli experiment --cpus all --cpus {} -- COMMAND",
                              shellQuote(program.tryOn->name))}});
    }
    return document;
}

void addProgramsVerdict(const Explanation& ofMachine, const ProgramExplanation& program, Document& document) {
    const Verdict& verdict = program.verdict;
    if ((verdict.health == Health::HeldBack || program.tryOn) &&
        findBy(ofMachine.findings, &Finding::cause, verdict.cause) == nullptr) {
        // The machine's answer is of its fastest busy cores, so its "nothing is wrong" must not stand beside this.
        auto next = document.sections.begin() + 1;
        for (const Finding& finding : ofMachine.findings) {
            next->paragraphs =
                finding.cause == atMaxTurbo ? std::vector<Prose>{ofMachine.evidenceOf(finding)} : next->paragraphs;
            ++next;
        }
        document.sections.insert(next,
                                 {.paragraphs = {std::string(trim(verdict.text() + ' ' + program.suggestion()))}});
    }
}

void pointToProgram(const ProgramUse& program, std::string_view operands, Document& document) {
    document.sections.back().points.push_back(
        {fmt::format("Ask about {}, which does most of the work", program.label()),
         {"", fmt::format("turboscope-cli explain --pid {}{}", program.id.pid, operands)}});
}

Json programJson(const Machine& machine, const ProgramExplanation& program) {
    Json json = programListJson(machine, {.durationS = program.durationS, .programs = {program.use}}).front();
    json["duration"] = jsonNumber(program.durationS, 3);
    json["verdict"] = program.verdict.text();
    json["try_on"] = jsonText(program.tryOn ? program.tryOn->name : "");
    return json;
}

} // namespace turboscope
