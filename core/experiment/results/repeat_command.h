#pragma once

#include "experiment/results/result.h"

namespace turboscope {

/// Quoted for a shell. An equals sign needs no quotes in an argument.
std::string argumentWord(const std::string& text);
/// A flag and its value stay together, so that no line ends between them.
std::string flagWord(const std::string& flag, const std::string& value);

/// The plan's command, as it follows "--".
Strings commandWords(const Plan& plan);

/// The words, quoted for a shell, of a command that runs the result's experiment again. A plan that flags cannot
/// express is piped in as an experiment file.
Strings repeatCommandOf(const Result& result, bool withSeed);

} // namespace turboscope
