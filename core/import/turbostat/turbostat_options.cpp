#include "import/turbostat/turbostat_options.h"

#include "samples/format/sample_fields.h"

namespace turboscope {
namespace {

/// turbostat takes any start of an option's name, after one dash or two.
bool abbreviates(std::string_view word, std::string_view option) {
    const auto start = word.find_first_not_of('-');
    return start != 0 && start != std::string_view::npos && option.starts_with(word.substr(start));
}

} // namespace

double plausibleSeconds(std::string_view text) {
    const double seconds = parseNumber(text);
    return seconds >= shortestDurationS && seconds < 1e8 ? seconds : missing;
}

std::optional<TurbostatOptions> readTurbostatOptions(std::string_view line) {
    const auto parts = words(line, " \t=\";");
    auto word = std::ranges::find_if(parts, [](auto part) { return part.ends_with("turbostat"); });
    // Without an option behind it, the name is as likely part of a remark.
    if (word == parts.end() || word + 1 == parts.end() || !word[1].starts_with('-')) {
        return std::nullopt;
    }
    TurbostatOptions options;
    // Options and their values alternate, so a second plain word starts the command that turbostat runs.
    for (++word; word != parts.end() && (word->starts_with('-') || word[-1].starts_with('-')); ++word) {
        const bool cluster = word->size() > 1 && word->front() == '-' && word->at(1) != '-';
        if (abbreviates(*word, "Summary") || (cluster && contains(*word, "S"))) {
            options.summaryOnly = true;
        }
        if ((abbreviates(*word, "interval") || (cluster && word->ends_with('i'))) && word + 1 != parts.end()) {
            options.intervalS = plausibleSeconds(word[1]);
        } else if (word->starts_with("-i")) {
            options.intervalS = plausibleSeconds(word->substr(2));
        }
    }
    return options;
}

} // namespace turboscope
