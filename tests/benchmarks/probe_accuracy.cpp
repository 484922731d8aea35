// The probe against a long loop of other instructions on the same CPU, idle and under each workload. Prints JSON.
#include "machine/detect.h"
#include "os/native.h"
#include "os/own_cost.h"
#include "os/probe.h"
#include "session/session.h"

#include <bit>

namespace turboscope {
namespace {

/// A million dependent rotations of one cycle each. `missing` if the thread lost its CPU meanwhile.
double referenceMhz() {
    constexpr int laps = 8000;
    constexpr int perLap = 128;
    std::uint64_t value = 1;
    const double startCpuS = threadCost().cpuS;
    const auto start = std::chrono::steady_clock::now();
    for (int lap = 0; lap < laps; ++lap) {
#pragma GCC unroll 128
        for (int i = 0; i < perLap; ++i) {
            value = std::rotl(value, 1);
            asm volatile("" : "+r"(value));
        }
    }
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return threadCost().cpuS - startCpuS < seconds ? missing : laps * perLap / seconds / 1e6;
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
