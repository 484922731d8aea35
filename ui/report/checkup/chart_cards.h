#pragma once

#include "report/checkup/page_block.h"

namespace turboscope {

/// A card for each chart that has something to show, or is still to come. They take any width.
std::vector<PageBlock> chartCards(const PageContext& page);

} // namespace turboscope
