#include "experiment/compare/compared_file.h"

#include "base/quantities.h"
#include "import/read_log.h"

#include <filesystem>

namespace turboscope {
namespace {

/// The file's name, or its whole path if another file has the same name.
std::string shortName(const std::string& path, const Strings& paths) {
    const auto stemOf = [](const std::string& each) { return std::filesystem::path(each).stem().string(); };
    const auto alike =
        std::count_if(paths.begin(), paths.end(), [&](auto& other) { return stemOf(other) == stemOf(path); });
    return alike > 1 ? path : stemOf(path);
}

/// A result, a recording or a turbostat log.
void readLogInto(LineReader& lines, ComparedFile& file) {
    Timeline timeline{.history = History(History::fileCapacity)};
    ResultReader results;
    const auto readUpdate = [&](const Update& update) {
        results.read(update);
        timeline.apply(update);
    };
    const Strings damage = readLog(lines, readUpdate, [&](const Json& record) {
        try {
            results.read(record);
        } catch (const Error& failure) {
            throw lines.error("{}", failure.what());
        }
    });
    if (auto result = results.result()) {
        result->warnings.insert(result->warnings.end(), damage.begin(), damage.end());
        file.label = result->label;
        file.content = std::move(*result);
    } else if (timeline.history.all().empty()) {
        throw Error("{} holds no samples and no experiment", lines.name());
    } else {
        file.warnings = damage;
        file.content = std::move(timeline);
    }
}

void readInto(const NumberFileOptions& options, ComparedFile& file) {
    constexpr std::size_t maxStreamBytes = std::size_t{64} << 20U;
    LineReader lines = LineReader::open(file.path);
    if (startsRecording(lines)) {
        readLogInto(lines, file);
        return;
    }
    // A turbostat log is also a table of numbers, so it may have to be read twice, which a pipe does not allow.
    const bool stream = isStream(file.path);
    const std::string text = stream ? lines.rest(maxStreamBytes) : "";
    const auto reopen = [&] { return stream ? LineReader::fromText(lines.name(), text) : LineReader::open(file.path); };
    try {
        LineReader numbers = reopen();
        file.content = readNumberSets(numbers, options);
    } catch (const Error&) {
        const std::exception_ptr notNumbers = std::current_exception();
        if (!options.column.empty()) {
            throw;
        }
        try {
            LineReader log = reopen();
            readLogInto(log, file);
        } catch (const Error&) {
            std::rethrow_exception(notNumbers);
        }
    }
}

void checkLabels(const Strings& labels, std::size_t files) {
    if (labels.size() > files) {
        throw UsageError("there are {} for {}", countOf(labels.size(), "label"), countOf(files, "file"));
    }
    for (const std::string& label : labels) {
        if (trim(label).empty() || std::count(labels.begin(), labels.end(), label) > 1) {
            throw UsageError("the label {} is {}", quote(label), trim(label).empty() ? "empty" : "given twice");
        }
    }
}

} // namespace

ComparedFiles readComparedFiles(const Strings& paths, const Strings& labels, const NumberFileOptions& options) {
    if (paths.size() > maxComparedFiles) {
        throw UsageError("more than the limit of {} files are given", maxComparedFiles);
    }
    checkLabels(labels, paths.size());
    ComparedFiles files;
    for (const std::string& path : paths) {
        ComparedFile& file = files.emplace_back(ComparedFile{.name = shortName(path, paths), .path = path});
        readInto(options, file);
        if (file.isSearch() && paths.size() > 1) {
            throw Error("{} is a search by tune, whose configurations had unequal runs, so it is shown only by itself",
                        printable(path));
        }
        file.label = files.size() <= labels.size() ? labels[files.size() - 1] : file.label;
    }
    const auto isRecording = [](const ComparedFile& file) { return file.recording() != nullptr; };
    if (const auto recording = std::find_if(files.begin(), files.end(), isRecording);
        recording != files.end() && (files.size() == 1 || !std::all_of(files.begin(), files.end(), isRecording))) {
        throw Error("{} is a recording, and holds no experiment: compare it with another recording, or pick one "
                    "column of a turbostat log with --column",
                    printable(recording->path));
    }
    return files;
}

ComparedFile comparedFileOf(Result result, std::string name) {
    std::string label = result.label;
    return {std::move(name), std::move(result), std::move(label)};
}

std::vector<EnvironmentDifference> environmentDifferencesOf(const ComparedFiles& files) {
    std::vector<Environment> environments;
    for (const ComparedFile& file : files) {
        if (const Timeline* timeline = file.recording()) {
            environments.push_back(
                environmentOf(*timeline->machine, timeline->settingsAt(timeline->history.all().front()->timeS)));
        } else if (file.result() != nullptr) {
            environments.push_back(environmentOf(*file.result()));
        } else {
            return {};
        }
    }
    return differencesAmong(environments);
}

} // namespace turboscope
