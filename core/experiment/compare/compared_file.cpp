#include "experiment/compare/compared_file.h"

#include "base/quantities.h"
#include "experiment/results/saved_results.h"
#include "import/open_file.h"

#include <filesystem>

namespace turboscope {
namespace {

/// The file's name, or its whole path if another file has the same name.
std::string shortName(const std::string& path, const Strings& paths) {
    const auto stemOf = [](const std::string& each) { return std::filesystem::path(each).stem().string(); };
    const auto alike = std::ranges::count_if(paths, [&](auto& other) { return stemOf(other) == stemOf(path); });
    return alike > 1 ? path : stemOf(path);
}

using RunEnds = decltype(OpenedFile::runEnds);

/// Returns where the runs of a paste end.
RunEnds readInto(ComparedFile& file, LineReader& lines, OpenOptions options) {
    Timeline timeline{.history = History(History::fileCapacity)};
    AnyResultReader results;
    options.updates = [&](const Update& update) {
        results.read(update);
        timeline.apply(update);
    };
    options.records = [&](const Json& record) { results.read(record); };
    OpenedFile opened = openFile(lines, options);
    if (!opened.numbers.empty()) {
        file.content = std::move(opened.numbers);
    } else if (auto result = results.result(opened.warnings)) {
        ComparedFile read = comparedFileOf(std::move(*result));
        file.label = std::move(read.label);
        file.warnings = read.checkup() != nullptr ? opened.warnings : Strings();
        file.content = std::move(read.content);
    } else if (timeline.history.all().empty()) {
        throw Error("{} holds no samples and no experiment{}", lines.name(), pointToDamage(opened.warnings));
    } else {
        file.warnings = opened.notes();
        file.content = std::move(timeline);
    }
    return opened.runEnds;
}

/// A log may have the figures of the load that ran under it. If those are too few for a test, the log says more.
RunEnds readFileOrItsLog(ComparedFile& file, LineReader& lines, const NumberFileOptions& options) {
    RunEnds runEnds = readInto(file, lines, {.tryNumbers = TryNumbers::First, .numbers = options});
    const auto* sets = std::get_if<std::vector<NumberSet>>(&file.content);
    const auto isShort = [](const NumberSet& set) { return !set.stated && set.values.size() < fewestRuns; };
    if (sets == nullptr || !options.column.empty() || !std::ranges::all_of(*sets, isShort) || !lines.rewind()) {
        return runEnds;
    }
    try {
        return readInto(file, lines, {});
    } catch (const Error&) {
        return runEnds;
    }
}

/// Reads each run of a paste as if it were a file of its own.
ComparedFiles readRuns(const ComparedFile& paste, LineReader& lines, RunEnds runEnds) {
    if (contains(runEnds, std::nullopt)) {
        throw Error(
            "{} lists settings between two runs, and they may belong to either: save each run with its settings "
            "as a file of its own",
            lines.name());
    }
    runEnds.emplace_back(std::string::npos);
    ComparedFiles runs;
    for (const auto& lastLine : runEnds) {
        std::string text(lines.lineNumber(), '\n'); // So that messages have the paste's line numbers.
        for (auto line = lines.next(); line; line = lines.lineNumber() < lastLine ? lines.next() : std::nullopt) {
            text.append(*line).append(lines.lineIsWhole() ? "\n" : "");
        }
        const std::string suffix = fmt::format(" run {}", runs.size() + 1);
        LineReader run = LineReader::fromText(lines.name() + suffix, std::move(text));
        readInto(runs.emplace_back(ComparedFile{.name = paste.name + suffix, .path = paste.path}), run, {});
    }
    return runs;
}

/// Goes back to the paste's start, which only a file can do after a long way.
ComparedFiles readRunsAgain(const ComparedFile& paste, LineReader& lines, const RunEnds& runEnds) {
    if (lines.rewind()) {
        return readRuns(paste, lines, runEnds);
    }
    if (isStream(paste.path)) {
        throw Error("{} holds {} runs, and is too long to be read again for each: save it as a file", lines.name(),
                    runEnds.size() + 1);
    }
    LineReader again = LineReader::open(paste.path);
    return readRuns(paste, again, runEnds);
}

void checkLabels(const Strings& labels, std::size_t files) {
    if (labels.size() > files) {
        throw UsageError("there are {} for {}", countOf(labels.size(), "label"), countOf(files, "file"));
    }
    for (const std::string& label : labels) {
        if (trim(label).empty() || std::ranges::count(labels, label) > 1) {
            throw UsageError("the label {} is {}", quote(label), trim(label).empty() ? "empty" : "given twice");
        }
    }
}

/// The differences that make good names, the most telling first.
std::vector<EnvironmentDifference> namingDifferences(const std::vector<EnvironmentDifference>& differences) {
    constexpr std::size_t longestValue = 32;
    std::vector<EnvironmentDifference> usable;
    for (const FactKey wanted : {FactKey::Processor, FactKey::Kernel, FactKey::TickRate, FactKey::BootArguments,
                                 FactKey::Setting, FactKey::Work, FactKey::Cpus}) {
        std::ranges::copy_if(differences, std::back_inserter(usable), [&](const auto& each) {
            return each.key == wanted && std::ranges::all_of(each.values, [](const std::string& value) {
                       return value.size() <= longestValue;
                   });
        });
    }
    return usable;
}

std::size_t distinctIn(const Strings& names) {
    return std::set<std::string>(names.begin(), names.end()).size();
}

/// Takes only as many differences as it needs to tell the files apart.
Strings namesByEnvironment(std::size_t files, const std::vector<EnvironmentDifference>& differences) {
    Strings names(files);
    std::string nameOfPlainFile;
    for (const EnvironmentDifference& difference : namingDifferences(differences)) {
        Strings longer = names;
        for (std::size_t i = 0; i < files; ++i) {
            const std::string& part = difference.briefs[i];
            longer[i] += part.empty() || longer[i].empty() ? part : ", " + part;
        }
        if (distinctIn(longer) > distinctIn(names)) {
            names = std::move(longer);
            const bool recorded = !contains(difference.values, notRecorded);
            nameOfPlainFile = difference.key == FactKey::BootArguments && recorded ? "plain boot" : "";
        }
    }
    std::ranges::replace(names, std::string(), nameOfPlainFile);
    return names;
}

} // namespace

ComparedFiles readComparedFiles(const Strings& paths, const Strings& labels, const NumberFileOptions& options) {
    if (paths.size() > maxComparedFiles) {
        throw UsageError("more than the limit of {} files are given", maxComparedFiles);
    }
    ComparedFiles files;
    for (const std::string& path : paths) {
        ComparedFile file{.name = shortName(path, paths), .path = path};
        LineReader lines = LineReader::open(path);
        const auto runEnds = readFileOrItsLog(file, lines, options);
        if (file.isSearch() && paths.size() > 1) {
            throw Error("{} is a search by tune, whose configurations had unequal runs, so it is shown only by itself",
                        printable(path));
        }
        if (files.size() + runEnds.size() >= maxComparedFiles) {
            throw Error("with {}, there are more than the limit of {} files and runs", lines.name(), maxComparedFiles);
        }
        if (!runEnds.empty()) {
            append(files, readRunsAgain(file, lines, runEnds));
        } else {
            files.push_back(std::move(file));
        }
    }
    checkCheckupsAmong(files);
    checkLabels(labels, files.size());
    for (std::size_t i = 0; i < labels.size(); ++i) {
        files[i].label = labels[i];
    }
    const auto isRecording = [](const ComparedFile& file) { return file.recording() != nullptr; };
    if (const auto recording = std::ranges::find_if(files, isRecording);
        recording != files.end() && (files.size() == 1 || !std::ranges::all_of(files, isRecording))) {
        throw Error("{} is a recording, and holds no experiment: compare it with another recording, put a heading such "
                    "as After: between two pasted runs, or pick one "
                    "column of a turbostat log with --column",
                    printable(recording->path));
    }
    return files;
}

ComparedFile comparedFileOf(AnyResult result, std::string name) {
    ComparedFile file{.name = std::move(name)};
    std::visit(
        [&](auto& kind) {
            file.label = kind.label;
            file.content = std::move(kind);
        },
        result);
    return file;
}

void checkCheckupsAmong(const ComparedFiles& files) {
    const auto isCheckup = [](const ComparedFile& file) { return file.checkup() != nullptr; };
    const auto checkup = std::ranges::find_if(files, isCheckup);
    if (checkup == files.end()) {
        return;
    }
    if (const auto other = std::ranges::find_if_not(files, isCheckup); other != files.end()) {
        throw Error("{} is a check-up and {} is not: a check-up is compared only with another check-up",
                    printable(checkup->path), printable(other->path));
    }
    if (files.size() > 2) {
        throw UsageError("check-ups are compared two at a time, and {} are given", files.size());
    }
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

Strings shownNamesOf(const ComparedFiles& files, const std::vector<EnvironmentDifference>& differences) {
    Strings wanted = namesByEnvironment(files.size(), differences);
    for (std::size_t i = 0; i < files.size(); ++i) {
        wanted[i] = files[i].label.empty() ? wanted[i] : files[i].label;
    }
    Strings names;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::string& fileName = files[i].name;
        const std::string own = fileName == files[i].path ? fileName : savedResultLabel(fileName + ".tscope");
        std::string name = wanted[i].empty() ? own : wanted[i];
        if (!wanted[i].empty() && std::ranges::count(wanted, wanted[i]) > 1) {
            name += ", " + own;
        }
        names.push_back(contains(names, name) ? fmt::format("{} ({})", name, i + 1) : name);
    }
    return names;
}

} // namespace turboscope
