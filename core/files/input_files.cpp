#include "files/input_files.h"

#include "base/error.h"
#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>
#include <set>

namespace turboscope {
namespace {

/// Paths and not inodes, since a deleted file's inode passes to a new file.
struct ProtectedPaths {
    std::mutex mutex;
    std::set<std::filesystem::path> paths;
};

ProtectedPaths& protectedPaths() {
    static ProtectedPaths inputs;
    return inputs;
}

bool isProtected(const std::string& path) {
    ProtectedPaths& inputs = protectedPaths();
    const std::lock_guard guard(inputs.mutex);
    return std::any_of(inputs.paths.begin(), inputs.paths.end(), [&](const std::filesystem::path& input) {
        std::error_code absent;
        return std::filesystem::equivalent(input, path, absent);
    });
}

bool isOnStandardInput(const std::string& path) {
    struct stat input {};
    struct stat named {};
    return fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) && stat(path.c_str(), &named) == 0 &&
           input.st_dev == named.st_dev && input.st_ino == named.st_ino;
}

} // namespace

void protectInput(const std::string& path) {
    if (std::error_code ignored; path != "-" && std::filesystem::is_regular_file(path, ignored)) {
        ProtectedPaths& inputs = protectedPaths();
        const std::lock_guard guard(inputs.mutex);
        inputs.paths.insert(std::filesystem::absolute(path, ignored));
    }
}

void checkNotInput(const std::string& path) {
    if (path != "-" && (isProtected(path) || isOnStandardInput(path))) {
        throw Error("{} is an input, which is never replaced: choose another name", printable(path));
    }
}

} // namespace turboscope
