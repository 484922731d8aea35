#pragma once

#include "experiment/results/any_result.h"
#include "import/benchmarks/number_files.h"

#include <variant>

namespace turboscope {

/// One input of a comparison: an experiment's result, another tool's numbers, a recording, an idle search or a
/// check-up.
struct ComparedFile {
    std::string name; ///< The file's name without its ending.
    std::variant<Result, std::vector<NumberSet>, Timeline, IdleSearch, Checkup> content;
    std::string label; ///< The user's name for it. May be empty.
    std::string path;
    Strings warnings;

    [[nodiscard]] const Result* result() const { return std::get_if<Result>(&content); }
    [[nodiscard]] const IdleSearch* idleSearch() const { return std::get_if<IdleSearch>(&content); }
    [[nodiscard]] const Checkup* checkup() const { return std::get_if<Checkup>(&content); }
    [[nodiscard]] bool isSearch() const { return idleSearch() != nullptr || (result() != nullptr && result()->tuning); }
    [[nodiscard]] const Timeline* recording() const { return std::get_if<Timeline>(&content); }
    [[nodiscard]] const std::string& labelOrName() const { return label.empty() ? name : label; }
};

using ComparedFiles = std::vector<ComparedFile>;

inline constexpr std::size_t maxComparedFiles = 256;

/// `labels` name the files in their order, in place of the labels that they hold. Throws an Error for a file that
/// cannot be read, and for recordings or check-ups among other kinds of file. A paste that is given alone counts as a
/// file for each of its runs.
ComparedFiles readComparedFiles(const Strings& paths, const Strings& labels = {},
                                const NumberFileOptions& options = {});
/// A result that is in memory.
ComparedFile comparedFileOf(AnyResult result, std::string name = {});
/// Throws an Error if there is a check-up among the files, unless it is alone or beside one other.
void checkCheckupsAmong(const ComparedFiles& files);

/// What differs between the environments of the files. Empty unless all have one.
std::vector<EnvironmentDifference> environmentDifferencesOf(const ComparedFiles& files);

/// A different name for each file: its label, or else what sets its environment apart, or else its file name.
Strings shownNamesOf(const ComparedFiles& files, const std::vector<EnvironmentDifference>& differences);

} // namespace turboscope
