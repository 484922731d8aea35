#pragma once

#include "base/json.h"
#include "explain/program/program_explanation.h"

namespace turboscope {

/// As explanationDocument(). Where another group is worth a try, it also offers the experiment that can count work.
Document programDocument(const Machine& machine, const ProgramExplanation& program);

/// The program's id, name and figures, as `programs` prints them.
Json programJson(const Machine& machine, const ProgramExplanation& program);

} // namespace turboscope
