#include "session/stored_clocks.h"

#include "base/error.h"
#include "base/json.h"
#include "files/line_reader.h"
#include "files/output_file.h"
#include "machine/model_key.h"
#include "samples/recording/machine_json.h"

#include <cctype>
#include <filesystem>

namespace turboscope {
namespace {

constexpr double lowestRatedMhz = 100;
constexpr double highestRatedMhz = 10000;

void store(const std::filesystem::path& path, const Json& json) {
    std::error_code ignored; // Writing the file then fails, and says why.
    std::filesystem::create_directories(path.parent_path(), ignored);
    replaceFile(path, toLine(json) + '\n');
}

std::string ratedClocksPath() {
    return dataFolder() + "/rated-clocks.json";
}

/// MHz by modelKey().
Json readRatedClocks() {
    if (std::error_code ignored; !std::filesystem::exists(ratedClocksPath(), ignored)) {
        return Json::object();
    }
    const Json json = Json::parse(LineReader::open(ratedClocksPath()).rest(maxLineBytes), nullptr, false);
    if (!member(json, "mhz").is_object()) {
        throw Error("{} is damaged: correct it or delete it", ratedClocksPath());
    }
    return member(json, "mhz");
}

std::string limitsKey(const Machine& machine) {
    return fmt::format("{}, {} CPUs", modelKey(machine), machine.cpus.size());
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
std::filesystem::path limitsFolder(const Machine& machine) {
    return dataFolder() + "/measured-ladders/" + asFileName(limitsKey(machine));
}

std::string limitsFileName(const std::string& host) {
    return asFileName(host) + ".json";
}

/// The files that may hold the machine's limits, the best first. Those of other hosts count, since a host's name can
/// change.
std::vector<std::filesystem::path> limitsFiles(const Machine& machine, const std::string& host) {
    std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> byTime;
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(limitsFolder(machine), none)) {
        if (entry.path().extension() == ".json") {
            byTime.emplace(entry.last_write_time(none), entry.path());
        }
    }
    std::vector<std::filesystem::path> files{limitsFolder(machine) / limitsFileName(host)};
    for (const auto& [time, path] : byTime) {
        files.push_back(path);
    }
    files.emplace_back(dataFolder() + "/measured-ladder.json"); // Version 1 of the data folder has this one alone.
    return files;
}

std::vector<TurboStep> readLimits(const std::string& path, const Machine& machine) {
    std::vector<TurboStep> limits;
    try {
        const Json json = parseJson(LineReader::open(path).rest(maxLineBytes));
        for (const TurboStep& step : mapped(arrayAt(json, "steps"), turboStepFromJson)) {
            if (textAt(json, "machine") == limitsKey(machine) && known(step.mhz) && step.activeCores > 0) {
                limits.push_back(step);
            }
        }
    } catch (const Error&) {
        return {}; // None have been measured, and measuring again replaces a damaged file.
    }
    return limits;
}

} // namespace

void checkRatedClock(double mhz) {
    if (!(mhz >= lowestRatedMhz && mhz <= highestRatedMhz)) {
        throw UsageError("the rated clock must be from {} to {} MHz, not {}{}", lowestRatedMhz, highestRatedMhz, mhz,
                         mhz > 0.5 && mhz < 10 ? fmt::format("; for {} GHz, give {:.0f}", mhz, 1000 * mhz) : "");
    }
}

void checkRatedClock(const Machine& machine, double mhz) {
    checkRatedClock(mhz);
    // The base may itself be the TSC's rate, a little above the number on the box.
    if (const double baseMhz = machine.kinds.front().baseMhz; mhz < 0.98 * baseMhz) {
        throw UsageError("a rated clock of {} MHz is below this CPU's base clock of {:.0f} MHz: give its highest turbo "
                         "or boost clock",
                         mhz, baseMhz);
    }
}

double rememberedRatedClock(const Machine& machine) {
    try {
        const double mhz = machine.identity.brand.empty() ? missing : numberAt(readRatedClocks(), modelKey(machine));
        return mhz >= lowestRatedMhz && mhz <= highestRatedMhz ? mhz : missing;
    } catch (const Error&) {
        return missing; // The next attempt to keep a clock names the damage.
    }
}

void rememberRatedClock(const Machine& machine, double mhz) {
    if (machine.identity.brand.empty()) {
        return;
    }
    Json clocks = readRatedClocks();
    clocks.erase(modelKey(machine));
    if (known(mhz)) {
        clocks[modelKey(machine)] = mhz;
    }
    store(ratedClocksPath(), {{"version", 1}, {"mhz", clocks}});
}

void rememberTurboLimits(const Machine& machine, const std::vector<TurboStep>& limits, const std::string& host) {
    store(limitsFolder(machine) / limitsFileName(host),
          {{"version", 1}, {"machine", limitsKey(machine)}, {"steps", mapped(limits, turboStepToJson)}});
}

std::vector<TurboStep> rememberedTurboLimits(const Machine& machine, const std::string& host) {
    for (const std::filesystem::path& path : limitsFiles(machine, host)) {
        if (auto limits = readLimits(path, machine); !limits.empty()) {
            return limits;
        }
    }
    return {};
}

} // namespace turboscope
