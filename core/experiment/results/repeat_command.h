#pragma once

#include "experiment/results/result.h"

namespace turboscope {

/// Quoted for a shell. An equals sign needs no quotes in an argument.
std::string argumentWord(const std::string& text);

/// The words, quoted for a shell, of a command that runs the result's experiment or search again. A plan that flags
/// cannot express is piped in as an experiment file.
Strings repeatCommandOf(const Result& result, bool withSeed);

} // namespace turboscope
