#include "machine/detect/detect_steps.h"

#include <fmt/format.h>

// Boost outside x86, where it is a part of the driver's own range. The presence of cpufreq/boost proves nothing there:
// cpufreq.c makes that file for every driver that has a set_boost hook.
namespace turboscope {
namespace {

struct BoostRange {
    double sustainedMhz = missing;
    double highestMhz = missing;
    const char* origin = "";

    [[nodiscard]] bool boosts() const { return highestMhz > 1.005 * sustainedMhz; }
};

/// The conversion is that of cppc_perf_to_khz() in drivers/acpi/cppc_acpi.c.
BoostRange cppcRange(Os& os, const Cpu& cpu) {
    const auto value = [&](const char* file) {
        return os.number(fmt::format("{}/cpu{}/acpi_cppc/{}", cpuFolder, cpu.id, file));
    };
    const double nominal = value("nominal_perf");
    const double highest = value("highest_perf");
    if (highest <= nominal) {
        return {cpu.maxMhz, cpu.maxMhz, "sysfs cpuinfo_max_freq"};
    }
    const double slope =
        value("lowest_freq") > 0 ? (cpu.baseMhz - value("lowest_freq")) / (nominal - value("lowest_perf")) : missing;
    const double highestMhz = cpu.baseMhz + (highest - nominal) * knownOr(slope, cpu.baseMhz / nominal);
    // With boost on, the driver lists that clock itself.
    return {cpu.baseMhz, cpu.maxMhz > 1.005 * cpu.baseMhz ? cpu.maxMhz : highestMhz, "sysfs acpi_cppc/highest_perf"};
}

/// Adds the boost levels, which scaling_available_frequencies leaves out, to the policy's table.
BoostRange tableRange(Os& os, FrequencyPolicy& policy, const Cpu& cpu) {
    std::vector<double>& levelsMhz = policy.levelsMhz;
    if (levelsMhz.empty()) {
        return {cpu.maxMhz, cpu.maxMhz, "sysfs cpuinfo_max_freq"};
    }
    const double sustainedMhz = levelsMhz.front();
    for (const std::string& khz : wordList(os.text(policy.folder + "scaling_boost_frequencies"))) {
        if (parseNumber(khz) / 1000 > sustainedMhz) {
            addOnce(levelsMhz, parseNumber(khz) / 1000);
        }
    }
    // A paste may lack the list of boost levels. If its limit rests at the table's end, the table may be faulty
    // instead.
    const bool mayLackTop = os.origin() == Origin::Capture && !os.read(captureNotes + "/version") &&
                            !os.read(cpuFolder + "/cpufreq/boost") && !os.read(policy.folder + "boost") &&
                            std::abs(os.number(policy.folder + "scaling_max_freq") / 1000 / sustainedMhz - 1) < 0.005;
    if (!mayLackTop && cpu.maxMhz > 1.005 * maxOf(levelsMhz, std::identity())) {
        levelsMhz.push_back(cpu.maxMhz);
    }
    std::ranges::sort(levelsMhz, std::greater<>());
    return {sustainedMhz, levelsMhz.front(), "the driver's frequency table"};
}

} // namespace

void readLinuxBoostRanges(Os& os, Machine& machine, DetectionNotes& notes) {
    const bool cppc = machine.frequencyDriver == "cppc_cpufreq";
    std::vector<BoostRange> ranges;
    for (FrequencyPolicy& policy : machine.policies) {
        const Cpu& first = *machine.find(*policy.cpus.begin());
        ranges.push_back(cppc ? cppcRange(os, first) : tableRange(os, policy, first));
    }
    // A paste that shows no boost levels may only have left them out.
    const bool absenceIsProof = cppc || os.origin() != Origin::Capture || os.read(captureNotes + "/version") ||
                                std::ranges::any_of(ranges, &BoostRange::boosts);
    for (std::size_t i = 0; i < ranges.size() && absenceIsProof; ++i) {
        const BoostRange& range = ranges[i];
        if (!known(range.sustainedMhz + range.highestMhz)) {
            continue;
        }
        machine.policies[i].lacksBoost = !range.boosts();
        for (const int id : machine.policies[i].cpus) {
            Cpu& cpu = *machine.find(id);
            notes.baseOrigin = known(cpu.baseMhz) ? notes.baseOrigin : range.origin;
            notes.maxOrigin = range.highestMhz > cpu.maxMhz ? range.origin : notes.maxOrigin;
            cpu.baseMhz = range.boosts() ? range.sustainedMhz : range.highestMhz;
            cpu.maxMhz = range.highestMhz;
        }
    }
}

} // namespace turboscope
