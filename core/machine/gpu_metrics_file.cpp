#include "machine/gpu_metrics_file.h"

#include "base/lists.h"
#include "base/parsing.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// The cards behind the bridge at which a Ryzen has its own graphics.
Strings cardsOnInternalBridge(Os& os) {
    const std::string bridge = "/sys/bus/pci/devices/0000:00:08.1";
    Strings cards;
    for (const std::string& child : os.list(bridge)) {
        if (child.starts_with("0000:")) {
            append(cards, os.list(fmt::format("{}/{}/drm", bridge, child)));
        }
    }
    return cards;
}

bool isSuspended(Node* powerStatus) {
    return powerStatus != nullptr && powerStatus->read().value_or("").starts_with("suspend");
}

} // namespace

GpuMetricsFile::GpuMetricsFile(Os& os, const Machine& machine) {
    if (machine.platform != Platform::Linux || machine.identity.vendor != Vendor::Amd || machine.virtualMachine) {
        return;
    }
    const Strings builtIn = cardsOnInternalBridge(os);
    for (const std::string& card : builtIn.empty() ? os.list("/sys/class/drm") : builtIn) {
        if (card.starts_with("card") && !contains(card, "-") && !fault_.empty()) {
            tryCard(os, fmt::format("/sys/class/drm/{}/device", card), !builtIn.empty());
        }
    }
}

void GpuMetricsFile::tryCard(Os& os, const std::string& device, bool surelyBuiltIn) {
    // A read may wake a discrete card, so it is known by the files that amdgpu gives only to those.
    const Strings files = os.list(device);
    if (!contains(files, "gpu_metrics") ||
        (!surelyBuiltIn && (contains(files, "mem_busy_percent") || contains(files, "mem_info_vram_vendor")))) {
        return;
    }
    auto table = os.open(device + "/gpu_metrics");
    auto powerStatus = os.open(device + "/power/runtime_status");
    const bool asleep = isSuspended(powerStatus.get());
    const auto read = table && !asleep ? table->read() : std::nullopt;
    const std::string bytes =
        os.origin() == Origin::Capture ? tableFromHex(trim(read.value_or(""))) : std::string(read.value_or(""));
    const GpuMetrics metrics = decodeGpuMetrics(bytes);
    if (!surelyBuiltIn && (asleep || metrics.fault == GpuMetrics::Fault::Discrete)) {
        return;
    }
    firstTable_ = bytes;
    fault_ = read ? describeFault(metrics) : "gpu_metrics could not be read";
    fault_ = asleep ? "the built-in graphics were asleep, and are never woken" : fault_;
    table_ = metrics.valid() || !read ? std::move(table) : nullptr;
    powerStatus_ = std::move(powerStatus);
}

GpuMetrics GpuMetricsFile::read() {
    const GpuMetrics metrics =
        decodeGpuMetrics(table_ && !isSuspended(powerStatus_.get()) ? table_->read().value_or("") : "");
    if (metrics.fault == GpuMetrics::Fault::Discrete) {
        table_.reset();
    }
    return metrics;
}

} // namespace turboscope
