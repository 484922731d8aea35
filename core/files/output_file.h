#pragma once

#include "base/descriptor.h"

#include <string>

namespace turboscope {

enum class IfExists { Refuse, Replace, Append };

/// A file that is written without a buffer, so that a killed program loses nothing it has handed over.
class OutputFile {
public:
    /// "-" is standard output. Refuses a file that another OutputFile has open, and never replaces an input. Only plain
    /// UTF-8 files of JSON lines can be appended to, and a last line that was cut short is dropped first.
    OutputFile(const std::string& path, IfExists ifExists);

    /// Throws an Error that names the file and the cause, such as a full disk.
    void write(std::string_view bytes);

private:
    std::string name_;
    Descriptor file_;
};

/// Throws now what writing to `path` would throw later, before a long measurement is spent on it.
void checkWritable(const std::string& path);

/// The same, and also what an OutputFile would throw for an input or for a file that exists.
void checkOutput(const std::string& path, IfExists ifExists);

/// Writes a whole file, unless it is an input. One that was there stays as it was if the write fails.
void replaceFile(const std::string& path, std::string_view bytes);

/// Turboscope's folder under $XDG_DATA_HOME. It may not exist yet.
std::string dataFolder();

} // namespace turboscope
