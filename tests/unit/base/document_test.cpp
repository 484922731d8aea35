#include "base/document.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Document smallDocument() {
    return {.title = "Title",
            .sections = {{.lead = "Answer.", .paragraphs = {"More."}},
                         {.table = {{"Set", "N"}, {{"a", "1"}}}, .smallPrint = "Legend."},
                         {.heading = "Nothing here"},
                         {.heading = "Next", .points = {{"Try it", {"run ", "ls *", "."}}}},
                         {.textChart = "x  +\n"},
                         {.paragraphs = {"Wide."}, .pageOnly = true}}};
}

TEST(Document, APostStartsWithItsAnswer) {
    EXPECT_EQ(toText(smallDocument(), 72),
              "Answer.\nMore.\n\nTitle\nSet  N\na    1\nLegend.\n\nNext:\n- Try it: run ls *.\n\nx  +\n");
}

TEST(Document, AReportUnderlinesItsHeadings) {
    EXPECT_THAT(toText(smallDocument(), 10, TextStyle::Report),
                AllOf(testing::StartsWith("Title\n==========\n\nAnswer.\n"), HasSubstr("\nNext\n----\n")));
}

TEST(Document, MarkdownSetsACommandAsCode) {
    EXPECT_EQ(toMarkdown(smallDocument()), "### Title\n\n**Answer.**\n\nMore.\n\n| Set | N |\n|---|--:|\n| a | 1 |\n\n"
                                           "Legend.\n\n**Next**\n\n- Try it: run `ls *`.\n\nWide.\n");
}

TEST(Document, ACommandIsWrappedSoThatItCanBePasted) {
    const Section section{.points = {{"", {"Run this: ", "sudo turbostat -n 1"}}},
                          .commands = {{"make", "--jobs 4", "install"}}};
    EXPECT_EQ(toText({.sections = {section}}, 18),
              "- Run this:\n  sudo turbostat -n 1\nmake --jobs 4 \\\n    install\n");
}

TEST(Document, TextStaysTextInEveryPart) {
    const std::string text = "`<i>\x1b[2J&";
    const Section section{text,           text, {{text, text}}, {{text}, {{text}}}, {{text, text, text}},
                          {{text, text}}, text, {{text}}};
    const Document document{text, text, {section}};
    EXPECT_THAT(toText(document, 72) + toText(document, 72, TextStyle::Report), Not(HasSubstr("\x1b")));
    EXPECT_THAT(toMarkdown(document), AllOf(Not(testing::ContainsRegex("[^\\][`<&]")), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(titleHtml(document) + toHtml(section),
                AllOf(HasSubstr("&lt;i&gt;"), Not(HasSubstr("<i>")), Not(HasSubstr("\x1b"))));
}

} // namespace
} // namespace turboscope
