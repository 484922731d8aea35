#include "explain/explain.h"
#include "fuzz_target.h"
#include "log_checks.h"

void turboscope::exercise(const std::string& input) {
    readAndPrint(input);
    Timeline timeline;
    auto lines = LineReader::fromText("input", input);
    openFile(lines, {.updates = [&](const Update& update) { timeline.apply(update); }});
    explainSpan(timeline, {});
    // As from a recording that was saved of it.
    explain(*timeline.machine, settingsFromJson(settingsToJson(*timeline.settings)), nullptr);
}
