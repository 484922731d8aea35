#include "explain/explain.h"
#include "fuzz_target.h"
#include "log_checks.h"

void turboscope::exercise(const std::string& input) {
    const Timeline timeline = readAndPrint(input);
    // As from a recording that was saved of it.
    explain(*timeline.machine, settingsFromJson(settingsToJson(*timeline.settings)), nullptr);
}
