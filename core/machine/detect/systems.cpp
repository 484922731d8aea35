#include "machine/detect/systems.h"

namespace turboscope {

void readSystemMachine(Os& os, Machine& machine, DetectionNotes& notes) {
    if (os.origin() == Origin::Capture && os.text(captureNotes + "/origin") == originNames.of(Origin::Simulator)) {
        machine.remark = "captured from a simulated machine";
    }
    if (os.platform() == Platform::Linux) {
        readLinuxMachine(os, machine, notes);
        readLinuxFacts(os, machine);
    } else {
        readFreeBsdMachine(os, machine, notes);
    }
    markAllowedCpus(os, machine);
    readCpuid(os, machine, notes);
}

} // namespace turboscope
