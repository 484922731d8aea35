#include "knobs/reading/settings_reader.h"
#include "simulator/node_text.h"
#include "simulator/simulator.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// The die with the higher clock comes first, unless amd_x3d_mode prefers the cache.
int amdRanking(const SimulatedModel& model, const Silicon::Thread& thread, bool prefersCache) {
    const int topOfDie = (thread.kind == model.fastestKind()) != prefersCache ? 231 : 196;
    return contains(model.favouredCores, thread.core) ? topOfDie + 5 : topOfDie - 4 * (thread.core % 8);
}

} // namespace

void Simulator::defineAmdDrivers() {
    define(
        "/sys/bus/platform/drivers/amd_x3d_vcache/AMDI0101:00/amd_x3d_mode",
        [this] { return chip_.prefersCache ? "cache" : "frequency"; },
        [this](const std::string& value) {
            if (value != "cache" && value != "frequency") {
                return EINVAL;
            }
            chip_.prefersCache = value == "cache";
            chip_.reschedule();
            return 0;
        });
    for (std::size_t cpu = 0; cpu < chip_.threads.size(); ++cpu) {
        const Silicon::Thread& thread = chip_.threads[cpu];
        const std::string policy = fmt::format("{}/cpufreq/policy{}/", cpuFolder, cpu);
        define(policy + "scaling_driver", "amd-pstate-epp");
        define(policy + "amd_pstate_max_freq", wholeText(1000 * chip_.model.highestMhz()));
        define(policy + "amd_pstate_hw_prefcore", "enabled");
        define(policy + "amd_pstate_prefcore_ranking",
               [this, cpu] { return std::to_string(amdRanking(chip_.model, chip_.threads[cpu], chip_.prefersCache)); });
        define(fmt::format("{}/cpu{}/acpi_cppc/nominal_freq", cpuFolder, cpu), wholeText(chip_.baseMhz(thread)));
    }
    define(cpuFolder + "/amd_pstate/status", "active");
    define(cpuFolder + "/cpuidle/current_driver", "acpi_idle");
    define(
        cpuFolder + "/cpufreq/boost", [this] { return chip_.turbo ? "1" : "0"; },
        [this](const std::string& value) {
            chip_.turbo = value == "1";
            return 0;
        });
    // The zone has no constraints: a Ryzen keeps its power limit to itself.
    define("/sys/class/powercap/intel-rapl:0/name", "package-0");
    define("/sys/class/hwmon/hwmon0/name", "k10temp");
    define("/sys/class/hwmon/hwmon0/temp1_label", "Tctl");
    define("/sys/class/hwmon/hwmon0/temp1_input",
           [this] { return wholeText(125 * std::round(8 * chip_.packages.front().temperatureC)); });
}

} // namespace turboscope
