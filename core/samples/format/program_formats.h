#pragma once

#include "base/json.h"
#include "base/table.h"
#include "samples/sample.h"

namespace turboscope {

/// A row for each of the `most` busiest, and one for the other time. A tilde marks shares that rest on few looks.
Table programsTable(const Machine& machine, const Programs& programs, std::size_t most);

/// As `programs` prints them. `alone` is for the one program that was asked for, which is told of in more detail.
std::string programsText(const Machine& machine, const Programs& programs, bool alone);
/// The array of programs.
Json programListJson(const Machine& machine, const Programs& programs);
Json programsJson(const Machine& machine, const Programs& programs);
/// A row for each program and CPU.
Table programsCsvTable(const Machine& machine, const Programs& programs);

} // namespace turboscope
