#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace turboscope {

/// The names of an enum's values as files and the command line spell them, in the enum's order.
template <typename Enum, std::size_t Count>
struct EnumNames {
    std::array<std::string_view, Count> names;

    [[nodiscard]] constexpr std::string_view of(Enum value) const { return names.at(static_cast<std::size_t>(value)); }

    [[nodiscard]] std::optional<Enum> find(std::string_view name) const {
        const auto found = std::find(names.begin(), names.end(), name);
        return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
    }
};

} // namespace turboscope
