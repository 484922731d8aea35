#include "sampling/wakers/traced_programs.h"

#include "os/tasks.h"

#include <fmt/format.h>

namespace turboscope {

void lookUpPrograms(Os& os, Wakers& wakers) {
    for (const int task : listedTasks(wakers)) {
        const int process = linuxProcessOf(os, task);
        if (process > 0 && process != task) {
            wakers.programs[task] = {os.text(fmt::format("/proc/{}/comm", process)), process};
        }
    }
}

} // namespace turboscope
