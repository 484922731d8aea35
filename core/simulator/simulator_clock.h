#pragma once

namespace turboscope {

enum class SimulatorClock {
    Real,
    Fake, ///< Moves only in sleep(), which returns at once.
};

} // namespace turboscope
