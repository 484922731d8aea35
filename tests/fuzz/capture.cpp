#include "import/machines/capture.h"
#include "fuzz_target.h"
#include "knobs/reading/settings_reader.h"
#include "machine/detect/detect.h"
#include "machine/summary.h"

void turboscope::exercise(const std::string& input) {
    auto lines = LineReader::fromText("input", input);
    TableOs os;
    readCapture(lines, os);
    const Machine machine = detectMachine(os);
    const Settings settings = readSettings(os, machine);
    machineFacts(machine);
    ladderTable(machine);
    cpuTable(machine, settings);
    listSettings(settings);
}
