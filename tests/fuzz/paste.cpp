#include "explain/explain.h"
#include "fuzz_target.h"
#include "import/machines/machine_files.h"
#include "machine/summary.h"

void turboscope::exercise(const std::string& input) {
    Timeline timeline;
    MachineFileReader reader([&](const Update& update) { timeline.apply(update); });
    auto lines = LineReader::fromText("input", input);
    reader.read(lines);
    reader.finish();
    machineFacts(*timeline.machine);
    cpuTable(*timeline.machine, *timeline.settings);
    listSettings(*timeline.settings);
    explainSpan(timeline, {});
}
