#pragma once

#include "picture/picture_data.h"

namespace turboscope {

/// The name and the CPUs of a run of cores. For a single core, also every figure that its threads have in `sample`,
/// which may be null.
QString describeCoresForTip(const PictureData& data, std::size_t first, std::size_t count, const Sample* sample);

} // namespace turboscope
