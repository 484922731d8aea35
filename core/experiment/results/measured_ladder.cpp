#include "experiment/results/measured_ladder.h"

#include "base/json_text.h"
#include "explain/explain.h"
#include "machine/summary.h"

#include <cctype>
#include <filesystem>
#include <map>

namespace turboscope {
namespace {

std::string ladderKey(const Machine& machine) {
    return fmt::format("{}, {} CPUs", machineTitle(machine), machine.cpus.size());
}

/// Percent-encoded, so that different texts give different names.
std::string asFileName(std::string_view text) {
    std::string name;
    for (const unsigned char c : text) {
        const bool plain = c < 128 && (std::isalnum(c) != 0 || contains(std::string_view(" ,-"), c));
        name += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    return name;
}

/// Each machine writes a file of its own, so that none can undo another's write.
std::filesystem::path ladderFolder(const Machine& machine) {
    return dataFolder() + "/measured-ladders/" + asFileName(ladderKey(machine));
}

std::string ladderFileName(const std::string& host) {
    return asFileName(host) + ".json";
}

/// The files that may hold the machine's ladder, the best first. Those of other hosts count, since a host's name can
/// change.
std::vector<std::filesystem::path> ladderFiles(const Machine& machine, const std::string& host) {
    std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> byTime;
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(ladderFolder(machine), none)) {
        if (entry.path().extension() == ".json") {
            byTime.emplace(entry.last_write_time(none), entry.path());
        }
    }
    std::vector<std::filesystem::path> files{ladderFolder(machine) / ladderFileName(host)};
    for (const auto& [time, path] : byTime) {
        files.push_back(path);
    }
    files.emplace_back(dataFolder() + "/measured-ladder.json"); // Version 1 of the data folder has this one alone.
    return files;
}

std::vector<TurboStep> readLadder(const std::string& path, const Machine& machine) {
    std::vector<TurboStep> ladder;
    try {
        const Json json = parseJson(LineReader::open(path).rest(maxLineBytes));
        for (const Json& step : arrayAt(json, "steps")) {
            if (textAt(json, "machine") == ladderKey(machine) && numberAt(step, "mhz") > 0 &&
                integerAt(step, "active_cores") > 0) {
                ladder.push_back({integerAt(step, "active_cores"), numberAt(step, "mhz")});
            }
        }
    } catch (const Error&) {
        return {}; // None has been measured, and measuring again replaces a damaged one.
    }
    return ladder;
}

/// Foreign load keeps more cores active than the configuration says, so clean runs count alone where there are any.
double typicalMhz(const Result& result, std::size_t configuration) {
    std::vector<double> all;
    std::vector<double> clean;
    for (const Run& run : result.runs) {
        if (run.configuration == configuration && run.round >= 0) {
            all.push_back(run.value);
            clean.push_back(run.disturbances.empty() ? run.value : missing);
        }
    }
    return knownOr(summarize(clean).median, summarize(all).median);
}

} // namespace

std::vector<TurboStep> measuredLadderOf(const Result& result) {
    const auto findings = explain(*result.machine, *result.settings, nullptr).findings;
    const bool heldDown = std::any_of(findings.begin(), findings.end(),
                                      [](const Finding& finding) { return finding.cause != unknownCause; });
    if (result.plan.view != View::Ladder || result.plan.measure != Measure::Clock || !result.complete() || heldDown) {
        return {};
    }
    std::vector<TurboStep> ladder;
    const std::vector<Configuration> configurations = configurationsOf(result.plan);
    for (std::size_t configuration = 0; configuration < configurations.size(); ++configuration) {
        const auto cores =
            static_cast<int>(tryParseCpuList(configurations[configuration].level("cpus")).value_or(CpuSet()).size());
        if (configurations[configuration].levels.size() == 2 &&
            configurations[configuration].level("workload") == "integer" &&
            cores > (ladder.empty() ? 0 : ladder.back().activeCores)) {
            // Fewer cores are never allowed less, so a rise is noise. To 25 MHz, the finest step that any CPU takes.
            const double mhz = 25 * std::round(typicalMhz(result, configuration) / 25);
            ladder.push_back({cores, ladder.empty() ? mhz : std::min(mhz, ladder.back().mhz)});
        }
    }
    // Discard a ladder that has no one-core step.
    return ladder.empty() || ladder.front().activeCores == 1 ? ladder : std::vector<TurboStep>();
}

void rememberLadder(const Result& result, const std::string& host) {
    Json steps = Json::array();
    for (const TurboStep& step : measuredLadderOf(result)) {
        steps.push_back({{"active_cores", step.activeCores}, {"mhz", step.mhz}});
    }
    const std::filesystem::path folder = ladderFolder(*result.machine);
    std::error_code failure;
    if (!steps.empty() && result.machine->origin == Origin::Native &&
        (std::filesystem::create_directories(folder, failure), !failure)) {
        replaceFile(folder / ladderFileName(host),
                    toLine({{"version", 1}, {"machine", ladderKey(*result.machine)}, {"steps", steps}}) + '\n');
    }
}

std::vector<TurboStep> rememberedLadder(const Machine& machine, const std::string& host) {
    for (const std::filesystem::path& path : ladderFiles(machine, host)) {
        if (auto ladder = readLadder(path, machine); !ladder.empty()) {
            return ladder;
        }
    }
    return {};
}

} // namespace turboscope
