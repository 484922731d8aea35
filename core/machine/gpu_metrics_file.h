#pragma once

#include "machine/gpu_metrics.h"
#include "machine/machine.h"
#include "os/os.h"

namespace turboscope {

/// Its entry in Machine::sources, and that entry's reason on a machine that has no such file.
inline constexpr const char* gpuMetricsSource = "gpu-metrics";
inline constexpr const char* noBuiltInRadeon = "there are no built-in AMD graphics that report on the CPU";
/// Where a capture is given its one reading, as hex. It is read back from any card.
inline const std::string capturedGpuMetricsNode = "/sys/class/drm/card0/device/gpu_metrics";

/// The gpu_metrics of a Ryzen's built-in graphics. Each read is a message to the firmware.
class GpuMetricsFile {
public:
    /// Finds the card, and reads it once.
    GpuMetricsFile(Os& os, const Machine& machine);

    /// Why the first reading failed; empty if it did not.
    [[nodiscard]] const std::string& fault() const { return fault_; }
    /// That first reading, even if it could not be decoded.
    [[nodiscard]] const std::string& firstTable() const { return firstTable_; }
    /// It may be read, if not yet then later: just after a resume, the driver may still refuse.
    [[nodiscard]] bool isOpen() const { return table_ != nullptr; }
    /// Not valid while the GPU is suspended or being reset.
    GpuMetrics read();

private:
    void tryCard(Os& os, const std::string& device, bool surelyBuiltIn);

    std::unique_ptr<Node> table_;
    std::unique_ptr<Node> powerStatus_;
    std::string firstTable_;
    std::string fault_ = noBuiltInRadeon;
};

} // namespace turboscope
