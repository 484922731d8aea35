#include "explain/explain.h"
#include "fuzz_target.h"
#include "import/open_file.h"
#include "machine/summary.h"

void turboscope::exercise(const std::string& input) {
    Timeline timeline;
    auto lines = LineReader::fromText("input", input);
    openFile(lines, {.updates = [&](const Update& update) { timeline.apply(update); }});
    machineFacts(*timeline.machine);
    cpuTable(*timeline.machine, *timeline.settings);
    listSettings(*timeline.settings);
    explainSpan(timeline, {});
}
