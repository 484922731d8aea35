#pragma once

#include "base/document.h"
#include "experiment/compare/output/result_table.h"

namespace turboscope {

struct DocumentOptions {
    bool forPage = false; ///< For the window or a report, which have room for more sections but not for long tables.
    bool hideCommands = false;
};

// What any_comparison.h needs of a comparison of sets. Recordings and searches have the first four too.
Document documentOf(const Comparison& comparison, const DocumentOptions& options);
Json jsonOf(const Comparison& comparison);
Table csvTableOf(const Comparison& comparison);
/// With what differs between the environments, as sentences.
Strings notesOf(const Comparison& comparison);
Table gridCsvTableOf(const Comparison& comparison);
/// A block for each baseline and the sets that are compared with it.
std::string ministatOf(const Comparison& comparison);

// What the three kinds share.
Section answerSection(const Strings& sentences);
Section methodSection(const Method& method, const DocumentOptions& options);
Json environmentsToJson(const std::vector<EnvironmentDifference>& differences);
/// "Core i5 650", or the names of all its machines. Empty for plain numbers.
std::string machineNamesOf(const std::vector<MachinePtr>& machines);

} // namespace turboscope
