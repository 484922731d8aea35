#pragma once

#include "knobs/definitions/policies.h"

// scaling_max_freq reads as the lowest of all limits, and scaling_min_freq never reads above it. So a user's own limit
// can be hidden, and a write would then replace a value that nobody knows.
namespace turboscope {

/// Names what holds the policy's cap down and is not the user's to lift, such as "a thermal limit"; else empty.
std::string outsideLimitOn(const KnobContext& context, const Policy& policy);

std::string hiddenCapObstacle(const KnobContext& context);
std::string hiddenFloorObstacle(const KnobContext& context);

/// The policies of a change to a clock limit whose own limits would show only with turbo on.
std::vector<Policy> policiesHiddenByTurbo(const KnobContext& context, const Change& change);

} // namespace turboscope
