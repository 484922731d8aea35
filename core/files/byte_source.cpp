#include "files/byte_source.h"

#include "base/text.h"
#include "files/line_reader.h"
#include "os/process/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

namespace turboscope {
namespace {

Descriptor openForReading(const std::string& path) {
    if (path == "-") {
        return Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    }
    // Without O_NONBLOCK, opening a FIFO waits for a writer, and that wait cannot be cancelled.
    return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

class FileBytes : public ByteSource {
public:
    FileBytes(Descriptor file, const std::string& path, ReadProgress* progress)
        : file_(std::move(file)), progress_(progress) {
        struct stat status {};
        if (!file_ || fstat(file_.get(), &status) != 0 || S_ISDIR(status.st_mode)) {
            throw Error("cannot open {}: {}", printable(path), errnoText(file_ ? EISDIR : errno));
        }
        regular_ = S_ISREG(status.st_mode);
        sizeBytes_ = static_cast<double>(status.st_size);
    }

    std::string_view read() override {
        // A long file is read in large pieces, whose lines are worth sharing out among threads.
        const double bytesLeft = sizeBytes_ - doneBytes_;
        chunk_.resize(static_cast<std::size_t>(std::clamp<double>(bytesLeft, chunkBytes, largeChunkBytes)));
        ssize_t count = 0;
        do {
            awaitData();
            count = ::read(file_.get(), chunk_.data(), chunk_.size());
        } while (count < 0 && (errno == EINTR || errno == EAGAIN));
        if (count < 0) {
            throw Error("cannot read: {}", errnoText(errno));
        }
        doneBytes_ += static_cast<double>(count);
        if (progress_ != nullptr && sizeBytes_ > 0) {
            progress_->fraction = doneBytes_ / sizeBytes_;
        }
        return {chunk_.data(), static_cast<std::size_t>(count)};
    }

private:
    /// A reader with a ReadProgress is cancelled through it. Any other reader of a pipe is cancelled by a stop signal.
    void awaitData() const {
        const bool followed = progress_ != nullptr;
        std::array<pollfd, 2> inputs{{{file_.get(), POLLIN, 0}, {followed ? -1 : stopDescriptor(), POLLIN, 0}}};
        for (bool ready = regular_;; ready = poll(inputs.data(), inputs.size(), followed ? 250 : -1) > 0) {
            if (followed ? progress_->cancelled.load() : !regular_ && stopSignal() != 0) {
                throw Error("reading was cancelled");
            }
            if (ready) {
                return;
            }
        }
    }

    static constexpr std::size_t largeChunkBytes = std::size_t{512} << 10U;

    Descriptor file_;
    ReadProgress* progress_;
    std::string chunk_;
    bool regular_ = false;
    double sizeBytes_ = 0;
    double doneBytes_ = 0;
};

class JoinedBytes : public ByteSource {
public:
    JoinedBytes(std::string head, std::unique_ptr<ByteSource> tail) : head_(std::move(head)), tail_(std::move(tail)) {}

    std::string_view read() override {
        if (!std::exchange(headGiven_, true) && !head_.empty()) {
            return head_;
        }
        return tail_ ? tail_->read() : std::string_view();
    }

private:
    std::string head_;
    std::unique_ptr<ByteSource> tail_;
    bool headGiven_ = false;
};

} // namespace

std::unique_ptr<ByteSource> fileBytes(const std::string& path, ReadProgress* progress) {
    return std::make_unique<FileBytes>(openForReading(path), path, progress);
}

std::unique_ptr<ByteSource> pipeBytes(Descriptor pipe, ReadProgress& progress) {
    return std::make_unique<FileBytes>(std::move(pipe), "a pipe", &progress);
}

std::unique_ptr<ByteSource> joinedBytes(std::string head, std::unique_ptr<ByteSource> tail) {
    return std::make_unique<JoinedBytes>(std::move(head), std::move(tail));
}

} // namespace turboscope
