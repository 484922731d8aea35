#include "import/benchmarks/number_spelling.h"

#include "base/units.h"
#include "import/benchmarks/unit_spelling.h"
#include "import/pasted_line.h"

#include <utf8proc.h>

#include <array>

namespace turboscope {
namespace {

/// Whether the digits are grouped in threes, or in the Indian way, with twos before the last three.
bool groupedProperly(std::string_view whole, char separator) {
    const std::string_view first = takeUntil(whole, separator);
    if (first.empty() || first.size() > 3 || first[0] == '0' || whole.ends_with(separator)) {
        return false;
    }
    const std::size_t innerSize = whole.find(separator) == 2 && first.size() < 3 ? 2 : 3;
    while (whole.find(separator) == innerSize) {
        takeUntil(whole, separator);
    }
    return whole.size() == 3 && !contains(whole, separator);
}

/// A number without a unit.
double parseGroupedNumber(const std::string& text, DecimalMark mark) {
    const bool comma = mark == DecimalMark::Comma;
    const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
    const std::string separators = comma ? ". '_" : ", '_";
    std::string whole = text.substr(start, text.find_first_of(comma ? ",eE" : ".eE") - start);
    const std::string rest = text.substr(start + whole.size());
    if (const auto at = whole.find_first_of(separators); at != std::string::npos) {
        const char separator = whole[at];
        if (!groupedProperly(whole, separator)) {
            return missing;
        }
        std::erase(whole, separator);
    }
    if (comma && contains(whole + rest, '.')) {
        return missing;
    }
    return parseNumber(text.substr(0, start) + whole + (comma ? replaceAll(rest, ",", ".") : rest));
}

/// The seconds in "1:02.5" or "1:00:05".
double parseClockTime(std::string_view text, DecimalMark mark) {
    double seconds = 0;
    for (int fields = 0; contains(text, ':'); ++fields) {
        const auto field = parseUnsigned(takeUntil(text, ':'));
        seconds = field && fields < 2 ? 60 * (seconds + static_cast<double>(*field)) : missing;
    }
    const double last = parseGroupedNumber(std::string(text), mark);
    return last >= 0 && last <= 60 ? seconds + last : missing;
}

double stepOf(std::string_view number, DecimalMark mark) {
    return lastDigitOf(number, mark == DecimalMark::Comma ? "," : ".");
}

/// The seconds in "1m2.5s" or "1 h 20 min": two or more parts, with falling units.
SpeltNumber parseDurationParts(std::string_view text, DecimalMark mark) {
    double seconds = 0;
    double step = 0;
    double lastUnitS = HUGE_VAL;
    int parts = 0;
    for (; !text.empty(); ++parts) {
        const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.,"));
        text.remove_prefix(number.size());
        const std::string_view unit = text.substr(0, text.find_first_of("0123456789"));
        text.remove_prefix(unit.size());
        const double unitS = trim(unit) == "m" ? 60 : secondsInUnit(trim(unit));
        if (!(unitS < lastUnitS)) {
            return {};
        }
        seconds += unitS * parseGroupedNumber(std::string(number), mark);
        step = unitS * stepOf(number, mark);
        lastUnitS = unitS;
    }
    return {parts > 1 ? seconds : missing, "s", false, step};
}

} // namespace

double lastDigitOf(std::string_view number, std::string_view decimalMarks) {
    const std::string_view digits = number.substr(0, number.find_first_of("eE"));
    const double exponent = digits.size() < number.size() ? parseNumber(number.substr(digits.size() + 1)) : 0;
    const std::size_t mark = digits.find_last_of(decimalMarks);
    const std::size_t decimals = mark == std::string_view::npos ? 0 : digits.size() - mark - 1;
    return knownOr(std::pow(10, exponent - static_cast<double>(decimals)), 0);
}

PrintedFigure parseLocalFigure(std::string_view text) {
    const double value = parseLocalNumber(text);
    return {value, known(value) ? lastDigitOf(text) : 0};
}

std::string asciiForms(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        utf8proc_int32_t code = 0;
        const std::size_t length = std::max<utf8proc_ssize_t>(
            utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code), 1);
        // Not all of NFKC, which would turn 10² into 102.
        if (code > 0x7F && (utf8proc_get_property(code)->decomp_type == UTF8PROC_DECOMP_TYPE_WIDE ||
                            utf8proc_category(code) == UTF8PROC_CATEGORY_ZS)) {
            utf8proc_decompose_char(code, &code, 1,
                                    static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT), nullptr);
        }
        code = code == U'\u2212' ? '-' : code;
        code = code == U'\u2019' ? '\'' : code;
        if (code >= 0 && code <= 0x7F) {
            plain += static_cast<char>(code);
        } else {
            plain += text.substr(0, length);
        }
        text.remove_prefix(length);
    }
    return plain;
}

SpeltNumber parseSpelling(std::string_view cell, DecimalMark mark) {
    constexpr std::size_t longestNumber = 80;
    if (cell.size() > longestNumber) {
        return {};
    }
    const std::string text(trim(asciiForms(cell)));
    const std::size_t lastDigit = text.find_last_of("0123456789");
    if (lastDigit == std::string::npos) {
        return {};
    }
    const std::size_t end = std::min(text.find_first_not_of(".,", lastDigit + 1), text.size());
    const std::string number = text.substr(0, end);
    const std::string unit(trim(std::string_view(text).substr(end)));
    const double step = stepOf(number, mark);
    if (contains(number, ':')) {
        return {unit.empty() ? parseClockTime(number, mark) : missing, "s", false, step};
    }
    const double value = parseGroupedNumber(number, mark);
    if (unit.empty()) {
        return {.value = value, .step = step};
    }
    if (!known(value)) {
        return parseDurationParts(text, mark);
    }
    if (const double unitS = secondsInUnit(unit); known(unitS)) {
        // Dividing by 1000 is exact where multiplying by 0.001 is not.
        return {unitS < 1 ? value / std::round(1 / unitS) : value * unitS, "s", unit == "s" || unit.size() > 1,
                step * unitS};
    }
    if (const double multiplier = bareMultiplier(unit); known(multiplier)) {
        return {value * multiplier, "", false, step * multiplier};
    }
    std::string usual = usualSpelling(unit);
    return {usual.empty() ? missing : value, std::move(usual), false, step};
}

bool spellsNumber(std::string_view cell) {
    const auto spells = [&](DecimalMark mark) {
        const SpeltNumber number = parseSpelling(cell, mark);
        return known(number.value) && number.plain;
    };
    return known(parseNumber(cell)) || spells(DecimalMark::Point) || spells(DecimalMark::Comma);
}

bool spellsQuantity(std::string_view cell) {
    return known(parseSpelling(cell, DecimalMark::Point).value) || known(parseSpelling(cell, DecimalMark::Comma).value);
}

bool spellsNoValue(std::string_view cell) {
    constexpr std::array<std::string_view, 13> spellings{"nan",   "inf",     "infinity", "na",    "n/a",
                                                         "null",  "none",    "#n/a",     "#num!", "#div/0!",
                                                         "#ref!", "#value!", "#name?"};
    cell.remove_prefix(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
    return contains(spellings, lowerCase(cell));
}

} // namespace turboscope
