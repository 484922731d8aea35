#include "import/benchmarks/unit_spelling.h"

#include "base/text.h"
#include "base/units.h"

#include <array>

namespace turboscope {
namespace {

struct UnitSpellings {
    std::string_view usual;
    std::string_view others; ///< In lower case.
};

/// Of what is counted there are no thousandths, so "m" is a million.
constexpr std::array<UnitSpellings, 9> multiplePrefixes{{{"", ""},
                                                         {"Ki", "ki kibi"},
                                                         {"Mi", "mi mebi"},
                                                         {"Gi", "gi gibi"},
                                                         {"Ti", "ti tebi"},
                                                         {"k", "k kilo"},
                                                         {"M", "m mega"},
                                                         {"G", "g giga"},
                                                         {"T", "t tera"}}};

constexpr std::array<UnitSpellings, 9> countedUnits{{{"B", "b byte bytes"},
                                                     {"bit", "bit bits"},
                                                     {"bit/s", "bps"},
                                                     {"Hz", "hz hertz"},
                                                     {"ops", "ops operations"},
                                                     {"req", "req reqs requests"},
                                                     {"req/s", "rps"},
                                                     {"IOPS", "iops"},
                                                     {"FLOPS", "flops"}}};

bool listsSpelling(std::string_view list, std::string_view word) {
    while (!list.empty()) {
        if (takeWord(list) == word) {
            return true;
        }
    }
    return false;
}

std::string usualTimeUnit(std::string_view word) {
    const double seconds = secondsInUnit(word == "S" ? "s" : word);
    if (known(seconds)) {
        for (const char* unit : {"ns", "µs", "ms", "s", "min", "h", "d"}) {
            if (secondsInUnit(unit) == seconds) {
                return unit;
            }
        }
    }
    return "";
}

/// A small "b" is bits to some and bytes to others, so it stays. Only a size that is all in lower case is in bytes.
std::string_view bitsOrBytes(std::string_view written, std::string_view usual, bool isRate) {
    if (written.ends_with("Bps")) {
        return "B/s";
    }
    const bool doubtful = written.ends_with('b') && !written.ends_with("ib");
    return doubtful && (isRate || written != lowerCase(written)) ? "b" : usual;
}

/// For a unit without a slash.
std::string usualSimpleUnit(std::string_view word, bool isRate) {
    if (std::string time = usualTimeUnit(word); !time.empty() || word.empty()) {
        return time;
    }
    const std::string lower = lowerCase(word);
    if (listsSpelling("watt watts joule joules", lower)) {
        return lower.front() == 'w' ? "W" : "J";
    }
    for (const UnitSpellings& prefix : multiplePrefixes) {
        std::string_view spellings = prefix.others;
        do {
            const std::string_view start = takeWord(spellings);
            const std::string_view rest =
                lower.starts_with(start) ? trim(std::string_view(lower).substr(start.size())) : "";
            const auto* base = std::ranges::find_if(
                countedUnits, [&](const UnitSpellings& each) { return listsSpelling(each.others, rest); });
            if (base != countedUnits.end()) {
                return std::string(prefix.usual).append(bitsOrBytes(word, base->usual, isRate));
            }
        } while (!spellings.empty());
    }
    return isKnownUnit(word) ? std::string(word) : "";
}

/// Also takes "events/s" for a rate, and "time/s" for a time.
std::string unitInWord(std::string_view word) {
    std::string_view bottom = word;
    const std::string top = lowerCase(takeUntil(bottom, '/'));
    std::string time = usualTimeUnit(bottom);
    if (!time.empty() && (top.ends_with("time") || listsSpelling("t duration elapsed latency wall real", top))) {
        return time;
    }
    if (std::string unit = usualSpelling(word); !unit.empty()) {
        return known(bareMultiplier(unit)) ? "" : unit;
    }
    return time.empty() || top.empty() ? "" : top + '/' + time;
}

/// Outside brackets, "min" is more likely a minimum, "ops" the thing that is counted, and a letter a label.
bool isUnitAnywhere(std::string_view word, bool isLast) {
    const std::string lower = lowerCase(word);
    return !listsSpelling("min day op ops operations req reqs requests cycles bit ki mi gi ti", lower) &&
           (isLast || lower != "second") && (word.size() > 1 || (isLast && word == "s"));
}

std::string unitAmongWords(std::string_view text, bool bracketed) {
    const auto parts = words(text, " ,_-:");
    for (std::size_t i = parts.size(); i-- > 0;) {
        const std::string_view before = i > 0 ? parts[i - 1] : "";
        // In "copy 4 MB", the unit is that of the 4.
        if (known(parseNumber(before)) ||
            !((bracketed && parts.size() == 1) || isUnitAnywhere(parts[i], i + 1 == parts.size()))) {
            continue;
        }
        std::string unit = unitInWord(parts[i]);
        // Within a title, "Top" is no trillion of operations.
        if (!unit.empty() && (i + 1 == parts.size() || measuresSpeed(unit) || unit.ends_with('B'))) {
            const bool prefixed = known(bareMultiplier(before)) && !isTimeCost(unit);
            return prefixed ? std::string(before) + unit : unit;
        }
    }
    return "";
}

/// The "Ms" of "wallMs".
std::string timeUnitAtEnd(std::string_view name) {
    const std::size_t capital = name.find_last_of("MNSU");
    const bool joined = capital != std::string_view::npos && capital > 0 && name[capital - 1] >= 'a' &&
                        isUnitAnywhere(name.substr(capital), true);
    return joined ? usualTimeUnit(name.substr(capital)) : "";
}

} // namespace

std::string usualSpelling(std::string_view unit) {
    const bool isRate = contains(unit, '/');
    std::string top = usualSimpleUnit(trim(takeUntil(unit, '/')), isRate);
    if (top.empty() || !isRate) {
        return top;
    }
    const std::string time = usualTimeUnit(trim(unit));
    return (top == "op" ? "ops" : top) + '/' + (time.empty() ? std::string(trim(unit)) : time);
}

std::string unitInTitle(std::string_view title) {
    std::string text(title);
    for (const std::string_view per : {" per ", " Per ", " PER ", "_per_", "_PER_", "-per-", " / "}) {
        text = replaceAll(std::move(text), per, "/");
    }
    // Every other piece lies within brackets.
    text = ' ' + replaceAll(replaceAll(std::move(text), ")", ") "), "]", "] ");
    const auto pieces = words(text, "()[]");
    for (const bool bracketed : {true, false}) {
        for (std::size_t i = bracketed ? 1 : 0; i < pieces.size(); i += 2) {
            if (std::string unit = unitAmongWords(pieces[i], bracketed); !unit.empty()) {
                return unit;
            }
        }
    }
    return timeUnitAtEnd(title);
}

} // namespace turboscope
