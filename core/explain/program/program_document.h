#pragma once

#include "base/json.h"
#include "explain/program/program_explanation.h"

namespace turboscope {

/// As explanationDocument(). Where another group is worth a try, it also offers the experiment that can count work.
Document programDocument(const Machine& machine, const ProgramExplanation& program);

/// Adds to the document of the machine's explanation what holds the program back, where that tells more.
void addProgramsVerdict(const Explanation& ofMachine, const ProgramExplanation& program, Document& document);
/// Adds the command that explains the program which does most of the work. `operands` end that command.
void pointToProgram(const ProgramUse& program, std::string_view operands, Document& document);

/// The program's id, name and figures, as `programs` prints them.
Json programJson(const Machine& machine, const ProgramExplanation& program);

} // namespace turboscope
