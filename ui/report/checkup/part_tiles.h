#pragma once

#include "report/checkup/page_block.h"

// The cards of a check-up's page that hold words.
namespace turboscope {

/// A part's figure, detail and grade, for each side.
PageBlock partTile(const PageContext& page, Part part, int width);

/// What a card under the charts says.
struct AdviceWords {
    Grade grade = Grade::CouldBeBetter;
    std::string title;
    std::string summary;
    std::string advice;
    std::optional<Part> part;

    bool operator==(const AdviceWords&) const = default;
};

/// `owner` is the side that it holds for, or null if it holds for all.
PageBlock adviceCard(const PageContext& page, const AdviceWords& words, const PageSide* owner, int width);

} // namespace turboscope
