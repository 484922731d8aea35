#pragma once

#include <string>

// The files that the user gave this program to read. No output replaces one, whatever else the user allows.
namespace turboscope {

/// Holds until the program ends. Does nothing unless the path names a regular file. May be called from any thread.
void protectInput(const std::string& path);

/// Protects each file that a command's word or a line for sh names: by itself, or after an equals sign, as in if=FILE.
void protectInputsNamedIn(const std::string& text);

/// Throws an Error if the path leads, by any name or link, to a protected file or to the one on standard input.
void checkNotInput(const std::string& path);

} // namespace turboscope
