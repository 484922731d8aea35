#include "files/byte_source.h"

#include "base/descriptor.h"
#include "base/text.h"
#include "files/line_reader.h"

#include <fcntl.h>
#include <lzma.h>
#include <poll.h>
#include <sys/stat.h>

namespace turboscope {
namespace {

constexpr std::size_t chunkBytes = std::size_t{64} << 10U;

class FileBytes : public ByteSource {
public:
    FileBytes(const std::string& path, ReadProgress* progress)
        : file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)),
          progress_(progress) {
        struct stat status {};
        if (!file_ || fstat(file_.get(), &status) != 0 || S_ISDIR(status.st_mode)) {
            throw Error("cannot open {}: {}", printable(path), errnoText(file_ ? EISDIR : errno));
        }
        sizeBytes_ = static_cast<double>(status.st_size);
    }

    std::string read() override {
        // A silent pipe must not keep a cancelled reader waiting.
        pollfd input{file_.get(), POLLIN, 0};
        while (progress_ != nullptr && !progress_->cancelled && poll(&input, 1, 250) <= 0) {
        }
        if (progress_ != nullptr && progress_->cancelled) {
            throw Error("reading was cancelled");
        }
        std::string chunk(chunkBytes, '\0');
        ssize_t count = 0;
        while ((count = ::read(file_.get(), chunk.data(), chunk.size())) < 0) {
            if (errno != EINTR) {
                throw Error("cannot read: {}", errnoText(errno));
            }
        }
        chunk.resize(static_cast<std::size_t>(count));
        doneBytes_ += static_cast<double>(count);
        if (progress_ != nullptr && sizeBytes_ > 0) {
            progress_->fraction = doneBytes_ / sizeBytes_;
        }
        return chunk;
    }

private:
    Descriptor file_;
    ReadProgress* progress_;
    double sizeBytes_ = 0;
    double doneBytes_ = 0;
};

/// Gives `head`, then whatever `tail` has.
class JoinedBytes : public ByteSource {
public:
    JoinedBytes(std::string head, std::unique_ptr<ByteSource> tail) : head_(std::move(head)), tail_(std::move(tail)) {}
    std::string read() override { return head_.empty() && tail_ ? tail_->read() : std::exchange(head_, {}); }

private:
    std::string head_;
    std::unique_ptr<ByteSource> tail_;
};

class Utf16Bytes : public ByteSource {
public:
    Utf16Bytes(std::unique_ptr<ByteSource> source, bool bigEndian)
        : source_(std::move(source)), high_(bigEndian ? 0 : 1) {}

    std::string read() override {
        std::string text;
        for (std::string chunk; text.empty() && !(chunk = source_->read()).empty();) {
            pending_ += chunk;
            std::size_t at = 0;
            for (; at + 1 < pending_.size(); at += 2) {
                const auto byte = [&](std::size_t i) { return std::uint32_t{static_cast<unsigned char>(pending_[i])}; };
                append(text, byte(at + high_) << 8U | byte(at + 1 - high_));
            }
            pending_.erase(0, at);
        }
        return text;
    }

private:
    void append(std::string& text, std::uint32_t code) {
        if (code >= 0xD800 && code < 0xDC00) {
            surrogate_ = code - 0xD800;
            return;
        }
        if (code >= 0xDC00 && code < 0xE000) {
            code = 0x10000 + (surrogate_ << 10U) + code - 0xDC00;
        }
        const unsigned extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        text += static_cast<char>((extra == 0 ? 0U : 0xFF80U >> extra) | code >> (6 * extra));
        for (unsigned i = extra; i-- > 0;) {
            text += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
        }
    }

    std::unique_ptr<ByteSource> source_;
    std::size_t high_;
    std::string pending_;
    std::uint32_t surrogate_ = 0;
};

class XzBytes : public ByteSource {
public:
    explicit XzBytes(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
        constexpr std::uint64_t memoryLimitBytes = std::uint64_t{128} << 20U;
        status_ = lzma_stream_decoder(&stream_, memoryLimitBytes, LZMA_CONCATENATED);
    }
    ~XzBytes() override { lzma_end(&stream_); }

    std::string read() override {
        std::string text(chunkBytes, '\0');
        stream_.next_out = reinterpret_cast<std::uint8_t*>(text.data());
        stream_.avail_out = text.size();
        while (status_ == LZMA_OK && stream_.avail_out == text.size()) {
            if (stream_.avail_in == 0) {
                input_ = source_->read();
                stream_.next_in = reinterpret_cast<const std::uint8_t*>(input_.data());
                stream_.avail_in = input_.size();
            }
            status_ = lzma_code(&stream_, input_.empty() ? LZMA_FINISH : LZMA_RUN);
        }
        if (status_ != LZMA_OK && status_ != LZMA_STREAM_END) {
            throw Error("the xz data is damaged or cut short");
        }
        text.resize(text.size() - stream_.avail_out);
        return text;
    }

private:
    std::unique_ptr<ByteSource> source_;
    lzma_stream stream_{};
    lzma_ret status_;
    std::string input_;
};

/// Picks the decoder at the first read, so that opening a pipe does not wait for its data.
class DecodedBytes : public ByteSource {
public:
    explicit DecodedBytes(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

    std::string read() override {
        if (!std::exchange(started_, true)) {
            const std::string head = source_->read();
            source_ = std::make_unique<JoinedBytes>(head, std::move(source_));
            if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
                source_ = std::make_unique<Utf16Bytes>(std::move(source_), head[0] == '\xFE');
            } else if (head.starts_with("\xFD\x37zXZ")) {
                source_ = std::make_unique<XzBytes>(std::move(source_));
            }
        }
        return source_->read();
    }

private:
    std::unique_ptr<ByteSource> source_;
    bool started_ = false;
};

} // namespace

std::unique_ptr<ByteSource> fileBytes(const std::string& path, ReadProgress* progress) {
    return std::make_unique<FileBytes>(path, progress);
}

std::unique_ptr<ByteSource> textBytes(std::string text) {
    return std::make_unique<JoinedBytes>(std::move(text), nullptr);
}

std::unique_ptr<ByteSource> decoded(std::unique_ptr<ByteSource> source) {
    return std::make_unique<DecodedBytes>(std::move(source));
}

} // namespace turboscope
