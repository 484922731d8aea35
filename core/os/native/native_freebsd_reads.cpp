#include "os/native/native_freebsd_sysctl.h"
#include "os/native/native_reader.h"

// These come before the other system headers, which depend on them.
#include <sys/ioccom.h>
#include <sys/param.h>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/cpuctl.h>
#include <sys/ioctl.h>
#include <sys/sysctl.h>
#include <sys/user.h>

#include <cstring>
#include <filesystem>

namespace turboscope::native {
namespace {

class SysctlNode : public Node {
public:
    explicit SysctlNode(Oid oid) : oid_(std::move(oid)) {}

    std::optional<std::string_view> read() override {
        const auto raw = readSysctl(oid_.mib, buffer_);
        return raw ? sysctlText(oid_.format, *raw, text_) : std::nullopt;
    }

private:
    Oid oid_;
    std::vector<char> buffer_ = std::vector<char>(4096);
    std::string text_;
};

} // namespace

std::optional<Oid> findOid(const std::string& name) {
    std::array<int, CTL_MAXNAME + 2> query{0, 4}; // CTL_SYSCTL_OIDFMT in sys/kern/kern_sysctl.c.
    std::size_t depth = CTL_MAXNAME;
    struct {
        unsigned kind;
        std::array<char, 60> format;
    } description{};
    std::size_t length = sizeof description;
    if (sysctlnametomib(name.c_str(), query.data() + 2, &depth) != 0 ||
        sysctl(query.data(), static_cast<unsigned>(depth + 2), &description, &length, nullptr, 0) != 0) {
        return std::nullopt;
    }
    return Oid{{query.data() + 2, query.data() + 2 + depth}, {description.kind, description.format.data()}};
}

std::optional<std::string_view> readSysctl(std::span<const int> mib, std::vector<char>& buffer) {
    for (;; buffer.resize(4 * buffer.size())) {
        std::size_t length = buffer.size();
        if (sysctl(mib.data(), static_cast<unsigned>(mib.size()), buffer.data(), &length, nullptr, 0) == 0) {
            return std::string_view(buffer.data(), length);
        }
        if (errno != ENOMEM || buffer.size() > (std::size_t{256} << 20U)) {
            return std::nullopt;
        }
    }
}

Platform platform() {
    return Platform::FreeBsd;
}

std::unique_ptr<Node> openNode(const std::string& name) {
    auto oid = findOid(name);
    return oid ? std::make_unique<SysctlNode>(std::move(*oid)) : nullptr;
}

/// Only folders are listed: a running kernel names its CPUs and its timers in sysctls of their own.
Strings listNodes(const std::string& parent) {
    Strings names;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(parent.starts_with('/') ? parent : "", failure), end;
         !failure && entry != end; entry.increment(failure)) {
        names.push_back(entry->path().filename().string());
    }
    return names;
}

Descriptor openMsrDevice(int cpu) {
    return Descriptor(::open(fmt::format("/dev/cpuctl{}", cpu).c_str(), O_RDONLY | O_CLOEXEC));
}

std::optional<std::uint64_t> readMsr(int device, std::uint32_t address) {
    cpuctl_msr_args_t request{static_cast<int>(address), 0};
    return ioctl(device, CPUCTL_RDMSR, &request) == 0 ? std::optional(request.data) : std::nullopt;
}

std::unique_ptr<PerfGroup> openPerf(int /*cpu*/, std::span<const PerfEvent> /*events*/) {
    return nullptr;
}

} // namespace turboscope::native
