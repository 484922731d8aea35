#include "experiment/plan/shown_lines.h"

namespace turboscope {
namespace {

/// printable() would show a line break as a blank, which hides where a comment ends and the next command starts.
std::string withControlsSpelledOut(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        std::size_t length = 1;
        while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) {
            ++length;
        }
        const std::string_view character = text.substr(0, length);
        if (printable(character) == character) {
            shown += character;
        } else {
            for (const unsigned char byte : character) {
                shown += byte == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte);
            }
        }
        text.remove_prefix(length);
    }
    return shown;
}

} // namespace

Strings linesToShow(const Plan& plan) {
    Strings lines;
    if (!plan.prepare.empty()) {
        lines.push_back("prepare: " + plan.prepare);
    }
    if (plan.hasCommand()) {
        lines.push_back("command: " + plan.commandLine());
    }
    const std::string commands = join(lines, "\n");
    for (const Factor& factor : plan.factors) {
        if (contains(commands, '{' + factor.name + '}')) {
            lines.push_back(fmt::format("{{{}}} is each of: {}", factor.name, shellJoin(factor.values)));
        }
    }
    std::transform(lines.begin(), lines.end(), lines.begin(), withControlsSpelledOut);
    return lines;
}

} // namespace turboscope
