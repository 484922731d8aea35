#include "base/missing.h"
#include "base/quantities.h"
#include "base/text.h"
#include "support/files.h"

#include <rapidcheck.h>

namespace turboscope {
namespace {

TEST(Text, PrintableKeepsLettersAndDisarmsControls) {
    EXPECT_EQ(printable("café ±\t\x1b[2J\xC2\x9B\xFF"), "café ± ?[2J???");
    EXPECT_TRUE(rc::check([](const std::string& text) { RC_ASSERT(printable(printable(text)) == printable(text)); }));
}

TEST(Text, EscapeSequencesAreTakenOutWhole) {
    EXPECT_EQ(withoutEscapes("\x1b[1;31ma\x1b[?25l\x1b(Bb\x1b]0;title\ac\x1b]8;;link\x1b\\d"), "abcd");
    EXPECT_EQ(withoutEscapes("cut \x1b[12"), "cut \x1b[12");
    EXPECT_EQ(withPlainSpaces("1\u00A0"
                              "234\u202F"
                              "567"),
              "1 234 567");
}

TEST(Text, AListInWordsEndsWithAnd) {
    EXPECT_EQ(joinWithAnd({}), "");
    EXPECT_EQ(joinWithAnd({"a"}), "a");
    EXPECT_EQ(joinWithAnd({"a", "b", "c"}), "a, b and c");
}

TEST(Text, NumbersAreWholeAndFinite) {
    EXPECT_EQ(parseNumber(" -1.5e3\n"), -1500);
    for (const char* text : {"", "nan", "inf", "1e999", "0x10", "1 2", "1,5"}) {
        EXPECT_FALSE(known(parseNumber(text))) << text;
    }
}

TEST(Text, QuantitiesGetAFittingUnit) {
    EXPECT_EQ(formatQuantity(1.21e9, "ops/s"), "1.21 G ops/s");
    EXPECT_EQ(formatQuantity(0.0127, "s"), "12.7 ms");
    EXPECT_EQ(formatDuration(200), "3 min 20 s");
    EXPECT_EQ(formatClock(missing), "-");
}

TEST(Text, IsJoinedReplacedAndQuoted) {
    EXPECT_EQ(join({"a", "", "{}"}, ", "), "a, , {}");
    EXPECT_EQ(replaceAll("aaa", "a", "ab"), "ababab");
    EXPECT_EQ(shellJoin({"a", "it's", ""}), R"(a 'it'\''s' '')");
}

TEST(Text, ANameCannotTurnRoundWhatFollowsIt) {
    for (const std::string& end : {std::string("\x80\xAE"), std::string("\x81\xA7")}) {
        EXPECT_EQ(printable("a\xE2" + end + " (12)"), "a? (12)");
    }
    EXPECT_EQ(printable("a… ⁰"), "a… ⁰");
}

} // namespace
} // namespace turboscope
