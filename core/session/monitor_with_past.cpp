#include "session/monitor_with_past.h"

#include "simulator/simulator.h"

namespace turboscope {

std::unique_ptr<Monitor> openMonitorWithPast(const Session& session, double intervalS, UpdateSink sink) {
    Os& os = session.os();
    auto* simulator = dynamic_cast<Simulator*>(&os);
    const double pastS = simulator != nullptr ? simulator->rewind() : 0;
    const int samples = static_cast<int>(std::ceil(pastS / std::max(intervalS, 1.0)));
    auto monitor = std::make_unique<Monitor>(os, session.samplerOptions(), samples > 0 ? pastS / samples : intervalS,
                                             true, std::move(sink));
    monitor->followPrograms(ProgramFocus());
    for (int i = 0; i < samples; ++i) {
        os.sleep(monitor->secondsUntilDue());
        monitor->tick();
    }
    monitor->setInterval(intervalS);
    return monitor;
}

} // namespace turboscope
