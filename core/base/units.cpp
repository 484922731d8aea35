#include "base/units.h"

#include "base/missing.h"
#include "base/text.h"

#include <array>

namespace turboscope {
namespace {

struct Scale {
    std::string_view spellings;
    double factor;
};

// Both the micro sign and the Greek letter mu are in use.
constexpr std::array<Scale, 7> timeScales{{{"ns nsec nsecs nanos nanosecond nanoseconds", 1e-9},
                                           {"us µs μs usec usecs µsec μsec micros microsecond microseconds", 1e-6},
                                           {"ms msec msecs millis millisecond milliseconds", 1e-3},
                                           {"s sec secs second seconds", 1},
                                           {"min mins minute minutes", 60},
                                           {"h hr hrs hour hours", 3600},
                                           {"d day days", 86400}}};

/// Longer prefixes come first.
constexpr std::array<Scale, 11> prefixScales{{{"Ki ki", 0x1p10},
                                              {"Mi", 0x1p20},
                                              {"Gi", 0x1p30},
                                              {"Ti", 0x1p40},
                                              {"k K", 1e3},
                                              {"M", 1e6},
                                              {"G", 1e9},
                                              {"T", 1e12},
                                              {"m", 1e-3},
                                              {"u µ μ", 1e-6},
                                              {"n", 1e-9}}};

bool isBaseUnit(std::string_view word) {
    return contains(words("b byte bytes bit bits bps hz w j wh op ops iops flop flops fps rps qps req cycles"),
                    lowerCase(word));
}

/// One way to read a unit: as a multiple of a base unit.
struct UnitReading {
    double factor;
    std::string_view base;
};

/// The word as it stands, and then without each prefix that it may start with.
std::vector<UnitReading> readingsOf(std::string_view word) {
    if (const double seconds = secondsInUnit(word); known(seconds)) {
        return {{seconds, "s"}};
    }
    std::vector<UnitReading> readings{{1, word}};
    for (const Scale& scale : prefixScales) {
        for (const std::string_view prefix : words(scale.spellings)) {
            // Alone, "m" is more likely minutes or metres than a thousandth.
            if (word.starts_with(prefix) && (word != prefix || scale.factor > 1)) {
                readings.push_back({scale.factor, trim(word.substr(prefix.size()))});
            }
        }
    }
    return readings;
}

/// The multiple that a word clearly stands for: 1000 for "kB" and "k ops", but 1 for "keys".
double clearFactor(std::string_view word) {
    for (const UnitReading& reading : readingsOf(word)) {
        if (reading.base.empty() || isBaseUnit(reading.base) || word.substr(1).starts_with(' ')) {
            if (reading.factor != 1) {
                return reading.factor;
            }
        }
    }
    return 1;
}

bool isBarePrefix(std::string_view word) {
    const auto readings = readingsOf(word);
    return std::ranges::any_of(readings, [](const UnitReading& each) { return each.base.empty(); });
}

/// For units without a slash.
double simpleFactor(std::string_view from, std::string_view to) {
    for (const UnitReading& first : readingsOf(from)) {
        for (const UnitReading& second : readingsOf(to)) {
            if (first.base == second.base) {
                return first.factor / second.factor;
            }
            // Not "b", which people write for both.
            if ((first.base == "bit" && second.base == "B") || (first.base == "B" && second.base == "bit")) {
                return first.factor / second.factor * (first.base == "B" ? 8 : 0.125);
            }
        }
    }
    if (!isBarePrefix(from) && !isBarePrefix(to)) {
        return missing;
    }
    // No unit at all says nothing of the scale, and a prefix does not go with a time.
    const bool scaleUnclear = (from.empty() && clearFactor(to) != 1) || (to.empty() && clearFactor(from) != 1) ||
                              known(secondsInUnit(from)) || known(secondsInUnit(to));
    if (scaleUnclear) {
        return missing;
    }
    const bool samePrefix = !from.empty() && !to.empty() && (from.starts_with(to) || to.starts_with(from));
    return samePrefix ? 1 : clearFactor(from) / clearFactor(to);
}

} // namespace

double secondsInUnit(std::string_view unit) {
    std::string spelling = lowerCase(unit);
    if (spelling.size() == 1) {
        spelling = unit; // "H/s" counts hashes.
    }
    for (const Scale& scale : timeScales) {
        for (std::string_view rest = scale.spellings; !rest.empty();) {
            if (takeWord(rest) == spelling) {
                return scale.factor;
            }
        }
    }
    return missing;
}

bool isTimeCost(std::string_view unit) {
    const std::string_view first = takeWord(unit, "/ ");
    return known(secondsInUnit(first)) || lowerCase(first) == "cycles";
}

bool measuresSpeed(std::string_view unit) {
    const std::string lower = lowerCase(unit);
    return isTimeCost(unit) || isTimeCost(unit.substr(unit.find_last_of("/ ") + 1)) || lower.ends_with("hz") ||
           lower.ends_with("ps");
}

bool isKnownUnit(std::string_view word) {
    const std::string_view top = takeUntil(word, '/');
    const auto readings = readingsOf(top);
    return known(secondsInUnit(word)) || (!top.empty() && std::ranges::any_of(readings, [](const UnitReading& each) {
               return each.base.empty() || each.base == "s" || isBaseUnit(each.base);
           }));
}

double bareMultiplier(std::string_view word) {
    return word.size() == 1 && isBarePrefix(word) ? clearFactor(word) : missing;
}

double conversionFactor(std::string_view from, std::string_view to) {
    const std::string_view fromTop = trim(takeUntil(from, '/'));
    const std::string_view toTop = trim(takeUntil(to, '/'));
    // "MB" and "GB/s" differ by their prefixes alone, since one of them does not say per what.
    const double bottom = from.empty() || to.empty() ? 1 : simpleFactor(trim(from), trim(to));
    return simpleFactor(fromTop, toTop) / bottom;
}

} // namespace turboscope
