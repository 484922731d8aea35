#include "files/byte_source.h"
#include "support/files.h"

namespace turboscope {
namespace {

using namespace std::string_literals;

// "a\n\né\n" as each program packs it.
const std::string xzText =
    "\xFD\x37\x7A\x58\x5A\x00\x00\x01\x69\x22\xDE\x36\x02\x00\x21\x01\x16\x00\x00\x00\x74\x2F\xE5\xA3"
    "\x01\x00\x05\x61\x0A\x0A\xC3\xA9\x0A\x00\x00\x00\x3E\x43\x9E\x5B\x00\x01\x1A\x06\xC5\xEA\xC8\x79"
    "\x90\x42\x99\x0D\x01\x00\x00\x00\x00\x01\x59\x5A"s;
const std::string gzipText =
    "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\x4B\xE4\xE2\x3A\xBC\x92\x0B\x00\x3E\x43\x9E\x5B\x06\x00"
    "\x00\x00"s;
const std::string zstdText = "\x28\xB5\x2F\xFD\x04\x58\x31\x00\x00\x61\x0A\x0A\xC3\xA9\x0A\x4F\x91\x6C\x96"s;
/// The same in xz, with a dictionary of 4 GiB.
const std::string hugeDictionary =
    "\xFD\x37\x7A\x58\x5A\x00\x00\x01\x69\x22\xDE\x36\x02\x00\x21\x01\x28\x00\x00\x00\xE6\xA0\x11\xB3"
    "\x01\x00\x05\x61\x0A\x0A\xC3\xA9\x0A\x00\x00\x00\x3E\x43\x9E\x5B\x00\x01\x1A\x06\xC5\xEA\xC8\x79"
    "\x90\x42\x99\x0D\x01\x00\x00\x00\x00\x01\x59\x5A"s;
const std::string emptyGzip = "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"s;

/// Decodes bytes that arrive `step` at a time, as they may from a pipe.
std::string decodedInSteps(const std::string& bytes, std::size_t step) {
    std::unique_ptr<ByteSource> source;
    for (std::size_t piece = bytes.size() / step + 1; piece-- > 0;) {
        source = joinedBytes(bytes.substr(piece * step, step), std::move(source));
    }
    source = decoded(std::move(source));
    std::string text;
    for (std::string chunk; !(chunk = source->read()).empty();) {
        text += chunk;
    }
    return text;
}

TEST(Decoding, UnpacksXzGzipAndZstd) {
    for (const std::string& packed : {xzText, gzipText, zstdText}) {
        SCOPED_TRACE(encodingName(packed));
        EXPECT_EQ(decodedInSteps(packed, 1000), "a\n\né\n");
        EXPECT_EQ(decodedInSteps(packed, 1), "a\n\né\n");
        EXPECT_EQ(decodedInSteps(packed + packed, 1000), "a\n\né\na\n\né\n");
        EXPECT_EQ(errorOf([&] { decodedInSteps(packed.substr(0, packed.size() * 2 / 3), 1000); }),
                  fmt::format("the {} data is damaged or cut short", encodingName(packed)));
    }
    EXPECT_EQ(decodedInSteps(emptyGzip, 1000), "");
}

TEST(Decoding, RefusesXzThatNeedsTooMuchMemory) {
    EXPECT_THAT(errorOf([] { decodedInSteps(hugeDictionary, 1000); }), testing::HasSubstr("limit of 128 MiB"));
}

TEST(Decoding, ReadsUtf16WhereverAReadEnds) {
    for (const std::string& bytes : {"\xFF\xFE\xE9\0\x3D\xD8\0\xDE\n\0"s, "\xFE\xFF\0\xE9\xD8\x3D\xDE\0\0\n"s}) {
        for (std::size_t step = 1; step <= bytes.size(); ++step) {
            EXPECT_EQ(decodedInSteps(bytes, step), "\uFEFFé\U0001F600\n") << step;
        }
    }
}

TEST(Decoding, GoesOnAfterHalfASurrogatePair) {
    EXPECT_EQ(decodedInSteps("\xFF\xFE\x3D\xD8x\0\0\xDEy\0"s, 1000), "\uFEFF?x?y");
}

TEST(Decoding, LeavesPlainTextThatStartsLikeAMagicNumber) {
    EXPECT_EQ(decodedInSteps("P*", 1), "P*");
    EXPECT_EQ(decodedInSteps("(a)\n", 1), "(a)\n");
}

} // namespace
} // namespace turboscope
