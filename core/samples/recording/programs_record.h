#pragma once

#include "samples/format/json_writer.h"

#include <simdjson.h>

// A sample's programs as a recording holds them; docs/file-formats.md has the layout.

namespace turboscope {

void writeProgramsRecord(JsonWriter& json, const Programs& programs);
/// Null if it has no usable length. A damaged program is left out. Throws an Error past a limit.
ProgramsPtr parseProgramsRecord(simdjson::dom::element record);

} // namespace turboscope
