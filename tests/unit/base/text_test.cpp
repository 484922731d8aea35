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
