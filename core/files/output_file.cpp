#include "files/output_file.h"

#include "base/error.h"
#include "base/text.h"

#include <fcntl.h>

#include <filesystem>

namespace turboscope {
namespace {

Error cannotWrite(std::string_view path, int code) {
    return Error("cannot write {}: {}", printable(path), errnoText(code));
}

int dropCutLine(int fd) {
    off_t end = lseek(fd, 0, SEEK_END);
    for (char last = 0; end > 0 && pread(fd, &last, 1, end - 1) == 1 && last != '\n';) {
        --end;
    }
    return ftruncate(fd, end);
}

} // namespace

OutputFile::OutputFile(const std::string& path, IfExists ifExists) : name_(path == "-" ? "standard output" : path) {
    const int flags = ifExists == IfExists::Append   ? O_RDWR | O_APPEND
                      : ifExists == IfExists::Refuse ? O_WRONLY | O_CREAT | O_EXCL
                                                     : O_WRONLY | O_CREAT | O_TRUNC;
    file_ = Descriptor(path == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : open(path.c_str(), flags | O_CLOEXEC, 0666));
    if (!file_ && errno == EEXIST) {
        std::error_code ignored;
        if (std::filesystem::is_regular_file(path, ignored)) {
            throw Error("{} exists already: choose another name, or pass --force to replace it", printable(path));
        }
        file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)); // A device or a pipe holds nothing to lose.
    }
    if (!file_ || (ifExists == IfExists::Append && dropCutLine(file_.get()) != 0)) {
        throw cannotWrite(name_, errno);
    }
}

void OutputFile::write(std::string_view bytes) {
    if (const int code = writeAll(file_.get(), bytes); code != 0) {
        throw cannotWrite(name_, code);
    }
}

void checkWritable(const std::string& path) {
    std::error_code ignored;
    const std::filesystem::path file(path);
    if (path.empty() || std::filesystem::is_directory(file, ignored)) {
        throw cannotWrite(path, path.empty() ? ENOENT : EISDIR);
    }
    const auto target = std::filesystem::exists(file, ignored) ? file : file.parent_path() / ".";
    if (access(target.c_str(), W_OK) != 0) {
        throw cannotWrite(path, errno);
    }
}

void replaceFile(const std::string& path, std::string_view bytes) {
    checkWritable(path);
    std::error_code failure;
    if (path == "-" || (std::filesystem::exists(path, failure) && !std::filesystem::is_regular_file(path, failure))) {
        OutputFile(path, IfExists::Replace).write(bytes);
        return;
    }
    const std::string target = std::filesystem::weakly_canonical(path, failure).string();
    const std::string draft = fmt::format("{}.{}.part", target, getpid());
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    int code = file ? writeAll(file.get(), bytes) : errno;
    if (code == 0 && rename(draft.c_str(), target.c_str()) != 0) {
        code = errno;
    }
    if (code != 0) {
        unlink(draft.c_str());
        throw cannotWrite(path, code);
    }
}

std::string dataFolder() {
    const char* data = std::getenv("XDG_DATA_HOME");
    const char* home = std::getenv("HOME");
    return data != nullptr && data[0] == '/' ? fmt::format("{}/turboscope", data)
                                             : fmt::format("{}/.local/share/turboscope", home != nullptr ? home : "");
}

} // namespace turboscope
