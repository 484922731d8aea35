#include "import/machines/skimmer.h"

#include "base/text.h"

#include <array>
#include <bit>

namespace turboscope {
namespace {

// clang-format off
/// Each format needs one in or above its first line that matters. None may be common in a system's log.
constexpr auto evidenceMarks = std::to_array<std::string_view>({
    "turbostat", "_MHz", "Busy%", "PkgWatt", "PkgTmp", "MSR_", "CPUID(", "cpupower", "nalyzing CPU", "Mperf",
    "CPU frequency", "cpu MHz", "lscpu", "Architecture:", "MAXMHZ", "--- TLP", "/sys/devices/", "/sys/class/",
    "/sys/firmware/", "/sys/module/", "/proc/cpuinfo", "/proc/cmdline", "/turboscope/", "cpufreq", "_freq", "no_turbo",
    "_perf_pct", "dev.cpu", "dev.hwpstate", "hw.acpi.", "hw.ncpu", "hw.model", "kern.eventtimer", "kern.sched.",
    "machdep.", "throttled", "above threshold", "STAPM", "vcgencmd", "powerd", "speed normal", "voltage detected!",
    "Cross-domain", "current freq", ", load: ", "Linux distro:", "(HW)", "(OS)", "(pc2)", "(pc3)", "PowerTOP",
    "wakeups/s", "Events/s", "Package C", "LTR: RAW", "lspci", "bridge: ", "LnkCap:", "@pci", "Runtime PM for",
    "Autosuspend for", "power management for",
});
// clang-format on

constexpr std::size_t markHeadBytes = 4;
using MarkSet = std::uint64_t;
static_assert(evidenceMarks.size() <= 64);

/// For each of the first places in a mark and each byte: the marks that have that byte there.
constexpr auto marksByHeadByte = [] {
    std::array<std::array<MarkSet, 256>, markHeadBytes> table{};
    for (std::size_t mark = 0; mark < evidenceMarks.size(); ++mark) {
        for (std::size_t place = 0; place < markHeadBytes; ++place) {
            table.at(place).at(static_cast<unsigned char>(evidenceMarks.at(mark).at(place))) |= MarkSet{1} << mark;
        }
    }
    return table;
}();

bool hasOnlyFigures(std::string_view line) {
    return std::ranges::none_of(line, [](char c) { return c >= 'A'; }) && !trim(line).empty();
}

bool hasMarkOfEvidence(std::string_view line) {
    // One pass for all marks: to search for each in turn takes seconds in a large log.
    for (; line.size() >= markHeadBytes; line.remove_prefix(1)) {
        const auto having = [&](std::size_t place) {
            return marksByHeadByte[place][static_cast<unsigned char>(line[place])];
        };
        for (MarkSet marks = having(0) & having(1) & having(2) & having(3); marks != 0; marks &= marks - 1) {
            if (line.starts_with(evidenceMarks[std::countr_zero(marks)])) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

bool Skimmer::admits(std::string_view line, bool mayBeRow) {
    spend(toSkim_, mostWithoutEvidence, line, "other text");
    if (toRead_.lines > 0 && toRead_.bytes > 0) {
        toRead_ = {toRead_.lines - 1, toRead_.bytes - std::min(toRead_.bytes, line.size())};
        return true;
    }
    // One blank line may lie between the blocks of a long listing.
    if (lines_.lineNumber() > knownLine_ + 2 && !(mayBeRow && hasOnlyFigures(line)) && !hasMarkOfEvidence(line)) {
        return false;
    }
    constexpr std::size_t mostChargedBytes = 65536; // One sysctl can be larger than the whole limit.
    spend(falseLeads_, mostFalseLeads, line.substr(0, mostChargedBytes), "text that only resembles them");
    return true;
}

void Skimmer::noteEvidence() {
    toRead_ = {std::max(toRead_.lines, readAfterEvidence.lines), std::max(toRead_.bytes, readAfterEvidence.bytes)};
    toSkim_ = mostWithoutEvidence;
    falseLeads_ = mostFalseLeads;
}

void Skimmer::spend(Amount& left, const Amount& limit, std::string_view line, std::string_view what) const {
    if (left.lines == 0 || left.bytes <= line.size()) {
        const bool inMebibytes = limit.bytes >> 20U > 0;
        throw lines_.error("no clock and no setting could be read within the limit of {} {} or {} lines of {}: give "
                           "only the part that holds a tool's output",
                           limit.bytes >> (inMebibytes ? 20U : 10U), inMebibytes ? "MiB" : "KiB", limit.lines, what);
    }
    left = {left.lines - 1, left.bytes - line.size() - 1};
}

} // namespace turboscope
