#include "os/native/native_kernel.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>

namespace turboscope {
namespace {

bool holdsOpen(const std::string& process, const std::string& path) {
    const Strings descriptors = native::listNodes(fmt::format("/proc/{}/fd", process));
    return std::any_of(descriptors.begin(), descriptors.end(), [&](const std::string& fd) {
        std::error_code gone;
        return std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", process, fd), gone) == path;
    });
}

} // namespace

int native::writeNode(const std::string& name, const std::string& value) {
    const Descriptor file(::open(name.c_str(), O_WRONLY | O_CLOEXEC));
    return file ? writeAll(file.get(), value + '\n') : errno;
}

Strings native::processNames(const std::string& path) {
    Strings names;
    const std::string self = std::to_string(getpid());
    for (const std::string& process : listNodes("/proc")) {
        if (parseUnsigned(process) && process != self && (path.empty() || holdsOpen(process, path))) {
            const auto name = openNode(fmt::format("/proc/{}/comm", process));
            names.emplace_back(trim(name ? name->read().value_or("") : ""));
        }
    }
    return names;
}

std::string executablePath() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).string();
}

} // namespace turboscope
