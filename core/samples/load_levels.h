#pragma once

// How busy a CPU has to be for each word that is used of it.
namespace turboscope {

/// Below this, its clock rests on too little busy time to be trusted.
inline constexpr double thinEvidenceBelowPct = 5;
/// Its clock is judged against max turbo.
inline constexpr double busyFromPct = 60;
/// It hardly idles at all.
inline constexpr double fullyBusyFromPct = 90;

} // namespace turboscope
