#pragma once

#include "files/line_reader.h"
#include "machine/machine.h"
#include "os/table_os.h"

// A capture is a machine written down: lines of "/path:content", "sysctl.name: value", "cpuid ..." and "msr ...".
namespace turboscope {

inline constexpr std::size_t maxCaptureBytes = std::size_t{64} << 20U;

/// Whether the line starts as "msr CPU ..." or "cpuid CPU ..." does.
bool isRegisterLine(std::string_view line);
/// Adds one file's lines to `os`. A node that an earlier file gave is replaced.
void readCapture(LineReader& lines, TableOs& os);
std::shared_ptr<TableOs> openCaptures(const Strings& paths);

/// The sources as they were on the machine, if the capture is one of ours.
std::vector<SourceStatus> capturedSources(Os& os);

/// Only what describes the CPU and its settings: no host name, serial number or kernel command line.
std::string writeCapture(Os& os, const Machine& machine);

} // namespace turboscope
