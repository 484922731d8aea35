#include "import/benchmarks/benchmark_json.h"

#include "base/json_text.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// The offset of the first syntax error in the text.
std::optional<std::size_t> syntaxErrorOffset(const std::string& text) {
    try {
        const Json nothing = Json::parse(text, [](int, Json::parse_event_t, Json&) { return false; });
    } catch (const Json::parse_error& failure) {
        return failure.byte - 1;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
    return std::nullopt;
}

} // namespace

std::string JsonInFile::placeOf(std::size_t offset) const {
    const std::string_view before = std::string_view(text).substr(0, std::min(offset, text.size() - 1));
    return fmt::format("{}:{}", fileName, firstLine + std::count(before.begin(), before.end(), '\n'));
}

Json JsonInFile::parse() const {
    try {
        return parseJson(text);
    } catch (const Error& failure) {
        const auto offset = syntaxErrorOffset(text);
        throw Error("{}: {}", placeOf(offset.value_or(0)),
                    offset ? "the JSON is damaged or cut short here" : failure.what());
    }
}

} // namespace turboscope
