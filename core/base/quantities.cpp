#include "base/quantities.h"

#include "base/missing.h"
#include "base/text.h"

#include <fmt/format.h>

#include <array>

namespace turboscope {

std::string formatClock(double mhz) {
    if (!known(mhz)) {
        return "-";
    }
    return mhz < 999.5 ? fmt::format("{:.0f} MHz", mhz) : fmt::format("{:.2f} GHz", mhz / 1000);
}

double roundedClockGap(double mhz) {
    return 10 * std::round(mhz / 10) + 0.0;
}

std::string formatClockGap(double mhz) {
    return (roundedClockGap(mhz) < 0 ? "-" : "") + formatClock(std::abs(roundedClockGap(mhz)));
}

std::string prefixedUnit(std::string_view unit, int thousands) {
    constexpr std::array<std::string_view, 8> prefixes{"n", "µ", "m", "", "k", "M", "G", "T"};
    const bool attached = unit == "s" || unit.starts_with("B/") || thousands == 0;
    return fmt::format("{}{}{}", prefixes.at(thousands + 3), attached ? "" : " ", unit);
}

std::string formatQuantity(double value, std::string_view unit) {
    if (!known(value)) {
        return "-";
    }
    const bool isTime = unit == "s";
    int thousands = 0;
    for (; !isTime && std::abs(value) >= 999.95 && thousands < 4; ++thousands) {
        value /= 1000;
    }
    for (; isTime && value != 0 && std::abs(value) < 1 && thousands > -3; --thousands) {
        value *= 1000;
    }
    return std::string(trim(fmt::format("{:.4g} {}", value, prefixedUnit(unit, thousands))));
}

std::string formatDuration(double seconds) {
    if (!known(seconds) || seconds < 59.5) {
        return known(seconds) ? fmt::format("{:.{}g} s", seconds, seconds < 1 ? 3 : 2) : "-";
    }
    const bool hours = seconds >= 3599.5;
    const double whole = std::round(hours ? seconds / 60 : seconds);
    const std::string head = fmt::format("{:.0f} {}", std::floor(whole / 60), hours ? "h" : "min");
    const double rest = std::fmod(whole, 60);
    return rest == 0 ? head : fmt::format("{} {:.0f} {}", head, rest, hours ? "min" : "s");
}

std::string formatElapsed(double seconds, int decimals) {
    const double scale = std::pow(10, decimals);
    const double rounded = std::round(std::max(seconds, 0.0) * scale) / scale;
    const std::string tail =
        fmt::format("{:0{}.{}f}", std::fmod(rounded, 60), decimals == 0 ? 2 : 3 + decimals, decimals);
    const double minutes = std::floor(rounded / 60);
    return minutes < 60 ? fmt::format("{:.0f}:{}", minutes, tail)
                        : fmt::format("{:.0f}:{:02.0f}:{}", std::floor(minutes / 60), std::fmod(minutes, 60), tail);
}

std::string countOf(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string capitalized(std::string_view text) {
    std::string result(text);
    if (!result.empty() && result.front() >= 'a' && result.front() <= 'z') {
        result.front() = static_cast<char>(result.front() - 'a' + 'A');
    }
    return result;
}

} // namespace turboscope
