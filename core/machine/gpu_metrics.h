#pragma once

#include "machine/counter_terms.h"

#include <string>
#include <string_view>

// Decodes amdgpu's gpu_metrics, in which a Ryzen with built-in graphics gives its power firmware's view of the CPU.
// The layouts are those of Linux's drivers/gpu/drm/amd/include/kgd_pp_interface.h.
namespace turboscope {

/// PROCHOT; the sustained, the fast and the slow power limit; the heat of the cores, the graphics and the SoC.
inline constexpr std::array countedLimits{
    FirmwareLimit::Prochot, FirmwareLimit::SustainedPower, FirmwareLimit::FastPower, FirmwareLimit::SlowPower,
    FirmwareLimit::Thermal, FirmwareLimit::Thermal,        FirmwareLimit::Thermal};

/// One reading. What the revision lacks, or the driver left unfilled, is `missing`.
struct GpuMetrics {
    enum class Fault { None, Empty, Short, Discrete, UnknownRevision, WrongSize };

    Fault fault = Fault::None; ///< With one, only the next three are filled in.
    int format = 0;
    int content = 0;
    std::size_t bytes = 0;
    float socketWatts = missing;
    float graphicsWatts = missing;
    float hottestCoreC = missing;
    float fastestCoreMhz = missing;
    float ceilingMhz = missing;
    LimitWeights flags = noLimitWeights; ///< 1 or 0, in revisions 2.1 to 2.4.
    /// By countedLimits, in revision 3.0. They wrap at 32 bits, and only their growth means anything.
    std::array<double, countedLimits.size()> counts = allMissing<double, countedLimits.size()>();

    [[nodiscard]] bool valid() const { return fault == Fault::None; }
    [[nodiscard]] bool hasCounters() const { return format == 3; }
};

/// Takes any bytes, and allocates nothing.
GpuMetrics decodeGpuMetrics(std::string_view table);
/// Why it is not valid, in a few words; empty if it is.
std::string describeFault(const GpuMetrics& metrics);

/// Captures are text, so they hold the table in hexadecimal digits.
std::string tableToHex(std::string_view table);
/// Empty unless all of it is pairs of such digits.
std::string tableFromHex(std::string_view hex);

} // namespace turboscope
