#pragma once

#include "base/descriptor.h"

#include <memory>
#include <string>

namespace turboscope {

struct ReadProgress;

inline constexpr std::size_t chunkBytes = std::size_t{64} << 10U;

class ByteSource {
public:
    virtual ~ByteSource() = default;
    /// Returns as soon as there are any bytes, which are valid until the next call. An empty string marks the end.
    virtual std::string_view read() = 0;
};

std::unique_ptr<ByteSource> fileBytes(const std::string& path, ReadProgress* progress);
std::unique_ptr<ByteSource> pipeBytes(Descriptor pipe, ReadProgress& progress);
/// Gives `head`, and then the bytes of `tail`, which may be null.
std::unique_ptr<ByteSource> joinedBytes(std::string head, std::unique_ptr<ByteSource> tail);

/// Undoes xz, gzip or zstd, and then UTF-16, where the magic bytes call for it. Reads nothing until it is read itself.
std::unique_ptr<ByteSource> decoded(std::unique_ptr<ByteSource> source);

/// "xz", "gzip", "zstd" or "UTF-16" for a file that starts with these bytes. Empty for any other file.
std::string_view encodingName(std::string_view head);

} // namespace turboscope
