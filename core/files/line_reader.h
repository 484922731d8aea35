#pragma once

#include "base/descriptor.h"
#include "base/error.h"

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

namespace turboscope {

inline constexpr std::size_t maxLineBytes = std::size_t{16} << 20U;

/// Lets another thread follow the reading of a file, and end it early.
struct ReadProgress {
    std::atomic<double> fraction = 0;
    std::atomic<bool> cancelled = false;
};

class ByteSource;

/// Reads a user's text file a line at a time in bounded memory, however it was saved: with LF, CRLF or CR, a byte
/// order mark, as UTF-16, or compressed with xz, gzip or zstd.
class LineReader {
public:
    /// "-" is standard input.
    static LineReader open(const std::string& path, ReadProgress* progress = nullptr);
    static LineReader fromText(std::string name, std::string text);
    static LineReader fromPipe(std::string name, Descriptor pipe, ReadProgress& progress);

    LineReader(LineReader&& other) noexcept;
    ~LineReader();

    /// The next line without its ending, valid until the next call. Throws for binary data or an overlong line.
    std::optional<std::string_view> next();
    /// Some of the lines that next() will give, from those that are in memory already. Valid until it has given them.
    [[nodiscard]] std::vector<std::string_view> linesAhead() const;
    /// Makes next() give the current line once more.
    void unread() { repeat_ = true; }
    /// Keeps what is read in memory, so that even a pipe can be rewound. Call it before the first line is read.
    void keepStart() { startIsKept_ = true; }
    void forgetStart() { startIsKept_ = false; }
    /// Goes back to the first line, and lifts the limit on size. False if the start is not kept: it is forgotten once
    /// 64 MiB have been read, or reading has failed.
    [[nodiscard]] bool rewind();
    /// All that is left, for formats that are not read by line.
    std::string rest(std::size_t maxBytes);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::size_t lineNumber() const { return lineNumber_; }
    /// False for a last line that stops without a line ending, as in a file that was cut short.
    [[nodiscard]] bool lineIsWhole() const { return whole_; }
    /// Refuses the file once it has given this many bytes.
    void limitSize(std::size_t maxBytes) { maxBytes_ = maxBytes; }
    /// From now on, zeros such as a power cut leaves are not an error. They come back as question marks at the end of a
    /// line, and the text after them is the next line.
    void treatZerosAsDamage() { zerosAreDamage_ = true; }

    /// An error that names the file and the current line.
    template <typename... Args>
    [[nodiscard]] Error error(fmt::format_string<Args...> format, Args&&... args) const {
        return Error("{}:{}: {}", name_, std::max<std::size_t>(lineNumber_, 1),
                     fmt::format(format, std::forward<Args>(args)...));
    }

private:
    LineReader(std::string name, std::unique_ptr<ByteSource> source);
    bool fill();
    void endLineAfterZeros();

    std::string name_;
    std::unique_ptr<ByteSource> source_;
    std::string buffer_;
    std::size_t position_ = 0;
    std::string_view line_;
    std::size_t lineNumber_ = 0;
    std::size_t bytesRead_ = 0;
    std::size_t maxBytes_ = std::string::npos;
    bool startIsKept_ = false;
    bool whole_ = true;
    bool repeat_ = false;
    bool afterCarriageReturn_ = false;
    bool zerosAreDamage_ = false;
    bool inMidLine_ = false;
};

/// Throws what LineReader::open() would, but does not open the file: closing a FIFO again would lose its data.
void checkReadable(const std::string& path);
/// Whether the path is standard input, a pipe or a device, which may never end.
bool isStream(const std::string& path);

} // namespace turboscope
