#include "os/native/native_freebsd_sysctl.h"
#include "os/native/native_kernel.h"

// This comes before the other system headers, which depend on it.
#include <sys/param.h>

#include <sys/sysctl.h>
#include <sys/user.h>

#include <cmath>
#include <cstring>

namespace turboscope {

int native::writeNode(const std::string& name, const std::string& value) {
    const auto oid = findOid(name);
    if (!oid) {
        return ENOENT;
    }
    const auto store = [&](const void* bytes, std::size_t length) {
        const auto depth = static_cast<unsigned>(oid->mib.size());
        return sysctl(oid->mib.data(), depth, nullptr, nullptr, bytes, length) == 0 ? 0 : errno;
    };
    const SysctlType type = oid->format.type;
    if (type == SysctlType::String) {
        return store(value.data(), value.size());
    }
    const double number = parseNumber(value);
    if (!(std::abs(number) <= INT_MAX) || (type != SysctlType::Int && type != SysctlType::Unsigned)) {
        return EINVAL;
    }
    const int whole = static_cast<int>(number);
    return store(&whole, sizeof whole);
}

Strings native::processNames(const std::string& path) {
    constexpr std::array mib{CTL_KERN, KERN_PROC, KERN_PROC_PROC};
    std::vector<char> buffer(std::size_t{1} << 20U);
    std::string_view table = path.empty() ? readSysctl(mib, buffer).value_or("") : "";
    Strings names;
    for (kinfo_proc process{}; table.size() >= sizeof process; table.remove_prefix(sizeof process)) {
        std::memcpy(&process, table.data(), sizeof process);
        names.emplace_back(process.ki_comm);
    }
    return names;
}

std::unique_ptr<Tracepoints> native::openTracepoints() {
    return nullptr;
}

std::string executablePath() {
    constexpr std::array mib{CTL_KERN, KERN_PROC, KERN_PROC_PATHNAME, -1};
    std::vector<char> buffer(PATH_MAX);
    return native::readSysctl(mib, buffer) ? buffer.data() : "";
}

} // namespace turboscope
