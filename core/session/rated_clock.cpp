#include "session/rated_clock.h"

#include "base/error.h"
#include "base/json.h"
#include "files/line_reader.h"
#include "files/output_file.h"
#include "machine/model_key.h"

#include <filesystem>

namespace turboscope {
namespace {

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
    std::error_code ignored; // Writing the file then fails, and says why.
    std::filesystem::create_directories(dataFolder(), ignored);
    replaceFile(ratedClocksPath(), toLine({{"version", 1}, {"mhz", clocks}}) + '\n');
}

} // namespace turboscope
