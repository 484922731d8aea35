#pragma once

#include <functional>
#include <string>
#include <string_view>

// Telling a secret by the name or the syntax around it.
namespace turboscope {

inline constexpr std::string_view variableCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// "API_KEY" for "--api-key" or "https://host/?api_key".
std::string variableNamedBy(std::string_view text);

/// Whether the text ends in a name such as "token" or "api-key".
bool namesSecret(std::string_view text);

/// Replaces the password of a URL, and the value of a header or a JSON field that is named as a secret. `replacement`
/// gets the secret and a variable's name for it.
std::string
replaceInlineSecrets(std::string_view text,
                     const std::function<std::string(std::string_view secret, const std::string& name)>& replacement);

} // namespace turboscope
