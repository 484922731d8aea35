#pragma once

#include "base/error.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <string_view>
#include <utility>

extern "C" char** environ; // NOLINT(readability-redundant-declaration): FreeBSD's headers do not declare it.

namespace turboscope {

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int fd = -1) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Descriptor() { reset(); }

    [[nodiscard]] int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }
    void reset() {
        if (fd_ >= 0) {
            ::close(std::exchange(fd_, -1));
        }
    }

private:
    int fd_;
};

struct Pipe {
    Descriptor reader;
    Descriptor writer;
};

inline Pipe makePipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw Error("cannot make a pipe: {}", errnoText(errno));
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Returns 0, or the errno of the write that failed.
inline int writeAll(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto written = ::write(fd, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            return errno;
        }
        bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    return 0;
}

/// Writes the file `draft`, which is open as `fd`, and renames it to `path`, so that nobody sees half of it there.
/// Returns 0, or else removes the draft and returns an errno.
inline int writeAndRename(int fd, std::string_view bytes, const std::string& draft, const std::string& path) {
    int code = writeAll(fd, bytes);
    if (code == 0 && std::rename(draft.c_str(), path.c_str()) != 0) {
        code = errno;
    }
    if (code != 0) {
        unlink(draft.c_str());
    }
    return code;
}

} // namespace turboscope
