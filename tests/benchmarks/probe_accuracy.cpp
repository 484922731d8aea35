// The probe against a long loop of other instructions on the same CPU, idle and under each workload. Prints JSON.
#include "base/json.h"
#include "machine/detect/detect.h"
#include "os/native.h"
#include "sampling/probe.h"
#include "statistics/statistics.h"
#include "workloads/workloads.h"

namespace turboscope {
namespace {

constexpr int multiplicationsPerLap = 128;

[[gnu::noinline]] double timeMultiplicationsUs(int laps) {
    std::uint64_t value = 3;
    const auto start = std::chrono::steady_clock::now();
    for (int lap = 0; lap < laps; ++lap) {
#pragma GCC unroll 128
        for (int i = 0; i < multiplicationsPerLap; ++i) {
            value *= value;
            asm volatile("" : "+r"(value));
        }
    }
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// A million cycles of dependent multiplications, timed in slices. The median slice counts, since interrupts,
/// and in a virtual machine the host's too, take time from some. A multiplication takes 3 cycles on all but Atoms.
double referenceMhz() {
    constexpr int slices = 21;
    constexpr int laps = 128;
    std::vector<double> mhz;
    mhz.reserve(slices);
    for (int slice = 0; slice < slices; ++slice) {
        // Reading the time takes 0.1% of a slice or more, so the time of a slice of one lap is taken off.
        const double longUs = timeMultiplicationsUs(laps + 1);
        mhz.push_back(3 * laps * multiplicationsPerLap / (longUs - timeMultiplicationsUs(1)));
    }
    return summarize(mhz).median;
}

Json measure(const std::string& name, Os& os, int cpu) {
    constexpr int trials = 200;
    std::vector<double> errorsPct;
    std::vector<double> spreadsPct;
    std::vector<double> costsUs;
    pinThread(cpu);
    for (int trial = 0; trial < trials; ++trial) {
        os.sleep(0.01);
        const double startS = os.now().steadyS;
        const double probedMhz = probeThisCpuMhz();
        costsUs.push_back(1e6 * (os.now().steadyS - startS));
        const double firstMhz = referenceMhz();
        const double secondMhz = referenceMhz(); // How far the clock itself moves meanwhile.
        if (known(probedMhz + firstMhz + secondMhz)) {
            errorsPct.push_back(100 * std::abs(probedMhz / firstMhz - 1));
            spreadsPct.push_back(100 * std::abs(secondMhz / firstMhz - 1));
        }
    }
    return {{"load", name},
            {"median_error_pct", summarize(errorsPct).median},
            {"reference_spread_pct", summarize(spreadsPct).median},
            {"readings", errorsPct.size()},
            {"median_us", summarize(costsUs).median}};
}

} // namespace
} // namespace turboscope

int main() { // NOLINT(bugprone-exception-escape): it would end the benchmark, as it should.
    using namespace turboscope;
    const auto os = nativeOs();
    const Machine machine = detectMachine(*os);
    const int cpu = *machine.usable().rbegin();
    Json rows = Json::array({measure("idle", *os, cpu)});
    for (const Workload& workload : builtInWorkloads().first(6)) {
        const auto load = startLoad(*os, machine, {.workload = std::string(workload.name), .cpus = machine.usable()});
        rows.push_back(measure(std::string(workload.name), *os, cpu));
    }
    fmt::print("{}\n", toLine(rows));
}
