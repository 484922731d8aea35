#include "base/quantities.h"
#include "cli/commands.h"
#include "command_line.h"
#include "experiment/results/redactor.h"
#include "explain/sleep/explain_sleep.h"
#include "helper/counter_service.h"
#include "machine/devices/survey.h"
#include "os/process/signals.h"
#include "samples/sample_mean.h"
#include "sampling/monitor.h"
#include "session/waker_trace.h"

namespace turboscope {
namespace {

/// Each reading wakes the package, so this reads only at both ends, or once a minute. It follows no programs.
Timeline observeSleep(const Session& session, const Arguments& arguments, double durationS,
                      const WakerOpener& wakers = {}) {
    Timeline seen;
    const long count = std::lround(std::ceil(durationS / longestIntervalS));
    const double intervalS = std::max(durationS / static_cast<double>(count), shortestIntervalS);
    Monitor monitor(session.os(), session.samplerOptions(), std::min(intervalS, readerSpacingS), true,
                    [&](const Update& update) { seen.apply(arguments.hideTasks ? withoutTasks(update) : update); });
    monitor.followWakers(wakers, intervalS);
    session.os().sleep(monitor.secondsUntilDue());
    monitor.tick(); // Our own start is in this sample.
    seen.history = History();
    monitor.setInterval(intervalS);
    for (long left = count; left > 0 && stopSignal() == 0; --left) {
        session.os().sleep(monitor.secondsUntilDue());
        monitor.tick();
    }
    return seen;
}

/// Wakers and the GPU's sleep cannot be read without waking something. So they get a short look of their own after the
/// measurement, and only if it calls for them.
void lookCloserAtSleep(const Session& session, const Arguments& arguments, double lookS, Timeline& seen) {
    const Explanation first = explainSleep(seen, {});
    WakersPtr wakers;
    double gpuSleepPct = missing;
    if (wakersWouldTellMore(first)) {
        wakers = wakersOver(observeSleep(session, arguments, lookS, unobtrusiveWakers(session)).history.all());
    } else if (gpuWouldTellMore(first)) {
        Os& os = session.os();
        const double startS = os.steadyS();
        if (const double sleptS = readGpuSleepS(os); known(sleptS)) {
            os.sleep(lookS);
            gpuSleepPct = 100 * (readGpuSleepS(os) - sleptS) / (os.steadyS() - startS);
        }
    }
    seen.history.replaceEach([&](SamplePtr& sample) {
        auto told = std::make_shared<Sample>(*sample);
        told->wakers = wakers;
        for (PackageSample& package : told->packages) {
            package.gpuSleepPct = static_cast<float>(gpuSleepPct);
        }
        sample = std::move(told);
    });
}

} // namespace

Timeline observeIdleMachine(const Arguments& arguments) {
    constexpr double usualS = 30;
    constexpr double longestLookS = 5;
    const double durationS = arguments.durationS.value_or(usualS);
    checkDuration(durationS);
    MachineChoice choice = arguments.machine;
    choice.demoClock = SimulatorClock::Fake;
    choice.demoDay = DemoDay::Quiet;
    const Session session(choice);
    warn(session.startNotes());
    if (choice.demo.empty() && durationS > longestLookS) {
        warn({fmt::format("watching for {}; leave the machine alone", formatDuration(durationS))});
    }
    Timeline seen = observeSleep(session, arguments, durationS);
    if (std::ranges::all_of(seen.history.all(), [](const SamplePtr& sample) { return sample->gap; })) {
        throw Error("{}",
                    stopSignal() != 0
                        ? "stopped before anything was counted"
                        : "a suspend or a hotplug spoilt the measurement; try again, or with a shorter --duration");
    }
    if (stopSignal() == 0) {
        lookCloserAtSleep(session, arguments, std::min(durationS, longestLookS), seen);
    }
    return seen;
}

} // namespace turboscope
