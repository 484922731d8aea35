#include "experiment/results/saved_results.h"

#include "experiment/results/any_result.h"
#include "files/output_file.h"
#include "machine/model_key.h"
#include "machine/summary.h"

#include <fmt/chrono.h>

#include <sys/stat.h>

#include <cctype>
#include <ctime>
#include <filesystem>

namespace turboscope {
namespace {

/// Holds a symbolic link to each result that was saved elsewhere.
std::string linkFolder() {
    return dataFolder() + "/result-links";
}

std::tm localTime(std::time_t time) {
    std::tm local{};
    localtime_r(&time, &local);
    return local;
}

std::string unusedDatedPath(const std::string& folder, const Plan& plan) {
    std::string name = plan.name.substr(0, 40);
    std::ranges::replace_if(
        name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '-');
    const std::string stem = fmt::format("{}/{:%Y-%m-%d-%H%M%S}-{}", folder, localTime(std::time(nullptr)), name);
    std::string path = stem + ".tscope";
    std::error_code absent;
    for (int copy = 2; std::filesystem::exists(std::filesystem::symlink_status(path, absent)); ++copy) {
        path = fmt::format("{}-{}.tscope", stem, copy);
    }
    return path;
}

/// Each file once, with the time at which it was last written, and its size.
std::map<std::string, std::pair<double, std::int64_t>> savedFiles() {
    std::map<std::string, std::pair<double, std::int64_t>> files;
    for (const std::string& folder : {dataFolder() + "/results", linkFolder()}) {
        std::error_code none;
        for (const auto& entry : std::filesystem::directory_iterator(folder, none)) {
            struct stat status {};
            if (entry.path().extension() == ".tscope" && stat(entry.path().c_str(), &status) == 0 &&
                S_ISREG(status.st_mode)) {
                files[std::filesystem::canonical(entry.path(), none).string()] = {
                    static_cast<double>(status.st_mtim.tv_sec) + 1e-9 * static_cast<double>(status.st_mtim.tv_nsec),
                    status.st_size};
            }
        }
    }
    return files;
}

std::string describeEnvironment(Strings parts, const std::vector<EnvironmentDifference>& differences,
                                std::size_t index) {
    constexpr std::array listed{FactKey::Processor, FactKey::TickRate, FactKey::BootArguments, FactKey::Setting,
                                FactKey::Work};
    for (const EnvironmentDifference& difference : differences) {
        // The processor is given in full, since the list does not otherwise say that a result is simulated.
        const std::string& part = (difference.key == FactKey::Processor ? difference.values : difference.briefs)[index];
        if (contains(listed, difference.key) && !contains(part, ';')) {
            parts.push_back(part);
        }
    }
    std::erase(parts, "");
    constexpr std::size_t mostParts = 4;
    parts.resize(std::min(parts.size(), mostParts));
    return printable(join(parts, ", "));
}

} // namespace

std::string newResultPath(const Plan& plan) {
    const std::string folder = dataFolder() + "/results";
    std::error_code failure;
    if (std::filesystem::create_directories(folder, failure); failure) {
        throw Error("cannot make {}: {}; name another file for the result", folder, failure.message());
    }
    return unusedDatedPath(folder, plan);
}

void listAmongSaved(const std::string& path, const Plan& plan) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) &&
        !savedFiles().contains(std::filesystem::canonical(path, ignored).string())) {
        std::filesystem::create_directories(linkFolder(), ignored);
        std::filesystem::create_symlink(std::filesystem::canonical(path, ignored), unusedDatedPath(linkFolder(), plan),
                                        ignored);
    }
}

SavedResultLister::Entry SavedResultLister::read(const std::string& path,
                                                 std::pair<double, std::int64_t> writtenAndSize) {
    const double writtenS = writtenAndSize.first;
    try {
        LineReader lines = LineReader::open(path);
        const AnyResult any = readAnyResult(lines);
        // These cannot be resumed, so they never count as unfinished.
        const auto entryOf = [&](const auto& kind, std::string_view name, bool stopped) -> Entry {
            const double startedS = knownOr(kind.startedS, writtenS);
            return {writtenAndSize,
                    startedS,
                    {path, printable(kind.label.empty() ? name : kind.label), localTimeText(startedS), "", kind.label,
                     kind.note},
                    environmentOf(*kind.machine, *kind.settings),
                    {stopped ? "stopped" : "", kind.machine->kernel}};
        };
        if (const auto* search = std::get_if<IdleSearch>(&any)) {
            return entryOf(*search, idleSearchName, search->ending == IdleEnding::Unfinished);
        }
        if (const auto* checkup = std::get_if<Checkup>(&any)) {
            Entry entry = entryOf(*checkup, checkupName, !checkup->finished);
            if (!checkup->label.empty()) { // The label has taken the place of its kind.
                entry.progressAndKernel.emplace(entry.progressAndKernel.begin(), checkupName);
            }
            entry.saved.isCheckup = true;
            entry.saved.modelKey = modelKey(*checkup->machine);
            return entry;
        }
        const auto& result = std::get<Result>(any);
        const double startedS = knownOr(result.startedS, writtenS);
        const std::string progress = result.tuning ? "unfinished" : describeRunsDone(result);
        return {writtenAndSize,
                startedS,
                {path, printable(result.label.empty() ? result.plan.name : result.label), localTimeText(startedS), "",
                 result.label, result.note, !result.complete()},
                environmentOf(redactor_.result(result)),
                {result.complete() ? "" : progress, result.machine->kernel}};
    } catch (const Error& failure) {
        return {writtenAndSize, writtenS, {path, savedResultLabel(path), localTimeText(writtenS), failure.what()}};
    }
}

std::vector<SavedResult> SavedResultLister::list() {
    const std::lock_guard guard(mutex_);
    std::map<std::string, Entry> earlier = std::exchange(entries_, {});
    std::vector<Environment> environments;
    for (const auto& [path, writtenAndSize] : savedFiles()) {
        const auto old = earlier.find(path);
        const bool same =
            old != earlier.end() && old->second.writtenAndSize == writtenAndSize && old->second.environment;
        const Entry& entry = entries_[path] = same ? std::move(old->second) : read(path, writtenAndSize);
        if (entry.environment) {
            environments.push_back(*entry.environment);
        }
    }
    const auto differences = differencesAmong(environments);
    std::multimap<double, SavedResult, std::greater<>> byTime;
    std::size_t index = 0;
    for (const auto& [path, entry] : entries_) {
        SavedResult& saved = byTime.emplace(entry.startedS, entry.saved)->second;
        if (entry.environment) {
            saved.environment = describeEnvironment(entry.progressAndKernel, differences, index++);
        }
    }
    return valuesOf(byTime);
}

void deleteResult(const std::string& path) {
    checkWritable(path);
    std::error_code failure;
    if (std::filesystem::remove(path, failure); failure) {
        throw Error("cannot delete {}: {}", printable(path), failure.message());
    }
    for (const auto& link : std::filesystem::directory_iterator(linkFolder(), failure)) {
        if (std::filesystem::read_symlink(link, failure) == path) {
            std::filesystem::remove(link, failure);
        }
    }
}

std::string savedResultLabel(const std::string& path) {
    const std::string stem = std::filesystem::path(path).stem().string();
    std::tm time{};
    const char* name = strptime(stem.c_str(), "%Y-%m-%d-%H%M%S-", &time);
    return printable(name == nullptr || *name == '\0' ? stem : fmt::format("{:%m-%d %H:%M}  {}", time, name));
}

std::string localTimeText(double unixS) {
    return unixS > 0 && unixS < 1e11 ? fmt::format("{:%Y-%m-%d %H:%M}", localTime(static_cast<std::time_t>(unixS)))
                                     : "";
}

} // namespace turboscope
