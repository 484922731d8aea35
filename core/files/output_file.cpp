#include "files/output_file.h"

#include "base/error.h"
#include "base/json.h"
#include "files/byte_source.h"
#include "files/input_files.h"
#include "files/line_reader.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>

namespace turboscope {
namespace {

Error cannotWrite(std::string_view path, int code) {
    return Error("cannot write {}: {}", printable(path), errnoText(code));
}

void refuseExisting(const std::string& path) {
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
        throw Error("{} exists already: choose another name, or pass --force to replace it", printable(path));
    }
}

int openFlags(IfExists ifExists) {
    if (ifExists == IfExists::Append) {
        return O_RDWR | O_APPEND;
    }
    // Not O_TRUNC: the file is emptied only once it is known that nobody else writes it.
    return O_WRONLY | O_CREAT | (ifExists == IfExists::Refuse ? O_EXCL : 0);
}

bool isRegular(int fd) {
    struct stat status {};
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

/// The lock lasts until the file is closed. Where the file system has no locks, the file counts as free.
void lockOrRefuse(int fd, const std::string& path) {
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw Error("{} is being written by another Turboscope: wait for it, or choose another name", printable(path));
    }
}

std::string bytesAt(int fd, off_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(std::max<ssize_t>(pread(fd, bytes.data(), count, offset), 0));
    return bytes;
}

/// Makes a file of JSON lines end with a line ending. A last record that is whole is kept, and a cut one is dropped.
/// Returns 0 or an errno.
int finishLastLine(int fd) {
    const off_t size = lseek(fd, 0, SEEK_END);
    const off_t tailStart = std::max<off_t>(size - static_cast<off_t>(maxLineBytes) - 1, 0);
    std::string tail = bytesAt(fd, tailStart, size - tailStart);
    if (tailStart + std::ssize(tail) != size) {
        return EIO;
    }
    tail.resize(tail.find_last_not_of('\0') + 1);
    // As for the reader, a record may start after zeros that a power cut left.
    const std::size_t lineStart = tail.find_last_of(std::string_view("\n\r\0", 3)) + 1;
    const bool whole = Json::accept(std::string_view(tail).substr(lineStart));
    if (ftruncate(fd, tailStart + static_cast<off_t>(whole ? tail.size() : lineStart)) != 0) {
        return errno;
    }
    return whole ? writeAll(fd, "\n") : 0;
}

void prepareToAppend(int fd, const std::string& path) {
    if (const std::string_view encoding = encodingName(bytesAt(fd, 0, 8)); !encoding.empty()) {
        throw Error("cannot add to {}, which is saved as {}: convert it to plain UTF-8 first", printable(path),
                    encoding);
    }
    if (const int code = finishLastLine(fd); code != 0) {
        throw cannotWrite(path, code);
    }
}

} // namespace

OutputFile::OutputFile(const std::string& path, IfExists ifExists) : name_(path == "-" ? "standard output" : path) {
    if (ifExists != IfExists::Append) {
        checkNotInput(path);
    }
    file_ = Descriptor(path == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : open(path.c_str(), openFlags(ifExists) | O_CLOEXEC, 0666));
    if (!file_ && errno == EEXIST) {
        refuseExisting(path);
        file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)); // A device or a pipe holds nothing to lose.
    }
    if (!file_) {
        throw cannotWrite(name_, errno);
    }
    if (path == "-" || !isRegular(file_.get())) {
        if (ifExists == IfExists::Append) {
            throw Error("cannot add to {}, which is not a regular file", printable(name_));
        }
        return;
    }
    lockOrRefuse(file_.get(), path);
    if (ifExists == IfExists::Append) {
        prepareToAppend(file_.get(), path);
    } else if (ftruncate(file_.get(), 0) != 0) {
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
    if (std::filesystem::is_regular_file(file, ignored)) {
        lockOrRefuse(Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)).get(), path);
    }
}

void checkOutput(const std::string& path, IfExists ifExists) {
    if (ifExists != IfExists::Append) {
        checkNotInput(path);
    }
    if (ifExists == IfExists::Refuse) {
        refuseExisting(path);
    }
    checkWritable(path);
}

void replaceFile(const std::string& path, std::string_view bytes) {
    checkOutput(path, IfExists::Replace);
    std::error_code failure;
    if (path == "-" || (std::filesystem::exists(path, failure) && !std::filesystem::is_regular_file(path, failure))) {
        OutputFile(path, IfExists::Replace).write(bytes);
        return;
    }
    const std::string target = std::filesystem::weakly_canonical(path, failure).string();
    const std::string draft = fmt::format("{}.{}.part", target, getpid());
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (const int code = file ? writeAndRename(file.get(), bytes, draft, target) : errno; code != 0) {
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
