#pragma once

#include "experiment/checkup/verdict/checkup_verdict.h"

// The verdict on each part. Each gives its figures also where the part did not run, and then nothing else.
namespace turboscope {

// clock_verdicts.cpp
PartVerdict judgeOneCore(const Checkup& checkup);
PartVerdict judgeLadder(const Checkup& checkup);
PartVerdict judgeAllCores(const Checkup& checkup);
PartVerdict judgeVector(const Checkup& checkup);
// sustained_verdict.cpp
PartVerdict judgeSustained(const Checkup& checkup);
// waking_verdicts.cpp
PartVerdict judgeIdle(const Checkup& checkup);
PartVerdict judgeRamp(const Checkup& checkup);
// latency_verdict.cpp
PartVerdict judgeLatency(const Checkup& checkup);
// efficiency_verdict.cpp
PartVerdict judgeEfficiency(const Checkup& checkup);

// grading.cpp

/// A clock this far below its mark has missed it.
inline constexpr double missedFromShare = 0.015;
/// Limits on power and heat take a little from most healthy machines under a full load. This much is worth a look.
inline constexpr double costlyFromShare = 0.05;

/// Joins those that are not empty.
std::string sentences(Strings parts);
/// "the 125 W limit", "heat", "a cap of 3.00 GHz". Empty where no fault with a known cause was found.
std::string culpritOf(const Diagnosis& diagnosis);
/// "held by the 125 W limit", "likely held by heat" or "cause unknown".
std::string heldBy(const Diagnosis& diagnosis);
/// The explainer's evidence, or that there is none.
std::string evidenceOf(const Diagnosis& diagnosis);
Prose adviceOn(const Diagnosis& diagnosis);
/// Whether a setting is at fault, which no other program's load can have brought about.
bool isSetting(const Diagnosis& diagnosis);
/// "P cores", "the V-Cache die" or "all cores", for the middle of a sentence.
std::string groupPhrase(const Checkup& checkup, std::size_t group);
/// "E cores 3.87 GHz", for the groups after the first.
std::string otherGroupsAt(const Checkup& checkup, const std::vector<double>& mhzByGroup);

/// Gives a worded verdict its grade and advice. Where something else spoilt the measurement, only a good result or a
/// setting's fault stands.
void settleGrade(PartVerdict& verdict, Grade grade, const Diagnosis& diagnosis, const Interference& interference);

} // namespace turboscope
