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

namespace turboscope::native {
namespace {

class SysctlNode : public Node {
public:
    SysctlNode(Oid oid, const std::string& name) : oid_(std::move(oid)), nameTable_(name == "hw.intrnames") {
        oid_.type = name == "hw.intrcnt" ? CTLTYPE_ULONG : oid_.type;
    }

    std::optional<std::string_view> read() override {
        const auto raw = readSysctl(oid_.mib, buffer_);
        if (!raw) {
            return std::nullopt;
        }
        text_.clear();
        if (nameTable_) {
            // One word for each slot, so that the names line up with hw.intrcnt.
            for (std::string_view rest = *raw; !trim(rest).empty() && rest[0] != '\0';) {
                const std::string_view name = trim(takeUntil(rest, '\0'));
                text_.append(name.empty() ? "-" : name).push_back('\n');
            }
            return text_;
        }
        switch (oid_.type) {
        case CTLTYPE_STRING: return raw->substr(0, raw->find('\0'));
        case CTLTYPE_INT: return print<int>(*raw);
        case CTLTYPE_UINT: return print<unsigned>(*raw);
        case CTLTYPE_LONG: return print<long>(*raw);
        case CTLTYPE_ULONG: return print<unsigned long>(*raw);
        case CTLTYPE_S64: return print<std::int64_t>(*raw);
        case CTLTYPE_U64: return print<std::uint64_t>(*raw);
        case CTLTYPE_U8: return print<std::uint8_t>(*raw);
        default: return std::nullopt;
        }
    }

private:
    template <typename Number>
    std::string_view print(std::string_view raw) {
        for (Number value{}; raw.size() >= sizeof value; raw.remove_prefix(sizeof value)) {
            std::memcpy(&value, raw.data(), sizeof value);
            if (oid_.kelvin) {
                fmt::format_to(std::back_inserter(text_), "{:.1f}C ", (static_cast<double>(value) - 2731) / 10);
            } else {
                fmt::format_to(std::back_inserter(text_), "{} ", value);
            }
        }
        return text_;
    }

    Oid oid_;
    bool nameTable_;
    std::vector<char> buffer_ = std::vector<char>(4096);
    std::string text_;
};

/// kern.proc.all, as a line for each thread but the idle ones: its id, process, last CPU, sleeps and name.
class ThreadTableNode : public Node {
public:
    std::optional<std::string_view> read() override {
        constexpr std::array mib{CTL_KERN, KERN_PROC, KERN_PROC_PROC | KERN_PROC_INC_THREAD};
        std::string_view table = readSysctl(mib, buffer_).value_or("");
        text_.clear();
        for (kinfo_proc thread{}; table.size() >= sizeof thread; table.remove_prefix(sizeof thread)) {
            std::memcpy(&thread, table.data(), sizeof thread);
            const std::string process = thread.ki_comm;
            const std::string own = std::string(thread.ki_tdname) + thread.ki_moretdname;
            std::string name = own.empty() || own == process ? process : fmt::format("{}{{{}}}", process, own);
            std::replace(name.begin(), name.end(), '\n', ' '); // It must not pass for another thread's line.
            if ((thread.ki_tdflags & TDF_IDLETD) == 0) {
                fmt::format_to(std::back_inserter(text_), "{} {} {} {} {}\n", thread.ki_tid, thread.ki_pid,
                               thread.ki_lastcpu, thread.ki_rusage.ru_nvcsw, name);
            }
        }
        return text_;
    }

private:
    std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 20U);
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
    return Oid{{query.data() + 2, query.data() + 2 + depth},
               description.kind & CTLTYPE,
               description.format[0] == 'I' && description.format[1] == 'K'};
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
    if (name == "kern.proc.all") {
        return std::make_unique<ThreadTableNode>();
    }
    auto oid = findOid(name);
    return oid ? std::make_unique<SysctlNode>(std::move(*oid), name) : nullptr;
}

/// Only partial captures are listed. A running kernel gives its CPU count in hw.ncpu.
Strings listNodes(const std::string& /*parent*/) {
    return {};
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
