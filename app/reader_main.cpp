#include "base/error.h"
#include "helper/channel.h"
#include "helper/counter_service.h"
#include "helper/root_process.h"
#include "os/native/native_reader.h"

#include <csignal>

// Reads the clock counters for a user who has given no password. It is root only until its descriptors are open.
namespace {

using namespace turboscope;

/// Opening a perf event wakes its CPU, so the front end says which CPUs it will ask for.
void openEverything(NativeReader<KernelReader>& kernel, RawCounters& counters, const CpuSet& cpus) {
    std::vector<CounterQuery> queries{{CounterSet::LatencyLimit}};
    const std::size_t uncoreFolders = kernel.list(uncoreFolder).size();
    for (std::uint32_t index = 0; index < uncoreFolders; ++index) {
        queries.push_back({CounterSet::UncoreClock, 0, index});
    }
    for (const int cpu : cpus) {
        kernel.msrDevice(cpu);
        for (const CounterSet set : {CounterSet::Clocks, CounterSet::CoreSleep, CounterSet::PackageSleep}) {
            queries.push_back({set, cpu});
        }
    }
    std::vector<CounterReading> readings(queries.size());
    counters.read(queries, readings);
}

} // namespace

int main(int argc, char** argv) {
    return runAsRoot("turboscope-reader", [&](int replies) {
        const auto cpus = argc == 2 ? tryParseCpuList(argv[1]) : std::nullopt;
        if (!cpus) {
            throw UsageError("this program takes one argument, a list of CPUs");
        }
        NativeReader<KernelReader> kernel;
        CounterService service(kernel, EnergyDetail::None, readerSpacingS);
        openEverything(kernel, service.counters(), *cpus);
        dropRoot();

        std::signal(SIGPIPE, SIG_IGN);
        // Without root, dead events cannot be opened again. So it ends, and the front end starts another.
        Channel channel(STDIN_FILENO, replies,
                        [&](pollfd wanted) { return !service.counters().lostEvents() && waitFor(wanted); });
        if (channel.send(std::string(greeting))) {
            answerRequests(channel, [&](const Message& request) {
                if (request.front() != Record{"counters"}) {
                    throw UsageError("the reader only reads counters");
                }
                return okReply(service.answer(request));
            });
        }
    });
}
