#include "base/table.h"
#include "support/files.h"

namespace turboscope {
namespace {

TEST(Tables, CsvCellsAreQuotedAndRunNoFormula) {
    EXPECT_EQ(csvLine({"a,\"b\"", "=1+1", "-1.5", "plain"}), "\"a,\"\"b\"\"\",'=1+1,-1.5,plain\n");
}

TEST(Tables, AreAlignedContinuedAndEscaped) {
    const Table table{{"Set", "Min", "Max"}, {{"µ|b", "1", "1000"}}};
    EXPECT_EQ(toText(table), "Set  Min   Max\nµ|b    1  1000\n");
    EXPECT_EQ(toText(table, 10), "Set  Min\nµ|b    1\n\nSet   Max\nµ|b  1000\n");
    EXPECT_EQ(toMarkdown(table), "| Set | Min | Max |\n|---|--:|--:|\n| µ\\|b | 1 | 1000 |\n");
    EXPECT_EQ(wrapText("one two three", 8, 2), "one two\n  three\n");
}

TEST(Tables, CountTerminalColumnsAndNotCharacters) {
    EXPECT_EQ(toText({{"Set", "N"}, {{"変更前", "1"}, {"e\u0301", "2"}}}), "Set     N\n変更前  1\ne\u0301       2\n");
    EXPECT_EQ(wrapText("変更前変更後", 7), "変更前\n変更後\n");
}

} // namespace
} // namespace turboscope
