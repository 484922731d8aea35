#include "base/json.h"
#include "support/files.h"

namespace turboscope {
namespace {

TEST(Json, ReadsWhatTheLibraryReads) {
    for (const char* text : {"1", "null", R"("[:")", "[]", R"({"b":[1,-2,2.5,[true],{}],"a":{"c":"d"},"b2":null})",
                             R"({"a":1,"a":[2]})"}) {
        EXPECT_EQ(parseJson(text), Json::parse(text));
    }
    for (const char* text : {"", "{", "[1,]", "{} x", "1e999"}) {
        EXPECT_THAT(errorOf([&] { parseJson(text); }), testing::StartsWith("not valid JSON")) << text;
    }
}

TEST(Json, DeepNestingIsRefused) {
    EXPECT_TRUE(parseJson(std::string(maxJsonDepth, '[') + std::string(maxJsonDepth, ']')).is_array());
    EXPECT_THAT(errorOf([] { parseJson(std::string(maxJsonDepth + 1, '[')); }), testing::HasSubstr("nested deeper"));
}

TEST(Json, TooManyKeysAreRefused) {
    std::string keys = R"({"0":0)";
    for (int key = 1; key < 1024; ++key) {
        keys += fmt::format(R"(,"{}":0)", key);
    }
    EXPECT_EQ(parseJson(keys + "}").size(), 1024);
    EXPECT_THAT(errorOf([&] { parseJson(keys + R"(,"x":0})"); }), testing::HasSubstr("limit of 1024 keys"));
}

} // namespace
} // namespace turboscope
