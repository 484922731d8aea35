#pragma once

#include "base/parsing.h"
#include "os/platform.h"

#include <memory>
#include <span>

// The part of the seam to the kernel that the privileged programs use.
namespace turboscope {

/// A value that the kernel offers as text: a file on Linux, a sysctl on FreeBSD as sysctl(8) prints it.
/// An opaque sysctl gives its bytes.
class Node {
public:
    virtual ~Node() = default;
    /// The text as it is now, valid until the next call. Allocates only when the text has outgrown its buffer.
    virtual std::optional<std::string_view> read() = 0;
};

struct PerfEvent {
    std::uint32_t type = 0;
    std::uint64_t config = 0;
};

/// Counters of one CPU that are read in one go.
class PerfGroup {
public:
    virtual ~PerfGroup() = default;
    /// False when the group has fallen apart, as it does for good once its CPU has been unplugged.
    virtual bool read(std::span<std::uint64_t> values) = 0;
};

/// Reads, and can change nothing.
class KernelReader {
public:
    virtual ~KernelReader() = default;

    [[nodiscard]] virtual Platform platform() const = 0;
    /// Null if the node is absent or closed to us.
    virtual std::unique_ptr<Node> open(const std::string& name) = 0;
    /// The names directly below a folder or a sysctl prefix.
    virtual Strings list(const std::string& parent) = 0;
    virtual std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) = 0;
    virtual std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) = 0;

    /// A clock that never jumps, and stands still while the machine is suspended.
    virtual double steadyS() = 0;
    virtual void sleep(double seconds) = 0;

    /// A node's text without surrounding blanks.
    std::optional<std::string> read(const std::string& name);
    /// Empty, `missing` or the empty set where the node cannot be read.
    std::string text(const std::string& name) { return read(name).value_or(""); }
    double number(const std::string& name) { return parseNumber(text(name)); }
    CpuSet cpuList(const std::string& name) { return tryParseCpuList(text(name)).value_or(CpuSet()); }
};

class Tracepoints;

/// Also writes nodes, and sees other users' tasks. It has no way to write an MSR.
class Kernel : public KernelReader {
public:
    /// Returns 0 or an errno.
    virtual int write(const std::string& name, const std::string& value) = 0;
    /// Null on a system that has none.
    virtual std::unique_ptr<Tracepoints> openTracepoints() = 0;
    /// The names of all processes, or of those that hold `path` open.
    virtual Strings processNames(const std::string& path) = 0;
};

/// The first word of a node that may be null, as a number or `missing`.
double readNumber(Node* node);

} // namespace turboscope
