#include "base/json.h"

#include "base/error.h"
#include "base/missing.h"

namespace turboscope {
namespace {

/// Copying or printing a value recurses, and an object's keys are searched in turn, so both are bounded up front.
void checkJsonShape(std::string_view text) {
    constexpr int maxKeys = 1024;
    std::array<int, maxJsonDepth + 1> keys{};
    std::size_t depth = 0;
    bool inString = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (inString) {
            i += c == '\\' ? 1 : 0;
            inString = c != '"';
        } else if (c == '"') {
            inString = true;
        } else if (c == '[' || c == '{') {
            if (++depth > maxJsonDepth) {
                throw Error("JSON is nested deeper than the limit of {} levels", maxJsonDepth);
            }
            keys.at(depth) = 0;
        } else if ((c == ']' || c == '}') && depth > 0) {
            --depth;
        } else if (c == ':' && ++keys.at(depth) > maxKeys) {
            throw Error("a JSON object has more than the limit of {} keys", maxKeys);
        }
    }
}

} // namespace

Json parseJson(std::string_view text) {
    checkJsonShape(text);
    Json json = Json::parse(text, nullptr, false);
    if (json.is_discarded()) {
        throw Error("not valid JSON: {}", quote(text));
    }
    return json;
}

std::string toLine(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json jsonNumber(double value, int decimals) {
    if (!known(value)) {
        return nullptr;
    }
    const double scale = std::pow(10.0, decimals);
    const double rounded = std::round(value * scale) / scale;
    return std::abs(rounded) < 1e15 && rounded == std::trunc(rounded) ? Json(static_cast<std::int64_t>(rounded))
                                                                      : Json(rounded);
}

Json jsonText(std::string_view text) {
    return text.empty() ? Json(nullptr) : Json(text);
}

const Json& member(const Json& object, std::string_view key) {
    static const Json absent;
    const auto found = object.find(key);
    return found == object.end() ? absent : *found;
}

const Json::array_t& arrayAt(const Json& object, std::string_view key) {
    static const Json::array_t none;
    const Json& value = member(object, key);
    return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

double numberOf(const Json& value) {
    return value.is_number() ? value.get<double>() : missing;
}

double numberAt(const Json& object, std::string_view key) {
    return numberOf(member(object, key));
}

int integerAt(const Json& object, std::string_view key, int fallback) {
    const double value = numberAt(object, key);
    return std::abs(value) < 2e9 ? static_cast<int>(value) : fallback;
}

bool flagAt(const Json& object, std::string_view key, bool fallback) {
    const Json& value = member(object, key);
    return value.is_boolean() ? value.get<bool>() : fallback;
}

std::string textAt(const Json& object, std::string_view key) {
    const Json& value = member(object, key);
    return value.is_string() ? value.get<std::string>() : std::string();
}

Strings textsAt(const Json& object, std::string_view key) {
    Strings texts;
    for (const Json& value : arrayAt(object, key)) {
        texts.push_back(value.is_string() ? value.get<std::string>() : std::string());
    }
    return texts;
}

} // namespace turboscope
