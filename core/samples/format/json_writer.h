#pragma once

#include "samples/format/sample_fields.h"

namespace turboscope {

/// Writes JSON straight to text: building a tree for each sample would cost more than taking the sample.
class JsonWriter {
public:
    /// The value is to follow.
    JsonWriter& key(std::string_view name) {
        appendJsonText(startValue(), name);
        text_ += ':';
        return *this;
    }
    /// Null if it is unknown.
    void figure(double value, int decimals) { appendFigure(startValue(), value, decimals); }
    /// Null if it is empty.
    void word(std::string_view value) {
        if (value.empty()) {
            null();
        } else {
            appendJsonText(startValue(), value);
        }
    }
    void flag(bool value) { verbatim(value ? "true" : "false"); }
    void null() { verbatim("null"); }
    void verbatim(std::string_view json) { startValue() += json; }

    void openObject() { startValue() += '{'; }
    void closeObject() { text_ += '}'; }
    void openArray() { startValue() += '['; }
    void closeArray() { text_ += ']'; }
    void closeArrayWithoutLastNulls() {
        constexpr std::string_view unknown = ",null";
        while (text_.ends_with(unknown)) {
            text_.resize(text_.size() - unknown.size());
        }
        closeArray();
    }

    std::string takeText() { return std::move(text_); }

private:
    std::string& startValue() {
        const bool isFirst = text_.empty() || text_.back() == '{' || text_.back() == '[' || text_.back() == ':';
        return isFirst ? text_ : text_ += ',';
    }

    std::string text_;
};

} // namespace turboscope
