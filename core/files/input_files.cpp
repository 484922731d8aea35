#include "files/input_files.h"

#include "base/error.h"
#include "base/text.h"
#include "files/shell_tokens.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <utility>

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
    return std::ranges::any_of(inputs.paths, [&](const std::filesystem::path& input) {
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

void protectInputsNamedIn(const std::string& text) {
    constexpr int deepestLine = 4; // As in sh -c 'sh -c "..."'.
    std::set<std::string> level{text};
    for (int depth = 0; depth <= deepestLine; ++depth) {
        for (const std::string& each : std::exchange(level, {})) {
            protectInput(each);
            protectInput(each.substr(each.find('=') + 1));
            for (ShellToken& token : shellTokens(each)) {
                if (token.kind == ShellToken::Kind::Word && token.text != each) {
                    level.insert(std::move(token.text));
                }
            }
        }
    }
}

void checkNotInput(const std::string& path) {
    if (path != "-" && (isProtected(path) || isOnStandardInput(path))) {
        throw Error("{} is an input, which is never replaced: choose another name", printable(path));
    }
}

} // namespace turboscope
