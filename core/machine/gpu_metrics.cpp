#include "machine/gpu_metrics.h"

#include <fmt/format.h>

#include <charconv>

namespace turboscope {
namespace {

constexpr std::size_t metricsHeaderBytes = 4;

/// 0 for a revision that is not known. Revision 2.0 is as long as 2.1, with other offsets.
std::size_t bytesOfRevision(int format, int content) {
    constexpr std::array<std::size_t, 5> ofSecondFormat{0, 120, 128, 152, 168};
    if (format == 2 && content < std::ssize(ofSecondFormat)) {
        return ofSecondFormat.at(content);
    }
    return format == 3 && content == 0 ? 264 : 0;
}

template <typename Field>
Field littleEndianAt(std::string_view table, std::size_t offset) {
    std::uint64_t value = 0;
    for (std::size_t i = sizeof(Field); i-- > 0;) {
        value = value << 8U | static_cast<unsigned char>(table.at(offset + i));
    }
    return static_cast<Field>(value);
}

/// The driver fills the table with ones before it writes the fields that the chip has.
template <typename Field>
double filledAt(std::string_view table, std::size_t offset) {
    const auto value = littleEndianAt<Field>(table, offset);
    return value == std::numeric_limits<Field>::max() ? missing : static_cast<double>(value);
}

float positiveUpTo(double most, double value) {
    return value > 0 && value <= most ? static_cast<float>(value) : missing;
}

/// Which CPU an entry belongs to is not documented, so only the highest is of use.
float highestOfCores(std::string_view table, std::size_t offset, std::size_t cores, double scale, double most) {
    float highest = missing;
    for (std::size_t i = 0; i < cores; ++i) {
        highest = std::fmax(highest, positiveUpTo(most, filledAt<std::uint16_t>(table, offset + 2 * i) / scale));
    }
    return highest;
}

constexpr double mostMetricsC = 150;
constexpr double mostMetricsMhz = 10000;
constexpr double mostMetricsWatts = 1000;

constexpr std::uint64_t throttlerBits(std::initializer_list<unsigned> bits) {
    std::uint64_t mask = 0;
    for (const unsigned bit : bits) {
        mask |= std::uint64_t{1} << bit;
    }
    return mask;
}

using ThrottlerMasks = std::array<std::uint64_t, firmwareLimitNames.names.size()>;
/// By FirmwareLimit, in throttle_status on Renoir, Rembrandt and Phoenix.
constexpr ThrottlerMasks chipThrottlers{throttlerBits({9, 10}), throttlerBits({4, 5, 6}), throttlerBits({0}),
                                        throttlerBits({1}),     throttlerBits({2, 3}),    throttlerBits({7, 8}),
                                        throttlerBits({11, 12})};
/// The same in indep_throttle_status: SMU_THROTTLER_*_BIT in amdgpu_smu.h.
constexpr ThrottlerMasks commonThrottlers{throttlerBits({46, 47}), throttlerBits({32, 33, 37}), throttlerBits({4}),
                                          throttlerBits({5}),      throttlerBits({6, 7}),       throttlerBits({17, 19}),
                                          throttlerBits({21, 22})};

template <typename Field>
LimitWeights throttlersAt(std::string_view table, std::size_t offset, const ThrottlerMasks& masks) {
    LimitWeights flags = noLimitWeights;
    if (known(filledAt<Field>(table, offset))) {
        const auto status = littleEndianAt<Field>(table, offset);
        std::ranges::transform(masks, flags.begin(),
                               [&](std::uint64_t mask) { return (status & mask) != 0 ? 1.0F : 0.0F; });
    }
    return flags;
}

/// Its "gfx power" is left out, since on some chips that rail feeds the cores too.
void decodeSecondFormat(std::string_view table, GpuMetrics& metrics) {
    constexpr double milliwattsFrom = 500; // Some firmware gives watts, and nothing says which.
    const double power = filledAt<std::uint16_t>(table, 40);
    metrics.socketWatts = positiveUpTo(mostMetricsWatts, power < milliwattsFrom ? power : power / 1000);
    metrics.hottestCoreC = highestOfCores(table, 8, 8, 100, mostMetricsC);
    metrics.fastestCoreMhz = highestOfCores(table, 88, 8, 1, mostMetricsMhz);
    metrics.flags = metrics.content == 1 ? throttlersAt<std::uint32_t>(table, 108, chipThrottlers)
                                         : throttlersAt<std::uint64_t>(table, 120, commonThrottlers);
}

/// Its cores' clocks are left out, since they are requests.
void decodeThirdFormat(std::string_view table, GpuMetrics& metrics) {
    metrics.socketWatts = positiveUpTo(mostMetricsWatts, filledAt<std::uint32_t>(table, 112) / 1000);
    const double graphicsWatts = filledAt<std::uint32_t>(table, 124) / 1000;
    metrics.graphicsWatts = graphicsWatts <= mostMetricsWatts ? static_cast<float>(graphicsWatts) : missing;
    metrics.hottestCoreC = highestOfCores(table, 8, 16, 100, mostMetricsC);
    metrics.ceilingMhz = positiveUpTo(mostMetricsMhz, filledAt<std::uint16_t>(table, 222));
    for (std::size_t i = 0; i < metrics.counts.size(); ++i) {
        metrics.counts[i] = filledAt<std::uint32_t>(table, 228 + 4 * i);
    }
}

} // namespace

GpuMetrics decodeGpuMetrics(std::string_view table) {
    using enum GpuMetrics::Fault;
    GpuMetrics metrics{.bytes = table.size()};
    if (table.size() < metricsHeaderBytes) {
        metrics.fault = table.empty() ? Empty : Short;
        return metrics;
    }
    const std::size_t statedBytes = littleEndianAt<std::uint16_t>(table, 0);
    metrics.format = littleEndianAt<std::uint8_t>(table, 2);
    metrics.content = littleEndianAt<std::uint8_t>(table, 3);
    const std::size_t expectedBytes = bytesOfRevision(metrics.format, metrics.content);
    if (expectedBytes == 0) {
        metrics.fault = metrics.format == 1 ? Discrete : UnknownRevision;
    } else if (statedBytes != expectedBytes || table.size() > statedBytes) {
        metrics.fault = WrongSize;
    } else if (table.size() < statedBytes) {
        metrics.fault = Short;
    } else if (metrics.hasCounters()) {
        decodeThirdFormat(table, metrics);
    } else {
        decodeSecondFormat(table, metrics);
    }
    return metrics;
}

std::string describeFault(const GpuMetrics& metrics) {
    using enum GpuMetrics::Fault;
    switch (metrics.fault) {
    case Empty: return "gpu_metrics is empty";
    case Short: return fmt::format("gpu_metrics is cut short after byte {}", metrics.bytes);
    case Discrete: return "gpu_metrics has a discrete card's format";
    case UnknownRevision:
        return fmt::format("gpu_metrics has revision {}.{}, which Turboscope does not know", metrics.format,
                           metrics.content);
    case WrongSize:
        return fmt::format("the size of gpu_metrics contradicts its revision, {}.{}", metrics.format, metrics.content);
    case None: break;
    }
    return "";
}

std::string tableToHex(std::string_view table) {
    std::string hex;
    for (const char byte : table) {
        hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    return hex;
}

std::string tableFromHex(std::string_view hex) {
    std::string table;
    for (; hex.size() >= 2; hex.remove_prefix(2)) {
        unsigned char byte = 0;
        const char* end = &hex[1] + 1;
        if (std::from_chars(end - 2, end, byte, 16).ptr != end) {
            return "";
        }
        table += static_cast<char>(byte);
    }
    return hex.empty() ? table : "";
}

} // namespace turboscope
