#pragma once

#include "report/checkup/page_block.h"

// The cards of a check-up's page that hold words.
namespace turboscope {

/// A part's figure, detail and grade, for each side.
PageBlock partTile(const PageContext& page, Part part, int width);

/// A part's summary and advice.
PageBlock adviceCard(const PageContext& page, const PageSide& side, const PartVerdict& verdict, int width);

} // namespace turboscope
