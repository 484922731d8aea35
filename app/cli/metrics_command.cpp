#include "cli/commands.h"
#include "export/metrics.h"
#include "export/metrics_file.h"
#include "os/process/signals.h"
#include "sampling/monitor.h"
#include "session/rated_clock.h"

namespace turboscope {

int metricsCommand(const Arguments& arguments) {
    checkSampling(arguments);
    const Session session(arguments.machine);
    warn(session.startNotes());
    std::optional<MetricsFile> file;
    if (arguments.output != "-") {
        file.emplace(arguments.output, arguments.ifExists());
    }
    const MachinePtr machine = session.describe();
    if (arguments.ratedMhz) {
        checkRatedClock(*machine, *arguments.ratedMhz);
    }
    Metrics metrics(arguments.ratedMhz.value_or(rememberedRatedClock(*machine)));
    Monitor monitor(session.os(), session.samplerOptions(), arguments.intervalS, true, [&](const Update& update) {
        metrics.apply(update);
        if (const auto* event = std::get_if<Event>(&update)) {
            warn({event->text});
        }
    });
    for (long left = arguments.count.value_or(-1); left != 0 && sleepUnlessStopped(monitor.secondsUntilDue()); --left) {
        monitor.tick();
        const std::string text = metrics.text(session.os().now().unixS);
        if (file) {
            file->replace(text);
        } else {
            print(text);
        }
    }
    return 0;
}

} // namespace turboscope
