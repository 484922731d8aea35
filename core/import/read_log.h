#pragma once

#include "samples/recording/recording.h"

namespace turboscope {

/// Streams a recording or a turbostat log, whichever it is, to `sink`, and the records that only other layers know
/// to `others`. Returns warnings for the user, such as a cut last record. Throws an Error that names file and line.
Strings readLog(LineReader& lines, const UpdateSink& sink, const RecordSink& others = {});

} // namespace turboscope
