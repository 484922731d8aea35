#include "import/read_log.h"

#include "import/turbostat/turbostat_reader.h"

namespace turboscope {

Strings readLog(LineReader& lines, const UpdateSink& sink, const RecordSink& others) {
    TurbostatReader turbostat(lines, sink);
    while (const auto line = lines.next()) {
        // Not only on the first line: through ssh, a login script may have printed something before it.
        if (!turbostat.foundTable() && isRecordingHeader(*line, lines.lineIsWhole())) {
            lines.unread();
            return readRecording(lines, sink, others);
        }
        turbostat.take(*line);
    }
    if (!turbostat.foundTable()) {
        throw lines.error("{}", lines.lineNumber() == 0
                                    ? "the file is empty"
                                    : "this is neither a Turboscope recording nor a turbostat log: it has no recording "
                                      "header, and no line of column names such as Busy% or Bzy_MHz");
    }
    return turbostat.finish();
}

} // namespace turboscope
