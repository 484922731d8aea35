#include "base/document.h"

namespace turboscope {

Section listSection(const Strings& sentences) {
    Section section;
    for (const std::string& sentence : sentences) {
        section.points.push_back({"", sentence});
    }
    return section;
}

bool Section::empty() const {
    return lead.empty() && facts.empty() && table.rows.empty() && paragraphs.empty() && points.empty() &&
           smallPrint.empty() && commands.empty();
}

Strings wrapCommand(const Strings& words, std::size_t width) {
    constexpr std::size_t spaceAndBackslash = 3;
    Strings lines;
    for (const std::string& word : words) {
        if (lines.empty()) {
            lines.push_back(printable(word));
        } else if (textWidth(lines.back()) + 1 + textWidth(word) + spaceAndBackslash > width) {
            lines.back() += " \\";
            lines.push_back("    " + printable(word));
        } else {
            lines.back() += ' ' + printable(word);
        }
    }
    return lines;
}

} // namespace turboscope
