#include "base/json.h"

#include "base/error.h"
#include "base/missing.h"

#include <array>

namespace turboscope {
namespace {

/// Builds a value from the parser's SAX events, within two limits. Depth is limited because copying or printing a value
/// recurses. Keys are limited because an ordered object is searched linearly for each new key.
class LimitedJsonBuilder {
public:
    explicit LimitedJsonBuilder(Json& root) : next_(&root) {}

    // NOLINTBEGIN(readability-identifier-naming): the library fixes these names.
    bool null() { return store(nullptr); }
    bool boolean(bool value) { return store(value); }
    bool number_integer(Json::number_integer_t value) { return store(value); }
    bool number_unsigned(Json::number_unsigned_t value) { return store(value); }
    bool number_float(double value, const std::string& /*text*/) { return store(value); }
    bool string(std::string& value) { return store(value); }
    bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
    bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
    bool end_object() { return depth_-- > 0; }
    bool end_array() { return depth_-- > 0; }
    static bool binary(Json::binary_t& /*value*/) { return false; }
    static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*why*/) {
        return false;
    }
    // NOLINTEND(readability-identifier-naming)

    bool key(std::string& name) {
        constexpr std::size_t maxKeys = 1024;
        Json& object = *parents_.at(depth_ - 1);
        next_ = &object[name];
        if (object.size() > maxKeys) {
            throw Error("a JSON object has more than the limit of {} keys", maxKeys);
        }
        return true;
    }

private:
    bool store(Json value) {
        if (depth_ > 0 && parents_.at(depth_ - 1)->is_array()) {
            next_ = &parents_.at(depth_ - 1)->emplace_back();
        }
        *next_ = std::move(value);
        return true;
    }

    bool open(Json::value_t type) {
        if (depth_ == parents_.size()) {
            throw Error("JSON is nested deeper than the limit of {} levels", maxJsonDepth);
        }
        store(type);
        parents_.at(depth_++) = next_;
        return true;
    }

    Json* next_;
    std::array<Json*, maxJsonDepth> parents_{};
    std::size_t depth_ = 0;
};

} // namespace

Json parseJson(std::string_view text) {
    Json json;
    if (LimitedJsonBuilder builder(json); !Json::sax_parse(text, &builder)) {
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

std::string textAt(const Json& object, std::string_view key) {
    const Json& value = member(object, key);
    return value.is_string() ? value.get<std::string>() : std::string();
}

Json jsonText(std::string_view text) {
    return text.empty() ? Json(nullptr) : Json(text);
}

Json jsonId(int id, int lowest) {
    return id < lowest ? Json(nullptr) : Json(id);
}

bool flagAt(const Json& object, std::string_view key, bool fallback) {
    const Json& value = member(object, key);
    return value.is_boolean() ? value.get<bool>() : fallback;
}

Strings textsAt(const Json& object, std::string_view key) {
    Strings texts;
    for (const Json& value : arrayAt(object, key)) {
        texts.push_back(value.is_string() ? value.get<std::string>() : std::string());
    }
    return texts;
}

} // namespace turboscope
