#include "fuzz_target.h"
#include "log_checks.h"

void turboscope::exercise(const std::string& input) {
    readAndPrint(input);
}
