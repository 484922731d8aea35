#pragma once

#include <string>
#include <string_view>

// Figures in words, for people. None of them looks at the locale.
namespace turboscope {

/// "3.46 GHz" or "800 MHz".
std::string formatClock(double mhz);
/// A difference of clocks, to the 10 MHz that clocks are shown in.
double roundedClockGap(double mhz);
/// That difference as "400 MHz" or "1.59 GHz".
std::string formatClockGap(double mhz);
/// The unit with the SI prefix for 1000 to the power of `thousands`, from -3 to 4: "ms", "GB/s", "G ops/s".
std::string prefixedUnit(std::string_view unit, int thousands);
/// "1.21 G ops/s", "12.7 ms".
std::string formatQuantity(double value, std::string_view unit);
/// "45 s", "3 min 20 s", "2 h 5 min".
std::string formatDuration(double seconds);
/// A time since some start: "0:07", "12:30.5", "1:02:00".
std::string formatElapsed(double seconds, int decimals = 0);
/// "1 core", "2 cores".
std::string countOf(std::size_t count, std::string_view noun);
/// For the start of a sentence.
std::string capitalized(std::string_view text);

} // namespace turboscope
