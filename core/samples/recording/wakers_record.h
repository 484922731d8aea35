#pragma once

#include "base/json.h"
#include "samples/wakers.h"

namespace turboscope {

/// Reads what wakersToJson() wrote, within bounds. Null if the method or the duration is not understood.
WakersPtr wakersFromJson(const Json& json);

} // namespace turboscope
