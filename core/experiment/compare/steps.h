#pragma once

#include "experiment/compare/comparison.h"

// The steps of compare(), in their order.
namespace turboscope {

/// The files as they may be posted. The baselines in `options` follow the names that change.
ComparedFiles redactedFiles(ComparedFiles files, CompareOptions& options);
/// Fills in the dimensions and the sets.
void gatherSets(const ComparedFiles& files, Comparison& comparison);
/// Fills in the notes.
void gatherNotes(const ComparedFiles& files, Comparison& comparison);
/// Converts each set to the unit of the first set that measures the same, and summarises it.
void unifyUnits(Comparison& comparison);
/// Chooses the rows, the columns and the baseline.
void arrange(Comparison& comparison);
/// Tests each set against the baseline that the keys give it.
void judge(Comparison& comparison);

/// The disturbances of its runs, and a first run that did all the work.
Strings disturbanceNotesOf(const Result& result);
void warnOfUnlikeClocks(std::set<ClockSource> sources, Strings& notes);
/// "; the busy core ran 3.47 against 3.33 GHz", if the clocks really differed.
std::string clockRemark(const ComparedSet& baseline, const ComparedSet& set);
std::size_t coresAmong(const MachinePtr& machine, const CpuSet& cpus);
/// "2 threads, 1 core" for a set of CPUs.
std::string classNameOf(const ComparedSet& set);
/// Higher for a better set, and lowest for one without runs.
double score(const ComparedSet& set);

} // namespace turboscope
