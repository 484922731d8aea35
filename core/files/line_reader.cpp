#include "files/line_reader.h"

#include "base/text.h"
#include "files/byte_source.h"

#include <unistd.h>

#include <filesystem>

namespace turboscope {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t maxKeptBytes = std::size_t{64} << 20U;

/// The place of the first CR or LF, or else the size.
std::size_t lineLength(std::string_view text) {
    // The library searches fast for one byte only. Doing so in pieces keeps the time linear where the other is absent.
    constexpr std::size_t pieceBytes = 1024;
    for (std::size_t start = 0; start < text.size(); start += pieceBytes) {
        const std::string_view piece = text.substr(start, pieceBytes);
        const std::size_t lineFeed = piece.find('\n');
        if (const auto end = std::min(lineFeed, piece.substr(0, lineFeed).find('\r')); end != std::string_view::npos) {
            return start + end;
        }
    }
    return text.size();
}

} // namespace

LineReader::LineReader(std::string name, std::unique_ptr<ByteSource> source)
    : name_(std::move(name)), source_(decoded(std::move(source))) {}

LineReader::LineReader(LineReader&& other) noexcept = default;
LineReader::~LineReader() = default;

LineReader LineReader::open(const std::string& path, ReadProgress* progress) {
    return {path == "-" ? "standard input" : printable(path), fileBytes(path, progress)};
}

LineReader LineReader::fromText(std::string name, std::string text) {
    return {std::move(name), joinedBytes(std::move(text), nullptr)};
}

LineReader LineReader::fromPipe(std::string name, Descriptor pipe, ReadProgress& progress) {
    return {std::move(name), pipeBytes(std::move(pipe), progress)};
}

bool LineReader::fill() {
    std::string_view chunk;
    try {
        chunk = source_ ? source_->read() : "";
    } catch (const Error& failure) {
        forgetStart();
        throw error("{}", failure.what());
    }
    if (chunk.empty()) {
        source_.reset(); // A terminal would wait for more if it were asked again.
    }
    bytesRead_ += chunk.size();
    startIsKept_ = startIsKept_ && bytesRead_ <= maxKeptBytes;
    if (!startIsKept_) {
        buffer_.erase(0, position_);
        position_ = 0;
    }
    buffer_.append(chunk);
    if (bytesRead_ > maxBytes_) {
        throw error("the file is larger than the limit of {} MiB", maxBytes_ >> 20U);
    }
    return !chunk.empty();
}

bool LineReader::rewind() {
    if (startIsKept_) {
        position_ = lineNumber_ = 0;
        repeat_ = afterCarriageReturn_ = false;
        maxBytes_ = std::string::npos;
    }
    return startIsKept_;
}

std::optional<std::string_view> LineReader::next() {
    if (std::exchange(repeat_, false)) {
        return line_;
    }
    if (position_ == buffer_.size() && !fill()) {
        return std::nullopt;
    }
    // The LF of a CRLF.
    position_ += afterCarriageReturn_ && buffer_[position_] == '\n' ? 1 : 0;
    afterCarriageReturn_ = false;
    if (position_ == buffer_.size() && !fill()) {
        return std::nullopt;
    }
    lineNumber_ += inMidLine_ ? 0 : 1;
    inMidLine_ = false;
    std::size_t length = 0;
    do {
        length += lineLength(std::string_view(buffer_).substr(position_ + length));
        whole_ = position_ + length < buffer_.size();
        if (length > maxLineBytes) {
            throw error("the line is longer than the limit of {} MiB", maxLineBytes >> 20U);
        }
    } while (!whole_ && fill());

    line_ = std::string_view(buffer_).substr(position_, length);
    position_ += length;
    afterCarriageReturn_ = whole_ && buffer_[position_++] == '\r';
    if (line_.starts_with(byteOrderMark)) {
        line_.remove_prefix(byteOrderMark.size());
    }
    // After a power cut, a file system may leave zeros where the end of a file should be.
    if (!whole_ && lineNumber_ > 1) {
        line_ = line_.substr(0, line_.find_last_not_of('\0') + 1);
    }
    if (line_.find('\0') != std::string_view::npos) {
        if (!zerosAreDamage_) {
            throw error("this is binary data, not text");
        }
        endLineAfterZeros();
    }
    return line_;
}

std::vector<std::string_view> LineReader::linesAhead() const {
    std::vector<std::string_view> lines;
    std::string_view rest = std::string_view(buffer_).substr(position_);
    for (bool afterReturn = afterCarriageReturn_; !repeat_;) {
        rest.remove_prefix(afterReturn && rest.starts_with('\n') ? 1 : 0);
        const std::string_view line = rest.substr(0, lineLength(rest));
        if (line.size() == rest.size() || line.starts_with(byteOrderMark) ||
            line.find('\0') != std::string_view::npos) {
            break;
        }
        lines.push_back(line);
        afterReturn = rest[line.size()] == '\r';
        rest.remove_prefix(line.size() + 1);
    }
    return lines;
}

void LineReader::endLineAfterZeros() {
    const auto start = static_cast<std::size_t>(line_.data() - buffer_.data());
    line_ = line_.substr(0, line_.rfind('\0') + 1);
    position_ = start + line_.size();
    // A JSON parser would take a zero for the end of the text, and not see the damage.
    std::replace(buffer_.data() + start, buffer_.data() + position_, '\0', '?');
    afterCarriageReturn_ = false;
    whole_ = inMidLine_ = true;
}

std::string LineReader::rest(std::size_t maxBytes) {
    limitSize(maxBytes);
    std::string text;
    while (const auto line = next()) {
        text.append(*line).push_back('\n');
    }
    return text;
}

void checkReadable(const std::string& path) {
    std::error_code ignored;
    const bool folder = path != "-" && std::filesystem::is_directory(path, ignored);
    if (folder || (path != "-" && access(path.c_str(), R_OK) != 0)) {
        throw Error("cannot open {}: {}", printable(path), errnoText(folder ? EISDIR : errno));
    }
}

bool isStream(const std::string& path) {
    std::error_code ignored;
    return path == "-" || std::filesystem::is_other(path, ignored);
}

} // namespace turboscope
