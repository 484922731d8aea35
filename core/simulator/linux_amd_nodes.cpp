#include "knobs/reading/settings_reader.h"
#include "simulator/node_text.h"
#include "simulator/simulator.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// As in amd_x3d_mode's default, which prefers the clock to the cache.
int amdRanking(const SimulatedModel& model, const Silicon::Thread& thread) {
    if (contains(model.favouredCores, thread.core)) {
        return 236;
    }
    return (thread.kind == model.fastestKind() ? 231 : 196) - 4 * (thread.core % 8);
}

} // namespace

void Simulator::defineAmdDrivers() {
    for (std::size_t cpu = 0; cpu < chip_.threads.size(); ++cpu) {
        const Silicon::Thread& thread = chip_.threads[cpu];
        const std::string policy = fmt::format("{}/cpufreq/policy{}/", cpuFolder, cpu);
        define(policy + "scaling_driver", "amd-pstate-epp");
        define(policy + "amd_pstate_max_freq", wholeText(1000 * chip_.model.highestMhz()));
        define(policy + "amd_pstate_hw_prefcore", "enabled");
        define(policy + "amd_pstate_prefcore_ranking", std::to_string(amdRanking(chip_.model, thread)));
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
