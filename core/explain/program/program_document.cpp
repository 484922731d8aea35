#include "explain/program/program_document.h"

#include "explain/explanation_document.h"
#include "samples/format/program_formats.h"

#include <fmt/format.h>

namespace turboscope {

Document programDocument(const Machine& machine, const ProgramExplanation& program) {
    Document document = explanationDocument(machine, program.explanation);
    if (program.tryOn) {
        document.sections.back().points.push_back(
            {"Measure a command",
             {"", fmt::format("turboscope-cli experiment --cpus all --cpus {} -- COMMAND",
                              shellQuote(program.tryOn->name))}});
    }
    return document;
}

Json programJson(const Machine& machine, const ProgramExplanation& program) {
    Json json = programListJson(machine, {.durationS = program.durationS, .programs = {program.use}}).front();
    json["duration"] = jsonNumber(program.durationS, 3);
    json["verdict"] = program.verdict.text();
    json["try_on"] = jsonText(program.tryOn ? program.tryOn->name : "");
    return json;
}

} // namespace turboscope
