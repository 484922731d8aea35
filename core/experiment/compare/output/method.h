#pragma once

#include "experiment/compare/comparison.h"

namespace turboscope {

Method methodOf(const ComparedFiles& files, const Comparison& comparison);

// The parts that a search's method has too.
/// A sentence with the machines, the kernels and the days.
std::string describePlaceAndTime(const std::vector<const Result*>& results);
/// What ran, and on which CPUs, without a full stop.
std::string describeWork(const Result& result);
/// "turbo on, governor powersave".
std::string listInWords(const NamedValues& settings);

} // namespace turboscope
