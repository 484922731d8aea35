#pragma once

#include <string>
#include <string_view>

// Units as people write them in tables, brought to the one spelling that conversionFactor() can match.
namespace turboscope {

/// "ms" for "MS" and "millis", and "MB/s" for "MBytes/sec" and "MBps". Empty for a word that is no unit.
std::string usualSpelling(std::string_view unit);

/// The unit in "seconds", "TIME (MS)", "time in ms", "time/ms", "wallMs" or "mb_per_s". Empty if there is none.
std::string unitInTitle(std::string_view title);

} // namespace turboscope
