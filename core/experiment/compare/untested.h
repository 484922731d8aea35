#pragma once

#include "experiment/compare/comparison.h"

// Most people run each side once. That allows no test, but it does give two figures and their ratio.
namespace turboscope {

/// "After takes 2.66× as long as Before (+165.7%): 151.04 s against 56.84 s, untested".
std::string untestedVerdict(const Comparison& comparison, const ComparedSet& set);

/// The sentences on all changes that could not be tested. Empty if there is none.
Strings untestedAnswer(const Comparison& shown);

} // namespace turboscope
