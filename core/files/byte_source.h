#pragma once

#include <memory>
#include <string>

namespace turboscope {

struct ReadProgress;

class ByteSource {
public:
    virtual ~ByteSource() = default;
    /// Some more bytes, as soon as there are any; none at the end.
    virtual std::string read() = 0;
};

std::unique_ptr<ByteSource> fileBytes(const std::string& path, ReadProgress* progress);
std::unique_ptr<ByteSource> textBytes(std::string text);
/// Undoes xz and UTF-16, as the first bytes call for.
std::unique_ptr<ByteSource> decoded(std::unique_ptr<ByteSource> source);

} // namespace turboscope
