#include "files/byte_source.h"

#include "base/error.h"

#include <archive.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <utility>

namespace turboscope {
namespace {

constexpr std::string_view utf16 = "UTF-16";

// libarchive can tell these by itself, but it waits for more bytes than the first line from a pipe may have.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> magicBytes{
    {{"\xFD\x37zXZ", "xz"},
     {"\x1F\x8B", "gzip"},
     {"\x28\xB5\x2F\xFD", "zstd"},
     {"P*M\x18", "zstd"}, // As pzstd writes it.
     {"\xFF\xFE", utf16},
     {"\xFE\xFF", utf16}}};

/// libarchive sets no memory limit for xz, so the dictionary size is checked here. It is the last byte before the
/// padding and the CRC32 of the first block's header (The .xz File Format, sections 3.1 and 5.3.1).
void checkXzDictionary(std::string_view head) {
    constexpr std::size_t streamHeaderBytes = 12;
    constexpr unsigned char codeOf128MiB = 30;
    std::string_view header = head.substr(std::min(head.size(), streamHeaderBytes));
    const std::size_t sizeWithoutCrc = header.empty() ? 0 : std::size_t{4} * static_cast<unsigned char>(header[0]);
    const auto last = header.substr(0, sizeWithoutCrc).find_last_not_of('\0');
    if (header.size() >= sizeWithoutCrc && last != std::string_view::npos &&
        static_cast<unsigned char>(header[last]) >= codeOf128MiB) {
        throw Error("the xz data is damaged, or needs more than the limit of 128 MiB of memory: unpack it first");
    }
}

class DecompressedBytes : public ByteSource {
public:
    DecompressedBytes(std::unique_ptr<ByteSource> source, std::string_view name)
        : source_(std::move(source)), name_(name) {
        archive_read_support_filter_xz(archive_.get());
        archive_read_support_filter_gzip(archive_.get());
        archive_read_support_filter_zstd(archive_.get());
        archive_read_support_format_raw(archive_.get());
        archive_read_support_format_empty(archive_.get());
    }

    std::string_view read() override {
        if (!std::exchange(opened_, true)) {
            archive_entry* entry = nullptr;
            check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
            empty_ = check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF;
        }
        const la_ssize_t count = empty_ ? 0 : check(archive_read_data(archive_.get(), text_.data(), text_.size()));
        return {text_.data(), static_cast<std::size_t>(count)};
    }

private:
    /// An exception must not pass through the library's C code, so it is kept for check().
    static la_ssize_t supply(archive* /*reader*/, void* object, const void** bytes) {
        auto& self = *static_cast<DecompressedBytes*>(object);
        try {
            const std::string_view input = self.source_->read();
            *bytes = input.data();
            return static_cast<la_ssize_t>(input.size());
        } catch (const std::exception&) {
            self.inputFailure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    la_ssize_t check(la_ssize_t result) const { // NOLINT(modernize-use-nodiscard)
        if (inputFailure_) {
            std::rethrow_exception(inputFailure_);
        }
        if (result < 0) {
            throw Error("the {} data is damaged or cut short", name_);
        }
        return result;
    }

    std::unique_ptr<ByteSource> source_;
    std::string_view name_;
    std::string text_ = std::string(chunkBytes, '\0');
    std::exception_ptr inputFailure_;
    std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
    bool opened_ = false;
    bool empty_ = false;
};

class Utf16Bytes : public ByteSource {
public:
    Utf16Bytes(std::unique_ptr<ByteSource> source, bool littleEndian)
        : source_(std::move(source)), converter_(iconv_open("UTF-8", littleEndian ? "UTF-16LE" : "UTF-16BE")) {
        if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
            throw Error("cannot read UTF-16: {}", errnoText(errno));
        }
    }
    Utf16Bytes(const Utf16Bytes&) = delete;
    Utf16Bytes& operator=(const Utf16Bytes&) = delete;
    ~Utf16Bytes() override { iconv_close(converter_); }

    std::string_view read() override {
        text_.clear();
        for (std::string_view chunk; text_.empty() && !(chunk = source_->read()).empty();) {
            pending_ += chunk;
            text_.resize(2 * pending_.size());
            char* in = pending_.data();
            char* out = text_.data();
            std::size_t inLeft = pending_.size();
            std::size_t outLeft = text_.size();
            // Half a surrogate pair becomes a question mark. A character that the chunk cuts stays in pending_.
            while (iconv(converter_, &in, &inLeft, &out, &outLeft) == static_cast<std::size_t>(-1) && errno == EILSEQ) {
                in += 2;
                inLeft -= 2;
                *out++ = '?';
                --outLeft;
            }
            text_.resize(text_.size() - outLeft);
            pending_.erase(0, pending_.size() - inLeft);
        }
        return text_;
    }

private:
    std::unique_ptr<ByteSource> source_;
    iconv_t converter_;
    std::string pending_;
    std::string text_;
};

/// Decides at the first read, so that opening a pipe does not wait for data.
class DecodedBytes : public ByteSource {
public:
    explicit DecodedBytes(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

    std::string_view read() override {
        if (!std::exchange(started_, true)) {
            addDecoders();
        }
        return source_->read();
    }

private:
    void addDecoders() {
        std::string head = peek();
        if (const std::string_view name = encodingName(head); !name.empty() && name != utf16) {
            if (name == "xz") {
                checkXzDictionary(head);
            }
            source_ = std::make_unique<DecompressedBytes>(std::move(source_), name);
            head = peek();
        }
        if (encodingName(head) == utf16) {
            source_ = std::make_unique<Utf16Bytes>(std::move(source_), head.starts_with('\xFF'));
        }
    }

    /// Enough of the start to tell its encoding, though a pipe may deliver it in pieces.
    std::string peek() {
        std::string head;
        const auto undecided = [&](const auto& magic) { return magic.first.starts_with(head); };
        for (std::string_view chunk;
             std::ranges::any_of(magicBytes, undecided) && !(chunk = source_->read()).empty();) {
            head += chunk;
        }
        source_ = joinedBytes(head, head.empty() ? nullptr : std::move(source_));
        return head;
    }

    std::unique_ptr<ByteSource> source_;
    bool started_ = false;
};

} // namespace

std::unique_ptr<ByteSource> decoded(std::unique_ptr<ByteSource> source) {
    return std::make_unique<DecodedBytes>(std::move(source));
}

std::string_view encodingName(std::string_view head) {
    for (const auto& [magic, name] : magicBytes) {
        if (head.starts_with(magic)) {
            return name;
        }
    }
    return "";
}

} // namespace turboscope
