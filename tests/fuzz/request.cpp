#include "fuzz_target.h"
#include "tuning/protocol.h"

void turboscope::exercise(const std::string& input) {
    parseRequest(input);
}
