#pragma once

#include "files/line_reader.h"
#include "machine/machine.h"
#include "os/table_os.h"

// A capture is a machine written down: lines of "/path:content", "sysctl.name: value", "cpuid ..." and "msr ...".
namespace turboscope {

/// Whether the line starts as "msr CPU ..." or "cpuid CPU ..." does.
bool isRegisterLine(std::string_view line);

/// Reads what only a capture has: its registers and its notes. Its files and sysctls are read as those of any paste.
class CaptureReader {
public:
    /// `lines` names the place in messages. A register that an earlier file gave to `os` is replaced.
    CaptureReader(const LineReader& lines, TableOs& os) : lines_(lines), os_(os) {}

    /// Returns whether the line is of a capture. Throws for a damaged one.
    bool take(std::string_view line);
    /// Throws if one of our captures lacks its end.
    void finish();

    [[nodiscard]] bool foundAnything() const { return found_; }
    /// Turboscope wrote it.
    [[nodiscard]] bool isOurs() const { return ours_; }

private:
    bool takeNote(std::string_view line);
    void takeRegister(std::string_view line);
    void takeModelComment(std::string_view line);

    const LineReader& lines_;
    TableOs& os_;
    CpuSet registerCpus_;
    std::uint32_t vendorWord_ = 0;
    std::uint32_t signature_ = 0;
    bool found_ = false;
    bool ours_ = false;
    bool ended_ = false;
};

/// The sources as they were on the machine, if the capture is one of ours.
std::vector<SourceStatus> capturedSources(Os& os);

} // namespace turboscope
