#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace turboscope {

/// The caller has checked that the bytes are long enough.
template <typename Value>
Value rawValueAt(std::string_view bytes, std::size_t offset) {
    Value value{};
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

struct TraceRecord {
    std::uint64_t timeNs = 0;
    std::string_view bytes; ///< Laid out as the event's format says.
    std::uint64_t lost = 0; ///< If not 0, this stands for so many records that the ring had no room for.
};

/// One CPU's records, in a buffer of fixed size. Reading it wakes nobody, and closing it ends the tracing.
class TraceRing {
public:
    virtual ~TraceRing() = default;
    /// Becomes readable each time that half of the ring has been filled.
    [[nodiscard]] virtual int descriptor() const = 0;
    /// It records nothing until then. This takes no privilege.
    virtual void start() = 0;
    /// Lets next() give what has been written up to now. False if the ring is full, and so is dropping records.
    virtual bool refresh() = 0;
    /// Valid until the next call.
    virtual std::optional<TraceRecord> next() = 0;
};

/// Linux's tracepoints. They take privilege.
class Tracepoints {
public:
    virtual ~Tracepoints() = default;
    /// The `id` or `format` file of an event such as "power/cpu_idle"; empty if this kernel lacks the event.
    virtual std::string eventFile(std::string_view event, std::string_view file) = 0;
    /// `bytes` is a power of two. Null if the CPU is going or has gone offline. Throws an Error if the kernel refuses.
    virtual std::unique_ptr<TraceRing> openRing(int cpu, std::span<const std::uint64_t> ids, std::size_t bytes) = 0;
    /// Makes functionAt() work. This takes no privilege, since the list is open already.
    virtual void readSymbols() = 0;
    /// Empty where the kernel hides its symbols.
    [[nodiscard]] virtual std::string_view functionAt(std::uint64_t address) const = 0;
};

} // namespace turboscope
