#pragma once

namespace turboscope {

/// What a simulated machine does by itself.
enum class DemoDay {
    Usual, ///< desktop, x3d and laptop have a past and run their programs. The other models have neither.
    Quiet, ///< Any model has a past, and only ever background bursts.
    Busy,  ///< Any model has a past and runs programs, one of which is still at work when the past ends.
};

/// How long that past is.
inline constexpr double demoPastS = 120;

} // namespace turboscope
