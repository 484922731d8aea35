#pragma once

#include "samples/sample.h"

// How a sample's figures are rounded and written. Recordings and printed samples share this, so that a sample
// prints the same before and after it has been through a file.
namespace turboscope {

inline constexpr int timeDecimals = 3;
inline constexpr int durationDecimals = 6;
inline constexpr int pctDecimals = 2;
inline constexpr double shortestDurationS = 1e-6;
/// Anything larger counts as unknown.
inline constexpr double largestFigure = 1e12;

/// `missing` unless the value is below largestFigure.
inline float toFigure(double value) {
    return std::abs(value) < largestFigure ? static_cast<float>(value) : missing;
}
/// The sample as a recording gives it back.
Sample roundedSample(Sample sample);

/// Without trailing zeros. `absent` stands for an unknown value.
void appendFigure(std::string& text, double value, int decimals, std::string_view absent = "null");
void appendJsonText(std::string& text, std::string_view value);
/// A JSON array of names, or null where the limits cannot be read.
std::string limitsJson(const PackageSample& package);
Strings limitList(const PackageSample& package);
/// "all", a list of CPUs, or empty where that was not read.
std::string allowedCpusText(const RunTime& time);

} // namespace turboscope
