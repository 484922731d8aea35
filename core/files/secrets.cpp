#include "files/secrets.h"

#include "base/text.h"

#include <cctype>
#include <optional>

namespace turboscope {
namespace {

struct InlineSecret {
    std::size_t start = 0;
    std::size_t end = 0;
    std::string name;
};

/// In scheme://user:password@host.
std::optional<InlineSecret> urlPasswordAfter(std::string_view text, std::size_t colon) {
    const std::size_t slash = text.find_last_of("/@: ", colon - 1);
    if (slash == std::string_view::npos || !text.substr(0, slash + 1).ends_with("://")) {
        return std::nullopt;
    }
    const std::size_t at = text.substr(0, text.find_first_of("/ ", colon)).rfind('@');
    return at != std::string_view::npos && at > colon + 1 ? std::optional(InlineSecret{colon + 1, at, "PASSWORD"})
                                                          : std::nullopt;
}

/// In `X-Api-Key: value` or `"password": "value"`.
std::optional<InlineSecret> fieldValueAfter(std::string_view text, std::size_t colon) {
    constexpr std::size_t longestName = 64;
    std::string_view name = text.substr(colon - std::min(colon, longestName), std::min(colon, longestName));
    name = name.substr(0, name.find_last_not_of("\\\"'") + 1);
    const std::size_t start = text.find_first_not_of(" \\\"'", colon + 1);
    // In a path such as /data/secret:/mnt the colon only separates.
    const std::size_t beforeName = name.find_last_not_of(std::string(variableCharacters) + "-");
    const bool inPath = beforeName != std::string_view::npos && name[beforeName] == '/';
    if (start == std::string_view::npos || inPath || !namesSecret(name) || text[start] == '}' || text[start] == ',') {
        return std::nullopt;
    }
    return InlineSecret{start, std::min(text.find_first_of("\\\"'\n", start), text.size()), variableNamedBy(name)};
}

} // namespace

std::string variableNamedBy(std::string_view text) {
    std::string name = replaceAll(std::string(text), "-", "_");
    name.erase(0, name.find_last_not_of(variableCharacters) + 1);
    name.erase(0, name.find_first_not_of("_0123456789"));
    std::transform(name.begin(), name.end(), name.begin(), [](unsigned char c) { return std::toupper(c); });
    return name;
}

bool namesSecret(std::string_view text) {
    const std::string name = variableNamedBy(text);
    const auto endings = words("TOKEN SECRET PASSWORD PASSWD PASSPHRASE CREDENTIALS APIKEY API_KEY ACCESS_KEY "
                               "SECRET_KEY PRIVATE_KEY AUTH AUTHORIZATION COOKIE");
    return std::ranges::any_of(endings, [&](std::string_view end) { return name.ends_with(end); });
}

std::string
replaceInlineSecrets(std::string_view text,
                     const std::function<std::string(std::string_view secret, const std::string& name)>& replacement) {
    std::string result;
    std::size_t copied = 0;
    for (std::size_t colon = text.find(':', 1); colon != std::string_view::npos;
         colon = text.find(':', std::max(colon + 1, copied))) {
        auto secret = urlPasswordAfter(text, colon);
        secret = secret ? secret : fieldValueAfter(text, colon);
        if (secret) {
            result += text.substr(copied, secret->start - copied);
            result += replacement(text.substr(secret->start, secret->end - secret->start), secret->name);
            copied = secret->end;
        }
    }
    return result.append(text.substr(copied));
}

} // namespace turboscope
