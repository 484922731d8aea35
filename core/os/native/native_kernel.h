#pragma once

#include "os/native/native_reader.h"
#include "os/tracepoints.h"

namespace turboscope {

/// The build picks native_linux_writes.cpp or native_freebsd_writes.cpp.
namespace native {
/// Returns 0 or an errno.
int writeNode(const std::string& name, const std::string& value);
Strings processNames(const std::string& path);
std::unique_ptr<Tracepoints> openTracepoints();
} // namespace native

std::string executablePath();

/// Implements what `Interface` has from Kernel, for the machine that this program runs on.
template <typename Interface>
class NativeKernel : public NativeReader<Interface> {
public:
    int write(const std::string& name, const std::string& value) final { return native::writeNode(name, value); }
    std::unique_ptr<Tracepoints> openTracepoints() final { return native::openTracepoints(); }
    Strings processNames(const std::string& path) final { return native::processNames(path); }
};

} // namespace turboscope
