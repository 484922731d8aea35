#include "helper/message.h"

#include "base/error.h"

namespace turboscope {
namespace {

void appendEscaped(std::string& line, std::string_view word) {
    for (const char c : word) {
        if (const auto byte = static_cast<unsigned char>(c); byte <= ' ' || c == '%') {
            line += fmt::format("%{:02X}", byte);
        } else {
            line += c;
        }
    }
}

} // namespace

std::string encodeMessage(const Message& message) {
    std::string line;
    for (const Record& record : message) {
        line += &record == &message.front() ? "" : "\t";
        for (const std::string& word : record) {
            line += &word == &record.front() ? "" : " ";
            appendEscaped(line, word);
        }
    }
    return line;
}

Message decodeMessage(std::string_view line) {
    Message message(1, Record(1));
    for (std::size_t at = 0; at < line.size(); ++at) {
        char next = line[at];
        if (next == '\t') {
            message.emplace_back(1);
            continue;
        }
        if (next == ' ') {
            message.back().emplace_back();
            continue;
        }
        if (next == '%') {
            const auto byte = at + 2 < line.size() ? parseUnsigned(line.substr(at + 1, 2), 16) : std::nullopt;
            next = static_cast<char>(byte.value_or(0));
            at += 2;
        }
        // A path would end there for the kernel, but not for the checks.
        if (next == '\0') {
            throw UsageError("the line has a zero byte or a bad escape");
        }
        message.back().back() += next;
    }
    return message;
}

void expectWords(const Record& record, std::size_t count) {
    if (record.size() != count) {
        throw UsageError("a record has {} words in place of {}", record.size(), count);
    }
}

std::uint32_t numberBelow(std::uint64_t limit, const std::string& word) {
    const auto number = parseUnsigned(word);
    if (!number || *number >= limit) {
        throw UsageError("a word is not a number below {}", limit);
    }
    return static_cast<std::uint32_t>(*number);
}

std::string optionalWord(const std::optional<std::string>& text) {
    return text ? '=' + *text : "";
}

std::optional<std::string> optionalText(const std::string& word) {
    return word.starts_with('=') ? std::optional(word.substr(1)) : std::nullopt;
}

} // namespace turboscope
