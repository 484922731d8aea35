#pragma once

#include "experiment/idle/idle_search.h"
#include "experiment/results/result.h"
#include "import/benchmarks/number_files.h"

#include <variant>

namespace turboscope {

/// One input of a comparison: an experiment's result, another tool's numbers, a recording, or an idle search.
struct ComparedFile {
    std::string name; ///< The file's name without its ending.
    std::variant<Result, std::vector<NumberSet>, Timeline, IdleSearch> content;
    std::string label; ///< The user's name for it. May be empty.
    std::string path;
    Strings warnings;

    [[nodiscard]] const Result* result() const { return std::get_if<Result>(&content); }
    [[nodiscard]] const IdleSearch* idleSearch() const { return std::get_if<IdleSearch>(&content); }
    [[nodiscard]] bool isSearch() const { return idleSearch() != nullptr || (result() != nullptr && result()->tuning); }
    [[nodiscard]] const Timeline* recording() const { return std::get_if<Timeline>(&content); }
    [[nodiscard]] const std::string& labelOrName() const { return label.empty() ? name : label; }
};

using ComparedFiles = std::vector<ComparedFile>;

inline constexpr std::size_t maxComparedFiles = 256;

/// `labels` name the files in their order, in place of the labels that they hold. Throws an Error for a file that
/// cannot be read, and for recordings among other kinds of file. A paste that is given alone counts as a file for each
/// of its runs.
ComparedFiles readComparedFiles(const Strings& paths, const Strings& labels = {},
                                const NumberFileOptions& options = {});
/// A result that is in memory.
ComparedFile comparedFileOf(Result result, std::string name = {});
ComparedFile comparedFileOf(IdleSearch search);

/// What differs between the environments of the files. Empty unless all have one.
std::vector<EnvironmentDifference> environmentDifferencesOf(const ComparedFiles& files);

/// A different name for each file: its label, or else what sets its environment apart, or else its file name.
Strings shownNamesOf(const ComparedFiles& files, const std::vector<EnvironmentDifference>& differences);

} // namespace turboscope
