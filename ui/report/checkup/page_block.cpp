#include "report/checkup/page_block.h"

#include "state/qt_text.h"
#include "style/painting.h"
#include "style/theme.h"

namespace turboscope {

PageContext::PageContext(const CheckupComparison& comparison, std::optional<Part> runningPart, double typeScale)
    : figures(comparison.figures), running(runningPart), scale(typeScale) {
    constexpr double widestName = 136;
    const TextPen pen(smallFont(true));
    const bool namesFit = std::ranges::all_of(comparison.sides, [&](const JudgedCheckup& side) {
        return !side.name.empty() && pen.width(qs(side.name)) <= widestName;
    });
    for (const JudgedCheckup& side : comparison.sides) {
        const bool first = sides.empty();
        const std::string letter = first ? "A" : "B";
        const std::string name = namesFit ? printable(side.name) : letter;
        // Blue and pink, since amber and green are grades.
        sides.push_back(
            {side.checkup, side.verdict, comparison.sides.size() > 1 ? name : "", theme().series(first ? 0 : 3)});
    }
}

bool PageContext::awaits(Part part) const {
    if (!running || sides.size() != 1) {
        return false;
    }
    const Checkup& checkup = sides.front().checkup;
    const bool growing = part == Part::Sustained && running == part;
    return !checkup.finished && checkup.request.parts.contains(part) && !checkup.obstacles.contains(part) &&
           (growing || !checkup.has(part));
}

const char* PageContext::waitingWords(Part part) const {
    return running == part ? "measuring now" : "still to come";
}

} // namespace turboscope
