#include "base/descriptor.h"
#include "base/text.h"
#include "files/line_reader.h"
#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace turboscope {
namespace {

using namespace std::string_literals;

Strings linesOf(const std::string& bytes) {
    auto reader = LineReader::fromText("file", bytes);
    Strings lines;
    while (const auto line = reader.next()) {
        lines.emplace_back(*line);
    }
    return lines;
}

TEST(LineReader, ReadsEveryLineEndingAndEncoding) {
    for (const std::string& bytes : {"a\n\né\n"s, "a\r\n\r\né"s, "a\r\ré\r"s, "\xEF\xBB\xBF\x61\n\né\n"s,
                                     "\xFF\xFE\x61\0\r\0\n\0\n\0\xE9\0"s, "\xFE\xFF\0\x61\0\n\0\n\0\xE9"s}) {
        EXPECT_EQ(linesOf(bytes), (Strings{"a", "", "é"}));
    }
}

TEST(LineReader, JoinsALineEndingThatTwoReadsSplit) {
    const ScratchFolder folder;
    const std::string first(65535, 'x');
    auto reader = LineReader::open(folder.write("file", first + "\r\nb\r\n"));
    EXPECT_EQ(reader.rest(maxLineBytes), first + "\nb\n");
}

TEST(LineReader, RewindsOnlyWhileTheStartIsKept) {
    const ScratchFolder folder;
    const std::string text = "a\n" + std::string(200000, 'x') + "\nb\n";
    auto reader = LineReader::open(folder.write("file", text));
    reader.keepStart();
    EXPECT_THAT(errorOf([&] { reader.rest(100000); }), testing::HasSubstr("larger than the limit"));
    ASSERT_TRUE(reader.rewind());
    EXPECT_EQ(reader.rest(maxLineBytes), text);
    EXPECT_EQ(reader.lineNumber(), 3U);
    reader.forgetStart();
    EXPECT_FALSE(reader.rewind());
}

TEST(LineReader, NamesAFileThatItCannotOpen) {
    const ScratchFolder folder;
    EXPECT_THAT(errorOf([&] { LineReader::open(folder.path("absent")); }), testing::HasSubstr("absent: No such file"));
    EXPECT_THAT(errorOf([&] { LineReader::open(folder.path()); }), testing::HasSubstr("Is a directory"));
    EXPECT_THAT(errorOf([&] { checkReadable(folder.path("absent")); }), testing::HasSubstr("absent: No such file"));
    EXPECT_THAT(errorOf([&] { checkReadable(folder.path()); }), testing::HasSubstr("Is a directory"));
}

TEST(LineReader, CanTakeZerosForADamagedLine) {
    const std::string bytes = "one\ntw\0\0three\r\nfour\n"s;
    EXPECT_THAT(errorOf([&] { linesOf(bytes); }), testing::HasSubstr("file:2: this is binary data"));
    auto reader = LineReader::fromText("file", bytes);
    reader.treatZerosAsDamage();
    EXPECT_EQ(reader.rest(maxLineBytes), "one\ntw??\nthree\nfour\n");
    EXPECT_EQ(reader.lineNumber(), 3);
}

TEST(LineReader, OpensAFifoBeforeItsWriterAndStreamsFromIt) {
    const ScratchFolder folder;
    const std::string path = folder.path("fifo");
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    checkReadable(path);
    EXPECT_TRUE(isStream(path));
    ReadProgress progress;
    auto reader = LineReader::open(path, &progress);
    const Descriptor writer(open(path.c_str(), O_WRONLY));
    writeAll(writer.get(), "first\n");
    EXPECT_EQ(reader.next(), "first");
    progress.cancelled = true;
    EXPECT_THAT(errorOf([&] { reader.next(); }), testing::HasSubstr("cancelled"));
}

} // namespace
} // namespace turboscope
