#include "samples/recording/json_values.h"

#include "base/error.h"
#include "base/missing.h"

namespace turboscope {

Json exactNumber(double value) {
    return known(value) && value != std::trunc(value) ? Json(value) : jsonNumber(value, 0);
}

std::string clippedText(const Json& value, std::size_t maxBytes) {
    return value.is_string() ? value.get_ref<const std::string&>().substr(0, maxBytes) : std::string();
}

std::string nameAt(const Json& object, std::string_view key) {
    return clippedText(member(object, key), maxNameBytes);
}

std::string sentenceAt(const Json& object, std::string_view key) {
    return clippedText(member(object, key), maxSentenceBytes);
}

double positiveAt(const Json& object, std::string_view key) {
    const double value = numberAt(object, key);
    return value >= 1e-3 && value < 1e7 ? value : missing;
}

void checkEntryCount(std::string_view key, std::size_t entries, std::size_t maxEntries) {
    if (entries > maxEntries) {
        throw Error("\"{}\" has more than the limit of {} entries", key, maxEntries);
    }
}

const Json::array_t& boundedArrayAt(const Json& object, std::string_view key, std::size_t maxEntries) {
    const Json::array_t& entries = arrayAt(object, key);
    checkEntryCount(key, entries.size(), maxEntries);
    return entries;
}

int cpuNumber(const Json& value) {
    const double number = numberOf(value);
    if (!known(number) || number < 0 || number >= maxCpus) {
        throw Error("{} is not a CPU number below the limit of {}", quote(toLine(value)), maxCpus);
    }
    return static_cast<int>(number);
}

CpuSet cpusAt(const Json& object, std::string_view key) {
    CpuSet cpus;
    for (const Json& cpu : boundedArrayAt(object, key, maxCpus)) {
        cpus.insert(cpuNumber(cpu));
    }
    return cpus;
}

} // namespace turboscope
