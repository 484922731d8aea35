#include "fuzz_target.h"
#include "log_checks.h"
#include "samples/recording/sample_record.h"

void turboscope::exercise(const std::string& input) {
    // Also after a valid header, since most changes to a header end the reading.
    readAndPrint(input.starts_with("{\"format\"")
                     ? input
                     : R"({"format":"tscope","version":1,"fields":)" + toLine(sampleFieldNames()) +
                           R"(,"machine":{"cpus":[{"cpu":0},{"cpu":1}]}})" + "\n" + input);
}
